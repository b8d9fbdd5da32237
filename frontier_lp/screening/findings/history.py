"""What a record should look like, judged from the same unit's other periods."""

import numpy as np

from frontier_lp.arrays import Bools, Floats
from frontier_lp.data.panel import Panel
from frontier_lp.data.period_levels import LEAST_SCALE, period_levels
from frontier_lp.data.robust import column_medians, column_quantiles
from frontier_lp.screening.findings.predictive import Predictive, fit_predictive

# A wider scale, from any of these, lists fewer real changes and misses more small slips.
_FREEDOM = 12.0
_AT_AN_END = 1.4  # the factor on the scale where all the neighbours are on one side
_END_STEP = 0.42  # of a large lasting change, added there: one could be starting or ending
_GAP_POWER = 0.3  # the scale grows with this power of the distance to the nearest neighbour
_JUMP_SHARE = 0.25  # of a jump between the two neighbours

_NEIGHBOURS = 3  # trusted periods on each side; more average out noise, and follow trends less
_PRIOR_CHANGES = 3.0  # a unit's own volatility outweighs the usual one after this many changes
_SPIKE = np.log(3)  # rows this far from their running median start out distrusted
_LEAP = np.log(50)  # a smaller lasting step could be real
_MUCH_ODDER = 25.0  # in squared standard deviations; less would catch erratic columns


class History:
    """A panel's logs in order of unit and period, with each period's common change taken out."""

    def __init__(self, logs: Floats, rounding: Floats, panel: Panel) -> None:
        self._order = np.lexsort([panel.period, panel.unit])
        self._rank, self._rounding = np.argsort(self._order), rounding
        self._unit, self._period = panel.unit[self._order], panel.period[self._order]
        self._follows = np.diff(self._unit) == 0
        self._shifts = period_levels(logs, panel)[self._order]
        self._logs = logs[self._order] - self._shifts
        self._smoothed = self._running_median()
        changes = np.abs(np.diff(self._smoothed, axis=0))[self._follows]
        # How far each column really moves at times. Staff or land can stand still for years.
        self.large_change = np.nan_to_num(column_quantiles(changes, 0.97))

    @property
    def shifts(self) -> Floats:
        """The common level of each row's period."""
        return self._shifts[self._rank]

    def spikes(self) -> Bools:
        """Rows far from their running median."""
        return np.asarray((np.abs(self._logs - self._smoothed) > _SPIKE).any(axis=1)[self._rank])

    def across_a_leap(self, oddness: Floats) -> Bools:
        """Odd rows that a leap of fiftyfold or more parts from their unit's least odd row.

        Such a step is a change of units, however long it lasts.
        """
        oddness, firsts = oddness[self._order], np.flatnonzero(np.r_[True, ~self._follows])
        leaps = (np.abs(np.diff(self._logs, axis=0)) > _LEAP) & self._follows[:, None]
        leapt = np.logical_or.reduceat(np.vstack([leaps, leaps[:0].any(axis=0)]), firsts)[
            self._unit
        ]
        plainest = np.lexsort([oddness, self._unit])[firsts][self._unit]
        parted = (leapt & (np.abs(self._logs - self._logs[plainest]) > _LEAP)).any(axis=1)
        return np.asarray((parted & (oddness > oddness[plainest] + _MUCH_ODDER))[self._rank])

    def local_maxima(self, values: Floats) -> Bools:
        """Rows whose value is no less than in the unit's adjacent records."""
        earlier, later = values[self._order[:-1]], values[self._order[1:]]
        falls, rises = self._follows & (later < earlier), self._follows & (later > earlier)
        return np.asarray(~(np.r_[False, falls] | np.r_[rises, False])[self._rank])

    def predictive(self, trusted: Bools, tail: float) -> Predictive:
        """Each row, given its unit's other `trusted` rows."""
        trusted = trusted[self._order]
        usable = trusted[:, None] & ~np.isnan(self._logs)
        before, since = self._neighbours(usable, -1, _NEIGHBOURS)
        after, until = self._neighbours(usable, 1, _NEIGHBOURS)
        centre = self._interpolate(
            np.stack([before, after]), np.stack([since[0], until[0]]), usable
        )

        at_an_end = np.isnan(before[0] + after[0])
        scales = self._volatility(usable, before[0], after[0], centre)
        scales *= np.where(at_an_end, _AT_AN_END, 1)
        scales *= np.nan_to_num(np.fmin(since[0], until[0]), nan=1) ** _GAP_POWER
        typical = column_medians(np.abs((self._logs - centre) / scales)[trusted])
        scales *= np.maximum(np.nan_to_num(typical, nan=1), 0.2) / 0.74
        logs, centre = self._logs + self._shifts, centre + self._shifts
        rounding = np.nan_to_num(self._rounding / np.exp(centre))
        ends = at_an_end * _END_STEP * self.large_change
        scales = np.sqrt(scales**2 + LEAST_SCALE**2 + rounding**2 + ends**2)
        # Where the neighbours disagree, the row may belong with either: a lasting step is no slip.
        jump = np.maximum(np.nan_to_num(np.abs(after[0] - before[0])) - 2 * scales, 0)
        scales = np.hypot(scales, _JUMP_SHARE * jump)
        fit = fit_predictive(logs, centre, scales, np.ones(len(logs)), trusted, _FREEDOM, tail)
        return fit.take(self._rank)

    def _running_median(self) -> Floats:
        """Of five periods, or fewer near an end. It keeps a lasting step, but not a slip or two."""
        before, after = (self._neighbours(~np.isnan(self._logs), side, 2)[0] for side in (-1, 1))
        paired = ~np.isnan(before + after)
        window = [self._logs, *np.where(paired, before, -np.inf), *np.where(paired, after, np.inf)]
        return np.where(np.isnan(self._logs), np.nan, np.sort(window, axis=0)[2])

    def _neighbours(self, usable: Bools, side: int, count: int) -> tuple[Floats, Floats]:
        """The unit's nearest usable values on one `side`, nearest first, and their distances."""
        rows, columns = np.arange(len(usable))[:, None], np.arange(usable.shape[1])
        flip = slice(None, None, -side)
        logs, unit, period = self._logs[flip], self._unit[flip], self._period[flip]
        latest = np.maximum.accumulate(np.where(usable[flip], rows, -1), axis=0)
        previous = np.vstack([np.full(len(columns), -1), latest[:-1]])
        previous[unit[previous] != unit[:, None]] = -1
        found = [previous]
        for _ in range(count - 1):
            found.append(np.where(found[-1] < 0, -1, previous[found[-1], columns]))
        places = np.array(found)
        values = np.where(places < 0, np.nan, logs[places, columns])
        distances = np.where(places < 0, np.nan, np.abs(period[places] - period[:, None]))
        return values[:, flip], distances[:, flip]

    def _interpolate(self, values: Floats, distances: Floats, usable: Bools) -> Floats:
        """The line between the nearest two, moved towards the mean of all the neighbours.

        A regression in each column says how far: all the way if it is noisy, none if it is smooth.
        """
        present, values = ~np.isnan(values), np.nan_to_num(values)
        nearness = np.nan_to_num(1 / distances)
        with np.errstate(invalid="ignore"):
            line = (nearness * values[:, 0]).sum(axis=0) / nearness.sum(axis=0)
            to_mean = np.nan_to_num(values.sum(axis=(0, 1)) / present.sum(axis=(0, 1)) - line)
        misses, between = np.where(usable, self._logs - line, np.nan), present[:, 0].all(axis=0)
        cap = np.nan_to_num(column_quantiles(np.abs(misses), 0.95))
        for cells in (between, ~between):
            known = cells & ~np.isnan(misses)
            products = (known * to_mean * np.nan_to_num(misses).clip(-cap, cap)).sum(axis=0)
            shares = products / ((known * to_mean**2).sum(axis=0) + cap**2 + 1e-9)
            line += cells * to_mean * shares.clip(-0.5, 1)
        return np.asarray(line)

    def _volatility(self, usable: Bools, before: Floats, after: Floats, levels: Floats) -> Floats:
        """The mean size of the unit's changes in each column, less those into and out of the row.

        A short history leans on what is usual for the column at that level, and for the unit.
        """
        into, out_of = (np.where(usable, np.abs(self._logs - it), np.nan) for it in (before, after))
        across = np.where(usable, np.nan, np.abs(after - before))
        firsts = np.flatnonzero(np.r_[True, ~self._follows])
        totals = np.add.reduceat(np.nan_to_num(into), firsts)[self._unit]
        counts = np.add.reduceat(1.0 * ~np.isnan(into), firsts)[self._unit]
        for own in (into, out_of, across):
            totals, counts = np.maximum(totals - np.nan_to_num(own), 0), counts - ~np.isnan(own)

        usual = np.column_stack([_by_level(*pair) for pair in zip(into.T, levels.T, strict=True)])
        # One erratic column must not make the unit look erratic in all.
        ratios, prior = np.minimum(totals / usual, 3 * counts), 4 * _PRIOR_CHANGES
        of_unit = (ratios.sum(axis=1) + prior) / (counts.sum(axis=1) + prior)
        usual *= of_unit[:, None]
        return np.asarray((totals + _PRIOR_CHANGES * usual) / (counts + _PRIOR_CHANGES))


def _by_level(changes: Floats, levels: Floats) -> Floats:
    """The usual size of a change, as a power of the level: small figures tend to jump more."""
    known = ~np.isnan(changes + levels)
    if known.sum() < 3:
        return np.full(len(changes), 0.2)
    sizes = np.minimum(changes[known], np.quantile(changes[known], 0.95)) + LEAST_SCALE / 4
    levels = np.clip(levels, *np.quantile(levels[known], [0.02, 0.98]))
    centred = np.nan_to_num(levels - levels[known].mean())
    slope = centred[known] @ np.log(sizes + sizes.mean() / 4) / (np.sum(centred[known] ** 2) + 20)
    factors = np.exp(1.3 * slope * centred)  # the offset under the log flattens the slope
    return np.asarray(factors * np.mean(sizes / factors[known]))
