"""The cutting-plane method's master problem: the dual of SDEA, without slopes, in HiGHS.

Concavity is a set of cuts, height_i >= sum_j weight_j height_j + constant, of which few matter.
The dual has a row for each site, a bounded column for each unit and a column for each cut. The
fitted heights are its row duals. Every row is scaled by its site's size.
"""

import numpy as np

from frontier_lp.arrays import Bools, Floats, Ints, evenly_spread
from frontier_lp.shape_constrained.regression import Regression
from frontier_lp.solvers.highs import LinearProgram, SparseColumns

# It must exceed HiGHS's tolerance to break ties, and stay within the certified gap.
_PERTURBATION = 1e-7
_IDLE_QUANTILES = 3  # dropping slack cuts sooner keeps the LP small, but more must be found again
# HiGHS's codes. A new τ leaves the last basis dual feasible, and new cuts leave it primal feasible.
_DUAL_SIMPLEX, _PRIMAL_SIMPLEX, _DEVEX = 1, 4, 1


class MasterProblem:
    """The relaxation of a regression to the cuts added so far."""

    def __init__(self, regression: Regression) -> None:
        self._regression = regression
        sites, width = len(regression.x), regression.x.shape[1] + len(regression.direction) + 2
        self._program = LinearProgram(
            np.zeros(sites),
            np.zeros(sites),
            simplex_scale_strategy=0,
            primal_simplex_bound_perturbation_multiplier=0.0,
            dual_simplex_cost_perturbation_multiplier=0.0,
            simplex_dual_edge_weight_strategy=_DEVEX,
        )
        self._after_cuts = _PRIMAL_SIMPLEX
        self._columns = SparseColumns(np.empty((0, width), np.int64), np.empty((0, width)))
        self._objective = self._values = np.empty(0)
        self._idle = np.empty(0, np.int64)
        self._scaled_heights = np.empty(0)

        order = regression.canonical_order
        site = regression.site[order]
        # What a residual of its own size costs each unit.
        costs = regression.weights[order] * regression.sizes[site]
        self._typical_cost = float(np.median(costs))
        self._costs = costs / self._typical_cost
        # Where several frontiers are optimal, perturbed bounds select the same one whatever τ came
        # before. They only tighten the dual, so the certified gap covers the change.
        self._perturbed = 1 - _PERTURBATION * (1 + evenly_spread(len(site))) / 2
        self._upper = self._costs
        self._add_bounds(site, regression.heights[order])
        self._add_bounds(regression.floored, regression.floors[regression.floored])
        self._first_cut = len(self._objective)
        if (chain := _neighbour_cuts(regression)) is not None:
            self.add_cuts(*chain)
        self._permanent = len(self._objective)

    def set_quantile(self, tau: float) -> None:
        # Divided by 1 - τ, the model at τ = 1 has the lowest of its optima, which is DEA.
        self._upper = self._costs * self._perturbed * (tau / (1 - tau) if tau < 1 else np.inf)
        self._program.bound_first_columns(-self._costs, self._upper)
        self._program.configure(simplex_strategy=_DUAL_SIMPLEX)

    def solve(self) -> Floats | None:
        """The height at each site, or None if HiGHS finds no optimum."""
        if not self._program.solve():
            return None
        self._values, duals = self._program.solution()
        self._scaled_heights = -duals
        return self._scaled_heights * self._regression.sizes

    def start_afresh(self) -> None:
        """Drop the basis, and let HiGHS take its own precautions from now on."""
        self._program.forget_basis()
        self._after_cuts = _DUAL_SIMPLEX
        self._program.configure(
            simplex_strategy=_DUAL_SIMPLEX,
            dual_simplex_cost_perturbation_multiplier=1.0,
            simplex_scale_strategy=2,
            primal_feasibility_tolerance=1e-9,
        )

    def lower_bound(self, tau: float) -> float:
        """The dual objective, recomputed here and charged for any breach of its constraints."""
        units = len(self._costs)
        values = np.maximum(self._values, 0)
        values[:units] = np.clip(self._values[:units], -self._costs, self._upper)
        terms = self._columns.entries * values[:, None]
        breaches = np.bincount(self._columns.rows.ravel(), terms.ravel())
        bound = self._objective @ values - np.abs(breaches) @ np.abs(self._scaled_heights)
        return float(bound) * self._typical_cost * (1 - tau)

    def add_cuts(self, sites: Ints, peers: Ints, weights: Floats) -> None:
        """Require each of `sites` to be as high as the mix in its row of `peers` and `weights`."""
        regression = self._regression
        # A site that is among its own peers moves to the left side, as HiGHS takes each row once.
        others = np.where(peers == sites[:, None], 0, weights)
        rest = 1 - (weights - others).sum(axis=1, keepdims=True)
        cuts = rest[:, 0] > 0  # one that is its only peer states nothing
        sites, peers, weights = sites[cuts], peers[cuts], others[cuts] / rest[cuts]
        spare = np.einsum("kp,kps->ks", weights, regression.bases[peers]) - regression.bases[sites]
        sizes = regression.sizes[sites]
        entries = -weights * regression.sizes[peers] / sizes[:, None]
        self._add(
            np.column_stack([sites, peers]),
            np.column_stack([np.ones(len(sites)), entries]),
            (spare / regression.direction).min(axis=1) / sizes,
        )
        self._program.configure(simplex_strategy=self._after_cuts)

    def drop_idle_cuts(self) -> None:
        """Forget cuts that have been slack at the last few quantiles."""
        if len(self._objective) == self._permanent:
            return
        self._idle = np.where(self._slacks(slice(None)) > 1e-8, self._idle + 1, 0)
        self._idle[: self._permanent] = 0
        kept = self._idle < _IDLE_QUANTILES
        if not kept.all():
            self._program.delete_columns(np.flatnonzero(~kept))
            self._columns = self._columns.take(kept)
            self._objective, self._idle = self._objective[kept], self._idle[kept]

    def kinks(self, least: float) -> Bools:
        """On a curve, the first site and those more than `least` above their neighbours' chord."""
        return np.append(True, self._slacks(slice(self._first_cut, self._permanent)) > least)

    def _slacks(self, which: slice) -> Floats:
        rows, entries = self._columns.rows[which], self._columns.entries[which]
        sides = np.einsum("ck,ck->c", entries, self._scaled_heights[rows])
        return np.asarray(sides - self._objective[which])

    def _add_bounds(self, sites: Ints, heights: Floats) -> None:
        """Add columns with one entry each: a unit's residual, or a floor."""
        self._add(sites[:, None], np.ones((len(sites), 1)), heights / self._regression.sizes[sites])

    def _add(self, rows: Ints, entries: Floats, objective: Floats) -> None:
        count, width = rows.shape
        shape = (count, self._columns.rows.shape[1])
        new = SparseColumns(np.zeros(shape, np.int64), np.zeros(shape))
        new.rows[:, :width], new.entries[:, :width] = rows, entries
        self._program.add_columns(new, -objective, np.zeros(count), np.full(count, np.inf))
        self._columns = SparseColumns(
            np.concatenate([self._columns.rows, new.rows]),
            np.concatenate([self._columns.entries, new.entries]),
        )
        self._objective = np.concatenate([self._objective, objective])
        self._idle = np.concatenate([self._idle, np.zeros(count, np.int64)])


def _neighbour_cuts(regression: Regression) -> tuple[Ints, Ints, Floats] | None:
    """With one input and one output, cuts between neighbours imply all the others.

    A kink then moves in one pivot, where longer cuts would take one for each unit under it.
    """
    if not regression.is_curve:
        return None
    gaps = np.diff(regression.x[:, regression.varying][:, 0])
    sites = np.arange(1, len(gaps) + 1)
    # The last site has no right neighbour, and need only be as high as its left one.
    left = np.append(gaps[1:] / (gaps[:-1] + gaps[1:]), 1)
    right = np.append(gaps[:-1] / (gaps[:-1] + gaps[1:]), 0)
    return (
        sites,
        np.column_stack([sites - 1, (sites + 1) % (len(gaps) + 1)]),
        np.column_stack([left, right]),
    )
