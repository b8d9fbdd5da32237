"""`screen`: find the wrong records, and score every unit against a frontier without them."""

from collections.abc import Hashable, Iterable, Sequence

import numpy as np
import pandas as pd

from frontier_lp.arrays import Bools, Floats, Ints
from frontier_lp.data.columns import Data
from frontier_lp.options import checked
from frontier_lp.results import placement
from frontier_lp.runner import Runner
from frontier_lp.screening.findings.detect import LISTED
from frontier_lp.screening.findings.impact import impacts
from frontier_lp.screening.findings.table import findings_table
from frontier_lp.screening.quantile_path import QuantilePath, extend
from frontier_lp.screening.records import (
    Loss,
    Records,
    Rule,
    Settings,
    as_records,
    as_settings,
)
from frontier_lp.screening.result import ScreenResult
from frontier_lp.screening.suspects import find_suspects
from frontier_lp.screening.tau_search import MOST_IN_FULL, NEARBY_TAU, choose_tau
from frontier_lp.screening.verdicts import give_verdicts, score
from frontier_lp.shape_constrained.algorithms.select import require_fittable
from frontier_lp.shape_constrained.regression import Accuracy, Returns

# Of a large sample's rows. Fewer that rejoin move the profile by under a step of τ, so it is kept.
_FEW_REJOINING = 0.005


@checked
def screen(
    x: Data,
    y: Data,
    *,
    unit: Data | None = None,
    time: Data | None = None,
    pool: bool = False,
    cost: bool = False,
    rts: Returns = "vrs",
    keep: Iterable[Hashable] = (),
    exclude: Iterable[Hashable] = (),
    rule: Rule = "adaptive",
    loss: Loss = "absolute",
    taus: Sequence[float] | Floats | None = None,
    solver: str | None = None,
    n_jobs: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
) -> ScreenResult:
    """Name the cells that look wrong, and score every unit against a frontier without them.

    The frontier is `sdea` at the τ where the units inside look most like half-normal inefficiency.
    Each row gets one verdict:

    ========  ============================================================================
    inside    its efficiency is below 1
    frontier  its efficiency is 1
    beyond    it lies past the frontier, and does not shape it; noise puts honest units here
    gross     it lies further out than noise or its own history explains: check the record
    left out  it has no score, for a zero or negative figure or because it is excluded
    ========  ============================================================================

    Parameters
    ----------
    x : array-like or DataFrame
        The inputs, or with `cost` the cost drivers, with a row for each record.
    y : array-like, Series or DataFrame
        The outputs, or the cost.
    unit : array-like or DataFrame, optional
        Each row's unit, in one or more columns. By default, the rows' labels.
    time : array-like, optional
        Each row's period, as numbers, dates or text. With it, each record is also judged by its
        unit's other periods, and each period has its own frontier, all at one τ.
    pool : bool, default False
        Fit one frontier for all the periods. That is also done if they have too few units.
    cost : bool, default False
        Whether `y` is a cost. It is beyond its frontier when it is too small.
    rts : {"vrs", "crs"}, default "vrs"
        Variable or constant returns to scale.
    keep, exclude : iterable, optional
        Records that you have checked, as units, (unit, period) pairs or row labels. The frontier
        covers those that you keep. Those that you exclude do not shape it, and may hold anything.
    rule : {"adaptive", "paper"}, default "adaptive"
        "paper" is the method as published. The default also copes with wide inefficiency and units
        of very different sizes, and sets suspect records aside.
    loss : {"absolute", "squares"}, default "absolute"
        "squares" fits `convex_expectile` in place of `sdea`. It is slower, and less robust.
    taus : sequence of float, optional
        The τ to try. By default 0.7 to 1 in steps of 0.005, coarse to fine above 750 rows.
    solver : str, optional
        A cvxpy solver, such as "HIGHS", to be given the whole model in place of the fast path.
    n_jobs : int, optional
        Processes that share the periods, or -1 for one on each core. By default a large job gets a
        thread on each core, unless it runs in a worker itself. The result is the same for any.
    scheduler : str, optional
        The address of a Dask scheduler to use in their place.
    progress : bool, default False
        Show a progress bar.

    Returns
    -------
    ScreenResult
        With `findings`, `corrected`, `verdict`, `efficiency` and `review`.

    See Also
    --------
    screen_groups : A frontier for each region or other group.

    References
    ----------
    Boyd, T., Docken, G. and Ruggiero, J. (2016). Outliers in data envelopment analysis.

    Examples
    --------
    >>> import frontier_lp as flp
    >>> farms = flp.simulate(100, inputs=2, noise=0.03, seed=1)
    >>> output = farms.y.round(2)
    >>> output[7] *= 10
    >>> result = flp.screen(farms.x, output)
    >>> result.findings[["column", "observed", "suggested", "kind"]]
      column  observed  suggested          kind
    7      y      87.4       8.74  power of ten
    >>> result.verdict[7]
    'gross'
    """
    settings = as_settings(taus, rule, cost, rts, solver, pool, loss)
    records = as_records(x, y, unit, time, keep, exclude, settings)
    records.require_enough()
    return screen_together([records], settings, Runner(n_jobs, scheduler, progress=progress))[0]


def screen_together(
    groups: list[Records], settings: Settings, runner: Runner
) -> list[ScreenResult]:
    """Set the suspects aside, choose τ, and give verdicts. A suspect that is cleared rejoins."""
    screenings = [_Screening(records, settings) for records in groups]

    def search() -> tuple[float, list[pd.DataFrame]]:
        tau, profiles = choose_tau([each.paths() for each in screenings], settings, runner)
        for each in screenings:
            each.measure_stability(tau)
        return tau, profiles

    (tau, profiles), rows = search(), sum(map(len, groups))
    while rejoining := sum(each.judge(tau) for each in screenings):
        if rows <= MOST_IN_FULL or rejoining > _FEW_REJOINING * rows:
            tau, profiles = search()
        else:
            paths = [path for each in screenings for path in each.paths()]
            extend(paths, {tau}, Accuracy.FINAL, runner, "Refitting")
    return [each.result(tau, profile) for each, profile in zip(screenings, profiles, strict=True)]


class _Screening:
    """One group's progress: which rows are set aside, and the frontiers of the rest."""

    def __init__(self, records: Records, settings: Settings) -> None:
        require_fittable(records.sample)
        self.records, self.settings = records, settings
        self.frontier_of_row = records.frontier_of_row(settings.pool)
        self.suspects = find_suspects(records, settings.side)
        records.require_comparable(self.frontier_of_row, self.suspects.slips.period_levels)
        self.cleared = np.zeros(len(records), np.bool_)
        self.stability = np.where(records.usable, 1.0, np.nan)
        self._paths: dict[bytes, QuantilePath] = {}

    def aside(self) -> Bools:
        """The rows that may not shape a frontier. The paper's rule sets no suspect aside."""
        if self.settings.rule == "paper":
            return ~self.records.eligible
        return self.suspects.aside(self.records.eligible, self.frontier_of_row, self.cleared)

    def fitted_rows(self) -> list[Ints]:
        fitted = ~self.aside()
        return [
            np.flatnonzero(fitted & (self.frontier_of_row == each))
            for each in range(self.frontier_of_row.max() + 1)
        ]

    def paths(self) -> list[QuantilePath]:
        """A path for each frontier. One whose rows have not changed keeps its fits."""
        sample, kept = self.records.sample, self.records.kept
        self._paths = {
            rows.tobytes(): self._paths.get(rows.tobytes())
            or QuantilePath(sample.take(rows), kept[rows], self.settings)
            for rows in self.fitted_rows()
        }
        return list(self._paths.values())

    def measure_stability(self, tau: float) -> None:
        """The share of nearby τ that put each fitted row on the same side of its frontier."""
        nearby = [each for each in self.settings.taus if abs(each - tau) <= NEARBY_TAU]
        for rows, path in zip(self.fitted_rows(), self.paths(), strict=True):
            beyond = placement(path.efficiency([tau, *nearby]))[1]
            self.stability[rows] = (beyond[1:] == beyond[0]).mean(axis=0)

    def judge(self, tau: float) -> int:
        """Give the verdicts at `tau`, and count the suspects that they bring back into the fit."""
        self.frontiers, aside = [path.frontier(tau) for path in self.paths()], self.aside()
        scores = score(
            self.records, self.suspects.trend, self.frontiers, self.frontier_of_row, aside
        )
        self.verdicts = give_verdicts(self.records, self.suspects, scores, aside, self.cleared)
        self.cleared = self.verdicts.cleared
        return int((self.aside() != aside).sum())

    def result(self, tau: float, profile: pd.DataFrame) -> ScreenResult:
        records, slips = self.records, self.suspects.slips
        listed = (slips.raw_probability >= LISTED) | self.verdicts.gross | ~records.usable
        listed &= ~records.checked
        impact = np.zeros(len(records))
        mended = np.where(np.isnan(slips.suggested), slips.expected, slips.suggested)
        for number, frontier in enumerate(self.frontiers):
            if (mine := listed & (self.frontier_of_row == number)).any():
                impact[mine] = impacts(frontier, records.values[mine], mended[mine])
        fits = [path.fits[tau][0] for path in self.paths()]
        return ScreenResult(
            tau=tau,
            gap=float(np.max([fit.gap for fit in fits])),
            violation=max(fit.violation for fit in fits),
            unsettled=max(fit.unsettled for fit in fits),
            settings=self.settings,
            _records=records,
            _suspects=self.suspects,
            _verdicts=self.verdicts,
            _frontiers=self.frontiers,
            _frontier_of_row=self.frontier_of_row,
            _profile=profile,
            _findings=findings_table(records, slips, np.flatnonzero(listed), impact[listed]),
            _stability=self.stability,
        )
