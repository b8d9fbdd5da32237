import numpy as np
import pytest
from numpy.testing import assert_allclose

from frontier_lp.parametric.likelihood import INEFFICIENCY, SKEW, Likelihood, Problem, Shape

MODELS = {
    "N0": (Shape(2, 2, 0, 0), None, False),
    "SN0": (Shape(2, 2, 2, 0), None, False),
    "SF0": (Shape(2, 2, 0, 2), "exponential", False),
    "classic": (Shape(2, 2, 0, 2), "half-normal", False),
    "SF1": (Shape(2, 1, 1, 1), "exponential", False),
    "SF2": (Shape(2, 2, 2, 2), "exponential", False),
    "penalised": (Shape(2, 2, 2, 2), "exponential", True),
}


def surface(model, n=40):
    rng, (shape, inefficiency, penalty) = np.random.default_rng(0), MODELS[model]
    bases = tuple(np.vstack([np.ones(n), rng.normal(size=n)]) for _ in range(4))
    problem = Problem(rng.normal(size=n), rng.choice([-1.0, 1.0], n), bases, inefficiency, penalty)
    return Likelihood(problem, shape), 0.3 * rng.normal(size=sum(shape))


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize(
    ("alpha", "log_sigma_u"), [(0, 0), (2, 0), (-25, 1), (8, -2), (-1, -6), (0, -15), (3, 4)]
)
def test_derivatives_match_numerical_ones(model, alpha, log_sigma_u):
    likelihood, point = surface(model)
    point[likelihood.slices[SKEW]] *= bool(alpha)
    point[likelihood.slices[SKEW]][:1] = alpha
    point[likelihood.slices[INEFFICIENCY]][:1] = log_sigma_u
    _, (gradient,), (hessian,) = likelihood.evaluate(point[None])

    steps = 1e-4 * np.eye(len(point))
    stencil = {-2: 1 / 12, -1: -8 / 12, 1: 8 / 12, 2: -1 / 12}
    around = {offset: likelihood.evaluate(point + offset * steps) for offset in stencil}
    for order, analytic in enumerate([gradient, hessian]):
        numerical = sum(stencil[offset] * around[offset][order] for offset in stencil) / 1e-4
        assert_allclose(analytic, numerical, rtol=1e-6, atol=1e-6)


def test_a_point_scores_the_same_alone_as_in_a_batch_of_several_passes():
    likelihood, point = surface("SF2", n=3000)
    batch = likelihood.evaluate(point + np.linspace(0, 1, 7)[:, None])
    for alone, together in zip(likelihood.evaluate(point[None]), batch, strict=True):
        assert_allclose(alone[0], together[0], rtol=1e-10)


def test_a_point_that_overflows_is_worst_of_all():
    likelihood, point = surface("SF2")
    values, gradients, _ = likelihood.evaluate(np.array([point, point - 1e4]))
    assert np.isfinite(values[0])
    assert values[1] == -np.inf
    assert np.isfinite(gradients).all()
