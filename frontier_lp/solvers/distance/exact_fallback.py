"""The kernel's simplex in rational arithmetic, for an LP that floating point cannot settle.

That happens where a point lies within rounding of a face of the other units, as in interpolated
series. The duals are then so large that no rounded answer can prove itself. An exact one needs no
check.
"""

from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from frontier_lp.arrays import Bools, Floats, Ints
from frontier_lp.solvers.distance.lps import TOLERANCE, DistanceSolutions
from frontier_lp.solvers.distance.one_lp import OneLP
from frontier_lp.solvers.distance.simplex import ROUNDING, STEP

type Rationals = NDArray[Any]

# The pivots allowed, times the cube of the rows, which is about a pivot's cost. This gives up
# after some seconds, and so cannot finish an LP of more than about 30 rows.
_MOST_WORK = 2_000_000

_exact = np.vectorize(Fraction, [object])


class _Optimum(NamedTuple):
    basis: Ints
    values: Rationals
    duals: Rationals
    feasible: bool
    objective: Fraction


def solve_one(lp: OneLP) -> DistanceSolutions | None:
    """Solve one of `simplex.solve_block`'s LPs, or give None if that would take too long.

    A point within rounding of a face counts as on it. But where the answer would depend on how
    much rounding is allowed, the data are taken exactly as they are.
    """
    program = _Program(lp)
    loosened = (lp.direction == 0) & ~lp.equalities
    room = ROUNDING * np.abs(lp.rhs) * np.append(loosened[:-1], False)
    found, violation = program.solve(room), ROUNDING
    if found and found.feasible and found.duals @ _exact(room) > TOLERANCE * abs(found.objective):
        found, violation = program.solve(0 * room), 0.0
    if found is None:
        return None
    values, duals = (part[None].astype(np.float64) for part in (found.values, found.duals))
    evidence = np.array([[violation], [0.0]])
    return DistanceSolutions(
        found.basis[None], values, duals, np.array([found.feasible]), *evidence
    )


class _Program:
    """The simplex on one LP."""

    def __init__(self, lp: OneLP) -> None:
        self._lp, self._rounded, self._centre = lp, lp.centred, _exact(lp.centre)
        self._barred = lp.slacks[lp.equalities]

    def solve(self, room: Floats) -> _Optimum | None:
        """With the right-hand sides loosened by `room`. Both phases are one loop."""
        lp, rows = self._lp, len(room)
        # The inverse of the basis, and beside it the values of the basic variables.
        table = np.column_stack(
            [_exact(np.eye(rows)), _exact(lp.rhs) - self._centre + _exact(room)]
        )
        basis, values = lp.slacks, table[:, -1]
        gains = _exact(np.zeros(rows))
        gains[~lp.equalities] = _exact(lp.gains[np.isin(lp.variables, basis)])

        def pivot(column: int, entering: Rationals, row: int) -> None:
            pivot_row = table[row] / entering[row]
            table[:] -= np.outer(entering, pivot_row)
            table[row], basis[row] = pivot_row, lp.variables[column]
            gains[row] = Fraction(lp.gains[column])

        row = int(lp.direction.argmax())
        if lp.direction.any():
            pivot(0, self._column(0), row)
        for _ in range(_MOST_WORK // rows**3):
            barred = np.isin(basis, self._barred)
            unmet = (basis != STEP) & ((values < 0) | (barred & (values > 0)))
            goal, feasible = int(unmet.argmax()), not unmet.any()
            sign = -1 if values[goal] > 0 else 1
            duals = gains @ table[:, :-1] if feasible else sign * table[goal, :-1]
            column = self._entering(duals, lp.gains * feasible, degenerate=values[row] == 0)
            if column is None:
                return _Optimum(basis, values, duals, feasible, gains @ values)
            entering = table[:, :-1] @ self._column(column)
            blocking = (basis != STEP) & (values >= 0) & (entering > 0)
            blocking |= barred & (values == 0) & (entering != 0)
            blocking[goal] |= unmet[goal]
            if not blocking.any():
                return None
            row = _leaving(basis, values, entering, blocking)
            pivot(column, entering, row)
        return None

    def _column(self, column: int) -> Rationals:
        entries = _exact(self._lp.matrix[:, column])
        return np.asarray(entries - self._centre if self._lp.variables[column] >= 0 else entries)

    def _entering(self, duals: Rationals, gains: Floats, degenerate: bool) -> int | None:
        """An improving column. After a degenerate pivot it is the lowest, by Bland's rule."""
        # Floating point rules out most columns, and only the rest are priced exactly.
        largest, variables = max(np.abs(duals).max(), 1), self._lp.variables
        prices, shrunk = (duals / largest).astype(np.float64), gains * float(1 / largest)
        costs = prices @ self._rounded - shrunk
        errors = ROUNDING * (np.abs(prices) @ np.abs(self._rounded) + np.abs(shrunk))
        doubtful = np.flatnonzero(costs < errors)
        order = doubtful[(variables if degenerate else costs)[doubtful].argsort()].tolist()
        return next((j for j in order if duals @ self._column(j) < Fraction(gains[j])), None)


def _leaving(basis: Ints, values: Rationals, entering: Rationals, blocking: Bools) -> int:
    """The ratio test, with ties to the lowest variable."""
    return min(np.flatnonzero(blocking).tolist(), key=lambda i: (values[i] / entering[i], basis[i]))
