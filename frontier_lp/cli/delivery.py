"""What every command that fits a model ends with: the files, then the summary."""

import os
import shlex
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from frontier_lp.cli.dataset import Dataset
from frontier_lp.cli.terminal import show
from frontier_lp.data.periods import in_time_order
from frontier_lp.files import excel, export
from frontier_lp.files.decisions import Decisions
from frontier_lp.files.run_folder import write_run
from frontier_lp.reporting.page import Origin, Page
from frontier_lp.reporting.rows import Rows
from frontier_lp.wording.text import as_text, settings_line

_MOST_UNUSED = 8  # columns of the file that the report also shows, to search and filter by


def deliver(
    command: str,
    dataset: Dataset,
    page: Page,
    results: pd.DataFrame,
    tables: Mapping[str, pd.DataFrame],
    *,
    settings: Mapping[str, object],
    copies: Mapping[str, pd.DataFrame] | None = None,
    appendix: str = "",
    also_read: Sequence[Path] = (),
    decisions: Decisions | None = None,
) -> None:
    """`results` has a row for each row in use. `copies` are versions of the user's own table.

    The `appendix` is for the terminal alone. `decisions` are those that the run obeyed.
    """
    files, original = dataset.files, dataset.table.frame
    if files.attempts.tracing:
        return
    remarks = [
        *dataset.remarks(),
        *dataset.names.remarks(suggest_time=command not in ("sfa", "compare")),
    ]
    page = replace(page, paragraphs=[*page.paragraphs, *remarks])
    pictures, on_pictures = page.pictures()
    files.plotter.send(pictures)
    summary = as_text([*page.paragraphs, *on_pictures])
    results = dataset.on_all_rows(results)
    sheets = {"units": beside(original, results)}
    sheets |= {name: export.flat(table) for name, table in tables.items() if name != "units"}
    sheets |= copies or {}

    contents = {f"{name}.csv": export.as_csv(table) for name, table in sheets.items()}
    rows = _rows(dataset, results)
    contents["report.html"] = page.html(rows, _origin(dataset, settings, decisions))
    if files.excel:
        marks = {"units": _suspect_cells(page, rows, original)}
        contents["results.xlsx"] = excel.as_excel(dataset.as_stored(sheets), summary, marks)
    if files.json:
        contents["results.json"] = export.as_json(sheets, summary)
    contents |= files.plotter.collect()
    folder = files.folder(command)
    staying = write_run(folder, contents, [files.file, *also_read])
    ending = f"Open {folder / 'report.html'}. The results for every row are in units.csv."
    if staying:
        ending += f" Kept from an earlier run, as an input or as edited: {', '.join(staying)}."
    show("\n\n".join(filter(None, [summary, appendix, ending])))


def beside(original: pd.DataFrame, results: pd.DataFrame) -> pd.DataFrame:
    """The results keep their names, and a column of the file that has one of them gives way."""
    for name in results.columns.intersection(original.columns):
        other = f"{name}_original"
        while other in original:
            other += "_original"
        original = original.rename(columns={name: other})
    return pd.concat([original, results], axis=1)


def _rows(dataset: Dataset, results: pd.DataFrame) -> Rows:
    """Every row of the file. With no time, the rows of a repeated id keep their order."""
    frame, names = dataset.table.frame, dataset.names
    naming = [*names.ids, names.time]
    data = frame[[name for name in dataset.columns if name not in naming]]
    unused = [name for name in frame if name not in [*naming, *data]][:_MOST_UNUSED]
    rows = Rows(dataset.labels, data, results, np.flatnonzero(dataset.used))
    rows = replace(rows, file_rows=frame.index.to_numpy(), others=frame[unused])
    if names.ids and (names.time or names.repeat):
        rows = replace(rows, unit=pd.MultiIndex.from_frame(names.units).factorize()[0])
    if names.time:
        times = frame[names.time]
        rows = replace(rows, period=in_time_order(times[dataset.used]).get_indexer(pd.Index(times)))
    return rows


def _suspect_cells(page: Page, rows: Rows, original: pd.DataFrame) -> list[excel.Mark]:
    if page.details.checks is None:
        return []
    findings, columns = page.details.checks.findings, list(original.columns)
    records = zip(rows.place[findings.index], findings["cells"], findings["text"], strict=True)
    return [
        excel.Mark(int(row), columns.index(name), text)
        for row, cells, text in records
        for name in cells
    ]


def _origin(dataset: Dataset, settings: Mapping[str, object], earlier: Decisions | None) -> Origin:
    file, sheet, typed = dataset.files.file, dataset.table.sheet, sys.argv[1:]
    name = file.name + (f", sheet {sheet}" if sheet else "")
    facts = {
        "File": name,
        "SHA-256": dataset.table.checksum,
        "Command": _command(typed),
        "Settings": settings_line(settings),
    }
    decisions_file = f"{file.stem}_decisions.csv"
    others = [
        word
        for before, word in zip(["", *typed], typed, strict=False)
        if "--decisions" not in (before, word.partition("=")[0])
    ]
    again = _command([*others, "--decisions", decisions_file])
    return Origin(name, facts, decisions_file, again, earlier)


def _command(arguments: list[str]) -> str:
    """As this system's shell takes it, and by the name that the user called the program by."""
    as_module = Path(sys.argv[0]).name == "__main__.py"
    program = ["python", "-m", "frontier_lp"] if as_module else ["frontier-lp"]
    return (subprocess.list2cmdline if os.name == "nt" else shlex.join)([*program, *arguments])
