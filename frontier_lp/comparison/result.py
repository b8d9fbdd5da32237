"""The result of `compare`."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from frontier_lp.arrays import Ints
from frontier_lp.charts import diagnostics
from frontier_lp.charts.chart import Chart
from frontier_lp.comparison.agreement import percentiles, shared_tenth
from frontier_lp.comparison.by_period import ByPeriod
from frontier_lp.data.columns import unit_name
from frontier_lp.data.panel import Panel
from frontier_lp.data.sample import Sample
from frontier_lp.envelopment.models.radial import DeaResult
from frontier_lp.envelopment.outliers.removal import RemovalResult
from frontier_lp.errors import FrontierError
from frontier_lp.parametric.result import SfaResult
from frontier_lp.results import Listing, Result, UnitDetails
from frontier_lp.screening.result import ScreenResult
from frontier_lp.screening.smooth_frontier import SmoothResult
from frontier_lp.shape_constrained.stoned import StonedResult
from frontier_lp.wording import comparison as wording
from frontier_lp.wording.screening import periods
from frontier_lp.wording.text import Paragraph, rows_are_records

type Method = (
    DeaResult | RemovalResult | ByPeriod | ScreenResult | SmoothResult | StonedResult | SfaResult
)


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Result):
    """Several estimators' efficiencies of the same units, and how far they agree.

    Attributes
    ----------
    fits : dict
        Each method's own result. Over several periods, DEA's has a list of `results`.
    refusals : dict
        For a method that has none, the error that it raised.

    Examples
    --------
    >>> import frontier_lp as flp
    >>> sample = flp.simulate(80, noise=0.05, seed=1)
    >>> flp.compare(sample.x, sample.y).rank_correlation.loc["dea", "sdea"].round(1).item()
    1.0
    """

    title = "Efficiency by several methods"

    sample: Sample
    fits: dict[str, Method]
    refusals: dict[str, FrontierError]
    _tests: pd.DataFrame
    _panel: Panel
    _periods: list[list[Any]]  # of each frontier
    _pool: bool

    @property
    def efficiency(self) -> pd.DataFrame:
        """Units by method. One that was refused, or that met the wrong skew, has no column."""
        columns = {
            method: fit.efficiency.to_numpy()
            for method, fit in self.fits.items()
            if _status(method, fit)[0] != "wrong skew"
        }
        return pd.DataFrame(columns, self.sample.index)

    @property
    def status(self) -> pd.DataFrame:
        """By method: 'ok', or such as 'wrong skew' or 'not applicable', and the `reason`."""
        rows = {method: ("not applicable", str(error)) for method, error in self.refusals.items()}
        with rows_are_records(self._panel.has_time):
            rows |= {method: _status(method, fit) for method, fit in self.fits.items()}
        index = pd.Index([method for method in wording.TITLES if method in rows], name="method")
        table = pd.DataFrame([rows[method] for method in index], index, ["status", "reason"])
        table.insert(1, "median_efficiency", self.efficiency.median())
        return table

    @property
    def rank_correlation(self) -> pd.DataFrame:
        """Spearman's, between the methods that tell units apart."""
        return self._places.corr("spearman")

    @property
    def best_tenth(self) -> pd.DataFrame:
        """For each pair of methods, the share of the best tenth that they have in common."""
        return shared_tenth(self._places, best=True)

    @property
    def worst_tenth(self) -> pd.DataFrame:
        """The same for the worst tenth."""
        return shared_tenth(self._places, best=False)

    @property
    def disagreement(self) -> pd.DataFrame:
        """Each unit's percentile by each method, with the widest `spread` first."""
        table = self._places.assign(spread=_spread(self._counted_places).to_numpy())
        return table.iloc[self._most_disputed_first]

    @property
    def tests(self) -> pd.DataFrame:
        """Likelihood-ratio tests of the likelihood frontiers against simpler models."""
        return self._tests.copy()

    def to_frame(self) -> pd.DataFrame:
        return self.efficiency

    def tables(self) -> dict[str, pd.DataFrame]:
        pairs = {
            name: getattr(self, name).rename_axis("method")
            for name in ("rank_correlation", "best_tenth", "worst_tenth")
        }
        others = {"methods": self.status, "disagreement": self.disagreement, "tests": self.tests}
        return super().tables() | pairs | others

    def headings(self) -> dict[str, str]:
        return super().headings() | wording.HEADINGS

    def listings(self) -> list[Listing]:
        tables = self.tables()
        tables["disagreement"] = tables["disagreement"].round()
        return [Listing(*text, tables[name]) for name, text in wording.LISTINGS.items()]

    def unit_details(self) -> UnitDetails:
        return UnitDetails(self.sample.frame(), panel=self._panel if self._panel.has_time else None)

    def charts(self) -> Iterator[Chart]:
        """The spread of efficiency by each method, and each method against SDEA."""
        if len(self.efficiency.columns):
            yield diagnostics.efficiency_density(self._efficiencies())
        ranked = list(self._places.columns)
        anchor = "sdea" if "sdea" in ranked else next(iter(ranked), "")
        for method in ranked:
            if method != anchor:
                yield diagnostics.agreement(self.efficiency, anchor, method)

    def _efficiencies(self) -> "dict[str, pd.Series[float]]":
        named = self.efficiency.rename(columns=wording.TITLES)
        return {str(name).removeprefix("the "): column for name, column in named.items()}

    def paragraphs(self) -> list[Paragraph]:
        screening, places, index = self.fits.get("sdea"), self._counted_places, self._panel.labels
        disputed = int(self._most_disputed_first[0])
        rankings = wording.Rankings(
            places.corr("spearman"),
            shared_tenth(places, best=True),
            shared_tenth(places, best=False),
            unit_name(index, disputed),
            places.iloc[disputed],
        )
        gross = screening.gross if isinstance(screening, ScreenResult) else False
        names = [unit_name(index, row) for row in np.flatnonzero(gross).tolist()]
        with rows_are_records(self._panel.has_time):
            found = wording.summarise(len(index), rankings, self.status, names, self._tests)
        return [*found, *periods(self._periods, self._pool, bool((self._panel.lengths > 1).any()))]

    @cached_property
    def _places(self) -> pd.DataFrame:
        return percentiles(self.efficiency)

    @property
    def _counted_places(self) -> pd.DataFrame:
        """Without a removal Wilson's rule is DEA again, and with too many it drowns the others."""
        removal = self.fits.get("dea_wilson")
        if (
            isinstance(removal, RemovalResult | ByPeriod)
            and not 0 < removal.removed.mean() <= wording.MOST_REMOVED
        ):
            return self._places.drop(columns="dea_wilson", errors="ignore")
        return self._places

    @property
    def _most_disputed_first(self) -> Ints:
        return np.argsort(-_spread(self._counted_places).to_numpy(), kind="stable")


def _spread(places: pd.DataFrame) -> "pd.Series[float]":
    return places.max(axis=1) - places.min(axis=1)


def _status(method: str, fit: Method) -> tuple[str, str]:
    """A method's status, and what a reader should know of its fit."""
    if isinstance(fit, SfaResult):
        remark = wording.likelihood_remark(
            fit.status, fit.boundaries, fit.explanation, fit.loglik, fit.aic
        )
        return "ok" if fit.status == "converged" else fit.status, remark
    if isinstance(fit, ScreenResult):
        return "ok", wording.screening_remark(fit.tau, int(fit.gross.sum()))
    if isinstance(fit, SmoothResult):
        return "ok", wording.smooth_remark(fit.error_model["noise"], int(fit.set_aside.sum()))
    if isinstance(fit, StonedResult):
        return wording.stoned_status(fit.status, fit.sigma_u, fit.sigma_v)
    if method == "dea_wilson" and isinstance(fit, RemovalResult | ByPeriod):
        removed, unscored = fit.removed, int(fit.efficiency.isna().sum())
        return "ok", wording.removal_remark(int(removed.sum()), len(removed), unscored)
    return "ok", wording.dea_remark(int((fit.efficiency == 1).sum()))
