"""The two outlier tests of Germany's network regulation: dominance, then super-efficiency."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import fdtr

from frontier_lp.data.columns import Data, unit_name
from frontier_lp.envelopment.limits import require_influence
from frontier_lp.envelopment.outliers.influence import InfluenceResult, solve_influence
from frontier_lp.envelopment.outliers.removal import Removal, RemovalResult
from frontier_lp.envelopment.outliers.super_efficiency import solve_super_efficiency
from frontier_lp.envelopment.specification import Orientation, RadialModel
from frontier_lp.errors import DataError
from frontier_lp.options import checked
from frontier_lp.solvers.distance import ReturnsToScale
from frontier_lp.wording.text import Paragraph, counted_rows, first_of

_INTERQUARTILE_RANGES = 1.5  # as the ordinance has it


@checked
def remove_dominant(
    x: Data,
    y: Data,
    *,
    level: float = 0.95,
    orientation: Orientation = "output",
    rts: ReturnsToScale = "vrs",
    keep: Iterable[Hashable] = (),
) -> DominanceResult:
    """Remove the units that dominate the others' scores, and then the extremely super-efficient.

    Each test runs once. The first is an F test of the others' squared inefficiencies without the
    unit, over those with it. The second removes each super-efficiency that is over 1.5
    interquartile ranges above the upper quartile. For the ordinance's own model, make the cost the
    input and pass orientation="input" and rts="crs".

    Parameters
    ----------
    x, y : array-like or DataFrame
        Inputs and outputs, with a row for each unit.
    level : float
        The confidence that the F test asks for.
    orientation : {"output", "input"}
        Whether to raise outputs or to cut inputs.
    rts : {"vrs", "crs", "nirs", "ndrs", "fdh"}
        Variable, constant, non-increasing or non-decreasing returns, or the free disposal hull.
    keep : iterable
        The labels of units that proved right, and are never removed.

    Returns
    -------
    DominanceResult
        Each unit's tests, the units removed, and the DEA of the rest.

    References
    ----------
    Anreizregulierungsverordnung (ARegV), Anlage 3, number 5. Bundesgesetzblatt I 2007, 2543.

    Examples
    --------
    >>> import frontier_lp as flp
    >>> cost, customers = [2, 10, 11, 12, 10.5, 13, 11.5, 7], [10] * 8
    >>> flp.remove_dominant(cost, customers, orientation="input", rts="crs").removed_by.tolist()
    ['dominance', '', '', '', '', '', '', 'super-efficiency']
    """
    if not 0.5 < level < 1:
        raise DataError("level is a confidence such as 0.95, so it must lie between 0.5 and 1.")
    removal = Removal(RadialModel(orientation, rts), x, y, keep)
    require_influence(removal.units.sample)
    influence = solve_influence(removal.model, removal.units)
    tests, alone = _dominance(influence), influence.super_efficiency
    if removal.round(1 - tests["p_value"], level):
        alone = solve_super_efficiency(removal.model, removal.left)
    dominant, scores = removal.removed.copy(), alone.efficiency
    # A unit that no mix of the others can match ranks above them all.
    lower, upper = np.quantile(scores.fillna(np.nanmax([1, *scores])), [0.25, 0.75])
    cutoff = float(upper + _INTERQUARTILE_RANGES * (upper - lower))
    removal.round(scores, cutoff)

    tests.loc[~dominant, "super_efficiency"] = scores.to_numpy()
    causes = ["dominance", "super-efficiency"]
    tests["removed_by"] = np.select([dominant, removal.removed], causes, "")
    result = removal.result("The dominance and super-efficiency tests")
    return DominanceResult(**vars(result), level=level, cutoff=cutoff, _tests=tests)


def _dominance(influence: InfluenceResult) -> pd.DataFrame:
    """For each unit: the others' mean efficiency with and without it, and the F test."""
    alone = influence.super_efficiency
    units, others = alone.units, len(alone.units) - 1
    # An ordinary efficiency is the super-efficiency, but at most 1.
    before, after = (
        1 - np.fmin(alone.model.efficiency(scores), 1)
        for scores in (alone._scores, influence._after)
    )
    moved = before[influence._affected]
    gain, fall = (
        np.bincount(influence._removed, moved**power - after**power, len(units)) for power in (1, 2)
    )
    ratio = np.maximum(1 - fall / (before @ before or 1), 0)
    mean = 1 - (before.sum() - before) / others
    columns = {
        "others_with": mean,
        "others_without": mean + gain / others,
        "f_ratio": ratio,
        "p_value": fdtr(others, others, ratio),
    }
    return pd.concat([units.series(values, name) for name, values in columns.items()], axis=1)


@dataclass(frozen=True, eq=False, repr=False)
class DominanceResult(RemovalResult):
    """What the two tests of `remove_dominant` found, and the DEA of the units that are left.

    Attributes
    ----------
    tests : pandas.DataFrame
        Each unit's figures in both tests.
    removed_by : pandas.Series
        'dominance', 'super-efficiency', or empty text.
    level, cutoff : float
        The F test's confidence, and the super-efficiency above which a unit went.
    removed, efficiency, dea, rounds, settled
        As for any `RemovalResult`.

    Examples
    --------
    >>> import frontier_lp as flp
    >>> cost, customers = [2, 10, 11, 12, 10.5, 13, 11.5, 7], [10] * 8
    >>> found = flp.remove_dominant(cost, customers, orientation="input", rts="crs")
    >>> round(found.cutoff, 3)
    0.814
    """

    title = "DEA without dominant units"

    level: float
    cutoff: float
    _tests: pd.DataFrame

    @property
    def tests(self) -> pd.DataFrame:
        """The others' mean efficiency with and without each unit, and its figures in each test."""
        return self._tests.copy()

    @property
    def removed_by(self) -> pd.Series[str]:
        """The test that removed each unit, or empty text."""
        return self.tests["removed_by"]

    def to_frame(self) -> pd.DataFrame:
        """Whether each unit was removed, its efficiency, and its tests."""
        return pd.concat([super().to_frame(), self._tests], axis=1)

    def _findings(self) -> list[Paragraph]:
        index, tests = self._tests.index, self._tests.reset_index(drop=True)
        dominant = [
            f"{unit_name(index, row)}: without it the others' mean efficiency rises from "
            f"{it['others_with']:.3f} to {it['others_without']:.3f} (F = {it['f_ratio']:.3f}, "
            f"p = {it['p_value']:.2g})"
            for row, it in enumerate(tests.to_dict("records"))
            if it["removed_by"] == "dominance"
        ]
        extreme = [
            f"{unit_name(index, row)}: {tests['super_efficiency'][row]:.3f}"
            for row in tests.index[tests["removed_by"] == "super-efficiency"]
        ]
        first = (
            f"The dominance test, at {self.level:.0%} confidence, removed {len(dominant):,} of "
            f"{counted_rows(len(tests))}."
        )
        second = (
            f"The super-efficiency test then removed {len(extreme):,} above {self.cutoff:.3f}, "
            "which is the upper quartile plus 1.5 interquartile ranges."
        )
        if self.cutoff < 1:
            second += " That is below 1, so the best units may still be outliers: check them."
        return [Paragraph(first, first_of(dominant)), Paragraph(second, first_of(extreme))]
