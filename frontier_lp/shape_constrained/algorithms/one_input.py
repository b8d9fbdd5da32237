"""SDEA with one input and many units: a linear spline, by column generation and aggregation.

The frontier is a constant plus ramps, each of which rises to its knot and is then flat. The dual
has a row for each ramp in use, and a bounded column for each group of units. A group is split
until all its units lie on one side of the frontier, so the LP stays small at any sample size.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse

from frontier_lp.arrays import Floats, Ints
from frontier_lp.shape_constrained.regression import Fit, Regression
from frontier_lp.solvers.highs import LinearProgram, SparseColumns

_MOST_ROUNDS = 100  # far more than convergence takes; past it, the cutting-plane method takes over
# More of each of these means fewer rounds, and a larger LP in each.
_FIRST_KNOTS, _FIRST_GROUPS = 10, 50
_NEAREST = 100  # the units nearest the frontier, which become groups of one in each round
_VIOLATED = 1e-10  # relative; less would chase rounding, more could fail the certificate


class _Solution(NamedTuple):
    heights: Floats
    prices: Floats
    knots_used: Ints
    bound: float


class OneInput:
    """Fits one regression at quantile after quantile, each from the last one's knots."""

    def __init__(self, regression: Regression) -> None:
        self._regression, order = regression, regression.canonical_order
        self._site, self._y = regression.site[order], regression.heights[order]
        self._weights, self._sizes = regression.weights[order], regression.sizes[self._site]
        self._typical_cost = float(np.median(self._weights * self._sizes))
        self._x = regression.x[:, regression.varying][:, 0]
        self._ray = regression.rts == "crs"  # one ramp, from the origin, and no constant
        first = np.linspace(len(self._x) - 1, 1, 1 if self._ray else _FIRST_KNOTS)
        self._knots = np.unique(first.astype(np.int64))
        self._heights = regression.sign * regression.sizes

    def fit(self, tau: float) -> Fit | None:
        """The fit, or None if HiGHS finds no optimum."""
        regression, units = self._regression, np.arange(len(self._y))
        excess = self._excess()
        excess -= np.quantile(excess, tau)
        groups = _by_side(units * _FIRST_GROUPS // len(units), excess)
        knots, floored = self._knots, np.empty(0, np.int64)
        for _ in range(_MOST_ROUNDS):
            nearest = np.argpartition(np.abs(excess), min(_NEAREST, len(units) - 1))[:_NEAREST]
            groups[nearest] = groups.max() + 1 + np.arange(len(nearest))
            groups = _renumbered(groups)
            found = self._solve(tau, knots, groups, floored)
            if found is None:
                return None
            self._heights, gains = found.heights, self._gains(found.prices)
            excess = self._excess()
            split = _by_side(groups, excess)
            below_floor = np.setdiff1d(np.flatnonzero(found.heights < regression.floors), floored)
            wanted = _best_new_knots(gains, knots)
            wanted = wanted[gains[wanted] > _VIOLATED * self._typical_cost]
            if split.max() == groups.max() and len(below_floor) == len(wanted) == 0:
                self._knots = np.union1d(found.knots_used, [len(self._x) - 1])
                envelope = regression.envelope_of(np.append(0, knots), found.heights)
                return regression.certify(envelope, tau, found.bound - gains.max())
            groups, floored, knots = (
                split,
                np.union1d(floored, below_floor),
                np.union1d(knots, wanted),
            )
        return None

    def _excess(self) -> Floats:
        return (self._y - self._heights[self._site]) / self._sizes

    def _solve(self, tau: float, knots: Ints, groups: Ints, floored: Ints) -> _Solution | None:
        regression, x = self._regression, self._x
        nodes = np.append(0, knots)
        # Each ramp is zero at the end where units are small, or they would be lost in rounding.
        ramps = np.minimum(x[nodes, None], x[knots]) - (x[0] if regression.sign > 0 else x[knots])
        shapes = x[nodes, None] if self._ray else np.column_stack([ramps, np.ones(len(nodes))])
        shapes /= (np.abs(shapes) / regression.sizes[nodes, None]).max(axis=0)
        between = _interpolation(x, nodes)

        # A floor is one more group, whose price has no upper bound.
        count = groups.max() + 1
        column = np.append(groups, count + np.arange(len(floored)))
        weights = np.append(self._weights, self._typical_cost / regression.sizes[floored])
        members = sparse.csr_array((weights, (column, np.append(self._site, floored))))
        costs = np.asarray(members @ regression.sizes)
        levels = np.bincount(column, weights * np.append(self._y, regression.floors[floored]))
        is_floor = np.arange(len(costs)) >= count
        lower = np.where(is_floor, 0, (tau - 1) * costs / self._typical_cost)
        upper = np.where(is_floor, np.inf, tau * costs / self._typical_cost)

        entries = (members @ between).toarray() @ shapes / costs[:, None]
        rows = np.broadcast_to(np.arange(shapes.shape[1]), entries.shape)
        least = np.where(rows[0] < len(knots), -np.inf, 0)
        program = LinearProgram(least, np.zeros(len(least)))
        program.add_columns(SparseColumns(rows, entries), -levels / costs, lower, upper)
        if not program.solve():
            return None
        values, duals = program.solution()
        shares = np.clip(values, lower, upper) * self._typical_cost / costs
        heights, prices = np.asarray(between @ (shapes @ -duals)), members.T @ shares
        bound = levels @ shares - np.abs(prices @ between @ shapes) @ np.abs(duals)
        return _Solution(heights, prices, knots[duals[: len(knots)] < 0], float(bound))

    def _gains(self, prices: Floats) -> Floats:
        """What the loss would fall by, at these prices, under a full-sized ramp to each site."""
        x, sizes = self._x, self._regression.sizes
        if self._ray:
            return np.zeros(len(x))
        if self._regression.sign > 0:
            tails, rises = prices[::-1].cumsum()[-2::-1], sizes[1:]
        else:
            tails, rises = -prices.cumsum()[:-1], sizes[:1]
        return np.append(0, (np.diff(x) * tails).cumsum() * rises / (x[1:] - x[0]))


def _interpolation(x: Floats, nodes: Ints) -> sparse.csr_array[np.float64]:
    """The matrix that takes values at the `nodes`, which include both ends, to every site."""
    left = np.append(np.repeat(np.arange(len(nodes) - 1), np.diff(nodes)), len(nodes) - 2)
    start, end = x[nodes][left], x[nodes][left + 1]
    weights = np.column_stack([end - x, x - start]) / (end - start)[:, None]
    columns = np.column_stack([left, left + 1])
    return sparse.csr_array((weights.ravel(), columns.ravel(), 2 * np.arange(len(x) + 1)))


def _by_side(groups: Ints, excess: Floats) -> Ints:
    return _renumbered(2 * groups + (excess > _VIOLATED))


def _renumbered(groups: Ints) -> Ints:
    return np.asarray((np.bincount(groups) > 0).cumsum()[groups] - 1)


def _best_new_knots(gains: Floats, knots: Ints) -> Ints:
    """The best new site between each two neighbouring knots."""
    edges = np.union1d(knots, [0, len(gains) - 1])
    best = [start + gains[start : end + 1].argmax() for start, end in pairwise(edges)]
    return np.setdiff1d(best, knots)
