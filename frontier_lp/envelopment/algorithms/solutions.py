"""What either path gives back for a batch of LPs."""

from typing import NamedTuple

import numpy as np

from frontier_lp.arrays import Bools, Floats, Ints
from frontier_lp.solvers.distance import DistanceSolutions


class StatedSolutions(NamedTuple):
    """A row for each LP, in the data's units. `steps` are the optima, and NaN if there is none."""

    steps: Floats
    weights: Floats
    slacks: Floats
    prices: Floats
    violations: Floats
    gaps: Floats
    failed: Bools  # no answer passed its check

    @classmethod
    def empty(cls, count: int, units: int, columns: int) -> StatedSolutions:
        (slacks, prices), (violations, gaps) = np.zeros((2, count, columns)), np.zeros((2, count))
        steps, weights = np.full(count, np.nan), np.zeros((count, units))
        return cls(steps, weights, slacks, prices, violations, gaps, np.zeros(count, np.bool_))

    @property
    def feasible(self) -> Bools:
        return ~np.isnan(self.steps)

    @property
    def peers(self) -> Ints:
        """The unit that each of `weights` belongs to."""
        return np.broadcast_to(np.arange(self.weights.shape[1]), self.weights.shape)

    def take(self, which: Ints | Bools) -> StatedSolutions:
        return StatedSolutions._make(part[which] for part in self)

    def put(self, which: Ints, other: StatedSolutions) -> None:
        for mine, theirs in zip(self, other, strict=True):
            mine[which] = theirs


type Solutions = DistanceSolutions | StatedSolutions
