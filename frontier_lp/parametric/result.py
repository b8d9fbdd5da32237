"""The result of `sfa`."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from frontier_lp.charts import diagnostics
from frontier_lp.charts.chart import Chart
from frontier_lp.formulas.encoding import FormulaData
from frontier_lp.parametric.distributions.predictors import (
    ALPHA,
    DECAY,
    MU,
    SHAPE,
    SIGMA_U,
)
from frontier_lp.parametric.fitted_parameters import FittedParameters
from frontier_lp.parametric.inference.boundaries import NORMAL_LIMITS, UNTRUNCATED
from frontier_lp.parametric.inference.efficiency import UnitEstimates
from frontier_lp.parametric.inference.noise_choice import NoiseChoice
from frontier_lp.parametric.likelihood.response import Evidence
from frontier_lp.parametric.skewness import SkewnessTest
from frontier_lp.results import Listing, Result, UnitDetails
from frontier_lp.wording import likelihood as wording
from frontier_lp.wording.text import Paragraph

type Status = Literal["converged", "wrong skew", "boundary", "not identified"]


@dataclass(frozen=True, eq=False, repr=False)
class SfaResult(FittedParameters, Result):
    """A fitted likelihood frontier. Read `status` before any number.

    Series for units are on the data's index, with NaN for rows that `negatives="drop"` left out.

    Attributes
    ----------
    status : {"converged", "wrong skew", "boundary", "not identified"}
        With `boundaries`, where the maximum lies. `explanation` says what that means.
    efficiency, expected_efficiency, u : Series
        Each unit's score. `interval` bounds it, and `to_frame` has all of these.
    fitted, residuals, unit_effect, sigma_v, sigma_u, alpha, mu : Series
        The frontier, the composed error, any random effect in it, and its parameters, for each row.
    params, bse, robust_bse : Series
        The estimates and their standard errors. `table` adds tests and intervals. See also
        `variance_table`, `marginal_effects`, `elasticities` and `returns_to_scale`.
    inefficiency_test : LikelihoodRatio or None
        The test against the same model without inefficiency.
    loglik, aic, bic : float
        The fit's log-likelihood and information criteria.
    skewness_test : SkewnessTest
        Whether the least-squares residuals lean towards inefficiency.
    starts_tried : int
        The optimiser's starts, those of the nested models included.
    model : SfaModel
        The settings, with the `noise` and the reading of the `response` that were used.
    noise_choice : NoiseChoice or None
        Where the data chose the noise, `p_skew` is that of skew-normal against normal noise.

    Examples
    --------
    >>> import frontier_lp as flp
    >>> sample = flp.simulate_skewed(300, seed=0)
    >>> fit = flp.sfa(sample.formula, sample.data, noise="normal")
    >>> fit.to_frame()[["efficiency", "lower", "upper"]].head(2).round(2)
       efficiency  lower  upper
    0        0.68   0.41   0.97
    1        0.71   0.44   0.98
    """

    title = "Likelihood frontier"

    skewness_test: SkewnessTest
    starts_tried: int
    noise_choice: NoiseChoice | None
    _response_evidence: Evidence
    _identified: bool

    @property
    def legend(self) -> str:
        """What the report's table means by efficiency."""
        return wording.legend(self._facts())

    @property
    def status(self) -> Status:
        """'converged' at an interior maximum, and otherwise what stands in its way."""
        if "sigma_u = 0" in self.boundaries and self.skewness_test.wrong_skew:
            return "boundary" if self.model.shares_u else "wrong skew"
        if not self._identified:
            return "not identified"
        return "boundary" if self.boundaries else "converged"

    @property
    def explanation(self) -> str:
        """What the status means, and what to do about it."""
        return wording.explain(self._facts())

    def score(self, data: FormulaData) -> pd.DataFrame:
        """The table of `to_frame` for new rows, which must include the response."""
        units = UnitEstimates(self.design.on_new_rows(data), self._estimates)
        return units.to_frame(self.status)

    def to_frame(self) -> pd.DataFrame:
        """Everything about each unit, with a 95% interval and the fit's status."""
        return self._units.to_frame(self.status)

    def tables(self) -> dict[str, pd.DataFrame]:
        """The units, and the `estimate_tables`."""
        return super().tables() | self.estimate_tables()

    def headings(self) -> dict[str, str]:
        """What each column of the tables means."""
        decays = self.model.panel == "time-decay"
        return super().headings() | (wording.IN_THE_LAST_PERIOD if decays else {})

    def listings(self, *, robust: bool = False) -> list[Listing]:
        """The `estimate_tables`, under plain names."""
        errors = wording.standard_errors(robust, self.design.n_entities)
        return [
            Listing(heading, f"{caption} {errors}".strip(), table)
            for heading, caption, table in wording.captioned(self.estimate_tables(robust=robust))
        ]

    def unit_details(self) -> UnitDetails:
        """The columns that the model uses, and each unit's history."""
        panel = self.design.units.panel if self.design.units else None
        return replace(super().unit_details(), data=self.design.variables.copy(), panel=panel)

    def charts(self) -> Iterator[Chart]:
        """Efficiency and its course over time, the fit of the errors, and any varying skew."""
        yield from super().charts()
        panel = self.design.units.panel if self.design.units else None
        moves = panel and len(panel.periods) > 1 and self.model.panel != "time-invariant"
        if panel and moves and (efficiency := self.efficiency).nunique() > 1:
            yield diagnostics.efficiency_by_period(
                np.asarray(efficiency, np.float64), panel.period, panel.periods
            )
        response = self.model.formula.partition("~")[0].strip()
        yield diagnostics.error_density(self.residuals, self.error_density, response)
        if (determinants := self.determinants["alpha"]).shape[1]:
            yield diagnostics.skew(determinants.iloc[:, 0], self.alpha)

    def paragraphs(self) -> list[Paragraph]:
        """The finding, then the model, its status and its scores."""
        facts = self._facts()
        return [Paragraph(text) for text in [wording.finding(facts), *wording.details(facts)]]

    def _efficiencies(self) -> dict[str, pd.Series[float]]:
        efficiency, loss = self.efficiency, self.loss
        if 0 < efficiency[loss].count() < efficiency.count():
            return {"profit-makers": efficiency[~loss], "loss-makers": efficiency[loss]}
        return {"efficiency": efficiency}

    def _text(self) -> str:
        tables = self.estimate_tables()
        if self.design.units:
            tables["coefficients"]["clustered se"] = self.robust_bse
        return wording.summary(self._facts(), tables)

    @cached_property
    def _mean_u(self) -> tuple[float, float] | None:
        """With its standard error, where the level of u rests on more than its scale."""
        if self.design.matrices.keys().isdisjoint({MU, SHAPE, DECAY}):
            return None
        estimate, se = self.variance_table().loc["mean_u"].to_numpy()
        return estimate, se

    def _facts(self) -> wording.Fit:
        model, design, choice = self.model, self.design, self.noise_choice
        test = self.inefficiency_test
        return wording.Fit(
            title=model.title,
            formula=model.formula,
            determinants=model.determinants,
            skewed_noise=ALPHA in design.matrices,
            inefficiency=SIGMA_U in design.matrices,
            penalty=model.penalty,
            interior=model.interior,
            treatment=model.negatives if design.has_negatives else None,
            response=design.response.names[0],
            in_levels=model.response == "levels",
            response_evidence=self._response_evidence,
            log_base=model.left_side.log_base,
            cost=model.cost,
            p_skew=choice.p_skew if choice else None,
            skew_is_significant=bool(choice and choice.significant),
            n_units=self.n_units,
            n_entities=self.design.n_entities,
            panel=model.panel,
            decay=self.table().iloc[self.design.layout[DECAY]],
            inefficiency_test=(test.statistic, test.df, test.p_mixture or 0.0) if test else None,
            mean_u=self._mean_u,
            far_loglik=self.far_loglik,
            untruncated=MU in self._units.at and bool((self.mu / self.sigma_u).min() > UNTRUNCATED),
            n_dropped=len(design.used) - self.n_units,
            status=self.status,
            boundaries=self.boundaries,
            starts_tried=self.starts_tried,
            alpha_is_zero=not self._units.parameter(ALPHA).any(),
            level_is_known=NORMAL_LIMITS.isdisjoint(self.boundaries),
            has_standard_error=self.bse.notna().tolist(),
            efficiency=self.efficiency_summary(),
            loglik=self.loglik,
            aic=self.aic,
            bic=self.bic,
            skewness=self.skewness_test.skewness,
            skewness_p=self.skewness_test.p_value,
            wrong_skew=self.skewness_test.wrong_skew,
        )
