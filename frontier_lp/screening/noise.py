"""How far from the trend honest units get, given this sample's noise and inefficiency.

A residual is modelled as noise less inefficiency, or rarely as a slip. The noise may be normal or
heavy-tailed and the inefficiency half-normal or long-tailed: the data weigh a grid of such models.
"""

from functools import cache
from itertools import product

import numpy as np
from scipy.special import gamma, ndtr, stdtr

from frontier_lp.arrays import Bools, Floats, Ints
from frontier_lp.data.robust import MEDIAN_TO_SIGMA
from frontier_lp.screening.trend import Trend

LEAST_EXCESS = 1.15  # however quiet the sample, a gross unit's efficiency is above this
ROUNDING_LIMIT = 4.5  # half-steps of a count, within which nothing is gross

# Normal and t(3) noise: the degrees of freedom, the prior, and the share of honest units left past
# each limit. A smaller share, or more weight on the t, misses more doubled outputs.
_NOISES = ((np.inf, 0.9, 0.001), (3.0, 0.1, 0.004))
_MOST_EXCUSED = np.log(2)  # slips look like heavy tails, so those may excuse at most a doubling
_NOISE_SHARES = (0.05, 0.2, 0.45, 0.8, 1.3, 4.0)  # its scale over inefficiency's standard deviation
_WEIBULL = 0.6  # a tail long enough that crop failures need not be put down to noise
_SLIP_RATES = (0.003, 0.04)  # in a clean table and in a careless one
_EDGES = np.sinh(np.linspace(-3.4, 3.4, 121))  # of the bins, in robust standard deviations
_MOST_COUNTED = 1_000  # rows; past this the grid, not the sample, limits the precision


def distances(trend: Trend, side: int, unit: Ints, fitted_on: Bools) -> tuple[Floats, Floats]:
    """How far each row lies beyond the trend, and inside it, where 1 is as far as the honest get.

    `side` is +1 if beyond is above. The rows of one unit are worth one row as evidence.
    """
    shares = 1 / np.bincount(unit)[unit]
    outward = side * trend.residuals
    outward = outward - np.median(outward[fitted_on])
    spreads = np.sqrt(1 + trend.variances)
    spreads = spreads * _by_size(outward / spreads, trend.levels, fitted_on, shares)
    typical = np.median(np.abs(outward / spreads)[fitted_on]) * MEDIAN_TO_SIGMA
    spreads = spreads * max(typical, 0.01)
    inner, outer, normal = _limits((outward / spreads)[fitted_on], shares[fitted_on])
    outer = np.maximum(np.minimum(outer, _MOST_EXCUSED / spreads), normal)
    # A count of 1 or 2 is mostly rounding, however many units share it.
    least = np.maximum(np.log(LEAST_EXCESS), ROUNDING_LIMIT * trend.rounding)
    return outward / np.maximum(outer * spreads, least), -outward / np.maximum(
        -inner * spreads, least
    )


def _by_size(residuals: Floats, levels: Floats, rows: Bools, shares: Floats) -> Floats:
    """A factor for a spread that changes with size. A slope within its own error gives none."""
    sizes = np.clip(levels, *np.quantile(levels[rows], [0.01, 0.99]))
    sizes = (sizes - sizes[rows].mean()) / max(sizes[rows].std(), 1e-9)
    # The cap keeps slips from setting the slope, and the offset keeps near-zeros from doing so.
    absolute = np.abs(residuals[rows])
    logs = np.log(
        np.minimum(absolute, np.quantile(absolute, 0.93)) + 0.3 * np.median(absolute) + 1e-9
    )
    slope, variance = np.mean(sizes[rows] * logs), logs.var() / shares[rows].sum()
    # The offset under the log flattens the slope by about this factor.
    return np.asarray(np.exp(1.5 * slope * max(1 - 2 * variance / (slope**2 + 1e-18), 0) * sizes))


def _limits(standard: Floats, shares: Floats) -> Floats:
    """The posterior means of the inner limit, the outer one, and that under normal noise."""
    limits, log_chances, log_priors = _models()
    counts = np.bincount(np.searchsorted(_EDGES, standard), shares, len(_EDGES) + 1)
    logs = log_chances @ (counts * min(1, _MOST_COUNTED / counts.sum())) + log_priors
    posterior = np.exp(logs - logs.max()).sum(axis=0)
    light = np.where(log_priors == log_priors[0], logs, -np.inf)
    light = np.exp(light - light.max()).sum(axis=0)
    return np.append(posterior @ limits / posterior.sum(), light @ limits[:, 1] / light.sum())


@cache
def _models() -> tuple[Floats, Floats, Floats]:
    """For each model: its limits, each bin's log-chance at each rate of slips, and its prior."""
    steps, grid = np.linspace(0, 3.7, 50) ** 2, np.sinh(np.linspace(-5, 5, 301))
    weibull_spread = np.sqrt(gamma(1 + 2 / _WEIBULL) - gamma(1 + 1 / _WEIBULL) ** 2)
    # Half-normal, exponential and Weibull, each of variance 1.
    inefficiencies = [
        2 * ndtr(steps * np.sqrt(1 - 2 / np.pi)) - 1,
        1 - np.exp(-steps),
        1 - np.exp(-((steps * weibull_spread) ** _WEIBULL)),
    ]
    scales, shifts = np.meshgrid(np.exp(np.linspace(-0.4, 0.4, 13)), np.linspace(-0.2, 0.2, 5))
    scales, shifts = scales.reshape(-1, 1), shifts.reshape(-1, 1)
    limits, cdfs, priors = [], [], []
    for (freedom, prior, rate), share in product(_NOISES, _NOISE_SHARES):
        noise = (grid[:, None] + (steps[1:] + steps[:-1]) / 2) / share
        noise = np.interp(noise, grid, stdtr(freedom, grid))
        for inefficiency in inefficiencies:
            cdf = noise @ np.diff(inefficiency) / inefficiency[-1]
            lower, median, upper, *ends = np.interp([0.25, 0.5, 0.75, rate, 1 - rate], cdf, grid)
            spreads = scales * (upper - lower) / 1.349
            limits.append((np.array(ends) - median) / spreads - shifts)
            cdfs.append(np.interp(median + spreads * (_EDGES + shifts), grid, cdf))
            priors += [prior] * len(scales)
    chances = np.diff(np.vstack(cdfs), axis=1, prepend=0, append=1)
    # A slip lies well out, most often only just, and more often beyond than inside.
    middles = np.r_[_EDGES[0], (_EDGES[1:] + _EDGES[:-1]) / 2, _EDGES[-1]]
    slips = (np.abs(middles) > 2.5) * np.where(middles > 0, 3, 1) / np.abs(middles).clip(1)
    slips[[0, -1]] *= 10  # the open bins hold the powers of ten
    rates = np.array(_SLIP_RATES)[:, None, None]
    chances = (1 - rates) * chances + rates * slips / slips.sum()
    return np.vstack(limits), np.log(chances + 1e-12), np.log(priors)
