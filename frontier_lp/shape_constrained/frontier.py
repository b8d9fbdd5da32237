"""A fitted frontier: the DEA envelope of the fitted values, which is unique given them."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from frontier_lp.arrays import Bools, Floats
from frontier_lp.data.columns import Data, unit_name
from frontier_lp.data.sample import Sample
from frontier_lp.errors import DataError, ExtrapolationWarning
from frontier_lp.results import FrontierView, Result, placement, sides
from frontier_lp.shape_constrained.regression import Regression
from frontier_lp.solvers.distance import DistanceLPs, DistanceSolver
from frontier_lp.wording.text import counted_rows

_CLEARLY_INSIDE = 0.01  # of its size: a site this far under even a rough frontier is no corner
_FEW_POINTS = 1_000  # up to here, finding the corners among them costs more than it saves


@dataclass(frozen=True, eq=False)
class Frontier:
    """The `heights` fitted to the sites of a regression on `sample`."""

    sample: Sample
    regression: Regression
    heights: Floats

    @cached_property
    def radial_scores(self) -> Floats:
        """The factor that takes each unit's outputs, or costs, onto the frontier."""
        if len(self.regression.direction) == 1:
            return self.heights[self.regression.site] / self.regression.heights
        return self.radial_scores_of(self.sample.x.values, self.sample.y.values)

    @property
    def values(self) -> Floats:
        """Each unit's outputs, or costs, on the frontier."""
        return self.radial_scores[:, None] * self.sample.y.values

    def radial_scores_of(self, x: Floats, y: Floats) -> Floats:
        """The same for other units; NaN where the frontier is not defined."""
        return self._scores(self._solver, x, y)

    def radial_scores_with(self, new_x: Floats, new_y: Floats, x: Floats, y: Floats) -> Floats:
        """The same, once the frontier is made to cover one more unit."""
        sign, (corner_x, corner_y) = self.regression.sign, self._corners
        spanning = np.vstack([corner_x, sign * new_x]), np.vstack([corner_y, sign * new_y])
        return self._scores(DistanceSolver(*spanning, self.regression.rts), x, y)

    def value_at(self, x: Floats) -> Floats:
        """The frontier of one output, or of one cost."""
        return self.radial_scores_of(x, np.ones((len(x), 1)))

    def efficiency_of(self, radial_scores: Floats) -> Floats:
        """1 on the frontier and above 1 beyond it. NaN where the frontier is not above zero."""
        return np.where(radial_scores > 0, radial_scores, np.nan) ** -self.regression.sign

    def out_of_range(self, x: Floats) -> Bools:
        return _out_of_range(self.sample, x)

    def predict(self, x_new: Data) -> "pd.Series[float]":
        there = "the most that the data prove possible, or NaN where they prove nothing"
        return predicted(self.sample, self.value_at, x_new, there, stacklevel=4)

    def view(self, sample: Sample, scores: Floats, verdicts: NDArray[np.str_]) -> FrontierView:
        """The units of `sample`, whose radial `scores` are against this frontier."""
        value_at = self.value_at if len(sample.y.names) == 1 else None
        return FrontierView(
            sample, sample.y, np.where(scores > 0, scores, np.nan), verdicts, value_at
        )

    def hyperplanes(self) -> pd.DataFrame:
        regression, x = self.regression, self.sample.x
        slopes = regression.envelope(self.heights).prices[regression.site, :-1]
        fitted = regression.sign * self.heights[regression.site]
        planes = x.frame(slopes)
        planes.insert(0, "intercept", fitted - (slopes * x.values).sum(axis=1), True)
        return planes

    def _scores(self, solver: DistanceSolver, x: Floats, y: Floats) -> Floats:
        sign = self.regression.sign
        return sign * solver.solve(DistanceLPs.of(sign * x, 0 * y, 0.0, y)).steps

    @cached_property
    def _solver(self) -> DistanceSolver:
        return DistanceSolver(*self._corners, self.regression.rts)

    @cached_property
    def _corners(self) -> tuple[Floats, Floats]:
        """The signed inputs and outputs of the points that span the frontier."""
        regression = self.regression
        points = regression.points(np.minimum(self.heights, regression.tops))
        # The common direction can take one output of a small unit below zero. A site with a floor
        # therefore keeps the share of all its outputs that the floor promises.
        floored = regression.floored
        shares = (regression.floors / regression.tops)[floored, None]
        points[floored] = np.maximum(
            points[floored], shares * regression.points(regression.tops)[floored]
        )
        outer = self.heights <= regression.tops + _CLEARLY_INSIDE * regression.sizes
        x, points = regression.x[outer], points[outer]
        if len(x) <= _FEW_POINTS:
            return x, points
        # The solver checks a step relative to its length, so each LP starts well below its point.
        rises = regression.sizes[outer, None] * regression.direction
        lps = DistanceLPs.of(x, points - rises, 0.0, rises)
        corners = DistanceSolver(x, points, regression.rts).spanning(lps, 1.0)
        return x[corners], points[corners]


@dataclass(frozen=True, eq=False, repr=False)
class FrontierFit(Result):
    """What every fitted frontier with one output offers."""

    frontier: Frontier

    @property
    def fitted(self) -> "pd.Series[float]":
        """The frontier's value at each unit."""
        sample = self.frontier.sample
        return sample.series(self._radial_scores * sample.y.values[:, 0], "frontier")

    @property
    def efficiency(self) -> "pd.Series[float]":
        """1 on the frontier, below 1 inside, above 1 beyond; NaN if `fitted` is not above zero."""
        efficiency = self.frontier.efficiency_of(self._radial_scores)
        return self.frontier.sample.series(efficiency, "efficiency")

    @property
    def hyperplanes(self) -> pd.DataFrame:
        """The intercept and slopes of a plane that supports the frontier at each unit.

        At a kink or an edge there are many such planes, and this is one of them.
        """
        return self.frontier.hyperplanes()

    def predict(self, x_new: Data) -> "pd.Series[float]":
        """The frontier at new points. Any outside the data's range cause a warning."""
        return self.frontier.predict(x_new)

    def to_frame(self) -> pd.DataFrame:
        return pd.concat([self.efficiency, self.fitted], axis=1)

    def frontier_view(self) -> FrontierView:
        frontier = self.frontier
        verdicts = sides(np.asarray(self.efficiency))
        return frontier.view(frontier.sample, self._radial_scores, verdicts)

    @property
    def _radial_scores(self) -> Floats:
        return self.frontier.radial_scores

    def _description(self) -> str:
        inside, beyond = (int(side.sum()) for side in placement(np.asarray(self.efficiency)))
        units = len(self.frontier.sample)
        return (
            f"of {counted_rows(units)}, {inside:,} lie inside the "
            f"{'cost ' if self.frontier.regression.sign < 0 else ''}frontier, "
            f"{units - inside - beyond:,} on it and {beyond:,} beyond it."
        )


def predicted(
    sample: Sample, value_at: Callable[[Floats], Floats], x_new: Data, there: str, stacklevel: int
) -> "pd.Series[float]":
    """A frontier of `sample` at new points. A warning says what it is outside the data: `there`."""
    if len(sample.y.names) > 1:
        raise DataError("With several outputs the frontier has no single value to predict.")
    x = sample.x.matching(np.atleast_1d(x_new) if np.isscalar(x_new) else x_new, "x_new")
    values = value_at(x.values)
    outside = np.flatnonzero(_out_of_range(sample, x.values) | np.isnan(values))
    if len(outside):
        warnings.warn(
            f"{len(outside):,} of the points lie outside the range of the data, the first in "
            f"{unit_name(x.index, outside[0])}. There the value is {there}.",
            ExtrapolationWarning,
            stacklevel=stacklevel,
        )
    return pd.Series(values, x.index, name="frontier")


def _out_of_range(sample: Sample, x: Floats) -> Bools:
    observed = sample.x.values
    return np.asarray(((x < observed.min(axis=0)) | (x > observed.max(axis=0))).any(axis=1))
