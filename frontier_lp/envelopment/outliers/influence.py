"""Wilson's (1995) influence: how far the others' scores move when an efficient unit is removed."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from frontier_lp.arrays import Floats, Ints
from frontier_lp.charts import diagnostics
from frontier_lp.charts.chart import Chart
from frontier_lp.data.columns import Data, unit_name
from frontier_lp.envelopment.algorithms import fast_path
from frontier_lp.envelopment.limits import (
    require_influence,
)
from frontier_lp.envelopment.ordered_sample import OrderedSample
from frontier_lp.envelopment.outliers.super_efficiency import (
    SuperEfficiencyResult,
    as_super_efficiency,
)
from frontier_lp.envelopment.specification import Orientation, RadialModel
from frontier_lp.options import checked
from frontier_lp.results import Result, UnitDetails
from frontier_lp.solvers.distance import ReturnsToScale
from frontier_lp.wording.text import Paragraph, counted, counted_rows

# A relative change in a score below this is rounding. A larger bound would miss real changes.
_MOVED = 1e-9


@dataclass(frozen=True, eq=False, repr=False)
class InfluenceResult(Result):
    """What removing each efficient unit does to the super-efficiency scores of the others.

    Attributes
    ----------
    delta, n_affected, n_infeasible : pandas.Series
        The mean absolute change, and how many scores move or cease to exist.
    changes : pandas.DataFrame
        A row for each removed unit and each score that depends on it.
    super_efficiency : SuperEfficiencyResult
        The scores before any removal.
    n_unverified : int
        How many LPs had no answer that passed its check. They add nothing to `delta`.
    violation, gap : float
        The worst relative breach of a constraint, and the worst relative duality gap.

    Examples
    --------
    >>> import frontier_lp as flp
    >>> x, y = [1, 2, 2, 3, 4], [1, 9, 4, 4.5, 5]
    >>> flp.wilson_influence(x, y).n_affected.tolist()
    [0, 3, 0, 0, 0]
    """

    title = "Wilson's influence"

    super_efficiency: SuperEfficiencyResult
    violation: float
    gap: float
    n_unverified: int
    _removed: Ints
    _affected: Ints
    _after: Floats

    @property
    def delta(self) -> pd.Series[float]:
        """The mean absolute change in the other units' scores; 0 for an inefficient unit."""
        others = len(self.super_efficiency.units) - 1
        return self._total(np.nan_to_num(np.abs(self._after - self._before)) / others, "delta")

    @property
    def n_affected(self) -> pd.Series[int]:
        """How many scores move."""
        return self._total(~np.isnan(self._after), "n_affected").astype(int)

    @property
    def n_infeasible(self) -> pd.Series[int]:
        """How many units lose their score altogether. They add nothing to `delta`."""
        return self._total(np.isnan(self._after), "n_infeasible").astype(int)

    @property
    def changes(self) -> pd.DataFrame:
        """A row for each `removed` unit and each `unit` whose score it moves or takes away."""
        units = self.super_efficiency.units
        removed, affected = units.order[self._removed], units.order[self._affected]
        labels = units.sample.index.to_flat_index()
        table = {
            "removed": labels[removed],
            "unit": labels[affected],
            "before": self._before,
            "after": self._after,
            "change": self._after - self._before,
        }
        return pd.DataFrame(table).iloc[np.lexsort([affected, removed])].reset_index(drop=True)

    def to_frame(self) -> pd.DataFrame:
        """Each unit's δ, and how many scores it moves or takes away."""
        return pd.concat([self.delta, self.n_affected, self.n_infeasible], axis=1)

    def tables(self) -> dict[str, pd.DataFrame]:
        """The units' table, and the changes."""
        return super().tables() | {"changes": self.changes.set_index("removed")}

    def unit_details(self) -> UnitDetails:
        """The units' data."""
        return UnitDetails(self.super_efficiency.units.sample.frame())

    def charts(self) -> Iterator[Chart]:
        """The units with the largest δ, if any moves another's score."""
        if (self.delta > 0).any():
            yield diagnostics.influence(self.to_frame())

    def paragraphs(self) -> list[Paragraph]:
        """How many units move another's score, and the five that move them most."""
        delta = self.delta.to_numpy()
        lead = (
            f"Wilson's influence ({self.super_efficiency.model}): {(delta > 0).sum():,} of "
            f"{counted_rows(len(delta))} move another's score."
        )
        found = [Paragraph(lead, most_influential(self.to_frame()))]
        if count := self.n_unverified:
            found.append(Paragraph(f"δ leaves out {counted(count, 'LP')} with no verified answer."))
        return found

    @property
    def _before(self) -> Floats:
        return self.super_efficiency._scores[self._affected]

    def _total(self, amounts: np.ndarray, name: str) -> pd.Series[float]:
        units = self.super_efficiency.units
        return units.series(np.bincount(self._removed, amounts, len(units)).astype(float), name)


def most_influential(units: pd.DataFrame) -> list[str]:
    """A line for each of the five rows of this table that move the others' scores most."""
    delta, affected = units["delta"].to_numpy(), units["n_affected"].to_numpy()
    return [
        f"{unit_name(units.index, row)}: δ = {delta[row]:.3g}, "
        f"moves {counted(int(affected[row]), 'score')}"
        for row in np.argsort(-delta, kind="stable")[:5]
        if delta[row] > 0
    ]


@checked
def wilson_influence(
    x: Data, y: Data, *, orientation: Orientation = "output", rts: ReturnsToScale = "vrs"
) -> InfluenceResult:
    """Measure how far the others' scores move when each efficient unit is removed.

    For each efficient unit k, every other unit i is scored again with both i and k left out.

    Parameters
    ----------
    x, y : array-like or DataFrame
        Inputs and outputs, with a row for each unit.
    orientation : {"output", "input"}
        Whether to raise outputs or to cut inputs.
    rts : {"vrs", "crs", "nirs", "ndrs", "fdh"}
        Variable, constant, non-increasing or non-decreasing returns, or the free disposal hull.

    Returns
    -------
    InfluenceResult
        Each unit's δ, and every change behind it.

    References
    ----------
    Wilson (1995). Detecting influential observations in data envelopment analysis.
    Journal of Productivity Analysis 6(1), 27-45.

    Examples
    --------
    >>> import frontier_lp as flp
    >>> x, y = [1, 2, 2, 3, 4], [1, 9, 4, 4.5, 5]
    >>> flp.wilson_influence(x, y).delta.round(3).tolist()
    [0.0, 0.866, 0.0, 0.0, 0.0]
    """
    model = RadialModel(orientation, rts)
    units = OrderedSample.of(x, y, model, min_units=3)
    require_influence(units.sample)
    return solve_influence(model, units)


def solve_influence(model: RadialModel, units: OrderedSample) -> InfluenceResult:
    x, y = units.x, units.y
    solutions, efficient = fast_path.leave_one_out(model, x, y, model.rays(x, y), model.own_step)
    base = as_super_efficiency(model, units, solutions)
    before = base._scores
    # A score can move only if the removed unit is one of its peers.
    is_efficient = np.bincount(efficient, minlength=len(units)) > 0
    affected, places = np.nonzero((solutions.weights > 0) & is_efficient[solutions.peers])
    removed = solutions.peers[affected, places]
    without = fast_path.solver_for(model, x, y).solve(
        fast_path.radial_lps(model, x[affected], y[affected]),
        _outer_layers(model, units, efficient),
        excluded=np.column_stack([affected, removed]),
        hints=solutions.bases[affected],
    )
    after = model.scores(without.steps)
    verified = ~without.failed
    moved = verified & ~np.isnan(before[affected]) & ~np.isclose(after, before[affected], _MOVED, 0)
    return InfluenceResult(
        base,
        max(base.violation, without.violations[verified].max(initial=0)),
        max(base.gap, without.gaps[verified].max(initial=0)),
        int(without.failed.sum() + solutions.failed.sum()),
        removed[moved],
        affected[moved],
        after[moved],
    )


def _outer_layers(model: RadialModel, units: OrderedSample, members: Ints) -> Ints:
    """Add the next two frontiers to the first: two removals can expose nothing deeper."""
    for _ in range(2):
        rest = np.setdiff1d(np.arange(len(units)), members)
        layer = fast_path.spanning(model, units.x[rest], units.y[rest])
        members = np.union1d(members, rest[layer])
    return members
