"""What the plots need from any result that has a frontier."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from types import UnionType
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from frontier_lp.arrays import Floats
from frontier_lp.data.columns import Columns
from frontier_lp.data.sample import Sample
from frontier_lp.envelopment.dea import DeaResult
from frontier_lp.errors import DataError
from frontier_lp.quantile.frontier import FrontierFit, placement
from frontier_lp.screening.result import ScreenResult

Fitted: TypeAlias = DeaResult | FrontierFit | ScreenResult


@dataclass(frozen=True, eq=False)
class View:
    """`stretch` takes the `scaled` columns onto the frontier; `value_at` maps inputs to output."""

    sample: Sample
    scaled: Columns
    stretch: Floats
    verdicts: NDArray[np.str_]
    value_at: Callable[[Floats], Floats]
    stepped: bool = False

    @property
    def has_slices(self) -> bool:
        return len(self.sample.y.names) == 1 and self.scaled is self.sample.y


def require_result(result: object, kind: type | UnionType, sources: str) -> None:
    if not isinstance(result, kind):
        raise DataError(f"This plot takes a result of {sources}, not a {type(result).__name__}.")


def view_of(result: Fitted) -> View:
    require_result(result, Fitted, "dea, sdea, screen, cnls or convex_expectile")
    efficiency = np.asarray(result.efficiency)
    inside, beyond = placement(efficiency)
    verdicts = np.select([beyond, inside], ["beyond", "inside"], "frontier")
    if isinstance(result, DeaResult):
        sample, model, reference = result.units.sample, result.model, result.reference

        def value_at(x: Floats) -> Floats:
            upward = replace(model, orientation="output", solver=None)
            return upward.against(x, np.ones((len(x), 1)), reference.x, reference.y).steps

        scaled = sample.y if model.sign > 0 else sample.x
        return View(
            sample, scaled, np.asarray(result.score), verdicts, value_at, model.rts == "fdh"
        )

    if isinstance(result, ScreenResult):
        sample, frontier, verdicts = result.sample, result.search.best, np.asarray(result.verdict)
    else:
        sample, frontier = result.frontier.sample, result.frontier
    stretch = efficiency**-frontier.regression.sign
    return View(sample, sample.y, stretch, verdicts, frontier.value_at)
