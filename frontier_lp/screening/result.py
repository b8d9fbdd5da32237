"""The result of `screen`."""

from __future__ import annotations

from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from frontier_lp.arrays import Floats, Ints
from frontier_lp.data.columns import Data
from frontier_lp.errors import DataError
from frontier_lp.results import FrontierView
from frontier_lp.screening.review import review_table
from frontier_lp.screening.smooth_frontier import SmoothResult, smooth_result
from frontier_lp.screening.suspects import Suspects
from frontier_lp.screening.tables import Screening
from frontier_lp.screening.verdicts import Verdicts
from frontier_lp.shape_constrained.frontier import Frontier
from frontier_lp.wording import screening as wording
from frontier_lp.wording.text import Paragraph


@dataclass(frozen=True, eq=False, repr=False)
class ScreenResult(Screening):
    """The cells that look wrong, and a verdict, an efficiency and a frontier value for every row.

    Attributes
    ----------
    tau : float
        The chosen share of units to leave inside the frontier.
    gap, violation : float
        The frontiers' largest relative duality gap, and breach of a constraint. One of over 10,000
        units with several inputs or outputs is approximate, and then `gap` is NaN.
    unsettled : float
        The share of the units that changed sides in an approximate frontier's last refinement.

    Examples
    --------
    >>> import frontier_lp as flp
    >>> farms = flp.simulate(100, noise=0.03, seed=1)
    >>> output = farms.y.round(2)
    >>> output[7] *= 10
    >>> flp.screen(farms.x, output).corrected.loc[[7], ["y", "correction"]]
          y  correction
    7  4.75  y was 47.5
    """

    _suspects: Suspects
    _verdicts: Verdicts
    _frontiers: list[Frontier]
    _frontier_of_row: Ints
    _stability: Floats

    @property
    def second_technology(self) -> pd.Series[bool]:
        """The members of a large group that stands apart from the rest, if there is one."""
        return self._records.sample.series(self._suspects.second_technology, "second_technology")

    def predict(self, x_new: Data, *, time: Hashable = None) -> pd.Series[float]:
        """The frontier of the period `time` at new points. Any outside the data get a warning."""
        panel = self._records.panel
        if len(self._frontiers) == 1:
            return self._frontiers[0].predict(x_new)
        numbers = self._frontier_of_row[panel.periods[panel.period] == time]
        if not len(numbers):
            last = panel.periods.tolist()[-1]
            raise DataError(f"Each period has a frontier. Name one, as in time={last!r}.")
        return self._frontiers[int(numbers[0])].predict(x_new)

    def frontier_view(self) -> FrontierView:
        view = super().frontier_view()
        one_curve = len(self._frontiers) == 1 and len(view.scaled.names) == 1
        return replace(view, value_at=self._frontiers[0].value_at) if one_curve else view

    @cached_property
    def _units(self) -> pd.DataFrame:
        records, verdicts = self._records, self._verdicts
        cases = {
            "unusable": ~records.usable,
            "excluded": records.excluded,
            "kept": records.kept,
            "exceptional": verdicts.exceptional,
            "second technology": self._suspects.second_technology,
            "no frontier": np.isnan(verdicts.scores.efficiency),
            "extended": verdicts.scores.extended,
            "aside": verdicts.aside & ~verdicts.gross,
        }
        table = {
            "verdict": verdicts.names,
            "efficiency": verdicts.scores.efficiency,
            "radial_score": verdicts.scores.radial,
            "stability": self._stability,
            "note": np.select(list(cases.values()), [wording.NOTES[case] for case in cases], ""),
            "exceptional": verdicts.exceptional,
        }
        return pd.DataFrame(table)

    @property
    def _suggested(self) -> Floats:
        corrections = self._suspects.slips.corrections
        return np.where(np.isnan(corrections), self._records.values, corrections)

    @cached_property
    def smooth(self) -> SmoothResult:
        """The `smooth_frontier` of the same rows, with its intervals. Fitted when first read."""
        return smooth_result(self._records, self._suspects, self._frontier_of_row, self.settings)

    @property
    def _smooth(self) -> pd.DataFrame:
        scores = np.full(len(self._records), np.nan)
        with suppress(DataError):  # too few of the rows have logs
            scores = np.asarray(self.smooth.efficiency)
        return pd.DataFrame({"smooth_efficiency": scores})

    @cached_property
    def _review(self) -> pd.DataFrame:
        rows = self._findings.index.to_numpy()
        table = review_table(
            self._records,
            self.settings,
            self._suspects,
            self._verdicts,
            self._frontier_of_row,
            rows,
        )
        return table.sort_values("rank")

    def _remarks(self) -> list[Paragraph]:
        panel, suspects = self._records.panel, self._suspects
        periods = panel.periods_by_frontier(self._frontier_of_row)
        members, units = (
            len(np.unique(panel.unit[suspects.second_technology])),
            panel.unit.max() + 1,
        )
        ratio = float(np.exp(suspects.technology_gap))
        return [
            *wording.periods(periods, self.settings.pool, bool((panel.lengths > 1).any())),
            *wording.second_technology(members, int(units), ratio),
        ]
