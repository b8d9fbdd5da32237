"""Rows of an LP that each hold one block of variables and one shared variable."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from frontier_lp.arrays import Bools, Floats, Ints
from frontier_lp.solvers.compilation import compiled


@dataclass(frozen=True, eq=False)
class BlockRows:
    """Row k is `entries[k]` times the variables of `block[k]` and then variable `shared[k]`.

    The variables are `count` blocks, and then `count` shared ones. To be factorised, the rows must
    be in order of block and then of shared variable.
    """

    count: int
    block: Ints
    shared: Ints
    entries: Floats
    rhs: Floats

    @property
    def width(self) -> int:
        return int(self.entries.shape[1] - 1)

    def take(self, which: Ints) -> BlockRows:
        entries = self.entries.take(which, axis=0)
        return BlockRows(
            self.count, self.block[which], self.shared[which], entries, self.rhs[which]
        )

    def merged(self, other: BlockRows) -> tuple[BlockRows, Ints]:
        """Both sets of rows in order, and where each came from."""
        both = BlockRows(
            self.count,
            np.append(self.block, other.block),
            np.append(self.shared, other.shared),
            np.vstack([self.entries, other.entries]),
            np.append(self.rhs, other.rhs),
        )
        order = np.argsort(both.block * self.count + both.shared, kind="stable")
        return both.take(order), order

    def products(self, variables: Floats, prices: Floats) -> tuple[Floats, Floats]:
        """The matrix times the `variables`, and its transpose times the rows' `prices`."""
        sides, totals = np.empty(len(prices)), np.zeros(len(variables))
        _multiply(self.block, self.shared, self.entries, variables, prices, sides, totals)
        return sides, totals

    def slacks(self, variables: Floats) -> Floats:
        return self.products(variables, self.rhs)[0] - self.rhs

    @cached_property
    def ties(self) -> Bools:
        """The rows that hold both a block and a shared variable."""
        return np.asarray(self.entries[:, -1] > 0)

    @cached_property
    def tied(self) -> Bools:
        """The shared variables that are in such a row."""
        return np.bincount(self.shared[self.ties], minlength=self.count) > 0

    @cached_property
    def starts(self) -> Ints:
        """Each block's first row, and then the number of rows."""
        return np.append(0, np.bincount(self.block, minlength=self.count).cumsum())


@compiled(reorder_sums=False, allocates=False)
def _multiply(
    block: Ints,
    shared: Ints,
    entries: Floats,
    variables: Floats,
    prices: Floats,
    sides: Floats,
    totals: Floats,
) -> None:
    width = entries.shape[1] - 1
    split = len(variables) // (width + 1) * width
    for k in range(len(block)):
        side = 0.0
        for a in range(width + 1):
            column = block[k] * width + a if a < width else split + shared[k]
            side += entries[k, a] * variables[column]
            totals[column] += entries[k, a] * prices[k]
        sides[k] = side
