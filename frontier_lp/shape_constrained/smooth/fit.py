"""The smooth frontier of a validated sample: its shape, then concavity, then its level."""

from dataclasses import dataclass, replace

import numpy as np
from threadpoolctl import threadpool_limits

from frontier_lp.arrays import Bools, Floats, Ints
from frontier_lp.data.sample import Sample, typical_sizes
from frontier_lp.shape_constrained.regression import Returns
from frontier_lp.shape_constrained.smooth.concavity import Planes, nearly_concave, supporting_planes
from frontier_lp.shape_constrained.smooth.error_model import ErrorPosterior
from frontier_lp.shape_constrained.smooth.expectation_propagation import (
    ShapePosterior,
    shape_posterior,
)
from frontier_lp.shape_constrained.smooth.terms import terms_of, with_technical_change
from frontier_lp.solvers.smooth_basis import farthest_first

_MOST_ANCHORS = 500  # tangent planes; more follow the curve more closely, and score more slowly
_MOST_REGRESSED = 25_000  # units; past this the error model limits the precision, so more only slow


@dataclass(frozen=True, eq=False)
class SmoothFit:
    """The frontier's `planes`, and an entry for each row.

    `spreads` are the posterior standard deviations of the frontier's log.
    """

    planes: Planes
    errors: ErrorPosterior
    radial_scores: Floats
    spreads: Floats
    elasticities: Floats

    @property
    def efficiency(self) -> Floats:
        return np.asarray(self.radial_scores**-self.planes.sign)


def fit_smooth(
    sample: Sample, fitted: Bools, sign: int, rts: Returns, period: Ints, weights: Floats
) -> SmoothFit:
    """Fit the rows `fitted`, and score all. `sign` is +1 for production, and −1 for a cost.

    The periods share one shape and one error model, and the `planes` are those of the average
    period. A row has one of the `weights` below 1 if others partly repeat it.
    """
    # BLAS rounds differently with each number of threads, and a worker has fewer.
    with threadpool_limits(1, "blas"):
        return _fit(sample, fitted, sign, rts, period, weights)


def _fit(
    sample: Sample, fitted: Bools, sign: int, rts: Returns, period: Ints, weights: Floats
) -> SmoothFit:
    x_sizes, y_sizes = (typical_sizes(each.values[fitted]) for each in (sample.x, sample.y))
    x, y = sample.x.values / x_sizes, sample.y.values / y_sizes
    values, order = np.hstack([x, y]), sample.canonical_order()
    rows = order[fitted[order]]
    anchors = rows[farthest_first(np.log(values[rows] + 0.01).round(8), 0, _MOST_ANCHORS)]
    terms = terms_of(x, y, fitted, anchors, sign, rts)

    regressed = rows[:: 1 + (len(rows) - 1) // _MOST_REGRESSED]
    copies = _copies(values[regressed])

    def regress(design: Floats, kinds: Ints, offsets: Floats) -> ShapePosterior:
        target = sign * offsets[regressed]
        return shape_posterior(design[regressed], kinds, target, copies, weights[regressed])

    if period.any():
        design, kinds = with_technical_change(terms, period, fitted)
        change = np.s_[len(terms.kinds) :]
        moves = design[:, change] @ regress(design, kinds, terms.offsets).mean[change]
        y = y * np.exp(-sign * moves)[:, None]
        terms = terms_of(x, y, fitted, anchors, sign, rts)
    shape = regress(terms.design, terms.kinds, terms.offsets)
    log_scores = terms.design @ (sign * shape.mean) - terms.offsets

    coefficients = nearly_concave(terms, x, y, sign, sign * shape.mean, shape.precision)
    planes = supporting_planes(terms, coefficients, x, y, rows, sign, rts)
    scores, met = planes.radial_scores(x, y)
    parts = planes.slopes[met] * x
    heights = np.where(scores > 0, planes.intercepts[met] + parts.sum(axis=1), np.nan)
    # Far outside the fitted rows a plane can fall below zero, and the smooth fit stands in.
    scores = np.where(scores > 0, scores, np.exp(log_scores))

    moved = sign * (np.log(scores) - log_scores)
    errors = shape.errors(moved[regressed])
    level = np.exp(sign * errors.level)
    variances = np.vecdot(terms.design @ shape.covariance, terms.design)
    variances = np.maximum(variances - shape.common, 0) + errors.level_variance
    # Where concavity overrules the data, either may be right.
    variances += (moved - np.median(moved[rows])) ** 2
    slopes, prices = planes.slopes / x_sizes, planes.prices / (y_sizes * level)
    return SmoothFit(
        planes=replace(planes, slopes=slopes, prices=prices),
        errors=errors,
        radial_scores=scores * level,
        spreads=np.sqrt(variances),
        elasticities=parts / heights[:, None],
    )


def _copies(ordered: Floats) -> Ints:
    """How many rows equal each one. Equal rows must be neighbours."""
    run = np.cumsum(np.append(0, np.diff(ordered, axis=0).any(axis=1)))
    return np.asarray(np.bincount(run)[run])
