"""The robust trend: how much output is usual at a unit's inputs, judged from the other units.

It is log-linear plus a Gaussian process, whose amplitude the data choose. A frontier bends towards
an error at its edge, and towards a cluster of errors anywhere; the trend does neither.
"""

from dataclasses import dataclass

import numpy as np

from frontier_lp.arrays import Bools, Floats, Ints
from frontier_lp.data.panel import Panel
from frontier_lp.data.robust import MEDIAN_TO_SIGMA, group_medians, resolution
from frontier_lp.data.sample import Sample, typical_sizes
from frontier_lp.shape_constrained.regression import common_direction, log_linear_of
from frontier_lp.solvers.smooth_basis import nonlinear_part, smooth_basis

_BIWEIGHT_LIMIT = 3.5  # standard deviations; less rejects honest tails, more lets slips pull
_ROUNDS, _AMPLITUDE_STEPS = 5, 4  # of reweighting, and within each; more change little
_FIRST_AMPLITUDE = 2.0  # in residual standard deviations: loose enough for the first round to bend
_LEAST_SCALE = 0.02  # or exact data would reject every unit that the fit misses by a hair
_INDUCING_EACH, _MOST_INDUCING = 12, 60  # more fit finer detail, at a cost of their square
_SUM_PRIOR = 3.0  # its weight beside the smooth basis; more extrapolates further on less evidence
_REMOTE = 12  # in squared standard deviations; more lets a wrong input teach the trend to excuse it


@dataclass(frozen=True, eq=False)
class Trend:
    """An entry for each row. Its own unit, in any period, has no part in its prediction.

    `residuals` are in logs of output. `variances` are the prediction's own, as a multiple of the
    noise's. `curvature` is the part of the trend that is not log-linear. `rounding` is half the
    output's finest step, in logs. A row that is not usable has NaN in all.
    """

    regressors: Floats
    levels: Floats
    residuals: Floats
    variances: Floats
    curvature: Floats
    rounding: Floats


def fit_trend(sample: Sample, panel: Panel, usable: Bools, fitted_on: Bools) -> Trend:
    """The trend of the rows `fitted_on`, at all the `usable` ones."""
    trend = _fit(sample.take(usable), panel.take(usable), fitted_on[usable])
    everywhere = {}
    for name, values in vars(trend).items():
        everywhere[name] = np.full((len(sample), *values.shape[1:]), np.nan)
        everywhere[name][usable] = values
    return Trend(**everywhere)


def _fit(sample: Sample, panel: Panel, fitted_on: Bools) -> Trend:
    """Tukey's biweight on leave-one-unit-out residuals, from a robust log-linear start."""
    start = log_linear_of(sample, fitted_on)
    target, terms = np.log(start.observed), 1 + start.regressors.shape[1]
    step = float(np.mean(resolution(sample.y.values) / common_direction(sample))) / 2
    least = max(_LEAST_SCALE, step / np.median(start.observed))
    shifts = _period_shifts(start.residuals, panel.period, fitted_on)
    weights, scale = _biweights(start.residuals - shifts, 0 * target, fitted_on, terms, least)
    design, central = _design(sample.x.values, start.regressors, weights > 0)

    amplitude, blocks = _FIRST_AMPLITUDE, _rows_by_unit(panel.unit)
    for _ in range(_ROUNDS):
        # A unit's rows repeat one another, so together they count as one.
        counts = weights * central / panel.lengths
        coefficients, covariance, amplitude = _ridge(
            design, terms, target - shifts, counts, scale, amplitude
        )
        fitted = design @ coefficients
        residuals, variances = _left_out(
            design, covariance, counts, target - shifts - fitted, blocks
        )
        moved = _period_shifts(residuals, panel.period, fitted_on)
        shifts, residuals = shifts + moved, residuals - moved
        weights, scale = _biweights(residuals, variances, fitted_on, 0, least)
    return Trend(
        regressors=design[:, 1:terms],
        levels=fitted,
        residuals=residuals,
        variances=variances,
        curvature=design[:, terms:] @ coefficients[terms:],
        rounding=step / np.maximum(np.exp(fitted), step),
    )


def _design(x: Floats, regressors: Floats, usual: Bools) -> tuple[Floats, Bools]:
    """A constant, the standardised regressors and the smooth basis; and the rows not remote.

    Only `usual` rows set a scale or become inducing points, so that no wild record does.
    """
    regressors = regressors - regressors[usual].mean(axis=0)
    spreads, width = regressors[usual].std(axis=0), regressors.shape[1]
    regressors = np.divide(regressors, spreads, out=0 * regressors, where=spreads > 1e-9)
    basis = smooth_basis(regressors, usual, min(_INDUCING_EACH * width, _MOST_INDUCING))
    columns = [np.ones(len(x)), regressors, basis]
    if x.shape[1] > 1:
        columns.append(_SUM_PRIOR * _substitution(x, regressors, usual))
    precision = np.linalg.pinv(np.atleast_2d(np.cov(regressors[usual].T)), 1e-8, hermitian=True)
    central = np.vecdot(regressors @ precision, regressors) < _REMOTE + 2 * width
    return np.column_stack(columns), central


def _ridge(
    design: Floats, terms: int, target: Floats, weights: Floats, scale: float, amplitude: float
) -> tuple[Floats, Floats, float]:
    """The coefficients, their covariance, and the amplitude of those past the linear `terms`.

    The amplitude settles first, or a loose fit would take in the slips that then justify it.
    """
    gram, moments = design.T @ (design * weights[:, None]), design.T @ (weights * target)
    ridge = np.r_[0, np.full(design.shape[1] - 1, 1e-3)]  # so that collinear inputs are harmless
    for _ in range(_AMPLITUDE_STEPS):
        ridge[terms:] = amplitude**-2
        covariance = np.linalg.inv(gram + np.diag(ridge))
        coefficients = covariance @ moments
        # MacKay's fixed point for the marginal likelihood.
        freedom = max((1 - ridge * np.diag(covariance))[terms:].sum(), 1e-9)
        size = np.linalg.norm(coefficients[terms:]) / scale
        amplitude = float(np.clip(size / np.sqrt(freedom), 0.05, 100))
    return coefficients, covariance, amplitude


def _substitution(x: Floats, regressors: Floats, usual: Bools) -> Floats:
    """The log of the inputs' sum, less its linear part.

    A Gaussian process fades past the data, but inputs that replace each other keep bending there.
    """
    x = x - np.minimum(x.min(axis=0), 0)
    sums = (x / typical_sizes(x[usual])).sum(axis=1)
    logs = np.log(np.where(sums > 0, sums, np.min(sums[sums > 0], initial=1)))
    return nonlinear_part(logs[:, None], regressors, usual)


def _biweights(
    residuals: Floats, variances: Floats, rows: Bools, terms: int, least: float
) -> tuple[Floats, float]:
    """The weights, and the scale. A fit with `terms` can hit that many rows exactly."""
    standard = residuals / np.sqrt(1 + variances)
    sizes = np.sort(np.abs(standard[rows]))
    scale = max(sizes[min((len(sizes) + terms) // 2, len(sizes) - 1)] * MEDIAN_TO_SIGMA, least)
    return rows * np.maximum(1 - (standard / (_BIWEIGHT_LIMIT * scale)) ** 2, 0) ** 2, scale


def _period_shifts(residuals: Floats, period: Ints, rows: Bools) -> Floats:
    """Each period's median residual, less that of all. A period of few rows gets less of it."""
    if period.min() == period.max():
        return np.zeros(len(period))
    centred = np.where(rows, residuals - np.median(residuals[rows]), np.nan)
    counts = np.bincount(period, rows)
    shifts = np.nan_to_num(group_medians(centred, period)) * (counts > 2) * counts / (counts + 1)
    return np.asarray(shifts[period])


def _rows_by_unit(unit: Ints) -> list[Ints]:
    """For each length of history, a matrix with the rows of one such unit in each line."""
    order = np.argsort(unit, kind="stable")
    lengths = np.bincount(unit)[unit[order]]
    return [order[lengths == length].reshape(-1, length) for length in np.unique(lengths)]


def _left_out(
    design: Floats, covariance: Floats, weights: Floats, residuals: Floats, blocks: list[Ints]
) -> tuple[Floats, Floats]:
    """The residuals and the predictions' variances, had each unit been left out of the fit."""
    outside, variances, spread = np.empty(len(design)), np.empty(len(design)), design @ covariance
    for rows in blocks:
        hat = spread[rows] @ design[rows].mT
        remainder = (1 + 1e-9) * np.eye(rows.shape[1]) - hat * weights[rows][:, None, :]
        both = np.concatenate([residuals[rows][:, :, None], hat], axis=2)
        solved = both / remainder if rows.shape[1] == 1 else np.linalg.solve(remainder, both)
        outside[rows], variances[rows] = solved[:, :, 0], np.diagonal(solved[:, :, 1:], 0, 1, 2)
    return outside, np.maximum(variances, 0)
