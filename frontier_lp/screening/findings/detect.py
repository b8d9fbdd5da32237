"""Find the suspect records: weigh each against the trusted ones, distrust the odd, and repeat."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from frontier_lp.arrays import Bools, Floats, Ints
from frontier_lp.data.panel import Panel
from frontier_lp.data.robust import resolution
from frontier_lp.screening.findings.copies import copied_rows
from frontier_lp.screening.findings.cross_section import from_other_units
from frontier_lp.screening.findings.history import History
from frontier_lp.screening.findings.posterior import ANOTHER_ROW, Evidence
from frontier_lp.screening.findings.signs import not_positive

LISTED = 0.5  # before calibration, for a record to be a finding; less finds more, and more in vain

# Each column's scale covers this quantile of the trusted rows. At first the slips are among them.
_FIRST_TAIL, _TAIL = 0.95, 0.985
_MOST_ROUNDS = 5  # each can expose one more slip in a row of them, and costs as much as the first
_FEWEST_ALIKE = 5  # findings with one value; fewer can share it by chance
_SURE_COPY = 0.9  # below this, it is unclear which of two identical rows to set aside
_MIRRORED = 2.5  # a negative value within this factor of the expected size has only its sign wrong
_ORDINARY = 5.0  # a row this near its predictions, in squared standard deviations, holds no slip


@dataclass(frozen=True, eq=False)
class Slips:
    """For each row: the `raw_probability` of a slip, and the likeliest one's `kind` and `cells`.

    `expected` and `suggested` differ from the values in those cells alone. `distrusted` rows are
    probably wrong by evidence that does not depend on units of measurement. `period_levels` are
    the logs that each row's period shares.
    """

    raw_probability: Floats
    distrusted: Bools
    has_history: Bools
    kind: NDArray[np.object_]
    cells: Bools
    expected: Floats
    suggested: Floats
    period_levels: Floats

    @property
    def corrections(self) -> Floats:
        """The suggestions, or NaN for a row that is probably right."""
        return np.where(self.raw_probability[:, None] >= LISTED, self.suggested, np.nan)


def detect(
    values: Floats,
    panel: Panel,
    curvature: Floats,
    *,
    eligible: Bools,
    checked: Bools,
    off_trend: Bools,
) -> Slips:
    """`curvature` is the trend's, in each cell. Only `eligible` rows can be evidence for others.

    The `checked` ones among them always are. `off_trend` rows get an explanation in any case.
    Without a history they start out distrusted, or many alike would hide each other.
    """
    logs = np.log(np.where(values > 0, values, np.nan))
    rounding = resolution(values) / 2
    history = History(logs, rounding, panel)
    trusted = eligible & (checked | ~(history.spikes() | (off_trend & (panel.lengths == 1))))
    for number in range(_MOST_ROUNDS):
        tail = _TAIL if number else _FIRST_TAIL
        # A unit's level is one draw from the cross-section, however many periods repeat it.
        weights = 1 / (1 + np.bincount(panel.unit, trusted)[panel.unit] - trusted)
        across = from_other_units(
            logs, history.shifts + curvature, rounding, weights, trusted, tail
        )
        evidence = Evidence(values, history.predictive(trusted, tail), across, history.large_change)
        evidence = evidence.if_history_helps(trusted)
        distance = np.where(evidence.has_history, evidence.own.distance, across.distance)
        odd = np.flatnonzero(((distance > _ORDINARY) | off_trend) & ~checked)
        log_odds = np.full(len(values), -np.inf)
        log_odds[odd] = evidence.take(odd).log_odds()
        # A slip makes its neighbours look odd too, though less odd than itself.
        worst = ~trusted | history.local_maxima(np.where(trusted, log_odds, -np.inf))
        previous, trusted = trusted, eligible & ~(worst & (expit(log_odds) >= LISTED))
        if not number:
            trusted &= checked | ~history.across_a_leap(across.distance)
        elif (trusted == previous).all():
            break

    found = Slips(
        raw_probability=np.zeros(len(values)),
        distrusted=eligible & ~trusted,
        has_history=evidence.has_history,
        kind=np.full(len(values), "", object),
        cells=np.zeros(values.shape, np.bool_),
        expected=values.copy(),
        suggested=values.copy(),
        period_levels=history.shifts,
    )
    _explain(found, odd, evidence.take(odd))
    # A neighbour that the last round left undecided stays just under the line.
    found.raw_probability[~worst] = found.raw_probability[~worst].clip(max=np.nextafter(LISTED, 0))
    _add_copies(found, evidence, copied_rows(values, panel.unit, evidence.log_foreign()) * ~checked)
    _add_signs(found, evidence, not_positive(evidence, panel.unit) * ~checked[:, None], eligible)
    _name_placeholders(found, values)
    # An estimate of a count is a count.
    counts = (np.nan_to_num(values) % 1 == 0).all(axis=0)
    found.suggested[:, counts] = np.where(
        found.suggested >= 1, found.suggested.round(), found.suggested
    )[:, counts]
    return found


def _explain(found: Slips, rows: Ints, evidence: Evidence) -> None:
    """Choose the likeliest cells, counting every kind of slip in them, and then the kind."""
    explanations = list(evidence.explanations(all_kinds=True))
    log_odds = np.array([each.log_odds for each in explanations])
    total = np.logaddexp.reduce(log_odds)
    shares = np.exp(log_odds - np.where(total > -np.inf, total, 0))
    bits = 1 << np.arange(evidence.values.shape[1])
    cells = np.array([(each.shift != 0) @ bits for each in explanations])
    pooled = np.array([(shares * (cells == each)).sum(axis=0) for each in cells])
    favour = np.array([[each.favour] for each in explanations])
    chosen = np.where(pooled >= pooled.max(axis=0) - 1e-12, shares * favour, -1).argmax(axis=0)

    found.raw_probability[rows], predicted = expit(total), evidence.expected()
    for number, explanation in enumerate(explanations):
        mine = chosen == number
        shifted, values = explanation.shift[mine] != 0, evidence.values[mine]
        undone = values * np.exp(-explanation.shift[mine])
        expected = np.where(shifted & (shifted.sum(axis=1) == 1)[:, None], predicted[mine], undone)
        _record(found, rows[mine], explanation.kind, shifted, expected)
        if explanation.exact:
            found.suggested[rows[mine]] = np.where(shifted, _rounded(undone, 12), values)


def _add_copies(found: Slips, evidence: Evidence, probability: Floats) -> None:
    """An exact copy explains a row better than any slip that is about as likely."""
    likeliest = probability.round(2) >= found.raw_probability.round(2)
    rows = np.flatnonzero((probability >= LISTED) & likeliest)
    found.raw_probability[rows] = np.maximum(probability, found.raw_probability)[rows]
    found.distrusted[rows] |= evidence.has_history[rows] & (probability[rows] > _SURE_COPY)
    cells = np.ones(evidence.values[rows].shape, np.bool_)
    _record(found, rows, ANOTHER_ROW, cells, np.exp(evidence.own.centre[rows]))


def _add_signs(found: Slips, evidence: Evidence, probability: Floats, eligible: Bools) -> None:
    """A zero or negative cell that bars its row from the fit explains it, however common."""
    highest = probability.max(axis=1)
    rows = np.flatnonzero((highest > found.raw_probability) | ((highest > 0) & ~eligible))
    found.raw_probability[rows] = highest[rows]
    found.distrusted[rows] |= highest[rows] >= LISTED
    values, cells = evidence.values[rows], probability[rows] > highest[rows, None] / 2
    expected = np.where(cells, evidence.take(rows).expected(), values)
    _record(found, rows, "zero", cells, expected)
    negative = cells & (values < 0)
    # A code such as -999, or a real loss, is not the right figure with a wrong sign.
    mirrored = negative & (-values > expected / _MIRRORED) & (-values < _MIRRORED * expected)
    found.kind[rows[negative.any(axis=1)]] = "negative value"
    found.kind[rows[mirrored.any(axis=1)]] = "wrong sign"
    found.suggested[rows] = np.where(mirrored, -values, found.suggested[rows])


def _name_placeholders(found: Slips, values: Floats) -> None:
    """One odd value in many records, such as 1 or 9999, is a code and no slip of the finger."""
    listed = (found.raw_probability >= LISTED) & (found.cells.sum(axis=1) == 1)
    for cells, column in zip(found.cells.T, values.T, strict=True):
        rows = np.flatnonzero(listed & cells & (column > 0))
        _, which, counts = np.unique(column[rows], return_inverse=True, return_counts=True)
        extreme = np.isin(
            column[rows], [np.nanmin(column[column > 0], initial=np.inf), np.nanmax(column)]
        )
        rows = rows[(counts[which] >= _FEWEST_ALIKE) & extreme]
        found.kind[rows], found.suggested[rows] = "placeholder", np.nan


def _record(found: Slips, rows: Ints, kind: str, cells: Bools, expected: Floats) -> None:
    found.kind[rows], found.cells[rows], found.expected[rows] = kind, cells, expected
    found.suggested[rows] = np.where(cells, _rounded(expected, 3), expected)


def _rounded(values: Floats, digits: int) -> Floats:
    """To so many significant digits, as the nearest float to that decimal."""
    return np.array([float(f"{it:.{digits}g}") for it in values.flat]).reshape(values.shape)
