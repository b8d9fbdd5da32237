"""Numbers as people write them: 1,234.5 or 1.234,5 or € 1 234,50, and marks for none at all."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from frontier_lp.arrays import Bools, Floats
from frontier_lp.files.grid import Stored

type Mark = Literal[".", ","]

_MISSING = {"", "?", "-", "–", "—", ".", "..", "...", "…", ":", "na", "n/a", "n.a.", "n.a", "#n/a"}
_MISSING |= {"nan", "null", "none", "missing", "<na>", "#null!", "\\n"}
_MISSING |= {"#div/0!", "#value!", "#ref!", "#num!", "#name?"}  # as a workbook's error cells are
_SYMBOLS = re.compile("[$€£¥₹%]")
_CELLS_PREVIEWED = 5  # spares reading a whole column of names as numbers
_SPACES = r"\s'’"


def _pattern(decimal: str, group: str) -> re.Pattern[str]:
    western = rf"[1-9]\d{{0,2}}(?:[{group}{_SPACES}]\d{{3}})+"
    indian = rf"[1-9]\d?(?:[{group}]\d\d)+[{group}]\d{{3}}"
    digits = rf"(?:\d+|{western}|{indian})(?:[{decimal}]\d*)?|[{decimal}]\d+"
    return re.compile(rf"[-+]?(?:{digits})(?:[eE][-+]?\d+)?")


_NUMBER = {".": _pattern(".", ","), ",": _pattern(",", ".")}
_TO_ASCII = str.maketrans("−－．，", "--.,")
_TO_PLAIN = {
    ".": str.maketrans("", "", ",'’"),
    ",": str.maketrans(",", ".", ".'’"),
}
_PLAIN_COLUMN = re.compile(r"(?:-?\d++(?:\.\d++)?+(?:[eE][-+]?\d++)?+\n)*+")
_UNMISTAKABLE_POINT = re.compile(r"\.(?!\d{3}\n)|\d{4}\.|^-?0\.", re.MULTILINE)


@dataclass(frozen=True, eq=False)
class Reading:
    """A column's `values` under each decimal mark that fits it best; NaN where a cell is none."""

    values: dict[Mark, Floats]
    missing: Bools

    @property
    def mark(self) -> Mark | None:
        """The decimal mark that the column proves, if it is all numbers."""
        return next(iter(self.values)) if len(self.values) == 1 and self.numeric else None

    @property
    def unread(self) -> Bools:
        """The cells that hold neither a number nor a mark for a missing one."""
        return np.asarray(np.isnan(next(iter(self.values.values()))) & ~self.missing)

    @property
    def numeric(self) -> bool:
        return not (self.unread.any() or self.missing.all())

    @property
    def doubtful(self) -> Bools:
        """The cells, like 1,234, whose value depends on the mark."""
        readings = list(self.values.values())
        first, last = readings[0], readings[-1]
        return np.asarray((first < last) | (first > last))

    def take(self, rows: Bools) -> Reading:
        return Reading({mark: it[rows] for mark, it in self.values.items()}, self.missing[rows])


def read_numbers(cells: Sequence[str], decimal: Mark | None = None) -> Reading:
    joined = "\n".join([*cells, ""])
    if decimal != "," and _PLAIN_COLUMN.fullmatch(joined) and joined.count("\n") == len(cells):
        values, missing = np.array(cells, dtype=np.float64), np.zeros(len(cells), np.bool_)
        typed = typed_cells(cells)
        joined = joined if typed is cells else "\n".join([*typed, ""])
        if "." not in joined:
            return Reading({".": values, ",": values}, missing)
        if decimal or _UNMISTAKABLE_POINT.search(joined):
            return Reading({".": values}, missing)
    missing = np.array(list(map(is_missing, cells)), np.bool_)
    symbol = _common_symbol([cell for cell, gap in zip(cells, missing, strict=True) if not gap])
    marks: list[Mark] = [decimal] if decimal else [".", ","]
    readings = {mark: np.array([_value(cell, mark, symbol) for cell in cells]) for mark in marks}
    fewest = min(np.isnan(values).sum() for values in readings.values())
    best = {mark: values for mark, values in readings.items() if np.isnan(values).sum() == fewest}
    return Reading(best, missing)


def is_text(cells: Sequence[str]) -> bool:
    """Whether the first cells already show that a column is not all numbers."""
    return not all(is_number(cell) or is_missing(cell) for cell in cells[:_CELLS_PREVIEWED])


def typed_cells(cells: Sequence[str]) -> Sequence[str]:
    """The cells that the file holds as text. Only they show which decimal mark its author uses."""
    if Stored not in set(map(type, cells)):
        return cells
    return [cell for cell in cells if not isinstance(cell, Stored)]


def is_missing(cell: str) -> bool:
    return cell.strip().casefold() in _MISSING


def is_number(cell: str) -> bool:
    """Whether the cell is a number under either decimal mark."""
    text = _bare(_SYMBOLS.sub("", cell))
    return bool(_NUMBER["."].fullmatch(text) or _NUMBER[","].fullmatch(text))


def _common_symbol(cells: list[str]) -> str:
    """The column's one currency sign, or a percent sign that every cell has."""
    symbols = _SYMBOLS.findall("".join(cells))
    if len(set(symbols)) != 1 or (symbols[0] == "%" and len(symbols) != len(cells)):
        return ""
    return str(symbols[0])


def _bare(cell: str) -> str:
    """The cell with ASCII signs, and with a minus for an accountant's brackets."""
    text = cell.translate(_TO_ASCII).strip()
    return f"-{text[1:-1].strip()}" if text.startswith("(") and text.endswith(")") else text


def _value(cell: str, mark: Mark, symbol: str) -> float:
    if isinstance(cell, Stored):
        return float(cell)
    text = _bare(cell.replace(symbol, ""))
    if not _NUMBER[mark].fullmatch(text):
        return np.nan
    return float("".join(text.translate(_TO_PLAIN[mark]).split())) / (100 if symbol == "%" else 1)
