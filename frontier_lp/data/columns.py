"""Labelled columns of finite numbers, and errors that point at the cells to mend."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from frontier_lp.arrays import Bools, Floats, Ints
from frontier_lp.errors import DataError
from frontier_lp.wording.text import counted

type Data = ArrayLike | pd.Series[Any] | pd.DataFrame

_CELLS_LISTED = 10
_LARGEST = 1e100  # a product of three such numbers still fits in a float


@dataclass(frozen=True, eq=False)
class Columns:
    """A matrix with one row for each unit."""

    values: Floats
    index: pd.Index
    names: tuple[str, ...]
    named: bool = False  # the names are the caller's own

    def take(self, rows: Ints | Bools) -> Columns:
        return replace(self, values=self.values[rows], index=self.index[rows])

    def frame(self, values: Floats | None = None) -> pd.DataFrame:
        """These columns, or other `values` under their labels."""
        return pd.DataFrame(self.values if values is None else values, self.index, list(self.names))

    def matching(self, other: Data, name: str, index: pd.Index | None = None) -> Columns:
        """Validate other rows of the same variables, picking them by name where both have names."""
        labelled, other = is_labelled(other), from_any_frame(other)
        if isinstance(other, pd.DataFrame) and self.named:
            other = other.rename(columns=str)
            if missing := [column for column in self.names if column not in other.columns]:
                raise DataError(f"{name} has no column '{missing[0]}'. Add it.")
            other = other[list(self.names)]
        columns = _as_columns(other, name, index, labelled)
        if len(columns.names) != len(self.names):
            raise DataError(
                f"{name} needs one row for each point and the columns {', '.join(self.names)}, "
                f"but has {counted(len(columns.names), 'column')}."
            )
        return columns

    def refuse(self, bad: Bools, remedy: str) -> None:
        """Raise a DataError that lists the `bad` cells, if there are any."""
        if bad.any():
            raise cell_error(self.frame(), bad, remedy)


def from_any_frame(data: Any) -> Any:
    """A Polars, Arrow or other table or column as one of pandas. Anything else is left as it is."""
    if isinstance(data, pd.DataFrame | pd.Series | np.ndarray | list | tuple | dict):
        return data
    import narwhals

    frame = narwhals.from_native(data, pass_through=True, allow_series=True)
    if isinstance(frame, narwhals.LazyFrame):
        frame = frame.collect()
    # Through NumPy, since to_pandas would need Arrow installed.
    if isinstance(frame, narwhals.Series):
        return pd.Series(frame.to_numpy(), name=frame.name or None)
    if isinstance(frame, narwhals.DataFrame):
        return pd.DataFrame({column.name: column.to_numpy() for column in frame.iter_columns()})
    return data


def is_labelled(data: Data) -> bool:
    return isinstance(data, pd.Series | pd.DataFrame)


def as_columns(
    data: Data, name: str, index: pd.Index | None = None, spared: Bools | None = None
) -> Columns:
    """Validate an array, list, Series or DataFrame, where one dimension means one column.

    `name` is the argument's, for messages and for unnamed columns. With `index`, the data must
    have one row for each of its labels. In `spared` rows, a cell that is no number becomes NaN.
    """
    return _as_columns(from_any_frame(data), name, index, is_labelled(data), spared)


def _as_columns(
    data: Data, name: str, index: pd.Index | None, labelled: bool, spared: Bools | None = None
) -> Columns:
    table = _as_table(data, name)
    if index is not None:
        table = on_index(table, name, index, labelled)
    values = _as_numbers(table)
    if spared is not None:
        values[spared] = np.where(np.abs(values[spared]) < _LARGEST, values[spared], np.nan)
    if (bad := ~np.isfinite(values) & (True if spared is None else ~spared[:, None])).any():
        raise cell_error(table, bad, "Fill in a number, or leave the row out.")
    named = isinstance(data, pd.DataFrame) or getattr(data, "name", None) is not None
    columns = Columns(values, table.index, tuple(map(str, table.columns)), named)
    sizes = np.abs(values)
    columns.refuse(
        (sizes > _LARGEST) | ((sizes < 1 / _LARGEST) & (sizes > 0)),
        "Numbers must lie between 1e-100 and 1e100 in size, or be zero. Change the column's unit.",
    )
    return columns


def row_labels(x: Data, y: Data) -> pd.Index:
    """The labels of whichever has any, or else positions."""
    data, name = (y, "y") if is_labelled(y) and not is_labelled(x) else (x, "x")
    return _as_table(from_any_frame(data), name).index


def as_labels(data: Data, name: str, index: pd.Index) -> pd.DataFrame:
    """Validate one or more columns of names, such as each row's group, and put them on `index`."""
    labelled, data = is_labelled(data), from_any_frame(data)
    if isinstance(data, pd.MultiIndex):
        data = data.to_frame()
    elif isinstance(data, pd.Index | pd.api.extensions.ExtensionArray | list | tuple | range):
        data = pd.Series(data)
    if np.ndim(data) == 0:
        raise DataError(f"{name} must be a column with a label for each row, not {data!r}.")
    table = on_index(_as_table(data, name), name, index, labelled)
    if (missing := table.isna().to_numpy()).any():
        raise cell_error(table, missing, f"Give the row its {name}.")
    return table


def on_index(table: pd.DataFrame, name: str, index: pd.Index, labelled: bool) -> pd.DataFrame:
    if len(table) != len(index):
        raise DataError(
            f"{name} has {len(table):,} rows but there are {len(index):,} units. "
            "Give one row for each unit."
        )
    if labelled and not table.index.equals(index):
        raise DataError(
            f"The row labels of {name} differ from those of the other data. Put the units in "
            "the same order under the same labels, for instance with reindex()."
        )
    return table.set_axis(index)


def unit_name(index: pd.Index, position: int) -> str:
    """'farm A12' under an index named farm, 'row 7' under none, and 'Leeds' under 'name'.

    With several levels, 'farm A12, year 2020'. A label that repeats gets its position too.
    """
    label = index[position : position + 1].tolist()[0]
    parts = []
    for name, part in zip(index.names, label if index.nlevels > 1 else [label], strict=True):
        kind, text = (
            str(name or ("row" if index.nlevels == 1 else "unit")),
            str(part).removesuffix(" 00:00:00"),
        )
        parts.append(text if kind.lower().endswith("name") else f"{kind} {text}")
    repeats = not index.is_unique and not isinstance(index.get_loc(label), int)
    return ", ".join(parts) + f" (position {position})" * repeats


def cell_error(table: pd.DataFrame, bad: Bools, remedy: str) -> DataError:
    """An error that names each `bad` cell by row and column, says what it holds, and what to do."""
    cells = np.argwhere(bad).tolist()
    lines = [
        f"{unit_name(table.index, row)}, column '{table.columns[column]}' "
        + _describe(table.iloc[row, column])
        for row, column in cells[:_CELLS_LISTED]
    ]
    rows = _reasons(table, bad)
    if len(cells) == 1:
        return DataError(f"The value in {lines[0]}. {remedy}", rows)
    if len(cells) > len(lines):
        lines.append(f"and {len(cells) - len(lines):,} more")
    listing = "\n  ".join([f"{len(cells):,} values cannot be used:", *lines])
    return DataError(f"{listing}\n{remedy}", rows)


def _reasons(table: pd.DataFrame, bad: Bools) -> "pd.Series[str]":
    """A few words for each row that has a `bad` cell, such as 'zero milk, negative land'."""
    faults: dict[int, list[str]] = {}
    rows, columns = np.nonzero(bad)
    names, cells = list(table.columns), table.to_numpy()[rows, columns].tolist()
    for row, column, cell in zip(rows.tolist(), columns.tolist(), cells, strict=True):
        faults.setdefault(row, []).append(f"{_fault(cell)} {names[column]}")
    return pd.Series([", ".join(each) for each in faults.values()], table.index[list(faults)])


def _fault(cell: Any) -> str:
    if isinstance(cell, str):
        return f"the text {cell[:40]!r} in"
    if pd.isna(cell) is True:
        return "missing"
    if isinstance(cell, int | float) and cell <= 0:
        return "negative" if cell else "zero"
    return "unusable"


def _describe(cell: Any) -> str:
    if isinstance(cell, str):
        return f"is the text {cell[:40]!r}"
    if pd.isna(cell) is True:
        return "is missing"
    if isinstance(cell, int | float | np.integer | np.floating):
        return "is infinite" if np.isinf(cell) else f"is {cell:g}"
    return f"is not a real number ({cell})"


def _as_table(data: Data, name: str) -> pd.DataFrame:
    if isinstance(data, pd.Series):
        return data.to_frame(name if data.name is None else data.name)
    if isinstance(data, pd.DataFrame):
        table = data
    else:
        try:
            table = pd.DataFrame(data)  # type: ignore[arg-type]
        except (TypeError, ValueError) as error:
            raise DataError(
                f"{name} must be a column of numbers, or a table with one row for each unit."
            ) from error
        if isinstance(table.columns, pd.RangeIndex):
            numbered = [f"{name}{column + 1}" for column in range(table.shape[1])]
            table.columns = pd.Index([name] if len(numbered) == 1 else numbered)
    if table.shape[1] == 0:
        raise DataError(f"{name} is empty. Give at least one column of numbers.")
    if table.columns.has_duplicates:
        twice = table.columns[table.columns.duplicated()][0]
        raise DataError(f"{name} has the column '{twice}' twice. Drop or rename one of them.")
    return table


def _as_numbers(table: pd.DataFrame) -> Floats:
    """The cells as floats, with NaN for any that is no real number."""
    if not all(dtype.kind in "biuf" for dtype in table.dtypes):
        table = table.apply(
            lambda column: (
                column
                if column.dtype.kind in "biuf"
                else pd.to_numeric(column.astype(str), errors="coerce")
            )
        )
    return np.array(table.to_numpy(dtype=np.float64, na_value=np.nan), order="C")
