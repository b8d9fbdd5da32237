"""What can be said of each record before any frontier is fitted.

A row can be suspect in five ways, and each keeps it from shaping the frontier:

- `slips.distrusted`: it probably holds a slip. It is gross if it is also well beyond the frontier.
- `far`: it is too far beyond the trend. It is gross unless the frontier clears it.
- `exceptional`: it is as far, but its unit's other periods bear that out. It is never gross.
- `far_inside`: its unit is absurdly far inside in most periods, as if it used other units.
- `second_technology`: it is in a large group that stands apart, on the outer side.
"""

from dataclasses import dataclass

import numpy as np

from frontier_lp.arrays import Bools, Floats, Ints
from frontier_lp.data.panel import MIN_UNITS
from frontier_lp.data.robust import group_medians
from frontier_lp.screening.findings.detect import Slips, detect
from frontier_lp.screening.noise import ROUNDING_LIMIT, distances
from frontier_lp.screening.records import Records
from frontier_lp.screening.trend import Trend, fit_trend
from frontier_lp.screening.two_technologies import second_technology

_ALSO_FAR = 0.7  # of the limit: another period this far out shows that a far one is no accident
_BORNE_OUT = 0.1  # so does a history that leaves a slip less likely than this
_ABSURD = 2.0  # times the inner limit; less would set aside units that are only very inefficient


@dataclass(frozen=True, eq=False)
class Suspects:
    """An entry for each row.

    `excess` and `shortfall` are its distance outward and inward from the trend, where 1 is as far
    as honest units get. The second technology lies `technology_gap` outward, in logs.
    """

    trend: Trend
    excess: Floats
    shortfall: Floats
    slips: Slips
    far: Bools
    exceptional: Bools
    far_inside: Bools
    second_technology: Bools
    technology_gap: float

    def aside(self, eligible: Bools, frontier_of_row: Ints, cleared: Bools) -> Bools:
        """The rows that may not shape a frontier."""
        suspect = (self.far | self.exceptional) & ~cleared
        suspect |= self.slips.distrusted | self.far_inside
        suspect |= self.second_technology & (self.technology_gap > 0)
        # Where nearly all of a period is suspect, it is the period that differs.
        left = np.bincount(frontier_of_row, eligible & ~suspect)[frontier_of_row]
        return ~eligible | (suspect & (left >= MIN_UNITS / 2))


def find_suspects(records: Records, side: int) -> Suspects:
    sample, panel, eligible = records.sample, records.panel, records.eligible
    trend = fit_trend(sample, panel, records.usable, eligible)
    least = ROUNDING_LIMIT * float(np.nanmedian(trend.rounding))
    second, gap = second_technology(side * trend.residuals, least, panel.unit, eligible)
    excess, shortfall = distances(trend, side, panel.unit, eligible & ~second)
    judged = eligible & ~records.kept & ~second

    # Only a history can tell a slip from membership of the other group.
    unverifiable = second & (panel.lengths == 1)
    curvature = np.zeros(records.values.shape)
    curvature[:, len(sample.x.names) :] = np.nan_to_num(trend.curvature)[:, None]
    slips = detect(
        records.values,
        panel,
        curvature,
        eligible=eligible & ~unverifiable,
        checked=records.checked | unverifiable,
        off_trend=judged & (np.fmax(excess, shortfall) > 1),
    )
    sound = judged & ~slips.distrusted
    exceptional = _exceptional(np.where(sound, excess, np.nan), slips, panel.unit)
    usual_shortfall = group_medians(np.where(sound, shortfall, np.nan), panel.unit)[panel.unit]
    far_inside = sound & (panel.lengths > 1) & (usual_shortfall > _ABSURD)
    far = judged & (excess > 1) & ~exceptional
    return Suspects(
        trend, excess, shortfall, slips, far, exceptional, far_inside, second & ~records.kept, gap
    )


def _exceptional(excess: Floats, slips: Slips, unit: Ints) -> Bools:
    """Far rows that a history bears out, and all the rows of a unit that is usually far."""
    far_again = np.bincount(unit, excess > _ALSO_FAR)[unit] > 1
    usually_far = far_again & (group_medians(excess, unit)[unit] > 1)
    in_line_with_history = slips.has_history & (slips.raw_probability < _BORNE_OUT)
    borne_out = (excess > 1) & (far_again | in_line_with_history)
    return np.asarray(borne_out | (usually_far & ~np.isnan(excess)))
