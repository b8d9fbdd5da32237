"""The parts of a report, and their rendering as one HTML file."""

from base64 import b64encode
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from hashlib import sha256
from importlib.metadata import version
from platform import python_version

import numpy as np
import pandas as pd

from frontier_lp.arrays import Bools
from frontier_lp.charts.chart import Bars, Chart
from frontier_lp.files.decisions import Decisions
from frontier_lp.reporting import assets, payload
from frontier_lp.reporting.columns import Json
from frontier_lp.reporting.rows import Rows
from frontier_lp.results import Listing, Result, UnitDetails
from frontier_lp.wording.headings import HEADINGS
from frontier_lp.wording.text import Paragraph

_MOST_PICTURES = 12  # of one family, as files; each takes a tenth of a second
_LIBRARIES = ("frontier-lp", "numpy", "scipy", "pandas", "numba", "highspy")


@dataclass(frozen=True)
class Origin:
    """Where a report comes from. `facts` are what a reader needs to repeat the run.

    For a screening, the page offers the file `decisions_file`, and the `command` that reads it.
    It holds the `earlier` decisions too. Without a command, the page shows Python.
    """

    name: str
    facts: Mapping[str, object] = field(default_factory=dict)
    decisions_file: str = "decisions.csv"
    command: str = ""
    earlier: Decisions | None = None


@dataclass(frozen=True, eq=False)
class Page:
    """`index` labels the rows of the result, to which the charts and the details refer.

    `summaries` are those of several frontiers, by name, which the reader may unfold.
    """

    title: str
    paragraphs: list[Paragraph]
    legend: str  # stands above the table of units
    charts: list[Chart] = field(default_factory=list)
    listings: list[Listing] = field(default_factory=list)
    headings: Mapping[str, str] = field(default_factory=HEADINGS.copy)
    details: UnitDetails = field(default_factory=UnitDetails)
    index: pd.Index = field(default_factory=lambda: pd.Index([]))
    summaries: Mapping[str, list[Paragraph]] = field(default_factory=dict)

    @classmethod
    def of(cls, result: Result) -> Page:
        details, paragraphs = result.unit_details(), result.paragraphs()
        paragraphs[1:1] = details.checks.remarks if details.checks else []
        index = result.to_frame().index
        if details.peers is not None and not index.is_unique:
            paragraphs.append(Paragraph("To see each unit's peers, give each row its own label."))
        parts = list(result.charts()), result.listings(), result.headings(), details
        return cls(result.title, paragraphs, result.legend, *parts, index)

    def pictures(self) -> tuple[list[Chart], list[Paragraph]]:
        """The charts to save as PNG files, and a remark on any family with too many for that."""
        charts, counts = [], Counter[str]()
        for chart in self.charts:
            counts[chart.family] += 1
            if not chart.family or counts[chart.family] <= _MOST_PICTURES:
                charts.append(chart)
        text = "The report has a plot for each of the {:,} {}. The first {} are also PNG files."
        return charts, [
            Paragraph(text.format(count, family, _MOST_PICTURES))
            for family, count in counts.items()
            if family and count > _MOST_PICTURES
        ]

    def html(self, rows: Rows, origin: Origin) -> bytes:
        from jinja2 import Environment, PackageLoader

        document = payload.as_script_data(self._document(rows, origin))
        script = assets.script()
        versions = [f"Python {python_version()}", *(f"{n} {version(n)}" for n in _LIBRARIES)]
        templates = Environment(
            loader=PackageLoader(__package__), autoescape=True, trim_blocks=True, lstrip_blocks=True
        )
        page = templates.get_template("report.html").render(
            page=self,
            origin=origin,
            n_rows=len(rows),
            versions=", ".join(versions),
            styles=assets.styles(),
            script=script,
            script_hash=b64encode(sha256(script.encode()).digest()).decode(),
            document=document,
            fingerprint=sha256(document.encode()).hexdigest()[:20],
        )
        return page.encode()

    def _document(self, rows: Rows, origin: Origin) -> Json:
        details, own, total, earlier = self.details, self.index, len(rows), origin.earlier
        flagged = rows.flagged(details)
        flagged[list(earlier.by_row if earlier else ())] = True
        if not (fitting := rows.fitting(flagged, self._prominent(rows))).all():
            rows, flagged, places = rows.take(fitting), flagged[fitting], np.cumsum(fitting) - 1
            if earlier:
                by_row = {int(places[row]): it for row, it in earlier.by_row.items()}
                earlier = replace(earlier, by_row=by_row)
        document: Json = {
            "units": payload.units(rows, details, self.headings),
            "total": total,
            "flagged": np.flatnonzero(flagged),
            "charts": [payload.chart(chart, rows) for chart in self.charts],
            "listings": [
                payload.listing(it, rows, own, self.headings)
                for it in self.listings
                if it.table.size
            ],
        }
        if details.targets is not None:
            document["targets"] = payload.targets(details.targets, rows, own)
        if details.peers is not None:
            document["peers"] = payload.peers(details.peers, details.outside_peers, rows, own)
        if details.checks:
            document["checks"] = payload.checks(details.checks, rows, earlier)
            document["checks"] |= {"file": origin.decisions_file, "command": origin.command}
        return document

    def _prominent(self, rows: Rows) -> Bools:
        """The rows that a chart names, or that shape the frontier."""
        prominent = np.zeros(len(rows), np.bool_)
        if "verdict" in rows.results:
            prominent |= (rows.results["verdict"] == "frontier").to_numpy()
        for layer in (layer for chart in self.charts for layer in chart.layers):
            if isinstance(layer, Bars) and layer.rows is not None:
                prominent[rows.place[layer.rows]] = True
        return prominent
