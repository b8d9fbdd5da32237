"""One of the kernel's LPs, written out in full for the fallbacks."""

from typing import NamedTuple

import numpy as np

from frontier_lp.arrays import Bools, Floats, Ints
from frontier_lp.solvers.distance.simplex import FIRST_SLACK, ROUNDING, STEP


class OneLP(NamedTuple):
    """Maximise gains @ v subject to (matrix - centres) @ v = rhs - centre, and v ≥ 0 but for STEP.

    `variables` name the columns as `simplex` does. The columns of units are measured from `centre`.
    """

    variables: Ints
    matrix: Floats
    gains: Floats
    rhs: Floats
    centre: Floats

    @classmethod
    def of(
        cls,
        columns: Floats,
        convex: bool,
        rhs: Floats,
        directions: Floats,
        excluded: Ints,
        auxiliary: Floats | None,
        worth: Floats | None,
    ) -> OneLP:
        """From the kernel's arguments for a batch of one. Barred variables are left out."""
        rows, count = columns.shape
        auxiliary = np.eye(rows) if auxiliary is None else auxiliary
        centre = np.append(rhs[0, :-1] * convex, 0)
        tied = np.abs(columns - centre[:, None]) <= ROUNDING * np.abs(centre[:, None])
        variables = np.r_[STEP, FIRST_SLACK - np.arange(len(auxiliary)), np.arange(count)]
        matrix = np.hstack([directions.T, auxiliary.T, np.where(tied, centre[:, None], columns)])
        gains = np.r_[1, np.zeros(rows) if worth is None else worth[0], np.zeros(count)]
        allowed = (gains > -np.inf) & ~np.isin(variables, excluded[excluded >= 0])
        allowed[0] = directions.any()
        allowed[rows] = not convex  # the slack of the sum of the weights
        return cls(variables[allowed], matrix[:, allowed], gains[allowed], rhs[0], centre)

    @property
    def centred(self) -> Floats:
        return self.matrix - np.outer(self.centre, self.variables >= 0)

    @property
    def direction(self) -> Floats:
        return np.where(self.variables[0] == STEP, self.matrix[:, 0], 0)

    @property
    def slacks(self) -> Ints:
        """The variable that is, or would be, each row's slack."""
        return FIRST_SLACK - np.arange(len(self.rhs))

    @property
    def equalities(self) -> Bools:
        return np.isin(self.slacks, self.variables, invert=True)
