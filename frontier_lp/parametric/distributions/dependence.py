"""What the rows of one entity have in common: nothing, their inefficiency, or a random effect."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from frontier_lp.arrays import Floats
from frontier_lp.parametric.distributions import conjugate, tabulated
from frontier_lp.parametric.distributions.conditional import Conditional, Mixture, of_kernel
from frontier_lp.parametric.distributions.derivatives import Arguments
from frontier_lp.parametric.distributions.entities import Entities
from frontier_lp.parametric.distributions.inefficiency import Inefficiency
from frontier_lp.parametric.distributions.integrals import LOG_ROOT_2PI
from frontier_lp.parametric.distributions.jets import Jet
from frontier_lp.parametric.distributions.kernel import Kernel
from frontier_lp.parametric.distributions.noise import Noise, Normal
from frontier_lp.parametric.distributions.predictors import (
    ALPHA,
    DECAY,
    FRONTIER,
    SIGMA_V,
    SIGMA_W,
    Predictor,
)

# A random effect is integrated between the points at which the log of its posterior has fallen this
# far. A larger fall cuts off less, but spreads the nodes more thinly.
_FALL = 19.0
# The search for those points ends once they miss by less than this, and then takes one more step.
# A closer fit would cost more steps, and change the integral by less than its own error.
_MISS, _MOST_STEPS = 3.0, 40
# Steps stay even within this many widths of the sharper edge. More would resolve the far side
# better, and that edge worse.
_EVEN_WIDTH = 3.0
_NORMAL_SPAN = 2 * np.arcsinh(np.sqrt(2 * _FALL) / _EVEN_WIDTH)
_BENDS_IN_SPAN = 16.0  # widths of a bend for each normal density's nodes; fewer cost more nodes
_MOST_STRETCH = 4.0  # a sharper edge gets no further nodes, which bounds the time of a step
_HERMITE_NODES, _HERMITE_WEIGHTS = np.polynomial.hermite_e.hermegauss(3)  # exact for four moments

# A function's value, slope and downward curvature at some points.
Parabola = Callable[[Floats], tuple[Floats, Floats, Floats]]


class Rows(NamedTuple):
    """Whole entities, with the value of each predictor. A scale is given as ln σ."""

    response: Floats
    sign: Floats
    entities: Entities
    at: Mapping[Predictor, Floats]

    def arguments(self) -> Arguments:
        return Arguments.of(self.response, self.sign, self.at)


@dataclass(frozen=True)
class Dependence(ABC):
    """The joint distribution of an entity's errors."""

    noise: Noise
    inefficiency: Inefficiency | None

    is_panel: ClassVar[bool] = True

    @property
    def evaluations(self) -> int:
        """About how many densities of each row are held at once."""
        return 1

    @property
    def is_approximate(self) -> bool:
        """Whether more nodes would change the likelihood."""
        return False

    @abstractmethod
    def contributions(self, rows: Rows) -> tuple[Jet, dict[Predictor, Floats]]:
        """The log-likelihood of each row or entity, and uncorrelated parts of its score's spread.

        Those run along a first axis. The Hessian lacks the outer product of each one's total.
        """

    @abstractmethod
    def given_errors(self, rows: Rows) -> Conditional:
        """The distribution of each row's u, given all the errors of its entity."""


class Independent(Dependence):
    """A cross-section, or a pooled panel."""

    is_panel = False

    def contributions(self, rows: Rows) -> tuple[Jet, dict[Predictor, Floats]]:
        return self.noise.contributions(rows.arguments(), self.inefficiency), {}

    def given_errors(self, rows: Rows) -> Conditional:
        assert self.inefficiency
        return self.inefficiency.given_error(rows.arguments())


class SharedInefficiency(Dependence):
    """u_it = exp(η(T − t))·u_i, with normal noise (Battese and Coelli 1992).

    Without η it is Pitt and Lee's (1981) model, or Battese and Coelli's (1988).
    """

    def contributions(self, rows: Rows) -> tuple[Jet, dict[Predictor, Floats]]:
        terms, parts = conjugate.marginal(self._prior(rows), rows.arguments(), rows.entities)
        spread = {key: np.zeros((len(parts), *each.shape)) for key, each in terms.first.items()}
        for pair, each in terms.second.items():
            terms.second[pair] = np.broadcast_to(each, terms.first[pair[0]].shape)
        for position, part in enumerate(parts):
            for key, each in part.items():
                spread[key][position] = each
        return terms, spread

    def given_errors(self, rows: Rows) -> Conditional:
        prior, on_rows = self._prior(rows).kernel, rows.entities.on_rows
        a, c, power = conjugate.updated(prior, rows.arguments(), rows.entities)
        assert c is not None
        power = power if power is None else on_rows(np.atleast_1d(power))
        growth = np.exp(rows.at.get(DECAY, 0.0))
        return of_kernel(Kernel(on_rows(a) / growth, on_rows(c) / growth**2, power))

    def _prior(self, rows: Rows) -> conjugate.Prior:
        assert self.inefficiency
        own = self.inefficiency.predictors
        return self.inefficiency.prior({key: rows.entities.leading(rows.at[key]) for key in own})


@dataclass(frozen=True)
class RandomEffects(Dependence):
    """Each entity's frontier is shifted by a normal w, of standard deviation σ_w (Greene 2005).

    w is integrated out over the range that its posterior covers. Little noise gives that posterior
    a sharp edge, which Gauss-Hermite nodes would miss, so these crowd there.
    """

    nodes: int

    @property
    def evaluations(self) -> int:
        return self.nodes if self.is_approximate else len(_HERMITE_NODES)

    @property
    def is_approximate(self) -> bool:
        return bool(self.inefficiency) or not isinstance(self.noise, Normal)

    def contributions(self, rows: Rows) -> tuple[Jet, dict[Predictor, Floats]]:
        """Derivatives are posterior means of those at a known w/σ_w (Louis 1982)."""
        value, effects, weights, known = self._posterior(rows)

        def mean(values: Floats, weights: Floats = weights) -> Floats:
            total: Floats = np.einsum("i...,i...->...", weights, values)
            return total

        scores = known.first | {SIGMA_W: effects * known.first[FRONTIER]}
        first = {key: mean(each) for key, each in scores.items()}
        second = {key: mean(each) for key, each in known.second.items()}
        by_effect = weights * effects
        for key in known.first:
            second[key, SIGMA_W] = mean(known.second[FRONTIER, key], by_effect)
        curvature = mean(known.second[FRONTIER, FRONTIER], by_effect * effects)
        second[SIGMA_W, SIGMA_W] = curvature + first[SIGMA_W]
        roots = np.sqrt(weights)
        spread = {key: roots * (each - first[key]) for key, each in scores.items()}
        return Jet(value, first, second), spread

    def given_errors(self, rows: Rows) -> Conditional:
        assert self.inefficiency
        _, effects, weights, _ = self._posterior(rows)
        return Mixture(weights, self.inefficiency.given_error(_shifted(rows, effects)))

    def effects(self, rows: Rows) -> Floats:
        """E[w | ε], for each row."""
        _, effects, weights, _ = self._posterior(rows)
        mean: Floats = (weights * effects).sum(axis=0)
        return mean

    def _posterior(self, rows: Rows) -> tuple[Floats, Floats, Floats, Jet]:
        """Each entity's log-likelihood; and by node and row, w, its weight and the density."""
        entities, sigma_w = rows.entities, np.exp(rows.entities.leading(rows.at[SIGMA_W]))

        def given(standard: Floats) -> tuple[Floats, Floats, Jet]:
            effects = entities.on_rows(sigma_w * standard)
            known = tabulated.log_density(self.noise, self.inefficiency, _shifted(rows, effects))
            return entities.total(known.value) - 0.5 * standard * standard, effects, known

        def parabola(standard: Floats) -> tuple[Floats, Floats, Floats]:
            height, _, known = given(standard)
            slope = sigma_w * entities.total(known.first[FRONTIER]) - standard
            curvature = -sigma_w * sigma_w * entities.total(known.second[FRONTIER, FRONTIER])
            return height, slope, 1 + np.maximum(curvature, 0)

        start = self._best_linear(rows, sigma_w)
        if not self.is_approximate:
            nodes, log_steps = _hermite_rule(parabola, start)
        else:
            # Skewed noise bends each row's density within σ_v/|α|, wherever that row's error lies.
            bends = np.abs(rows.at.get(ALPHA, 0.0)) * np.exp(rows.at[SIGMA_W] - rows.at[SIGMA_V])
            nodes, log_steps = _sinh_rule(parabola, start, self.nodes, entities.leading(bends))
        heights, effects, known = given(nodes)
        heights += log_steps
        top = heights.max(axis=0)
        weights = np.exp(heights - top)
        total = weights.sum(axis=0)
        value = top + np.log(total) - LOG_ROOT_2PI
        return value, effects, entities.on_rows(weights / total), known

    def _best_linear(self, rows: Rows, sigma_w: Floats) -> Floats:
        """The prediction of w/σ_w that is exact for normal errors."""
        errors, variance = rows.response - rows.at[FRONTIER], np.exp(2 * rows.at[SIGMA_V])
        if self.inefficiency:
            u = self.inefficiency.prior(rows.at).kernel.moments()
            errors, variance = errors + rows.sign * u.mean, variance + u.variance
        total = rows.entities.total
        return sigma_w * total(errors / variance) / (1 + sigma_w * sigma_w * total(1 / variance))


def _shifted(rows: Rows, effects: Floats) -> Arguments:
    return Arguments.of(
        rows.response, rows.sign, {**rows.at, FRONTIER: rows.at[FRONTIER] + effects}
    )


def _hermite_rule(parabola: Parabola, peak: Floats) -> tuple[Floats, Floats]:
    """Nodes along a first axis, and the logs of their weights, for a normal density."""
    deviation = 1 / np.sqrt(parabola(peak)[2])
    nodes = np.multiply.outer(_HERMITE_NODES, deviation)
    weights = _HERMITE_WEIGHTS * np.exp(0.5 * _HERMITE_NODES**2)
    return peak + nodes, np.log(np.multiply.outer(weights, deviation))


def _sinh_rule(
    parabola: Parabola, start: Floats, count: int, bends: Floats
) -> tuple[Floats, Floats]:
    """The trapezoid rule in τ, where w is linear in sinh τ and the sharper edge lies at τ = 0.

    A normal density gets `count` nodes, and a lopsided one more. So does one that can bend
    sharply in many places; `bends` is the inverse of their width.
    """
    ends, vertices, curvatures = _ends(parabola, start)
    sharper = curvatures[0] > curvatures[1]
    centre = np.where(sharper, vertices[0], vertices[1])
    scale = _EVEN_WIDTH / np.sqrt(curvatures.max(axis=0))
    first, last = np.arcsinh((ends - centre) / scale)
    spans = np.maximum((last - first) / _NORMAL_SPAN, (ends[1] - ends[0]) * bends / _BENDS_IN_SPAN)
    count = int(np.ceil(count * min(np.nanmax(spans, initial=1), _MOST_STRETCH)))
    step = (last - first) / count
    growth = np.exp(first + np.multiply.outer(np.arange(count) + 0.5, step))
    half = 0.5 * scale
    return centre + half * (growth - 1 / growth), np.log(step * half * (growth + 1 / growth))


def _ends(parabola: Parabola, start: Floats) -> tuple[Floats, Floats, Floats]:
    """Two points at which a concave function lies `_FALL` below its value midway between them.

    Each end moves to where its own parabola crosses that level, which needs no search for the peak.
    The vertex and the curvature of each parabola come with them.
    """
    height, slope, curvature = parabola(start)
    sides = np.multiply.outer([-1.0, 1.0], np.ones_like(start))
    ends = start + slope / curvature + sides * np.sqrt(2 * _FALL / curvature)
    for _ in range(_MOST_STEPS):
        height, slope, curvature = parabola(np.concatenate([ends, ends.mean(axis=0)[None]]))
        above, curvature = height[:2] - (height.max(axis=0) - _FALL), curvature[:2]
        shift = slope[:2] / curvature
        vertices = ends + shift
        # A parabola that stays below the level still takes the end a little past its vertex.
        reach = np.sqrt(np.maximum(shift * shift + 2 * above / curvature, 1 / curvature))
        ends = np.sort(vertices + sides * reach, axis=0)
        if not (np.abs(above) > _MISS).any():
            break
    return ends, vertices, curvature


def dependence_of(
    noise: Noise,
    inefficiency: Inefficiency | None,
    *,
    shared: bool,
    random_effects: bool,
    nodes: int,
) -> Dependence:
    if random_effects:
        return RandomEffects(noise, inefficiency, nodes)
    return (SharedInefficiency if shared and inefficiency else Independent)(noise, inefficiency)
