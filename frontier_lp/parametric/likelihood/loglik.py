"""The log-likelihood, summed over entities, with its gradient and Hessian."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from frontier_lp.arrays import Bools, Floats
from frontier_lp.parametric.distributions.dependence import Dependence, Rows, dependence_of
from frontier_lp.parametric.distributions.entities import Entities
from frontier_lp.parametric.distributions.inefficiency import Inefficiency
from frontier_lp.parametric.distributions.integrals import LEAST_POWER
from frontier_lp.parametric.distributions.jets import Jet
from frontier_lp.parametric.distributions.noise import Noise, Normal
from frontier_lp.parametric.distributions.predictors import (
    ALPHA,
    MU,
    SHAPE,
    SIGMA_U,
    SIGMA_V,
    SIGMA_W,
    Predictor,
)
from frontier_lp.parametric.likelihood.layout import Layout
from frontier_lp.parametric.likelihood.sample import StandardisedSample

# The least σ, in standard deviations of the least-squares residuals. A smaller one comes closer to
# a supremum at σ = 0, but makes the Hessian ill-conditioned.
_SMALLEST_SIGMA = 1e-5
# The range of a truncated normal's σ_u, likewise. Its derivatives cancel sooner, and at both ends.
_TRUNCATED_SIGMAS = (1e-3, 300.0)
# Beside a random effect, the least σ_v and the largest α. Sharper densities need more nodes than
# are worth their time: this α has 99% of the skewness of an infinite one.
_SMALLEST_BESIDE_EFFECT, _ALPHA_BESIDE_EFFECT = 1e-3, 20.0

# The nodes over a random effect with which a search begins. Fewer are faster, but leave more for
# `multistart.refined` to mend.
_FIRST_NODES = 14
# Gains in value that count as none: under a closed form, and under quadrature, whose nodes move
# with the point. Smaller ones cost steps that rounding undoes.
_EXACT_RESOLUTION, _QUADRATURE_RESOLUTION = 1e-10, 1e-7

# The penalty c₁ ln(1 + c₂ α²) of Azzalini and Arellano-Valle (2013), with their constants.
_PENALTY_C1, _PENALTY_C2 = 0.875913, 0.856250

# Points times rows in one block, and its fewest rows. Larger blocks spill the work arrays from
# cache; smaller ones spend their time in calls to NumPy.
_BLOCK, _FEWEST_ROWS = 4096, 64
_BLOCK_OF_NODES = (
    16384  # the same for points times rows times nodes, where a block costs more calls
)


class _Block(NamedTuple):
    """The terms of some entities. A basis has a column for each row or entity of its terms."""

    entities: Entities
    bases: dict[Predictor, Floats]
    terms: Jet
    spread: dict[Predictor, Floats]

    def totals(self, loadings: dict[Predictor, Floats]) -> Floats:
        """Derivatives by the predictors, as those of each entity by the coefficients."""
        parts = []
        for predictor, basis in self.bases.items():
            part = loadings[predictor][..., None, :]
            part = part if _is_constant(predictor, basis) else part * basis
            parts.append(
                part if part.shape[-1] == len(self.entities) else self.entities.total(part)
            )
        return np.concatenate(parts, axis=-2)


@dataclass(frozen=True, eq=False)
class Likelihood:
    """The (penalised) log-likelihood of one model: an `Objective` for `maximise`.

    A point is a vector of coefficients in `layout`. Methods take one point in each row.
    """

    sample: StandardisedSample
    layout: Layout
    noise: Noise
    inefficiency: Inefficiency | None
    penalty: bool = False
    shared: bool = False  # an entity's rows have one draw of u
    nodes: int = _FIRST_NODES
    _blocks: dict[int, list[StandardisedSample]] = field(default_factory=dict, init=False)

    def restricted(self, layout: Layout) -> Likelihood:
        """A nested model. Without its shape the noise is normal, and without σ_u, u is zero."""
        noise = self.noise if all(each in layout for each in self.noise.predictors) else Normal()
        inefficiency = self.inefficiency if SIGMA_U in layout else None
        if inefficiency and not all(each in layout for each in inefficiency.predictors):
            inefficiency = inefficiency.special_case
        return replace(self, layout=layout, noise=noise, inefficiency=inefficiency)

    @cached_property
    def dependence(self) -> Dependence:
        return dependence_of(
            self.noise,
            self.inefficiency,
            shared=self.shared,
            random_effects=SIGMA_W in self.layout,
            nodes=self.nodes,
        )

    @property
    def resolution(self) -> float:
        return _QUADRATURE_RESOLUTION if self.dependence.is_approximate else _EXACT_RESOLUTION

    @cached_property
    def upper(self) -> Floats:
        sizes = self.layout.sizes
        upper = np.repeat([predictor.bound for predictor in sizes], list(sizes.values()))
        if MU in self.layout:
            upper[self.layout[SIGMA_U]] = np.log(_TRUNCATED_SIGMAS[1])
        if SIGMA_W in self.layout:
            upper[self.layout[ALPHA]] = _ALPHA_BESIDE_EFFECT
        return upper

    @cached_property
    def lower(self) -> Floats:
        lower = -self.upper
        for predictor in self.layout.sizes:
            if predictor.is_scale:
                lower[self.layout.intercept(predictor)] = np.log(_SMALLEST_SIGMA)
        lower[self.layout[SHAPE]] = np.log(LEAST_POWER)
        if MU in self.layout:
            lower[self.layout.intercept(SIGMA_U)] = np.log(_TRUNCATED_SIGMAS[0])
        if SIGMA_W in self.layout:
            lower[self.layout.intercept(SIGMA_V)] = np.log(_SMALLEST_BESIDE_EFFECT)
        return lower

    @cached_property
    def _below_diagonal(self) -> Bools:
        return np.tri(self.layout.total, dtype=bool)

    def step_sizes(self, points: Floats) -> Floats:
        """The larger α is, the less a change in it matters."""
        sizes = np.ones_like(points)
        if ALPHA in self.layout:
            alpha = points[:, self.layout[ALPHA]]
            sizes[:, self.layout[ALPHA]] = np.sqrt(1 + (alpha * alpha).sum(axis=1, keepdims=True))
        return sizes

    def evaluate(
        self, points: Floats, score_products: Floats | None = None
    ) -> tuple[Floats, Floats, Floats]:
        """Values, gradients and Hessians. A point at which they overflow has the value −inf.

        To `score_products` is added each entity's score times its transpose.
        """
        (count, width), at = points.shape, self.layout.blocks
        values, gradients = np.zeros(count), np.zeros((count, width))
        hessians = np.zeros((count, width, width))
        with np.errstate(all="ignore"):
            for block in self._contributions(points):
                bases, terms = block.bases, block.terms
                values += terms.value.sum(axis=1)
                for one, first in terms.first.items():
                    gradients[:, at[one]] += first @ bases[one].T
                for (one, other), second in terms.second.items():
                    weighted = second[:, None, :]
                    if not _is_constant(other, bases[other]):
                        weighted = weighted * bases[other]
                    hessians[:, at[other], at[one]] += weighted @ bases[one].T
                if block.spread:
                    parts = block.totals(block.spread)
                    hessians += (parts @ parts.mT).sum(axis=0)
                if score_products is not None:
                    scores = block.totals(terms.first)
                    score_products += scores @ scores.mT
            hessians = np.where(self._below_diagonal, hessians, hessians.mT)
            failed = ~np.isfinite(values + hessians.sum(axis=(1, 2)))
        if failed.any():
            values[failed], gradients[failed], hessians[failed] = -np.inf, 0, 0
        return values, gradients, hessians

    def predictor(self, points: Floats, which: Predictor) -> Floats:
        """Its values at each point: one for each row, or one for all if it has no determinants."""
        return _linear(which, points[..., self.layout[which]], self.sample.bases[which])

    def moments_of_u(self, points: Floats) -> tuple[Floats, Floats]:
        """Its mean and standard deviation, before any decay, likewise."""
        assert self.inefficiency
        at = {each: self.predictor(points, each) for each in self.inefficiency.predictors}
        u = self.inefficiency.prior(at).kernel.moments()
        return u.mean, np.sqrt(u.variance)

    def _contributions(self, points: Floats) -> Iterator[_Block]:
        dependence = self.dependence
        cells = _BLOCK_OF_NODES // dependence.evaluations if dependence.is_panel else _BLOCK
        size = max(cells // len(points), _FEWEST_ROWS)
        if size not in self._blocks:
            self._blocks[size] = self.sample.blocks(size)
        for block in self._blocks[size]:
            bases = {p: block.bases[p][:width] for p, width in self.layout.sizes.items()}
            values = {p: _linear(p, points[:, self.layout.blocks[p]], bases[p]) for p in bases}
            rows = Rows(block.response, block.sign, block.entities, values)
            terms, spread = dependence.contributions(rows)
            if self.penalty and ALPHA in values:
                terms = self._penalised(terms, values[ALPHA])
            for predictor, first in terms.first.items():
                if first.shape[-1] < block.n_rows:
                    bases[predictor] = block.entities.leading(bases[predictor])
            yield _Block(block.entities, bases, terms, spread)

    def _penalised(self, terms: Jet, alpha: Floats) -> Jet:
        """The penalty is averaged over the rows, whose α may differ."""
        weight, growth = _PENALTY_C1 / self.sample.n_rows, 1 + _PENALTY_C2 * alpha * alpha
        terms.first[ALPHA] -= 2 * weight * _PENALTY_C2 * alpha / growth
        terms.second[ALPHA, ALPHA] -= 2 * weight * _PENALTY_C2 * (2 - growth) / growth**2
        penalties = np.broadcast_to(-weight * np.log(growth), terms.first[ALPHA].shape)
        return replace(terms, value=np.hstack([terms.value, penalties]))


def _is_constant(predictor: Predictor, basis: Floats) -> bool:
    """Whether the basis is all ones."""
    return len(basis) == 1 and predictor.begins_with_ones


def _linear(predictor: Predictor, coefficients: Floats, basis: Floats) -> Floats:
    basis = basis[: coefficients.shape[-1]]
    return coefficients if _is_constant(predictor, basis) else coefficients @ basis
