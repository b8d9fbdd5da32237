"""What a record should look like, judged from the other units."""

import numpy as np

from frontier_lp.arrays import Bools, Floats
from frontier_lp.data.robust import centre_and_spread
from frontier_lp.screening.findings.predictive import Predictive, fit_predictive

_FREEDOM = 7.0  # fewer degrees excuse more unusual units, and more slips
_LEAST_SCALE = 0.1  # in logs: a column that hardly varies would make any other value look wrong


def from_other_units(
    logs: Floats, offsets: Floats, rounding: Floats, weights: Floats, trusted: Bools, tail: float
) -> Predictive:
    """`offsets` are the known parts of the `logs`: period effects, and the trend's curvature."""
    centre, spreads = centre_and_spread((logs - offsets)[trusted], _LEAST_SCALE)
    centre = centre + offsets
    # Small counts vary by whole steps, as Poisson counts do.
    scales = np.hypot(spreads, np.nan_to_num(2 * rounding / np.exp(centre)))
    return fit_predictive(logs, centre, scales, weights, trusted, _FREEDOM, tail)
