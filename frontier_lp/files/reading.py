"""`read_table`: a spreadsheet, however it was saved, as a DataFrame."""

import re
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from hashlib import sha256
from itertools import compress
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from frontier_lp.arrays import Floats
from frontier_lp.data.columns import cell_error
from frontier_lp.errors import DataError
from frontier_lp.files.decimal_mark import decimal_marks
from frontier_lp.files.formats.select import grid_of, read_bytes
from frontier_lp.files.grid import Stored, StoredDate, folded
from frontier_lp.files.layout import Layout, find_table
from frontier_lp.files.notation import Mark, Reading, is_text, read_numbers, typed_cells
from frontier_lp.files.summary_rows.removal import summary_rows
from frontier_lp.options import checked
from frontier_lp.wording.text import Paragraph, as_text, option

NOT_A_NUMBER = (
    "Type a number, with the decimal mark that the rest of its column has, or leave the cell empty."
)
# Codes that only look like numbers: 007, 01.41, +4930123, or more digits than a float keeps.
_CODE = re.compile(r"\n *(?:0\d[\d.,]*|\+\d{7,}|\d{16,}) *\n")
_PLAIN = re.compile(r" *-?\d*(?:\.0|\.\d*[1-9])? *")
_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,10}")  # a spreadsheet shows a longer one with an exponent
_NAMES_LISTED = 30  # in a message; more would bury its point


@dataclass(frozen=True, eq=False)
class ParsedFile:
    """A file's data on the file's own row numbers, and what a report must say about the file."""

    frame: pd.DataFrame
    checksum: str
    sheet: str | None
    words: pd.DataFrame  # the text that stands where a number should; NaN in `frame`
    on_form: list[Paragraph]  # remarks on the encoding and the layout
    on_summaries: list[Paragraph]
    texts: Mapping[str, Sequence[str]]  # the cells of the columns that stay text in `frame`
    typeless: bool  # as a text file is, which stores a number as it does any other cell

    def stored_values(self, name: str) -> dict[str, object]:
        """The numbers and dates that the file holds in a column read as text, by their text."""
        cells = self.texts.get(name, ())
        if self.typeless:
            texts = {cell.strip() for cell in cells} - {""}
            return {it: int(it) for it in texts} if all(map(_WHOLE.fullmatch, texts)) else {}
        values: dict[str, object] = {}
        for kind, text in {(type(cell), str(cell)) for cell in cells}:
            if kind is Stored:
                values[text] = int(text) if _WHOLE.fullmatch(text) else float(text)
            elif kind is StoredDate and " " not in text:
                values[text] = pd.Timestamp(text)
        return values

    def name(self, asked: str) -> str:
        return find_column(list(self.frame.columns), asked)

    def names(self, asked: Iterable[str]) -> list[str]:
        return list(dict.fromkeys(map(self.name, asked)))

    def remarks(self) -> list[Paragraph]:
        return [*self.on_form, *self.on_summaries]


@checked
def read_table(
    path: str | Path,
    *,
    id: str | None = None,
    numbers: Iterable[str] = (),
    sheet: str | None = None,
    decimal: Literal[".", ","] | None = None,
    encoding: str | None = None,
    all_rows: bool = False,
) -> pd.DataFrame:
    """Read a text, Excel or Stata file. Columns of numbers become numbers; the rest stay as typed.

    Titles, footnotes and rows of totals or averages are left out.

    Parameters
    ----------
    path : str or Path
        The file. Without a header, its columns are called '1', '2' and so on.
    id : str, optional
        The column that labels the units. It becomes the index, as text.
    numbers : iterable of str, optional
        Columns that must hold numbers, so that a stray word in one is an error. These and `id`
        are matched in any letter case, and come back as you spell them.
    sheet : str, optional
        The sheet of a workbook, if the columns do not tell.
    decimal : {'.', ','}, optional
        The decimal mark, for a file that does not show whether 1,234 is above 1000.
    encoding : str, optional
        A text file's encoding, such as 'cp1251'. By default it is detected.
    all_rows : bool, default False
        Keep even the rows that are sums or averages of others.

    Returns
    -------
    pandas.DataFrame
        One row for each unit, with NaN for a missing number.

    Raises
    ------
    DataError
        If the file can be read in two ways, or in none. The message names the row and a remedy.

    Warns
    -----
    UserWarning
        Lists the rows that are totals or averages of others.

    Examples
    --------
    >>> import frontier_lp as flp
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "farms.csv")
    ...     _ = path.write_text("Survey\\n\\nFarm;Land;Milk\\n007;12,9;1.155,5\\n008;20;251\\n")
    ...     flp.read_table(path, id="farm")
          Land    Milk
    farm
    007   12.9  1155.5
    008   20.0   251.0
    """
    numbers, text = [numbers] if isinstance(numbers, str) else list(numbers), [id] if id else []
    table = load(Path(path), numbers, text, sheet, decimal, encoding, all_rows=all_rows)
    if not table.words.empty:
        raise cell_error(table.words, table.words.notna().to_numpy(), NOT_A_NUMBER)
    if table.on_summaries:
        warnings.warn(as_text(table.on_summaries), stacklevel=3)
    frame = table.frame.rename(columns={table.name(asked): asked for asked in [*numbers, *text]})
    return frame.set_index(id) if id else frame.reset_index(drop=True)


def load(
    path: Path,
    numbers: Sequence[str],
    text: Sequence[str],
    sheet: str | None,
    decimal: Mark | None,
    encoding: str | None,
    *,
    all_rows: bool = False,
    keep_spelling: bool = False,
) -> ParsedFile:
    """Read a file whose columns `numbers` and `text` matter. Without `numbers`, any column may.

    With `keep_spelling`, another column stays as typed wherever reading it would respell a cell.
    """
    content = read_bytes(path)
    grid = grid_of(path, content, numbers, text, sheet, encoding)
    layout = find_table(grid, [*numbers, *text])
    cells = _by_name(layout)
    # A copy of a column is no rival for its name.
    originals = [
        name if _is_copy(layout, position) else layout.names[position]
        for position, name in enumerate(cells)
    ]
    used = list(dict.fromkeys(find_column(originals, asked) for asked in numbers))
    labels = [find_column(originals, asked) for asked in reversed(text)]  # the id is asked last
    rows = pd.Index(np.array(layout.row_numbers), name="row")

    def read(names: Iterable[str]) -> dict[str, Reading]:
        found = {
            name: read_numbers(cells[name], decimal)
            for name in names
            if name in used
            or (name not in labels and not is_text(cells[name]) and not _is_code(cells[name]))
        }
        return {name: each for name, each in found.items() if name in used or each.numeric}

    readings, on_summaries = read(cells), list[Paragraph]()
    if not all_rows:
        marks = decimal_marks(readings, cells, used, grid.delimiter)
        values = {name: each.values[marks[name] or "."] for name, each in readings.items()}
        summaries, on_summaries = summary_rows(cells, values, used, labels, layout.row_numbers)
        if summaries.any():
            units = (~summaries).tolist()
            cells = {name: list(compress(column, units)) for name, column in cells.items()}
            rows = rows[~summaries]
            # Without the word 'Total', a column of years is one of numbers.
            kept = {name: each.take(~summaries) for name, each in readings.items()}
            readings = kept | read(cells.keys() - kept)

    marks = decimal_marks(readings, cells, used, grid.delimiter)
    columns: dict[str, Any] = {}
    texts = {}
    for name, column in cells.items():
        mark = marks.get(name)
        if name in marks and mark is None and name in (used or marks):
            row = int(readings[name].doubtful.argmax())
            raise DataError(
                f"Row {rows[row]}, column '{name}' holds {column[row]}, and the file does not show "
                "whether that mark is for decimals or for thousands. Name the decimal mark: "
                f"{option('decimal', '.')} or {option('decimal', ',')}."
            )
        if mark is None or (keep_spelling and name not in used and _respelt(column, mark)):
            columns[name], texts[name] = list(map(str.strip, column)), column
        else:
            columns[name] = _narrowed(readings[name].values[mark])

    on_form = layout.remarks
    if encoding is None and grid.encoding not in (None, "ascii", "utf-8", "utf-8-sig"):
        remedy = f"If names look wrong, give the encoding with {option('encoding')}."
        on_form = [Paragraph(f"The file was read as {grid.encoding}. {remedy}"), *on_form]
    words = _words({name: readings[name] for name in used}, cells, rows)
    checksum = sha256(content).hexdigest()
    frame, typeless = pd.DataFrame(columns, rows), grid.encoding is not None
    return ParsedFile(frame, checksum, grid.sheet, words, on_form, on_summaries, texts, typeless)


def find_column(names: Sequence[str], asked: str) -> str:
    """The one name that is `asked`, exactly or else but for letter case and spaces."""
    found = [name for name in names if name == asked]
    found = found or [name for name in names if folded(name) == folded(asked)]
    if len(found) == 1:
        return found[0]
    if found:
        raise DataError(f"The file has {len(found)} columns called '{asked}'. Rename all but one.")
    by_fold = {folded(name): name for name in names}
    # A name is often followed by its unit, as in 'milk (kg)'.
    near = get_close_matches(folded(asked), by_fold, 1) or [
        name for name in by_fold if folded(asked) in name
    ]
    hint = f" Did you mean '{by_fold[near[0]]}'?" if near else ""
    listing = ", ".join(name[:60] for name in names[:_NAMES_LISTED])
    listing += " and more" * (len(names) > _NAMES_LISTED)
    raise DataError(f"The file has no column '{asked}'.{hint} Its columns are: {listing}.")


def _by_name(layout: Layout) -> dict[str, Sequence[str]]:
    """The columns under distinct names. One that repeats a name gets its position added."""
    cells: dict[str, Sequence[str]] = {}
    for position, (name, column) in enumerate(zip(layout.names, layout.columns, strict=True)):
        repeats = name in cells or _is_copy(layout, position)
        cells[f"{name} (column {position + 1})" if repeats else name] = column
    return cells


def _is_copy(layout: Layout, position: int) -> bool:
    name, column = layout.names[position], layout.columns[position]
    earlier = zip(layout.names[:position], layout.columns, strict=False)
    return any(cells == column and folded(other) == folded(name) for other, cells in earlier)


def _words(
    readings: Mapping[str, Reading], cells: Mapping[str, Sequence[str]], rows: pd.Index
) -> pd.DataFrame:
    words = {
        name: pd.Series(list(compress(cells[name], each.unread)), rows[each.unread], object)
        for name, each in readings.items()
        if each.unread.any()
    }
    return pd.DataFrame(words)


def _is_code(cells: Sequence[str]) -> bool:
    return bool(_CODE.search("\n".join(["", *typed_cells(cells), ""])))


def _respelt(cells: Sequence[str], mark: Mark) -> bool:
    """Whether a cell such as 12E3, 1.10 or 5% would change. Decimal commas have to."""
    typed = typed_cells(cells)
    if mark == "," and "." in "".join(typed) and "," not in "".join(typed):
        return True
    if mark == ",":
        typed = [cell.replace(".", "").replace(",", "") for cell in typed]
    return not all(map(_PLAIN.fullmatch, typed))


def _narrowed(values: Floats) -> Any:
    """Whole numbers as integers, so that a year is not written back as 2020.0."""
    whole = (np.abs(values) < 1e15).all() and (values == np.round(values)).all()
    return values.astype(np.int64) if whole else values
