import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import frontier_lp as flp
from tests.parametric.helpers import log_integral
from tests.shared import reference


def test_matches_the_high_precision_reference():
    points = reference("skew_normal_exponential")
    error = flp.ComposedError(points.sigma_v, points.sigma_u, points.alpha, points.p)
    assert len(points) == 180
    assert_allclose(error.log_density(points.eps), points.log_density, rtol=0, atol=1e-7)
    assert_allclose(error.expected_u(points.eps), points.e_u, rtol=1e-7)
    assert_allclose(error.expected_efficiency(points.eps), points.e_exp_neg_u, rtol=1e-7)


@pytest.mark.parametrize("half_normal", [False, True])
def test_density_moments_and_quantiles_match_quadrature(half_normal):
    rng = np.random.default_rng(0)
    for _ in range(60):
        sigma_v = 10 ** rng.uniform(-2, 0)
        sigma_u = sigma_v * 10 ** rng.uniform(-3, 2)
        alpha = 0 if half_normal else np.sinh(rng.uniform(-5, 5))
        sign, eps = rng.choice([-1, 1]), 2 * rng.normal() * rng.choice([sigma_v, sigma_v + sigma_u])
        kind = "half-normal" if half_normal else "exponential"
        error = flp.ComposedError(sigma_v, sigma_u, alpha, sign, kind)

        def exact(point=(eps, sigma_v, sigma_u, alpha, sign), **options):
            return log_integral(*point, half_normal=half_normal, **options)

        whole = exact()
        assert error.log_density(eps) == pytest.approx(whole, rel=0, abs=1e-7)
        assert_allclose(error.expected_u(eps), np.exp(exact(weight=lambda u: u) - whole), rtol=1e-7)
        efficiency = np.exp(exact(weight=lambda u: np.exp(-u)) - whole)
        assert_allclose(error.expected_efficiency(eps), efficiency, rtol=1e-7)
        for p in (0.025, 0.975):
            assert_allclose(np.exp(exact(upto=error.u_quantile(eps, p)) - whole), p, atol=1e-7)


@pytest.mark.parametrize("alpha", [1e-300, 1e-14, -1e-14, -1e-9])
def test_is_continuous_where_the_closed_form_divides_by_zero(alpha):
    eps = np.array([-2.0, -2 + 1e-13, -2 - 1e-9, 0, 1])  # u₁ = 0 at ε = −σ_v²/σ_u
    normal = stats.exponnorm.logpdf(-eps, 0.5)
    assert_allclose(flp.ComposedError(1, 0.5, alpha).log_density(eps), normal, rtol=1e-12)


def test_without_inefficiency_it_is_a_skew_normal_of_mean_zero():
    noise, eps = stats.skewnorm(-3, scale=0.4), np.linspace(-3, 1, 9)
    error = flp.ComposedError(0.4, alpha=-3)
    assert_allclose(error.log_density(eps), noise.logpdf(eps + noise.mean()), rtol=1e-10)
    assert not error.expected_u(eps).any()
    assert_allclose(error.expected_efficiency(eps), 1, rtol=1e-12)


def test_stays_finite_and_ordered_over_extreme_parameters():
    rng = np.random.default_rng(1)
    eps, alpha = np.sinh(rng.uniform(-8, 8, (2, 20_000)))
    error = flp.ComposedError(1, 10 ** rng.uniform(-8, 5, 20_000), alpha)
    assert np.isfinite(error.log_density(eps)).all()
    assert (error.expected_u(eps) > 0).all()
    assert (error.u_quantile(eps, 0.025) <= error.u_quantile(eps, 0.975)).all()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [((0, 1), "sigma_v"), ((1, 1, 0, 2), "sign"), ((1, 1, 2, 1, "half-normal"), "not identified")],
)
def test_refuses_impossible_parameters(arguments, message):
    with pytest.raises(flp.DataError, match=message):
        flp.ComposedError(*arguments)
