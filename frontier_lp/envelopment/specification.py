"""The choices that make a radial model, and the data that each choice can take."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from frontier_lp.arrays import Bools, Floats
from frontier_lp.data.columns import Columns
from frontier_lp.data.sample import Sample
from frontier_lp.envelopment.limits import require_scorable, require_statable
from frontier_lp.errors import DataError
from frontier_lp.solvers.distance import ReturnsToScale
from frontier_lp.wording.text import option

type Orientation = Literal["output", "input"]
type ConvexReturns = Literal["vrs", "crs", "nirs", "ndrs"]

# A score this near 1 is 1. It must exceed any error that passes a check, or an efficient unit
# could be missed; much more would call inefficient units efficient.
SAME_SCORE = 1e-7

NEEDS_INPUT = "In this model each unit needs some input. Correct it, or leave the row out."


class Rays(NamedTuple):
    """A point and a direction for each unit. A step t leads to (x - t g_x, y + t g_y)."""

    x: Floats
    y: Floats
    g_x: Floats
    g_y: Floats


@dataclass(frozen=True, eq=False)
class RadialModel:
    """How units are scored. `trade_offs` restrict the multipliers.

    `fixed` marks the inputs and outputs that a unit cannot change.
    """

    orientation: Orientation
    rts: ReturnsToScale
    solver: str | None = None
    trade_offs: Floats | None = None
    fixed: Bools | None = None

    def __post_init__(self) -> None:
        if self.rts == "fdh" and (self.stated or self.trade_offs is not None):
            raise DataError("FDH is not an LP, so it takes neither a solver nor weight ratios.")

    def __str__(self) -> str:
        return f"{self.rts.upper()}, {self.orientation} orientation"

    @property
    def stated(self) -> bool:
        """Whether its LPs go to cvxpy."""
        return self.solver is not None

    @property
    def scales_outputs(self) -> bool:
        return self.orientation == "output"

    def rays(self, x: Floats, y: Floats) -> Rays:
        """Each unit's direction is its own outputs, or its own inputs.

        A ray starts where that side is zero, so that a tiny score keeps all its digits.
        """
        g_x, g_y = (0 * x, y) if self.scales_outputs else (x, 0 * y)
        if self.fixed is not None:
            g_x, g_y = g_x * ~self.fixed[: x.shape[1]], g_y * ~self.fixed[x.shape[1] :]
        return Rays(x - g_x, y - g_y, g_x, g_y)

    @property
    def own_step(self) -> float:
        """The step along its ray at which a unit itself lies."""
        return 1.0 if self.scales_outputs else -1.0

    def scores(self, steps: Floats) -> Floats:
        """Farrell's measure, exactly 1 on the frontier. NaN where no multiple fits.

        A unit that makes nothing can score 0 on inputs, but a factor on outputs must be positive.
        """
        shrunk = np.maximum(0 - steps, 0)  # trade-offs with a fixed input can lead below zero
        scores = np.where(steps > 0, steps, np.nan) if self.scales_outputs else shrunk
        return np.where(np.abs(scores - 1) < SAME_SCORE, 1, scores)

    def efficiency(self, scores: Floats) -> Floats:
        return 1 / scores if self.scales_outputs else scores

    def distances(self, scores: Floats) -> Floats:
        """One over the efficiencies. The same map takes distances back to scores."""
        return scores if self.scales_outputs else 1 / scores

    def project(self, x: Floats, y: Floats, scores: Floats) -> tuple[Floats, Floats]:
        """The units with their outputs, or their inputs, multiplied by `scores`."""
        if self.fixed is not None:
            x, y, g_x, g_y = self.rays(x, y)
            return x + scores[:, None] * g_x, y + scores[:, None] * g_y
        return (x, scores[:, None] * y) if self.scales_outputs else (scores[:, None] * x, y)

    def scaled(self, sample: Sample) -> Columns:
        """The columns that a score multiplies."""
        side = sample.y if self.scales_outputs else sample.x
        if self.fixed is None:
            return side
        return pick(side, ~np.split(self.fixed, [len(sample.x.names)])[self.scales_outputs])

    def validate(self, sample: Sample, *, scored: bool = True) -> None:
        """Refuse the cells that this model cannot take. Reference units are not `scored`."""
        require_scorable(sample)
        if self.stated:
            require_statable(sample)
        x, y, scaled = sample.x, sample.y, self.scaled(sample)
        translation_invariant = self.rts in ("vrs", "fdh")
        refuse_negatives(
            [scaled] if translation_invariant else [x, y],
            "This model is not translation-invariant in that column, so it cannot take "
            "negative values. Under variable returns, the output orientation accepts negative "
            "inputs and the input orientation accepts negative outputs.",
        )
        if self.scales_outputs and scored:
            refuse_rows_of_zeros(
                scaled,
                "No factor lifts a unit with no output at all to the frontier. Correct it, leave "
                f"the row out, or score it with {option('orientation', 'input')}.",
            )
        if not (self.scales_outputs and translation_invariant):
            refuse_rows_of_zeros(x if self.scales_outputs else scaled, NEEDS_INPUT)


def refuse_negatives(sides: list[Columns], remedy: str) -> None:
    for columns in sides:
        columns.refuse(
            columns.values < 0,
            f"{remedy} The directional model with {option('direction', 'range')} takes negative "
            "values in any column.",
        )


def pick(columns: Columns, chosen: Bools) -> Columns:
    if chosen.all():
        return columns
    names = tuple(name for name, kept in zip(columns.names, chosen, strict=True) if kept)
    return replace(columns, values=columns.values[:, chosen], names=names)


def refuse_rows_of_zeros(columns: Columns, remedy: str) -> None:
    values = columns.values
    columns.refuse(np.broadcast_to(~values.any(axis=1, keepdims=True), values.shape), remedy)


def require_finite_distances(model: RadialModel, sample: Sample) -> None:
    if model.rts in ("crs", "nirs"):
        refuse_rows_of_zeros(
            sample.y,
            "Under these returns a unit with no output at all is infinitely far from the "
            "frontier, and this method needs a finite distance. Correct it, or leave the row out.",
        )


def radial_form(sample: Sample, cost: bool) -> tuple[Sample, Orientation]:
    """DEA's view of a frontier: a cost is the input to shrink, and its drivers are the outputs."""
    return (Sample(sample.y, sample.x), "input") if cost else (sample, "output")
