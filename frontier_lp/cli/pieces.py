"""What each group or period of a command found, and the one report that they make together."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from frontier_lp.arrays import Ints
from frontier_lp.charts.chart import Bars, Chart, Points
from frontier_lp.cli.delivery import deliver
from frontier_lp.cli.records import Part, Records
from frontier_lp.errors import DataError
from frontier_lp.progress import tracked
from frontier_lp.reporting.page import Page
from frontier_lp.results import Listing, Result, UnitDetails
from frontier_lp.wording.envelopment import range_line
from frontier_lp.wording.text import Paragraph, as_text, counted, first_of, rows_are_records


@dataclass(frozen=True, eq=False)
class Piece:
    """`units` and the page's charts have the rows of `part`. Excluded rows need no page."""

    part: Part
    units: pd.DataFrame
    tables: dict[str, pd.DataFrame]
    page: Page | None

    @classmethod
    def of(cls, part: Part, result: Result) -> Piece:
        tables = result.tables()
        return cls(part, with_note(tables.pop("units")), tables, page_of(part, result))


def with_note(units: pd.DataFrame) -> pd.DataFrame:
    """A status as the command's `note`, which is empty where all is well."""
    return units.rename(columns={"status": "note"}).replace({"note": {"optimal": ""}})


def with_targets(units: pd.DataFrame, targets: pd.DataFrame) -> pd.DataFrame:
    return pd.concat([units, targets.add_prefix("target_").reindex(units.index)], axis=1)


def page_of(part: Part, result: Result) -> Page:
    """One of several parts has only its main chart, since the others cost LPs."""
    charts = list(islice(result.charts(), 1 if part.name else None))
    parts = result.legend, charts, result.listings(), result.headings()
    return Page(result.title, result.paragraphs(), *parts)


def verdicts(shortfalls: "pd.Series[float]", status: "pd.Series[str]") -> np.ndarray:
    """`shortfalls` are 0 on the frontier. A unit that no benchmark matches is beyond it."""
    cases = [status.str.startswith("unverified"), shortfalls > 0, shortfalls == 0]
    return np.select(cases, ["unscored", "inside", "frontier"], "beyond")


def scored_piece(part: Part, result: Result, *, excluded: bool) -> Piece:
    """Of a model that gives each unit a score or an efficiency, and a target."""
    tables = result.tables()
    units = tables.pop("units")
    shortfalls = units["score"] if "score" in units else 1 - units["efficiency"]
    units.insert(0, "verdict", verdicts(shortfalls, units["status"]))
    units = with_targets(with_note(units), tables["targets"])
    return Piece(part, units, tables, None if excluded else page_of(part, result))


def gather(
    records: Records,
    parts: Sequence[Part],
    work: Callable[[Part], Iterable[Piece]],
    *,
    progress: bool = False,
) -> list[Piece]:
    """The pieces of every part. While refused rows are traced, one run finds those of them all."""
    pieces: list[Piece] = []
    refused = []
    # One frontier has no steps to count, so its bar only shows that the work goes on.
    total, title = (len(parts), "Frontiers") if len(parts) > 1 else (None, "Scoring")
    for part in tracked((each for each in parts), total, title, progress):
        try:
            with rows_are_records(records.has_several_periods(part)):
                pieces += work(part)
        except DataError as error:
            if error.rows is None and part.name:
                raise DataError(f"In {part}: {error}") from None
            if error.rows is None or not records.dataset.files.attempts.tracing:
                raise
            refused.append(error.rows)
    if refused:
        raise DataError("Some rows cannot be used.", pd.concat(refused))
    return pieces


def deliver_pieces(
    command: str,
    records: Records,
    pieces: Sequence[Piece],
    settings: Mapping[str, object],
    *,
    remarks: Sequence[Paragraph] = (),
    overview: str | None = None,
    also_read: Sequence[Path] = (),
) -> None:
    """With an `overview`, which names the model, several frontiers get a line each and no more."""
    rows = np.concatenate([piece.part.rows for piece in pieces])
    units = pd.concat([piece.units for piece in pieces]).iloc[rows.argsort()]
    pages = [(piece.part, piece.page) for piece in pieces if piece.page is not None]
    names = dict.fromkeys(name for piece in pieces for name in piece.tables)
    tables = {name: _stacked(name, pieces, units.index, len(pages) > 1) for name in names}
    page = _joined(pages)
    if overview and len(pages) > 1:
        frontiers = _frontiers(pages, units)
        tables["frontiers"] = frontiers.assign(summary=[_in_one_line(it) for _, it in pages])
        page = replace(
            page,
            paragraphs=_overview(overview, records, pages, frontiers, units),
            listings=[
                Listing("Frontiers", "Scores compare within one.", frontiers),
                *page.listings,
            ],
            summaries={str(part): it.paragraphs for part, it in pages},
        )
    if records.excluded.any():
        notes = units["note"] if "note" in units else pd.Series("", units.index)
        units["note"] = notes.mask(records.excluded, ("excluded; " + notes).str.rstrip("; "))
    details = UnitDetails(None, tables.get("targets"), tables.get("peers"), bool(also_read))
    if "verdict" in units:
        details = replace(
            details, verdicts=np.where(records.excluded, "excluded", units["verdict"])
        )
    paragraphs = [*page.paragraphs, *remarks, *records.remarks()]
    page = replace(page, paragraphs=paragraphs, details=details, index=units.index)
    deliver(command, records.dataset, page, units, tables, settings=settings, also_read=also_read)


def _stacked(name: str, pieces: Sequence[Piece], labels: pd.Index, several: bool) -> pd.DataFrame:
    """A table of units comes in the file's order, and any other under its part's name."""
    found = [(piece.part, piece.tables[name]) for piece in pieces if name in piece.tables]
    if not all(_is_on(labels, table) for _, table in found):
        return _under_names(found) if several else found[0][1]
    table = pd.concat([table for _, table in found])
    return table.iloc[labels.get_indexer(table.index).argsort(kind="stable")]


def _is_on(labels: pd.Index, table: pd.DataFrame) -> bool:
    return table.index.names == labels.names and bool((labels.get_indexer(table.index) >= 0).all())


def _under_names(tables: Sequence[tuple[Part, pd.DataFrame]]) -> pd.DataFrame:
    keys, names = [tuple(part.name.values()) for part, _ in tables], list(tables[0][0].name)
    return pd.concat([table for _, table in tables], keys=keys, names=names)


def _joined(pages: Sequence[tuple[Part, Page]]) -> Page:
    (part, first), *others = pages
    if not others:
        return replace(first, charts=[_on_rows(chart, part.rows) for chart in first.charts])
    paragraphs = [
        replace(it, text=f"{part}: {it.text}") for part, page in pages for it in page.paragraphs
    ]
    charts = [
        replace(
            _on_rows(chart, part.rows),
            name=f"{chart.name}_{number}",
            title=str(part),
            family="frontiers",
        )
        for number, (part, page) in enumerate(pages, 1)
        for chart in page.charts[:1]
    ]
    listings: dict[tuple[str, str], list[tuple[Part, pd.DataFrame]]] = {}
    for part, page in pages:
        for it in page.listings:
            listings.setdefault((it.heading, it.caption), []).append((part, it.table))
    stacked = [Listing(*text, _under_names(tables)) for text, tables in listings.items()]
    return replace(first, paragraphs=paragraphs, charts=charts, listings=stacked)


def _on_rows(chart: Chart, rows: Ints) -> Chart:
    """The chart with its units numbered among all the rows in use."""
    layers = [
        replace(it, rows=rows[it.rows])
        if isinstance(it, Points | Bars) and it.rows is not None
        else it
        for it in chart.layers
    ]
    return replace(chart, layers=layers)


def _measure(units: pd.DataFrame) -> str:
    return "efficiency" if "efficiency" in units else "score"


def _frontiers(pages: Sequence[tuple[Part, Page]], units: pd.DataFrame) -> pd.DataFrame:
    lines = [_figures(units.iloc[part.rows]) for part, _ in pages]
    names = pd.DataFrame([part.name for part, _ in pages])
    return pd.DataFrame(lines, pd.MultiIndex.from_frame(names))


def _figures(units: pd.DataFrame) -> dict[str, float]:
    """Of one frontier."""
    measure = _measure(units)
    figures = {f"median_{measure}": units[measure].median()}
    figures |= {"n_units": len(units), "n_on_frontier": (units["verdict"] != "inside").sum()}
    if "optimum" in units:
        scored = units.dropna(subset="optimum")
        figures |= {f"median_{it}": scored[it].median() for it in ("technical", "allocative")}
        figures |= {f"total_{it}": scored[it].sum() for it in ("observed", "optimum")}
    return figures


def _in_one_line(page: Page) -> str:
    return " ".join(as_text(page.paragraphs).replace("\n  ", " • ").split())


def _overview(
    model: str,
    records: Records,
    pages: Sequence[tuple[Part, Page]],
    frontiers: pd.DataFrame,
    units: pd.DataFrame,
) -> list[Paragraph]:
    measure = _measure(units)
    figures = frontiers[[f"median_{measure}", "n_units", "n_on_frontier"]].itertuples(index=False)
    items = [
        f"{part}: {on:,} of {counted(count, noun)} on the frontier, median {measure} {median:.3f}"
        for (part, _), (median, count, on) in zip(pages, figures, strict=True)
        for noun in ["record" if records.has_several_periods(part) else "unit"]
    ]
    shaping = units[measure].iloc[np.concatenate([part.rows for part, _ in pages])]
    text = f"{model} of {counted(len(units), 'record')}, against {len(pages):,} frontiers."
    reasons = units["note"][units[measure].isna()].value_counts()
    unscored = [f"{counted(count, 'record')}: {why}" for why, count in reasons.items()]
    lists = {"For every frontier:": _shared_lines(pages), "No score for:": unscored}
    return [
        Paragraph(f"{text} {range_line(measure.capitalize(), shaping)}", first_of(items, 15)),
        *(Paragraph(heading, lines) for heading, lines in lists.items() if lines),
    ]


def _shared_lines(pages: Sequence[tuple[Part, Page]]) -> list[str]:
    """What every summary says after naming its model, such as a warning about the prices."""
    first, *others = (
        [line for it in page.paragraphs if not it.items for line in it.text.splitlines()][1:]
        for _, page in pages
    )
    return [line for line in first if all(line in lines for lines in others)]
