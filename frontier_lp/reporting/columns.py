"""Columns as the page's scripts read them: true values, and how many digits to show."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from frontier_lp.arrays import Floats
from frontier_lp.charts.chart import label_of
from frontier_lp.files.decisions import label_texts
from frontier_lp.wording.headings import in_words, meaning

type Json = dict[str, Any]

_PROBABILITIES = ("p", "p_value", "p_mixture", "probability", "probability_beyond")
_SCORES = ("order_m", "order_alpha", "stability")  # like efficiencies, these get three decimals
_COMPUTED_DIGITS = 10  # of our results; later ones are rounding, and would be half of the page
_TYPED_DIGITS = 13  # a column with more significant digits was computed, not typed
_SAMPLED = 2_000  # values, to judge that by


def label_columns(labels: pd.Index, headings: Mapping[str, str]) -> list[Json]:
    """A column for each level of the labels."""
    columns = []
    for number, name in enumerate(labels.names):
        level = labels.get_level_values(number)
        title = str(name or ("row" if labels.nlevels == 1 else "unit"))  # as `unit_name` has it
        whole = level.dtype.kind in "iu" and np.abs(level.to_numpy()).max(initial=0) < 1e15
        values = _numbers(level.to_numpy(float)) if whole else _texts(label_texts(level))
        about = headings.get(str(name)) or "Names the row."
        columns.append(
            {"name": str(name), "title": title, "about": about, "role": "label", **values}
        )
    return columns


def typed_column(column: pd.Series[Any], role: str, about: str) -> Json:
    """One of the user's own, with every digit that was typed."""
    values, name = _values(column), str(column.name)
    if "values" in values:
        sample = values["values"][:: len(column) // _SAMPLED + 1].tolist()
        computed = [float(f"{it:.{_TYPED_DIGITS}g}") != it for it in sample if it == it]
        if sum(computed) > len(computed) / 2:
            values["decimals"] = _decimals(values["values"])
    return {"name": name, "title": name, "about": about, "role": role, **values}


def result_column(column: pd.Series[Any], headings: Mapping[str, str], own: set[str]) -> Json:
    """One of ours, with the same decimals all the way down. `own` are the user's columns' names."""
    values, name = _values(column), label_of(column.name)
    if "values" in values:
        values["values"] = _significant(values["values"])
    if name in _PROBABILITIES and "values" in values:
        values |= {"decimals": 3, "probability": True}
    elif "values" in values:
        is_score = "efficiency" in name or name in _SCORES
        values["decimals"] = 3 if is_score else _decimals(values["values"])
    # A name of the user's keeps its underscores, even after a prefix of ours.
    ending = max((it for it in own if f"_{name}".endswith(f"_{it}")), key=len, default="")
    title = in_words(name.removesuffix(ending)) + ending
    about = meaning(name, headings) or (f"The figure for {name}." if ending == name else "")
    return {"name": name, "title": title, "about": about, "role": "result", **values}


def match_decimals(columns: list[Json], name: str, bounds: Sequence[str]) -> None:
    """Give the columns that bound another its decimals."""
    ours = {it["name"]: it for it in columns if it["role"] == "result" and "decimals" in it}
    for bound in bounds:
        if {name, bound} <= ours.keys():
            ours[bound]["decimals"] = ours[name]["decimals"]


def _values(column: pd.Series[Any]) -> Json:
    column = column.infer_objects()
    if column.dtype.kind in "iuf":
        return _numbers(column.to_numpy(float, na_value=np.nan))
    cells = column.astype(object).where(column.notna(), "").tolist()
    return _texts([cell if isinstance(cell, str) else _worded(cell) for cell in cells])


def _worded(cell: object) -> str:
    if isinstance(cell, bool | np.bool_):
        return "yes" if cell else "no"
    return "; ".join(map(label_of, cell)) if isinstance(cell, list) else label_of(cell)


def _numbers(values: Floats) -> Json:
    """JSON has no infinity, so the largest float stands for it."""
    return {"values": np.nan_to_num(np.ascontiguousarray(values), nan=np.nan)}


def _significant(values: Floats) -> Floats:
    with np.errstate(all="ignore"):
        factors = 10 ** (_COMPUTED_DIGITS - np.ceil(np.log10(np.abs(values))))
        exact = (factors >= 1) & (factors <= 1e22)  # the powers of ten that a float holds
        return np.where(exact, np.round(values * factors) / factors, values)


def _texts(cells: list[str]) -> Json:
    codes, levels = pd.factorize(np.array(cells, object))
    return {"codes": codes, "levels": levels.tolist()}


def _decimals(values: Floats) -> int:
    """Enough for three or four digits of a typical value, and none for whole numbers."""
    sizes = np.abs(values[(values != 0) & (np.abs(values) < 1e300)])
    if (sizes == sizes.round()).all():
        return 0
    typical = np.median(sizes)
    digits = 4 if typical >= 1 else 3
    return int(np.clip(digits - 1 - np.floor(np.log10(typical)), 0, 6))
