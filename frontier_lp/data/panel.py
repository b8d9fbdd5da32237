"""Which unit and which period each row belongs to."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np
import pandas as pd

from frontier_lp.arrays import Bools, Ints
from frontier_lp.data.columns import Data, as_labels, unit_name
from frontier_lp.data.periods import in_time_order
from frontier_lp.errors import DataError

MIN_UNITS = 10  # of one frontier; with fewer, no τ of the screening's grid leaves a choice
_UNITS_PER_VARIABLE = 3  # the usual rule of thumb; with fewer, most units lie on the frontier


def enough_units(variables: int) -> int:
    """How many units a period needs to have a frontier of its own."""
    return max(MIN_UNITS, _UNITS_PER_VARIABLE * variables)


@dataclass(frozen=True, eq=False)
class Panel:
    """Units over periods, in any order and with any gaps. A cross-section has one period.

    `unit` numbers the units whose rows form a history, and `period` is a position in `periods`.
    `labels` name the rows: the unit's columns, then the period.
    """

    labels: pd.Index
    unit: Ints
    period: Ints
    periods: pd.Index

    def __len__(self) -> int:
        return len(self.unit)

    @property
    def has_time(self) -> bool:
        return self.periods.name is not None

    @property
    def lengths(self) -> Ints:
        """How many records each row's unit has."""
        return np.bincount(self.unit)[self.unit]

    @property
    def units(self) -> pd.Index:
        """The label of each row's unit."""
        return _without_time(self.labels) if self.has_time else self.labels

    def take(self, rows: Ints | Bools) -> Panel:
        """Some rows, with their units numbered afresh."""
        unit = np.unique(self.unit[rows], return_inverse=True)[1]
        return replace(self, labels=self.labels[rows], unit=unit, period=self.period[rows])

    def previous(self, among: Bools) -> Ints:
        """The row of each row's latest earlier record `among` these, across any gap, or -1."""
        order = np.lexsort([self.period, self.unit])
        latest = np.maximum.accumulate(np.where(among[order], np.arange(len(self)), -1))
        rows = np.r_[order, -1][np.r_[-1, latest[:-1]]][np.argsort(order)]
        return np.where(self.unit[rows] == self.unit, rows, -1)

    def frontier_of_row(self, eligible: Bools, variables: int, pool: bool) -> Ints:
        """Which frontier each row is scored against: its period's, if that has enough units.

        A small period joins the nearest large one. If most are small, all are pooled.
        """
        counts = np.bincount(self.period, eligible)
        large = np.flatnonzero(counts >= enough_units(variables))
        if pool or 2 * counts[large].sum() < counts.sum():
            return np.zeros(len(self), np.int64)
        nearest = np.abs(np.arange(len(counts))[:, None] - large).argmin(axis=1)
        return np.asarray(nearest[self.period])

    def periods_by_frontier(self, frontier_of_row: Ints) -> list[list[Any]]:
        """The periods that share each frontier."""
        return [
            self.periods[np.unique(self.period[frontier_of_row == frontier])].tolist()
            for frontier in np.unique(frontier_of_row)
        ]


def as_panel(index: pd.Index, unit: Data | None, time: Data | None) -> Panel:
    """Validate the labels of the rows of `index`, which names the units if `unit` does not."""
    units = index.to_frame() if unit is None else as_labels(unit, "unit", index)
    names = list(index.names if unit is None else units.columns)
    if time is None:
        labels = index if unit is None else _as_index(units, names)
        return Panel(labels, np.arange(len(index)), np.zeros(len(index), np.int64), pd.Index([0]))

    times = as_labels(time, "time", index)
    if times.shape[1] > 1:
        raise DataError("time must be one column, with the period of each row.")
    name, periods = times.columns[0], in_time_order(times.iloc[:, 0])
    # The period may be one of the columns of the id, as in an index of (farm, year).
    own = [place for place, each in enumerate(names) if each != name] or [0]
    units, names = units.iloc[:, own], [names[place] for place in own]
    labels = _as_index(pd.concat([units, times], axis=1), [*names, name])
    if labels.has_duplicates:
        second = int(labels.duplicated().argmax())
        first = int(labels.isin([labels[second]]).argmax())
        rows = index if index.is_unique else pd.RangeIndex(len(index), name="position")
        raise DataError(
            f"There are two records of {unit_name(labels[[first]], 0)}: "
            f"{unit_name(rows, first)} and {unit_name(rows, second)}. Delete one, or add the "
            "column that tells them apart to the unit's id."
        )
    codes = _without_time(labels).factorize()[0]
    return Panel(labels, codes, periods.get_indexer(pd.Index(times.iloc[:, 0])), periods)


def rows_called(names: Iterable[Hashable], option: str, index: pd.Index, panel: Panel) -> Bools:
    """The rows that `names` pick: units and (unit, period) pairs, or else labels of `index`."""
    wanted: list[Any] = [names] if isinstance(names, str | int) else list(names)
    rows = np.zeros(len(index), np.bool_)
    if not wanted:
        return rows
    if any(isinstance(name, bool | np.bool_) for name in wanted):
        raise DataError(f"{option} takes the labels of units, not a mask. Pass index[mask].")
    if isinstance(names, tuple) and names in set(panel.labels):
        wanted = [names]
    wanted = [
        (*it[0], it[1]) if isinstance(it, tuple) and isinstance(it[0], tuple) else it
        for it in wanted
    ]
    # A number can be both a unit and a row's label. It is a unit unless some name cannot be one,
    # or the names are an Index of rows.
    kinds = [panel.units, panel.labels]
    of_rows = isinstance(names, pd.Index) and names.names == index.names
    if of_rows or (set(wanted).difference(*kinds) and set(wanted) <= set(index)):
        kinds = [index]
    for labels in kinds:
        found = set(wanted).intersection(labels)
        rows |= np.array([label in found for label in labels])
        wanted = [name for name in wanted if name not in found]
    if wanted:
        raise DataError(f"There is no unit {wanted[0]!r} to {option}. Give its label exactly.")
    return rows


def _without_time(labels: pd.Index) -> pd.Index:
    return cast(pd.MultiIndex, labels).droplevel(-1)


def _as_index(columns: pd.DataFrame, names: list[Any]) -> pd.Index:
    if columns.shape[1] == 1:
        return cast(pd.Index, pd.Index(columns.iloc[:, 0], name=names[0]))
    return pd.MultiIndex.from_frame(columns, names=names)
