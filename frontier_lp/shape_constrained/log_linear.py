"""A rough log-linear fit that errors cannot move. It says how large each unit should be."""

from dataclasses import dataclass

import numpy as np

from frontier_lp.arrays import Bools, Floats
from frontier_lp.data.robust import MEDIAN_TO_SIGMA

_RIDGE = 1e-3  # keeps collinear and constant columns harmless
_LEAST_SCALE = 0.02  # or exact data would reject every unit that the fit misses by a hair


@dataclass(frozen=True, eq=False)
class LogLinear:
    """The fit of ln(size) on the `regressors`."""

    regressors: Floats
    observed: Floats
    residuals: Floats
    fitted_on: Bools

    @property
    def sizes(self) -> Floats:
        """The fitted sizes, held within the observed ones: a wild input must not set a scale."""
        logs = np.log(self.observed)
        return np.asarray(np.exp(np.clip(logs - self.residuals, logs.min(), logs.max())))


def fit_log_linear(x: Floats, y: Floats, fitted_on: Bools) -> LogLinear:
    """Regress the log of mean output on log inputs and the output mix, by Tukey's biweight.

    The columns of `y` must be on comparable scales.
    """
    observed = y.mean(axis=1)
    mix = y[:, 1:] / y.sum(axis=1, keepdims=True)
    regressors = np.column_stack([*map(log_with_zeros, x.T), mix])
    regressors -= np.median(regressors[fitted_on], axis=0)
    design = np.column_stack([np.ones(len(x)), regressors])
    known, target = design[fitted_on], np.log(observed[fitted_on])

    # Least squares can be captured by one far point, so two starts ignore the data's slopes.
    proportional = known[:, 1 : 1 + x.shape[1]].mean(axis=1)
    residuals = np.stack([target, target - proportional, np.zeros(len(target))])
    residuals -= np.median(residuals, axis=1, keepdims=True)
    residuals = target - _reweight(known, target, residuals, cutoff=2.5, rounds=8) @ known.T
    best = np.argmin(np.median(np.abs(residuals), axis=1))
    coefficients = _reweight(known, target, residuals[[best]], cutoff=4.685, rounds=6)[0]
    return LogLinear(regressors, observed, np.log(observed) - design @ coefficients, fitted_on)


def log_with_zeros(column: Floats) -> Floats:
    column = column - min(column.min(), 0)
    return np.asarray(np.log(column + shift_before_log(column)))


def shift_before_log(column: Floats) -> float:
    """What to add to a column with no negative value: a small one of its own, if it has a zero."""
    if column.min() > 0:
        return 0.0
    return float(np.quantile(column[column > 0], 0.1)) if column.any() else 1.0


def _reweight(
    design: Floats, target: Floats, residuals: Floats, cutoff: float, rounds: int
) -> Floats:
    """The coefficients of several fits, each improved from its row of `residuals`."""
    count, terms = design.shape
    ridge = np.diag(np.append(0, np.full(terms - 1, _RIDGE)))
    middle = min((count + terms) // 2, count - 1)  # past the units that a fit can hit exactly
    for _ in range(rounds):
        typical = np.partition(np.abs(residuals), middle, axis=1)[:, middle, None]
        scale = np.maximum(typical * MEDIAN_TO_SIGMA, _LEAST_SCALE)
        weights = np.maximum(1 - (residuals / (cutoff * scale)) ** 2, 0) ** 2
        weighted = design.T * weights[:, None, :]
        coefficients = np.linalg.solve(weighted @ design + ridge, weighted @ target[:, None])
        residuals = target - coefficients[:, :, 0] @ design.T
    return np.asarray(coefficients[:, :, 0])
