"""SDEA's least-squares relatives: convex nonparametric least squares, and convex expectiles."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from frontier_lp.arrays import Floats
from frontier_lp.data.columns import Data
from frontier_lp.data.panel import as_panel
from frontier_lp.data.sample import Sample, as_sample
from frontier_lp.errors import DataError
from frontier_lp.options import checked
from frontier_lp.results import FrontierView
from frontier_lp.shape_constrained.algorithms.constraint_generation import (
    LeastSquares,
    require_few_units,
)
from frontier_lp.shape_constrained.algorithms.gauss_newton import GaussNewton
from frontier_lp.shape_constrained.context import Context, Errors, as_context
from frontier_lp.shape_constrained.frontier import FrontierFit
from frontier_lp.shape_constrained.regression import Fit, Returns, one_output_regression
from frontier_lp.shape_constrained.slope_bounds import BoundedFrontier, BoundedRegression, Slopes
from frontier_lp.wording import least_squares as wording
from frontier_lp.wording.text import Paragraph, rows_are_records


@dataclass(frozen=True, eq=False, repr=False)
class LeastSquaresResult(FrontierFit):
    """A concave regression, or a convex one for a cost.

    Attributes
    ----------
    method : str
        The estimator's name.
    objective : float
        The least weighted loss, in the squared units of `y` or of its log.
    gap, violation : float
        Its relative distance from a dual bound, and the worst relative breach of a constraint. In
        logs, the bound is that of the problem linearised at the fit.

    Examples
    --------
    >>> import frontier_lp as flp
    >>> land, milk = [1, 2, 3, 4, 5, 6], [2.0, 3.5, 9.0, 4.8, 5.0, 5.5]
    >>> flp.cnls(land, milk).residuals.round(1).tolist()
    [0.2, -0.4, 3.0, -1.2, -1.0, -0.5]
    """

    title = "Least-squares frontier"

    method: str
    objective: float
    violation: float
    gap: float
    context: Context

    @property
    def residuals(self) -> pd.Series[float]:
        """The observed output, or cost, less the fitted one: in logs, if errors multiply."""
        sample = self.frontier.sample
        residuals = self.context.residuals(sample.y.values[:, 0], np.asarray(self.fitted))
        return sample.series(residuals, "residual")

    @property
    def coefficients(self) -> pd.DataFrame:
        """The effect of each contextual variable and later period, with its 95% interval."""
        frontier, residuals = self.frontier, np.asarray(self.residuals)
        return self.context.table(frontier.sample, residuals, frontier.regression.weights)

    @property
    def hyperplanes(self) -> pd.DataFrame:
        """The intercept and slopes of a plane that supports the fit at each unit, in its context.

        At a kink or an edge there are many such planes, and this is one of them.
        """
        return self.context.shifted_planes(super().hyperplanes, self.context.shifts)

    def predict(self, x_new: Data, z_new: Data | None = None) -> pd.Series[float]:
        """The fit at new points, in the average period and, without `z_new`, the average context.

        Any point outside the data's range causes a warning.
        """
        average = self.frontier.predict(x_new)
        shifts = self.context.shifts_at(z_new, average.index)
        values = self.context.shifted(np.asarray(average), shifts)
        return pd.Series(values, average.index, name=average.name)

    def to_frame(self) -> pd.DataFrame:
        return pd.concat([super().to_frame(), self.residuals], axis=1)

    def tables(self) -> dict[str, pd.DataFrame]:
        effects = {"coefficients": self.coefficients} if self.context.effects.size else {}
        return super().tables() | effects

    def frontier_view(self) -> FrontierView:
        view = super().frontier_view()
        return replace(view, value_at=None) if self.context.effects.size else view

    def paragraphs(self) -> list[Paragraph]:
        with rows_are_records(self.context.panel.has_time):
            return [Paragraph(f"{self.method}: {self._description()}"), *self.remarks()]

    def remarks(self) -> list[Paragraph]:
        """The summary's account of the context, and of the evidence for the fit."""
        context, name = self.context, self.frontier.sample.y.names[0]
        count, in_logs = len(context.z.names), context.in_logs
        return [
            *(wording.effects(self.coefficients[:count], name, in_logs) if count else []),
            *wording.periods(len(context.panel.periods)),
            Paragraph(wording.evidence(self.objective, self.gap, in_logs)),
        ]

    @property
    def _radial_scores(self) -> Floats:
        fitted = self.context.shifted(self.frontier.values[:, 0], self.context.shifts)
        return np.asarray(fitted / self.frontier.sample.y.values[:, 0])


@checked
def cnls(
    x: Data,
    y: Data,
    *,
    cost: bool = False,
    rts: Returns = "vrs",
    errors: Errors = "additive",
    z: Data | None = None,
    unit: Data | None = None,
    time: Data | None = None,
    weights: Data | None = None,
    slopes: Slopes | None = None,
    solver: str | None = None,
    progress: bool = False,
) -> LeastSquaresResult:
    """Fit the concave, increasing function with the least sum of squared residuals.

    Parameters
    ----------
    x : array-like or DataFrame
        The inputs, or with `cost` the cost drivers, with a row for each unit.
    y : array-like or Series
        The output, or the cost. It must be above zero.
    cost : bool, default False
        Whether `y` is a cost. The frontier is then convex, and lies below the data.
    rts : {"vrs", "crs"}, default "vrs"
        Variable or constant returns to scale.
    errors : {"additive", "multiplicative"}, default "additive"
        Whether residuals are in the units of `y`, or in its logs. Logs suit units of unlike sizes.
    z : array-like or DataFrame, optional
        Contextual variables, such as terrain. Each adds a linear term to `y`, or to its log.
    unit, time : array-like, optional
        Each row's unit and period. Every period gets its own level, and the standard errors allow
        for a unit's rows being alike.
    weights : array-like, optional
        A positive factor on each unit's loss. Where sizes differ widely, use one over the size
        squared.
    slopes : dict, optional
        Bounds on marginal products, such as ``{"land": (0.5, 2)}``. None is an open end.
    solver : str, optional
        A cvxpy solver, such as "CLARABEL", to be given the whole model in place of the fast path.
    progress : bool, default False
        Show a progress bar.

    Returns
    -------
    LeastSquaresResult
        With `fitted`, `residuals`, `efficiency`, `hyperplanes`, `coefficients` and `predict`.

    References
    ----------
    Kuosmanen, T. (2008). Representation theorem for convex nonparametric least squares. The
    Econometrics Journal 11(2), 308-325.

    Johnson, A. L. and Kuosmanen, T. (2011). One-stage estimation of the effects of operational
    conditions and practices on productive performance. Journal of Productivity Analysis 36(2),
    219-230.

    Examples
    --------
    >>> import frontier_lp as flp
    >>> land, milk = [1, 2, 3, 4, 5, 6], [2.0, 3.5, 9.0, 4.8, 5.0, 5.5]
    >>> flp.cnls(land, milk).fitted.round(2).tolist()
    [1.8, 3.91, 6.02, 6.02, 6.02, 6.02]
    """
    sample = as_sample(x, y, min_units=2)
    regression = _regression(sample, cost, rts, weights, slopes)
    context = as_context(sample, errors, rts, z, as_panel(sample.index, unit, time))
    if context.in_logs or context.effects.size:
        problem = GaussNewton(regression, context.standardised, context.in_logs)
        fit, effects = problem.fit(solver, progress)
        context = context.with_effects(effects)
    else:
        fit = LeastSquares(regression, 1, 1).fit(solver, progress)
    return _result("CNLS", sample, regression, fit, context)


@checked
def convex_expectile(
    x: Data,
    y: Data,
    *,
    tau: float,
    cost: bool = False,
    rts: Returns = "vrs",
    weights: Data | None = None,
    slopes: Slopes | None = None,
    solver: str | None = None,
    progress: bool = False,
) -> LeastSquaresResult:
    """Fit `cnls` with squares weighted by `tau` beyond the frontier and by 1 - `tau` inside it.

    Parameters
    ----------
    x : array-like or DataFrame
        The inputs, or with `cost` the cost drivers, with a row for each unit.
    y : array-like or Series
        The output, or the cost. It must be above zero.
    tau : float
        Above 0 and below 1. It is the share of all distance from the frontier, not of the units,
        that lies inside.
    cost : bool, default False
        Whether `y` is a cost. The frontier is then convex, and lies below the data.
    rts : {"vrs", "crs"}, default "vrs"
        Variable or constant returns to scale.
    weights : array-like, optional
        A positive factor on each unit's loss. Where sizes differ widely, use one over the size
        squared.
    slopes : dict, optional
        Bounds on marginal products, such as ``{"land": (0.5, 2)}``. None is an open end.
    solver : str, optional
        A cvxpy solver, such as "CLARABEL", to be given the whole model in place of the fast path.
    progress : bool, default False
        Show a progress bar.

    Returns
    -------
    LeastSquaresResult
        With `fitted`, `residuals`, `efficiency`, `hyperplanes` and `predict`.

    References
    ----------
    Kuosmanen, T. and Zhou, X. (2021). Shadow prices and marginal abatement costs: convex quantile
    regression approach. European Journal of Operational Research 289(2), 666-675.

    Examples
    --------
    >>> import frontier_lp as flp
    >>> land, milk = [1, 2, 3, 4, 5, 6], [2.0, 3.5, 9.0, 4.8, 5.0, 5.5]
    >>> flp.convex_expectile(land, milk, tau=0.9).fitted.round(2).tolist()
    [1.92, 4.94, 7.96, 7.96, 7.96, 7.96]
    """
    if not 0 < tau < 1:
        raise DataError("An expectile needs a τ above 0 and below 1. Its limit at 1 is `dea`.")
    sample = as_sample(x, y, min_units=2)
    regression = _regression(sample, cost, rts, weights, slopes)
    context = as_context(sample, "additive", rts, None, as_panel(sample.index, None, None))
    fit = LeastSquares(regression, tau, 1 - tau).fit(solver, progress)
    return _result(f"Convex expectile at τ = {tau:g}", sample, regression, fit, context)


def _regression(
    sample: Sample, cost: bool, rts: Returns, weights: Data | None, slopes: Slopes | None
) -> BoundedRegression:
    require_few_units(len(sample))  # setting up a huge sample would itself take seconds
    posed = one_output_regression(sample, cost, rts, weights)
    return BoundedRegression.of(posed, list(sample.x.names), slopes or {})


def _result(
    method: str, sample: Sample, regression: BoundedRegression, fit: Fit, context: Context
) -> LeastSquaresResult:
    frontier = BoundedFrontier(sample, regression, fit.fitted)
    return LeastSquaresResult(frontier, method, fit.objective, fit.violation, fit.gap, context)
