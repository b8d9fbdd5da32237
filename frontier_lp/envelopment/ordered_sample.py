"""A sample in the order in which its LPs are solved, and the way back to the caller's order."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from frontier_lp.arrays import Floats, Ints
from frontier_lp.data.columns import Data
from frontier_lp.data.sample import Sample, as_sample
from frontier_lp.envelopment.specification import RadialModel


@dataclass(frozen=True, eq=False)
class OrderedSample:
    """A sample with its arrays in canonical order, so that no answer depends on the rows' order."""

    sample: Sample

    @classmethod
    def of(cls, x: Data, y: Data, model: RadialModel, min_units: int = 1) -> OrderedSample:
        sample = as_sample(x, y, min_units=min_units)
        model.validate(sample)
        return cls(sample)

    def __len__(self) -> int:
        return len(self.sample)

    @cached_property
    def order(self) -> Ints:
        """The caller's row at each canonical position."""
        return self.sample.canonical_order()

    @cached_property
    def x(self) -> Floats:
        return self.sample.x.values[self.order]

    @cached_property
    def y(self) -> Floats:
        return self.sample.y.values[self.order]

    @cached_property
    def points(self) -> Floats:
        """The inputs, then the outputs."""
        return np.hstack([self.x, self.y])

    def series(self, values: Any, name: str) -> "pd.Series[Any]":
        return pd.Series(values[self._rank], self.sample.index.copy(), name=name)

    def frame(self, values: Floats) -> pd.DataFrame:
        """Label a column for each input, then each output."""
        return pd.DataFrame(values[self._rank], self.sample.index.copy(), list(self.sample.names))

    @cached_property
    def _rank(self) -> Ints:
        return np.argsort(self.order)
