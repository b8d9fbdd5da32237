"""Small statistics that wrong records cannot move. NaN is a missing value in all."""

import numpy as np

from frontier_lp.arrays import Floats, Ints

MEDIAN_TO_SIGMA = 1 / 0.6745  # for the absolute value of a centred normal variable


def group_medians(values: Floats, groups: Ints, count: int = 0) -> Floats:
    """The median of each group, for at least `count` groups; NaN for one with no value."""
    known = ~np.isnan(values)
    sizes = np.bincount(groups[known], minlength=max(count, int(groups.max(initial=0)) + 1))
    ordered = np.append(values[known][np.lexsort([values[known], groups[known]])], np.nan)
    starts = sizes.cumsum() - sizes
    middle = ordered[starts + np.maximum(sizes - 1, 0) // 2] + ordered[starts + sizes // 2]
    return np.where(sizes > 0, middle / 2, np.nan)


def resolution(values: Floats) -> Floats:
    """The finest step in each column: 1 for counts, and next to nothing for measurements."""
    steps = np.diff(np.sort(np.vstack([np.abs(values), np.zeros(values.shape[1])]), axis=0), axis=0)
    distinct = steps > 1e-6 * np.sort(np.abs(values), axis=0)
    finest = np.where(distinct, steps, np.inf).min(axis=0)
    # One or two distinct values say nothing of the steps between them.
    return np.where(distinct.sum(axis=0) > 2, finest, 0.0)


def column_quantiles(values: Floats, level: float) -> Floats:
    """NaN for a column with no value."""
    ordered = np.sort(np.vstack([values, np.full(values.shape[1], np.nan)]), axis=0)
    places = level * np.maximum((~np.isnan(values)).sum(axis=0) - 1, 0)
    lower, upper = np.take_along_axis(
        ordered, np.array([np.floor(places), np.ceil(places)], np.int64), 0
    )
    return np.asarray(lower + (upper - lower) * (places % 1))


def column_medians(values: Floats) -> Floats:
    return column_quantiles(values, 0.5)


def centre_and_spread(values: Floats, least: float) -> tuple[Floats, Floats]:
    """The mean of the rows that are near the medians, and each column's spread, at `least` that.

    A median suits each column alone, but only a mean lies on a plane that the rows share.
    """
    medians = column_medians(values)
    deviations = values - medians
    spreads = np.fmax(column_medians(np.abs(deviations)) * MEDIAN_TO_SIGMA, least)
    near = deviations[~(np.abs(deviations) > 4 * spreads).any(axis=1)]
    counts = np.maximum((~np.isnan(near)).sum(axis=0), 1)
    return medians + np.nansum(near, axis=0) / counts, spreads
