"""What every bootstrap of DEA does: put the units behind a known frontier, and score them again.

A frontier is given as each unit's log distance to it. A unit's *gap* is by how much DEA understates
that log distance. It depends on the unit's ray, and not on where along it the unit lies.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Protocol

import numpy as np

from frontier_lp.arrays import Floats
from frontier_lp.envelopment.algorithms import fast_path
from frontier_lp.envelopment.specification import RadialModel
from frontier_lp.runner import Runner

# Up to here the last draw's bases save a fifth of the time. With more units they slow it.
_MOST_FOR_WARM_START = 500
# Larger tasks cost less to hand out, but the bar moves, and Ctrl-C is heard, only between them.
_SCORES_PER_TASK = 4_000
_FEWEST_FOR_THREADS = 300  # units; with fewer, threads mostly wait for each other
# The draws that show each unit's widest gap, and the factor on it. Less of either misses more
# efficient units, and each draw that misses one takes a second pass.
_PILOTS, _REACH = 10, 1.5
_MOST_LIKELY = 0.4  # of the units; a longer list of the likely efficient saves nothing


class Population(Protocol):
    """A frontier, and a distribution of inefficiency behind it."""

    @property
    def frontier(self) -> Floats:
        """Each unit's log distance to the frontier."""

    def draw(self, rng: np.random.Generator) -> Floats:
        """A new log distance for each unit."""


type Draw = tuple[Population, np.random.SeedSequence]


@dataclass(frozen=True, eq=False)
class UnitRays:
    """The units, each free to move along its own ray."""

    model: RadialModel
    x: Floats
    y: Floats

    def moved(self, logs: Floats) -> tuple[Floats, Floats]:
        """The units, each nearer to the frontier by its entry in `logs`."""
        return self.model.project(self.x, self.y, self.model.distances(np.exp(logs)))

    def log_distances(self, steps: Floats) -> Floats:
        return np.log(self.model.distances(self.model.scores(steps)))

    def gaps(self, draws: Sequence[Draw], reach: Floats | None = None) -> Floats:
        """A row of gaps for each pseudo-sample. NaN where an LP has no verified answer.

        A unit is seldom efficient if it is drawn further behind than its `reach`.
        """
        gaps, start = np.empty((len(draws), len(self.x))), None
        for row, (population, seed) in enumerate(draws):
            behind = population.draw(np.random.default_rng(seed))
            pseudo = self.moved(population.frontier - behind)
            if reach is not None and 0 < (likely := behind <= reach).mean() < _MOST_LIKELY:
                scored = fast_path.within_sample_from(self.model, *pseudo, np.flatnonzero(likely))
            else:
                scored = fast_path.within_sample(self.model, *pseudo, start)
            start = scored if len(self.x) <= _MOST_FOR_WARM_START else None
            gaps[row] = behind - self.log_distances(scored.steps)
        return np.maximum(gaps, 0)


def drawn_gaps(rays: UnitRays, plan: Sequence[Draw], runner: Runner) -> Floats:
    """A row for each draw: by how much DEA understates each unit's log distance."""
    size, reach = 1 + _SCORES_PER_TASK // len(rays.x), None
    tasks = [plan[start : start + size] for start in range(0, len(plan), size)]
    runner, batches = runner.threaded_if(len(rays.x) >= _FEWEST_FOR_THREADS), []
    if len(rays.x) > _MOST_FOR_WARM_START:
        # A unit is efficient when it is drawn within its gap, which a few draws show.
        batches = runner.map(rays.gaps, tasks[: 1 + _PILOTS // size], "Bootstrap", threads=True)
        reach = _REACH * np.fmax.reduce(np.vstack(batches))
    rest = partial(rays.gaps, reach=reach)
    gaps = np.vstack(batches + runner.map(rest, tasks[len(batches) :], "Bootstrap", threads=True))
    # A draw whose LP has no verified answer gives way to the unit's other draws.
    for unit in np.flatnonzero(np.isnan(gaps.sum(axis=0))):
        if len(known := gaps[~np.isnan(gaps[:, unit]), unit]):
            gaps[:, unit] = np.resize(known, len(plan))
    return gaps


def silverman(excess: Floats, count: int) -> float:
    """Silverman's bandwidth for `count` draws from `excess` and its reflection about zero."""
    reflected = np.r_[excess, -excess]
    spread, quartiles = reflected.std(ddof=1), 2 * np.quantile(reflected, 0.75) / 1.349
    # Where most values are zero, so are the quartiles.
    return float(0.9 * (quartiles if 1e-6 < quartiles < spread else spread) * count**-0.2)
