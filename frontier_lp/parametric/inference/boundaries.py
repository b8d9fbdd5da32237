"""The edges of the parameter space, at which a likelihood has no ordinary maximum."""

from typing import Literal

import numpy as np

from frontier_lp.arrays import Bools, Floats
from frontier_lp.errors import SolverError
from frontier_lp.parametric.distributions.predictors import (
    ALPHA,
    MU,
    SHAPE,
    SIGMA_U,
    SIGMA_V,
    SIGMA_W,
    Predictor,
)
from frontier_lp.parametric.likelihood.layout import Layout
from frontier_lp.parametric.optimise.degeneracy import vanishing_noise
from frontier_lp.parametric.optimise.multistart import Solution
from frontier_lp.wording.text import option

type Boundary = Literal[
    "sigma_u = 0",
    "sigma_v = 0",
    "alpha infinite",
    "sigma_u = 0 in part",
    "sigma_w = 0",
    "mu = -inf",
    "mu = -inf in part",
    "mu = +inf",
    "u = mu",
    "shape = 0",
    "shape infinite",
]
# On these u is normal, and its mean cannot be told from the frontier's intercept.
NORMAL_LIMITS = frozenset({"mu = +inf", "shape infinite"})

# A coefficient is unidentified if this share of it lies along directions of less than this
# curvature, which is a standard error of 100. Higher curvatures would withhold usable errors.
_FLAT_SHARE, _FLAT_CURVATURE = 0.01, 1e-4
# An unidentified predictor is on a boundary if ln |α|, or |ln σ|, exceeds this. A lower value would
# call fits that are only vague boundary fits.
_EXTREME = 2.5
UNTRUNCATED = 3.5  # likewise |μ|/σ_u; only 1 in 4,000 draws then lies on the other side of zero


def unidentified_predictors(solution: Solution, hessian: Floats, at_bound: Bools) -> set[Predictor]:
    """Those that reached a bound, or along which the likelihood is flat. `hessian` is scaled."""
    likelihood, point = solution.likelihood, solution.point
    curvatures, axes = np.linalg.eigh(-hessian[np.ix_(~at_bound, ~at_bound)])
    flat = at_bound.copy()
    flat[~at_bound] = (axes[:, curvatures < _FLAT_CURVATURE] ** 2).sum(axis=1) > _FLAT_SHARE
    found = {each for each, block in likelihood.layout.blocks.items() if flat[block].any()}
    if solution.converged:
        return found
    if vanishing := vanishing_noise(likelihood, point):
        return found | vanishing
    if MU in likelihood.layout and _of_truncated_normal(solution, {MU, SIGMA_U}):
        return found | {MU, SIGMA_U}
    if SHAPE in likelihood.layout and at_bound[likelihood.layout[SHAPE]].all():
        return found
    remedy = option("penalty", True) if ALPHA in likelihood.layout else "another distribution"
    raise SolverError(
        f"The likelihood's maximum was not found. Try fewer determinants, or {remedy}."
    )


def boundaries_reached(
    solution: Solution, full: Layout, unidentified: set[Predictor]
) -> tuple[Boundary, ...]:
    layout = solution.likelihood.layout
    at = {each: solution.likelihood.predictor(solution.point, each) for each in unidentified}
    of_mu = _of_truncated_normal(solution, unidentified) if MU in layout else []
    no_noise = SIGMA_V in at and at[SIGMA_V].min() < -_EXTREME and "mu = +inf" not in of_mu
    one_sided = ALPHA in at and np.abs(at[ALPHA]).max() > np.exp(_EXTREME)
    some_efficient = SIGMA_U in at and at[SIGMA_U].min() < -_EXTREME and not of_mu
    reached: dict[Boundary, bool | np.bool_] = {
        "sigma_u = 0": SIGMA_U in full and SIGMA_U not in layout,
        "sigma_v = 0": no_noise,
        "alpha infinite": one_sided and not no_noise,
        "sigma_u = 0 in part": some_efficient and layout.size(SIGMA_U) > 1,
        "sigma_w = 0": SIGMA_W in full and SIGMA_W not in layout,
        "shape = 0": SHAPE in at and at[SHAPE].min() < -_EXTREME,
        "shape infinite": SHAPE in at and at[SHAPE].min() > _EXTREME,
    }
    return (*(boundary for boundary in reached if reached[boundary]), *of_mu)


def _of_truncated_normal(solution: Solution, unidentified: set[Predictor]) -> list[Boundary]:
    likelihood, point = solution.likelihood, solution.point
    mu, log_sigma = likelihood.predictor(point, MU), likelihood.predictor(point, SIGMA_U)
    standard = mu * np.exp(-log_sigma)
    if MU in unidentified and standard.min() > UNTRUNCATED:
        return ["mu = +inf"]
    if SIGMA_U in unidentified and log_sigma.max() > _EXTREME and mu.min() < 0:
        return ["mu = -inf"]
    if SIGMA_U in unidentified and log_sigma.min() < -_EXTREME and mu.max() > 0:
        return ["u = mu"]
    return ["mu = -inf in part"] if MU in unidentified and standard.min() < -UNTRUNCATED else []
