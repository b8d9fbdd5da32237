"""Populations with smooth frontiers, in which DEA errs about as much as it does in the true one.

DEA's own frontier is flat between its corners and too near the units, and both make DEA look
better than it is. A smooth frontier is sought instead, whose pseudo-samples give back DEA's.
"""

from dataclasses import dataclass

import numpy as np

from frontier_lp.arrays import Floats, Ints
from frontier_lp.envelopment.algorithms import fast_path
from frontier_lp.envelopment.inference.frontier_smoother import FrontierSmoother
from frontier_lp.envelopment.inference.pseudo_samples import UnitRays, silverman

# Each round adds the bias that the last one missed. More matter only with very many variables.
_ROUNDS, _DRAWS_PER_ROUND = 2, 4
# Neighbours share a facet, and so an error, which the smoother takes to be independent. This
# factor on its size makes up for that: less keeps DEA's corners, and more flattens true bends.
_SHARED_ERRORS = 3.0
_SPANNING = 500  # about how many points make a fit convex; more leave smaller dents, but are slow


@dataclass(frozen=True, eq=False)
class SmoothPopulation:
    """The units' own log distances are resampled. One just outside counts as just inside."""

    frontier: Floats
    bandwidth: float

    @classmethod
    def of(cls, frontier: Floats) -> SmoothPopulation:
        return cls(frontier, silverman(frontier, len(frontier)))

    def draw(self, rng: np.random.Generator) -> Floats:
        """Resample twice, since the distribution is itself an estimate, and smooth."""
        count, variance = len(self.frontier), np.mean(self.frontier**2)
        first, second = rng.integers(count, size=(2, count))
        noisy = self.frontier[first[second]] + self.bandwidth * rng.normal(size=count)
        return np.asarray(np.abs(noisy) / np.sqrt(1 + self.bandwidth**2 / variance))


def smooth_populations(
    rays: UnitRays, distances: Floats, count: int, seed: np.random.SeedSequence
) -> list[SmoothPopulation]:
    """`count` populations that could have given DEA's `distances`.

    Each corrects DEA by the gaps of one pseudo-sample, so they differ as much as the fit is
    uncertain.
    """
    estimate, smoother = np.nan_to_num(np.log(distances)), FrontierSmoother(rays)
    spread = np.arange(0, len(estimate), 1 + len(estimate) // _SPANNING)
    spanning = np.union1d(spread, np.flatnonzero(estimate == 0))

    def gaps_in(population: SmoothPopulation, draws: int) -> tuple[Floats, float]:
        gaps = np.nan_to_num(rays.gaps([(population, child) for child in seed.spawn(draws)]))
        return gaps, _SHARED_ERRORS * gaps.std(axis=0, ddof=1).mean()

    def corrected_by(gaps: Floats, noise: float) -> SmoothPopulation:
        frontier = _enveloped(rays, smoother.smooth(estimate + gaps, noise), spanning)
        # An envelope only ever adds, and each round would build on what the last one added.
        return SmoothPopulation.of(frontier - np.mean(frontier - estimate - gaps))

    population = SmoothPopulation.of(estimate)
    for _ in range(_ROUNDS):
        gaps, noise = gaps_in(population, _DRAWS_PER_ROUND)
        population = corrected_by(gaps.mean(axis=0), noise)
    gaps, noise = gaps_in(population, count)
    return [corrected_by(row, noise) for row in gaps]


def _enveloped(rays: UnitRays, frontier: Floats, spanning: Ints) -> Floats:
    """The frontier, pushed out wherever it breaks the model's convexity or free disposal."""
    points = rays.moved(frontier)
    lps = fast_path.radial_lps(rays.model, *points)
    steps = fast_path.solver_for(rays.model, *points).solve(lps, spanning).steps
    return np.asarray(frontier + np.fmax(rays.log_distances(steps), 0))
