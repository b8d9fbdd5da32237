"""Names for the array types used in annotations, and a sequence that stands in for random draws."""

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float64]
type Ints = NDArray[np.int64]
type Bools = NDArray[np.bool_]


def evenly_spread(count: int) -> Floats:
    """The golden ratio's multiples, modulo 1. They are distinct, and any run of them is even."""
    return np.arange(count, dtype=np.float64) * 0.6180339887498949 % 1
