"""Results that give each unit peers and a target."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
import pandas as pd

from frontier_lp.arrays import Bools, Floats
from frontier_lp.data.columns import unit_name
from frontier_lp.envelopment.algorithms.fast_path import Envelope
from frontier_lp.envelopment.algorithms.second_phase import Benchmarks, maximise_slacks
from frontier_lp.envelopment.algorithms.solutions import Solutions
from frontier_lp.envelopment.ordered_sample import OrderedSample
from frontier_lp.envelopment.reference_set import ReferenceSet
from frontier_lp.envelopment.scores import Certified
from frontier_lp.envelopment.specification import SAME_SCORE
from frontier_lp.errors import DataError
from frontier_lp.results import UnitDetails
from frontier_lp.wording.envelopment import figure, placement_line, potential, range_line
from frontier_lp.wording.text import Paragraph, counted_rows

_FURTHEST_NAMED = 5


class Benchmarked(Certified):
    """Base of the results whose units each have a benchmark among the `reference` units."""

    reference: OrderedSample

    @property
    def peers(self) -> pd.DataFrame:
        """One row for each unit and peer: the `peer`'s label and its `weight` in the target."""
        return self._peer_table(self._benchmarks.weights)

    @property
    def targets(self) -> pd.DataFrame:
        """The inputs and outputs of each unit's mix of peers."""
        return self.units.frame(self._benchmarks.targets)

    def tables(self) -> dict[str, pd.DataFrame]:
        """The scores, peers, slacks and targets."""
        details = {"peers": self.peers, "slacks": self.slacks, "targets": self.targets}
        return super().tables() | details

    def unit_details(self) -> UnitDetails:
        """Each unit's data, target and peers."""
        outside = self.reference is not self.units
        return UnitDetails(self.units.sample.frame(), self.targets, self.peers, outside)

    @property
    @abstractmethod
    def slacks(self) -> pd.DataFrame:
        """Inputs to spare and outputs to gain."""

    @property
    @abstractmethod
    def _benchmarks(self) -> Benchmarks:
        """The second phase, which is solved when first asked for."""

    def _peer_table(self, weights: Floats) -> pd.DataFrame:
        """The sum of `weights` for each unit and peer. An idle copy counts as its unit."""
        found, count = self._benchmarks, len(self.reference)
        keys = self.units.order[found.units] * count + self.reference.order[found.peers % count]
        pairs, pair = np.unique(keys, return_inverse=True)
        labels = self.reference.sample.index.to_flat_index()[pairs % count]
        return pd.DataFrame(
            {"peer": labels, "weight": np.bincount(pair, weights)},
            self.units.sample.index[pairs // count],
        )


@dataclass(frozen=True, eq=False, repr=False)
class Projected(Benchmarked):
    """Base of the non-radial and economic results. A score measures the way to a projection."""

    method: str
    _notes: Sequence[str]  # lines of the summary
    units: OrderedSample
    _envelope: Envelope
    _scores: Floats
    _projections: Floats
    _solutions: Solutions

    @property
    def reference(self) -> OrderedSample:  # type: ignore[override]
        """The units that span the frontier."""
        return self._envelope.reference.units

    @property
    def slacks(self) -> pd.DataFrame:
        """By how much each unit's target is better in each column. Below zero, it is worse."""
        gaps = self._envelope.reference.gains * (self._benchmarks.targets - self.units.points)
        return self.units.frame(gaps + 0.0)

    def paragraphs(self) -> list[Paragraph]:
        """Where the units lie, what closing the gaps would change, and who is furthest inside."""
        shortfalls, names = self._shortfalls, self.units.sample.names
        lines = [f"{self.method} of {counted_rows(len(self.units))}."]
        name, measure = self._headline
        if measure.notna().any():
            lines += [placement_line(pd.Series(shortfalls)), range_line(name, measure)]
        lead = Paragraph("\n".join([*lines, *self._notes, *self._unscored_lines()]))

        points, inside = self.units.points, shortfalls > 0
        changes = (self._projections - points)[inside].sum(axis=0)
        totals = points.sum(axis=0) * (points >= 0).all(axis=0)
        gaps = potential(names, changes, totals)

        worst = self.units.order[np.argsort(-shortfalls)[: min(inside.sum(), _FURTHEST_NAMED)]]
        items = [f"{unit_name(measure.index, row)}: {figure(measure.iloc[row])}" for row in worst]
        return [lead, *gaps, *([Paragraph("Furthest from the frontier:", items)] if items else [])]

    @property
    def _shortfalls(self) -> Floats:
        """The scores, on a scale that is 0 on the frontier and grows inside it."""
        return self._scores

    @property
    @abstractmethod
    def _headline(self) -> tuple[str, pd.Series[float]]:
        """The measure that the summary gives, and its name."""

    @property
    def _settled(self) -> Bools | None:
        """The units whose projection is already their target."""
        return None

    @cached_property
    def _benchmarks(self) -> Benchmarks:
        own = np.flatnonzero((self._projections == self.units.points).all(axis=1))
        return maximise_slacks(
            self._envelope,
            self._projections,
            self._solutions,
            self._envelope.members,
            own if self.reference is self.units else None,
            settled=self._settled,
        )


@dataclass(frozen=True, eq=False, repr=False)
class Distances(Projected):
    """Base of the results whose score is 0 on the frontier. Some have an efficiency too."""

    _measure: ClassVar[str]  # what the score is, to start a sentence

    _efficiency: Floats | None

    @property
    def score(self) -> pd.Series[float]:
        """0 on the frontier, above 0 inside it and below 0 beyond it."""
        return self.units.series(self._scores, "score")

    @property
    def efficiency(self) -> pd.Series[float]:
        """The score on a scale with 1 as best, for the models that have one."""
        if self._efficiency is None:
            raise DataError(f"{self.method} has no efficiency with 1 as best. Read its score.")
        return self.units.series(self._efficiency, "efficiency")

    @property
    def legend(self) -> str:
        """What the report's table means by its score."""
        return "The score is 0 on the frontier, above 0 inside it and below 0 beyond it."

    def to_frame(self) -> pd.DataFrame:
        """The score, any efficiency, and the status of each unit."""
        efficiency = [] if self._efficiency is None else [self.efficiency]
        return pd.concat([self.score, *efficiency, self.status], axis=1)

    def headings(self) -> dict[str, str]:
        """What each column of the tables means."""
        return super().headings() | {
            "score": f"{self._measure}. It is 0 on the frontier.",
            "efficiency": "The score on a scale where 1 is on the frontier, and less is inside it.",
        }

    @property
    def _headline(self) -> tuple[str, pd.Series[float]]:
        return self._measure, self.score


def project(reference: ReferenceSet, points: Floats, found: Solutions, moving: Bools) -> Floats:
    """The points with their `moving` columns at the benchmarks `found`, or NaN if there is none.

    A change that only rounding could explain is none.
    """
    mixed = reference.mix(found.peers, found.weights)
    noise = SAME_SCORE * reference.scales(points) + 1e-14 * np.abs(points)
    projections = np.where(moving & (np.abs(mixed - points) > noise), mixed, points)
    projections[~found.feasible] = np.nan
    return projections
