"""A skewed error's log-density read from a table, for the many nodes of a random effect.

Where only the frontier differs between rows, the density and its derivatives are functions of the
error alone. A table of them costs about as much as the nodes of forty rows.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.polynomial.polynomial import polyvander
from scipy.sparse import csr_array

from frontier_lp.arrays import Bools, Floats
from frontier_lp.parametric.distributions.derivatives import Arguments
from frontier_lp.parametric.distributions.inefficiency import Inefficiency
from frontier_lp.parametric.distributions.jets import Jet, Pair
from frontier_lp.parametric.distributions.noise import Noise, Normal
from frontier_lp.parametric.distributions.predictors import FRONTIER, Predictor
from frontier_lp.parametric.distributions.skew_normal import skew_normal_mean

# The table is even in the inverse sinh of the distance from the noise's bend, in widths of it.
_STEP, _REACH = 1 / 64, 10.0
_GRID = np.arange(-_REACH, _REACH, _STEP)
_STENCIL = np.arange(-2, 4)  # the entries around a point, through which a quintic is drawn
_LAGRANGE = np.linalg.inv(np.vander(_STENCIL, increasing=True))
_ERROR_PER_DIFFERENCE = 0.005  # a quintic's greatest error, over the table's sixth difference
_TOLERANCE = 1e-10  # of the log-density, relative once it is over 1; far under the quadrature's


@dataclass(frozen=True, eq=False)
class _Table:
    """`columns` hold the value, and the derivatives by `first` and `second`, point after point."""

    columns: Floats
    first: list[Predictor]
    second: list[Pair]
    accurate: Bools  # between each entry and the next


def log_density(noise: Noise, inefficiency: Inefficiency | None, at: Arguments) -> Jet:
    """`noise.contributions`, which is itself called where a table cannot serve."""
    others = {key: each for key, each in at.predictors.items() if key != FRONTIER}
    varies = np.ptp(at.sign) or any(each.shape[-1] > 1 for each in others.values())
    # Without both skew and inefficiency, the closed form is the faster.
    if varies or inefficiency is None or isinstance(noise, Normal):
        return noise.contributions(at, inefficiency)
    constants = tuple((key, tuple(each.ravel().tolist())) for key, each in others.items())
    table = _table(noise, inefficiency, float(at.sign.flat[0]), constants)

    b = at.b[..., :1]
    places = (np.arcsinh((at.x + skew_normal_mean(b)) * np.sqrt(1 + b * b)) + _REACH) / _STEP
    places = np.nan_to_num(places).clip(0, len(_GRID) - 1)
    entries = places.astype(np.int64)
    shares = (places - entries).ravel()
    entries = (entries + np.arange(0, len(table.columns), len(_GRID))[:, None]).ravel()
    if not table.accurate[entries].all():
        return noise.contributions(at, inefficiency)
    weights = polyvander(shares, len(_STENCIL) - 1) @ _LAGRANGE
    starts = np.arange(0, weights.size + 1, len(_STENCIL))
    stencils = weights.ravel(), (entries[:, None] + _STENCIL).ravel(), starts
    found = csr_array(stencils, (len(entries), len(table.columns))) @ table.columns
    value, *rest = found.T.reshape(-1, *at.x.shape)
    first = dict(zip(table.first, rest, strict=False))
    return Jet(value, first, dict(zip(table.second, rest[len(first) :], strict=True)))


@lru_cache(maxsize=1)  # the blocks of rows come one after another, with the same constants
def _table(
    noise: Noise,
    inefficiency: Inefficiency,
    sign: float,
    constants: tuple[tuple[Predictor, tuple[float, ...]], ...],
) -> _Table:
    predictors = {key: np.array(each)[:, None] for key, each in constants}
    at = Arguments.of(np.zeros(1), np.array([sign]), predictors | {FRONTIER: np.zeros(1)})
    x = np.sinh(_GRID) / np.sqrt(1 + at.b * at.b) - skew_normal_mean(at.b) + at.x
    exact = noise.contributions(at._replace(x=x), inefficiency)
    parts = np.broadcast_arrays(exact.value, *exact.first.values(), *exact.second.values())
    errors = _ERROR_PER_DIFFERENCE * np.abs(np.diff(exact.value, len(_STENCIL)))
    accurate = np.pad(errors < _TOLERANCE * (1 + np.abs(exact.value[:, 3:-3])), [(0, 0), (3, 3)])
    columns = np.stack(parts, axis=-1).reshape(-1, len(parts))
    return _Table(columns, list(exact.first), list(exact.second), accurate.ravel())
