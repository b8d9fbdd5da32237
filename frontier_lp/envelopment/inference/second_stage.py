"""Simar and Wilson's (2007) second stage: what explains DEA's scores, and the scores without it."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from frontier_lp.arrays import Floats, Ints
from frontier_lp.charts.chart import Chart
from frontier_lp.charts.environment import environment_charts
from frontier_lp.data.columns import Columns, Data, cell_error, is_labelled, on_index
from frontier_lp.data.panel import Panel, as_panel, rows_called
from frontier_lp.data.period_levels import require_poolable
from frontier_lp.data.sample import Sample, as_sample
from frontier_lp.envelopment.inference.distance_regression import (
    DistanceRegression,
    RegressionPopulation,
)
from frontier_lp.envelopment.inference.pseudo_samples import (
    UnitRays,
    drawn_gaps,
)
from frontier_lp.envelopment.inference.truncated_regression import Fits
from frontier_lp.envelopment.limits import require_draws, require_refits
from frontier_lp.envelopment.period_frontiers import Frontiers
from frontier_lp.envelopment.specification import Orientation, RadialModel, require_finite_distances
from frontier_lp.errors import DataError
from frontier_lp.formulas.encoding import Encoding, FormulaData, as_table, encode, encode_sample
from frontier_lp.formulas.parsing import parse_determinants
from frontier_lp.options import checked
from frontier_lp.results import Listing, Result, UnitDetails
from frontier_lp.runner import Runner
from frontier_lp.solvers.distance import ReturnsToScale
from frontier_lp.wording import second_stage as wording
from frontier_lp.wording.screening import periods
from frontier_lp.wording.text import Paragraph


@checked
def second_stage(
    x: Data,
    y: Data,
    formula: str,
    data: FormulaData,
    *,
    orientation: Orientation = "output",
    rts: ReturnsToScale = "vrs",
    algorithm: Literal[1, 2] = 2,
    log: bool = False,
    unit: Data | None = None,
    time: Data | None = None,
    pool: bool = False,
    exclude: Iterable[Hashable] = (),
    draws: int = 2000,
    bias_draws: int = 100,
    level: float = 0.95,
    seed: int | None = 0,
    n_jobs: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
) -> SecondStageResult:
    """Explain DEA's scores by the environment, and adjust them to a common one.

    The distance δ, which is one over the efficiency, is a truncated regression on the formula's
    terms. So a positive coefficient means **less** efficient. The environment is taken to move
    units away from the frontier, and not to move the frontier.

    Parameters
    ----------
    x, y : array-like or DataFrame
        Inputs and outputs, with a row for each unit.
    formula : str
        The environment, such as "~ log(density) + C(region)".
    data : DataFrame or dict
        The formula's columns, with the same rows.
    orientation : {"output", "input"}
        Whether to raise outputs or to cut inputs.
    rts : {"vrs", "crs", "nirs", "ndrs", "fdh"}
        Variable, constant, non-increasing or non-decreasing returns, or the free disposal hull.
    algorithm : {2, 1}
        2 corrects the scores for DEA's bias before the regression, and 1 does not.
    log : bool
        Explain ln δ in place of δ, which suits scores with a long tail.
    unit, time : array-like, optional
        Each row's unit and period. Each period has its own frontier, and the intervals allow for
        a unit's records being alike.
    pool : bool
        One frontier for all the periods.
    exclude : iterable
        Units, (unit, period) pairs or row labels that shape neither frontier nor regression.
    draws, bias_draws : int
        The pseudo-samples for the intervals, and for algorithm 2's correction; 10 or more.
    level : float
        The coverage that the intervals aim at.
    seed : int or None
        None draws afresh on each call.
    n_jobs, scheduler, progress
        As for `bootstrap`.

    Returns
    -------
    SecondStageResult
        Coefficients and effects with intervals, and the adjusted scores.

    References
    ----------
    Simar and Wilson (2007). Estimation and inference in two-stage, semi-parametric models of
    production processes. Journal of Econometrics 136(1), 31-64.

    Examples
    --------
    >>> import numpy as np
    >>> import frontier_lp as flp
    >>> farms, slope = flp.simulate(80, seed=0), np.linspace(0, 1, 80)
    >>> y = farms.y * np.exp(-0.5 * slope)
    >>> fit = flp.second_stage(farms.x, y, "~ slope", {"slope": slope}, log=True, draws=200)
    >>> fit.effects.round(2)
           effect  lower  upper  p_value
    term
    slope    0.44   0.37   0.51     0.01
    """
    if not (0 < level < 1 and min(draws, bias_draws) >= 10):
        raise DataError("The second stage needs a level between 0 and 1, and at least 10 draws.")
    model, sample = RadialModel(orientation, rts), as_sample(x, y, min_units=5)
    model.validate(sample)
    require_finite_distances(model, sample)
    if algorithm == 2:
        require_draws(sample, bias_draws)
    panel = as_panel(sample.index, unit, time)
    included = ~rows_called(exclude, "exclude", sample.index, panel)
    if not included.any():
        raise DataError("Every row is excluded, so there is no frontier.")
    labelled = isinstance(data, pd.DataFrame) and (is_labelled(x) or is_labelled(y))
    table = on_index(as_table(data), "data", sample.index, labelled)
    encoding, terms, _ = encode_sample(
        parse_determinants("formula", formula), table[included], None
    )
    units = panel.unit if unit is None else panel.units.factorize()[0]
    _refuse_lone_categories(table[included][list(encoding.levels)], units[included])
    require_refits(len(sample), len(terms.names), draws)

    # From here on the rows are in an order of their own, so that the draws ignore the caller's.
    keys = np.column_stack([sample.frame()[included], terms.values, panel.period[included]])
    order = np.lexsort(keys.T[::-1])
    rows, terms = np.flatnonzero(included)[order], terms.take(order)
    frontier_of_row = panel.frontier_of_row(included, sample.n_variables, pool)
    require_poolable(sample, panel, frontier_of_row, included)
    plain = 1 / Frontiers(sample, included).efficiencies(model, frontier_of_row)[0]
    runner, root = Runner(n_jobs, scheduler, progress=progress), np.random.SeedSequence(seed)

    distances = plain[rows]
    regression = DistanceRegression.of(distances, terms, log)
    if algorithm == 2:
        for frontier in np.unique(frontier_of_row[rows]):
            own = frontier_of_row[rows] == frontier
            rays = UnitRays(model, sample.x.values[rows[own]], sample.y.values[rows[own]])
            logs = np.nan_to_num(np.log(distances[own]))
            population = RegressionPopulation(logs, regression, terms.values[own])
            gaps = drawn_gaps(rays, [(population, it) for it in root.spawn(bias_draws)], runner)
            distances[own] *= 2 - np.exp(-gaps).mean(axis=0)  # 2δ less the mean of δ*
        regression = DistanceRegression.of(distances, terms, log)
    return SecondStageResult(
        model=model,
        algorithm=algorithm,
        level=level,
        correlation=regression.correlation(units[rows]),
        _sample=sample,
        _panel=panel,
        _frontiers=panel.periods_by_frontier(frontier_of_row),
        _pool=pool,
        _of_periods=_between_frontiers(terms, frontier_of_row[rows]),
        _plain=plain,
        _rows=rows,
        _distances=distances,
        _encoding=encoding,
        _terms=terms,
        _regression=regression,
        _refits=regression.refits(units[rows], draws, root, runner),
    )


def _refuse_lone_categories(categories: pd.DataFrame, units: Ints) -> None:
    lone = np.zeros(categories.shape, np.bool_)
    for place, (_, labels) in enumerate(categories.items()):
        lone[:, place] = pd.Series(units).groupby(labels.factorize()[0]).transform("nunique") == 1
    if lone.any():
        raise cell_error(
            categories,
            lone,
            "No other unit is in that category, so it would explain away all of the unit's "
            "inefficiency. Check the spelling, or merge it with another category.",
        )


def _between_frontiers(terms: Columns, frontier_of_row: Ints) -> list[str]:
    """The terms, but for the intercept, that are the same for all the rows of each frontier."""
    varies = terms.frame().groupby(frontier_of_row).nunique().max() > 1
    return [name for name in terms.names if name != "Intercept" and not varies[name]]


@dataclass(frozen=True, eq=False, repr=False)
class SecondStageResult(Result):
    """How the environment bears on DEA's scores, as `second_stage` returns it.

    Attributes
    ----------
    params, bse : pandas.Series
        β and `sigma`, and their standard errors from the Hessian. NaN unless `finite`.
    interval : pandas.DataFrame
        The `lower` and `upper` bootstrap bounds on each.
    effects : pandas.DataFrame
        What one more of each term adds to the expected distance, with its interval and p-value.
    efficiency, dea_efficiency, adjusted_efficiency : pandas.Series
        The scores that are explained; DEA's own; and the first in the average environment.
    finite : bool
        Whether the likelihood has its maximum at finite β and σ.
    correlation : float
        Between the residuals of two records of a unit.
    algorithm, level
        The settings.

    Examples
    --------
    >>> import numpy as np
    >>> import frontier_lp as flp
    >>> farms, slope = flp.simulate(80, seed=0), np.linspace(0, 1, 80)
    >>> y = farms.y * np.exp(-0.5 * slope)
    >>> fit = flp.second_stage(farms.x, y, "~ slope", {"slope": slope}, draws=200)
    >>> fit.to_frame().iloc[[0, -1]].round(2)
        dea_efficiency  efficiency  adjusted_efficiency
    0             1.00        0.95                 0.79
    79            0.63        0.61                 0.78
    """

    title = "Efficiency and the environment"

    model: RadialModel
    algorithm: int
    level: float
    correlation: float
    _sample: Sample
    _panel: Panel
    _frontiers: list[list[Any]]
    _pool: bool
    _of_periods: list[str]
    _plain: Floats
    _rows: Ints  # those not excluded, in the order of the next three
    _distances: Floats
    _terms: Columns
    _regression: DistanceRegression
    _encoding: Encoding
    _refits: Fits

    @property
    def finite(self) -> bool:
        """False if the distances have so long a tail that the best fit is exponential."""
        return bool(np.isfinite(self._regression.params(self._regression.fit)).all())

    @property
    def params(self) -> pd.Series[float]:
        """The coefficients, and then `sigma`. A positive coefficient means less efficient."""
        return self._by_parameter(self._regression.params(self._regression.fit)[0], "estimate")

    @property
    def bse(self) -> pd.Series[float]:
        """Standard errors from the Hessian, which treat all the scores as independent data."""
        return self._by_parameter(self._regression.standard_errors(), "se")

    @property
    def loglik(self) -> float:
        """The truncated regression's log-likelihood."""
        return self._regression.loglik

    @property
    def n_used(self) -> int:
        """How many rows lie inside the frontier, and so in the regression."""
        return len(self._regression.used)

    @property
    def replicates(self) -> pd.DataFrame:
        """The parameters of each bootstrap draw. They are infinite where its fit is exponential."""
        return pd.DataFrame(self._regression.params(self._refits), columns=self.params.index)

    @property
    def interval(self) -> pd.DataFrame:
        """The `lower` and `upper` bounds on each parameter: percentiles of the draws."""
        ends = self._percentiles(self._regression.params(self._refits))
        return pd.concat([self._by_parameter(ends[end], end) for end in ends], axis=1)

    @property
    def effects(self) -> pd.DataFrame:
        """The average slope of the expected δ, or ln δ, in each term.

        Truncation makes it smaller than the coefficient, and it is finite where that is not.
        """
        regression, drawn = self._regression, self._regression.effects(self._refits)
        rarer = np.minimum((drawn <= 0).sum(axis=0), (drawn >= 0).sum(axis=0))
        columns = {"effect": regression.effects(regression.fit)[0], **self._percentiles(drawn)}
        columns["p_value"] = np.minimum(2 * (rarer + 1) / (len(drawn) + 1), 1)
        return pd.DataFrame(columns, pd.Index(self._terms.names, name="term")).drop("Intercept")

    @property
    def dea_efficiency(self) -> pd.Series[float]:
        """Plain DEA's, of the excluded rows too."""
        return self._sample.series(1 / self._plain, "dea_efficiency")

    @property
    def efficiency(self) -> pd.Series[float]:
        """The efficiency that is explained: DEA's, which algorithm 2 corrects for its bias."""
        return self._by_row(1 / self._distances, "efficiency")

    @property
    def adjusted_efficiency(self) -> pd.Series[float]:
        """Each unit's efficiency in the average environment, where each term is at its mean."""
        return self._adjusted(self._terms.values.mean(axis=0, keepdims=True))

    def adjusted_to(self, environment: Mapping[str, Any] | pd.Series[Any]) -> pd.Series[float]:
        """Each unit's efficiency in one `environment`, such as {"density": 40, "region": "north"}.

        A unit that beats 70% of those in its own environment gets the score that beats 70% there.
        """
        table = as_table({name: [value] for name, value in environment.items()})
        return self._adjusted(encode(self._encoding, table).columns.values)

    def to_frame(self) -> pd.DataFrame:
        """Each unit's efficiency by DEA, as explained, and in the average environment."""
        return pd.concat([self.dea_efficiency, self.efficiency, self.adjusted_efficiency], axis=1)

    def tables(self) -> dict[str, pd.DataFrame]:
        """The units' table, the effects and the coefficients."""
        coefficients = pd.concat([self.params, self.interval], axis=1)
        return super().tables() | {"effects": self.effects, "coefficients": coefficients}

    def headings(self) -> dict[str, str]:
        """What each column means."""
        return super().headings() | wording.HEADINGS

    def listings(self) -> list[Listing]:
        """The effects, and the coefficients if they are finite."""
        tables = self.tables()
        coefficients = Listing("Coefficients", wording.COEFFICIENTS, tables["coefficients"])
        return [Listing("Effects", wording.EFFECTS, self.effects)] + [coefficients] * self.finite

    def unit_details(self) -> UnitDetails:
        """The data, and which records belong to one unit."""
        return UnitDetails(self._sample.frame(), panel=self._panel)

    def charts(self) -> Iterator[Chart]:
        """The effects, the adjustment, and the scores against each term."""
        terms = self._terms.frame().drop(columns="Intercept").set_axis(pd.Index(self._rows))
        return environment_charts(self.effects, terms, self.to_frame(), self._regression.log)

    def paragraphs(self) -> list[Paragraph]:
        """Which terms matter, and how far the adjustment moves the scores."""
        log, excluded = self._regression.log, len(self._sample) - len(self._rows)
        return [
            wording.lead(str(self.model), self.algorithm, self.n_used, excluded),
            wording.effects(self.effects, self.level, log),
            *wording.long_tail(self.finite, np.isinf(self.replicates["sigma"]).mean(), log),
            wording.adjustment(self.adjusted_efficiency - self.efficiency),
            *periods(self._frontiers, self._pool, histories=True),
            *wording.between_frontiers(self._of_periods),
            *wording.dependence(self.correlation),
        ]

    def _adjusted(self, terms: Floats) -> pd.Series[float]:
        shares = self._regression.log_survival(self._distances, self._terms.values)
        logs = self._regression.log_distances(shares, terms)
        return self._by_row(np.exp(-logs), "adjusted_efficiency")

    def _percentiles(self, drawn: Floats) -> dict[str, Floats]:
        """Without interpolation, since a draw can be infinite."""
        place = max(int((len(drawn) + 1) * (1 - self.level) / 2 + 1e-9), 1)
        ordered = np.sort(drawn, axis=0)
        return {"lower": ordered[place - 1], "upper": ordered[-place]}

    def _by_parameter(self, values: Floats, name: str) -> pd.Series[float]:
        index = pd.Index([*self._terms.names, "sigma"], name="parameter")
        return pd.Series(values if self.finite else np.nan, index, name=name)

    def _by_row(self, values: Floats, name: str) -> pd.Series[float]:
        spread = np.full(len(self._sample), np.nan)
        spread[self._rows] = values
        return self._sample.series(spread, name)
