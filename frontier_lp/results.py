"""What every result offers: a table of units, a summary in words, and a notebook view."""

from abc import ABC, abstractmethod
from html import escape
from pathlib import Path

import pandas as pd

from frontier_lp import export


class Result(ABC):
    """Base of the frozen results. They hold labelled numbers and no solver, so they pickle."""

    @abstractmethod
    def to_frame(self) -> pd.DataFrame:
        """The result as one table."""

    @abstractmethod
    def summary(self) -> str:
        """The finding, in a few lines of plain text."""

    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table worth exporting, by name."""
        return {"units": self.to_frame()}

    def to_excel(self, path: str | Path) -> None:
        Path(path).write_bytes(export.as_excel(self._flat_tables(), self.summary()))

    def to_json(self, path: str | Path) -> None:
        Path(path).write_bytes(export.as_json(self._flat_tables(), self.summary()))

    def _flat_tables(self) -> dict[str, pd.DataFrame]:
        return {name: export.flat(table) for name, table in self.tables().items()}

    def __repr__(self) -> str:
        return self.summary()

    def _repr_html_(self) -> str:
        return f"<pre>{escape(self.summary())}</pre>{self.to_frame().to_html(max_rows=10)}"


def counted(count: int, noun: str) -> str:
    """'1 unit', '1,200 units'."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
