"""Dropping suspect units and running DEA on the rest, with two published rules for it."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from frontier_lp.arrays import Bools, Floats
from frontier_lp.data.columns import Data, unit_name
from frontier_lp.data.panel import as_panel, rows_called
from frontier_lp.envelopment.algorithms import fast_path
from frontier_lp.envelopment.limits import (
    require_influence,
)
from frontier_lp.envelopment.models.radial import DeaResult, solve_dea
from frontier_lp.envelopment.ordered_sample import OrderedSample
from frontier_lp.envelopment.outliers.influence import solve_influence
from frontier_lp.envelopment.outliers.super_efficiency import solve_super_efficiency
from frontier_lp.envelopment.scores import radial_view
from frontier_lp.envelopment.specification import Orientation, RadialModel
from frontier_lp.errors import DataError
from frontier_lp.options import checked
from frontier_lp.results import FrontierView, Result
from frontier_lp.solvers.distance import ReturnsToScale
from frontier_lp.wording.text import Paragraph, counted, counted_rows, first_of

FEWEST_LEFT = 3  # Wilson's δ leaves two units out, and needs a third to score against


@dataclass(frozen=True, eq=False, repr=False)
class RemovalResult(Result):
    """Which units a rule removed, and the DEA of those that are left.

    Attributes
    ----------
    removed, efficiency : pandas.Series
        For every unit: whether it went, and its efficiency against those that are left.
    dea : DeaResult
        Of the units that are left.
    rounds : pandas.DataFrame
        A log of the rounds.
    settled : bool
        False if the rule stopped because too few units would have been left.

    Examples
    --------
    >>> import frontier_lp as flp
    >>> x, y = [1, 2, 2, 3, 4], [1, 9, 4, 4.5, 5]
    >>> flp.remove_super_efficient(x, y).efficiency.round(3).tolist()
    [1.0, 2.25, 1.0, 1.0, 1.0]
    """

    title = "DEA without suspect units"

    rule: str
    units: OrderedSample
    settled: bool
    dea: DeaResult
    _rounds: pd.DataFrame
    _removed: Bools
    _scores: Floats
    _untested: Bools
    _spared: Bools

    @property
    def removed(self) -> pd.Series[bool]:
        """Whether each unit was removed."""
        return self.units.series(self._removed[self.units.order], "removed")

    @property
    def efficiency(self) -> pd.Series[float]:
        """Of every unit, the removed ones too, against the frontier of those that are left."""
        return self.units.series(self.dea.model.efficiency(self._scores), "efficiency")

    @property
    def rounds(self) -> pd.DataFrame:
        """For each round: the units that it began with, the largest measure, and those removed."""
        return self._rounds.assign(removed=self._rounds["removed"].map(list))

    def to_frame(self) -> pd.DataFrame:
        """Whether each unit was removed, and its efficiency."""
        return pd.concat([self.removed, self.efficiency], axis=1)

    def tables(self) -> dict[str, pd.DataFrame]:
        """The units' table, and the rounds."""
        return super().tables() | {"rounds": self.rounds}

    def frontier_view(self) -> FrontierView:
        """Every unit against the frontier of those that are left."""
        view, left = radial_view(self.dea.model, self.units, self._scores), self.dea.frontier_view()
        return replace(view, value_at=left.value_at, stepped=left.stepped)

    def paragraphs(self) -> list[Paragraph]:
        """Who was removed, and the DEA of the rest."""
        count, found = int(self._removed.sum()), self._findings()
        if spared := self._names(self._spared):
            found.append(Paragraph("Kept as you asked, though the rule would remove:", spared))
        if untested := self._names(self._untested):
            lead = (
                f"The rule cannot test {counted_rows(int(self._untested.sum()))} with no "
                "super-efficiency, so check by hand:"
            )
            found.append(Paragraph(lead, untested))
        if not self.settled or count > len(self.units) / 3:
            warning = "The rule keeps finding units to remove: it is too strict for this sample."
            found.append(Paragraph(warning))
        return [*found, *self.dea.paragraphs()]

    def _findings(self) -> list[Paragraph]:
        lead = (
            f"{self.rule} removed {self._removed.sum():,} of {counted_rows(len(self.units))} in "
            f"{counted(int((self._rounds['n_removed'] > 0).sum()), 'round')}."
        )
        return [Paragraph(lead, self._names(self._removed))]

    def _names(self, units: Bools) -> list[str]:
        index = self.units.sample.index
        return first_of([unit_name(index, row) for row in np.flatnonzero(units).tolist()])


class Removal:
    """A rule at work. `left` are the units still in the sample, and `keep` are never removed."""

    def __init__(self, model: RadialModel, x: Data, y: Data, keep: Iterable[Hashable]) -> None:
        self.model = model
        self.units = self.left = OrderedSample.of(x, y, model, FEWEST_LEFT)
        index = self.units.sample.index
        self._kept = rows_called(keep, "keep", index, as_panel(index, None, None))
        self.removed, self._spared, self._untested = np.zeros((3, len(index)), np.bool_)
        self._log: list[tuple[object, ...]] = []
        self._settled = True

    def round(self, measure: pd.Series[float], limit: float) -> bool:
        """Remove those left whose `measure` is over the `limit`. False if that removes none."""
        rows, over = np.flatnonzero(~self.removed), (measure > limit).to_numpy()
        self._spared[rows] |= over & self._kept[rows]
        self._untested[rows] = measure.isna().to_numpy() & ~self._kept[rows]
        over = over & ~self._kept[rows]
        if (~over).sum() < FEWEST_LEFT:
            self._settled, over = False, np.zeros_like(over)
        self._log.append((len(rows), measure.max(), over.sum(), measure.index[over].tolist()))
        self.removed[rows[over]] = True
        self.left = OrderedSample(self.units.sample.take(~self.removed))
        return bool(over.any())

    def result(self, rule: str) -> RemovalResult:
        index = pd.RangeIndex(1, len(self._log) + 1, name="round")
        rounds = pd.DataFrame(self._log, index, ["n_units", "largest", "n_removed", "removed"])
        cleaned = solve_dea(self.model, self.left, self.left)
        return RemovalResult(
            rule,
            self.units,
            self._settled,
            cleaned,
            rounds,
            self.removed,
            _scores_of_all(self.units, self.removed, cleaned),
            self._untested,
            self._spared,
        )


@checked
def remove_influential(
    x: Data,
    y: Data,
    *,
    threshold: float = 0.01,
    orientation: Orientation = "output",
    rts: ReturnsToScale = "vrs",
    keep: Iterable[Hashable] = (),
) -> RemovalResult:
    """Remove every unit whose Wilson's δ is `threshold` or more, until there is none.

    Parameters
    ----------
    x, y : array-like or DataFrame
        Inputs and outputs, with a row for each unit.
    threshold : float
        δ is a mean over all units, so one threshold removes more from a small sample.
    orientation : {"output", "input"}
        Whether to raise outputs or to cut inputs.
    rts : {"vrs", "crs", "nirs", "ndrs", "fdh"}
        Variable, constant, non-increasing or non-decreasing returns, or the free disposal hull.
    keep : iterable
        The labels of units that proved right, and are never removed.

    Returns
    -------
    RemovalResult
        The units removed, and the DEA of the rest.

    References
    ----------
    Wilson (1995). Detecting influential observations in data envelopment analysis.
    Journal of Productivity Analysis 6(1), 27-45.

    Examples
    --------
    >>> import frontier_lp as flp
    >>> x, y = [1, 2, 2, 3, 4], [1, 9, 4, 4.5, 5]
    >>> flp.remove_influential(x, y, threshold=0.5).removed.tolist()
    [False, True, False, False, False]
    """
    if not threshold > 0:
        raise DataError("threshold must be above zero.")
    removal = Removal(RadialModel(orientation, rts), x, y, keep)
    require_influence(removal.units.sample)
    limit = np.nextafter(threshold, 0)
    while removal.round(solve_influence(removal.model, removal.left).delta, limit):
        pass
    return removal.result(f"Wilson's rule (δ ≥ {threshold:g})")


@checked
def remove_super_efficient(
    x: Data,
    y: Data,
    *,
    cutoff: float = 1.2,
    orientation: Orientation = "output",
    rts: ReturnsToScale = "vrs",
    keep: Iterable[Hashable] = (),
) -> RemovalResult:
    """Remove, once, each unit whose super-efficiency is over `cutoff`.

    A unit whose super-efficiency is infeasible stays.

    Parameters
    ----------
    x, y : array-like or DataFrame
        Inputs and outputs, with a row for each unit.
    cutoff : float
        An efficiency of 1 or more.
    orientation : {"output", "input"}
        Whether to raise outputs or to cut inputs.
    rts : {"vrs", "crs", "nirs", "ndrs", "fdh"}
        Variable, constant, non-increasing or non-decreasing returns, or the free disposal hull.
    keep : iterable
        The labels of units that proved right, and are never removed.

    Returns
    -------
    RemovalResult
        The units removed, and the DEA of the rest.

    References
    ----------
    Banker and Chang (2006). The super-efficiency procedure for outlier identification, not for
    ranking efficient units. European Journal of Operational Research 175(2), 1311-1320.

    Examples
    --------
    >>> import frontier_lp as flp
    >>> x, y = [1, 2, 2, 3, 4], [1, 9, 4, 4.5, 5]
    >>> flp.remove_super_efficient(x, y).removed.tolist()
    [False, True, False, False, False]
    """
    if not cutoff >= 1:
        raise DataError("cutoff is an efficiency beyond the frontier, so it must be 1 or more.")
    removal = Removal(RadialModel(orientation, rts), x, y, keep)
    removal.round(solve_super_efficiency(removal.model, removal.left).efficiency, cutoff)
    return removal.result(f"Banker and Chang's rule (super-efficiency > {cutoff:g})")


def _scores_of_all(units: OrderedSample, removed: Bools, cleaned: DeaResult) -> Floats:
    """In canonical order. Only the removed units need an LP, and only against the efficient."""
    model, left, scores = cleaned.model, cleaned.units, np.empty(len(units))
    x, y = units.sample.x.values[removed], units.sample.y.values[removed]
    solutions = fast_path.solver_for(model, left.x, left.y).solve(
        fast_path.radial_lps(model, x, y), cleaned._possible_peers
    )
    scores[~removed], scores[removed] = cleaned.score, model.scores(solutions.steps)
    return scores[units.order]
