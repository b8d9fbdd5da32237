"""The search for the τ at which the units inside the frontier look most like a half-normal."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd

from frontier_lp.arrays import Bools, Floats
from frontier_lp.data.sample import Sample
from frontier_lp.errors import DataError
from frontier_lp.progress import tracked
from frontier_lp.quantile.frontier import Frontier, placement
from frontier_lp.quantile.pilot import MEDIAN_TO_SIGMA
from frontier_lp.quantile.regression import Regression, Returns, as_regression, pilot_of
from frontier_lp.quantile.walk import fitter

Rule: TypeAlias = Literal["adaptive", "paper"]

_HALF_NORMAL_CONSTANT = 0.5 * np.log(2 / np.pi) - 0.5
_SPREAD_TAU = 0.7
_PAPER_SPREAD = 0.18  # up to this spread, the paper's density of 1 for an outlier does no harm
_FLOOR = 0.5
_TIED = 1e-9


@dataclass(frozen=True)
class Settings:
    taus: tuple[float, ...]
    rule: Rule
    cost: bool
    rts: Returns
    solver: str | None


@dataclass(frozen=True, eq=False)
class Search:
    """The frontier at each τ that was tried, in the order of `profile`, and the best τ."""

    frontiers: tuple[Frontier, ...]
    profile: pd.DataFrame
    tau: float
    violation: float
    gap: float

    @property
    def best(self) -> Frontier:
        return self.frontiers[self.profile.index.tolist().index(self.tau)]


def search(sample: Sample, settings: Settings, trusted: Bools, progress: bool) -> Search:
    """Fit every τ and choose one. The frontier must cover the `trusted` units."""
    adaptive = settings.rule == "adaptive"
    regression = _regression(sample, settings, trusted)
    fit_at = fitter(regression, settings.solver)
    needed = sorted({*settings.taus, *([_SPREAD_TAU] if adaptive else [])}, reverse=True)
    fits = {tau: fit_at(tau) for tau in tracked(needed, len(needed), "Searching τ", progress)}
    frontiers = {tau: Frontier(sample, regression, fit.fitted) for tau, fit in fits.items()}

    outlier_density = _outlier_log_density(frontiers) if adaptive else 0.0
    profile = _profile({tau: frontiers[tau] for tau in settings.taus}, outlier_density)
    likelihood = profile["likelihood"]
    if likelihood.isna().all():
        raise DataError(
            "No unit lies inside the frontier at any τ, so the sample is too small or too exact "
            "to screen. Add units, or use fewer inputs and outputs."
        )
    best = likelihood.index[likelihood >= likelihood.max() - _TIED * abs(likelihood.max())].max()
    return Search(
        frontiers=tuple(frontiers[tau] for tau in profile.index),
        profile=profile,
        tau=float(best),
        violation=max(fit.violation for fit in fits.values()),
        gap=max(fit.gap for fit in fits.values()),
    )


def _regression(sample: Sample, settings: Settings, trusted: Bools) -> Regression:
    pilot = pilot_of(sample)
    sign = -1 if settings.cost else 1
    heights, sizes = sign * pilot.observed, pilot.sizes
    if settings.rule == "adaptive":
        # A loss in levels would give up the smallest units to fit the largest a little better.
        weights, floors = 1 / sizes, _FLOOR**sign * np.minimum(heights, sign * sizes)
    else:
        weights, floors = np.ones(len(sample)), np.full(len(sample), -np.inf)
    floors = np.where(trusted, heights, floors)
    return as_regression(sample, settings.cost, settings.rts, sizes, weights, floors)


def _inefficiencies(frontiers: list[Frontier]) -> tuple[Floats, Bools]:
    """For each frontier and unit: u, which is zero unless inside, and whether it is beyond."""
    efficiency = frontiers[0].efficiency_of(np.array([each.stretch for each in frontiers]))
    inside, beyond = placement(efficiency)
    return -np.log(np.where(inside, efficiency, 1)), beyond


def _outlier_log_density(frontiers: dict[float, Frontier]) -> float:
    """What a unit beyond the frontier adds to the likelihood.

    The paper gives it nothing, so where inefficiency is wide it pays to discard good units.
    """
    for tau in sorted(tau for tau in frontiers if tau >= _SPREAD_TAU):
        u, _ = _inefficiencies([frontiers[tau]])
        if u.any():
            spread = float(np.median(u[u > 0])) * MEDIAN_TO_SIGMA
            return float(np.log(min(1, _PAPER_SPREAD / spread)))
    return 0.0


def _profile(frontiers: dict[float, Frontier], outlier_log_density: float) -> pd.DataFrame:
    u, beyond = _inefficiencies(list(frontiers.values()))
    count_beyond = beyond.sum(axis=1)
    count_within = u.shape[1] - count_beyond
    sigma = np.sqrt(np.where(u.any(axis=1), (u**2).sum(axis=1), np.nan) / count_within)
    likelihood = count_within * (_HALF_NORMAL_CONSTANT - np.log(sigma))
    likelihood += count_beyond * outlier_log_density
    columns = {"likelihood": likelihood, "sigma": sigma, "n_beyond": count_beyond}
    return pd.DataFrame(columns, pd.Index(list(frontiers), name="tau"))
