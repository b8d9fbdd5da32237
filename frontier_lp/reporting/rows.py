"""The report's table of units: the user's data beside the results."""

from dataclasses import dataclass, field, replace
from typing import cast

import numpy as np
import pandas as pd

from frontier_lp.arrays import Bools, Ints
from frontier_lp.results import UnitDetails

# The page is about 15 bytes a cell. A larger one would be slow to open, and too large to send.
MOST_CELLS = 3_000_000
_FLAGGED_VERDICTS = ("gross", "unscored", "left out")
_FLAGS = ("influential", "super_efficient", "removed", "set_aside")


@dataclass(frozen=True, eq=False)
class Rows:
    """`data`, `results` and `others` have a row for each label. `others` are unused columns.

    `place` is the position here of each row of the result's own table, or -1 if it was cut.
    Rows with the same `unit` number are one unit's history, in the order of their `period`.
    """

    labels: pd.Index
    data: pd.DataFrame
    results: pd.DataFrame
    place: Ints
    unit: Ints | None = None
    period: Ints | None = None
    file_rows: Ints | None = None
    others: pd.DataFrame = field(default_factory=pd.DataFrame)

    @classmethod
    def of(cls, results: pd.DataFrame, details: UnitDetails) -> Rows:
        """For a result by itself, with no file behind it."""
        data = results.iloc[:, :0] if details.data is None else details.data
        rows, panel = cls(results.index, data, results, np.arange(len(results))), details.panel
        if panel is None:
            return rows
        rows = replace(rows, labels=panel.labels)
        return replace(rows, unit=panel.unit, period=panel.period) if panel.has_time else rows

    def __len__(self) -> int:
        return len(self.labels)

    def find(self, labels: pd.Index, own: pd.Index) -> Ints:
        """The positions of `labels`, or -1. They may be the result's `own`, or ours."""
        if len(own) == len(self.place) and labels.equals(own):
            return self.place
        everyone = np.arange(len(self))
        known = [(own, self.place)] * (len(own) == len(self.place)) + [(self.labels, everyone)]
        for index, positions in known:
            if index.is_unique and index.nlevels == labels.nlevels:
                return np.append(positions, -1)[index.get_indexer(labels)]
        return np.full(len(labels), -1)

    def last_of(self, units: pd.Index) -> Ints:
        """The position of each unit's last row, or -1. Their labels lack the period."""
        known = cast(pd.MultiIndex, self.labels).droplevel(-1)
        last = np.flatnonzero(~known.duplicated(keep="last"))
        return np.append(last, -1)[known[last].get_indexer(units)]

    def flagged(self, details: UnitDetails) -> Bools:
        """The rows that a reader should not miss."""
        flagged = np.zeros(len(self), np.bool_)
        if "verdict" in self.results:
            flagged |= self.results["verdict"].isin(_FLAGGED_VERDICTS).to_numpy()
        if "efficiency" in self.results and self.results["efficiency"].notna().any():
            flagged |= self.results["efficiency"].isna().to_numpy()
        for name in self.results.columns.intersection(list(_FLAGS)):
            flagged |= self.results[name].isin([True]).to_numpy()
        if details.verdicts is not None:
            flagged[self.place[details.verdicts == "excluded"]] = True
        if checks := details.checks:
            listed = [*checks.findings.index, *checks.doubts.index]
            flagged[self.place[listed]] = True
            flagged[self.place[checks.kept]] = True
        return flagged

    def fitting(self, needed: Bools, wanted: Bools) -> Bools:
        """The rows that the page has room for: all `needed`, those `wanted`, and the first."""
        width = sum(it.shape[1] for it in (self.data, self.results, self.others)) + 1
        order = np.lexsort([~wanted, ~needed])
        fitting = needed.copy()
        fitting[order[: MOST_CELLS // width]] = True
        return fitting

    def take(self, rows: Bools) -> Rows:
        def of(column: Ints | None) -> Ints | None:
            return None if column is None else column[rows]

        place = np.where(rows, np.cumsum(rows) - 1, -1)[self.place]
        others = self.others[rows] if self.others.shape[1] else self.others
        tables = self.labels[rows], self.data[rows], self.results[rows]
        return Rows(*tables, place, of(self.unit), of(self.period), of(self.file_rows), others)
