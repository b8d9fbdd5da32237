"""Options that give each input or output a number, such as its price."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from frontier_lp.cli.lists import listed
from frontier_lp.cli.records import Records
from frontier_lp.data.columns import as_columns
from frontier_lp.errors import DataError


@dataclass(frozen=True)
class PerColumn:
    """Items such as `wage`, `0.08` or `labour=wage`. A value is a number, or a column of them."""

    option: str
    items: list[tuple[str, str]]  # the column that each is for, or empty text; and its value
    side: Literal["x", "y"] | None  # one that needs a value in each column; or else any may be zero

    @classmethod
    def of(
        cls,
        option: str,
        typed: str | None,
        choices: Sequence[str] = (),
        side: Literal["x", "y"] | None = None,
    ) -> PerColumn:
        """It has no items if one of the `choices` was typed."""
        items = [] if typed is None or typed in choices else listed([typed])
        if choices and len(items) == 1 and "=" not in items[0] and _number(items[0]) is None:
            raise DataError(
                f"{option} takes {', '.join(choices)}, or values as in land=1,labour=2. "
                f"'{items[0]}' is none of those."
            )
        parts = (item.rpartition("=") for item in items)
        return cls(option, [(name.strip(), value.strip()) for name, _, value in parts], side)

    @property
    def columns(self) -> list[str]:
        """Those of the file that hold values."""
        return [value for _, value in self.items if _number(value) is None]

    def table(self, records: Records) -> pd.DataFrame:
        """Each row's value for each column."""
        names = [*getattr(records, self.side)] if self.side else [*records.x, *records.y]
        given = self._by_name(records, names)
        if self.side and (absent := [name for name in names if name not in given]):
            raise DataError(f"{self.option} has nothing for '{absent[0]}'. Add {absent[0]}=VALUE.")
        values = [self._values(records, given.get(name, "0")) for name in names]
        return pd.DataFrame(np.column_stack(values), records.x.index, list(names))

    def _by_name(self, records: Records, names: Sequence[str]) -> dict[str, str]:
        unnamed = [value for name, value in self.items if not name]
        if len(unnamed) == len(self.items) == len(names):
            return dict(zip(names, unnamed, strict=True))
        if len(unnamed) == len(self.items) == 1 and not self.side:
            return dict.fromkeys(names, unnamed[0])
        given = {name and records.dataset.table.name(name): value for name, value in self.items}
        if len(given) < len(self.items) or not set(given) <= set(names):
            raise DataError(
                f"{self.option} takes a number or a column for each of "
                f"{', '.join(names)}, in that order. Or name each once, as in {names[0]}=0.5."
            )
        return given

    def _values(self, records: Records, value: str) -> np.ndarray:
        if (number := _number(value)) is None:
            column = as_columns(records.dataset.select([value]), self.option)
            column.refuse(column.values < 0, f"{self.option} cannot be negative. Correct it.")
            return column.values[:, 0]
        if not 0 <= number < np.inf:
            raise DataError(f"{self.option} has {value}. Give a number of zero or more.")
        return np.full(len(records.x), number)


def _number(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return None
