"""A plot as plain data. Where a layer has `rows`, they are positions in its result's `to_frame`.

Prefer arrays to Series, which make the process that draws the PNG files load pandas.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from numpy.typing import ArrayLike

from frontier_lp.arrays import Ints


@dataclass(frozen=True)
class Axis:
    """Any `categories` stand at 0, 1, 2 and so on."""

    title: str
    log: bool = False
    categories: Sequence[str] = ()
    from_zero: bool = False


@dataclass(frozen=True, eq=False)
class Line:
    """It breaks at NaN. Each line of a chart gets a look of its own."""

    x: ArrayLike
    y: ArrayLike
    label: str = ""
    dots: bool = False


@dataclass(frozen=True, eq=False)
class Points:
    """`mark` is one of `style.MARKERS`."""

    x: ArrayLike
    y: ArrayLike
    label: str = ""
    rows: Ints | None = None
    mark: str = "plain"


@dataclass(frozen=True, eq=False)
class Names:
    """Text beside points, the most important first. One that finds no room is left off."""

    x: ArrayLike
    y: ArrayLike
    texts: Sequence[str]


@dataclass(frozen=True, eq=False)
class Bars:
    """From zero. A `backdrop` is pale, for other layers to be read against."""

    positions: ArrayLike
    lengths: ArrayLike
    label: str = ""
    horizontal: bool = False
    rows: Ints | None = None
    notes: Sequence[str] = ()
    width: float = 0.8
    backdrop: bool = False


@dataclass(frozen=True, eq=False)
class Ranges:
    """An interval at each position."""

    positions: ArrayLike
    lower: ArrayLike
    upper: ArrayLike
    label: str = ""
    horizontal: bool = False


@dataclass(frozen=True, eq=False)
class Rule:
    """A line across the whole plot, at one `x` or one `y`."""

    x: float | None = None
    y: float | None = None
    label: str = ""


type Layer = Line | Points | Names | Bars | Ranges | Rule


@dataclass(frozen=True, eq=False)
class Chart:
    """`name` is its file's stem. Where a `family` has many charts, the report offers a choice."""

    name: str
    title: str
    caption: str
    x: Axis
    y: Axis
    layers: Sequence[Layer]
    family: str = ""


def label_of(label: object) -> str:
    """A row's or a column's label as one line."""
    parts = label if isinstance(label, tuple) else [label]
    return " ".join(", ".join(str(part).removesuffix(" 00:00:00") for part in parts).split())
