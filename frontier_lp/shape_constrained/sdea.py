"""Banker's stochastic DEA: the concave frontier at one quantile, or along a grid of them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from frontier_lp.arrays import Floats
from frontier_lp.data.columns import Data, as_columns
from frontier_lp.data.sample import Sample, as_sample
from frontier_lp.errors import DataError
from frontier_lp.options import checked
from frontier_lp.results import Result
from frontier_lp.runner import Runner
from frontier_lp.shape_constrained.algorithms.path import fit_path
from frontier_lp.shape_constrained.algorithms.select import fitter, require_fittable
from frontier_lp.shape_constrained.frontier import Frontier, FrontierFit
from frontier_lp.shape_constrained.regression import (
    Accuracy,
    Fit,
    Regression,
    Returns,
    one_output_regression,
)
from frontier_lp.wording.quantiles import evidence
from frontier_lp.wording.text import Paragraph, counted

PAPER_TAUS = np.arange(140, 200) / 200  # the grid of Boyd, Docken and Ruggiero


@dataclass(frozen=True, eq=False, repr=False)
class SdeaResult(FrontierFit):
    """The frontier that leaves a share `tau` of the units inside.

    Attributes
    ----------
    tau : float
        The quantile.
    objective : float
        The least weighted loss, in the units of `y`.
    gap, violation : float
        Its relative distance from a dual bound, and the worst relative breach of a constraint.
        Past 10,000 units with several inputs, the fit is approximate and `gap` is NaN.
    unsettled : float
        The share of the units that changed sides in an approximate fit's last refinement.

    Examples
    --------
    >>> import frontier_lp as flp
    >>> land, milk = [1, 2, 3, 4, 5, 6], [2.0, 3.5, 9.0, 4.8, 5.0, 5.5]
    >>> fit = flp.sdea(land, milk, tau=0.6)
    >>> fit.efficiency.round(2).tolist()
    [1.0, 1.0, 1.8, 0.93, 0.94, 1.0]
    >>> fit.predict([2.5]).round(2).tolist()
    [4.25]
    """

    title = "Quantile frontier"

    tau: float
    objective: float
    violation: float
    gap: float
    unsettled: float

    def paragraphs(self) -> list[Paragraph]:
        return [
            Paragraph(
                f"SDEA at τ = {self.tau:g}: {self._description()}\n"
                f"Objective {self.objective:.8g}, {evidence(self.gap, self.unsettled)}."
            )
        ]


@dataclass(frozen=True, eq=False, repr=False)
class SdeaPath(Result):
    """SDEA at each τ of a grid.

    Attributes
    ----------
    fits : tuple of SdeaResult
        In rising order of τ.

    Examples
    --------
    >>> import frontier_lp as flp
    >>> land, milk = [1, 2, 3, 4, 5, 6], [2.0, 3.5, 9.0, 4.8, 5.0, 5.5]
    >>> flp.sdea_path(land, milk, taus=[0.6, 1]).at(1).fitted.round(2).tolist()
    [2.0, 5.5, 9.0, 9.0, 9.0, 9.0]
    """

    title = "Quantile frontiers"

    fits: tuple[SdeaResult, ...]

    @property
    def taus(self) -> pd.Index:
        """The quantiles, in rising order."""
        return pd.Index([fit.tau for fit in self.fits], name="tau")

    @property
    def fitted(self) -> pd.DataFrame:
        """The frontier's value, units by τ."""
        values = np.column_stack([fit.frontier.values for fit in self.fits])
        return pd.DataFrame(values, self.fits[0].frontier.sample.index, self.taus)

    @property
    def objective(self) -> pd.Series[float]:
        """The least loss at each τ."""
        return pd.Series([fit.objective for fit in self.fits], self.taus, name="objective")

    @property
    def gap(self) -> float:
        """The largest relative duality gap at any τ; NaN if the fits are approximate."""
        return float(np.max([fit.gap for fit in self.fits]))

    @property
    def unsettled(self) -> float:
        """The largest share of the units that an approximate fit's last refinement moved."""
        return max(fit.unsettled for fit in self.fits)

    @property
    def violation(self) -> float:
        """The worst relative breach of a constraint at any τ."""
        return max(fit.violation for fit in self.fits)

    def at(self, tau: float) -> SdeaResult:
        """The whole result at one τ of the grid."""
        nearest = min(self.fits, key=lambda fit: abs(fit.tau - tau))
        if not abs(nearest.tau - tau) < 1e-9:
            raise DataError(f"τ = {tau:g} is not on this path. The nearest is {nearest.tau:g}.")
        return nearest

    def to_frame(self) -> pd.DataFrame:
        return self.fitted

    def headings(self) -> dict[str, str]:
        return super().headings() | {"*": "The frontier's value at τ = {}."}

    def paragraphs(self) -> list[Paragraph]:
        return [
            Paragraph(
                f"SDEA of {counted(len(self.fits[0].frontier.sample), 'unit')} at "
                f"{counted(len(self.fits), 'quantile')} "
                f"from τ = {self.fits[0].tau:g} to {self.fits[-1].tau:g}, "
                f"each {evidence(self.gap, self.unsettled)}."
            )
        ]


@checked
def sdea(
    x: Data,
    y: Data,
    *,
    tau: float,
    cost: bool = False,
    rts: Returns = "vrs",
    weights: Data | None = None,
    solver: str | None = None,
) -> SdeaResult:
    """Fit the concave, increasing frontier that leaves a share `tau` of the units inside it.

    This is Banker's stochastic DEA, also called convex quantile regression. How far a unit lies
    beyond the frontier does not matter, so one wrong record cannot move it far.

    Parameters
    ----------
    x : array-like or DataFrame
        The inputs, or with `cost` the cost drivers, with a row for each unit.
    y : array-like or Series
        The output, or the cost. It must be above zero.
    tau : float
        The share of the units inside, above 0 and at most 1. At 1 the frontier is DEA's.
    cost : bool, default False
        Whether `y` is a cost. The frontier is then convex, and lies below the data.
    rts : {"vrs", "crs"}, default "vrs"
        Variable or constant returns to scale.
    weights : array-like, optional
        A positive factor on each unit's loss. Where sizes differ widely, use one over the size.
    solver : str, optional
        A cvxpy solver, such as "HIGHS", to be given the whole model in place of the fast path.

    Returns
    -------
    SdeaResult
        With `fitted`, `efficiency`, `hyperplanes` and `predict`.

    See Also
    --------
    screen : Chooses τ from the data, and takes several outputs.

    References
    ----------
    Banker, R. D. (1988). Stochastic data envelopment analysis. Working paper.

    Boyd, T., Docken, G. and Ruggiero, J. (2016). Outliers in data envelopment analysis.

    Examples
    --------
    The third farm does not lift the frontier.

    >>> import frontier_lp as flp
    >>> land, milk = [1, 2, 3, 4, 5, 6], [2.0, 3.5, 9.0, 4.8, 5.0, 5.5]
    >>> flp.sdea(land, milk, tau=0.6).fitted.round(2).tolist()
    [2.0, 3.5, 5.0, 5.17, 5.33, 5.5]
    """
    return sdea_path(x, y, taus=[tau], cost=cost, rts=rts, weights=weights, solver=solver).fits[0]


@checked
def sdea_path(
    x: Data,
    y: Data,
    *,
    taus: Sequence[float] | Floats | None = None,
    cost: bool = False,
    rts: Returns = "vrs",
    weights: Data | None = None,
    solver: str | None = None,
    progress: bool = False,
) -> SdeaPath:
    """Fit `sdea` at each of many quantiles, each starting from the last.

    Parameters
    ----------
    x : array-like or DataFrame
        The inputs, or with `cost` the cost drivers, with a row for each unit.
    y : array-like or Series
        The output, or the cost. It must be above zero.
    taus : sequence of float, optional
        The quantiles. By default 0.700, 0.705, ... 0.995.
    cost : bool, default False
        Whether `y` is a cost. The frontier is then convex, and lies below the data.
    rts : {"vrs", "crs"}, default "vrs"
        Variable or constant returns to scale.
    weights : array-like, optional
        A positive factor on each unit's loss. Where sizes differ widely, use one over the size.
    solver : str, optional
        A cvxpy solver, such as "HIGHS", to be given the whole model in place of the fast path.
    progress : bool, default False
        Show a progress bar.

    Returns
    -------
    SdeaPath
        With `fitted` (units by τ), `objective` (by τ) and `at(tau)`.

    References
    ----------
    Banker, R. D. (1988). Stochastic data envelopment analysis. Working paper.

    Boyd, T., Docken, G. and Ruggiero, J. (2016). Outliers in data envelopment analysis.

    Examples
    --------
    >>> import frontier_lp as flp
    >>> land, milk = [1, 2, 3, 4, 5, 6], [2.0, 3.5, 9.0, 4.8, 5.0, 5.5]
    >>> flp.sdea_path(land, milk, taus=[0.6, 0.9]).objective.round(2).to_dict()
    {0.6: 2.68, 0.9: 1.37}
    """
    sample = as_sample(x, y, min_units=2)
    require_fittable(sample)
    grid = as_grid(PAPER_TAUS if taus is None else taus)
    regression = one_output_regression(sample, cost, rts, weights)
    runner, new_fitter = Runner(None, progress=progress), partial(fitter, regression, solver)
    title, final = "Fitting quantiles", Accuracy.FINAL
    fits = dict(
        fit_path(regression, new_fitter, grid.tolist(), final, {}, runner, title, alone=True)
    )
    return SdeaPath(tuple(_result(sample, regression, tau, fits[tau]) for tau in sorted(fits)))


def as_grid(taus: Sequence[float] | Floats) -> Floats:
    """The distinct quantiles, in rising order."""
    grid = np.unique(as_columns(np.atleast_1d(taus), "tau").values.round(12))
    if len(grid) == 0 or grid[0] <= 0 or grid[-1] > 1:
        raise DataError("τ is a share of the units: give at least one, above 0 and at most 1.")
    return grid


def _result(sample: Sample, regression: Regression, tau: float, fit: Fit) -> SdeaResult:
    frontier = Frontier(sample, regression, fit.fitted)
    return SdeaResult(frontier, tau, fit.objective, fit.violation, fit.gap, fit.unsettled)
