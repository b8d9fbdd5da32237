"""What every result offers: a table of units, a summary in words, and a notebook view."""

from abc import ABC, abstractmethod
from html import escape

import pandas as pd


class Result(ABC):
    """Base of the frozen results. They hold labelled numbers and no solver, so they pickle."""

    @abstractmethod
    def to_frame(self) -> pd.DataFrame:
        """The result as one table."""

    @abstractmethod
    def summary(self) -> str:
        """The finding, in a few lines of plain text."""

    def __repr__(self) -> str:
        return self.summary()

    def _repr_html_(self) -> str:
        return f"<pre>{escape(self.summary())}</pre>{self.to_frame().to_html(max_rows=10)}"


def counted(count: int, noun: str) -> str:
    """'1 unit', '1,200 units'."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
