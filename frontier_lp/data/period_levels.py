"""What all the units' figures do from period to period, such as a change of currency."""

from collections.abc import Sequence

import numpy as np

from frontier_lp.arrays import Bools, Floats, Ints
from frontier_lp.data.panel import Panel
from frontier_lp.data.robust import centre_and_spread
from frontier_lp.data.sample import Sample
from frontier_lp.errors import DataError

LEAST_SCALE = 0.02  # of a change in logs, for columns that seldom change

_FEWEST_FOR_A_SHIFT = 4  # units; the usual change of fewer would be one unit's own
_CHANGE_OF_UNITS = 5  # most units seldom really change this many times over in one period
_BEYOND_GROWTH = 50  # nor this many times, even in decades


def period_levels(logs: Floats, panel: Panel) -> Floats:
    """The level of each row's period, by chaining the usual change since a unit's record before."""
    levels, period = np.zeros((panel.period.max() + 1, logs.shape[1])), panel.period
    order = np.lexsort([period, panel.unit])
    follows = np.diff(panel.unit[order]) == 0
    earlier, later = order[:-1][follows], order[1:][follows]
    for each in np.unique(period[later]):
        before, rows = earlier[period[later] == each], later[period[later] == each]
        changes = logs[rows] - logs[before] + levels[period[before]]
        enough = (~np.isnan(changes)).sum(axis=0) >= _FEWEST_FOR_A_SHIFT
        levels[each:] = np.where(enough, centre_and_spread(changes, LEAST_SCALE)[0], levels[each])
    return np.asarray(levels[period])


def require_poolable(sample: Sample, panel: Panel, frontier_of_row: Ints, included: Bools) -> None:
    """Refuse to pool periods between which a column's unit of measurement seems to change."""
    if len(np.unique(frontier_of_row)) < len(np.unique(panel.period)):
        values = np.hstack([sample.x.values, sample.y.values])
        require_like_levels(sample, panel, frontier_of_row, _levels(values, panel, included))


def require_like_levels(
    sample: Sample, panel: Panel, frontier_of_row: Ints, levels: Floats
) -> None:
    """The same, where the `period_levels` are known."""
    names = [*sample.x.names, *sample.y.names]
    if leap := _first_leap(names, panel, frontier_of_row, levels, _CHANGE_OF_UNITS):
        raise DataError(
            f"{leap}, and these periods would share a frontier. Put them in the same currency "
            "or unit, or analyse them apart."
        )


def require_one_currency(
    values: Floats, names: Sequence[str], panel: Panel, included: Bools
) -> None:
    """For models of change over time, whose periods may be decades apart."""
    levels = _levels(values, panel, included)
    if leap := _first_leap(names, panel, 0 * panel.period, levels, _BEYOND_GROWTH):
        raise DataError(f"{leap}. Put all the periods in the same currency or unit.")


def _levels(values: Floats, panel: Panel, included: Bools) -> Floats:
    return period_levels(np.log(np.where((values > 0) & included[:, None], values, np.nan)), panel)


def _first_leap(
    names: Sequence[str], panel: Panel, frontier_of_row: Ints, levels: Floats, factor: float
) -> str:
    """In words, a change by over `factor` between two periods of one frontier; else nothing."""
    periods, rows = np.unique(panel.period, return_index=True)
    pooled = np.diff(frontier_of_row[rows]) == 0
    changes = np.diff(levels[rows], axis=0) * pooled[:, None]
    for place, column in np.argwhere(np.abs(changes) > np.log(factor)).tolist():
        before, after = panel.periods[periods[place : place + 2]]
        return (
            f"In most units, '{names[column]}' changes by a factor of "
            f"{np.exp(abs(changes[place, column])):,.0f} from {before} to {after}"
        )
    return ""
