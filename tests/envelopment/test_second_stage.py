import json

import mpmath
import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.stats import truncnorm

import frontier_lp as flp
from frontier_lp.envelopment.inference.distance_regression import DistanceRegression
from frontier_lp.envelopment.inference.truncated_regression import TruncatedNormal
from tests.shared import real_data, reference, shared_path


def farms(count=120, seed=0, tail=None):
    rng = np.random.default_rng(seed)
    z, x = rng.normal(size=count), rng.uniform(1, 10, count)
    centre = 1 + 0.3 * z
    distances = truncnorm.rvs((1 - centre) / 0.4, np.inf, centre, 0.4, random_state=rng)
    if tail:
        z = 1.0 * (z > 0)
        distances = 1 + 0.2 * np.exp(z + tail * rng.normal(size=count))
    return pd.DataFrame({"x": x, "y": np.sqrt(x) / distances, "z": z})


def fit(table, formula="~ z", **options):
    options = {"draws": 99, "bias_draws": 20} | options
    return flp.second_stage(table["x"], table["y"], formula, table, **options)


def test_periods_in_different_currencies_have_their_own_frontiers_or_none():
    table, (farm, year) = farms(), np.divmod(np.arange(120), 2)
    table["y"] *= 100.0**year
    assert fit(table, unit=farm, time=year).efficiency.min() > 0.1
    with pytest.raises(flp.DataError, match="'y' changes by a factor of"):
        fit(table, unit=farm, time=year, pool=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"bias_draws": 500_000}, "bootstrap draws for 120 units"),
        ({"draws": 5_000_000}, "draws for a regression of 120 rows"),
    ],
)
def test_each_kind_of_draw_has_its_own_limit(options, message):
    with pytest.raises(flp.DataError, match=message):
        fit(farms(), **options)


def given(params, z, cut=1):
    centre, sigma = params[0] + params[1] * z, params[2]
    return truncnorm((cut - centre) / sigma, np.inf, centre, sigma)


@pytest.mark.parametrize("cut", [-40, -3, 0, 4, 9.9, 10.1, 199, 201, 1e7])
def test_moments_match_quadrature_far_into_each_tail(cut):
    def density(u):
        return mpmath.exp(-cut * u - u * u / 2)

    with mpmath.workdps(30):
        points, scale = ([0, -cut, 10 - cut], 1) if cut < 0 else ([0, 1, 60], 1 / (1 + cut))
        integrals = [
            scale ** (k + 1) * mpmath.quad(lambda v, k=k: v**k * density(scale * v), points)
            for k in range(5)
        ]
        expected = [
            float(mpmath.log(integrals[0])),
            *(float(it / integrals[0]) for it in integrals[1:]),
        ]
        survival = float(mpmath.log(1 - mpmath.quad(density, [0, expected[1]]) / integrals[0]))
    normal = TruncatedNormal(np.array([-cut], float), np.ones(1))
    log_integral, moments = normal.moments()
    np.testing.assert_allclose(np.r_[log_integral, *moments], expected, 1e-7)
    assert normal.log_survival(moments[0]) == pytest.approx(survival, 1e-7)
    assert normal.exceeded_by(np.array([survival])) == pytest.approx(moments[0], 1e-7, 0)


@pytest.mark.parametrize("log", [False, True])
def test_algorithm_1_is_the_truncated_regression_of_the_inefficient_units(log):
    table = farms()
    found, scores = fit(table, algorithm=1, log=log), flp.dea(table["x"], table["y"]).score
    z, cut = table["z"][scores > 1], 0 if log else 1
    response = np.log(scores[scores > 1]) if log else scores[scores > 1]
    best = minimize(
        lambda params: -given(params, z, cut).logpdf(response).sum(),
        [cut, 0, 0.5],
        method="Nelder-Mead",
        options={"xatol": 1e-6},
    )
    np.testing.assert_allclose(found.params, best.x, atol=1e-5)
    assert found.loglik == pytest.approx(-best.fun)
    up, down = (given(best.x, z.to_numpy() + step, cut).mean().mean() for step in (1e-4, -1e-4))
    assert found.effects.loc["z", "effect"] == pytest.approx((up - down) / 2e-4, 1e-4)


@pytest.mark.parametrize(
    ("name", "inputs", "outputs", "formula", "orientation"),
    [
        ("rice", "AREA|LABOR|NPK", "PROD", "~ EDYRS + AGE + BANRAT", "output"),
        ("charnes1981", r"x\d", r"y\d", "~ pft", "input"),
    ],
)
def test_real_data_match_r(name, inputs, outputs, formula, orientation):
    data = real_data("riceProdPhil" if name == "rice" else name)
    expected = json.loads(shared_path(f"reference/simar_wilson_{name}.json").read_text())
    sides = [data.filter(regex=f"^({pattern})$") for pattern in (inputs, outputs)]
    first = flp.second_stage(*sides, formula, data, orientation=orientation, algorithm=1)
    exact, drawn = expected["algorithm1"]["exact"], expected["algorithm1"]["bootstrap"]
    assert (first.n_used, first.loglik) == (expected["n_used"], pytest.approx(exact["loglik"]))
    np.testing.assert_allclose(first.params, list(exact["coef"].values()), 1e-6)
    np.testing.assert_allclose(first.bse, list(exact["se"].values()), 1e-6)
    # Random figures are held to their own noise: the draws', and that between rDEA's two seeds.
    gaps = first.interval - np.array(list(drawn["percentile_95"].values()))
    assert gaps.abs().max(axis=1).lt(0.5 * first.bse).all()
    second = flp.second_stage(*sides, formula, data, orientation=orientation, draws=10)
    _, _, one, two = reference(f"simar_wilson_{name}").to_numpy().T
    assert np.abs(1 / second.efficiency - one).mean() < 1.5 * np.abs(two - one).mean()
    terms = second._terms.take(second._rows.argsort())
    for seed, distances in (("seed1", one), ("seed2", two)):
        refit = DistanceRegression.of(distances, terms, log=False)
        exact = expected["algorithm2"][seed]["exact_on_these_scores"]
        np.testing.assert_allclose(refit.params(refit.fit)[0], list(exact["coef"].values()), 1e-6)


def test_algorithm_2_corrects_the_bias_as_a_plain_loop_does():
    table, rng = farms(40), np.random.default_rng(1)
    x, y = table["x"], table["y"]
    scores, params = flp.dea(x, y).score, fit(table, algorithm=1).params.to_numpy()
    pseudo = given(params, table["z"].to_numpy()).rvs((150, 40), random_state=rng)
    drawn = np.array([flp.dea(x, y, reference=(x, y * scores / it)).score for it in pseudo])
    errors = 1 / fit(table, bias_draws=600).efficiency - (2 * scores - drawn.mean(axis=0))
    assert (errors.abs() < 4 * drawn.std(axis=0) * np.sqrt(1 / 150 + 1 / 600)).all()


def test_the_adjustment_keeps_each_units_standing_and_removes_the_environment():
    table = farms(400)
    found = fit(table, algorithm=1)
    params, adjusted = found.params.to_numpy(), found.adjusted_to({"z": -1})
    np.testing.assert_allclose(
        given(params, -1).cdf(1 / adjusted),
        given(params, table["z"]).cdf(1 / found.efficiency),
        atol=1e-9,
    )
    assert (adjusted[found.efficiency == 1] == 1).all()
    np.testing.assert_allclose(
        found.adjusted_efficiency, found.adjusted_to({"z": table["z"].mean()})
    )
    assert found.efficiency.corr(table["z"]) < -0.3
    assert abs(found.adjusted_efficiency.corr(table["z"])) < 0.1


def test_a_long_tail_leaves_no_coefficients_but_effects_and_adjusted_scores():
    table = farms(300, tail=1.4)
    found = fit(table)
    # No truncated normal has a spread greater than its mean.
    groups = (1 / found.efficiency - 1).groupby(table["z"])
    assert (groups.std() > groups.mean()).all()
    assert not found.finite
    assert found.params.isna().all()
    assert "no finite estimate" in found.summary()
    assert found.effects.loc["z", "lower"] > 0
    assert found.adjusted_efficiency.between(0, 1).all()
    excess, z = 1 / found.efficiency - 1, table["z"]
    exponential = minimize(
        lambda it: ((it[0] + it[1] * z) * excess - np.log(np.abs(it[0] + it[1] * z))).sum(),
        [2, 0],
        method="Nelder-Mead",
    )
    assert found.loglik == pytest.approx(-exponential.fun, abs=0.01)


def test_no_figure_depends_on_row_order_units_of_measurement_or_workers():
    table = farms(50)
    other = table.assign(x=table["x"] * 1e9, y=table["y"] * 1e-6).sample(frac=1, random_state=0)
    first, second = fit(table), fit(other, n_jobs=2)
    np.testing.assert_allclose(first.effects, second.effects, 1e-7)
    np.testing.assert_allclose(first.to_frame(), second.to_frame().sort_index(), 1e-7)
    np.testing.assert_allclose(fit(table, "~ I(1e9 * z)").params * [1, 1e9, 1], first.params, 1e-7)


def test_repeating_each_unit_does_not_shorten_the_intervals():
    table = farms(80)
    panel = pd.concat([table.assign(year=year) for year in range(4)]).reset_index(names="farm")
    options = {"algorithm": 1, "draws": 999}
    once, named = fit(table, **options), fit(panel, unit=panel.farm, time=panel.year, **options)
    widths = [it.effects.eval("upper - lower")["z"] for it in (once, named, fit(panel, **options))]
    assert named.correlation == pytest.approx(1)
    np.testing.assert_allclose(np.divide(widths, widths[0]), [1, 1, 0.5], 0.15)


def test_each_period_has_its_frontier_and_an_excluded_record_moves_nothing():
    table = farms(60).assign(year=[0, 1] * 30)
    table["y"] *= 1 + table["year"] + 9 * (table.index == 0)
    found = fit(table, time=table["year"], exclude=[0])
    late = table.query("year == 1")
    np.testing.assert_allclose(found.dea_efficiency[1::2], flp.dea(late["x"], late["y"]).efficiency)
    assert found.dea_efficiency[0] > 2
    assert "between frontiers" not in found.summary()
    assert "between frontiers" in fit(table, "~ year", time=table["year"]).summary()
    pd.testing.assert_frame_equal(found.effects, fit(table[1:], time=table["year"][1:]).effects)


@pytest.mark.parametrize(
    ("table", "formula", "message"),
    [
        (farms(), "y ~ z", "nothing to the left of '~'"),
        (farms(), "~ z + I(2 * z)", "collinear with 'z'"),
        (farms(), "~ I(y == y.max())", "among the units inside the frontier.* is constant"),
        (
            farms().assign(soil=["cley", *["clay"] * 119]),
            "~ soil",
            "row 0.* No other",
        ),
        (farms().eval("y = x"), "~ z", "needs 5, and there are 0"),
        (farms().eval("z = z.where(z.index != 7)"), "~ z", "row 7, column 'z' is missing"),
    ],
)
def test_refusals(table, formula, message):
    with pytest.raises(flp.DataError, match=message):
        fit(table, formula)
