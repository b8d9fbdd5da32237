"""What the results with one score for each unit have in common."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np
import pandas as pd

from frontier_lp.arrays import Bools, Floats
from frontier_lp.envelopment.algorithms.solutions import Solutions
from frontier_lp.envelopment.ordered_sample import OrderedSample
from frontier_lp.envelopment.specification import RadialModel
from frontier_lp.results import FrontierView, Result, sides
from frontier_lp.wording.envelopment import placement_line, range_line
from frontier_lp.wording.text import Paragraph, counted_rows

_WHY_UNVERIFIED = "no solver gave an answer that passed its check"


def radial_view(model: RadialModel, units: OrderedSample, scores: Floats) -> FrontierView:
    """Units beside their radial projections, given `scores` in canonical order."""
    sample, scores = units.sample, np.asarray(units.series(scores, "score"))
    return FrontierView(sample, model.scaled(sample), scores, sides(model.efficiency(scores)), None)


class UnitScores(Result):
    """Base of the results with a score for each unit, in canonical order, or NaN and a reason."""

    units: OrderedSample
    _scores: Floats

    @property
    def status(self) -> "pd.Series[str]":
        """'optimal', or why the unit has no score."""
        reasons = [f"unverified: {_WHY_UNVERIFIED}", f"infeasible: {self._why_infeasible}"]
        status = np.select([self._unverified, np.isnan(self._scores)], reasons, "optimal")
        return self.units.series(status, "status")

    @property
    def _unverified(self) -> Bools:
        return np.zeros(len(self.units), np.bool_)

    @property
    @abstractmethod
    def _why_infeasible(self) -> str:
        """Why a score can be missing."""

    def _unscored_lines(self) -> list[str]:
        unverified = int(self._unverified.sum())
        infeasible = int(np.isnan(self._scores).sum()) - unverified
        counts = {self._why_infeasible: infeasible, _WHY_UNVERIFIED: unverified}
        return [f"No score for {counted_rows(n)}: {why}." for why, n in counts.items() if n]


class Certified(UnitScores):
    """Base of the scores that come from LPs, with their evidence."""

    _solutions: Solutions

    @property
    def violation(self) -> float:
        """The worst relative breach of a constraint."""
        return float(self._solutions.violations[~self._unverified].max(initial=0))

    @property
    def gap(self) -> float:
        """The worst relative duality gap."""
        return float(self._solutions.gaps[~self._unverified].max(initial=0))

    @property
    def _unverified(self) -> Bools:
        return self._solutions.failed


@dataclass(frozen=True, eq=False, repr=False)
class Scores(UnitScores):
    """A radial score for each unit, by the measure that `method` names.

    Attributes
    ----------
    method : str
        The measure's name, as the summary gives it.
    score, efficiency, status : pandas.Series
        A value for each unit, on the caller's row labels.

    Examples
    --------
    >>> import frontier_lp as flp
    >>> flp.order_m([1, 2, 3], [2, 6, 4], m=2).to_frame().round(3)
       score  efficiency   status
    0  1.000       1.000  optimal
    1  0.833       1.200  optimal
    2  1.222       0.818  optimal
    """

    title = "Efficiency scores"

    method: str
    model: RadialModel
    units: OrderedSample
    _scores: Floats

    @property
    def score(self) -> "pd.Series[float]":
        """Farrell's measure: the factor on outputs, or on inputs. NaN where there is none."""
        return self.units.series(self._scores, "score")

    @property
    def efficiency(self) -> "pd.Series[float]":
        """1 on the frontier, below 1 inside, above 1 beyond it."""
        return self.units.series(self.model.efficiency(self._scores), "efficiency")

    def to_frame(self) -> pd.DataFrame:
        """The score, efficiency and status of each unit."""
        return pd.concat([self.score, self.efficiency, self.status], axis=1)

    def frontier_view(self) -> FrontierView:
        """Each unit against its own benchmark."""
        return radial_view(self.model, self.units, self._scores)

    def paragraphs(self) -> list[Paragraph]:
        """How many units lie on each side of the frontier, and the range of efficiency."""
        efficiency = self.efficiency.dropna()
        lines = [f"{self.method} ({self.model}) of {counted_rows(len(self.units))}."]
        if len(efficiency):
            lines += [placement_line(1 - efficiency), range_line("Efficiency", efficiency)]
        return [Paragraph("\n".join(lines + self._unscored_lines()))]

    @property
    def _why_infeasible(self) -> str:
        """Why a score can be missing. Zeros on the scaled side add a second way."""
        if self.model.scales_outputs:
            zeros = "" if self.units.y.all() else " and makes each output that the unit makes"
            return f"no benchmark uses as little of the inputs{zeros}"
        zeros = "" if self.units.x.all() else " from only the inputs that the unit uses"
        return f"no benchmark makes as much of the outputs{zeros}"


@dataclass(frozen=True, eq=False, repr=False)
class SolvedScores(Scores, Certified):
    """Radial scores from LPs."""

    _solutions: Solutions
