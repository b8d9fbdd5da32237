"""The envelopment LP, stated in cvxpy. It serves `solver=` and restrictions on weight ratios."""

import cvxpy as cp
import numpy as np

from frontier_lp.arrays import Floats, Ints
from frontier_lp.data.sample import typical_sizes
from frontier_lp.errors import SolverError
from frontier_lp.solvers import convex
from frontier_lp.solvers.envelope import Moves, Reach, ReturnsToScale, Technology
from frontier_lp.solvers.simplex import FIRST_SLACK, STEP

_TOLERANCE = 1e-6


class StatedTechnology(Technology):
    """A technology whose LPs go to a cvxpy solver, one at a time and with every unit a column."""

    def __init__(
        self, x: Floats, y: Floats, rts: ReturnsToScale, solver: str, trade_offs: Floats | None
    ) -> None:
        super().__init__(x, y, rts)
        self._solver = solver
        # Inputs count as they are and outputs negated, so one inequality covers both.
        netputs = np.hstack([x, -y])
        self._sizes = typical_sizes(netputs)
        rows = len(self._sizes)

        self._step, self._lambdas = cp.Variable(), cp.Variable(len(x), nonneg=True)
        self._start, self._direction = cp.Parameter(rows), cp.Parameter(rows)
        self._barred = cp.Parameter(len(x))
        benchmark = (netputs / self._sizes).T @ self._lambdas
        if trade_offs is not None:
            trades = trade_offs / self._sizes
            trades /= np.abs(trades).max(axis=1, keepdims=True)
            benchmark += trades.T @ cp.Variable(len(trades), nonneg=True)
        total = cp.sum(self._lambdas)
        returns = {"vrs": [total == 1], "nirs": [total <= 1], "ndrs": [total >= 1], "crs": []}
        self._enveloped = benchmark + self._step * self._direction <= self._start
        self._problem = cp.Problem(
            cp.Maximize(self._step),
            [self._enveloped, self._barred @ self._lambdas == 0, *returns[rts]],
        )

    def envelop(self, moves: Moves, own_steps: Floats, previous: Reach | None = None) -> Reach:
        return self.reach(moves)

    def spanning(self, moves: Moves, own_step: float) -> Ints:
        return np.arange(len(moves.rhs))

    def reach(
        self,
        moves: Moves,
        members: Ints | None = None,
        *,
        excluded: Ints | None = None,
        hints: Ints | None = None,
    ) -> Reach:
        (count, rows), units = moves.rhs.shape, np.arange(self._lambdas.size)
        variables = np.r_[STEP, FIRST_SLACK - np.arange(rows - 1), units]
        values, duals = np.zeros((count, len(variables))), np.zeros((count, rows))
        reach = Reach(
            np.tile(variables, (count, 1)),
            values,
            duals,
            np.zeros(count, bool),
            *np.zeros((2, count)),
        )
        for k in range(count):
            allowed = units if members is None else members
            allowed = allowed if excluded is None else np.setdiff1d(allowed, excluded[k])
            self._barred.value = np.isin(units, allowed, invert=True).astype(float)
            self._start.value = moves.rhs[k, :-1] / self._sizes
            self._direction.value = moves.directions[k, :-1] / self._sizes
            if convex.solve(self._problem, self._solver):
                self._record(reach, k)
        if not max(reach.violations.max(initial=0), reach.gaps.max(initial=0)) <= _TOLERANCE:
            raise SolverError(f"An answer of {self._solver} failed its check. Try another solver.")
        return reach

    def _record(self, reach: Reach, k: int) -> None:
        step, prices = float(np.asarray(self._step.value)), np.asarray(self._enveloped.dual_value)
        start, lambdas = np.asarray(self._start.value), np.asarray(self._lambdas.value)
        slacks = -np.asarray(self._enveloped.expr.value)
        reach.feasible[k] = True
        reach.values[k] = np.r_[step, slacks * self._sizes, np.where(lambdas > 1e-9, lambdas, 0)]
        reach.duals[k, :-1] = prices / self._sizes
        reach.violations[k] = max(0, (-slacks / (1 + np.abs(start))).max())
        intercept = sum(float(row.dual_value) for row in self._problem.constraints[2:])
        bound = prices @ start + (-intercept if self._rts == "ndrs" else intercept)
        reach.gaps[k] = abs(bound - step) / (1 + abs(step) + prices @ np.abs(start))
