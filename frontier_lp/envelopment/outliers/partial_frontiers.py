"""Partial frontiers, which leave the most extreme units outside: order-m and order-α."""

from collections.abc import Callable
from functools import lru_cache
from math import ceil, exp, log

import numpy as np

from frontier_lp.arrays import Floats, Ints
from frontier_lp.data.columns import Data
from frontier_lp.envelopment.algorithms import fast_path
from frontier_lp.envelopment.limits import (
    require_partial,
)
from frontier_lp.envelopment.ordered_sample import OrderedSample
from frontier_lp.envelopment.scores import Scores
from frontier_lp.envelopment.specification import Orientation, RadialModel
from frontier_lp.errors import DataError
from frontier_lp.options import checked

_MOST_EXPONENT = 200.0  # by which shared chances may be too small; far more would underflow


@checked
def order_m(x: Data, y: Data, *, m: int = 25, orientation: Orientation = "output") -> Scores:
    """Score each unit against the expected best of `m` draws from the units comparable to it.

    Those use no more input, or in the input orientation make no less output. The expectation is
    exact, so there is no seed.

    Parameters
    ----------
    x, y : array-like or DataFrame
        Inputs and outputs, with a row for each unit.
    m : int
        The number of draws. As it grows, the frontier nears the free disposal hull.
    orientation : {"output", "input"}
        Whether to raise outputs or to cut inputs.

    Returns
    -------
    Scores
        An efficiency well above 1 marks a suspect.

    References
    ----------
    Cazals, Florens and Simar (2002). Nonparametric frontier estimation: a robust approach.
    Journal of Econometrics 106(1), 1-25.

    Examples
    --------
    >>> import frontier_lp as flp
    >>> x, y = [1, 2, 2, 3, 4], [1, 9, 4, 4.5, 5]
    >>> flp.order_m(x, y, m=2).efficiency.round(3).tolist()
    [1.0, 1.397, 0.621, 0.731, 0.825]
    """
    return solve_order_m(*_validated(x, y, orientation), m)


@checked
def order_alpha(
    x: Data, y: Data, *, alpha: float = 0.95, orientation: Orientation = "output"
) -> Scores:
    """Score each unit against the `alpha` quantile of the units comparable to it.

    Parameters
    ----------
    x, y : array-like or DataFrame
        Inputs and outputs, with a row for each unit.
    alpha : float
        Above 0 and at most 1, which gives the free disposal hull.
    orientation : {"output", "input"}
        Whether to raise outputs or to cut inputs.

    Returns
    -------
    Scores
        An efficiency well above 1 marks a suspect.

    References
    ----------
    Aragon, Daouia and Thomas-Agnan (2005). Nonparametric frontier estimation: a conditional
    quantile-based approach. Econometric Theory 21(2), 358-389.

    Examples
    --------
    >>> import frontier_lp as flp
    >>> x, y = [1, 2, 2, 3, 4], [1, 9, 4, 4.5, 5]
    >>> flp.order_alpha(x, y, alpha=0.6).efficiency.round(3).tolist()
    [1.0, 2.25, 1.0, 1.0, 1.111]
    """
    if not 0 < alpha <= 1:
        raise DataError("alpha is a share of the units, above 0 and at most 1.")

    def quantile(steps: Floats) -> float:
        return float(steps[max(ceil(alpha * len(steps) - 1e-9), 1) - 1])

    return _score_by(f"Order-α, α = {alpha:g}", *_validated(x, y, orientation), quantile)


def solve_order_m(
    model: RadialModel, units: OrderedSample, m: int, only: Ints | None = None
) -> Scores:
    """`only` are the rows of the units to score, where all would take too long."""
    if not m >= 1:
        raise DataError("m is a number of draws, so it must be 1 or more.")

    most, rung = len(units), _MOST_EXPONENT / m

    @lru_cache(maxsize=16)
    def chances(size: int) -> Floats:
        """That the best of m draws from `size` units is the worst of them, the next, and so on."""
        return np.diff((np.arange(size + 1) / size) ** m)

    def expected_best(steps: Floats) -> float:
        # The chances among fewer units differ by one factor, so samples of like size share them.
        count = len(steps)
        size = max(count, int(min(exp(ceil(log(count) / rung) * rung), most)))
        shared = chances(size)[:count]
        return float(shared @ steps / shared.sum())

    return _score_by(f"Order-m, m = {m}", model, units, expected_best, only)


def _validated(x: Data, y: Data, orientation: Orientation) -> tuple[RadialModel, OrderedSample]:
    model = RadialModel(orientation, "fdh")
    units = OrderedSample.of(x, y, model)
    require_partial(units.sample)
    return model, units


def _score_by(
    method: str,
    model: RadialModel,
    units: OrderedSample,
    statistic: Callable[[Floats], float],
    only: Ints | None = None,
) -> Scores:
    """Apply `statistic` to the steps that each unit's comparable units allow, worst first."""
    steps, x, y = np.full(len(units), np.nan), units.x, units.y
    scored = np.arange(len(units)) if only is None else np.flatnonzero(np.isin(units.order, only))
    lps = fast_path.radial_lps(model, x[scored], y[scored])
    # With one column to scale, units in its order give every unit its steps in order.
    scaled = y if model.scales_outputs else -x
    order, in_order = scaled[:, 0].argsort(), scaled.shape[1] == 1
    x, y = x[order], y[order]
    for group, near in fast_path.solver_for(model, x, y).comparable(lps):
        comparable = fast_path.solver_for(model, x[near], y[near])
        for block, singles in comparable.single_steps(lps.take(group)):
            for unit, row in zip(scored[group[block]], singles, strict=True):
                allowed = row[row > -np.inf]
                steps[unit] = statistic(allowed if in_order else np.sort(allowed))
    return Scores(method, model, units, model.scores(steps))
