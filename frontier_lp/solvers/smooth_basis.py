"""A low-rank Gaussian-process basis, for a smooth departure from a linear function."""

import numpy as np

from frontier_lp.arrays import Bools, Floats, Ints

_LENGTH = (
    1.5  # times √(regressors), in their standard deviations; less follows noise, more misses bends
)
_JITTER = 1e-6  # keeps near-coincident inducing points harmless


def smooth_basis(regressors: Floats, among: Bools, size: int) -> Floats:
    """Columns whose sum, with independent standard normal weights, is a Matérn 5/2 process.

    Up to `size` inducing points are chosen `among` the standardised `regressors`. What a linear
    function can fit there is taken out, so the basis holds only curvature.
    """
    # Sorting and rounding settle ties alike for any row order and units of measurement.
    points = np.unique(regressors[among].round(6), axis=0)
    inducing = points[farthest_first(points, int((points**2).sum(axis=1).argmin()), size)]
    root = np.linalg.cholesky(_matern(inducing, inducing) + _JITTER * np.eye(len(inducing)))
    basis = _matern(regressors, inducing) @ np.linalg.inv(root).T
    return nonlinear_part(basis, regressors, among)


def nonlinear_part(columns: Floats, regressors: Floats, among: Bools) -> Floats:
    """The `columns` less their least-squares fit, `among` some rows, on the `regressors`."""
    linear = np.column_stack([np.ones(len(regressors)), regressors])
    fit = np.linalg.lstsq(linear[among], columns[among], rcond=1e-8)[0]
    return np.asarray(columns - linear @ fit)


def _squared_distances(points: Floats, others: Floats) -> Floats:
    lengths = (points**2).sum(axis=1)[:, None] + (others**2).sum(axis=1)
    return np.asarray(np.maximum(lengths - 2 * points @ others.T, 0))


def _matern(points: Floats, others: Floats) -> Floats:
    r = np.sqrt(5 * _squared_distances(points, others) / points.shape[1]) / _LENGTH
    return np.asarray((1 + r + r * r / 3) * np.exp(-r))


def farthest_first(points: Floats, first: int, most: int) -> Ints:
    """Distinct rows, each the farthest from those before it, so that any first few spread."""
    columns, distances, chosen = points.T.copy(), np.full(len(points), np.inf), [first]
    while len(chosen) < most:
        offsets = columns - points[chosen[-1], :, None]
        distances = np.minimum(distances, (offsets**2).sum(axis=0))
        if not distances.any():
            break
        chosen.append(int(distances.argmax()))
    return np.array(chosen)
