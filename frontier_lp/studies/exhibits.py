"""What a study hands back: figures, tables, and the facts that its gallery text quotes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from frontier_lp.charts.style import new_figure

WIDE = 9.0
COMPARISON = ["quantity", "paper", "ours"]


@dataclass(frozen=True, eq=False)
class CaptionedTable:
    title: str
    frame: pd.DataFrame


@dataclass(frozen=True, eq=False)
class Exhibits:
    """Figures and tables are keyed by their files' names."""

    figures: dict[str, Figure] = field(default_factory=dict)
    tables: dict[str, CaptionedTable] = field(default_factory=dict)
    facts: dict[str, Any] = field(default_factory=dict)

    def __or__(self, other: Exhibits) -> Exhibits:
        return Exhibits(
            self.figures | other.figures, self.tables | other.tables, self.facts | other.facts
        )


def panels(
    title: str, rows: int = 1, columns: int = 1, size: Sequence[float] = (), **sharing: Any
) -> tuple[Figure, list[Axes]]:
    """A titled figure and its axes, row by row."""
    figure = new_figure(*size)
    figure.suptitle(title, fontsize=11)
    return figure, list(figure.subplots(rows, columns, squeeze=False, **sharing).flat)


def legend_below(figure: Figure, columns: int = 3) -> None:
    """One legend for all the panels, where it can cover no data."""
    entries = {
        label: handle
        for ax in figure.axes
        for handle, label in zip(*ax.get_legend_handles_labels(), strict=True)
    }
    figure.legend(
        entries.values(), entries, loc="outside lower center", ncols=columns, frameon=False,
        fontsize=9, handlelength=2.8,
    )  # fmt: skip
