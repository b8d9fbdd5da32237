"""Whether a large group of units stands apart from the rest, as under another technology."""

import numpy as np

from frontier_lp.arrays import Bools, Floats, Ints
from frontier_lp.data.robust import group_medians

# Lowering any of these finds fainter groups, and mistakes more long tails for one.
_LEAST_SHARE, _FEWEST_UNITS = 0.08, 8
_LEAST_RATIO = 1.4
_LEAST_SEPARATION = 3.2  # standard deviations
# The dip between the groups, in standard errors. Inefficiency gives the inner side a long tail.
_OUTER_DIP, _INNER_DIP = 0.5, 2.5

_NEAR_A_POWER = 0.25  # in logs: a group this near a power of ten has just used other units
_STRAY_DENSITY = 0.005  # of slips, which belong to neither group
_MOST_POINTS, _ROUNDS = 500, 25  # of the EM algorithm; more change no decision


def second_technology(
    outward: Floats, least: float, unit: Ints, rows: Bools
) -> tuple[Bools, float]:
    """The rows of the smaller group, and its distance outward in logs; no rows if there is none.

    Groups under `least` apart are an effect of rounding.
    """
    by_unit = group_medians(np.where(rows, outward, np.nan), unit)
    known = np.sort(by_unit[~np.isnan(by_unit)])
    points = known[:: 1 + len(known) // _MOST_POINTS]
    for start in (0.93, 0.07) if len(known) >= 2 * _FEWEST_UNITS else ():
        means, spread, shares = _mixture(points, np.quantile(points, [0.5, start]))
        main, minor = means[np.argsort(-shares)]
        offset, decades = minor - main, abs(minor - main) / np.log(10)
        # The lowest point between unequal groups is nearer to the smaller.
        valley = (main + minor) / 2 + spread**2 * np.log(shares.max() / shares.min()) / (
            offset or 1
        )
        at_peak, in_valley = ((np.abs(known - at) < 0.75 * spread).sum() for at in (minor, valley))
        dip = (at_peak - in_valley) / np.sqrt(at_peak + in_valley + 1)
        if (
            shares.min() >= max(_LEAST_SHARE, _FEWEST_UNITS / len(known))
            and abs(offset) >= max(np.log(_LEAST_RATIO), least, _LEAST_SEPARATION * spread)
            and dip >= (_OUTER_DIP if offset > 0 else _INNER_DIP)
            and abs(decades - max(round(decades), 1)) * np.log(10) > _NEAR_A_POWER
        ):
            members = ((by_unit - valley) * offset > 0) & (np.abs(by_unit - minor) < 4 * spread)
            return members[unit] & rows, float(offset)
    return np.zeros(len(outward), np.bool_), 0.0


def _mixture(points: Floats, means: Floats) -> tuple[Floats, float, Floats]:
    """Two normal distributions with one spread, by the EM algorithm."""
    shares, spread = np.array([0.8, 0.2]), max(abs(means[1] - means[0]) / 3, 0.02)
    for _ in range(_ROUNDS):
        gaps = points[:, None] - means
        densities = shares * np.exp(-0.5 * (gaps / spread) ** 2) / (spread * np.sqrt(2 * np.pi))
        members = densities / (densities.sum(axis=1, keepdims=True) + _STRAY_DENSITY) + 1e-12
        shares, means = members.mean(axis=0), points @ members / members.sum(axis=0)
        spread = max(float(np.sqrt((members * gaps**2).sum() / members.sum())), 0.02)
    return means, spread, shares
