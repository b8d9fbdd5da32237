"""The fast path for large samples: an interior-point method that adds rows as it goes.

A frontier has few facets and many units on each. The simplex method spends its pivots on sharing
out the dual among them, which an interior point never needs to settle.
"""

import numpy as np
from threadpoolctl import threadpool_limits

from frontier_lp.arrays import Floats
from frontier_lp.quantile.pairs import Pairs
from frontier_lp.quantile.regression import Fit, Regression
from frontier_lp.solvers.blocks import BlockRows
from frontier_lp.solvers.interior import Point, advance

_MOST_STEPS = 300
_COLD_MARGIN, _WARM_MARGIN = 0.2, 0.05  # a start's distance from each bound, in natural sizes
_BARRIER_PER_MARGIN = 0.02
_DAMPING = 0.05
_NEAR = 0.02  # of a unit's size
_NEW_SHARE, _KEPT_SHARE = 0.1, 0.01  # of a unit's weight: a new row's price, and one worth keeping
_CONVERGED = 1e-8
_WANTED_GAP = 1e-7


class Barrier:
    """Fits one regression at quantile after quantile, each from the last one's planes and rows."""

    def __init__(self, regression: Regression) -> None:
        self._regression = regression
        self._pairs = pairs = Pairs(regression)
        self._natural = np.append(pairs.scales, pairs.sizes)
        self._last: tuple[Floats, BlockRows] | None = None

    def fit(self, tau: float) -> Fit | None:
        """The best fit found, or None if rounding stops the method before it converges."""
        # NumPy and SciPy each bring a BLAS, and their waiting threads would starve each other.
        with threadpool_limits(1, "blas"):
            return self._converge(tau)

    def _converge(self, tau: float) -> Fit | None:
        pairs, regression = self._pairs, self._regression
        on_planes = np.zeros_like(pairs.scales)
        on_planes[:, 0] = (1 - tau) * pairs.weights
        cost = np.append(on_planes, tau * pairs.weights)
        rows, point = self._start(tau)
        # Where the data leave a slope free, a cost that vanishes with the barrier holds it back.
        damping = _DAMPING * (cost == 0) * point.weights[: len(cost)] / self._natural
        fits: list[Fit] = []
        lowest = np.inf
        for _ in range(_MOST_STEPS):
            lowest = min(lowest, point.barrier)
            try:
                with np.errstate(all="raise", under="ignore"):
                    point = advance(rows, cost + damping * lowest, point)
            except (np.linalg.LinAlgError, FloatingPointError):
                break
            variables, prices = point.values[: len(cost)], point.prices[len(cost) :]
            loss = float(cost @ variables)
            if point.values @ point.prices < _CONVERGED * max(loss, regression.least_loss(tau)):
                breaches = np.maximum(rows.transposed @ prices - cost, 0)
                envelope = regression.envelope(pairs.site_heights(variables))
                # Breaches can lift the dual above the loss, which must not offset their charge.
                charge = breaches @ np.maximum(variables, self._natural)
                bound = float(min(float(rows.rhs @ prices), loss) - charge)
                fits.append(regression.certify(envelope, tau, bound))
                used = prices > _KEPT_SHARE * (1 - tau) * pairs.weights[rows.block]
                self._last = variables, rows.take(np.flatnonzero(used | ~rows.ties))
                if fits[-1].gap < _WANTED_GAP:
                    break
                if fits[-1].objective < (1 + _CONVERGED) * loss:
                    continue  # no missing row matters, and a new one would unsettle the dual
            rows, point = self._with_violated(rows, point, tau)
        return min(fits, key=lambda fit: fit.gap, default=None)

    def _start(self, tau: float) -> tuple[BlockRows, Point]:
        pairs, margin = self._pairs, _WARM_MARGIN if self._last else _COLD_MARGIN
        variables, rows = self._last or self._guess(tau)
        variables = np.minimum(variables, 3 * self._natural) + margin * self._natural
        slacks = np.maximum(rows.matrix @ variables - rows.rhs, margin * pairs.sizes[rows.block])
        stakes, values = pairs.stakes, np.append(variables, slacks)
        weights = np.concatenate([np.repeat(stakes, rows.width), stakes, stakes[rows.block]])
        return rows, Point(values, _BARRIER_PER_MARGIN * margin * weights / values, weights)

    def _guess(self, tau: float) -> tuple[Floats, BlockRows]:
        """Lower the units to the pilot, shifted to this quantile, and take their peers there."""
        pairs = self._pairs
        level = np.quantile(pairs.y / pairs.sizes, tau) * pairs.sizes
        variables = np.append(pairs.scales / 2, np.maximum(pairs.y - level, 0))
        envelope = self._regression.envelope(pairs.site_heights(variables))
        return variables, pairs.own_rows().merged(pairs.peer_rows(envelope))[0]

    def _with_violated(self, rows: BlockRows, point: Point, tau: float) -> tuple[BlockRows, Point]:
        pairs, variables = self._pairs, point.values[: len(self._natural)]
        # The barrier holds a unit on the frontier about this far from it.
        blur = pairs.sizes * point.barrier / (1 - tau)
        new = pairs.most_violated(variables, rows, _NEAR * pairs.sizes + 3 * blur)
        if len(new.rhs) == 0:
            return rows, point
        slacks = np.maximum(new.rhs - new.matrix @ variables, blur[new.block] / _NEW_SHARE)
        weights = pairs.stakes[new.block]
        rows, order = rows.merged(new)
        added = Point(slacks, point.barrier * weights / slacks, weights)
        return rows, point.with_rows(added, order)
