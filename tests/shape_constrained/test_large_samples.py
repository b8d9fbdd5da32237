from dataclasses import replace

import numpy as np
import pytest

import frontier_lp as flp
from frontier_lp.shape_constrained.afriat import quantile_regression
from frontier_lp.shape_constrained.algorithms import aggregation, select
from frontier_lp.shape_constrained.algorithms.cutting_plane import CuttingPlane
from frontier_lp.shape_constrained.algorithms.interior_point import InteriorPoint
from frontier_lp.shape_constrained.algorithms.one_input import OneInput
from frontier_lp.shape_constrained.regression import Accuracy
from tests.samples import AWKWARD, awkward, ordinary, over_twelve_orders, posed


@pytest.mark.parametrize("kind", AWKWARD)
@pytest.mark.parametrize(
    ("inputs", "outputs", "model"),
    [
        (1, 1, {"rule": "paper"}),
        (1, 1, {"cost": True, "trusted": [3]}),
        (1, 1, {"rts": "crs", "trusted": [3]}),
        (1, 1, {"rts": "crs", "cost": True}),
        (3, 1, {"trusted": [3, 4]}),
        (2, 1, {"cost": True, "rule": "paper"}),
        (2, 3, {}),
        (2, 2, {"rts": "crs"}),
    ],
)
def test_the_methods_for_large_samples_equal_the_cvxpy_statement(kind, inputs, outputs, model):
    regression = posed(*awkward(kind, 5, 25, inputs, outputs), **model)
    method = (OneInput if regression.has_one_input else InteriorPoint)(regression)
    for tau in (0.9, 0.4):
        fit, stated = method.fit(tau), quantile_regression(regression, tau, "HIGHS")
        assert fit.certified
        scale = max(stated.objective, regression.least_loss(tau))
        assert fit.objective == pytest.approx(stated.objective, abs=1e-6 * scale)


@pytest.mark.parametrize("cost", [False, True])
@pytest.mark.parametrize(
    ("method", "sample"),
    [
        (OneInput, ordinary(1, 900, 1)),
        (OneInput, over_twelve_orders(1, 500, 1)),
        (InteriorPoint, ordinary(1, 400, 3)),
    ],
)
def test_they_find_the_same_frontier_as_the_simplex_path(method, sample, cost):
    regression = posed(*sample, cost=cost)
    ours, simplex = method(regression), CuttingPlane(regression)
    for tau in (0.953, 0.811):
        np.testing.assert_allclose(ours.fit(tau).fitted, simplex.fit(tau).fitted, rtol=1e-6)


def test_a_large_sample_ignores_units_and_row_order():
    x, y = ordinary(2, 700, 2)
    order, scales = np.random.default_rng(0).permutation(700), [1e-7, 3e8]
    path = flp.sdea_path(x, y, taus=[0.833, 1])
    changed = flp.sdea_path(x[order] * scales, y[order] * 7e5, taus=[0.833, 1])
    np.testing.assert_allclose(changed.fitted / 7e5, path.fitted.iloc[order], rtol=1e-6)
    np.testing.assert_allclose(path.fitted[1], flp.dea(x, y).score * y[:, 0])


def test_the_simplex_path_takes_over_when_a_fit_is_not_certified(monkeypatch):
    x, y = ordinary(3, 60, 2)
    expected = flp.sdea(x, y, tau=0.8).objective
    monkeypatch.setattr(select, "_FEW_SITES", 10)
    honest = InteriorPoint.fit
    monkeypatch.setattr(
        InteriorPoint, "fit", lambda *both: replace(honest(*both), objective=0, gap=1)
    )
    assert flp.sdea(x, y, tau=0.8).objective == expected


def test_the_coarse_search_refines_around_its_best_quantile():
    data = flp.simulate(1_050, inputs=2, outlier_share=0.1, seed=0)
    coarse = flp.screen(data.x, data.y)
    full = flp.screen(data.x, data.y, taus=np.arange(140, 201) / 200)
    assert len(coarse.profile) < len(full.profile) / 2
    assert full.profile["exact"].all()
    assert coarse.profile["exact"][coarse.tau]
    assert not coarse.profile["exact"].all()
    assert coarse.gap <= 1e-6
    assert (coarse.stability - full.stability).abs().mean() < 0.01
    assert (coarse.verdict == full.verdict).mean() > 0.99


def test_exact_data_are_their_own_frontier():
    x, y = awkward("linear", 0, 700, 3)
    np.testing.assert_allclose(flp.sdea(x, y, tau=0.7).fitted, y[:, 0], rtol=1e-12)


def test_a_sample_past_the_limit_is_refused():
    with pytest.raises(flp.DataError, match="the limit is 1,000,000"):
        flp.sdea(*ordinary(0, 1_000_001, 1), tau=0.9)


def test_the_number_of_threads_changes_no_digit():
    x, y = ordinary(4, 1_020, 2)
    one, all_cores = (flp.screen(x, y, n_jobs=n_jobs) for n_jobs in (1, None))
    assert one.profile.equals(all_cores.profile)
    assert one.efficiency.equals(all_cores.efficiency)


@pytest.mark.parametrize("cost", [False, True])
def test_a_close_fit_puts_nearly_every_unit_where_the_exact_one_does(cost):
    regression = posed(*ordinary(5, 500, 3), cost=cost)
    method = InteriorPoint(regression)
    close = method.fit(0.8, Accuracy.CLOSE, method.fit(0.86, Accuracy.SKETCH))
    resumed, exact = method.fit(0.8, Accuracy.FINAL, close), CuttingPlane(regression).fit(0.8)
    assert close.approximate
    assert resumed.objective == pytest.approx(exact.objective, rel=1e-6)
    beyond = [regression.excess(fit.fitted) > 1e-6 for fit in (close, exact)]
    assert (beyond[0] == beyond[1]).mean() > 0.99


@pytest.fixture
def small_budgets(monkeypatch):
    """Merging as in a very large sample, at a size where the exact answer is quick."""
    monkeypatch.setattr(select, "MOST_EXACT", 700)
    for name, groups in {
        "_PILOT": 150,
        "_SEARCH": 250,
        "_FINAL": [400, 500, 500],
        "_DOUBLED": 0,
    }.items():
        monkeypatch.setattr(aggregation, name, groups)


@pytest.mark.usefixtures("small_budgets")
@pytest.mark.parametrize(
    ("outputs", "model"), [(1, {"trusted": [3]}), (1, {"cost": True}), (2, {"rts": "crs"})]
)
def test_merged_groups_give_a_feasible_frontier_near_the_exact_one(outputs, model):
    regression = posed(*ordinary(6, 1_000, 2, outputs), **model)
    merged = select.fitter(regression, None)(0.8, Accuracy.FINAL, None)
    exact = InteriorPoint(regression).fit(0.8)
    assert merged.approximate
    assert 1 - 1e-6 <= merged.objective / exact.objective < 1.01
    np.testing.assert_allclose(regression.envelope(merged.fitted).steps, merged.fitted, rtol=1e-7)
    assert (merged.fitted >= regression.floors - 1e-9 * regression.sizes).all()
    beyond = [regression.excess(fit.fitted) > 1e-6 for fit in (merged, exact)]
    assert (beyond[0] == beyond[1]).mean() > 0.98


@pytest.mark.usefixtures("small_budgets")
def test_an_approximate_frontier_says_so():
    x, y = ordinary(7, 800, 2)
    for result in (flp.sdea(x, y, tau=0.9), flp.screen(x, y, taus=[0.9])):
        assert np.isnan(result.gap)
        assert "approximate" in result.summary()
        assert f"moved {result.unsettled:.1%} of the units" in result.summary()


def test_a_small_sample_that_defeats_the_simplex_path_is_still_fitted():
    x, y = over_twelve_orders(2101793994, 15, 2)
    expected = flp.sdea(x, y, tau=0.1, cost=True, solver="HIGHS").objective
    assert flp.sdea(x, y, tau=0.1, cost=True).objective == pytest.approx(expected, rel=1e-6)


@pytest.mark.usefixtures("small_budgets")
def test_the_final_fit_puts_no_false_peak_in_an_approximate_profile(monkeypatch):
    x, y = ordinary(8, 1_050, 2)
    y[::10] *= 1.5
    first = flp.screen(x, y)
    monkeypatch.setattr(aggregation, "_FINAL", [600])
    second = flp.screen(x, y)
    assert first.tau < 1
    assert not first.efficiency.equals(second.efficiency)
    assert first.profile.equals(second.profile)


def test_many_units_at_few_inputs_are_fitted_exactly_past_the_limit(monkeypatch):
    monkeypatch.setattr(select, "MOST_EXACT", 2_000)
    x, y = ordinary(9, 3_000, 2)
    assert flp.screen(np.round(x * 1.6), y).profile["exact"].all()
