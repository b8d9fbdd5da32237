"""The validated, labelled sample of inputs and outputs."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from frontier_lp.arrays import Bools, Floats, Ints
from frontier_lp.data.columns import Columns, Data, as_columns, is_labelled, row_labels
from frontier_lp.errors import DataError


@dataclass(frozen=True, eq=False)
class Sample:
    """Inputs `x` and outputs `y`, on one index. For a cost frontier: drivers and cost."""

    x: Columns
    y: Columns

    def __len__(self) -> int:
        return len(self.index)

    @property
    def index(self) -> pd.Index:
        return self.x.index

    @property
    def names(self) -> tuple[str, ...]:
        """Of the inputs, then the outputs."""
        return self.x.names + self.y.names

    @property
    def columns(self) -> Columns:
        """The inputs, then the outputs."""
        return Columns(np.hstack([self.x.values, self.y.values]), self.index, self.names)

    @property
    def n_variables(self) -> int:
        return len(self.names)

    def take(self, rows: Ints | Bools) -> Sample:
        return Sample(self.x.take(rows), self.y.take(rows))

    def scaled(self, factors: Floats) -> Sample:
        """Each value times its factor; the inputs' columns come first."""
        on_x, on_y = np.hsplit(factors, [len(self.x.names)])
        x, y = self.x.values * on_x, self.y.values * on_y
        return Sample(replace(self.x, values=x), replace(self.y, values=y))

    def matching(self, x: Data, y: Data) -> Sample:
        """Validate a reference sample of the same variables."""
        inputs = self.x.matching(x, "The reference x")
        return Sample(inputs, self.y.matching(y, "The reference y", inputs.index))

    def frame(self) -> pd.DataFrame:
        """The inputs, then the outputs."""
        return pd.concat([self.x.frame(), self.y.frame()], axis=1)

    def series(self, values: Any, name: str) -> "pd.Series[Any]":
        return pd.Series(values, self.index, name=name)

    def canonical_order(self) -> Ints:
        """An order of the units that depends neither on their rows nor on units of measurement.

        Where an LP has several optima, solving in this order makes the choice repeatable.
        """
        return np.lexsort(np.hstack([self.x.values, self.y.values]).T[::-1])


def as_sample(x: Data, y: Data, *, min_units: int = 1, spared: Bools | None = None) -> Sample:
    """Validate `x` and `y`, except in `spared` rows. The labels come from whichever has any."""
    inputs = as_columns(x, "x", None if is_labelled(x) else row_labels(x, y), spared)
    outputs = as_columns(y, "y", inputs.index, spared)
    if len(inputs.index) < min_units:
        raise DataError(
            f"Too few units: this method needs at least {min_units}, and the data have "
            f"{len(inputs.index)}. Add units, with one row for each."
        )
    return Sample(inputs, outputs)


def typical_sizes(values: Floats) -> Floats:
    """The scale of each column: the median size of its non-zero entries, or 1 if it has none."""
    return np.array(
        [np.median(column[column > 0]) if column.any() else 1.0 for column in np.abs(values).T]
    )
