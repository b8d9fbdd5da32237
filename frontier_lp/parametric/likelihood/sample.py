"""The data of a likelihood, in standardised coordinates and grouped by entity."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from frontier_lp.arrays import Floats, Ints
from frontier_lp.parametric.distributions.entities import Entities
from frontier_lp.parametric.distributions.predictors import FRONTIER, Predictor
from frontier_lp.parametric.likelihood.layout import Layout


@dataclass(frozen=True, eq=False)
class StandardisedSample:
    """A response of unit variance, and orthogonal regressors for each predictor.

    Each basis has one row for each coefficient and one column for each row of data. Those of the
    error's distribution begin with ones, so their leading rows make up the nested models.
    """

    response: Floats
    sign: Floats  # p in ε = v − p·u
    bases: dict[Predictor, Floats]
    entities: Entities

    @property
    def n_rows(self) -> int:
        return len(self.response)

    @cached_property
    def layout(self) -> Layout:
        return Layout({predictor: len(basis) for predictor, basis in self.bases.items()})

    @cached_property
    def frontier_shift(self) -> Floats:
        """The frontier coefficients that best make up for an inefficiency of 1 in every row."""
        return self.bases[FRONTIER] @ self.sign / self.n_rows

    @cached_property
    def absorbs_constant_u(self) -> bool:
        """Whether `frontier_shift` does so exactly, as it does with an intercept and no losses."""
        return bool(np.allclose(self.frontier_shift @ self.bases[FRONTIER], self.sign))

    def blocks(self, rows: int) -> list[StandardisedSample]:
        """Consecutive parts of about this many rows, each of whole entities."""
        if rows >= self.n_rows:
            return [self]
        return [self._take(*block) for block in self.entities.blocks(rows)]

    def thinned(self, stride: int) -> StandardisedSample:
        """One entity in every `stride`."""
        sizes = self.entities.sizes
        kept = np.arange(len(sizes)) % stride == stride // 2
        return self._take(np.flatnonzero(np.repeat(kept, sizes)), Entities.of_sizes(sizes[kept]))

    def _take(self, rows: slice | Ints, entities: Entities) -> StandardisedSample:
        bases = {predictor: basis[:, rows] for predictor, basis in self.bases.items()}
        return StandardisedSample(self.response[rows], self.sign[rows], bases, entities)
