"""What a screening is given: the validated rows, and the settings."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from frontier_lp.arrays import Bools, Floats, Ints
from frontier_lp.data.columns import Data, cell_error, row_labels, unit_name
from frontier_lp.data.panel import MIN_UNITS, Panel, as_panel, rows_called
from frontier_lp.data.period_levels import require_like_levels
from frontier_lp.data.sample import Sample, as_sample
from frontier_lp.errors import DataError
from frontier_lp.shape_constrained.regression import Returns
from frontier_lp.shape_constrained.sdea import PAPER_TAUS, as_grid
from frontier_lp.wording.text import option

type Rule = Literal["adaptive", "paper"]
type Loss = Literal["absolute", "squares"]

_MOST_NEGATIVE = 0.1  # an input that is negative in more rows than this is meant to be


@dataclass(frozen=True)
class Settings:
    taus: tuple[float, ...]
    rule: Rule
    cost: bool
    rts: Returns
    solver: str | None
    pool: bool = False
    loss: Loss = "absolute"
    coarse_to_fine: bool = False

    @property
    def side(self) -> int:
        """+1 if beyond the frontier is above it, and -1 for a cost."""
        return -1 if self.cost else 1


def as_settings(
    taus: Sequence[float] | Floats | None,
    rule: Rule,
    cost: bool,
    rts: Returns,
    solver: str | None,
    pool: bool,
    loss: Loss,
) -> Settings:
    default = np.append(PAPER_TAUS, 1) if rule == "adaptive" else PAPER_TAUS
    grid = tuple(as_grid(default if taus is None else taus).tolist())
    return Settings(grid, rule, cost, rts, solver, pool, loss, rule == "adaptive" and taus is None)


@dataclass(frozen=True, eq=False)
class Records:
    """The rows of one group. Those that are not `usable` cannot be scored, and may hold NaN."""

    sample: Sample
    panel: Panel
    usable: Bools
    kept: Bools
    excluded: Bools

    def __len__(self) -> int:
        return len(self.sample)

    @cached_property
    def values(self) -> Floats:
        return np.hstack([self.sample.x.values, self.sample.y.values])

    @property
    def eligible(self) -> Bools:
        """The rows that may shape a frontier."""
        return self.usable & ~self.excluded

    @property
    def checked(self) -> Bools:
        return self.kept | self.excluded

    def take(self, rows: Ints) -> Records:
        masks = self.usable[rows], self.kept[rows], self.excluded[rows]
        return Records(self.sample.take(rows), self.panel.take(rows), *masks)

    def require_enough(self) -> None:
        if self.eligible.sum() < MIN_UNITS:
            too_few = f"Too few units: screening needs {MIN_UNITS} that it can use"
            unusable = ~self.usable & ~self.excluded
            if unusable.any():
                raise cell_error(
                    self.sample.frame(), unusable[:, None] & (self.values <= 0), f"{too_few}."
                )
            raise DataError(f"{too_few} and that are not excluded.")

    def frontier_of_row(self, pool: bool) -> Ints:
        return self.panel.frontier_of_row(self.eligible, self.sample.n_variables, pool)

    def require_comparable(self, frontier_of_row: Ints, period_levels: Floats) -> None:
        require_like_levels(self.sample, self.panel, frontier_of_row, period_levels)


def as_records(
    x: Data,
    y: Data,
    unit: Data | None,
    time: Data | None,
    keep: Iterable[Hashable],
    exclude: Iterable[Hashable],
    settings: Settings,
) -> Records:
    """Validate the data. An excluded row may hold anything."""
    index = row_labels(x, y)
    panel = as_panel(index, unit, time)
    kept = rows_called(keep, "keep", index, panel)
    excluded = rows_called(exclude, "exclude", index, panel)
    if (kept & excluded).any():
        name = unit_name(panel.labels, int((kept & excluded).argmax()))
        raise DataError(f"{name} is both kept and excluded. Choose one.")
    sample = as_sample(x, y, min_units=MIN_UNITS, spared=excluded)
    inputs, outputs = sample.x.values, sample.y.values

    # Among several outputs some may be zero, as long as the unit produces something.
    usable = (outputs >= 0).all(axis=1) & outputs.any(axis=1) & np.isfinite(inputs).all(axis=1)
    if settings.rule == "adaptive" or settings.rts == "crs":
        negative = (inputs < 0) & ~excluded[:, None]
        sample.x.refuse(
            negative & (negative.sum(axis=0) > max(_MOST_NEGATIVE * len(sample), 2)),
            "So many negative values are no slips, and this model is not translation-invariant. "
            f"Under variable returns, {option('rule', 'paper')} accepts negative inputs.",
        )
        usable &= (inputs >= 0).all(axis=1)
    if settings.rts == "crs":
        usable &= inputs.any(axis=1)
    return Records(sample, panel, np.asarray(usable), kept, excluded)
