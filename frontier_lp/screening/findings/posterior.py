"""Bayes' rule, for one record at a time: is it honest, or which slip would explain it?"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from frontier_lp.arrays import Bools, Floats
from frontier_lp.screening.findings.predictive import Predictive
from frontier_lp.screening.findings.slips import SLIPS, Shift, each_cell

ANOTHER_ROW = "another unit's row"
WHOLE_ROW_KINDS = [*(slip.kind for slip in SLIPS if slip.whole_row), ANOTHER_ROW]

_ANOTHER_ROW_RATE = 0.0003  # more would list units that really changed in several columns at once
# The chance of a real shock to one cell, by history and across units. More excuses more slips.
_SHOCK_RATE, _ODDITY_RATE = 0.003, 0.01
_SHOCK_STEP = 0.6  # its size in a history: the cell's scale, and this share of a large change
_ODDITY_SCALE = 1.5  # its size across units, in the cell's scale given the rest of its row
_FITS_NONE = 6.0  # squared standard deviations a column; less would disown unusual units
_WRONG_CELL = 4.0  # standard deviations; less would correct sound cells
# A quadrature rule over the likely sizes of a shift; more nodes change no listing.
_NODES = stdtrit(8, (np.arange(7) + 0.5) / 7)
_NODE_WIDTHS = np.diff(stdtrit(8, np.clip(np.arange(8) / 7, 0.02, 0.98)))


class Explanation(NamedTuple):
    """One way in which each row could be wrong: its log odds against honest, and its shift."""

    kind: str
    log_odds: Floats
    shift: Floats
    exact: bool  # undoing the shift gives the true figures, not an estimate of them
    favour: float = 1.0


@dataclass(frozen=True, eq=False)
class Evidence:
    """Some rows' `values`, with what their `own` histories and the units `across` predict."""

    values: Floats
    own: Predictive
    across: Predictive
    large_change: Floats

    @property
    def has_history(self) -> Bools:
        return np.asarray(self.own.observed.any(axis=1))

    def take(self, rows: np.ndarray) -> Evidence:
        own, across = self.own.take(rows), self.across.take(rows)
        return Evidence(self.values[rows], own, across, self.large_change)

    def if_history_helps(self, trusted: Bools) -> Evidence:
        """Without the histories, if they predict the `trusted` rows no better than others do."""
        known = trusted & self.has_history
        if not known.any() or np.median(self.log_foreign()[known]) < 0:
            return self
        own = replace(self.own, centre=np.nan * self.own.centre)
        return replace(self, own=own, across=replace(self.across, weights=np.ones(len(trusted))))

    def expected(self) -> Floats:
        """Each cell's value, given the rest of its row and its history if it has one."""
        logs = self.own.given_the_rest()
        return np.exp(np.where(np.isnan(logs), self.across.given_the_rest(), logs))

    def explanations(self, *, all_kinds: bool) -> Iterator[Explanation]:
        """Every slip in every cell, or only those that do not depend on units of measurement."""
        own, across, honest = self.own, self.across, self._log_honest()
        residuals = np.nan_to_num(np.where(own.observed, own.residuals, across.residuals))
        for slip in (each for each in SLIPS if all_kinds or each.scale_invariant):
            for shift in slip.shifts(self.values, residuals):
                log_factor, sizes = self._weigh(shift)
                log_odds = log_factor + np.log(slip.rate) - honest
                moved = sizes[:, None] * shift.direction * across.observed
                yield Explanation(
                    slip.kind, log_odds, moved, not callable(shift.sizes), slip.favour
                )
        log_odds = self.log_foreign() + np.log(_ANOTHER_ROW_RATE) - honest
        log_odds[~self.has_history] = -np.inf
        # A row that fits no unit at all is not another's: some of its cells are wrong.
        fits_none = across.distance > _FITS_NONE * (2 + across.observed.sum(axis=1))
        misses = np.nan_to_num(own.residuals)
        wrong = misses * (np.abs(misses) > _WRONG_CELL * own.scales)
        fits_none &= wrong.any(axis=1)
        yield Explanation(ANOTHER_ROW, np.where(fits_none, -np.inf, log_odds), misses, False)
        yield Explanation("several values", np.where(fits_none, log_odds, -np.inf), wrong, False)

    def log_odds(self) -> Floats:
        """That the row has any slip that does not depend on units of measurement."""
        each = [explanation.log_odds for explanation in self.explanations(all_kinds=False)]
        return np.asarray(np.logaddexp.reduce(each))

    def log_foreign(self) -> Floats:
        """The log of how much better the row fits any unit than its own; 0 without a history."""
        comparable = np.where(self.own.observed, self.across.logs, np.nan)
        return replace(self.across, logs=comparable).log_density() - self.own.log_density()

    def _log_honest(self) -> Floats:
        """An honest row may hold one real shock, which a multivariate t would spread over all."""
        total, own = np.zeros(len(self.values)), self.own
        shocks = np.hypot(own.scales, _SHOCK_STEP * self.large_change)
        scales = np.where(own.observed, shocks, _ODDITY_SCALE * self.across.conditional_scales())
        rates = np.where(own.observed, _SHOCK_RATE, _ODDITY_RATE)
        for cell, rate, scale in zip(each_cell(scales), rates.T, scales.T, strict=True):
            shock = Shift(cell, rate[:, None], partial(_laplace, scale[:, None]))
            total = np.logaddexp(total, self._weigh(shock)[0])
        return total

    def _weigh(self, shift: Shift) -> tuple[Floats, Floats]:
        """The log Bayes factor of the shift, and its likeliest size."""
        own, across = self.own.along(shift.direction), self.across.along(shift.direction)
        if callable(shift.sizes):
            best, scale = np.where(own.curvature > 0, own.conditional(), across.conditional())
            sizes = best[:, None] + scale[:, None] * _NODES
            shares = shift.shares * shift.sizes(sizes) * scale[:, None] * _NODE_WIDTHS
        else:
            sizes, shares = shift.sizes, shift.shares
        logs = own.log_ratio(sizes) + across.log_ratio(sizes) + np.log(shares + 1e-300)
        if not callable(shift.sizes):
            best = np.broadcast_to(sizes, logs.shape)[np.arange(len(logs)), logs.argmax(axis=1)]
        highest = logs.max(axis=1)
        total = highest + np.log(np.exp(logs - highest[:, None]).sum(axis=1))
        return np.where(across.curvature > 0, total, -np.inf), best


def _laplace(scale: Floats, sizes: Floats) -> Floats:
    return np.asarray(np.exp(-np.abs(sizes) / scale) / (2 * scale))
