"""Tables as an Excel workbook. A user's text stays text in it.

XlsxWriter makes the workbook, with its headings, styles and comments. It takes several times as
long over each cell as the rest of a command does, so the rows are made a column at a time here.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from io import BytesIO
from itertools import product
from numbers import Real
from typing import Any
from unicodedata import east_asian_width
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pandas as pd

from frontier_lp.files.export import spelt

_SHEET_ROWS, _SHEET_COLUMNS = 1_048_575, 16_384  # Excel's limits, less the header row
_LONGEST_TEXT = 32_767
_MOST_COMMENTS = 2_000  # on a sheet; more make Excel slow to open it, and cells are still coloured
# Characters that XML cannot hold, and text that Excel would take for the escape of one.
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9a-fA-F]{4}_)")
_SUSPECT = {"bg_color": "#FFD9B3", "bold": True}
_HEADING = {"bold": True, "bottom": 1}
_OVER_NUMBERS = {"align": "right", "indent": 2}  # the indent clears the filter's button
_WIDEST = 60  # digits; a wider column would push the others off the screen


@dataclass(frozen=True)
class Mark:
    """A cell to colour, by its position in its table, and the comment on it."""

    row: int
    column: int
    comment: str


def as_excel(
    tables: Mapping[str, pd.DataFrame],
    summary: str,
    marks: Mapping[str, Sequence[Mark]] | None = None,
) -> bytes:
    """A workbook with a sheet for each table, or several if it needs them, and the summary."""
    from xlsxwriter import Workbook

    tables = {**tables, "summary": pd.DataFrame({"summary": summary.splitlines()})}
    shell, bodies = BytesIO(), []
    with Workbook(shell, {"in_memory": True}) as book:
        headings = book.add_format(_HEADING), book.add_format(_HEADING | _OVER_NUMBERS)
        suspect, date = book.add_format(_SUSPECT), book.add_format({"num_format": "yyyy-mm-dd"})
        for name, table in tables.items():
            rows, columns = (max(size, 1) for size in table.shape)
            corners = product(range(0, rows, _SHEET_ROWS), range(0, columns, _SHEET_COLUMNS))
            for number, (top, left) in enumerate(corners, 1):
                part = table.iloc[top:, left:].iloc[:_SHEET_ROWS, :_SHEET_COLUMNS]
                mine = [
                    Mark(it.row - top, it.column - left, it.comment)
                    for it in (marks or {}).get(name, ())
                    if 0 <= it.row - top < _SHEET_ROWS and 0 <= it.column - left < _SHEET_COLUMNS
                ]
                sheet = book.add_worksheet(f"{name} {number}" if number > 1 else name)
                _lay_out(sheet, part, mine, headings)
                bodies.append((part, mine))
        styles = suspect._get_xf_index(), date._get_xf_index()

    file = BytesIO()
    sheets = {f"xl/worksheets/sheet{number}.xml": it for number, it in enumerate(bodies, 1)}
    with ZipFile(shell) as source, ZipFile(file, "w") as target:
        for entry in source.infolist():
            content = source.read(entry)
            if entry.filename in sheets:
                content = _filled(content.decode(), *sheets[entry.filename], *styles).encode()
            target.writestr(entry, content, ZIP_DEFLATED, compresslevel=1)
    return file.getvalue()


def _lay_out(sheet: Any, table: pd.DataFrame, marks: Sequence[Mark], headings: Any) -> None:
    sheet.freeze_panes(1, 0)
    for place, name in enumerate(map(str, table.columns)):
        column = table.iloc[:, place]
        cells = [] if column.dtype.kind in "iuf" else column.dropna().tolist()
        texts = {it for it in cells if isinstance(it, str)} - {""}
        numeric = column.dtype.kind in "iuf" or (column.dtype == object and not texts)
        sheet.write_string(0, place, name, headings[numeric])
        width = max(_width(name) + 4, 12, *map(_width, texts))
        sheet.set_column(place, place, min(width, _WIDEST))
    if table.shape[1] > 1:
        sheet.autofilter(0, 0, len(table), table.shape[1] - 1)
    for mark in marks[:_MOST_COMMENTS]:
        sheet.write_comment(mark.row + 1, mark.column, mark.comment, {"x_scale": 2})


def _width(text: str) -> float:
    """In digits, as a column's is. Capitals are wider, and East Asian characters twice as wide."""
    wide = 0 if text.isascii() else sum(east_asian_width(it) in "WF" for it in text[:_WIDEST])
    return len(text) * (1.35 if text.isupper() else 1.1) + wide + 1


def _filled(sheet: str, table: pd.DataFrame, marks: Sequence[Mark], suspect: int, date: int) -> str:
    """The sheet's XML, with the table's rows after its first."""
    from xlsxwriter.utility import xl_col_to_name

    letters = [xl_col_to_name(place) for place in range(table.shape[1])]
    if not letters:
        return sheet
    columns = [_cells(column, date) for _, column in table.items()]
    for mark in marks:
        cell = columns[mark.column][mark.row]
        if not cell.startswith(" s="):
            columns[mark.column][mark.row] = f' s="{suspect}"{cell}'
    cells = "".join(f'<c r="{it}{{0}}"{{{place}}}' for place, it in enumerate(letters, 1))
    numbers = map(str, range(2, len(table) + 2))
    rows = "".join(map(f'<row r="{{0}}">{cells}</row>'.format, numbers, *columns, strict=True))
    head = sheet[: sheet.index("</row>")]
    head = re.sub(
        '<dimension ref="[^"]*"', f'<dimension ref="A1:{letters[-1]}{len(table) + 1}"', head
    )
    return f"{head}</row>{rows}{sheet[sheet.index('</sheetData>') :]}"


def _cells(column: pd.Series[Any], date_style: int) -> list[str]:
    """What follows the reference in each cell's XML."""
    if column.dtype.kind in "iuf" and not np.isinf(column.astype(float)).any():
        return [f"><v>{text}</v></c>" if text else "/>" for text in spelt(column)]
    values = column.astype(object).where(column.notna(), "").tolist()
    texts = {it: _text(it) for it in {it for it in values if isinstance(it, str)}}
    return [texts[it] if isinstance(it, str) else _other(it, date_style) for it in values]


def _other(value: Any, date_style: int) -> str:
    if isinstance(value, bool | np.bool_):
        return f' t="b"><v>{int(value)}</v></c>'
    if isinstance(value, Real) and np.isfinite(float(value)):
        return f"><v>{value}</v></c>"
    if isinstance(value, pd.Timestamp) and value.year > 1900 and value.tz is None:
        days = (value - pd.Timestamp("1899-12-30")) / pd.Timedelta(days=1)
        return f' s="{date_style}"><v>{days}</v></c>'
    return _text(str(value))


def _text(text: str) -> str:
    written = _UNWRITABLE.sub(
        lambda it: f"_x{ord(it[0]):04X}_", escape(text[:_LONGEST_TEXT], quote=False)
    )
    return f' t="inlineStr"><is><t xml:space="preserve">{written}</t></is></c>' if text else "/>"
