import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import frontier_lp as flp

N, LEVEL = 20_000, 1e-4


def follows(values, distribution):
    return stats.kstest(values, distribution.cdf).pvalue > LEVEL


@pytest.mark.parametrize(
    ("options", "inside", "outside"),
    [
        ({}, stats.halfnorm, stats.halfnorm),
        ({"inefficiency": "exponential", "outlier_kind": "uniform"}, stats.expon, stats.uniform),
    ],
)
def test_outliers_and_good_units_have_their_distributions(options, inside, outside):
    sample = flp.simulate(N, sigma_u=0.3, outlier_share=0.2, outlier_scale=0.1, seed=0, **options)
    assert_allclose(sample.frontier, 3 * sample.x.x1**0.4)
    gap = np.log(sample.y / sample.frontier)
    assert follows(-gap[~sample.outliers], inside(scale=0.3))
    assert follows(gap[sample.outliers], outside(scale=0.1))
    assert stats.binomtest(sample.outliers.sum(), N, 0.2).pvalue > LEVEL


def test_the_error_is_over_the_units_that_a_frontier_reaches():
    sample = flp.simulate(3, seed=0)
    assert sample.mean_squared_error(sample.frontier + np.array([1, 3, np.nan])) == pytest.approx(5)


@pytest.mark.parametrize(("alpha", "cost"), [(0, False), (4, False), (-2, True)])
def test_skewed_samples(alpha, cost):
    sample = flp.simulate_skewed(N, inputs=2, alpha=alpha, cost=cost, seed=0)
    data, truth = sample.data, sample.truth
    assert follows(truth.v, stats.skewnorm(alpha, -stats.skewnorm.mean(alpha, scale=0.3), 0.3))
    assert follows(truth.u, stats.expon(scale=0.2))
    assert_allclose(truth.fitted, 1 + 0.4 * np.log(data.x1 * data.x2), atol=1e-12)
    assert_allclose(np.log(data.y), truth.fitted + truth.v + (2 * cost - 1) * truth.u, atol=1e-12)


def test_parameters_may_differ_between_units():
    alpha = np.repeat([-5, 5], N // 2)
    noise = flp.simulate_skewed(N, sigma_v=1, alpha=alpha, seed=0).truth.v
    assert follows(noise * np.sign(alpha), stats.skewnorm(5, -stats.skewnorm.mean(5)))


def test_samples_with_losses():
    sample = flp.simulate_losses(N, gamma=0.5, sigma_v=0.2, sigma_u=0.3, loss_share=0.25, seed=0)
    data, truth = sample.data, sample.truth
    assert (truth.loss == (data.y < 0)).all()
    assert truth.loss.sum() == N / 4
    assert follows(data.x[truth.loss], stats.uniform(0, 0.5))
    assert follows(truth.v, stats.norm(0, 0.2))
    fit = flp.sfa(sample.formula, data, noise="normal", negatives="complex")
    assert ((fit.params - sample.params).abs() / fit.bse).max() < 4
    assert fit.sigma_u.iloc[0] == pytest.approx(0.3, abs=0.02)


@pytest.mark.parametrize(
    ("generator", "options", "message"),
    [
        (flp.simulate, {"n": 0}, "n must be 1 or more"),
        (flp.simulate, {"n": 9, "outlier_share": 10}, "between 0 and 1"),
        (flp.simulate_skewed, {"n": 9, "sigma_u": -1}, "sigma_u must be 0 or more"),
        (flp.simulate_skewed, {"n": 9, "alpha": [1, 2]}, "one number, or 9"),
        (flp.simulate_losses, {"gamma": 0}, "above zero"),
    ],
)
def test_bad_settings(generator, options, message):
    with pytest.raises(flp.DataError, match=message):
        generator(**options)
