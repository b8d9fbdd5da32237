"""The columns, tables and sentences that `frontier-lp dea` gives for the units of one frontier."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

import frontier_lp as flp
from frontier_lp.cli.pieces import Piece, page_of, verdicts, with_targets
from frontier_lp.cli.records import Part, Records
from frontier_lp.data.columns import unit_name
from frontier_lp.data.sample import Sample
from frontier_lp.envelopment import limits
from frontier_lp.envelopment.outliers.influence import most_influential
from frontier_lp.errors import DataError
from frontier_lp.results import ON_FRONTIER, Listing, Result
from frontier_lp.wording.text import Paragraph, counted, counted_rows, first_of, option

_BEFORE_REMOVAL = "Where the frontier lay before any unit was removed. It is not the unit's target."
_AFTER_REMOVAL = "its peers and target are from the units not removed, among which it scores {:.3f}"


@dataclass(frozen=True)
class Request:
    """The command's options. `model` is for every measure, and `plain` only for DEA itself."""

    model: dict[str, Any]
    plain: dict[str, Any]
    details: bool
    scale: bool
    influence: bool
    super_efficiency: bool
    dominant: bool
    removals: dict[str, dict[str, float]]  # the keywords of each remove_NAME that is asked for
    cross_efficiency: Literal["aggressive", "benevolent"] | None
    order_m: int | None
    order_alpha: float | None
    data_cloud: int | None
    bootstrap: dict[str, Any] | None

    def require_within_limits(self, sample: Sample) -> None:
        """The measures run one after another, and none should be refused after a long wait."""
        if self.dominant or "influential" in self.removals:
            limits.require_influence(sample)
        if self.cross_efficiency is not None:
            limits.require_rated(sample)
        if self.order_m is not None or self.order_alpha is not None:
            limits.require_partial(sample)
        if self.bootstrap is not None:
            limits.require_draws(sample, self.bootstrap["draws"])


def pieces_of(part: Part, records: Records, request: Request) -> list[Piece]:
    """Of one frontier: its own units, and then any that are excluded or dominant."""
    shaping, others = part.split(records.excluded)
    tested, found = shaping, None
    if request.dominant:
        keep, out = records.labels(records.kept, tested.rows), records.excluded.copy()
        found = flp.remove_dominant(*records.sides(tested), **request.model, keep=keep)
        out[tested.rows] = found.removed
        shaping, others = part.split(out)
    measures = Measures(request, *records.sides(shaping))
    pieces = [measures.piece(shaping, records.labels(records.kept, shaping.rows))]
    if len(others.rows):
        pieces.append(measures.excluded_piece(others, *records.sides(others)))
    if found is None:
        return pieces

    before, tests = flp.dea(*records.sides(tested), **request.model).efficiency, found.tests
    for units in (piece.units for piece in pieces):
        units["dominant"] = units.index.isin(tests.index[found.removed])
        units["efficiency_with_dominant"] = before
        test = tests["removed_by"].reindex(units.index)
        units["note"] = units["note"].mask(units["dominant"], "removed by the " + test + " test")
    pieces[0].tables["dominance"] = tests
    page = pieces[0].page
    assert page is not None
    page.paragraphs[1:1] = [it for it in found.paragraphs() if it not in page.paragraphs]
    shown = tests[(tests["f_ratio"] < 1) | found.removed]
    caption = "Of the units that were removed, or that move another's score."
    page.listings.append(Listing("The two outlier tests", caption, shown))
    return pieces


class Measures:
    """Collects them. Once removed units are left out, later measures are of the rest alone."""

    def __init__(self, request: Request, x: pd.DataFrame, y: pd.DataFrame, **others: Any) -> None:
        self._request, self._x, self._y = request, x, y
        self._keywords = request.model | request.plain | others
        self._result = self._cleaned = flp.dea(x, y, **self._keywords)
        result, view = self._result, self._result.frontier_view()
        self._units = pd.concat([result.efficiency, result.score], axis=1)
        self._units.insert(0, "verdict", verdicts(1 - result.efficiency, result.status))
        # One scaled column has no slack, so its radial point is its target.
        if len(view.scaled.names) == 1:
            self._units["frontier"] = view.scaled.values[:, 0] * view.radial_scores
        self._units["note"] = result.status.replace("optimal", "")
        self._tables: dict[str, pd.DataFrame] = {}
        self._findings: list[Paragraph] = []
        self._moved: flp.InfluenceResult | None = None
        self._of_all: list[str] = []  # the columns and files made before any unit was left out

    @property
    def left(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The inputs and outputs of the units that no rule removed."""
        return self._x, self._y

    def piece(self, part: Part, keep: pd.Index) -> Piece:
        """With all that the request asks for."""
        self._add_outlier_measures()
        self._remove(keep)
        self._add_benchmarks()
        self._add_other_scores()
        page = page_of(part, self._result)
        if self._moved is not None and not part.name:
            page.charts[1:1] = self._moved.charts()
        paragraphs = [*page.paragraphs, *self._findings, *self._samples()]
        headings = {**page.headings, **({"frontier": _BEFORE_REMOVAL} if self._of_all else {})}
        page = replace(page, paragraphs=paragraphs, listings=[], headings=headings)
        return Piece(part, self._units, self._tables, page)

    def excluded_piece(self, part: Part, x: pd.DataFrame, y: pd.DataFrame) -> Piece:
        """Other rows' scores against all these units, and benchmarks among those not removed."""
        every = self._result.units.sample.x.frame(), self._result.units.sample.y.frame()
        others = Measures(self._request, x, y, reference=every)
        for name in self._request.removals:
            inputs, outputs = (side[~self._units[name]] for side in every)
            against = flp.dea(x, y, **self._keywords, reference=(inputs, outputs))
            others._units[f"efficiency_without_{name}"] = against.efficiency
        if self._of_all:
            others._cleaned = flp.dea(x, y, **self._keywords, reference=self.left)
        others._add_benchmarks()
        return Piece(part, others._units, others._tables, None)

    def _add_outlier_measures(self) -> None:
        request, solver = self._request, self._request.plain["solver"]
        if request.influence:
            try:
                moved = self._moved = flp.wilson_influence(*self.left, **request.model)
                self._add(moved, delta=moved.delta, n_affected=moved.n_affected)
                if request.details:
                    self._tables["changes"] = moved.tables()["changes"]
            except DataError as error:  # it runs unasked, so its refusal must not cost the scores
                self._findings.append(Paragraph(f"Wilson's influence is left out. {error}"))
        if request.super_efficiency:
            alone = (
                self._moved.super_efficiency
                if self._moved is not None and solver is None
                else flp.super_efficiency(*self.left, **request.model, solver=solver)
            )
            self._add(
                alone, super_efficiency=alone.efficiency, super_efficiency_status=alone.status
            )
            with suppress(DataError):  # it has no meaning with negative values
                self._units["nerlove_luenberger"] = alone.nerlove_luenberger

    def _remove(self, keep: pd.Index) -> None:
        removed = pd.Series(False, self._x.index)
        for name, keywords in self._request.removals.items():
            rule = getattr(flp, f"remove_{name}")
            found = rule(*self.left, **keywords, **self._request.model, keep=keep)
            removed |= found.removed
            self._add(
                found, **{name: found.removed, f"efficiency_without_{name}": found.efficiency}
            )
            self._tables[f"rounds_{name}"] = found.rounds
        if removed.any():
            self._of_all, self._x, self._y = self._made(), self._x[~removed], self._y[~removed]
            self._cleaned = flp.dea(*self.left, **self._keywords)
            after = self._cleaned.efficiency.reindex(self._units.index)
            moved = after - self._units["efficiency"] > ON_FRONTIER
            self._units["note"] = self._units["note"].mask(moved, after.map(_AFTER_REMOVAL.format))

    def _add_benchmarks(self) -> None:
        result = self._cleaned
        if self._request.details:
            self._tables |= {name: it for name, it in result.tables().items() if name != "units"}
        else:
            self._tables |= {"peers": result.peers, "targets": result.targets}
        targets = self._tables["targets"]
        self._units = with_targets(self._units, targets)
        if count := int(targets.iloc[:, 0].isna().sum() - result.score.isna().sum()):
            text = f"No targets or peers for {counted_rows(count)}: they could not be verified."
            self._findings.append(Paragraph(text))
        if self._request.scale:
            try:
                self._units["scale_efficiency"] = result.scale_efficiency
                self._units["returns_to_scale"] = result.returns_to_scale
            except DataError as error:
                raise DataError(f"{error} Run without --scale.", error.rows) from None

    def _add_other_scores(self) -> None:
        request, orientation = self._request, self._request.model["orientation"]
        if request.cross_efficiency is not None:
            goal, solver = request.cross_efficiency, request.plain["solver"]
            rated = flp.cross_efficiency(*self.left, goal=goal, solver=solver)
            self._add(rated, cross_efficiency=rated.efficiency, maverick=rated.maverick)
        if request.order_m is not None:
            scores = flp.order_m(*self.left, m=request.order_m, orientation=orientation)
            self._add(scores, order_m=scores.efficiency)
        if request.order_alpha is not None:
            scores = flp.order_alpha(*self.left, alpha=request.order_alpha, orientation=orientation)
            self._add(scores, order_alpha=scores.efficiency)
        if request.data_cloud is not None:
            cloud = flp.data_cloud(*self.left, max_deleted=request.data_cloud)
            self._tables["data_cloud"] = cloud.to_frame()
            self._add(cloud)
        if request.bootstrap is not None:
            drawn = flp.bootstrap(self._x, self._y, **request.model, **request.bootstrap)
            lower, upper = drawn.interval["lower"], drawn.interval["upper"]
            self._add(drawn, efficiency_corrected=drawn.efficiency, lower=lower, upper=upper)

    def _add(self, result: Result, **columns: "pd.Series[Any]") -> None:
        self._units = self._units.assign(**columns)
        self._findings.extend(result.paragraphs())

    def _samples(self) -> list[Paragraph]:
        """After a removal, the sample that each figure is from."""
        if not self._of_all:
            return []
        cleaned = [name for name in self._of_all if name.startswith("efficiency_without_")]
        whole = [name for name in self._of_all if name not in [*cleaned, "note"]]
        later = [name for name in self._made() if name not in self._of_all]
        samples = [
            f"All {counted_rows(len(self._units))}: the plots, {', '.join(whole)}.",
            *(f"Every unit against those that its rule keeps: {name}." for name in cleaned),
            f"Only the {counted_rows(len(self._x))} not removed: {', '.join(later)}.",
        ]
        return [Paragraph("The sample that each figure is from:", samples)]

    def _made(self) -> list[str]:
        return [*self._units, *(f"{name}.csv" for name in self._tables)]


def across_frontiers(request: Request, pieces: list[Piece]) -> list[Paragraph]:
    """The outliers of several frontiers, in place of each one's own summary."""
    units, found = pd.concat([it.units for it in pieces if it.page is not None]), []
    if "delta" in units and (items := most_influential(units)):
        found.append(Paragraph("The records that move the others' scores most:", items))
    if request.dominant:
        names = [
            f"{unit_name(it.units.index, row)}: {it.units['note'].iloc[row]}"
            for it in pieces
            for row in np.flatnonzero(it.units["dominant"]).tolist()
        ]
        text = f"The two outlier tests removed {counted(len(names), 'record')} from the frontiers."
        found.append(Paragraph(text, first_of(names)))
    for name in request.removals:
        names = [unit_name(units.index, row) for row in np.flatnonzero(units[name]).tolist()]
        text = (
            f"{option(f'remove_{name}', True)} removed {counted(len(names), 'record')}. The scores "
            f"without them are efficiency_without_{name}, and peers and targets are from the rest."
        )
        found.append(Paragraph(text, first_of(names)))
    return found
