"""Malmquist's index of productivity change, and its parts.

Its LPs are those of `radial.py`, or with undesirable outputs of `directional.py`.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from frontier_lp.arrays import Bools, Floats, Ints
from frontier_lp.charts.chart import Chart
from frontier_lp.charts.productivity import productivity_charts
from frontier_lp.data.columns import Data, unit_name
from frontier_lp.data.panel import Panel, as_panel, enough_units, rows_called
from frontier_lp.data.period_levels import require_one_currency
from frontier_lp.data.sample import Sample
from frontier_lp.envelopment.arguments import as_problem
from frontier_lp.envelopment.period_frontiers import Frontiers
from frontier_lp.envelopment.specification import Orientation, RadialModel, require_finite_distances
from frontier_lp.errors import DataError
from frontier_lp.options import checked
from frontier_lp.results import Listing, Result, UnitDetails
from frontier_lp.runner import Runner
from frontier_lp.wording import productivity as wording
from frontier_lp.wording.text import Paragraph, option

# Productivity seldom changes this many times over in one period, unless a record is wrong.
_LEAP, _MOST_LEAPS = 2.0, 5


@checked
def malmquist(
    x: Data,
    y: Data,
    *,
    unit: Data,
    time: Data,
    orientation: Orientation = "output",
    frontier: Literal["adjacent", "global"] = "adjacent",
    rts: Literal["crs", "vrs"] = "crs",
    bad: Data | None = None,
    exclude: Iterable[Hashable] = (),
    solver: str | None = None,
    n_jobs: int | None = None,
    progress: bool = False,
) -> MalmquistResult:
    """Measure each unit's growth in productivity, as catching up times the frontier's shift.

    Each change stands on the later of its two records. Above 1 is growth, in either orientation.

    Parameters
    ----------
    x, y : array-like or DataFrame
        Inputs and outputs, with a row for each unit and period. Money must be in constant prices.
    unit, time : array-like
        Each row's unit and period. Units may enter, leave and miss periods.
    orientation : {"output", "input"}
        Whether to raise outputs or to cut inputs. It moves only the parts under variable returns.
    frontier : {"adjacent", "global"}
        Compare two records by the frontiers of their two periods, or by that of all the periods.
        The global index is never infeasible, and its changes multiply up exactly.
    rts : {"crs", "vrs"}
        The frontier on which efficiency and technical change are measured: that of Färe and
        others, or of Ray and Desli. Productivity itself is always under constant returns.
    bad : array-like, DataFrame or list of str, optional
        Undesirable outputs, or the names of those columns of `y`. The index is then Malmquist and
        Luenberger's, which credits their fall as it does the other outputs' rise.
    exclude : iterable
        Units, (unit, period) pairs or row labels that shape no frontier and enter no average.
    solver : str, optional
        A cvxpy solver, such as "HIGHS", to use in place of the fast path.
    n_jobs : int, optional
        The threads that share the periods: by default one on each core, for large work.
    progress : bool
        Whether to show a progress bar.

    Returns
    -------
    MalmquistResult
        The changes of each record, and their means by period and by unit.

    References
    ----------
    Färe, Grosskopf, Norris and Zhang (1994). Productivity growth, technical progress, and
    efficiency change in industrialized countries. American Economic Review 84(1), 66-83.

    Ray and Desli (1997). Productivity growth, technical progress, and efficiency change in
    industrialized countries: comment. American Economic Review 87(5), 1033-1039.

    Chung, Färe and Grosskopf (1997). Productivity and undesirable outputs: a directional distance
    function approach. Journal of Environmental Management 51(3), 229-240.

    Pastor and Lovell (2005). A global Malmquist productivity index. Economics Letters 88(2),
    266-271.

    Examples
    --------
    >>> import frontier_lp as flp
    >>> x, y = [1, 1, 2, 2], [1, 1.2, 1, 1.8]
    >>> growth = flp.malmquist(x, y, unit=["a", "a", "b", "b"], time=[2023, 2024] * 2)
    >>> growth.to_frame()[["productivity_change", "efficiency_change"]].round(3)
       productivity_change  efficiency_change
    0                  NaN                NaN
    1                  1.2                1.0
    2                  NaN                NaN
    3                  1.8                1.5
    """
    units, technology = as_problem(x, y, "crs", solver, None, bad)
    sample, constant = units.sample, RadialModel(orientation, "crs", solver)
    if technology.n_bad and orientation == "input":
        raise DataError(f"With {option('bad')} only outputs move. Use the output orientation.")
    constant.validate(sample)
    require_finite_distances(constant, sample)
    panel = as_panel(sample.index, unit, time)
    included = ~rows_called(exclude, "exclude", sample.index, panel)
    earlier = _earlier_records(panel, included)
    values, names = np.hstack([sample.x.values, sample.y.values]), sample.x.names + sample.y.names
    require_one_currency(values, names, panel, included)

    frontiers = Frontiers(sample, included, technology.n_bad, Runner(n_jobs, progress=progress))
    distances: dict[str, Floats] = {}
    for returns in ("crs", "vrs"):
        model = replace(constant, rts=returns)
        across = returns in ("crs", rts)
        found = _distances(frontiers, model, panel, earlier, frontier if across else None)
        distances |= {f"{name}_{returns}": values for name, values in found.items()}
    failed = np.isin(np.arange(len(sample)), frontiers.unverified)
    return MalmquistResult(
        name="Malmquist-Luenberger index" if technology.n_bad else "Malmquist index",
        orientation=orientation,
        frontier=frontier,
        rts=rts,
        violation=frontiers.violation,
        gap=frontiers.gap,
        _sample=sample,
        _panel=panel,
        _included=included,
        _earlier=earlier,
        _distances=distances,
        _unverified=failed | failed[earlier],
    )


def _earlier_records(panel: Panel, included: Bools) -> Ints:
    """The row that each is compared with, or -1. An excluded record is passed over like a gap."""
    if len(empty := np.setdiff1d(panel.period, panel.period[included])):
        raise DataError(
            f"Every record of {unit_name(panel.periods, empty[0])} is excluded, so it has no "
            "frontier. Take that period out of the data."
        )
    earlier = panel.previous(included | _wholly_excluded(panel, included))
    if not (earlier[included] >= 0).any():
        raise DataError(
            f"No unit has records in two periods, so nothing can change. Check {option('time')}, "
            "and that a unit has the same name in each period."
        )
    return earlier


def _wholly_excluded(panel: Panel, included: Bools) -> Bools:
    return np.asarray(np.bincount(panel.unit, included)[panel.unit] == 0)


def _distances(
    frontiers: Frontiers, model: RadialModel, panel: Panel, earlier: Ints, across: str | None
) -> dict[str, Floats]:
    """The efficiency of the two records in their own periods, and on the frontiers `across`."""
    period, linked = panel.period, earlier >= 0

    def of_earlier(values: Floats) -> Floats:
        return np.where(linked, values[earlier], np.nan)

    if across != "adjacent":
        (own,) = frontiers.efficiencies(model, period)
        found = {"earlier": of_earlier(own), "later": own}
        if across == "global":
            (pooled,) = frontiers.efficiencies(model, 0 * period)
            found |= {"earlier_on_global": of_earlier(pooled), "later_on_global": pooled}
        return found
    rows = np.arange(len(panel))
    back, forth = (rows[linked], period[earlier[linked]]), (earlier[linked], period[linked])
    own, *crossed = frontiers.efficiencies(model, period, back, forth)
    later_on_earlier, earlier_on_later = np.full((2, len(panel)), np.nan)
    later_on_earlier[linked], earlier_on_later[linked] = crossed
    return {
        "earlier": of_earlier(own),
        "later": own,
        "earlier_on_later": earlier_on_later,
        "later_on_earlier": later_on_earlier,
    }


@dataclass(frozen=True, eq=False, repr=False)
class MalmquistResult(Result):
    """The change from each unit's last record to its next, as `malmquist` returns it.

    Productivity change is pure efficiency change times scale change times technical change.

    Attributes
    ----------
    productivity_change, efficiency_change, technical_change : pandas.Series
        The index, the unit's catching up, and the frontier's shift. Above 1 is growth.
    pure_efficiency_change, scale_change : pandas.Series
        Catching up under variable returns, and the move towards the most productive size.
    since, status : pandas.Series
        The period of the earlier record; and 'optimal', or why a change is NaN.
    by_period, by_unit : pandas.DataFrame
        Geometric means for one period, and the `cumulative` change in productivity.
    distances : pandas.DataFrame
        The efficiencies that the changes are made of.
    violation, gap : float
        The worst relative breach of a constraint, and the worst relative duality gap.

    Examples
    --------
    >>> import frontier_lp as flp
    >>> x, y = [1, 1, 2, 2], [1, 1.2, 1, 1.8]
    >>> growth = flp.malmquist(x, y, unit=["a", "a", "b", "b"], time=[2023, 2024] * 2)
    >>> growth.by_unit["cumulative"].round(3).to_dict()
    {'a': 1.2, 'b': 1.8}
    """

    title = "Productivity change"

    name: str
    orientation: Orientation
    frontier: str
    rts: str
    violation: float
    gap: float
    _sample: Sample
    _panel: Panel
    _included: Bools
    _earlier: Ints
    _distances: dict[str, Floats]
    _unverified: Bools

    @property
    def productivity_change(self) -> pd.Series[float]:
        """The index, under constant returns."""
        return self._sample.series(self._index("crs"), "productivity_change")

    @property
    def efficiency_change(self) -> pd.Series[float]:
        """The later efficiency over the earlier, each in its own period and under `rts`."""
        return self._sample.series(self._catching_up(self.rts), "efficiency_change")

    @property
    def technical_change(self) -> pd.Series[float]:
        """How far the frontier under `rts` moved, where this unit lies."""
        shift = self._index(self.rts) / self._catching_up(self.rts)
        return self._sample.series(shift, "technical_change")

    @property
    def pure_efficiency_change(self) -> pd.Series[float]:
        """The change in efficiency under variable returns."""
        return self._sample.series(self._catching_up("vrs"), "pure_efficiency_change")

    @property
    def scale_change(self) -> pd.Series[float]:
        """What size adds: the change under constant returns over that under variable returns."""
        change = self._catching_up if self.rts == "crs" else self._index
        return self._sample.series(change("crs") / change("vrs"), "scale_change")

    @property
    def efficiency(self) -> pd.Series[float]:
        """Each record's efficiency in its own period, under `rts`."""
        return self._sample.series(self._distances[f"later_{self.rts}"].copy(), "efficiency")

    @property
    def since(self) -> pd.Series[Any]:
        """The period of the record that each is compared with. After a gap, it is further back."""
        periods = np.array([*self._panel.periods, None], object)
        earlier = np.where(self._earlier >= 0, self._panel.period[self._earlier], -1)
        return self._sample.series(periods[earlier], "since")

    @property
    def status(self) -> pd.Series[str]:
        """'optimal', or why some of the record's changes are NaN."""
        missing = self._changes().isna().to_numpy().any(axis=1)
        causes = [self._earlier < 0, missing & self._unverified, missing]
        return self._sample.series(np.select(causes, wording.STATUSES, "optimal"), "status")

    @property
    def distances(self) -> pd.DataFrame:
        """Efficiencies such as `later_on_earlier_crs`: the later record on the earlier frontier."""
        return pd.DataFrame(self._distances, self._sample.index, copy=True)

    @property
    def by_period(self) -> pd.DataFrame:
        """Geometric means over the units that have every change since the period before."""
        logs, periods = self._logs(), self._panel.periods
        counted = self._included & (self._spans == 1) & logs.notna().all(axis=1)
        groups, every = logs[counted].groupby(self._panel.period[counted]), range(len(periods))
        table: pd.DataFrame = groups.mean().reindex(every)
        table["cumulative"] = np.r_[0, table["productivity_change"][1:]].cumsum()
        table = table.apply(np.exp)
        table.insert(0, "n_units", np.bincount(self._panel.period[self._included]))
        table.insert(1, "n_compared", groups.size().reindex(every, fill_value=0))
        return table.set_axis(periods)

    @property
    def by_unit(self) -> pd.DataFrame:
        """Each unit's geometric mean change for one period, and its whole growth."""
        panel, logs = self._panel, self._logs()
        own = self._included | _wholly_excluded(panel, self._included)
        linked = own & (self._earlier >= 0)
        units, logs = panel.unit[linked], logs[linked]
        spans = logs.notna().mul(self._spans[linked], axis=0).groupby(units).sum()
        means = logs.groupby(units).sum() / spans
        ends = pd.Series(panel.period[own]).groupby(panel.unit[own]).agg(["min", "max"])
        whole, known = ends["max"] - ends["min"], spans["productivity_change"].reindex(ends.index)
        means["cumulative"] = (means["productivity_change"] * whole).where(known == whole)
        table = means.reindex(ends.index).apply(np.exp)
        table.insert(0, "first", panel.periods[ends["min"].to_numpy()])
        table.insert(1, "last", panel.periods[ends["max"].to_numpy()])
        return table.set_axis(panel.units[np.unique(panel.unit, return_index=True)[1]])

    def to_frame(self) -> pd.DataFrame:
        """Each record's efficiency, and its changes since the unit's record before."""
        return pd.concat([self.efficiency, self.since, self._changes(), self.status], axis=1)

    def tables(self) -> dict[str, pd.DataFrame]:
        """The records' table, the means by period and by unit, and the distances."""
        means = {"by_period": self.by_period, "by_unit": self.by_unit}
        return super().tables() | means | {"distances": self.distances}

    def headings(self) -> dict[str, str]:
        """What each column means."""
        return super().headings() | wording.HEADINGS

    def listings(self) -> list[Listing]:
        """The means by period and by unit."""
        return [
            Listing("By period", wording.BY_PERIOD, self.by_period),
            Listing("By unit", wording.BY_UNIT, self.by_unit),
        ]

    def unit_details(self) -> UnitDetails:
        """The data, and which records belong to one unit."""
        return UnitDetails(self._sample.frame(), panel=self._panel)

    def charts(self) -> Iterator[Chart]:
        """The course of productivity and its parts, and then each record's two parts."""
        changes = self._changes().reset_index(drop=True)[self._included]
        return productivity_charts(self.by_period, changes, self._parts)

    def paragraphs(self) -> list[Paragraph]:
        """The mean growth and its parts, and which records the means leave out or lean on."""
        by_period, changes = self.by_period, self._index("crs")
        sizes = np.abs(np.log(changes)) * self._included * (self._spans == 1)
        leaps = [
            row for row in np.argsort(-sizes)[:_MOST_LEAPS].tolist() if sizes[row] > np.log(_LEAP)
        ]
        method = f"{self.frontier} frontiers" if self.frontier == "adjacent" else "global frontier"
        name = f"{self.name} ({method}, {self.orientation} orientation)"
        gaps = int((self._included & (self._spans > 1)).sum())
        return [
            wording.growth(name, int(self._panel.unit.max()) + 1, by_period, self._parts),
            wording.returns(self.rts),
            *wording.left_out(
                self.status[self._included], gaps, int((~self._included).sum()), self.frontier
            ),
            *wording.small_periods(by_period["n_units"], enough_units(self._sample.n_variables)),
            *wording.leaps(
                [(unit_name(self._panel.labels, row), changes[row]) for row in leaps], _LEAP
            ),
        ]

    @property
    def _parts(self) -> list[str]:
        """The changes that multiply to that in productivity."""
        return ["efficiency_change", "technical_change"] + ["scale_change"] * (self.rts == "vrs")

    @property
    def _spans(self) -> Ints:
        """How many periods each change covers; 0 for a first record."""
        period = self._panel.period
        return np.where(self._earlier >= 0, period - period[self._earlier], 0)

    def _changes(self) -> pd.DataFrame:
        parts = [self.efficiency_change, self.technical_change]
        scale = [self.pure_efficiency_change, self.scale_change]
        return pd.concat([self.productivity_change, *parts, *scale], axis=1)

    def _logs(self) -> pd.DataFrame:
        return self._changes().reset_index(drop=True).apply(np.log)

    def _catching_up(self, rts: str) -> Floats:
        return self._distances[f"later_{rts}"] / self._distances[f"earlier_{rts}"]

    def _index(self, rts: str) -> Floats:
        def ratio(top: str, bottom: str) -> Floats:
            return self._distances[f"{top}_{rts}"] / self._distances[f"{bottom}_{rts}"]

        if self.frontier == "global":
            return ratio("later_on_global", "earlier_on_global")
        return np.sqrt(ratio("later_on_earlier", "earlier") * ratio("later", "earlier_on_later"))
