"""The decisions file: which records proved right, which wrong, and which cells were corrected."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from hashlib import sha256
from math import isclose, isnan, nan
from pathlib import Path

import numpy as np
import pandas as pd

from frontier_lp.data.columns import Data, from_any_frame
from frontier_lp.data.panel import as_panel
from frontier_lp.errors import DataError
from frontier_lp.files.decimal_mark import decimal_marks
from frontier_lp.files.export import defused
from frontier_lp.files.formats.select import grid_of, read_bytes
from frontier_lp.files.grid import folded
from frontier_lp.files.header import ROWS_SEARCHED
from frontier_lp.files.notation import read_numbers
from frontier_lp.options import checked
from frontier_lp.wording.text import first_of

_REQUIRED, _OPTIONAL = ("record", "decision"), ("column", "observed", "value", "note")
_SAME = 1e-8  # a spreadsheet that saves the file again may keep only ten digits


@dataclass(frozen=True)
class _Line:
    number: int
    record: str
    decision: str
    column: str
    observed: float
    value: float
    note: str


@dataclass
class Decision:
    """About one record. `verdict` is 'right', 'wrong' or empty; `changes` hold (before, after)."""

    verdict: str = ""
    changes: dict[str, tuple[float, float]] = field(default_factory=dict)
    note: str = ""


@dataclass(frozen=True)
class Decisions:
    """By the position of the row in the table that they were matched with."""

    by_row: dict[int, Decision]
    checksum: str = ""

    def rows(self, verdict: str) -> list[int]:
        return sorted(row for row, it in self.by_row.items() if it.verdict == verdict)

    def applied_to(self, table: pd.DataFrame) -> pd.DataFrame:
        """A copy of the table with the corrections made."""
        corrected, names = table.copy(), list(map(str, table.columns))
        for row, decision in self.by_row.items():
            for name, (_, value) in decision.changes.items():
                place = names.index(name)
                if corrected.dtypes.iloc[place].kind != "f" and value % 1:
                    corrected.isetitem(place, pd.to_numeric(corrected.iloc[:, place]).astype(float))  # type: ignore[arg-type]
                corrected.iloc[row, place] = value
        return corrected


@checked
def apply_decisions(
    path: str | Path, data: Data, *, unit: Data | None = None, time: Data | None = None
) -> tuple[pd.DataFrame, pd.Index, pd.Index]:
    """Match the decisions file that a screening's report gave back with the table that it is about.

    Parameters
    ----------
    path : str or Path
        The decisions file.
    data : DataFrame
        The table that was screened, with its inputs and outputs. It is not changed.
    unit, time : array-like, optional
        As they were given to `screen`.

    Returns
    -------
    corrected : DataFrame
        A copy of `data` with the corrections made.
    keep, exclude : Index
        The records marked right, and those marked wrong, to pass to `screen`.

    Raises
    ------
    DataError
        If the file names a record or a column that the table lacks, or a cell holds something else
        than when it was checked.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> import pandas as pd
    >>> import frontier_lp as flp
    >>> farms = pd.DataFrame({"land": [2, 3, 4], "milk": [20, 310, 39]}, ["A", "B", "C"])
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "decisions.csv")
    ...     _ = path.write_text(
    ...         "record,decision,column,observed,value\\nB,corrected,milk,310,31\\nC,wrong,,,\\n"
    ...     )
    ...     corrected, keep, exclude = flp.apply_decisions(path, farms)
    >>> corrected["milk"].tolist(), list(keep), list(exclude)
    ([20, 31, 39], [], ['C'])
    """
    table = from_any_frame(data)
    if not isinstance(table, pd.DataFrame):
        raise DataError("data must be a table, with the inputs and outputs under their names.")
    labels = as_panel(table.index, unit, time).labels
    decisions = read_decisions(Path(path), table, labels)
    keep, exclude = (labels[decisions.rows(verdict)] for verdict in ("right", "wrong"))
    return decisions.applied_to(table), keep, exclude


def label_texts(labels: pd.Index) -> list[str]:
    """One level of the rows' labels, as the report and the decisions file spell it."""
    return [str(label).removesuffix(" 00:00:00") for label in labels.tolist()]


def read_decisions(path: Path, table: pd.DataFrame, labels: pd.Index) -> Decisions:
    """Read the file, and refuse it unless every line fits the `table`, whose rows have `labels`."""
    content = read_bytes(path)
    levels = (label_texts(labels.get_level_values(it)) for it in range(labels.nlevels))
    rows_of = _positions(list(map("@".join, zip(*levels, strict=True))))
    columns_of = _positions(list(map(str, table.columns)))
    by_row: dict[int, Decision] = {}
    faults = []
    # Corrections come first, since a cell may already hold its corrected value.
    for line in sorted(_lines(path, content), key=lambda it: it.decision != "corrected"):
        rows, places = rows_of.get(line.record, []), columns_of.get(line.column, [])
        if len(rows) != 1:
            fault = f"the table has {len(rows) or 'no'} records called '{line.record}'"
        elif line.column and len(places) != 1:
            fault = f"the table has {len(places) or 'no'} columns called '{line.column}'"
        else:
            decision = by_row.setdefault(rows[0], Decision())
            name = str(table.columns[places[0]]) if line.column else ""
            fault = _add(decision, line, name)
            if name and not fault:
                fault = _mismatch(line, table.iloc[rows[0], places[0]], decision.changes.get(name))
        if fault:
            faults.append((line.number, fault))
    if faults:
        example = f" Records go by names such as '{next(iter(rows_of))}'." * (not by_row)
        listing = first_of([f"row {number}: {fault}" for number, fault in sorted(faults)])
        raise DataError(
            "\n  ".join([f"The decisions in {path.name} do not match the table:", *listing])
            + f"\nUse the table and the id that the report was made from, or mend or delete those "
            f"rows of {path.name}.{example}"
        )
    return Decisions(by_row, sha256(content).hexdigest())


def _positions(names: list[str]) -> dict[str, list[int]]:
    """Where each name stands. One that looks like a formula may have gained an apostrophe."""
    found: dict[str, list[int]] = {}
    for position, name in enumerate(names):
        found.setdefault(name.strip(), []).append(position)
    return found | {
        defused(name).strip(): at for name, at in found.items() if defused(name) not in found
    }


def _add(decision: Decision, line: _Line, column: str) -> str:
    """Take in the line. Return how it contradicts an earlier one, if it does."""
    decision.note = decision.note or line.note
    if line.decision == "corrected":
        if decision.changes.setdefault(column, (line.observed, line.value))[1] != line.value:
            return f"{column} of {line.record} is corrected twice, to different values"
    elif decision.verdict not in ("", line.decision):
        return f"{line.record} is marked both right and wrong"
    else:
        decision.verdict = line.decision
    return ""


def _mismatch(line: _Line, cell: object, change: tuple[float, float] | None) -> str:
    if isnan(line.observed):
        return ""
    held = pd.to_numeric(pd.Series([cell]), errors="coerce").astype(float).item()
    if any(isclose(held, each, rel_tol=_SAME) for each in (line.observed, *(change or ()))):
        return ""
    now = "no number" if isnan(held) else f"{held:.12g}"
    return f"{line.column} of {line.record} was {line.observed:.12g}, but the table holds {now}"


def _lines(path: Path, content: bytes) -> Iterator[_Line]:
    grid = grid_of(path, content, [], _REQUIRED, None, None)
    opening = [list(map(folded, row)) for row in grid.rows[:ROWS_SEARCHED]]
    header = next((row for row in opening if set(_REQUIRED) <= set(row)), None)
    if header is None:
        raise DataError(
            f"{path.name} is not a decisions file, which has the columns 'record' and 'decision'. "
            "Download one from a screening's report."
        )
    first = opening.index(header) + 1
    rows = [dict(zip(header, row, strict=False)) for row in grid.rows[first:]]
    cells = {name: [row.get(name, "") for row in rows] for name in (*_REQUIRED, *_OPTIONAL)}
    figures = [*cells["observed"], *cells["value"]]
    reading = read_numbers(figures)
    mark = decimal_marks({"": reading}, {"": figures}, [""], grid.delimiter)[""]
    numbers = np.where(reading.doubtful, nan, next(iter(reading.values.values())))
    observed, values = np.split(numbers if mark is None else reading.values[mark], 2)
    for place, row in enumerate(grid.rows[first:]):
        text = {name: column[place].strip() for name, column in cells.items()}
        bare = text["note"].removeprefix("'")
        note = bare if defused(bare) == text["note"] else text["note"]
        line = _Line(
            first + place + 1, text["record"], text["decision"].casefold(), text["column"],
            float(observed[place]), float(values[place]), note,
        )  # fmt: skip
        if any(cell.strip() for cell in row[len(header) :]):
            fault = "has more cells than there are columns. Is there a comma in a number?"
        else:
            fault = _fault_of(line, text)
        if fault:
            raise DataError(f"Row {line.number} of {path.name} {fault}")
        if line.decision:
            yield line


def _fault_of(line: _Line, text: dict[str, str]) -> str:
    """What is amiss in a line by itself. One with no decision yet is passed over."""
    for name, number in (("observed", line.observed), ("value", line.value)):
        if text[name] and not np.isfinite(number):
            return (
                f"has '{text[name]}' under {name}. Write a number, with a decimal point and no "
                "thousands separator."
            )
    if line.decision not in ("", "right", "wrong", "corrected"):
        return f"has the decision '{text['decision']}'. Write right, wrong or corrected."
    if line.decision != "corrected":
        return "has a value, which needs the decision 'corrected'." if text["value"] else ""
    missing = [name for name in ("column", "observed", "value") if not text[name]]
    return f"is a correction with nothing under {missing[0]}. Fill that in." if missing else ""
