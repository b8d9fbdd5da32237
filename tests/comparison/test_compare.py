import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr

import frontier_lp as flp
from frontier_lp.comparison.agreement import shared_tenth

SAMPLE = flp.simulate(150, inputs=2, sigma_u=0.3, noise=0.08, seed=11)
X, Y = SAMPLE.x, SAMPLE.y
DATA = X.assign(y=Y)


@pytest.fixture(scope="module")
def result():
    return flp.compare(X, Y)


def test_each_column_is_the_methods_own_efficiency(result):
    formula = "log(y) ~ log(x1) + log(x2)"
    expected = {
        "dea": flp.dea(X, Y),
        "dea_wilson": flp.remove_influential(X, Y),
        "sdea": flp.screen(X, Y),
        "smooth": flp.smooth_frontier(X, Y),
        "stoned": flp.stoned(X, Y),
        "half_normal": flp.sfa(formula, DATA, noise="normal", inefficiency="half-normal"),
        "skew_normal": flp.sfa(formula, DATA, noise="skew-normal"),
    }
    expected = pd.DataFrame({method: fit.efficiency for method, fit in expected.items()})
    pd.testing.assert_frame_equal(pickle.loads(pickle.dumps(result)).efficiency, expected)


def test_on_a_panel_every_frontier_moves_with_the_period():
    rng = np.random.default_rng(0)
    farm, year = np.tile(np.arange(30), 3), np.repeat([2020, 2021, 2022], 30)
    truth = np.exp(-np.abs(rng.normal(0, 0.3, 30)))[farm]
    # The columns have the names that the comparison would give its own labels.
    data = pd.DataFrame({"time": rng.uniform(1, 9, 90), "farm": farm, "year": year, "true": truth})
    data["y"] = data["time"] ** 0.7 * truth * np.exp(0.4 * (year - 2020) + rng.normal(0, 0.04, 90))
    data = data.sample(frac=1, random_state=0)
    result = flp.compare(data[["time"]], data["y"], unit=data["farm"], time=data["year"])
    scores, last = result.efficiency, data[data["year"] == 2022]
    assert list(result.status.index)[-2:] == ["time_decay", "random_effects"]
    np.testing.assert_allclose(
        scores["dea"][last.index], flp.dea(last["time"], last["y"]).efficiency
    )
    # Wilson's rule removes other units in each period, which moves its level too.
    medians = scores.drop(columns="dea_wilson").groupby(data["year"]).median()
    assert (medians.max() - medians.min() < 0.08).all()  # output grows by half each year
    assert scores["time_decay"].corr(data["true"]) > 0.98
    assert result.tests.loc["no lasting differences between units", "p_value"] < 0.001
    assert "worst tenth of the records" in result.summary()
    assert "Each of the 3 periods has its own frontier" in result.summary()


def test_agreement_matches_a_direct_count(result):
    first, second = result.efficiency["sdea"].round(8), result.efficiency["half_normal"]
    rho = result.rank_correlation.loc["sdea", "half_normal"]
    assert rho == pytest.approx(spearmanr(first, second).statistic)
    common = set(first.nsmallest(15).index) & set(second.nsmallest(15).index)
    assert result.worst_tenth.loc["sdea", "half_normal"] == pytest.approx(len(common) / 15)
    assert result.disagreement["spread"].is_monotonic_decreasing


def test_units_tied_across_the_cut_share_its_places():
    places = pd.DataFrame({"tied": [9] * 4 + [0] * 16, "strict": range(20, 0, -1)})
    np.testing.assert_allclose(shared_tenth(places, best=True), [[1, 0.5], [0.5, 1]])


def test_the_test_for_inefficiency_is_against_least_squares(result):
    design = np.column_stack([np.ones(len(Y)), np.log(X)])
    variance = np.linalg.lstsq(design, np.log(Y))[1][0] / len(Y)
    plain = -len(Y) / 2 * (np.log(2 * np.pi * variance) + 1)
    statistic = result.tests.loc["no inefficiency, given normal noise", "statistic"]
    assert statistic == pytest.approx(2 * (result.fits["half_normal"].loglik - plain))


def test_costs_are_on_the_same_scale():
    truth = Y / SAMPLE.frontier
    cost = (X["x1"] + X["x2"]) / truth
    result = flp.compare(X, cost.rename("cost"), cost=True, translog=True)
    assert (result.efficiency.corrwith(truth) > 0.8).all()
    assert len(result.fits["half_normal"].params) == 8


@pytest.mark.parametrize(
    ("x", "y", "status", "reason"),
    [
        (X, DATA[["y"]].assign(z=Y[::-1].to_numpy()), "not applicable", "there are 2"),
        (X.assign(x1=X["x1"].mask(X.index == 4, 0)), Y, "not applicable", "row 4, column 'x1'"),
        (X, (SAMPLE.frontier**2 / Y).rename("y"), "wrong skew", "wrong way"),
    ],
)
def test_a_method_that_cannot_apply_gives_its_reason(x, y, status, reason):
    result = flp.compare(x, y)
    assert result.status.loc["half_normal", "status"] == status
    assert reason in result.summary()
    assert "half_normal" not in result.efficiency
    assert {"dea", "dea_wilson", "sdea", "smooth"} <= set(result.efficiency)


def test_data_that_no_method_takes_are_an_error():
    with pytest.raises(flp.DataError, match="row 0"):
        flp.compare(X, Y.mask(Y.index == 0, 0))


def test_periods_in_different_currencies_are_not_pooled():
    farm, year = np.divmod(np.arange(len(Y)), 2)
    with pytest.raises(flp.DataError, match=r"changes by a factor of .* from 0 to 1"):
        flp.compare(X, Y * 100.0**year, unit=farm, time=year, pool=True)


def test_a_removal_that_removed_nothing_is_not_a_second_opinion():
    even = flp.simulate(400, sigma_u=0.3, noise=0.01, seed=0)
    result = flp.compare(even.x, even.y)
    assert not result.fits["dea_wilson"].removed.any()
    assert f"The {result.efficiency.shape[1] - 1} methods" in result.summary()
    assert "\nWilson's rule removed no unit, so plain DEA is not counted twice." in result.summary()


def test_a_heavy_removal_is_reported_with_the_units_that_it_leaves_unscored():
    wide = flp.simulate(40, inputs=3, noise=0.2, sizes="log-normal", seed=0)
    result = flp.compare(wide.x, wide.y)
    counted = result.disagreement.drop(columns=["dea_wilson", "spread"])
    np.testing.assert_allclose(result.disagreement["spread"], np.ptp(counted, axis=1))
    assert f"They differ most on row {counted.index[0]}:" in result.summary()
    removed, unscored = result.fits["dea_wilson"].removed, result.efficiency["dea_wilson"].isna()
    assert (
        f"removed {removed.sum()} of 40, and has no score for {unscored.sum()}" in result.summary()
    )
