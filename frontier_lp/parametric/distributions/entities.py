"""Rows in runs, each of which is independent of all the others."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from frontier_lp.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Entities:
    """One row each in a cross-section, or a firm's years in a panel.

    Entity i has the rows from `bounds[i]` up to `bounds[i + 1]`. Rows, or entities, run along the
    last axis of an array, whose length is 1 if they all share a value.
    """

    bounds: Ints

    @classmethod
    def of_sizes(cls, sizes: Ints) -> Entities:
        return cls(np.append(0, sizes.cumsum()))

    def __len__(self) -> int:
        return len(self.bounds) - 1

    @cached_property
    def sizes(self) -> Ints:
        return np.diff(self.bounds)

    @cached_property
    def are_rows(self) -> bool:
        return bool(len(self) == self.bounds[-1])

    def total(self, values: Floats) -> Floats:
        """The sum over each entity's rows."""
        if self.are_rows:
            return values
        if values.shape[-1] == 1:
            return values * self.sizes
        return np.add.reduceat(values, self.bounds[:-1], axis=-1)

    def leading(self, values: Floats) -> Floats:
        """The value in each entity's first row."""
        return values if self.are_rows or values.shape[-1] == 1 else values[..., self.bounds[:-1]]

    def on_rows(self, values: Floats) -> Floats:
        """Each entity's value, in all of its rows."""
        shared = values.shape[-1] < len(self)
        return values if self.are_rows or shared else values.repeat(self.sizes, axis=-1)

    def blocks(self, rows: int) -> Iterator[tuple[slice, Entities]]:
        """Consecutive parts of about this many rows, each of whole entities."""
        cuts = np.searchsorted(self.bounds, np.arange(0, self.bounds[-1], rows))
        for first, last in pairwise(np.unique(np.append(cuts, len(self))).tolist()):
            part = self.bounds[first : last + 1]
            yield slice(part[0], part[-1]), Entities(part - part[0])
