"""--by, --time, --keep, --exclude and --cost in the commands of the DEA family."""

import numpy as np
import pandas as pd
import pytest

import frontier_lp as flp
from tests.shared import ROOT

pytestmark = pytest.mark.usefixtures("undrawn")

FILE = ROOT / "examples/utilities.csv"
TABLE = pd.read_csv(FILE).query("year >= 2023").reset_index(drop=True)
DRIVERS = ["customers", "energy", "lines"]
MODEL = ("--inputs", ",".join(DRIVERS), "--outputs", "cost", "--cost", "--id", "utility")
PANEL = (*MODEL, "--time", "year")


@pytest.fixture
def saved(tmp_path):
    def save(table=TABLE):
        table.to_csv(tmp_path / "utilities.csv", index=False)
        return tmp_path / "utilities.csv"

    return save


def cost_dea(rows, **options):
    return flp.dea(rows["cost"], rows[DRIVERS], orientation="input", **options)


def test_each_group_and_period_has_its_frontier_peers_and_targets(run, saved):
    done = run("dea", saved(), *PANEL, "--by", "region")
    units, peers = done.table(), done.table("peers")
    for _, rows in TABLE.groupby(["region", "year"]):
        expected = cost_dea(rows)
        np.testing.assert_allclose(units["efficiency"][rows.index], expected.efficiency)
        np.testing.assert_allclose(units.filter(like="target_").loc[rows.index], expected.targets)
    np.testing.assert_allclose(units["frontier"], units["target_cost"])
    costs = TABLE["cost"].set_axis(TABLE["utility"] + ", " + TABLE["year"].astype(str))
    mixed = (peers["peer"].map(costs) * peers["weight"]).groupby([peers["utility"], peers["year"]])
    np.testing.assert_allclose(mixed.sum(), done.table("targets")["cost"])
    assert done.table("frontiers")["n_units"].sum() == len(TABLE)
    assert "against 4 frontiers" in done.out


def test_pooled_periods_and_small_groups_are_as_in_screen(run, saved):
    table = TABLE.assign(region=TABLE["region"].mask(TABLE.index < 4, "island"))
    done = run("dea", saved(table), *PANEL, "--pool", "--by", "region")
    units, inland = done.table(), table.query("region == 'inland'")
    np.testing.assert_allclose(units["efficiency"][inland.index], cost_dea(inland).efficiency)
    assert set(units["note"][:4]) == {"left out: its group has under 10 units"}
    assert "Not scored, with under 10 units: island" in done.out


def test_a_pooled_run_counts_records_and_spells_out_its_settings(run, saved):
    model = [it for it in PANEL if it != "--cost"]
    done = run("directional", saved(), *model, "--pool", "--bad", "forest")
    assert f"of {len(TABLE)} records." in " ".join(done.out.split())
    page = (done.folder / "report.html").read_text(encoding="utf-8")
    assert "direction: proportional; rts: vrs; bad: forest; abatement: yes" in page


def test_an_excluded_record_is_scored_but_is_no_peer_and_may_hold_anything(run, saved):
    table = TABLE.assign(cost=TABLE["cost"].mask(TABLE.index == 0, -1))
    done = run("dea", saved(table), *PANEL, "--exclude", "U13,U01@2023")
    units = done.table().query("year == 2024").set_index("utility")
    others = units.drop("U13")
    expected = cost_dea(units, reference=(others["cost"], others[DRIVERS]))
    np.testing.assert_allclose(units["efficiency"], expected.efficiency)
    assert units.loc["U13", ["verdict", "note"]].tolist() == ["beyond", "excluded"]
    assert not done.table("peers")["peer"].str.startswith("U13").any()
    assert done.table()["note"][0] == "left out: negative cost"


def test_dominant_units_shape_no_score_or_target_unless_they_are_kept(run, saved):
    options = ("dea", saved(), *PANEL, "--rts", "crs", "--remove-dominant")
    done = run(*options)
    assert "utility U13, year 2023: removed by the dominance test" in done.out
    units = done.table().query("year == 2023")
    rest = units[~units["dominant"]]
    expected = cost_dea(units, rts="crs", reference=(rest["cost"], rest[DRIVERS]))
    np.testing.assert_allclose(units["efficiency"], expected.efficiency)
    np.testing.assert_allclose(units["target_cost"], units["cost"] * expected.efficiency)
    before = cost_dea(units, rts="crs").efficiency
    np.testing.assert_allclose(units["efficiency_with_dominant"], before)
    done = run(*options, "--keep", "U13@2023")
    tests = done.table("dominance").query("utility == 'U13'")
    assert tests["removed_by"].fillna("").tolist() == ["", "dominance"]


def test_after_a_removal_a_note_says_which_score_the_target_goes_with(run, saved):
    options = "--rts crs --remove-super-efficient 1.1 --exclude U01"
    units = run("dea", saved(), *PANEL, *options.split()).table()
    after = units["target_cost"] / units["cost"]
    noted = units["note"].str.extract(r"among which it scores (.*)")[0].astype(float).dropna()
    assert len(noted) > 50
    np.testing.assert_allclose(noted, after[noted.index], atol=5e-4)
    np.testing.assert_allclose(units["efficiency_without_super_efficient"][:2], after[:2])


def test_a_refusal_gives_the_row_of_the_file(run, saved):
    table = TABLE.assign(cost=TABLE["cost"].mask(TABLE.index == 3, -1))
    refusal = run("malmquist", saved(table), *PANEL).err
    assert "utility U02, year 2024, column 'cost' is -1" in refusal
    assert "See row 5 of utilities.csv. To leave this row out" in refusal
    assert run("malmquist", saved(table), *PANEL, "--drop-unusable").code == 0


def test_a_group_may_have_the_name_of_a_result(run, saved):
    file = saved(TABLE.rename(columns={"region": "round"}))
    done = run("dea", file, *MODEL, "--by", "round", "--remove-super-efficient", 2, "--json")
    rounds = done.table("rounds_super_efficient")
    assert rounds[["round_original", "round"]].to_numpy().tolist() == [["inland", 1], ["coast", 1]]


def test_a_unit_spelt_in_two_ways_is_pointed_out(run, saved):
    table = TABLE.assign(utility=TABLE["utility"].mask(TABLE.index == 1, "u01"))
    assert "'U01' (row 2) and 'u01' (row 3)" in run("malmquist", saved(table), *PANEL).out


def test_malmquist_by_group(run, saved):
    done = run("malmquist", saved(), *PANEL, "--by", "region", "--exclude", "U13")
    rows = TABLE.query("region == 'inland'")
    expected = flp.malmquist(
        rows["cost"],
        rows[DRIVERS],
        unit=rows["utility"],
        time=rows["year"],
        exclude={"U13"} & set(rows["utility"]),
    )
    np.testing.assert_allclose(
        done.table()["technical_change"][rows.index], expected.technical_change
    )
    means = done.table("by_period").query("region == 'inland'")
    np.testing.assert_allclose(means["cumulative"], expected.by_period["cumulative"])


def test_the_second_stage_takes_a_column_of_words_as_categories(run, saved):
    options = ("--formula", "forest + region", "--draws", 50, "--bias-draws", 10)
    done = run("second-stage", saved(), *PANEL, *options)
    expected = flp.second_stage(
        *(TABLE["cost"], TABLE[DRIVERS], "~ forest + region", TABLE),
        **{"orientation": "input", "unit": TABLE["utility"], "time": TABLE["year"]},
        **{"draws": 50, "bias_draws": 10},
    )
    np.testing.assert_allclose(done.table("effects").set_index("term"), expected.effects)
    np.testing.assert_allclose(done.table()["adjusted_efficiency"], expected.adjusted_efficiency)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("malmquist", *MODEL), "as in --id firm --time year"),
        (("dea", *MODEL, "--orientation", "output"), "takes no --orientation output"),
        (("dea", *PANEL, "--keep", "U01", "--exclude", "U01@2021"), "both kept and excluded"),
        (("dea", *PANEL, "--reference", FILE), "--time only with --pool"),
        (("dea", *PANEL, "--by", "forest", "--exclude", "U99"), "no unit 'U99'"),
        (("dea", *MODEL, "--by", "utility"), "no group by utility has the 10"),
    ],
)
def test_refusals(run, arguments, message):
    assert message in run(arguments[0], FILE, *arguments[1:]).err


@pytest.mark.parametrize(
    "command", [["dea"], ["sbm"], ["compare"], ["second-stage", "--formula", "~ forest"]]
)
def test_periods_are_not_pooled_across_a_change_of_currency(run, saved, command):
    table = TABLE.assign(cost=TABLE["cost"] * np.where(TABLE["year"] == 2024, 100, 1))
    model = PANEL if command != ["sbm"] else [it for it in PANEL if it != "--cost"]
    error = run(*command, saved(table), *model, "--pool").err
    assert "'cost' changes by a factor of" in error
    assert "from 2023 to 2024" in error


def test_a_change_of_currency_between_frontiers_moves_no_score(run, saved):
    plain = run("dea", saved(), *PANEL).table()["efficiency"]
    table = TABLE.assign(cost=TABLE["cost"] * np.where(TABLE["year"] == 2024, 100, 1))
    np.testing.assert_allclose(run("dea", saved(table), *PANEL).table()["efficiency"], plain)


def test_prices_over_several_frontiers_gives_the_parts_the_totals_and_any_warning(run, saved):
    model = "--inputs", "staff,capital", "--outputs", "energy", "--id", "utility", "--time", "year"
    done = run("prices", saved(), *model, "--input-prices", "wage,interest")
    spent = TABLE["staff"] * TABLE["wage"] + TABLE["capital"] * TABLE["interest"]
    assert f"Total cost is {spent.sum():,.0f}" in done.out
    assert f"median allocative part {done.table()['allocative'].median():.3f}" in done.out
    totals = done.table("frontiers")["total_observed"]
    np.testing.assert_allclose(totals, spent.groupby(TABLE["year"]).sum())
    page = (done.folder / "report.html").read_text("utf-8")
    assert "frontiers.csv" not in page
    assert "<h3>year 2024</h3>" in page
    assert '"name":"summary"' not in page

    done = run("prices", saved(), *model, "--input-prices", "wage,interest", "--output-prices", 0.1)
    assert "cost is over ten times revenue" in done.out


def test_malmquist_gives_each_part_for_a_period_and_in_all_and_names_its_returns(run):
    done = run("malmquist", FILE, *PANEL)
    changes = done.table("by_period")["technical_change"].dropna()
    mean, whole = changes.prod() ** (1 / len(changes)) - 1, changes.prod() - 1
    assert f"(technical_change): {mean:+.2%} a period, or {whole:+.1%} in all" in done.out
    assert "efficiency assume constant returns" in done.out
