"""Bounds on a frontier's slopes, and the lowest frontier that keeps to them."""

from collections.abc import Mapping
from dataclasses import dataclass, fields

import numpy as np

from frontier_lp.arrays import Floats
from frontier_lp.errors import DataError
from frontier_lp.shape_constrained.frontier import Frontier
from frontier_lp.shape_constrained.regression import Regression
from frontier_lp.solvers.distance import DistanceLPs, DistanceSolutions, DistanceSolver

type Slopes = Mapping[str, tuple[float | None, float | None]]


@dataclass(frozen=True, eq=False)
class BoundedRegression(Regression):
    """A regression of one output whose slope in each input lies from `lowest` to `highest`."""

    lowest: Floats
    highest: Floats

    @classmethod
    def of(cls, regression: Regression, names: list[str], slopes: Slopes) -> BoundedRegression:
        lowest, highest = np.zeros(len(names)), np.full(len(names), np.inf)
        for name, bounds in slopes.items():
            if name not in names:
                raise DataError(f"slopes names {name!r}, but x has {', '.join(names)}.")
            if not (isinstance(bounds, tuple | list) and len(bounds) == 2):
                raise DataError(f"The slope of '{name}' needs a pair of bounds: (lower, upper).")
            lower, upper = bounds[0] or 0, np.inf if bounds[1] is None else bounds[1]
            if not (0 <= lower <= upper and lower < np.inf):
                raise DataError(f"The slope of '{name}' needs bounds with 0 ≤ lower ≤ upper.")
            lowest[names.index(name)], highest[names.index(name)] = lower, upper
        shared = {field.name: getattr(regression, field.name) for field in fields(regression)}
        return cls(**shared, lowest=lowest, highest=highest)

    def envelope(
        self, levels: Floats, previous: DistanceSolutions | None = None
    ) -> DistanceSolutions:
        if len(self.direction) > 1:  # only one output takes bounds
            return super().envelope(levels, previous)
        return self.envelope_at(self.x, levels)

    def envelope_at(self, x: Floats, levels: Floats) -> DistanceSolutions:
        """At the points `x`, the lowest frontier within the bounds that is nowhere under `levels`.

        A bound lets any point trade an input for height at that rate, so it adds a ray to the
        technology.
        """
        inputs = np.eye(x.shape[1])
        rising = np.column_stack([inputs, self.lowest])[self.lowest > 0]
        falling = -np.column_stack([inputs, self.highest])[self.highest < np.inf]
        rays, points = np.vstack([rising, falling]), np.column_stack([self.x, levels])
        if self.rts == "vrs":
            # Weights that sum to one admit no rays. Points far enough along them do as well.
            ranges = np.ptp(np.vstack([self.x, x]), axis=0)
            lengths = len(inputs) * np.abs(rays[:, :-1]) @ np.where(ranges > 0, ranges, 1)
            rays = (points + (lengths[:, None] * rays)[:, None]).reshape(-1, points.shape[1])
        spanning = np.vstack([points, rays])
        technology = DistanceSolver(spanning[:, :-1], spanning[:, -1:], self.rts)
        return technology.solve(DistanceLPs.of(x, np.zeros((len(x), 1)), 0.0, 1.0))


@dataclass(frozen=True, eq=False)
class BoundedFrontier(Frontier):
    """A frontier whose predictions keep to the bounds too."""

    regression: BoundedRegression

    def value_at(self, x: Floats) -> Floats:
        sign = self.regression.sign
        return sign * self.regression.envelope_at(sign * x, self.heights).steps
