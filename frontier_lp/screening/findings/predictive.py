"""The distribution of an honest record's logs about their prediction: a multivariate t.

Columns that move together excuse each other.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import gammaln, stdtrit

from frontier_lp.arrays import Bools, Floats, Ints
from frontier_lp.data.robust import column_quantiles

_LEAST_VARIANCE = 0.5  # of a scaled column, or one that seldom moves would get none at all
_ROUNDS = 5  # of the EM algorithm; the scatter changes little after these


@dataclass(frozen=True, eq=False)
class Predictive:
    """Each row's `logs` less its `centre`, over its `scales`, have the `scatter` matrix.

    NaN is unobserved. A row's likelihood is raised to its entry in `weights`.
    """

    logs: Floats
    centre: Floats
    scales: Floats
    weights: Floats
    scatter: Floats
    freedom: float

    @cached_property
    def residuals(self) -> Floats:
        return self.logs - self.centre

    @cached_property
    def observed(self) -> Bools:
        return ~np.isnan(self.residuals)

    @cached_property
    def distance(self) -> Floats:
        """The squared Mahalanobis distance."""
        return np.asarray(np.vecdot(self._gradient, self._standard))

    def take(self, rows: Ints) -> Predictive:
        arrays = (each[rows] for each in (self.logs, self.centre, self.scales, self.weights))
        logs, centre, scales, weights = arrays
        return Predictive(logs, centre, scales, weights, self.scatter, self.freedom)

    def conditional_scales(self) -> Floats:
        """Each cell's scale, given the rest of a complete row."""
        return np.asarray(self.scales / np.sqrt(np.diag(np.linalg.inv(self.scatter))))

    def log_density(self) -> Floats:
        size, freedom = self._dimensions, self.freedom
        log_root = np.log(np.where(self.observed, self.scales, 1)).sum(axis=1)
        for rows, _, log_determinant in self._patterns:
            log_root[rows] += log_determinant / 2
        constant = gammaln((freedom + size) / 2) - gammaln(freedom / 2)
        constant -= size / 2 * np.log(freedom * np.pi) + log_root
        return np.asarray(constant - (freedom + size) / 2 * np.log1p(self.distance / freedom))

    def along(self, directions: Floats) -> Line:
        """How the likelihood changes as each row is moved back along its direction."""
        standard = directions * self.observed / self.scales
        return Line(
            slope=np.vecdot(self._gradient, standard),
            curvature=np.vecdot(self._times_precision(standard), standard),
            base=self.freedom + self.distance,
            exponent=(self.freedom + self._dimensions) / 2,
            weights=self.weights,
        )

    def given_the_rest(self) -> Floats:
        """The log expected in each cell, observed or not, given the rest of its row."""
        precision = np.ones(self.logs.shape)
        for rows, inverse, _ in self._patterns:
            precision[rows] = np.where(np.diag(inverse) > 0, np.diag(inverse), 1)
        seen = self._standard - self._gradient / precision
        standard = np.where(self.observed, seen, self._gradient @ self.scatter)
        return np.asarray(self.centre + self.scales * standard)

    @cached_property
    def _dimensions(self) -> Ints:
        return np.asarray(self.observed.sum(axis=1))

    @cached_property
    def _standard(self) -> Floats:
        return np.where(self.observed, self.residuals / self.scales, 0)

    @cached_property
    def _gradient(self) -> Floats:
        return self._times_precision(self._standard)

    def _times_precision(self, vectors: Floats) -> Floats:
        products = np.empty(vectors.shape)
        for rows, inverse, _ in self._patterns:
            products[rows] = vectors[rows] @ inverse
        return products

    @cached_property
    def _patterns(self) -> list[tuple[Ints | slice, Floats, float]]:
        """For each set of observed columns: its rows, their precision matrix, and ln |scatter|."""
        if self.observed.all():
            inverse = np.asarray(np.linalg.inv(self.scatter), np.float64)
            return [(slice(None), inverse, np.linalg.slogdet(self.scatter)[1])]
        keys = self.observed @ (1 << np.arange(self.observed.shape[1]))
        order = np.argsort(keys, kind="stable")
        groups = np.split(order, np.flatnonzero(np.diff(keys[order])) + 1)
        seen = self.observed[[rows[0] for rows in groups]]
        both = seen[:, :, None] & seen[:, None, :]
        padded = np.where(both, self.scatter, np.eye(len(self.scatter)))
        inverses, log_determinants = np.linalg.inv(padded) * both, np.linalg.slogdet(padded)[1]
        return list(zip(groups, inverses, log_determinants, strict=True))


@dataclass(frozen=True, eq=False)
class Line:
    """Each likelihood once a shift s is undone: (base − 2 slope s + curvature s²)^−exponent."""

    slope: Floats
    curvature: Floats
    base: Floats
    exponent: Floats
    weights: Floats

    def log_ratio(self, sizes: Floats) -> Floats:
        """The gain in log-likelihood from undoing shifts of these `sizes`, a column for each."""
        change = sizes * (sizes * self.curvature[:, None] - 2 * self.slope[:, None])
        power = self.weights * self.exponent
        return np.asarray(-power[:, None] * np.log1p(change / self.base[:, None]))

    def conditional(self) -> tuple[Floats, Floats]:
        """The shift that fits best, and the scale of the t distribution about it."""
        curvature = np.maximum(self.curvature, 1e-6)
        rest = self.base - self.slope**2 / curvature
        return self.slope / curvature, np.sqrt(rest / (2 * self.exponent - 1) / curvature)


def fit_predictive(
    logs: Floats,
    centre: Floats,
    scales: Floats,
    weights: Floats,
    trusted: Bools,
    freedom: float,
    tail: float,
) -> Predictive:
    """The scatter of the `trusted` rows, widened to cover each column's `tail` quantile."""
    width = logs.shape[1]
    everyone = Predictive(logs, centre, scales, weights, np.eye(width), freedom)
    fit = everyone.take(np.flatnonzero(trusted & everyone.observed.any(axis=1)))
    if (count := len(fit.logs)) <= width + 2:
        return replace(everyone, scatter=4 * np.eye(width))
    standard, sizes = fit._standard, fit._dimensions
    shares = np.sqrt(np.maximum(fit.observed.mean(axis=0), 1 / count))
    for _ in range(_ROUNDS):
        pull = (freedom + sizes) / (freedom + fit.distance)
        scatter = standard.T @ (standard * pull[:, None]) / pull.sum() / np.outer(shares, shares)
        # Few rows overstate correlations, and columns can be collinear or constant.
        ridge = np.diag(scatter) * width / count**1.5 + 1e-3 * (1 + np.diag(scatter).mean())
        fit = replace(fit, scatter=scatter + np.diag(ridge))
    floor = np.maximum(_LEAST_VARIANCE - np.diag(fit.scatter), 0)
    fit = replace(fit, scatter=fit.scatter + np.diag(floor))

    unexplained = np.abs(fit.logs - fit.given_the_rest()) / fit.scales
    # In a small sample the largest two could be slips.
    level = min(tail, 1 - 2.5 / count)
    tails = np.nan_to_num(column_quantiles(unexplained, level)) / stdtrit(freedom, (1 + level) / 2)
    excess = np.maximum(tails**2 - 1 / np.diag(np.linalg.inv(fit.scatter)), 0)
    uncertainty = (count + width) / (count - width)
    return replace(everyone, scatter=(fit.scatter + np.diag(excess)) * uncertainty)
