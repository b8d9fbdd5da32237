"""SDEA's interior-point method with the loss in squares, for CNLS and convex expectiles."""

from dataclasses import replace

import numpy as np

from frontier_lp.arrays import Floats, Ints
from frontier_lp.progress import tracked
from frontier_lp.shape_constrained.algorithms.interior_point import ROW_WEIGHT, RowGeneration
from frontier_lp.shape_constrained.algorithms.pairwise_lp import PairwiseLP
from frontier_lp.shape_constrained.slope_bounds import BoundedRegression

# Fitted values are good to about the root of the gap. Rounding slows its last digits, so they get
# a limited number of steps.
_CONVERGED, _NEARLY, _LAST_STEPS = 1e-13, 1e-10, 25
_TYPICAL_RESIDUAL = 0.3  # of a unit's size; it only scales the objective
_MARGIN = 1.0  # the start's relative distance from each bound; gross errors lead far from it
_BINDING_SHARE = 1e-7  # a pair with a smaller dual is left out, at the risk of one more round
# A new row's least slack, by the barrier parameter and by its root. Less jams the next step.
_NEW_SLACK = 6.0, 0.3


class SquaredLoss:
    """Squared residuals count `beyond` times above the signed frontier, `inside` times below."""

    def __init__(self, regression: BoundedRegression, beyond: float, inside: float) -> None:
        tau, sizes = beyond / (beyond + inside), regression.sizes[regression.site]
        # With these weights, a typical residual pulls as hard as it would on a quantile frontier.
        pulls = regression.weights * sizes
        exact = PairwiseLP(replace(regression, weights=pulls))
        self._curvature = exact.costs(tau) / exact.scales / _TYPICAL_RESIDUAL
        self._loss_unit = 2 * _TYPICAL_RESIDUAL * (beyond + inside)
        # The barrier weighs units more evenly than the loss does, or small ones block every step.
        even = np.sqrt(pulls * sizes)
        pairs = PairwiseLP(replace(regression, weights=even / sizes * (pulls @ sizes) / even.sum()))
        variables, rows = pairs.start(tau)
        rows, _ = rows.merged(pairs.slope_rows(regression.lowest, regression.highest))
        self._run = RowGeneration.inside(pairs, tau, variables, rows, _MARGIN)

    def solve(self, wanted: float = _CONVERGED, progress: bool = False) -> float:
        """Step to the `wanted` duality gap, and return a lower bound on the least loss.

        The gap is relative to the loss of typical residuals.
        """
        run, bounds = self._run, []
        steps = run.steps(0 * self._curvature, self._curvature)
        for gap in tracked(steps, None, "Fitting", progress):
            gap /= run.pairs.loss_scales.sum()
            if gap < _NEARLY:
                bounds.append(self._lower_bound())
            if gap < wanted or len(bounds) > _LAST_STEPS:
                break
            self._add_violated()
        return max([*bounds, self._lower_bound()])

    @property
    def heights(self) -> Floats:
        """The frontier at each site, short of convergence."""
        pairs = self._run.pairs
        above, lowered = pairs.distances(self._run.variables)
        return pairs.highest(pairs.y + above - lowered)

    @property
    def corners(self) -> Floats:
        """Heights whose envelope is the frontier."""
        return self._run.pairs.site_heights(self._run.variables)

    @property
    def binding(self) -> tuple[Ints, Ints]:
        """The sites j that touch the hyperplanes of the sites k."""
        rows, site = self._run.rows_in_use(_BINDING_SHARE), self._run.pairs.site
        return site[rows.shared[rows.ties]], site[rows.block[rows.ties]]

    def _lower_bound(self) -> float:
        """The dual objective, less a charge for what the slopes' duals breach."""
        run, curved = self._run, self._curvature > 0
        pulls = np.maximum(run.rows.products(run.variables, run.prices)[1], 0)
        dual = run.rows.rhs @ run.prices - pulls[curved] ** 2 @ (0.5 / self._curvature[curved])
        primal = self._curvature @ run.variables**2 / 2
        charge = pulls[~curved] @ np.maximum(run.variables, run.pairs.scales)[~curved]
        return self._loss_unit * float(min(dual, primal) - charge)

    def _add_violated(self) -> None:
        """Any unit may be a peer: a square is flat at zero, so the barrier hides which are near."""
        run, pairs, barrier = self._run, self._run.pairs, self._run.point.barrier
        everywhere = np.full(len(pairs.y), np.inf)
        new = pairs.most_violated(run.variables, run.rows, everywhere, 2 * ROW_WEIGHT * barrier)
        run.add(new, float(np.dot(_NEW_SLACK, [barrier, np.sqrt(barrier)])))
