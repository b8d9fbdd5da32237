"""What --by, --time, --keep and --exclude mean, in every command that has them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from frontier_lp.arrays import Bools, Ints
from frontier_lp.cli.dataset import Dataset, open_sample
from frontier_lp.cli.lists import listed
from frontier_lp.cli.options import Files
from frontier_lp.data.columns import unit_name
from frontier_lp.data.panel import MIN_UNITS, Panel, as_panel
from frontier_lp.data.period_levels import require_poolable
from frontier_lp.data.sample import as_sample
from frontier_lp.errors import DataError
from frontier_lp.wording import screening as wording
from frontier_lp.wording.text import Paragraph, counted, first_of


class Part(NamedTuple):
    """Rows that are analysed together. `name` holds their group and period, under its column."""

    name: dict[str, str]
    rows: Ints

    def __str__(self) -> str:
        return ", ".join(f"{column} {label}" for column, label in self.name.items())

    def split(self, excluded: Bools) -> tuple[Part, Part]:
        """The rows that shape the frontier, and the `excluded`."""
        out = excluded[self.rows]
        return Part(self.name, self.rows[~out]), Part(self.name, self.rows[out])


@dataclass(frozen=True, eq=False)
class Records:
    """The rows in use, with each one's unit, period and group, and what the user has checked."""

    dataset: Dataset
    x: pd.DataFrame
    y: pd.DataFrame
    by: str | None
    kept: Bools
    excluded: Bools

    @cached_property
    def panel(self) -> Panel:
        """On the file's row numbers, so that a refusal names those."""
        units = self.dataset.names.units[self.dataset.used]
        times = self.history().get("time")
        return as_panel(units.index, units, None if times is None else times.set_axis(units.index))

    def columns(self, typed: list[str] | None) -> list[str]:
        """Those that an option names, as the file spells them."""
        return self.dataset.table.names(listed(typed))

    def sides(self, part: Part) -> tuple[pd.DataFrame, pd.DataFrame]:
        return self.x.iloc[part.rows], self.y.iloc[part.rows]

    def history(self, rows: Ints | slice = slice(None)) -> dict[str, Any]:
        """The `unit=` and any `time=` of these rows."""
        dataset, time = self.dataset, self.dataset.files.time
        found: dict[str, Any] = {"unit": dataset.names.units[dataset.used].set_axis(self.x.index)}
        found |= {"time": dataset.select([time]).iloc[:, 0]} if time else {}
        return {name: labels.iloc[rows] for name, labels in found.items()}

    def labels(self, which: Bools, rows: Ints | slice = slice(None)) -> pd.Index:
        """Of `which` among these rows, as `keep=` and `exclude=` take them."""
        return self.x.index[rows][which[rows]]

    def has_several_periods(self, part: Part) -> bool:
        return bool(self.dataset.files.time and np.ptp(self.panel.period[part.rows]))

    def groups(self) -> list[Part]:
        if self.by is None:
            return [Part({}, np.arange(len(self.x)))]
        labels = self.dataset.select([self.by])[self.by]
        found = labels.groupby(labels.to_numpy(), sort=False).indices
        return [Part({self.by: str(label)}, np.asarray(rows)) for label, rows in found.items()]

    def frontiers(self, pool: bool) -> tuple[list[Part], list[Paragraph]]:
        """The rows of each frontier, and the sentences that say how periods share them.

        Periods that cannot share one are refused.
        """
        parts, said, variables = [], {}, self.x.shape[1] + self.y.shape[1]
        for group in self.groups():
            panel = self.panel.take(group.rows)
            numbers = panel.frontier_of_row(~self.excluded[group.rows], variables, pool)
            periods = panel.periods_by_frontier(numbers)
            if len(periods) < len(np.unique(panel.period)):
                out = self.excluded[group.rows]
                require_poolable(as_sample(*self.sides(group), spared=out), panel, numbers, ~out)
            said[str(group)] = wording.periods(periods, pool, histories=True)
            for number, shared in zip(np.unique(numbers), periods, strict=True):
                span = " to ".join(dict.fromkeys(map(str, [shared[0], shared[-1]])))
                period = {str(panel.periods.name): span} if len(panel.periods) > 1 else {}
                parts.append(Part(group.name | period, group.rows[numbers == number]))
        parts = parts if len(parts) > 1 else [Part({}, parts[0].rows)]
        first, *others = said.values()
        if all(each == first for each in others):
            return parts, first
        return parts, [replace(it, text=f"{name}: {it.text}") for name in said for it in said[name]]

    def without_small_groups(self) -> Records:
        """These records, less the groups that are too small to have a frontier."""
        small = np.zeros(len(self.x), np.bool_)
        for group in self.groups() if self.by else ():
            small[group.rows] = (~self.excluded[group.rows]).sum() < MIN_UNITS
        if small.all():
            raise DataError(
                f"Too few units: no group by {self.by} has the {MIN_UNITS} that a frontier needs. "
                "Merge some groups, or run without --by."
            )
        if self.excluded.all():
            raise DataError("Every row is excluded, so there is no frontier. Exclude fewer.")
        left_out = self.dataset.left_out
        left_out.iloc[np.flatnonzero(self.dataset.used)[small]] = wording.small_group(MIN_UNITS)
        rest = self.x[~small], self.y[~small], self.by, self.kept[~small], self.excluded[~small]
        return Records(self.dataset, *rest)

    def remarks(self) -> list[Paragraph]:
        found = []
        if self.by:
            groups, table = counted(len(self.groups()), "group"), self.dataset.table.frame
            text = f"Each of {groups} by {self.by} is scored apart, so scores compare within it."
            found.append(Paragraph(text))
            small = table[self.by][self.dataset.left_out == wording.small_group(MIN_UNITS)].unique()
            if len(small):
                text = f"Not scored, with under {MIN_UNITS} units:"
                found.append(Paragraph(text, first_of([*map(str, small)])))
        if names := self.names(self.excluded):
            found.append(Paragraph("Excluded, so that they shape no frontier:", names))
        return found

    def names(self, which: Bools) -> list[str]:
        """The first few of these rows, for a summary."""
        return first_of([unit_name(self.x.index, row) for row in np.flatnonzero(which).tolist()])


def open_records(
    files: Files,
    inputs: list[str],
    outputs: list[str],
    *,
    by: str | None,
    time: str | None,
    keep: list[str] | None = None,
    exclude: list[str] | None,
    categories: Sequence[str] = (),
    terms: Sequence[str] = (),
    numbers: Sequence[str] = (),
) -> Records:
    """`categories`, `terms` and `numbers` are further columns that the command will use."""
    files = replace(files, time=time, exclude=exclude)
    categories = [*categories, by] if by else categories
    dataset, x, y = open_sample(files, inputs, outputs, categories, terms, numbers)
    kept, excluded = (
        dataset.names.called(names, option)[dataset.used]
        for names, option in ((keep, "--keep"), (exclude, "--exclude"))
    )
    records = Records(dataset, x, y, by and dataset.table.name(by), kept, excluded)
    if both := records.names(kept & excluded):
        raise DataError(f"{both[0]} is both kept and excluded. Choose one.")
    if time:
        _ = records.panel  # refuses two records of one unit and period
    return records
