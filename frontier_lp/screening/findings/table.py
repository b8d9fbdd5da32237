"""The findings as tables, most urgent first."""

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from frontier_lp.arrays import Floats, Ints
from frontier_lp.screening.findings.detect import LISTED, Slips
from frontier_lp.screening.findings.posterior import ANOTHER_ROW, WHOLE_ROW_KINDS
from frontier_lp.screening.records import Records

_LEAST_IMPACT = 0.01  # a wrong cell is worth mending even if it moves no score
_TEMPERING = 0.7  # of the log odds, set by slips planted in real panels; 1 would be overconfident


def most_urgent_first(probability: Floats, impact: Floats) -> Ints:
    """By probability times impact. Rows that are listed though unlikely to be wrong come last."""
    urgency = (probability * (impact + _LEAST_IMPACT)).round(9)
    return np.lexsort([-urgency, probability < _calibrated(np.array(LISTED)) - 1e-9])


def findings_table(records: Records, slips: Slips, rows: Ints, impact: Floats) -> pd.DataFrame:
    """A line for each of `rows`, about the cell that is furthest off. Its index is the row."""
    names = np.array([*records.sample.x.names, *records.sample.y.names], object)
    observed, suggested, cells = records.values[rows], slips.corrections[rows], slips.cells[rows]
    with np.errstate(divide="ignore", invalid="ignore"):
        factors = observed / suggested
        off = np.nan_to_num(np.abs(np.log(observed / slips.expected[rows])), nan=np.inf)
    worst = np.arange(len(rows)), np.where(cells, off, -1).argmax(axis=1)
    kinds, probability = slips.kind[rows], _calibrated(slips.raw_probability[rows])
    one_cell = ~np.isin(kinds, WHOLE_ROW_KINDS)
    cells = cells & one_cell[:, None]
    cells[worst] = False
    table = {
        "column": np.where(one_cell, names[worst[1]], np.array(None)),
        "observed": np.where(one_cell, observed[worst], np.nan),
        "expected": np.where(one_cell, slips.expected[rows][worst], np.nan),
        "suggested": np.where(one_cell, suggested[worst], np.nan),
        "probability": probability,
        "kind": kinds,
        "impact": impact,
        "factor": np.where(kinds == ANOTHER_ROW, np.nan, factors[worst]),
        "other_columns": [", ".join(names[others]) for others in cells],
    }
    return pd.DataFrame(table, rows).iloc[most_urgent_first(probability, impact)]


def _calibrated(probability: Floats) -> Floats:
    """Real data have longer tails than the model, whose even odds prove to be one in three."""
    return np.asarray(expit(_TEMPERING * logit(probability) - np.log(2)))
