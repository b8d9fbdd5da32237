"""Checks on the numbers that set up a simulation."""

import numpy as np
from numpy.typing import ArrayLike

from frontier_lp.errors import DataError


def require_at_least(lowest: float, **values: ArrayLike) -> None:
    for name, value in values.items():
        if not np.all(np.greater_equal(value, lowest)):
            raise DataError(f"{name} must be {lowest:g} or more.")


def require_share(**values: float) -> None:
    for name, value in values.items():
        if not 0 <= value <= 1:
            raise DataError(f"{name} is a share, so it must lie between 0 and 1.")
