import numpy as np
import pytest

from frontier_lp.solvers.block_rows import BlockRows
from frontier_lp.solvers.normal_equations import factorise
from frontier_lp.solvers.pricing import violators


def rows_and_matrix(rng, count, width):
    """Ties of uneven number, a row of its block alone and one of a shared variable alone."""
    block, shared = np.nonzero(rng.random((count, count // 2)) < rng.random((count, 1)))
    ties = np.column_stack([rng.normal(size=(len(block), width)), np.ones(len(block))])
    units = np.arange(1, count)
    own = np.column_stack([rng.normal(size=(count - 1, width)), np.zeros(count - 1)])
    floors = np.tile(-np.eye(width + 1)[-1], (count - 1, 1))
    rows = BlockRows(count, block, shared, ties, np.zeros(len(block)))
    for entries in (own, floors):
        rows, _ = rows.merged(BlockRows(count, units, units, entries, np.zeros(count - 1)))
    matrix = np.zeros((len(rows.rhs), count * (width + 1)))
    for row, i, j, entries in zip(matrix, rows.block, rows.shared, rows.entries, strict=True):
        row[i * width : (i + 1) * width], row[count * width + j] = entries[:-1], entries[-1]
    return rows, matrix


@pytest.mark.parametrize("width", [1, 3, 9])
@pytest.mark.parametrize(("roughly", "tolerance"), [(False, 1e-9), (True, 1e-4)])
def test_elimination_equals_dense_least_squares(width, roughly, tolerance):
    rng = np.random.default_rng(width)
    rows, matrix = rows_and_matrix(rng, 20, width)
    stacked = np.vstack([np.eye(matrix.shape[1]), matrix])
    scales, rhs = rng.lognormal(size=len(stacked)), rng.normal(size=len(stacked))
    expected = stacked @ np.linalg.solve(stacked.T * scales @ stacked, stacked.T @ rhs)
    found = factorise(rows, scales, roughly=roughly)(rhs)
    np.testing.assert_allclose(found, expected, atol=tolerance)

    variables, prices = np.split(rhs, [matrix.shape[1]])
    sides, totals = rows.products(variables, prices)
    np.testing.assert_allclose(sides, matrix @ variables)
    np.testing.assert_allclose(totals, prices @ matrix)


@pytest.mark.parametrize("terms", [3, 4, 9])
def test_a_plane_gets_a_new_violator_whenever_it_has_one(terms):
    rng = np.random.default_rng(terms)
    planes, points = rng.normal(size=(300, terms)), rng.normal(size=(37, terms))
    skipped, order = rng.random((300, 37)) < 0.3, rng.permutation(300)
    starts, harmless = np.append(0, skipped.sum(axis=1).cumsum()), 1.5 * terms**0.5
    chosen = violators(planes, points, order, starts, np.nonzero(skipped)[1].copy(), harmless)
    violated = ((planes @ points.T < -harmless) & ~skipped)[order]
    assert 0 < (chosen >= 0).mean() < 1
    np.testing.assert_array_equal(chosen >= 0, violated.any(axis=1))
    assert violated[chosen >= 0, chosen[chosen >= 0]].all()


def test_equal_planes_share_out_the_points():
    points, none = -np.linspace(1, 2, 10)[:, None], np.zeros(501, np.int64)
    chosen = violators(np.ones((500, 1)), points, np.arange(500), none, none[:0], 0.0)
    assert chosen[0] == 9
    assert np.bincount(chosen, minlength=10).min() > 20
