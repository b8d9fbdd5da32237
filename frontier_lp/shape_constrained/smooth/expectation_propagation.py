"""The posterior of the frontier's shape, by expectation propagation.

Each unit's likelihood jumps at the frontier. It is replaced by the normal "site" that has the same
effect on the posterior's mean and variance, given all the other units (Minka 2001).
"""

from dataclasses import dataclass

import numpy as np

from frontier_lp.arrays import Floats, Ints
from frontier_lp.data.robust import MEDIAN_TO_SIGMA
from frontier_lp.shape_constrained.smooth.error_model import ErrorPosterior, error_posterior

_START, _ROUNDS, _SWEEPS = 6, 4, 4  # robust steps; error models; and sweeps under each
_DAMPING = 0.5  # more is faster, and can oscillate
# The linear terms' prior spread together, over the target's. Less shrinks them; more lets a few
# units with many variables be fitted exactly.
_LINEAR_SPREAD = 2.0
# The prior on each kind of bend: its amplitude in logs, and the degrees of freedom that this is
# worth. Less of either suits log-linear data, and more follows a bend on less evidence.
_AMPLITUDE, _AMPLITUDE_WEIGHT = 0.05, 0.3
_LEAST_SCALE = 1e-3  # in logs, for exact data
_EDGES = np.linspace(-4, 4, 21)  # of the quadrature's cells, in the cavity's standard deviations


@dataclass(frozen=True, eq=False)
class ShapePosterior:
    """Normal, for the coefficients. The units' `residuals` and `variances` are leave-one-out.

    `common` is the part of every prediction's variance that is the level's, and not the shape's.
    The rows are `worth` so many independent ones.
    """

    mean: Floats
    precision: Floats
    covariance: Floats
    residuals: Floats
    variances: Floats
    common: float
    worth: float

    def errors(self, moved: Floats | float = 0.0) -> ErrorPosterior:
        """The error model, once each unit's prediction has `moved` outward."""
        variances = np.maximum(self.variances - self.common, 0)
        return error_posterior(self.residuals - moved, variances, self.worth)


def shape_posterior(
    design: Floats, kinds: Ints, target: Floats, copies: Ints, weights: Floats
) -> ShapePosterior:
    """Regress `target`, which is signed so that beyond the frontier is above it.

    A unit is left out with all its exact `copies`, or they would seem to predict it without error.
    A row with one of the `weights` below 1 shares its evidence with others, and goes out with them.
    """
    centre = np.median(target)
    sites = _Sites(design, kinds, target - centre, copies, weights)
    for _ in range(_START):
        sites.reweight(sites.posterior().residuals)
    posterior = sites.posterior()
    for _ in range(_ROUNDS):
        errors = posterior.errors()
        for _ in range(_SWEEPS):
            sites.match_moments(posterior, errors)
            posterior = sites.posterior()
    posterior.mean[0] += centre
    return posterior


class _Sites:
    """Each unit's stand-in likelihood, as a precision and a precision times a mean."""

    def __init__(
        self, design: Floats, kinds: Ints, target: Floats, copies: Ints, weights: Floats
    ) -> None:
        self.design, self.kinds, self.target, self.copies = design, kinds, target, copies
        self.weights, self.weighted = weights, design.T * weights
        self.amplitudes = np.full(kinds.max() + 1, 4 * _AMPLITUDE)
        variance = (_LINEAR_SPREAD * max(target.std(), _LEAST_SCALE)) ** 2
        self.linear_precisions = (
            np.append(1, np.full(len(kinds) - 1, (kinds == 0).sum())) / variance
        )
        self.reweight(target)

    def reweight(self, residuals: Floats) -> None:
        """A step of regression with Student's t errors, which gives a robust start."""
        scale = max(np.median(np.abs(residuals)) * MEDIAN_TO_SIGMA, _LEAST_SCALE)
        self.precisions = 5 / (4 * scale**2 + residuals**2)
        self.pulls = self.precisions * self.target

    def posterior(self) -> ShapePosterior:
        design, kinds = self.design, self.kinds
        gram, moments = (self.weighted * self.precisions) @ design, self.weighted @ self.pulls
        for _ in range(2):
            prior = np.where(kinds > 0, self.amplitudes[kinds] ** -2, self.linear_precisions)
            precision = gram + np.diag(prior)
            covariance = np.linalg.inv(precision)
            mean = covariance @ moments
            # MacKay's fixed point for the marginal likelihood.
            freedom = np.bincount(kinds, np.maximum(1 - prior * np.diag(covariance), 0))
            squares = np.bincount(kinds, mean**2) + _AMPLITUDE_WEIGHT * _AMPLITUDE**2
            self.amplitudes = np.sqrt(squares / (freedom + _AMPLITUDE_WEIGHT))
        fitted, variances = design @ mean, np.vecdot(design @ covariance, design)
        rest = np.maximum(1 - variances * self.copies * self.precisions, 1e-6)
        residuals = self.target - (fitted - variances * self.copies * self.pulls) / rest
        common, worth = float(1 / precision[0, 0]), float(self.weights.sum())
        return ShapePosterior(
            mean, precision, covariance, residuals, variances / rest, common, worth
        )

    def match_moments(self, posterior: ShapePosterior, errors: ErrorPosterior) -> None:
        spreads, nodes = np.sqrt(posterior.variances), (_EDGES[1:] + _EDGES[:-1]) / 2
        # Differences of the distribution function integrate a jump in the density exactly.
        ends = posterior.residuals[:, None] - spreads[:, None] * _EDGES
        masses = 1e-12 - np.diff(np.interp(ends, errors.points, errors.cdf), axis=1)
        normal = np.exp(-(nodes**2) / 2)
        total, first, second = (masses @ (normal * nodes ** np.arange(3)[:, None]).T).T
        shift = first / total
        unit = normal @ nodes**2 / normal.sum()
        shrinkage = np.maximum((second / total - shift**2) / unit, 0.02)
        # A site may not add variance, or the posterior could cease to be one.
        precisions = np.maximum(1 / shrinkage - 1, 0) / posterior.variances
        cavity = self.target - posterior.residuals
        pulls = precisions * (cavity + spreads * shift) + shift / spreads
        self.precisions += _DAMPING * (precisions - self.precisions)
        self.pulls += _DAMPING * (pulls - self.pulls)
