from itertools import combinations, product

import numpy as np
import pytest

import frontier_lp as flp
from frontier_lp.envelopment.outliers import data_cloud
from tests.samples import awkward, ordinary
from tests.shared import real_data, reference


def schools():
    data = real_data("charnes1981")
    return data.filter(regex=r"^x\d"), data.filter(regex=r"^y\d")


def brute_force_delta(x, y, **model):
    before, delta = flp.super_efficiency(x, y, **model).score.to_numpy(), np.zeros(len(x))
    for k in np.flatnonzero(flp.dea(x, y, **model).score == 1):
        others = np.arange(len(x)) != k
        after = flp.super_efficiency(x[others], y[others], **model).score.to_numpy()
        delta[k] = np.nansum(np.abs(after - before[others])) / (len(x) - 1)
    return delta


@pytest.mark.parametrize("kind", ["ordinary", "ties", "duplicates", "zeros"])
@pytest.mark.parametrize("rts", ["vrs", "crs", "nirs", "fdh"])
@pytest.mark.parametrize("orientation", ["output", "input"])
def test_delta_equals_brute_force(kind, rts, orientation):
    x, y = awkward(kind, 0, 30, 2, 2)
    model = {"rts": rts, "orientation": orientation}
    found = flp.wilson_influence(x, y, **model).delta
    np.testing.assert_allclose(found, brute_force_delta(x, y, **model), atol=1e-9)


def test_delta_equals_brute_force_where_only_outer_layers_are_priced():
    x, y = ordinary(1, 700, 2, 1)
    np.testing.assert_allclose(
        flp.wilson_influence(x, y).delta, brute_force_delta(x, y), atol=1e-10
    )


@pytest.mark.parametrize("side", ["in", "out"])
def test_changes_match_benchmarking_rerun_without_each_school(side):
    found = flp.wilson_influence(*schools(), orientation=f"{side}put")
    bounds = {"upper": 1} if side == "in" else {"lower": 1}
    ordinary_scores = found.changes[["before", "after"]].fillna(1).clip(**bounds)
    moved = (ordinary_scores.after - ordinary_scores.before).abs()
    for row in (
        reference("charnes1981_leave_one_out_vrs").query("orientation == @side").itertuples()
    ):
        own = moved[found.changes.removed == row.id]
        assert own.sum() == pytest.approx(row.total_abs_change, abs=1e-6)
        assert (own > 1e-7).sum() == row.n_affected


def test_infeasible_units_and_pairs_are_reported_and_the_remedy_scores_them():
    x, y = [1, 2, 4], [1, 4, 5]
    alone = flp.super_efficiency(x, y)
    np.testing.assert_allclose(alone.score, [np.nan, 7 / 12, 0.8])
    assert alone.status[0].startswith("infeasible")
    # Unit 0 must double its input before another can match it.
    assert alone.nerlove_luenberger.tolist() == pytest.approx([2, 1.25, 1.2])
    influence = flp.wilson_influence(x, y)
    assert influence.n_infeasible.tolist() == [1, 0, 0]
    assert influence.changes.query("removed == 0").after.isna().all()


def test_the_reason_for_infeasibility_allows_for_zeros():
    alone = flp.super_efficiency([[0, 1], [1, 1], [2, 1]], [1, 2, 2], orientation="input")
    assert alone.status[0].endswith("from only the inputs that the unit uses")
    alone = flp.super_efficiency([2, 1, 1], [[1, 1], [1, 0], [2, 0]])
    assert alone.status[0].endswith("makes each output that the unit makes")


def test_removal_follows_the_papers_iteration():
    data = flp.simulate(60, outlier_share=0.1, outlier_scale=0.5, seed=0)
    x, y, left = data.x.to_numpy(), data.y.to_numpy()[:, None], np.arange(60)
    while (over := brute_force_delta(x[left], y[left]) >= 0.02).any():
        left = left[~over]
    found = flp.remove_influential(x, y, threshold=0.02)
    assert 0 < found.removed.sum() == found.rounds.n_removed.sum()
    assert found.dea.score.index.tolist() == left.tolist()
    np.testing.assert_allclose(found.efficiency[left], flp.dea(x[left], y[left]).efficiency)


def test_a_rule_that_would_remove_everything_stops_and_says_so():
    found = flp.remove_influential(*ordinary(0, 12, 1), threshold=1e-9)
    assert not found.settled
    assert "too strict" in found.summary()


def test_banker_and_chang_remove_once():
    found = flp.remove_super_efficient([1, 2, 2, 3, 4], [1, 9, 4, 4.5, 5], cutoff=1.2)
    assert found.removed.tolist() == [False, True, False, False, False]
    assert found.efficiency[1] == pytest.approx(9 / 4)


@pytest.mark.parametrize("orientation", ["output", "input"])
def test_partial_frontiers_equal_their_definitions(orientation):
    x, y = awkward("ties", 2, 12, 2, 2)
    output = orientation == "output"
    by_m = flp.order_m(x, y, m=3, orientation=orientation).score
    by_alpha = flp.order_alpha(x, y, alpha=0.7, orientation=orientation).score
    for i in range(12):
        if output:
            ratios, best = (y[(x <= x[i]).all(axis=1)] / y[i]).min(axis=1), max
        else:
            ratios, best = (x[(y >= y[i]).all(axis=1)] / x[i]).max(axis=1), min
        assert by_m[i] == pytest.approx(np.mean([best(draw) for draw in product(ratios, repeat=3)]))
        matched = [np.mean(ratios >= r if output else ratios <= r) for r in ratios]
        assert by_alpha[i] == pytest.approx(best(ratios[np.array(matched) > 0.3 + 1e-12]))
    np.testing.assert_allclose(flp.order_alpha(x, y, alpha=1).score, flp.dea(x, y, rts="fdh").score)


def test_searching_only_comparable_units_changes_nothing():
    x, y = awkward("zeros", 3, 600, 2, 2)
    ratios = [np.sort((y[(x <= x[i]).all(axis=1)] / y[i]).min(axis=1)) for i in range(600)]
    by_m = [r @ np.diff(np.linspace(0, 1, len(r) + 1) ** 25) for r in ratios]
    np.testing.assert_allclose(flp.order_m(x, y).score, by_m)
    by_others = [np.delete(r, r.searchsorted(1)).max(initial=0) or np.nan for r in ratios]
    np.testing.assert_allclose(flp.super_efficiency(x, y, rts="fdh").score, by_others)


@pytest.mark.parametrize("m", [1, 400, 10**9])
def test_order_m_of_one_output_holds_for_any_number_of_draws(m):
    x, y = awkward("ties", 4, 300, 2)
    ratios = [np.sort(y[(x <= x[i]).all(axis=1), 0] / y[i]) for i in range(300)]
    expected = [r @ np.diff(np.linspace(0, 1, len(r) + 1) ** m) for r in ratios]
    np.testing.assert_allclose(flp.order_m(x, y, m=m).score, expected)


def test_the_data_cloud_matches_an_exhaustive_search_of_the_schools():
    found, expected = flp.data_cloud(*schools()).ratios, reference("charnes1981_data_cloud")
    np.testing.assert_allclose(found.ratio, expected.R_min, rtol=1e-8)
    assert [" ".join(map(str, units)) for units in found.units] == expected.ids.tolist()
    assert found.exhaustive.all()


def test_the_data_cloud_equals_determinants_and_admits_a_narrow_search(monkeypatch):
    x, y = awkward("magnitudes", 3, 14, 2, 2)
    z = np.column_stack([np.ones(14), x / x.mean(0), y / y.mean(0)])
    found = flp.data_cloud(np.column_stack([x, np.ones(14)]), y, max_deleted=3).ratios
    for size, row in found.iterrows():
        rests = (np.delete(z, gone, axis=0) for gone in combinations(range(14), size))
        ratios = sorted(np.linalg.det(rest.T @ rest) / np.linalg.det(z.T @ z) for rest in rests)
        assert [row.ratio, row.runner_up] == pytest.approx(ratios[:2])
    monkeypatch.setattr(data_cloud, "SEARCH_WIDTH", 14 * 14)
    assert flp.data_cloud(x, y, max_deleted=3).ratios.exhaustive.tolist() == [True, True, False]


def test_the_units_that_banker_and_chang_cannot_test_are_named():
    found = flp.remove_super_efficient([0.01, 2, 2, 3, 4], [4, 4.2, 4, 4.5, 5])
    assert not found.removed.any()
    assert "1 unit with no super-efficiency, so check by hand:\n  row 0" in found.summary()
