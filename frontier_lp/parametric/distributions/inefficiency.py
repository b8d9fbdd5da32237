"""The distributions of inefficiency u ≥ 0, whose scale is σ_u."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from math import pi, sqrt
from typing import ClassVar

import numpy as np

from frontier_lp.arrays import Floats
from frontier_lp.options import require_choice
from frontier_lp.parametric.distributions import conjugate
from frontier_lp.parametric.distributions.conditional import (
    Conditional,
    TiltedSkewNormal,
    of_kernel,
)
from frontier_lp.parametric.distributions.conjugate import Prior
from frontier_lp.parametric.distributions.derivatives import Arguments, LogDensity, chain_rule
from frontier_lp.parametric.distributions.entities import Entities
from frontier_lp.parametric.distributions.integrals import LOG_2, LOG_ROOT_2PI, normal_tail
from frontier_lp.parametric.distributions.jets import Jet, add_to, compose, outer
from frontier_lp.parametric.distributions.predictors import (
    ALPHA,
    FRONTIER,
    MU,
    SHAPE,
    SIGMA_U,
    SIGMA_V,
    Predictor,
)
from frontier_lp.parametric.distributions.skew_normal import (
    centred,
    log_wedge,
    mean_derivatives,
    skew_normal_exponential,
    skew_normal_mean,
)

_ALONE = Entities(np.arange(2))  # each row is an entity, however many there are


@dataclass(frozen=True)
class Inefficiency(ABC):
    """A distribution of u. Its `prior` is all that normal noise needs, in panels too."""

    name: ClassVar[str]
    predictors: ClassVar[tuple[Predictor, ...]] = (SIGMA_U,)
    # What it is where its predictor besides σ_u is zero.
    special_case: ClassVar[Inefficiency | None] = None
    # Why it cannot go with skew-normal noise. None where `with_skew_normal` is defined.
    needs_normal_noise: ClassVar[str | None] = "is not available"

    @abstractmethod
    def prior(self, at: Mapping[Predictor, Floats]) -> Prior:
        """a, c and P of its density, which is proportional to u^(P − 1) exp(a·u − c·u²/2)."""

    def with_normal(self, at: Arguments) -> Jet:
        """Each row's log-likelihood under normal noise."""
        rows, parts = conjugate.marginal(self.prior(at.predictors), at, _ALONE)
        for part in parts:
            add_to(rows.second, outer(part, part))
        return rows

    def with_skew_normal(self, at: Arguments) -> Jet:
        """The same under skew-normal noise."""
        raise NotImplementedError

    def given_error(self, at: Arguments) -> Conditional:
        """The distribution of u given ε."""
        return of_kernel(conjugate.updated(self.prior(at.predictors).kernel, at, _ALONE))


class Exponential(Inefficiency):
    """Of mean σ_u (Meeusen and van den Broeck 1977)."""

    name = "exponential"
    needs_normal_noise = None

    def prior(self, at: Mapping[Predictor, Floats]) -> Prior:
        return Prior(linear=Jet.exp_of(-1, SIGMA_U, at) * -1)

    def with_normal(self, at: Arguments) -> Jet:
        x, k = at.x, at.k
        h = x + k
        tail = normal_tail(h)
        exponent = np.where(h < 0, k * (x + 0.5 * k), -0.5 * x * x)
        mean, spread = k * tail.excess, k * tail.variance
        density = LogDensity(
            value=np.log(k) + exponent + tail.log_scaled,
            x=-x - tail.excess,
            xx=tail.variance - 1,
            k=1 - mean,
            xk=spread,
            kk=k * spread - mean,
        )
        return chain_rule(density, at)

    def with_skew_normal(self, at: Arguments) -> Jet:
        by_z = skew_normal_exponential(at.x + skew_normal_mean(at.b), at.k, at.b)
        return chain_rule(centred(by_z, at.b), at)

    def given_error(self, at: Arguments) -> Conditional:
        sigma_v = np.exp(at.predictors[SIGMA_V])
        return TiltedSkewNormal(sigma_v, at.x + skew_normal_mean(at.b), at.k, at.b)


class HalfNormal(Inefficiency):
    """The size of a normal variable of standard deviation σ_u (Aigner, Lovell and Schmidt 1977)."""

    name = "half-normal"
    # At σ_u = 1. The third moment is about the mean.
    mean, variance, third_moment = sqrt(2 / pi), 1 - 2 / pi, sqrt(2 / pi) * (4 / pi - 1)
    needs_normal_noise = (
        "is not identified: skew-normal noise is itself a normal plus a half-normal variable, so "
        "the data cannot tell which half-normal is the inefficiency"
    )

    def prior(self, at: Mapping[Predictor, Floats]) -> Prior:
        return Prior(quadratic=Jet.exp_of(-2, SIGMA_U, at))

    def with_normal(self, at: Arguments) -> Jet:
        x, k = at.x, at.k
        u_share = 1 / (1 + k * k)  # of σ_u² + σ_v²
        v_share = k * k * u_share
        root, product, squared = np.sqrt(u_share), u_share * v_share, x * x
        h = root * x
        tail = normal_tail(h)
        hazard_slope = tail.mean * tail.excess
        hazard_h, hazard_h_slope = tail.mean * h, hazard_slope * h + tail.mean
        constant = LOG_2 - LOG_ROOT_2PI + 0.5 * np.log(v_share)
        density = LogDensity(
            value=constant - 0.5 * squared * np.where(h < 0, v_share, 1) + tail.log_scaled,
            x=-v_share * x - root * tail.mean,
            xx=-v_share - u_share * hazard_slope,
            k=u_share - product * squared + v_share * hazard_h,
            xk=v_share * root * hazard_h_slope - 2 * product * x,
            kk=2 * product * (hazard_h - 1 - (u_share - v_share) * squared)
            - v_share**2 * h * hazard_h_slope,
        )
        return chain_rule(density, at)


class TruncatedNormal(Inefficiency):
    """A normal variable of mean μ and standard deviation σ_u, given that it is above zero.

    It is Stevenson's (1980), and with determinants of μ, Battese and Coelli's (1995).
    """

    name = "truncated-normal"
    predictors = (SIGMA_U, MU)
    special_case = HalfNormal()
    needs_normal_noise = None

    def prior(self, at: Mapping[Predictor, Floats]) -> Prior:
        precision = Jet.exp_of(-2, SIGMA_U, at)
        return Prior(Jet.of(MU, at) * precision, precision)

    def with_skew_normal(self, at: Arguments) -> Jet:
        """Completing the square in w = z + u/σ_v leaves the exponential's integral over a wedge."""
        prior, sigma_v = self.prior(at.predictors), Jet.exp_of(1, SIGMA_V, at.predictors)
        assert prior.quadratic
        error = Jet(at.x * sigma_v.value, {FRONTIER: -at.sign})
        b = Jet(at.b, {ALPHA: at.sign})
        shift = b.through(skew_normal_mean(at.b), *mean_derivatives(at.b))
        z = error * Jet.exp_of(-1, SIGMA_V, at.predictors) + shift
        a, c = prior.linear * sigma_v, prior.quadratic * Jet.exp_of(2, SIGMA_V, at.predictors)
        share = 1 / (1 + c.value)
        root = np.sqrt(share)
        narrow = c.through(root, -0.5 * root * share, 0.75 * root * share * share)
        widen = c.through(1 / root, 0.5 * root, -0.25 * root * share)
        tilt = c * z
        arguments = [z * widen, (a + tilt) * (narrow * -1), b * narrow]
        it = log_wedge(*(each.value for each in arguments))
        curvatures = {(0, 0): it.xx, (0, 1): it.xk, (0, 2): it.xb}
        curvatures |= {(1, 1): it.kk, (1, 2): it.bk, (2, 2): it.bb}
        wedge = compose(it.value, [it.x, it.k, it.b], curvatures, arguments)
        constant = c.through(LOG_2 + np.log(root), -0.5 * share, 0.5 * share * share)
        return wedge + tilt * (z * 0.5) + (constant + conjugate.log_mass(prior) * -1)

    def given_error(self, at: Arguments) -> Conditional:
        if not at.b.any():
            return super().given_error(at)
        sigma_v, z = np.exp(at.predictors[SIGMA_V]), at.x + skew_normal_mean(at.b)
        root = 1 / np.hypot(1, at.k)
        k = -at.k * at.k * (at.predictors[MU] / sigma_v + z) * root
        return TiltedSkewNormal(sigma_v * root, z / root, k, at.b * root)


class Rayleigh(Inefficiency):
    """Of density u/σ_u² exp(−u²/2σ_u²), whose mode is σ_u (Hajargasht 2015)."""

    name = "rayleigh"

    def prior(self, at: Mapping[Predictor, Floats]) -> Prior:
        return Prior(quadratic=Jet.exp_of(-2, SIGMA_U, at), power=Jet(np.full((), 2.0)))


class Gamma(Inefficiency):
    """Of shape P and scale σ_u, so of mean P·σ_u (Greene 1990)."""

    name = "gamma"
    predictors = (SIGMA_U, SHAPE)
    special_case = Exponential()

    def prior(self, at: Mapping[Predictor, Floats]) -> Prior:
        return Prior(linear=Jet.exp_of(-1, SIGMA_U, at) * -1, power=Jet.exp_of(1, SHAPE, at))


INEFFICIENCIES: dict[str, Inefficiency] = {
    each.name: each
    for each in (Exponential(), HalfNormal(), TruncatedNormal(), Rayleigh(), Gamma())
}


def inefficiency_named(name: str) -> Inefficiency:
    require_choice("inefficiency", name, list(INEFFICIENCIES))
    return INEFFICIENCIES[name]
