"""The standardised arguments of every density, and the chain rule from them to the predictors.

With ε = v − p·u, they are x = p·ε/σ_v, b = p·α and k = σ_v/σ_u, so that production (p = 1), cost
and loss-makers share one set of formulas. The log-density of ε is that of x less ln σ_v.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from frontier_lp.arrays import Floats
from frontier_lp.parametric.distributions.jets import Jet
from frontier_lp.parametric.distributions.predictors import (
    ALPHA,
    FRONTIER,
    SIGMA_U,
    SIGMA_V,
    Predictor,
)

ZERO = np.zeros(())


class Arguments(NamedTuple):
    """Where a density is evaluated. The arrays broadcast against each other."""

    x: Floats
    b: Floats  # zero for symmetric noise
    k: Floats  # unused without inefficiency
    sign: Floats  # p
    predictors: Mapping[Predictor, Floats]  # those that the model has; a scale as ln σ

    @classmethod
    def of(cls, response: Floats, sign: Floats, at: Mapping[Predictor, Floats]) -> Arguments:
        x = -sign * np.exp(-at[SIGMA_V]) * (at[FRONTIER] - response)
        b = sign * at[ALPHA] if ALPHA in at else ZERO
        k = np.exp(at[SIGMA_V] - at[SIGMA_U]) if SIGMA_U in at else ZERO
        return cls(x, b, k, sign, at)


class LogDensity(NamedTuple):
    """The log-density of x, and its derivatives by x, b and ln k."""

    value: Floats
    x: Floats
    xx: Floats
    b: Floats = ZERO
    xb: Floats = ZERO
    bb: Floats = ZERO
    k: Floats = ZERO
    xk: Floats = ZERO
    kk: Floats = ZERO
    bk: Floats = ZERO


def chain_rule(density: LogDensity, at: Arguments) -> Jet:
    """Raising ln σ_v shrinks x and raises ln k. Raising ln σ_u lowers ln k."""
    x, sign, log_sigma_v = at.x, at.sign, at.predictors[SIGMA_V]
    x_by_frontier = -sign * np.exp(-log_sigma_v)
    x_and_sigma_v = density.xk - x * density.xx - density.x
    k_and_sigma_v = density.kk - x * density.xk
    first = {FRONTIER: x_by_frontier * density.x, SIGMA_V: density.k - 1 - x * density.x}
    second = {
        (FRONTIER, FRONTIER): x_by_frontier * x_by_frontier * density.xx,
        (FRONTIER, SIGMA_V): x_by_frontier * x_and_sigma_v,
        (SIGMA_V, SIGMA_V): k_and_sigma_v - x * x_and_sigma_v,
    }
    if ALPHA in at.predictors:
        first[ALPHA] = sign * density.b
        second[FRONTIER, ALPHA] = x_by_frontier * sign * density.xb
        second[SIGMA_V, ALPHA] = sign * (density.bk - x * density.xb)
        second[ALPHA, ALPHA] = density.bb
    if SIGMA_U in at.predictors:
        first[SIGMA_U] = -density.k
        second[FRONTIER, SIGMA_U] = -x_by_frontier * density.xk
        second[SIGMA_V, SIGMA_U] = -k_and_sigma_v
        second[SIGMA_U, SIGMA_U] = density.kk
        if ALPHA in at.predictors:
            second[ALPHA, SIGMA_U] = -sign * density.bk
    return Jet(density.value - log_sigma_v, first, second)
