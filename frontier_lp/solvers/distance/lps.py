"""A batch of distance-function LPs, and its solutions."""

from typing import Literal, NamedTuple

import numpy as np

from frontier_lp.arrays import Bools, Floats, Ints
from frontier_lp.solvers.distance import simplex
from frontier_lp.solvers.distance.simplex import STEP

type ReturnsToScale = Literal["vrs", "crs", "nirs", "ndrs", "fdh"]

# The largest relative violation or duality gap of an answer. Any less, and rounding alone would
# send sound answers to the slow fallback.
TOLERANCE = 1e-8


class DistanceLPs(NamedTuple):
    """One LP in each row. The columns are inputs, negated outputs and the sum of the weights.

    `worth` is what each row's slack adds to the objective, and then each row's overrun.
    """

    rhs: Floats
    directions: Floats
    worth: Floats | None = None

    @classmethod
    def of(cls, x: Floats, y: Floats, dx: Floats | float, dy: Floats | float) -> DistanceLPs:
        """Ask for the largest t that keeps (x - t dx, y + t dy) in the technology.

        Directions must be non-negative and not all zero.
        """
        inputs = x.shape[1]
        rhs, directions = np.zeros((2, len(x), inputs + y.shape[1] + 1))
        rhs[:, :inputs], rhs[:, inputs:-1], rhs[:, -1] = x, -y, 1
        directions[:, :inputs], directions[:, inputs:-1] = dx, dy
        return cls(rhs, directions)

    @classmethod
    def priced(
        cls, x: Floats, y: Floats, floors: Floats | float, ceilings: Floats | float = np.inf
    ) -> DistanceLPs:
        """Ask for the benchmark that is worth the most beside (x, y).

        Each unit by which it betters a column earns the floor, and each by which it is worse
        costs the ceiling. So those bound the multipliers. Inputs come first, then outputs.
        """
        rhs, directions, _ = cls.of(x, y, 0.0, 0.0)
        count, rows = rhs.shape
        worth = np.zeros((count, 2 * rows))
        worth[:, : rows - 1], worth[:, rows:-1], worth[:, -1] = floors, -ceilings, -np.inf
        return cls(rhs, directions, worth)

    def take(self, which: Ints | Bools | slice) -> DistanceLPs:
        worth = None if self.worth is None else self.worth[which]
        return DistanceLPs(self.rhs[which], self.directions[which], worth)


class DistanceSolutions(NamedTuple):
    """The answer to each of a batch of LPs, with its evidence.

    `bases` name the basic variables as `simplex` does, and `values` are theirs.
    """

    bases: Ints
    values: Floats
    duals: Floats
    feasible: Bools
    violations: Floats
    gaps: Floats

    @classmethod
    def empty(cls, count: int, rows: int) -> DistanceSolutions:
        table = (count, rows)
        bases, feasible = np.empty(table, np.int64), np.empty(count, np.bool_)
        return cls(bases, np.empty(table), np.empty(table), feasible, *np.empty((2, count)))

    @property
    def steps(self) -> Floats:
        """How far each point can move; NaN where no step brings it into the technology."""
        return np.where(self.feasible, self.values[self.bases == STEP], np.nan)

    @property
    def peers(self) -> Ints:
        """The units that `weights` combine. Where a weight is zero, the unit is arbitrary."""
        return np.maximum(self.bases, 0)

    @property
    def weights(self) -> Floats:
        return np.where((self.bases >= 0) & self.feasible[:, None], self.values, 0.0)

    @property
    def slacks(self) -> Floats:
        """What is left of each input, and short of each output, after the step.

        An overrun is a negative slack.
        """
        count, rows = self.duals.shape
        # Every variable that is neither goes to the last place, which is dropped.
        places = simplex.FIRST_SLACK - self.bases
        places[(places < 0) | (places >= 2 * rows)] = -1
        amounts = np.zeros((count, 2 * rows))
        np.put_along_axis(amounts, places, self.values, axis=1)
        return amounts[:, : rows - 1] - amounts[:, rows:-1]

    @property
    def prices(self) -> Floats:
        """The slopes of each supporting hyperplane: inputs first, then outputs."""
        return self.duals[:, :-1]

    @property
    def failed(self) -> Bools:
        """The LPs with no verified answer. A solver returns them as not `feasible`."""
        return ~((self.violations <= TOLERANCE) & (self.gaps <= TOLERANCE))

    @property
    def in_bases(self) -> Ints:
        """The units that are in some basis."""
        return np.flatnonzero(np.bincount(self.bases[self.bases >= 0]))

    @property
    def spanning(self) -> Ints:
        """Units that span the rest, if these LPs took each unit to the frontier of them all."""
        return np.union1d(self.in_bases, np.flatnonzero(self.failed))

    def take(self, which: Ints | Bools | slice) -> DistanceSolutions:
        return DistanceSolutions._make(part[which] for part in self)

    def put(self, which: Ints, other: DistanceSolutions) -> None:
        for mine, theirs in zip(self, other, strict=True):
            mine[which] = theirs
