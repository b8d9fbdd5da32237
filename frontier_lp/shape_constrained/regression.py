"""The one regression problem behind production and cost frontiers, with any number of outputs.

A cost frontier is a production frontier with the signs of x and y reversed. Each output vector is
split into a base and a height along a common direction, and the frontier is a height for each
site: a distinct pair of inputs and base. With one output, the base is zero and the height is y.
"""

from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np

from frontier_lp.arrays import Bools, Floats, Ints
from frontier_lp.data.columns import Data, as_columns
from frontier_lp.data.sample import Sample, typical_sizes
from frontier_lp.errors import DataError
from frontier_lp.shape_constrained.log_linear import LogLinear, fit_log_linear, log_with_zeros
from frontier_lp.solvers.distance import DistanceLPs, DistanceSolutions, DistanceSolver

type Returns = Literal["vrs", "crs"]

_LEAST_VARIANCE = 1e-3  # in logs; less would magnify the rounding of collinear columns
LARGEST_GAP = 1e-6  # relative; any tighter and rounding alone would fail awkward samples


class Accuracy(IntEnum):
    """What a fit is good for: to see where a profile peaks, to rank its τ there, or to report."""

    SKETCH = 0
    CLOSE = 1
    FINAL = 2


@dataclass(frozen=True, eq=False)
class Fit:
    """The frontier's height at each site, with the evidence for it.

    An approximation has no `gap`, and `unsettled` is the share of the units that changed sides in
    its last refinement. From its `start`, the algorithm can refine a fit or try a near τ.
    """

    fitted: Floats
    objective: float
    violation: float
    gap: float
    accuracy: Accuracy = Accuracy.FINAL
    start: Any = None
    unsettled: float = 0.0

    @property
    def certified(self) -> bool:
        return self.gap <= LARGEST_GAP

    @property
    def approximate(self) -> bool:
        return bool(np.isnan(self.gap) and np.isfinite(self.fitted).all())


@dataclass(frozen=True, eq=False)
class Regression:
    """Fit a concave, increasing height to the units' `heights`."""

    sign: int  # 1 for production, -1 for a cost
    rts: Returns
    direction: Floats
    # One entry for each unit, in the caller's order.
    site: Ints
    heights: Floats
    weights: Floats
    # One entry for each site, in sorted order.
    x: Floats
    bases: Floats
    tops: Floats  # the highest unit there
    sizes: Floats  # rough heights, which scale the solvers' rows
    floors: Floats  # lower bounds on the fitted heights

    @property
    def floored(self) -> Ints:
        return np.flatnonzero(self.floors > -np.inf)

    @property
    def canonical_order(self) -> Ints:
        """The units by site and then height, so that the caller's order changes nothing."""
        return np.lexsort([self.weights, self.heights, self.site])

    @cached_property
    def varying(self) -> Bools:
        return np.asarray(np.ptp(self.x, axis=0) > 0)

    @cached_property
    def has_one_input(self) -> bool:
        """Whether the frontier is a curve in one input, so that the sites have an order."""
        inputs = self.varying.sum() if self.rts == "vrs" else self.x.shape[1]
        return bool(inputs == 1 and self.varying.any() and len(self.direction) == 1)

    @property
    def is_curve(self) -> bool:
        """Whether it has one input and can bend, which constant returns forbid."""
        return self.has_one_input and self.rts == "vrs"

    @cached_property
    def coordinates(self) -> Floats:
        """The sites' log inputs and mix of outputs, decorrelated, so that distances compare."""
        mix = (self.bases / self.direction / self.sizes[:, None])[:, 1:]
        x = self.sign * self.x.T / (self.sizes if self.rts == "crs" else 1)
        columns = np.column_stack([*map(log_with_zeros, x), mix])
        columns -= columns.mean(axis=0)
        variances, axes = np.linalg.eigh(columns.T @ columns / len(columns))
        return np.asarray(columns @ axes / np.sqrt(np.abs(variances) + _LEAST_VARIANCE))

    @cached_property
    def lps(self) -> DistanceLPs:
        """The LPs that find the envelope's height above each site's base."""
        return DistanceLPs.of(self.x, self.bases, 0.0, self.direction)

    @cached_property
    def dea(self) -> DistanceSolutions:
        """The envelope of all the units."""
        return self.envelope(self.tops)

    def with_heights(self, heights: Floats, weights: Floats) -> Self:
        """The same sites, with other values to fit."""
        return replace(self, heights=heights, weights=weights, tops=_highest(heights, self.site))

    def points(self, levels: Floats) -> Floats:
        """The signed outputs of each site at the heights `levels`."""
        return self.bases + levels[:, None] * self.direction

    def envelope(
        self, levels: Floats, previous: DistanceSolutions | None = None
    ) -> DistanceSolutions:
        """The lowest concave, increasing heights that are nowhere under `levels`."""
        technology = DistanceSolver(self.x, self.points(levels), self.rts)
        return technology.envelop(self.lps, levels, previous)

    def envelope_of(self, corners: Ints, levels: Floats) -> DistanceSolutions:
        """The same, where the sites `corners` are known to span the rest."""
        return DistanceSolver(self.x, self.points(levels), self.rts).solve(self.lps, corners)

    def certify(self, envelope: DistanceSolutions, tau: float, lower_bound: float) -> Fit:
        """An envelope is always feasible, so its loss and a bound on the least loss give a gap."""
        return self.certify_feasible(
            envelope.steps, float(envelope.violations.max()), tau, lower_bound
        )

    def certify_feasible(
        self, fitted: Floats, violation: float, tau: float, lower_bound: float
    ) -> Fit:
        """The same, for heights that are known to be concave and increasing."""
        if tau == 1:  # an envelope of all the units costs nothing, whatever rounding says
            return Fit(fitted, 0.0, violation, 0.0)
        loss = self.loss(fitted, tau)
        gap = abs(loss - lower_bound) / max(loss, self.least_loss(tau))
        return Fit(fitted, loss, violation, float(gap))

    def excess(self, fitted: Floats) -> Floats:
        """How far each unit is beyond the heights `fitted`, as a share of its size."""
        return (self.heights - fitted[self.site]) / self.sizes[self.site]

    def losses(self, fitted: Floats, tau: float) -> Floats:
        residuals = self.heights - fitted[self.site]
        return self.weights * np.maximum(tau * residuals, (tau - 1) * residuals)

    def loss(self, fitted: Floats, tau: float) -> float:
        return float(self.losses(fitted, tau).sum())

    def least_loss(self, tau: float) -> float:
        """The loss of a nearly exact fit. Gaps are relative to this where the loss is less."""
        return 1e-3 * min(tau, 1 - tau) * float(self.weights @ self.sizes[self.site])


def validate(sample: Sample, rts: Returns) -> None:
    x, y = sample.x.values, sample.y.values
    # Among several outputs some may be zero, as long as each unit produces something.
    sample.y.refuse(
        (y < 0) | ~y.any(axis=1, keepdims=True),
        "Efficiency is a ratio, so an output or cost must be above zero. "
        "Correct the value, or leave the row out.",
    )
    if rts == "crs":
        sample.x.refuse(
            (x < 0) | ~x.any(axis=1, keepdims=True),
            "Under constant returns the frontier passes through zero, so no input may be negative "
            "and each unit needs one above zero. Correct the value, or use variable returns.",
        )


def common_direction(sample: Sample) -> Floats:
    """A typical output vector, so that no output counts for more by its unit of measurement."""
    return typical_sizes(sample.y.values) if len(sample.y.names) > 1 else np.ones(1)


def log_linear_of(sample: Sample, fitted_on: Bools | None = None) -> LogLinear:
    fitted_on = np.ones(len(sample), np.bool_) if fitted_on is None else fitted_on
    return fit_log_linear(sample.x.values, sample.y.values / common_direction(sample), fitted_on)


def one_output_regression(
    sample: Sample, cost: bool, rts: Returns, weights: Data | None
) -> Regression:
    """Validate and set up a regression of one output."""
    if len(sample.y.names) > 1:
        raise DataError(
            f"This model has one output, and y has {len(sample.y.names)} columns. "
            "Pass one of them, or use `screen`, which takes several."
        )
    validate(sample, rts)
    given = as_columns(
        np.ones(len(sample)) if weights is None else weights, "weights", sample.index
    )
    if len(given.names) > 1:
        raise DataError("weights must be one column, with a number for each unit.")
    given.refuse(given.values <= 0, "Weights must be above zero. To drop a unit, leave it out.")
    return as_regression(sample, cost, rts, log_linear_of(sample).sizes, given.values[:, 0])


def as_regression(
    sample: Sample,
    cost: bool,
    rts: Returns,
    sizes: Floats,
    weights: Floats,
    floors: Floats | float = -np.inf,
) -> Regression:
    """Set up the problem for a validated sample.

    `sizes` are rough heights, which scale the solvers' rows. `floors` bound the signed heights.
    """
    sign = -1 if cost else 1
    direction = common_direction(sample)
    x, y = sign * sample.x.values, sign * sample.y.values
    heights = (y / direction).mean(axis=1)
    bases = y - heights[:, None] * direction
    _, first, site = np.unique(
        np.hstack([x, bases]), axis=0, return_index=True, return_inverse=True
    )
    return Regression(
        sign=sign,
        rts=rts,
        direction=direction,
        site=site,
        heights=heights,
        weights=weights,
        x=x[first],
        bases=bases[first],
        tops=_highest(heights, site),
        sizes=_highest(sizes, site),
        floors=_highest(floors, site),
    )


def _highest(values: Floats | float, site: Ints) -> Floats:
    by_site = np.full(site.max() + 1, -np.inf)
    np.maximum.at(by_site, site, values)
    return by_site
