"""The tables and the summary of a screening, whether of one group or of several."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from frontier_lp.charts import diagnostics
from frontier_lp.charts.chart import Chart
from frontier_lp.data.columns import unit_name
from frontier_lp.data.sample import Sample
from frontier_lp.results import Checks, FrontierView, Listing, Result, UnitDetails
from frontier_lp.screening.records import Records, Settings
from frontier_lp.wording import screening as wording
from frontier_lp.wording import screening_tables
from frontier_lp.wording.text import Paragraph


@dataclass(frozen=True, eq=False, repr=False)
class Screening(Result):
    """A subclass supplies the tables on row positions, and they are labelled and worded here."""

    title = "Outlier screening"

    tau: float
    gap: float
    violation: float
    unsettled: float
    settings: Settings
    _records: Records
    _profile: pd.DataFrame
    _findings: pd.DataFrame

    @property
    @abstractmethod
    def _units(self) -> pd.DataFrame:
        """For each row: verdict, efficiency, radial_score, stability, note and exceptional."""

    @property
    @abstractmethod
    def _suggested(self) -> np.ndarray:
        """The values, with the findings' suggestions in place."""

    @property
    @abstractmethod
    def _smooth(self) -> pd.DataFrame:
        """For each row: smooth_efficiency."""

    @property
    @abstractmethod
    def _review(self) -> pd.DataFrame:
        """The rows' second opinions, most deserving first."""

    @abstractmethod
    def _remarks(self) -> list[Paragraph]:
        """How the rows were divided among frontiers, and any second technology."""

    @property
    def legend(self) -> str:
        """What the report's table means by its verdicts."""
        return (
            f"{super().legend} A unit beyond the frontier does not shape it. A gross one is "
            "further out than noise or its own history explains."
        )

    @property
    def findings(self) -> pd.DataFrame:
        """A row for each suspected error, the most urgent first.

        `column` names the cell, and is missing if the whole row is suspect. `observed`, `expected`
        and `suggested` are its values. `probability` is that of an error, and `kind` the likeliest
        slip. `impact` is how far the correction moves the sum of all efficiencies, were the record
        trusted. `factor` is observed over suggested, and `other_columns` share the slip.
        """
        return self._labelled(self._findings)

    @property
    def corrected(self) -> pd.DataFrame:
        """The data with every suggestion applied, and a `correction` that says what was there."""
        sample = self._records.sample
        names, typed, suggested = (
            [*sample.x.names, *sample.y.names],
            self._records.values,
            self._suggested,
        )
        notes = np.full(len(typed), "", object)
        for row in self._findings.index:
            notes[row] = wording.correction(names, typed[row], suggested[row])
        table = pd.DataFrame(suggested, sample.index, names, copy=True)
        table.insert(len(names), "correction", notes, allow_duplicates=True)
        return table

    @property
    def exceptional(self) -> pd.DataFrame:
        """A row for each unit that is far from the frontier in the same way period after period.

        It has the `n_periods` that are, the `n_records` in all, and their `median_efficiency`.
        """
        units, panel = self._units, self._records.panel
        rows = np.flatnonzero(units["exceptional"])
        by_unit = units["efficiency"].iloc[rows].groupby(panel.unit[rows])
        firsts = rows[np.unique(panel.unit[rows], return_index=True)[1]]
        table = {
            "n_periods": by_unit.size().to_numpy(),
            "n_records": panel.lengths[firsts],
            "median_efficiency": by_unit.median().to_numpy(),
        }
        table_of_units = pd.DataFrame(table, panel.units[firsts])
        return table_of_units.query("n_periods > 1").sort_values(
            "median_efficiency", ascending=False, kind="stable"
        )

    @property
    def verdict(self) -> pd.Series[str]:
        """'inside', 'frontier', 'beyond', 'gross' or 'left out'."""
        return self._labelled(self._units)["verdict"]

    @property
    def efficiency(self) -> pd.Series[float]:
        """1 on the frontier, below 1 inside, above 1 beyond it."""
        return self._labelled(self._units)["efficiency"]

    @property
    def smooth_efficiency(self) -> pd.Series[float]:
        """The same against `smooth_frontier`, for each period or group. Fitted when first read."""
        return self._labelled(self._smooth)["smooth_efficiency"]

    @property
    def outliers(self) -> pd.Series[bool]:
        """True for the verdicts `beyond` and `gross`."""
        return self.verdict.isin(["beyond", "gross"]).rename("outlier")

    @property
    def gross(self) -> pd.Series[bool]:
        """True for the verdict `gross`."""
        return (self.verdict == "gross").rename("gross")

    @property
    def fitted(self) -> pd.Series[float] | pd.DataFrame:
        """The frontier at each unit: a Series, or with several outputs a column for each."""
        sample = self._records.sample
        values = self._units[["radial_score"]].to_numpy() * sample.y.values
        if values.shape[1] > 1:
            return sample.y.frame(values)
        return sample.series(values[:, 0], "frontier")

    @property
    def stability(self) -> pd.Series[float]:
        """The share of τ within 0.025 of the chosen one that put the unit on the same side."""
        return self._labelled(self._units)["stability"]

    @property
    def notes(self) -> pd.Series[str]:
        """What is special about how a unit was scored; empty for most."""
        return self._labelled(self._units)["note"]

    @property
    def profile(self) -> pd.DataFrame:
        """By τ: the likelihood, σ, the count beyond and the median efficiency of those within.

        A large sample has only the τ that the search tried, and most of them are not `exact`.
        """
        return self._profile.copy()

    @property
    def review(self) -> pd.DataFrame:
        """Every record, ranked by how much it deserves a look, with second opinions.

        `flagged` records have a `concern` and a `reason`: the findings, and then one record of each
        unit that is exceptional, implausibly far inside, or alone at the edge of the data.
        """
        return self._labelled(self._reviewed)

    @property
    def without_gross(self) -> pd.DataFrame:
        """The data, less the gross, the excluded and those left out."""
        return self._data_without(["gross", "left out"])

    @property
    def within_frontier(self) -> pd.DataFrame:
        """The data, less those and all the others beyond the frontier."""
        return self._data_without(["gross", "left out", "beyond"])

    def to_frame(self) -> pd.DataFrame:
        fitted = self.fitted
        frontier = fitted if isinstance(fitted, pd.Series) else fitted.add_prefix("frontier_")
        return pd.concat([self.verdict, self.efficiency, frontier], axis=1)

    def tables(self) -> dict[str, pd.DataFrame]:
        tables = {"findings": self.findings, "review": self.review, "profile": self.profile}
        if len(exceptional := self.exceptional):
            tables["exceptional"] = exceptional
        return super().tables() | tables

    def frontier_view(self) -> FrontierView:
        """Every record against its own frontier, with those to check."""
        records, scores = self._records, self._units["radial_score"].to_numpy()
        x, y = (
            replace(it, index=records.panel.labels) for it in (records.sample.x, records.sample.y)
        )
        scores, flagged = np.where(scores > 0, scores, np.nan), self._findings.index.tolist()
        verdicts = self._standing.to_numpy(str)
        return FrontierView(Sample(x, y), y, scores, verdicts, None, flagged=flagged)

    def headings(self) -> dict[str, str]:
        return super().headings() | screening_tables.HEADINGS

    def listings(self) -> list[Listing]:
        review = self._reviewed
        opinions = self._labelled(review[review["flagged"]])
        opinions = opinions.drop(columns=["rank", "flagged", "concern"])
        return [
            Listing(*screening_tables.EXCEPTIONAL, self.exceptional),
            Listing(*screening_tables.OPINIONS, opinions),
        ]

    def unit_details(self) -> UnitDetails:
        records, review, data = self._records, self._reviewed, self._records.sample.frame()
        doubts = review[review["flagged"] & (review["concern"] != "finding")]
        unnamed = doubts["reason"][doubts["concern"] != "exceptional"]
        labels = records.panel.labels[unnamed.index]
        items = [f"{unit_name(labels, row)}: {why}" for row, why in enumerate(unnamed)]
        checks = Checks(
            findings=self._to_settle(list(data.columns)),
            doubts=doubts["reason"],
            remarks=wording.second_opinions(items),
            kept=records.kept,
            excluded=records.excluded,
        )
        verdicts = self._standing.to_numpy(str)
        return UnitDetails(data, panel=records.panel, verdicts=verdicts, checks=checks)

    def _to_settle(self, names: list[str]) -> pd.DataFrame:
        """The findings, as `Checks` describes them."""
        typed, suggested, rows = self._records.values, self._suggested, []
        for row, it in zip(self._findings.index, self._findings.itertuples(), strict=True):
            pairs = zip(names, typed[row].tolist(), suggested[row].tolist(), strict=True)
            changes = {name: new for name, old, new in pairs if old != new}
            shared = [name for name in names if f", {name}, " in f", {it.other_columns}, "]
            cells = names if pd.isna(it.column) else [str(it.column), *shared]
            expected = {} if pd.isna(it.expected) else {it.column: it.expected}
            text = wording.fault(it).capitalize() if pd.isna(it.column) else wording.fault(it)
            rows.append((text, it.probability, cells, expected, changes))
        columns = ["text", "probability", "cells", "expected", "suggested"]
        return pd.DataFrame(rows, self._findings.index, columns)

    def charts(self) -> Iterator[Chart]:
        """The frontier and its slices, and the likelihood at each τ."""
        yield from super().charts()
        yield diagnostics.profile(self._profile, self.tau)

    def paragraphs(self) -> list[Paragraph]:
        records, exceptional, labels = self._records, self.exceptional, self._records.panel.labels
        noun = "record" if labels.nlevels > 1 or labels.has_duplicates else "unit"
        screened = int((~records.excluded).sum())
        return [
            wording.findings(self._findings, lambda row: unit_name(labels, row), screened, noun),
            *wording.exceptional(exceptional, lambda row: unit_name(exceptional.index, row)),
            *wording.checked(int(records.excluded.sum()), int(records.kept.sum())),
            *wording.frontier(self._standing, self._units["efficiency"], self.settings.cost, noun),
            *self._remarks(),
            *wording.tau(
                self.tau, self._profile, self.settings.rule, self.settings.loss, self.settings.taus
            ),
            *wording.approximation(self.gap, self.unsettled),
        ]

    @property
    def _standing(self) -> pd.Series[str]:
        """The verdicts as summaries and plots count them, with 'excluded' and 'no score' apart."""
        verdicts = self._units["verdict"]
        return verdicts.mask(self._records.excluded, "excluded").mask(
            verdicts == "left out", "no score"
        )

    @cached_property
    def _reviewed(self) -> pd.DataFrame:
        table = self._units[["verdict", "efficiency", "stability"]].join(self._review, how="right")
        outputs, cost = self._records.sample.y.names, self.settings.cost
        table["reason"] = wording.reasons(table, self._findings, outputs, cost)
        return table

    def _labelled(self, table: pd.DataFrame) -> pd.DataFrame:
        return table.set_axis(self._records.sample.index[table.index]).copy()

    def _data_without(self, verdicts: list[str]) -> pd.DataFrame:
        wanted = ~self._units["verdict"].isin(verdicts).to_numpy() & ~self._records.excluded
        return self._records.sample.take(wanted).frame()
