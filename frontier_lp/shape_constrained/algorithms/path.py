"""One regression at many τ, each fit starting from the nearest one made so far."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace

import numpy as np

from frontier_lp.progress import tracked
from frontier_lp.runner import Runner
from frontier_lp.shape_constrained.algorithms.select import Fitter, is_small
from frontier_lp.shape_constrained.regression import Accuracy, Fit, Regression

# A large sample's τ are fitted in this many chains. It is fixed, so that no result depends on the
# number of cores. More would keep more cores busy, on τ that a search might not have needed.
AT_ONCE = 2
_SITES_TO_DIVIDE, _TAUS_TO_DIVIDE = 150, 20  # with fewer, two simplex paths are no faster than one
_FREE_TAU = 1.2  # a fit's time is roughly in proportion to this less τ


def fit_path(
    regression: Regression,
    new_fitter: Callable[[], Fitter],
    taus: list[float],
    accuracy: Accuracy,
    earlier: Mapping[float, Fit],
    runner: Runner,
    title: str,
    *,
    alone: bool = False,
) -> Iterable[tuple[float, Fit]]:
    """Each τ with its fit. The starts are the `earlier` fits, and the latest of each chain.

    A path that is `alone` has the cores to itself, so a second cold start can pay.
    """
    taus = sorted(taus, reverse=True)
    whole = is_small(regression, roughly=accuracy < Accuracy.FINAL)
    if alone and not regression.has_one_input:
        whole &= len(regression.x) < _SITES_TO_DIVIDE or len(taus) < _TAUS_TO_DIVIDE
    parts = [taus] if whole else _equal_work(taus)
    chains = [_chain(new_fitter(), part, accuracy, earlier) for part in parts]
    return tracked(runner.side_by_side(chains), len(taus), title, runner.progress)


def _equal_work(taus: list[float]) -> list[list[float]]:
    """Runs of neighbouring τ that take about as long. DEA, at τ = 1, takes next to no time."""
    work = np.array([(_FREE_TAU - tau) * (tau < 1) for tau in taus])
    chain = (work.cumsum() - work / 2) * AT_ONCE // max(work.sum(), 1e-9)
    return [np.array(taus)[chain == each].tolist() for each in np.unique(chain)]


def _chain(
    fit_at: Fitter, taus: list[float], accuracy: Accuracy, earlier: Mapping[float, Fit]
) -> Iterator[tuple[float, Fit]]:
    known = dict(earlier)
    for tau in taus:
        fit = fit_at(tau, accuracy, _nearest(known, tau))
        known = {**earlier, tau: fit}
        yield tau, fit if fit.accuracy < Accuracy.FINAL else replace(fit, start=None)


def _nearest(fits: Mapping[float, Fit], tau: float) -> Fit | None:
    """DEA's fit says nothing of the units' sides, and one that can be resumed saves most."""
    nearest = min(
        fits.keys() - {1},
        key=lambda other: (fits[other].start is None, abs(other - tau), other),
        default=None,
    )
    return None if nearest is None else fits[nearest]
