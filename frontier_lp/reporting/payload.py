"""What the page's scripts are given. Every row is named by its position in the table of units."""

from collections.abc import Mapping
from dataclasses import asdict, fields
from itertools import takewhile

import numpy as np
import orjson
import pandas as pd

from frontier_lp.charts.chart import Chart, Layer, label_of
from frontier_lp.files.decisions import Decisions
from frontier_lp.reporting.columns import (
    Json,
    label_columns,
    match_decimals,
    result_column,
    typed_column,
)
from frontier_lp.reporting.rows import Rows
from frontier_lp.results import Checks, Listing, UnitDetails

_MOST_LISTED = 5_000  # rows of a further table; more would outweigh the table of units
_COORDINATES = ("x", "y", "positions", "lengths", "lower", "upper")
_BOUNDS = ("lower", "upper")


def as_script_data(document: Json) -> str:
    """JSON that no text in it can close its script element."""
    text = orjson.dumps(document, option=orjson.OPT_SERIALIZE_NUMPY).decode()
    return text.replace("<", r"\u003c")


def units(rows: Rows, details: UnitDetails, headings: Mapping[str, str]) -> Json:
    from_file = rows.file_rows is not None
    columns = label_columns(rows.labels, {"row": headings["row"]} if from_file else {})
    results, own = rows.results, set(map(str, rows.data.columns))
    if details.verdicts is not None and "verdict" in results:
        verdicts, here = results["verdict"].to_numpy(object, copy=True), rows.place >= 0
        verdicts[rows.place[here]] = details.verdicts[here]
        results = results.assign(verdict=verdicts)
    columns += [result_column(results[it], headings, own) for it in _scores_first(results)]
    if from_file and "row" not in rows.labels.names:
        columns.append(typed_column(pd.Series(rows.file_rows, name="row"), "row", headings["row"]))
    columns += [typed_column(it, "data", "From your data.") for _, it in rows.data.items()]
    unused = "From your file. It is not used in the scores."
    columns += [typed_column(it, "other", unused) for _, it in rows.others.items()]
    columns.sort(key=lambda it: it["role"] == "result" and it["name"] == "note")  # it is long
    bounded = "efficiency_corrected" if "efficiency_corrected" in results else "efficiency"
    intervals = {
        name: bounds
        for name, bounds in (details.intervals or {bounded: _BOUNDS}).items()
        if {name, *bounds} <= set(results)
    }
    for name, bounds in intervals.items():
        match_decimals(columns, name, bounds)
    return {
        "columns": columns,
        "length": len(rows),
        "unit": None if rows.unit is None else np.ascontiguousarray(rows.unit),
        "period": None if rows.period is None else np.ascontiguousarray(rows.period),
        "intervals": intervals,
    }


def _scores_first(results: pd.DataFrame) -> list[str]:
    """A phone shows little more than a row's name, so the leading scores precede the verdict."""
    others = (name for name in results.columns if name != "verdict")
    scores = list(takewhile(lambda name: str(name).startswith(("efficiency", "score")), others))
    return [*scores, *(name for name in results.columns if name not in scores)]


def targets(table: pd.DataFrame, rows: Rows, own: pd.Index) -> list[Json]:
    """A column `target_NAME` for each, unless the table of units has it already."""
    table = table.add_prefix("target_").drop(columns=list(rows.results), errors="ignore")
    at = rows.find(table.index, own)
    spread = np.full((len(rows), table.shape[1]), np.nan)
    spread[at[at >= 0]] = table.to_numpy(float)[at >= 0]
    columns = pd.DataFrame(spread, columns=table.columns).items()
    return [result_column(column, {}, set()) for _, column in columns]


def peers(table: pd.DataFrame, outside: bool, rows: Rows, own: pd.Index) -> Json:
    """Each pair's row, peer and weight. A peer is a position in `names` and in their `rows`."""
    of = rows.find(table.index, own if own.is_unique else own[:0])
    codes, labels = pd.factorize(table["peer"].to_numpy())
    found = np.full(len(labels), -1) if outside else rows.find(pd.Index(labels.tolist()), own)
    return {
        "of": of[of >= 0],
        "peer": codes[of >= 0],
        "weight": table["weight"].to_numpy(np.float32)[of >= 0],
        "names": list(map(label_of, labels)),
        "rows": found,
    }


def listing(it: Listing, rows: Rows, own: pd.Index, headings: Mapping[str, str]) -> Json:
    table, names = it.table.head(_MOST_LISTED), set(map(str, rows.data.columns))
    naming, labels, found = table.index.names, table.index, np.full(len(table), -1)
    by_unit = rows.unit is not None and naming == rows.labels.names[:-1]
    if by_unit:
        found = rows.last_of(labels)
    elif naming in (own.names, rows.labels.names):
        found = rows.find(labels, own)
        labels = rows.labels[found] if (found >= 0).all() else labels
    columns = [result_column(column, headings, names) for _, column in table.items()]
    match_decimals(columns, columns[0]["name"], _BOUNDS)
    return {
        "heading": it.heading,
        "caption": it.caption,
        "columns": [*label_columns(labels, headings), *columns],
        "length": len(table),
        "total": len(it.table),
        "rows": found,
        "byUnit": by_unit,
    }


def chart(it: Chart, rows: Rows) -> Json:
    texts = {name: getattr(it, name) for name in ("name", "title", "caption", "family")}
    axes = {
        name: {**asdict(axis), "categories": list(axis.categories)}
        for name, axis in (("x", it.x), ("y", it.y))
    }
    return {**texts, **axes, "layers": [_layer(layer, rows) for layer in it.layers]}


def _layer(layer: Layer, rows: Rows) -> Json:
    parts = {"kind": type(layer).__name__.lower()}
    for name, value in ((each.name, getattr(layer, each.name)) for each in fields(layer)):
        if name in _COORDINATES and value is not None:
            values = np.atleast_1d(np.asarray(value, float))
            # Single precision halves the size, and is finer than any screen.
            everyday = not (np.abs(np.log10(np.abs(values[values != 0]))) > 30).any()
            value = np.ascontiguousarray(values, np.float32 if everyday else np.float64)
        elif name == "rows" and value is not None:
            value = rows.place[value]
        parts[name] = value
    return parts


def checks(it: Checks, rows: Rows, earlier: Decisions | None) -> Json:
    """`earlier` decisions came from a file. Other settled rows were `named` in the call."""
    records = it.findings.assign(row=rows.place[it.findings.index]).to_dict("records")
    decided = {} if earlier is None else earlier.by_row
    named = [
        {"row": row, "verdict": verdict}
        for verdict, mask in (("right", it.kept), ("wrong", it.excluded))
        for row in rows.place[mask].tolist()
        if row not in decided or not decided[row].verdict
    ]
    return {
        "findings": records,
        "doubts": list(zip(rows.place[it.doubts.index].tolist(), it.doubts, strict=True)),
        "earlier": [{"row": row, **asdict(decision)} for row, decision in decided.items()],
        "named": named,
        "unused": np.setdiff1d(np.arange(len(rows)), rows.place),
        "uniqueNames": rows.labels.is_unique,
    }
