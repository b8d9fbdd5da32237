"""`smooth_frontier`: the smooth, concave frontier of the records that screening trusts."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from frontier_lp.arrays import Bools, Floats, Ints
from frontier_lp.data.columns import Data, unit_name
from frontier_lp.data.panel import MIN_UNITS
from frontier_lp.data.robust import group_medians
from frontier_lp.data.sample import Sample
from frontier_lp.errors import DataError
from frontier_lp.options import checked
from frontier_lp.results import FrontierView, Result, sides
from frontier_lp.screening.records import Records, Settings, as_records, as_settings
from frontier_lp.screening.suspects import Suspects, find_suspects
from frontier_lp.shape_constrained.algorithms.select import require_fittable
from frontier_lp.shape_constrained.frontier import predicted
from frontier_lp.shape_constrained.regression import Returns
from frontier_lp.shape_constrained.smooth.fit import SmoothFit, fit_smooth
from frontier_lp.wording import smooth as wording
from frontier_lp.wording.text import Paragraph, rows_are_records


@dataclass(frozen=True, eq=False, repr=False)
class SmoothResult(Result):
    """A smooth frontier, and each unit's place against it, with their uncertainty.

    A row with a negative figure, or with no output, has NaN throughout.

    Examples
    --------
    >>> import frontier_lp as flp
    >>> farms = flp.simulate(200, inputs=2, outlier_share=0.1, seed=1)
    >>> flp.smooth_frontier(farms.x, farms.y).elasticities.median().round(1).tolist()
    [0.4, 0.4]
    """

    title = "Smooth frontier"

    _sample: Sample
    _usable: Bools
    _trusted: Bools
    _fit: SmoothFit  # of the usable rows
    _moves: bool  # from period to period
    _has_time: bool

    @property
    def fitted(self) -> pd.Series[float] | pd.DataFrame:
        """The frontier at each unit: a Series, or with several outputs a column for each."""
        values = self._by_row(self._fit.radial_scores)[:, None] * self._sample.y.values
        if values.shape[1] > 1:
            return self._sample.y.frame(values)
        return self._sample.series(values[:, 0], "frontier")

    @property
    def efficiency(self) -> pd.Series[float]:
        """Output over the frontier's, or the frontier's cost over cost. Above 1 is beyond it."""
        return self._sample.series(self._by_row(self._fit.efficiency), "efficiency")

    def interval(self, level: float = 0.95) -> pd.DataFrame:
        """The `lower` and `upper` bounds on each `efficiency`, from the frontier's uncertainty."""
        if not (isinstance(level, float | np.floating) and 0 < level < 1):
            raise DataError(f"level must be a share between 0 and 1, such as 0.95, not {level!r}.")
        reach = ndtri((1 + level) / 2) * self._fit.spreads[:, None] * [-1, 1]
        bounds = self._by_row(self._fit.efficiency[:, None] * np.exp(reach))
        return pd.DataFrame(bounds, self._sample.index, ["lower", "upper"])

    @property
    def probability_beyond(self) -> pd.Series[float]:
        """The probability that each unit lies beyond the true frontier, for whatever reason."""
        probability = ndtr(np.log(self._fit.efficiency) / self._fit.spreads)
        return self._sample.series(self._by_row(probability), "probability_beyond")

    @property
    def elasticities(self) -> pd.DataFrame:
        """Of the frontier at each unit, by input or cost driver. A row sums to that of scale."""
        return self._sample.x.frame(self._by_row(self._fit.elasticities))

    @property
    def set_aside(self) -> pd.Series[bool]:
        """The rows that look wrong, and so did not shape the frontier. `screen` says why."""
        return self._sample.series(~self._trusted, "set_aside")

    @property
    def error_model(self) -> pd.Series[float]:
        """Posterior means: `inefficiency` and `noise` in logs, `outlier_share` and `exponential`.

        The first two are a mean and a standard deviation. The last is the probability that
        inefficiency is exponential, and not half-normal.
        """
        names = ["inefficiency", "noise", "outlier_share", "exponential"]
        return pd.Series({name: getattr(self._fit.errors, name) for name in names}, name="estimate")

    def predict(self, x_new: Data) -> pd.Series[float]:
        """The frontier at new points. Any outside the data's range cause a warning."""
        if self._moves:
            raise DataError(
                "The frontier moves over time. To predict, fit one period, or pool them."
            )
        there = "that of the frontier's nearest tangent, or NaN where that is not above zero"
        fitted = self._sample.take(self._trusted)
        return predicted(fitted, self._fit.planes.value_at, x_new, there, stacklevel=3)

    def to_frame(self) -> pd.DataFrame:
        fitted = self.fitted
        frontier = fitted if isinstance(fitted, pd.Series) else fitted.add_prefix("frontier_")
        return pd.concat(
            [self.efficiency, self.interval(), self.probability_beyond, frontier, self.set_aside],
            axis=1,
        )

    def tables(self) -> dict[str, pd.DataFrame]:
        errors = self.error_model.rename_axis("parameter").to_frame()
        return super().tables() | {"elasticities": self.elasticities, "error_model": errors}

    def frontier_view(self) -> FrontierView:
        sample, fit = self._sample.take(self._usable), self._fit
        value_at = fit.planes.value_at if len(sample.y.names) == 1 and not self._moves else None
        view = FrontierView(sample, sample.y, fit.radial_scores, sides(fit.efficiency), value_at)
        return view if self._usable.all() else replace(view, rows=np.flatnonzero(self._usable))

    def paragraphs(self) -> list[Paragraph]:
        units, cost = self.to_frame()[self._trusted], self._fit.planes.sign < 0
        aside, unusable = (
            [unit_name(self._sample.index, row) for row in np.flatnonzero(rows).tolist()]
            for rows in (self._usable & ~self._trusted, ~self._usable)
        )
        with rows_are_records(self._has_time):
            return [
                wording.frontier(units, cost),
                wording.error_model(self.error_model),
                wording.elasticities(self.elasticities[self._trusted]),
                *wording.not_fitted(aside, unusable),
            ]

    def _by_row(self, values: Floats) -> Floats:
        whole = np.full((len(self._sample), *values.shape[1:]), np.nan)
        whole[self._usable] = values
        return whole


@checked
def smooth_frontier(
    x: Data,
    y: Data,
    *,
    unit: Data | None = None,
    time: Data | None = None,
    pool: bool = False,
    cost: bool = False,
    rts: Returns = "vrs",
) -> SmoothResult:
    """Fit a smooth, concave, increasing frontier that allows for outliers and noise.

    There is nothing to tune. The data decide how far the frontier departs from log-linear, and its
    level is averaged over many models of inefficiency, outliers and noise. Records that look wrong
    to `screen` are scored, but do not shape it.

    Parameters
    ----------
    x : array-like or DataFrame
        The inputs, or with `cost` the cost drivers, with a row for each unit. They may be zero.
    y : array-like, Series or DataFrame
        The outputs, or the cost.
    unit, time, pool
        As for `screen`. The periods share the frontier's shape and the error model.
    cost : bool, default False
        Whether `y` is a cost. The frontier is then convex, and lies below the data.
    rts : {"vrs", "crs"}, default "vrs"
        Variable or constant returns to scale.

    Returns
    -------
    SmoothResult
        With `fitted`, `efficiency`, `interval`, `probability_beyond`, `elasticities` and `predict`.

    See Also
    --------
    screen : Names the wrong cells, and gives verdicts against a frontier of facets.

    References
    ----------
    Minka, T. P. (2001). Expectation propagation for approximate Bayesian inference.

    Examples
    --------
    >>> import frontier_lp as flp
    >>> farms = flp.simulate(200, inputs=2, outlier_share=0.1, seed=1)
    >>> fit = flp.smooth_frontier(farms.x, farms.y)
    >>> fit.to_frame()[["efficiency", "lower", "upper"]].head(2).round(2)
       efficiency  lower  upper
    0        0.97   0.94   1.00
    1        0.71   0.69   0.73
    """
    settings = as_settings(None, "adaptive", cost, rts, None, pool, "absolute")
    records = as_records(x, y, unit, time, (), (), settings)
    records.require_enough()
    require_fittable(records.sample)
    suspects, frontier_of_row = find_suspects(records, settings.side), records.frontier_of_row(pool)
    records.require_comparable(frontier_of_row, suspects.slips.period_levels)
    return smooth_result(records, suspects, frontier_of_row, settings)


def smooth_result(
    records: Records, suspects: Suspects, frontier_of_row: Ints, settings: Settings
) -> SmoothResult:
    """The smooth frontier of a screening's trusted rows, which moves where its SDEA one does."""
    # The paper's rule accepts negative inputs, which have no log.
    usable = records.usable & (records.sample.x.values >= 0).all(axis=1)
    cleared = np.zeros(len(records), np.bool_)
    trusted = usable & ~suspects.aside(records.eligible, frontier_of_row, cleared)
    if trusted.sum() < MIN_UNITS / 2:
        raise DataError("Too few units: a smooth frontier needs five with no negative figure.")
    # Each period is put in the same money and units, as far as its units' histories tell.
    levels = suspects.slips.period_levels.T
    levels = np.array([group_medians(each, frontier_of_row) for each in levels]).T
    sample = records.sample.scaled(np.exp(levels[0] - levels[frontier_of_row])).take(usable)
    residuals = np.where(trusted, suspects.trend.residuals, np.nan)[usable]
    weights = _independent_shares(residuals, records.panel.unit[usable])
    period = frontier_of_row[usable]
    fit = fit_smooth(sample, trusted[usable], settings.side, settings.rts, period, weights)
    return SmoothResult(
        records.sample, usable, trusted, fit, bool(period.any()), records.panel.has_time
    )


def _independent_shares(residuals: Floats, unit: Ints) -> Floats:
    """One over Kish's design effect: what a row is worth, where its unit's others resemble it."""
    known = ~np.isnan(residuals)
    centred = np.where(known, residuals - residuals[known].mean(), 0)
    lengths, squares = np.bincount(unit, known), centred @ centred
    pairs = lengths @ (lengths - 1)
    if not (pairs and squares):
        return np.ones(len(unit))
    covariance = ((np.bincount(unit, centred) ** 2).sum() - squares) / pairs
    correlation = np.clip(covariance * known.sum() / squares, 0, 1)
    return np.asarray(1 / (1 + np.maximum(lengths[unit] - 1, 0) * correlation))
