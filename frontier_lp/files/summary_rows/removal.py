"""From a table's cells to the rows to leave out, and what to tell the user about them."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from frontier_lp.arrays import Bools, Floats, Ints
from frontier_lp.errors import DataError
from frontier_lp.files.summary_rows.evidence import Figures
from frontier_lp.files.summary_rows.labels import AVERAGE, Hints, hints_of
from frontier_lp.files.summary_rows.search import find_summaries
from frontier_lp.wording.text import Paragraph, counted, first_of, option

# How many columns of each sort are looked at. More would add time, and hardly any evidence.
_MOST_FIGURES, _MOST_LABELS, _MOST_KEYS = 12, 4, 3
_LARGEST = 1e100  # its square still fits in a float
_STALE_SHARE = 0.6  # of the true sum; a smaller row called Total is taken for a large firm
_ROWS_SAMPLED = 2_000  # a column without repeats among so many rows groups nothing


def summary_rows(
    cells: Mapping[str, Sequence[str]],
    values: Mapping[str, Floats],
    used: Sequence[str],
    labels: Sequence[str],
    row_numbers: Sequence[int],
) -> tuple[Bools, list[Paragraph]]:
    """Which rows are totals or averages, and the remarks on them. Raise if a row may be either.

    `values` holds the numeric columns. The model takes those `used`, and names rows by `labels`.
    """
    numeric = list(dict.fromkeys([*used, *values]))[:_MOST_FIGURES]
    if not numeric:
        return np.zeros(len(row_numbers), np.bool_), []
    matrix = np.column_stack([values[name] for name in numeric])
    matrix[np.abs(matrix) > _LARGEST] = np.nan
    figures = Figures(matrix, np.array([name in (used or numeric) for name in numeric]))
    # Numbered ids and years stand first, and a summary row leaves them blank.
    leading = [name for name in list(cells)[:2] if name not in used and _whole(values.get(name))]
    texts = list(dict.fromkeys([*labels, *(name for name in cells if name not in values)]))
    naming = list(dict.fromkeys([*texts[:_MOST_LABELS], *leading]))
    hints = hints_of([cells[name] for name in naming], len(row_numbers))
    if not used and not texts:  # the first column may be a measurement as well as an id
        hints.serial[:] = False
    others = [name for name in values if name not in used and _whole(values[name])]
    keys = _keys([cells[name] for name in [*texts, *others]])
    summaries = find_summaries(figures, hints, keys)

    def described(row: int) -> str:
        label = " ".join(" ".join(cells[name][row] for name in (texts or naming)[:2]).split())
        return f"row {row_numbers[row]}" + (f" ({label[:60]})" if label else "")

    for row in _ambiguous(figures, hints, summaries.found, [cells[name] for name in naming]):
        raise DataError(
            f"The label of {described(row)} suggests a total or an average, but its figures are "
            "not those of the other rows. Delete it if it is one. If it is a unit, "
            f"pass {option('all_rows', True)}."
        )
    remarks = []
    if rows := np.flatnonzero(summaries.found).tolist():
        text = f"Left out as totals or averages of other rows, {counted(len(rows), 'row')}"
        text += f" ({option('all_rows', True)} keeps every row):"
        remarks.append(Paragraph(text, first_of([described(row) for row in rows])))
    if rows := np.flatnonzero(summaries.doubtful).tolist():
        text = "Kept as units, though they equal a sum or an average of other rows:"
        remarks.append(Paragraph(text, first_of([described(row) for row in rows])))
    return summaries.found, remarks


def _whole(values: Floats | None) -> bool:
    return values is not None and not (values.round() != values)[~np.isnan(values)].any()


def _keys(columns: Sequence[Sequence[str]]) -> list[Ints]:
    """The first columns that part the rows into groups, as codes."""
    keys: list[Ints] = []
    for cells in columns:
        sample = [*cells[: _ROWS_SAMPLED // 2], *cells[_ROWS_SAMPLED // 2 :][-_ROWS_SAMPLED // 2 :]]
        if len(keys) < _MOST_KEYS and 1 < len(set(sample)) <= len(sample) / 2:
            keys.append(pd.factorize(np.array(cells, object))[0])
    return keys


def _ambiguous(
    figures: Figures, hints: Hints, found: Bools, labels: Sequence[Sequence[str]]
) -> list[int]:
    """Rows called a total or an average that look like one, though of other data than these."""
    units = np.flatnonzero(~found & ~hints.worded)
    suspects = np.flatnonzero(~found & hints.worded)
    if len(units) < 3 or not len(suspects):
        return []
    others = pd.DataFrame(figures.values[units][:, figures.used])
    low, high, total = (each.to_numpy() for each in (others.min(), others.max(), others.sum()))
    own = figures.values[suspects][:, figures.used]
    # Beside k subtotals, one more would hold about a (k + 1)th of the whole.
    giant = (own > high) & (own >= _STALE_SHARE * total / (found.sum() + 1))
    placed = (suspects < units[0]) | (suspects > units[-1]) | (found.sum() > 1)
    central = ((own > low) & (own < high)).all(axis=1) & placed
    return [
        *suspects[(giant | np.isnan(own)).all(axis=1) & giant.any(axis=1) & placed].tolist(),
        *(
            row
            for row in suspects[central].tolist()
            if any(AVERAGE.search(cells[row].casefold()) for cells in labels)
        ),
    ]
