"""The search for the τ at which the units inside the frontiers look most like a half-normal.

Every period and group has its own frontier, and all share one τ. In a small noisy sample the
likelihood has two peaks, and scores would jump from year to year as one or the other won.
"""

import numpy as np
import pandas as pd

from frontier_lp.arrays import Floats, Ints
from frontier_lp.data.robust import MEDIAN_TO_SIGMA
from frontier_lp.errors import DataError
from frontier_lp.results import placement
from frontier_lp.runner import Runner
from frontier_lp.screening.quantile_path import QuantilePath, extend
from frontier_lp.screening.records import Settings
from frontier_lp.shape_constrained.algorithms.path import AT_ONCE
from frontier_lp.shape_constrained.algorithms.select import MOST_EXACT, is_merged
from frontier_lp.shape_constrained.regression import Accuracy

NEARBY_TAU = 0.025 + 1e-9

# Above this many units, in all or in one frontier, the profile is sketched at every twelfth τ, more
# finely near its top, and then fitted closely wherever it could be highest.
MOST_IN_FULL, _MOST_IN_ONE, _MOST_WITH_ONE_INPUT, _COARSE = 1_000, 750, 5_000, 12
_RIVAL = 0.6  # times √n: a point of the sketch this far below the best still has its sides sketched
# On real data a profile strays from its sketch like a random walk, by about 0.017 n^¾ a step, for
# up to four steps. Allowing for more is slower, and less likely to miss the highest point.
_JAGGED, _MOST_STEPS = 1.1 * 0.017, 4

_CLOSE_ERROR = 2.5  # in log-likelihood; a close fit is seldom further below the exact one

_HALF_NORMAL_CONSTANT = 0.5 * np.log(2 / np.pi) - 0.5
_SPREAD_TAU = 0.7  # where the spread of inefficiency is measured, since no outlier reaches it
_PAPER_SPREAD = 0.18  # up to this spread, the paper's density of 1 for an outlier does no harm
# What τ < 1 must gain for each frontier, and half of it for the first. Less makes scores jump
# between years where there are no outliers; more lets mild outliers shape the frontiers.
_GAIN_PER_FRONTIER = 2.0
_TIED = 1e-9


def choose_tau(
    groups: list[list[QuantilePath]], settings: Settings, runner: Runner
) -> tuple[float, list[pd.DataFrame]]:
    """The best τ for all the paths together, and the profile of each group of them."""
    adaptive, paths = settings.rule == "adaptive", [path for group in groups for path in group]
    units, done = sum(len(path.sample) for path in paths), set[float]()
    large = units > MOST_IN_FULL or max(len(path.sample) for path in paths) > _MOST_IN_ONE
    large &= units > _MOST_WITH_ONE_INPUT or not paths[0].regression.has_one_input
    stepwise = settings.coarse_to_fine and (large or settings.loss == "squares")

    def fit(taus: set[float], accuracy: Accuracy, title: str) -> list[pd.DataFrame]:
        extend(paths, taus, accuracy, runner, title)
        done.update(taus)
        profiles = [_profile(group, sorted(done), adaptive) for group in groups]
        return [profile[profile.index.isin(settings.taus)] for profile in profiles]

    def close_likelihood() -> "pd.Series[float]":
        likelihood = joint_likelihood(profiles)
        accuracies = [min(path.accuracy(tau) for path in paths) for tau in likelihood.index]
        return likelihood[np.array(accuracies) >= Accuracy.CLOSE]

    first = {*settings.taus[:: _COARSE if stepwise else 1], *[_SPREAD_TAU] * adaptive}
    profiles = fit(first, Accuracy.SKETCH if stepwise else Accuracy.FINAL, "Searching τ")
    if stepwise:
        finer = _beside_rivals(settings.taus, joint_likelihood(profiles), units)
        profiles = fit(finer, Accuracy.SKETCH, "Searching τ")
    sketch = joint_likelihood(profiles)
    # Several frontiers keep the workers busy, and each round costs them a cold start.
    at_once = AT_ONCE if len(paths) == 1 else 2 * AT_ONCE
    while True:
        likelihood = close_likelihood()
        # Certifying can lower the best value, and so make further τ promising.
        if taus := _promising(settings.taus, sketch, likelihood, units, at_once):
            profiles = fit(taus, Accuracy.CLOSE, "Refining τ")
            continue
        # Any frontier gains a little by passing through more units, and these gains add up.
        gain = likelihood.max() - likelihood.get(1.0, -np.inf)
        no_outliers = adaptive and gain < _GAIN_PER_FRONTIER * (len(paths) - 0.5)
        tau = 1.0 if no_outliers else _best_tau(likelihood)
        if any(is_merged(path.regression) for path in paths):
            # Its finer groups would put a false peak in the profile.
            extend(paths, {tau}, Accuracy.FINAL, runner, "Fitting the frontier")
            return tau, profiles
        near = likelihood[likelihood >= likelihood[tau] - _CLOSE_ERROR].sort_values().index[::-1]
        rivals = [tau] if no_outliers or len(paths) > 1 else [tau, *near]
        pending = [it for it in rivals if any(path.accuracy(it) < Accuracy.FINAL for path in paths)]
        if not pending:
            return tau, profiles
        taus = set(list(dict.fromkeys(pending))[:AT_ONCE])
        profiles = fit(taus, Accuracy.FINAL, "Fitting the frontier")


def joint_likelihood(profiles: list[pd.DataFrame]) -> "pd.Series[float]":
    """The sum over groups. One with no unit inside at any τ has no say."""
    each = pd.concat([profile["likelihood"] for profile in profiles], axis=1)
    return each.dropna(axis=1, how="all").sum(axis=1, skipna=False, min_count=1)


def _beside_rivals(taus: tuple[float, ...], sketch: "pd.Series[float]", units: int) -> set[float]:
    """The τ halfway from each high point of a sketch to the next."""
    high = sketch.index[sketch >= sketch.max() - _RIVAL * np.sqrt(units)]
    places = np.flatnonzero(np.isin(taus, high))[:, None] + [-_COARSE // 2, _COARSE // 2]
    return {taus[int(place)] for place in places.flat if 0 <= place < len(taus)}


def _promising(
    taus: tuple[float, ...],
    sketch: "pd.Series[float]",
    close: "pd.Series[float]",
    units: int,
    count: int,
) -> set[float]:
    """The next `count` τ at which the profile could be highest, if any could beat the best known.

    The sketch is first bent to pass through the `close` values.
    """
    grid, steps, sketch = np.array(taus), np.arange(len(taus)), sketch.dropna()
    if sketch.empty:
        return set()
    # Past the exact frontiers' limit, the approximation has more say in the top than their jags.
    allowance, known = _JAGGED * min(units, MOST_EXACT) ** 0.75, np.isin(grid, close.index)

    def steps_away() -> Ints:
        return np.asarray(np.abs(steps[:, None] - steps[known]).min(axis=1, initial=_MOST_STEPS))

    expected = np.interp(grid, sketch.index, sketch)
    if len(close := close.dropna()):
        errors = close.to_numpy() - expected[np.isin(grid, close.index)]
        bent = expected + np.interp(grid, close.index, errors)
        # Next to a close value, the sketch's slope is as much noise as signal.
        expected = np.where(
            steps_away() == 1, (bent + np.interp(grid, close.index, close)) / 2, bent
        )
    chosen: set[float] = set()
    while len(chosen) < count and not known.all():
        highest = np.where(known, -np.inf, expected + allowance * np.sqrt(steps_away()))
        if not chosen and highest.max() <= close.max():
            break
        chosen.add(taus[highest.argmax()])
        known[highest.argmax()] = True
    return chosen


def _best_tau(likelihood: "pd.Series[float]") -> float:
    if likelihood.isna().all():
        raise DataError(
            "No unit lies inside the frontier at any τ, so the sample is too small or too exact "
            "to screen. Add units, or use fewer inputs and outputs."
        )
    highest = likelihood.max()
    return float(likelihood.index[likelihood >= highest - _TIED * abs(highest)].max())


def _profile(paths: list[QuantilePath], taus: list[float], adaptive: bool) -> pd.DataFrame:
    """The half-normal likelihood of u = −ln(efficiency), with one σ for all the group's periods."""
    efficiency = np.hstack([path.efficiency(taus) for path in paths])
    inside, beyond = placement(efficiency)
    u, count_beyond = -np.log(np.where(inside, efficiency, 1)), beyond.sum(axis=1)
    count_within = u.shape[1] - count_beyond
    sigma = np.sqrt(np.where(u.any(axis=1), (u**2).sum(axis=1), np.nan) / count_within)
    likelihood = count_within * (_HALF_NORMAL_CONSTANT - np.log(sigma))
    if adaptive:
        likelihood += count_beyond * _outlier_log_density(u[np.array(taus) >= _SPREAD_TAU])
    medians = [np.median(each[~out]) for each, out in zip(efficiency, beyond, strict=True)]
    columns = {"likelihood": likelihood, "sigma": sigma, "n_beyond": count_beyond}
    exact = [all(path.fits[tau][0].certified for path in paths) for tau in taus]
    columns |= {"median_efficiency": medians, "exact": exact}
    return pd.DataFrame(columns, pd.Index(taus, name="tau"))


def _outlier_log_density(u_by_tau: Floats) -> float:
    """What a unit beyond the frontier adds to the likelihood.

    The paper gives it nothing, so where inefficiency is wide it pays to discard good units.
    """
    for u in u_by_tau:
        if u.any():
            spread = float(np.median(u[u > 0])) * MEDIAN_TO_SIGMA
            return float(np.log(min(1, _PAPER_SPREAD / spread)))
    return 0.0
