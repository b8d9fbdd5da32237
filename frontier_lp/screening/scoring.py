"""Every unit's place against the chosen frontier, whether or not it helped to fit it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from frontier_lp.arrays import Bools, Floats, Ints
from frontier_lp.data.sample import Sample
from frontier_lp.quantile.frontier import Frontier, placement
from frontier_lp.quantile.pilot import Pilot
from frontier_lp.screening.gross import LEAST_EXCESS

_NEIGHBOURS = 7


@dataclass(frozen=True, eq=False)
class Scoring:
    """An entry for each unit. Those `aside` were not fitted; some need an `extended` frontier."""

    stretch: Floats
    efficiency: Floats
    gross: Bools
    aside: Bools
    extended: Bools
    kept: Bools
    excluded: Bools

    @property
    def verdicts(self) -> NDArray[np.str_]:
        inside, beyond = placement(self.efficiency)
        return np.select([self.gross, beyond, inside], ["gross", "beyond", "inside"], "frontier")


def score(
    sample: Sample,
    pilot: Pilot,
    frontier: Frontier,
    suspect: Bools,
    aside: Bools,
    kept: Bools,
    excluded: Bools,
) -> Scoring:
    """Score all the units, and confirm as gross the suspects that are well beyond the frontier."""
    stretch, extended = np.empty(len(sample)), np.zeros(len(sample), np.bool_)
    stretch[~aside] = frontier.stretch
    lenient = stretch.copy()
    if aside.any():
        x, y, sign = sample.x.values[aside], sample.y.values[aside], frontier.regression.sign
        proven = frontier.stretch_of(x, y)
        trend = _along_trend(pilot, np.flatnonzero(~aside), frontier.stretch, np.flatnonzero(aside))
        # Towards its edges an envelope understates what is possible.
        lenient[aside] = sign * np.fmax(sign * np.where(proven > 0, proven, np.nan), sign * trend)
        undefined = frontier.out_of_range(x) | ~(proven > 0)
        stretch[aside] = np.where(undefined, lenient[aside], proven)
        extended[aside] = stretch[aside] != proven
    gross = suspect & (frontier.efficiency_of(lenient) > LEAST_EXCESS)
    return Scoring(stretch, frontier.efficiency_of(stretch), gross, aside, extended, kept, excluded)


def _along_trend(pilot: Pilot, fitted: Ints, stretch: Floats, others: Ints) -> Floats:
    """Carry the frontier of the `fitted` units to `others`, along the pilot's trend.

    The frontier keeps the distance from the trend that it has at the nearest fitted units.
    """
    fitted, stretch = fitted[stretch > 0], stretch[stretch > 0]
    offsets, regressors = np.log(stretch) + pilot.residuals[fitted], pilot.regressors[fitted]
    carried = np.empty(len(others))
    for position, unit in enumerate(others):
        distances = np.linalg.norm(regressors - pilot.regressors[unit], axis=1)
        radius = np.sort(distances)[:_NEIGHBOURS][-1] * (1 + 1e-9)
        carried[position] = np.median(offsets[distances <= radius])
    return np.asarray(np.exp(carried - pilot.residuals[others]))
