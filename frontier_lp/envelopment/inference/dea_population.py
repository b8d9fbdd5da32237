"""Simar and Wilson's (1998) population: DEA's own frontier, and DEA's own distances."""

from dataclasses import dataclass

import numpy as np

from frontier_lp.arrays import Floats
from frontier_lp.envelopment.inference.pseudo_samples import silverman
from frontier_lp.envelopment.specification import RadialModel


@dataclass(frozen=True, eq=False)
class DeaPopulation:
    """`reflected` holds each distance less 1, with both signs."""

    frontier: Floats
    reflected: Floats
    bandwidth: float

    @classmethod
    def of(cls, model: RadialModel, distances: Floats) -> DeaPopulation:
        known = distances[~np.isnan(distances)]
        frontier = np.nan_to_num(np.log(distances))
        return cls(frontier, np.r_[known - 1, 1 - known], _bandwidth(model, known))

    def draw(self, rng: np.random.Generator) -> Floats:
        """Resample, add the kernel's noise, take out the variance that it adds, and reflect."""
        drawn = rng.choice(self.reflected, len(self.frontier))
        noisy, centre = drawn + self.bandwidth * rng.normal(size=len(drawn)), drawn.mean()
        shrinkage = np.sqrt(1 + self.bandwidth**2 / self.reflected.var(ddof=1))
        return np.asarray(np.log1p(np.abs(centre + (noisy - centre) / shrinkage)))


def _bandwidth(model: RadialModel, distances: Floats) -> float:
    """The rule of `dea.boot` in R's Benchmarking.

    It is Silverman's on the reflected Farrell scores of the inefficient units, rescaled to the
    spread of all the distances. The efficient units are an artefact of the estimator.
    """
    excess = np.abs(model.distances(distances[distances > 1]) - 1)
    rescaling = distances.std(ddof=1) / np.r_[excess, -excess].std(ddof=1)
    return float(rescaling * silverman(excess, len(distances)))
