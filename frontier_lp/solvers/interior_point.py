"""One step of a primal-dual interior-point method, with Mehrotra's and Gondzio's corrections.

The problem is to minimise cost @ u + curvature @ u² / 2, subject to rows @ u >= rhs and u >= 0. The
caller owns the loop, so it can add rows between steps, and it certifies the answer.
"""

from typing import NamedTuple

import numpy as np

from frontier_lp.arrays import Floats, Ints
from frontier_lp.solvers.block_rows import BlockRows
from frontier_lp.solvers.normal_equations import factorise

# The share of the way to the boundary that a step goes. Nearer 1 is faster, but can jam there.
_TO_BOUNDARY = 0.98
# Bounds on the centring parameter σ. A low one cuts the gap fast; a high one keeps steps long.
_CENTRING = (0.01, 0.9)
# The gap stops falling at this share of the dual infeasibility. More is steadier, and slower.
_LAG = 1e-3
# Gondzio's correctors. Each costs a back-substitution, and may save a factorisation.
_CORRECTIONS = 2
# How much longer a step each corrector aims for. A bolder aim gains more, and fails more often.
_STEP_INCREASE = 0.3
# Complementarity products within this factor of their target are left alone. A narrower band
# centres better, at the price of larger corrections.
_BAND = 10.0
# Down to this relative gap, steps in single precision are as good as those in double.
_FAR = 2e-4


class Iterate(NamedTuple):
    """A primal-dual point.

    `values` are the variables and then each row's slack, and `prices` their duals. On the weighted
    central path, each value times its price is its entry of `weights` times the barrier parameter.
    """

    values: Floats
    prices: Floats
    weights: Floats

    @property
    def barrier(self) -> float:
        return float(self.values @ self.prices / self.weights.sum())

    def with_rows(self, added: Iterate, order: Ints) -> Iterate:
        """The point once rows are added and then put in `order`."""
        count = len(self.values) + len(added.values) - len(order)
        order = np.append(np.arange(count), count + order)
        return Iterate._make(np.append(*parts)[order] for parts in zip(self, added, strict=True))


class _Step(NamedTuple):
    values: Floats
    prices: Floats
    primal: float
    dual: float

    def taken(self, point: Iterate, further: float = 0.0) -> Iterate:
        return Iterate(
            point.values + min(self.primal + further, 1) * self.values,
            point.prices + min(self.dual + further, 1) * self.prices,
            point.weights,
        )


def next_iterate(rows: BlockRows, cost: Floats, curvature: Floats, point: Iterate) -> Iterate:
    """Move towards the optimum. Raises `LinAlgError` once rounding leaves no direction."""
    values, prices, weights = point
    count, ratios = len(cost), prices / values
    sides, totals = rows.products(values[:count], prices[count:])
    primal_residual = rows.rhs + values[count:] - sides
    dual_residual = cost + curvature * values[:count] - totals - prices[:count]
    residuals = np.append(-dual_residual, ratios[count:] * primal_residual)
    gap, loss = values @ prices, (cost + curvature * values[:count] / 2) @ values[:count]
    scales = np.append(ratios[:count] + curvature, ratios[count:])
    solve = factorise(rows, scales, roughly=bool(gap > _FAR * loss))

    def newton(correction: Floats) -> _Step:
        """The step that removes both residuals, and adds `correction` × value to each product."""
        change = solve(correction + residuals)
        change[count:] -= primal_residual
        price_change = correction - ratios * change
        return _Step(change, price_change, _length(values, change), _length(prices, price_change))

    affine, barrier = newton(-prices), point.barrier
    # A new row's dual takes some steps to absorb. The gap must not reach rounding level before.
    waiting = float(_LAG * np.abs(dual_residual) @ values[:count] / gap)
    centring = max((affine.taken(point).barrier / barrier) ** 3, waiting)
    target = weights * barrier * np.clip(centring, *_CENTRING)
    # After a short affine step, its whole second-order term would swamp the direction.
    second_order = np.sqrt(affine.primal * affine.dual) * affine.values * affine.prices
    correction = (target - second_order) / values - prices
    step = newton(correction)
    for _ in range(_CORRECTIONS):
        trial = step.taken(point, _STEP_INCREASE)
        products = trial.values * trial.prices
        missed = np.clip(products, target / _BAND, target * _BAND) - products
        correction = correction + np.maximum(missed, -_BAND * target) / values
        corrected = newton(correction)
        if not corrected.primal + corrected.dual > step.primal + step.dual + 0.02:
            break
        step = corrected
    return step.taken(point)


def _length(current: Floats, change: Floats) -> float:
    return 1 / max(1, -float((change / current).min()) / _TO_BOUNDARY)
