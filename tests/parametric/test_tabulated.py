import numpy as np
import pytest
from numpy.testing import assert_allclose

from frontier_lp.parametric.distributions.derivatives import Arguments
from frontier_lp.parametric.distributions.inefficiency import Exponential, TruncatedNormal
from frontier_lp.parametric.distributions.noise import SkewNormal
from frontier_lp.parametric.distributions.predictors import ALPHA, FRONTIER, MU, SIGMA_U, SIGMA_V
from frontier_lp.parametric.distributions.tabulated import log_density


@pytest.mark.parametrize("inefficiency", [Exponential(), TruncatedNormal()], ids=lambda u: u.name)
@pytest.mark.parametrize("sign", [1.0, -1.0])
@pytest.mark.parametrize("sigma_u", [0.01, 0.3, 5])
@pytest.mark.parametrize("spread", [0.3, 30, 1e5])
def test_the_table_matches_the_closed_form_or_gives_way_to_it(inefficiency, sign, sigma_u, spread):
    errors = spread * np.random.default_rng(0).normal(size=(2, 4, 100))
    constants = {SIGMA_V: np.log(0.2), SIGMA_U: np.log(sigma_u), ALPHA: [-20, -1, 0, 6], MU: 0.1}
    wanted = [*SkewNormal.predictors, *inefficiency.predictors]
    predictors = {key: np.broadcast_to(constants[key], 4)[:, None] * 1.0 for key in wanted}
    at = Arguments.of(np.zeros(100), np.full(100, sign), predictors | {FRONTIER: errors})
    with np.errstate(all="ignore"):
        found = log_density(SkewNormal(), inefficiency, at)
        exact = SkewNormal().contributions(at, inefficiency)
    if isinstance(inefficiency, Exponential) and spread < 1:  # the usual case must use the table
        assert (found.value != exact.value).any()
    assert_allclose(found.value, exact.value, rtol=1e-9, atol=1e-9)
    for key, each in exact.first.items():
        assert_allclose(found.first[key], each, rtol=1e-6, atol=1e-6)
    for pair, each in exact.second.items():
        assert_allclose(found.second[pair], each, rtol=1e-4, atol=1e-4)
