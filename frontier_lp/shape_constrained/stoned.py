"""StoNED: CNLS residuals split into normal noise and half-normal inefficiency."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd
from scipy.optimize import minimize_scalar
from scipy.special import log_ndtr

from frontier_lp.arrays import Floats
from frontier_lp.data.columns import Data
from frontier_lp.data.sample import as_sample
from frontier_lp.errors import DataError
from frontier_lp.options import checked
from frontier_lp.parametric.distributions.composed import ComposedError
from frontier_lp.parametric.distributions.inefficiency import HalfNormal
from frontier_lp.results import FrontierView, Listing, Result, UnitDetails, sides
from frontier_lp.shape_constrained.cnls import LeastSquaresResult, cnls
from frontier_lp.shape_constrained.context import Errors
from frontier_lp.shape_constrained.regression import Returns
from frontier_lp.shape_constrained.slope_bounds import Slopes
from frontier_lp.wording import least_squares as wording
from frontier_lp.wording.text import Paragraph, option

type Method = Literal["moments", "quasi-likelihood"]

_MEAN, _VARIANCE, _THIRD_MOMENT = HalfNormal.mean, HalfNormal.variance, HalfNormal.third_moment

_EXACT = 1e-5  # residuals this small beside the outputs are the solver's
_LARGEST_RATIO = 100.0  # of σ_u to σ_v; a likelihood still rising there has no peak


@dataclass(frozen=True, eq=False, repr=False)
class StonedResult(Result):
    """The `cnls` regression, moved outward by the mean inefficiency.

    Attributes
    ----------
    sigma_u, sigma_v : float
        The scales of inefficiency and noise, in logs or, if errors are additive, in units of `y`.
    cnls : LeastSquaresResult
        The regression.
    method : str
        How the residuals were split.

    Examples
    --------
    >>> import frontier_lp as flp
    >>> sample = flp.simulate(100, sigma_u=0.25, noise=0.05, seed=1)
    >>> flp.stoned(sample.x, sample.y).status
    'ok'
    """

    title = "StoNED"

    cnls: LeastSquaresResult
    method: Method
    sigma_u: float
    sigma_v: float

    @property
    def status(self) -> str:
        """'ok', or which of the two scales is estimated at zero."""
        return "no inefficiency" if self.sigma_u == 0 else "no noise" if self.sigma_v == 0 else "ok"

    @property
    def mean_inefficiency(self) -> float:
        """μ, by which the regression is moved."""
        return float(_MEAN * self.sigma_u)

    @property
    def violation(self) -> float:
        """The regression's worst relative breach of a constraint."""
        return self.cnls.violation

    @property
    def gap(self) -> float:
        """The regression's relative duality gap."""
        return self.cnls.gap

    @property
    def fitted(self) -> pd.Series[float]:
        """The frontier's value at each unit."""
        return self._moved(self.cnls.fitted)

    @property
    def coefficients(self) -> pd.DataFrame:
        """The effect of each contextual variable and later period, with its 95% interval."""
        return self.cnls.coefficients

    @property
    def hyperplanes(self) -> pd.DataFrame:
        """The intercept and the marginal products, or costs, of the frontier at each unit."""
        return self.cnls.context.shifted_planes(self.cnls.hyperplanes, self._shift)

    @property
    def inefficiency(self) -> pd.Series[float]:
        """The output lost, or the cost wasted, given the unit's residual; in `sigma_u`'s units."""
        distances = self.mean_inefficiency - self._sign * self.cnls.residuals.to_numpy()
        expected = np.maximum(distances, 0) * (self.sigma_u > 0)
        if self.status == "ok":
            error = ComposedError(self.sigma_v, self.sigma_u, inefficiency=HalfNormal.name)
            expected = error.expected_u(-distances)
        return self.cnls.frontier.sample.series(expected, "inefficiency")

    @property
    def efficiency(self) -> pd.Series[float]:
        """With noise taken out, so at most 1. NaN where an additive error leaves no ratio."""
        if self.cnls.context.in_logs:
            return self.cnls.frontier.sample.series(np.exp(-self.inefficiency), "efficiency")
        frontier = self.fitted.where(self.fitted > 0)
        ratio = 1 - self._sign * self.inefficiency / frontier
        return (ratio.where(ratio > 0) ** self._sign).rename("efficiency")

    def predict(self, x_new: Data, z_new: Data | None = None) -> pd.Series[float]:
        """The frontier at new points, in the average period and, without `z_new`, context."""
        return self._moved(self.cnls.predict(x_new, z_new))

    def frontier_view(self) -> FrontierView:
        frontier, context = self.cnls.frontier, self.cnls.context
        scores = self.fitted.to_numpy() / frontier.sample.y.values[:, 0]
        view = frontier.view(frontier.sample, scores, sides(frontier.efficiency_of(scores)))
        if context.effects.size:
            return replace(view, value_at=None)
        return replace(view, value_at=lambda x: context.shifted(frontier.value_at(x), self._shift))

    def to_frame(self) -> pd.DataFrame:
        return pd.concat([self.efficiency, self.fitted, self.inefficiency], axis=1)

    def tables(self) -> dict[str, pd.DataFrame]:
        return self.cnls.tables() | super().tables() | {"hyperplanes": self.hyperplanes}

    @property
    def legend(self) -> str:
        """What the report's table means by efficiency."""
        return wording.STONED_LEGEND

    def listings(self) -> list[Listing]:
        tables = self.tables()
        return [Listing(*text, tables[it]) for it, text in wording.LISTINGS.items() if it in tables]

    def unit_details(self) -> UnitDetails:
        panel = self.cnls.context.panel
        return replace(super().unit_details(), panel=panel if panel.has_time else None)

    def paragraphs(self) -> list[Paragraph]:
        context, rts = self.cnls.context, self.cnls.frontier.regression.rts
        returns = "constant" if rts == "crs" else "variable"
        model = f"{context.errors} errors, {returns} returns and the method of {self.method}"
        noun, scales = "record" if context.panel.has_time else "unit", (self.sigma_u, self.sigma_v)
        lead = wording.stoned(self.efficiency, noun, model, scales, self.status)
        met = int((np.abs(self.cnls.efficiency - 1) < _EXACT).sum())
        return [*lead, *wording.met_exactly(met, noun, self.status), *self.cnls.remarks()]

    def _moved(self, average: pd.Series[float]) -> pd.Series[float]:
        values = self.cnls.context.shifted(np.asarray(average), self._shift)
        return pd.Series(values, average.index, name=average.name)

    @property
    def _shift(self) -> float:
        return self._sign * self.mean_inefficiency

    @property
    def _sign(self) -> int:
        return self.cnls.frontier.regression.sign


@checked
def stoned(
    x: Data,
    y: Data,
    *,
    cost: bool = False,
    rts: Returns = "vrs",
    errors: Errors = "multiplicative",
    z: Data | None = None,
    unit: Data | None = None,
    time: Data | None = None,
    method: Method = "moments",
    slopes: Slopes | None = None,
    solver: str | None = None,
    progress: bool = False,
) -> StonedResult:
    """Fit `cnls`, and read inefficiency from the skew of its residuals.

    With `cost`, constant returns and `z`, this is the model of Finland's energy regulator.

    Parameters
    ----------
    x : array-like or DataFrame
        The inputs, or with `cost` the cost drivers, with a row for each unit.
    y : array-like or Series
        The output, or the cost. It must be above zero.
    cost : bool, default False
        Whether `y` is a cost.
    rts : {"vrs", "crs"}, default "vrs"
        Variable or constant returns to scale. Constant returns need multiplicative errors.
    errors : {"multiplicative", "additive"}, default "multiplicative"
        Whether inefficiency and noise are in proportion to a unit's size, or of one scale for all.
    z, unit, time : array-like, optional
        Contextual variables, and each row's unit and period, as for `cnls`.
    method : {"moments", "quasi-likelihood"}, default "moments"
        How to split the residuals' variance between inefficiency and noise.
    slopes : dict, optional
        Bounds on marginal products, such as ``{"land": (0.5, 2)}``. None is an open end.
    solver : str, optional
        A cvxpy solver, such as "CLARABEL", to be given the whole model in place of the fast path.
    progress : bool, default False
        Show a progress bar.

    Returns
    -------
    StonedResult
        With `efficiency`, `fitted`, `sigma_u`, `sigma_v`, `coefficients` and `status`.

    References
    ----------
    Kuosmanen, T. and Kortelainen, M. (2012). Stochastic non-smooth envelopment of data:
    semi-parametric frontier estimation subject to shape constraints. Journal of Productivity
    Analysis 38(1), 11-28.

    Kuosmanen, T. (2012). Stochastic semi-nonparametric frontier estimation of electricity
    distribution networks: application of the StoNED method in the Finnish regulatory model. Energy
    Economics 34(6), 2189-2199.

    Fan, Y., Li, Q. and Weersink, A. (1996). Semiparametric estimation of stochastic production
    frontier models. Journal of Business and Economic Statistics 14(4), 460-468.

    Examples
    --------
    >>> import frontier_lp as flp
    >>> sample = flp.simulate(100, sigma_u=0.25, noise=0.05, seed=1)
    >>> round(float(flp.stoned(sample.x, sample.y).efficiency.mean()), 2)
    0.82
    """
    outputs = as_sample(x, y, min_units=5).y.values
    if rts == "crs" and errors == "additive":
        raise DataError(
            "A frontier moved by a constant does not pass through zero, so constant returns need "
            f"{option('errors', 'multiplicative')}."
        )
    fit = cnls(
        x,
        y,
        cost=cost,
        rts=rts,
        errors=errors,
        z=z,
        unit=unit,
        time=time,
        slopes=slopes,
        solver=solver,
        progress=progress,
    )
    inward = -fit.frontier.regression.sign * fit.residuals.to_numpy()
    spread = float(inward.std())
    result = StonedResult(fit, method, 0.0, spread)
    if spread <= _EXACT * (1 if fit.context.in_logs else outputs.mean()):
        return result
    standard = np.sort(inward - inward.mean()) / spread
    if (skewness := float(np.mean(standard**3))) <= 0:
        return result
    # Either method divides a variance of 1 between inefficiency and noise.
    share = _VARIANCE * (skewness / _THIRD_MOMENT) ** (2 / 3)
    share = min(share, 1) if method == "moments" else _likeliest_share(standard)
    sigma_u, sigma_v = spread * np.sqrt([share / _VARIANCE, 1 - share])
    return replace(result, sigma_u=float(sigma_u), sigma_v=float(sigma_v))


def _likeliest_share(standard: Floats) -> float:
    """Inefficiency's share of the variance, by Fan, Li and Weersink's search over σ_u / σ_v."""

    def loss(log_ratio: float) -> float:
        ratio = np.exp(log_ratio)
        sigma_v = 1 / np.sqrt(1 + _VARIANCE * ratio**2)
        sigma = sigma_v * np.hypot(1, ratio)
        errors = (standard + _MEAN * ratio * sigma_v) / sigma
        return float(np.log(sigma) + np.mean(errors**2 / 2 - log_ndtr(ratio * errors)))

    grid = np.linspace(-1, 1, 81) * np.log(_LARGEST_RATIO)
    best = int(np.argmin([loss(point) for point in grid]))
    if best in (0, len(grid) - 1):
        return float(best > 0)
    found = minimize_scalar(loss, bounds=grid[[best - 1, best + 1]], options={"xatol": 1e-9})
    odds = _VARIANCE * np.exp(2 * found.x)
    return float(odds / (1 + odds))
