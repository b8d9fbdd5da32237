"""SDEA with several inputs and many units: an interior-point method with row generation.

A frontier has few facets and many units on each. The simplex method spends its pivots on sharing
out the dual among them, which an interior point never needs to settle.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from threadpoolctl import threadpool_limits

from frontier_lp.arrays import Floats
from frontier_lp.shape_constrained.algorithms.pairwise_lp import PairwiseLP
from frontier_lp.shape_constrained.regression import Accuracy, Fit, Regression
from frontier_lp.solvers.block_rows import BlockRows
from frontier_lp.solvers.interior_point import Iterate, next_iterate

# A start's relative distance from each bound. Less suits a good start, and stalls a poor one.
_COLD_MARGIN, _WARM_MARGIN = 0.2, 0.02
CONVERGED = 1e-8  # the relative duality gap past which more steps mostly meet rounding
# Where approximations stop. On real data a likelihood then errs by about 10, and by about 1.
_ROUGH_GAPS = {Accuracy.SKETCH: 1.5e-2, Accuracy.CLOSE: 5e-5}
_APART = 1.5e-2  # the two objectives must be this near too; new rows keep them from being nearer
_WANTED_GAP = 1e-7  # a tenth of what must be certified
_KEPT_SHARE = 0.01  # rows with smaller duals are dropped between τ: cheaper steps, but more of them
_LATER_PEERS = 2, 0  # nearest and distant, added at a new τ for the units that change sides
_MOST_STEPS = 300  # several times what convergence takes
_BARRIER_PER_MARGIN = 0.3  # the first barrier parameter; more is safer and slower
ROW_WEIGHT = 0.3  # in the barrier, beside a variable's; more lets a unit's many rows outweigh it
_DAMPING = 0.07  # enough to bound free slopes, too little to slow convergence
_NEAR = 0.02  # units this near the frontier can be peers; more saves steps and enlarges each
_NEW_SHARE = 0.1  # of its unit's weight: a new row's largest dual, which keeps the point centred
_SIDE = 0.003  # a or b tends to zero if under this many times its dual, each on its own scale


@dataclass(eq=False)
class RowGeneration:
    """A primal-dual point at one τ, and the rows generated so far."""

    pairs: PairwiseLP
    tau: float
    rows: BlockRows
    point: Iterate

    @classmethod
    def inside(
        cls, pairs: PairwiseLP, tau: float, variables: Floats, rows: BlockRows, margin: float
    ) -> RowGeneration:
        """Start near the `variables`, and a `margin` inside each bound."""
        variables = np.minimum(variables, 3 * pairs.scales) + margin * pairs.scales
        slacks = np.maximum(rows.slacks(variables), margin * pairs.row_sizes(rows))
        scales, values = pairs.loss_scales, np.append(variables, slacks)
        weights = np.concatenate(
            [np.repeat(scales, rows.width), scales, ROW_WEIGHT * pairs.row_scales(rows)]
        )
        prices = _BARRIER_PER_MARGIN * margin * weights / values
        return cls(pairs, tau, rows, Iterate(values, prices, weights))

    def at(self, tau: float) -> RowGeneration:
        """A run of its own, which goes on from here if τ is the same, and else starts near."""
        if tau == self.tau:
            return replace(self)
        above, lowered = self.pairs.distances(self.variables)
        excess = (lowered - above) / self.pairs.sizes
        excess -= np.quantile(excess, np.clip((excess < 0).mean() + tau - self.tau, 0, 1))
        rows = self.pairs.with_neighbours(self.rows_in_use(_KEPT_SHARE), excess, *_LATER_PEERS)
        return self.inside(self.pairs, tau, self.variables, rows, _WARM_MARGIN)

    @property
    def variables(self) -> Floats:
        return self.point.values[: len(self.pairs.scales)]

    @property
    def prices(self) -> Floats:
        return self.point.prices[len(self.pairs.scales) :]

    def steps(self, cost: Floats, curvature: Floats) -> Iterator[float]:
        """Minimise cost @ v + curvature @ v² / 2, and yield the duality gap after each step."""
        # Where the data leave a slope free, a cost that vanishes with the barrier holds it back.
        free = cost + curvature == 0
        damping = _DAMPING * free * self.point.weights[: len(cost)] / self.pairs.scales
        lowest = np.inf
        # NumPy and SciPy each bring a BLAS, and their waiting threads would starve each other.
        with threadpool_limits(1, "blas"):
            for _ in range(_MOST_STEPS):
                lowest = min(lowest, self.point.barrier)
                damped = cost + damping * lowest
                try:
                    with np.errstate(all="raise", under="ignore"):
                        self.point = next_iterate(self.rows, damped, curvature, self.point)
                except np.linalg.LinAlgError, FloatingPointError:
                    return
                yield float(self.point.values @ self.point.prices)

    def add_violated(self) -> None:
        pairs, barrier = self.pairs, self.point.barrier
        # The barrier holds a unit on the frontier about this far from it.
        share = ROW_WEIGHT * barrier / (1 - self.tau)
        near = (_NEAR + 3 * share) * pairs.sizes
        self.add(pairs.most_violated(self.variables, self.rows, near, share), share / _NEW_SHARE)

    def add(self, new: BlockRows, least: float) -> None:
        """Give each row a slack of at least this share of its size, and a central dual."""
        if len(new.rhs):
            slacks = np.maximum(-new.slacks(self.variables), least * self.pairs.row_sizes(new))
            weights = ROW_WEIGHT * self.pairs.row_scales(new)
            added = Iterate(slacks, self.point.barrier * weights / slacks, weights)
            self.rows, order = self.rows.merged(new)
            self.point = self.point.with_rows(added, order)

    def rows_in_use(self, share: float) -> BlockRows:
        """The units' own rows, and the pairs that carry over this share of a unit's weight."""
        used = self.prices > share * (1 - self.tau) * self.pairs.weights[self.rows.block]
        return self.rows.take(np.flatnonzero(used | ~self.rows.ties))

    def heights(self) -> Floats:
        """The frontier at each site, short of convergence. Units that tend to it are put on it."""
        pairs = self.pairs
        distances = np.array(pairs.distances(self.variables))
        duals = np.array(pairs.distances(self.point.prices[: len(pairs.scales)]))
        above, lowered = distances * (distances / pairs.sizes > _SIDE * duals / pairs.weights)
        return pairs.highest(pairs.y + above - lowered)


class InteriorPoint:
    """Fits one regression at quantile after quantile, each from a near one's planes and rows."""

    def __init__(self, regression: Regression) -> None:
        self._regression, self.pairs = regression, PairwiseLP(regression)

    def fit(
        self, tau: float, accuracy: Accuracy = Accuracy.FINAL, near: Fit | None = None
    ) -> Fit | None:
        """The best fit found, or None if rounding stops the method before it converges."""
        pairs, least = self.pairs, self._regression.least_loss(tau)
        if near is not None and isinstance(near.start, RowGeneration):
            run = near.start.at(tau)
        else:
            start = pairs.start(tau, None if near is None else near.fitted)
            run = RowGeneration.inside(pairs, tau, *start, _COLD_MARGIN)
        cost = pairs.costs(tau)
        fits: list[Fit] = []
        for gap in run.steps(cost, 0 * cost):
            loss = float(cost @ run.variables)
            if accuracy in _ROUGH_GAPS:
                apart = abs(loss - float(run.rows.rhs @ run.prices))
                if max(gap / _ROUGH_GAPS[accuracy], apart / _APART) < max(loss, least):
                    return Fit(run.heights(), loss, np.nan, np.nan, accuracy, replace(run))
            elif gap < _WANTED_GAP * max(loss, least):
                fits.append(replace(self._certify(run, cost, tau), start=replace(run)))
                if fits[-1].gap < _WANTED_GAP:
                    break
                if fits[-1].objective < (1 + CONVERGED) * loss:
                    continue  # no missing row matters, and a new one would set the dual back
            run.add_violated()
        return min(fits, key=lambda fit: fit.gap, default=None)

    def _certify(self, run: RowGeneration, cost: Floats, tau: float) -> Fit:
        rows, variables, prices = run.rows, run.variables, run.prices
        breaches = np.maximum(rows.products(variables, prices)[1] - cost, 0)
        charge = breaches @ np.maximum(variables, self.pairs.scales)
        # An infeasible dual can exceed the loss, and that excess must not cancel the charge.
        bound = min(float(rows.rhs @ prices), float(cost @ variables)) - float(charge)
        envelope = self._regression.envelope(self.pairs.site_heights(variables))
        return self._regression.certify(envelope, tau, bound)
