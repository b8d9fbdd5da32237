"""The normal equations of `BlockRows`.

Eliminating the blocks leaves a dense system in the shared variables that some row ties to a block.
The rows are taken in layers: layer s holds row s of each block that has one. With the longest
blocks first, every loop runs over many blocks at once, and is vectorised.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from frontier_lp.arrays import Floats, Ints
from frontier_lp.solvers.block_rows import BlockRows
from frontier_lp.solvers.cholesky import cholesky_solver
from frontier_lp.solvers.compilation import compiled

type Solver = Callable[[Floats], Floats]
type _Places = NDArray[np.uint64]  # unsigned, or Numba would test each for counting from the end

# The least relative size of a pivot. More keeps the factor definite, but bends the Newton step.
_ROUNDING = 1e-13


class _Factors(NamedTuple):
    """The blocks' share of a factorisation, with the rows in layers."""

    layers: Ints  # where each starts, and then the number of rows
    order: _Places  # of each row in the caller's vectors
    shared: _Places
    signs: Floats  # the entries of the shared variables
    pulls: Floats  # those times the rows' scales
    links: Floats  # the other entries, times the inverse of their block's root
    roots: Floats  # the Cholesky factors, with their diagonals inverted
    work: Floats


def factorise(rows: BlockRows, scales: Floats, *, roughly: bool) -> Solver:
    """A solver for Bᵀ diag(scales) B u = Bᵀ t, which takes t and gives B u.

    B is the identity above the rows, so each vector lists the variables and then the rows.
    """
    attempts = [(_ROUNDING, True)] * roughly + [(_ROUNDING, False), (1e2 * _ROUNDING, False)]
    for rounding, single in attempts:
        with suppress(np.linalg.LinAlgError, FloatingPointError):
            return _factorise(rows, scales, rounding, single)
    return _factorise(rows, scales, 1e4 * _ROUNDING, False)


def _factorise(rows: BlockRows, scales: Floats, rounding: float, single: bool) -> Solver:
    count, width, tied = rows.count, rows.width, rows.tied
    split, end = count * width, count * (width + 1)
    blocks, layers, order = _in_layers(rows.starts)
    variables = blocks * width + np.arange(width)[:, None]
    entries, shared = rows.entries.take(order, axis=0).T.copy(), rows.shared[order]
    links, signs, row_scales = entries[:-1], entries[-1], scales[end:][order]
    pulls, roots, work = row_scales * signs, np.zeros((width, width, count)), np.empty(count)
    _factor_blocks(layers, scales[variables], row_scales, links, roots, work)
    places = (end + order).view(np.uint64), shared.view(np.uint64)
    factors = _Factors(layers, *places, signs, pulls, links, roots, work)

    # Most of the diagonal cancels, so it is found in double precision.
    linked = links * pulls
    diagonal = (scales[split:end] + np.bincount(shared, pulls * signs, count)) * (1 + rounding)
    diagonal -= np.bincount(shared, np.einsum("ak,ak->k", linked, linked), count)
    dense: NDArray[Any] = np.diag(diagonal[tied].astype(np.float32 if single else np.float64))
    if len(dense):
        _eliminate(layers, (tied.cumsum() - 1).clip(0).view(np.uint64)[shared], linked, dense, work)
    solve_dense = cholesky_solver(dense)

    def solve(rhs: Floats) -> Floats:
        solution, of_blocks, of_shared = np.empty(len(rhs)), rhs[variables], rhs[split:end].copy()
        _forward(factors, of_blocks, of_shared, rhs)
        of_tied = solve_dense(of_shared[tied])
        of_shared /= diagonal
        of_shared[tied] = of_tied
        _backward(factors, of_blocks, of_shared, solution)
        solution[variables], solution[split:end] = of_blocks, of_shared
        return solution

    return solve


def _in_layers(starts: Ints) -> tuple[Ints, Ints, Ints]:
    """The blocks from the longest down, where each layer starts, and the rows layer by layer."""
    lengths = np.diff(starts)
    blocks = np.argsort(-lengths, kind="stable")
    sizes = len(lengths) - np.bincount(lengths).cumsum()[:-1]
    firsts = starts[blocks]
    order = np.concatenate([firsts[:size] + layer for layer, size in enumerate(sizes)])
    return blocks, np.append(0, sizes.cumsum()), order


_compiled = compiled(reorder_sums=False, allocates=False)
_inner = compiled(reorder_sums=False, allocates=False, inner=True)


@_inner
def _add_product(total: Floats, sign: float, x: Floats, y: Floats) -> None:
    for i in range(min(len(total), len(x))):
        total[i] += sign * x[i] * y[i]


@_inner
def _scale(x: Floats, factors: Floats) -> None:
    for i in range(len(x)):
        x[i] *= factors[i]


@_inner
def _substitute(roots: Floats, vectors: Floats, first: int, last: int) -> None:
    """Multiply the columns of `vectors` from `first` to `last` by the roots' inverses."""
    for a in range(len(roots)):
        for c in range(a):
            _add_product(vectors[a, first:last], -1.0, roots[a, c], vectors[c, first:last])
        _scale(vectors[a, first:last], roots[a, a])


@_compiled
def _factor_blocks(
    layers: Ints, diagonal: Floats, scales: Floats, links: Floats, roots: Floats, work: Floats
) -> None:
    """Fill the `roots`, and turn the rows' entries into `links`."""
    for a in range(len(roots)):
        for s in range(len(layers) - 1):
            first, last = layers[s], layers[s + 1]
            entries, layer_scales = links[a, first:last], scales[first:last]
            for i in range(len(entries)):
                work[i] = entries[i] * layer_scales[i]
            for b in range(a + 1):
                _add_product(roots[a, b], 1.0, links[b, first:last], work)
        for b in range(a):
            for c in range(b):
                _add_product(roots[a, b], -1.0, roots[a, c], roots[b, c])
            _scale(roots[a, b], roots[b, b])
        for i in range(len(work)):
            rest = whole = roots[a, a, i] + diagonal[a, i]
            for c in range(a):
                rest -= roots[a, c, i] ** 2
            roots[a, a, i] = 1 / np.sqrt(max(rest, _ROUNDING * whole))
    for s in range(len(layers) - 1):
        _substitute(roots, links, layers[s], layers[s + 1])


@_compiled
def _eliminate(
    layers: Ints, places: _Places, links: Floats, dense: NDArray[Any], work: Floats
) -> None:
    """Take each block's share from above the diagonal. A row that is no tie takes away zero."""
    for s in range(len(layers) - 1):
        first, last = layers[s], layers[s + 1]
        for earlier in layers[:s]:
            rows, columns = places[earlier:], places[first:last]
            for i in range(len(columns)):
                work[i] = 0.0
            for a in range(len(links)):
                _add_product(work, 1.0, links[a, first:last], links[a, earlier:])
            for i in range(len(columns)):
                dense[rows[i], columns[i]] -= work[i]


@_compiled
def _forward(factors: _Factors, of_blocks: Floats, of_shared: Floats, rhs: Floats) -> None:
    layers, order, shared, signs, pulls, links, roots, work = factors
    _substitute(roots, of_blocks, 0, len(work))
    for s in range(len(layers) - 1):
        rows = slice(layers[s], layers[s + 1])
        places, targets, entries = order[rows], shared[rows], signs[rows]
        for i in range(len(places)):
            work[i] = rhs[places[i]]
            of_shared[targets[i]] += entries[i] * work[i]
        for a in range(len(links)):
            _add_product(of_blocks[a], 1.0, links[a, rows], work)
    for s in range(len(layers) - 1):
        rows = slice(layers[s], layers[s + 1])
        targets, entries = shared[rows], pulls[rows]
        for i in range(len(targets)):
            work[i] = 0.0
        for a in range(len(links)):
            _add_product(work, 1.0, links[a, rows], of_blocks[a])
        for i in range(len(targets)):
            of_shared[targets[i]] -= entries[i] * work[i]


@_compiled
def _backward(factors: _Factors, of_blocks: Floats, of_shared: Floats, solution: Floats) -> None:
    layers, order, shared, signs, pulls, links, roots, work = factors
    for s in range(len(layers) - 1):
        rows = slice(layers[s], layers[s + 1])
        sources, entries = shared[rows], pulls[rows]
        for i in range(len(sources)):
            work[i] = entries[i] * of_shared[sources[i]]
        for a in range(len(links)):
            _add_product(of_blocks[a], -1.0, links[a, rows], work)
    for s in range(len(layers) - 1):
        rows = slice(layers[s], layers[s + 1])
        places, sources, entries = order[rows], shared[rows], signs[rows]
        for i in range(len(sources)):
            work[i] = entries[i] * of_shared[sources[i]]
        for a in range(len(links)):
            _add_product(work, 1.0, links[a, rows], of_blocks[a])
        for i in range(len(places)):
            solution[places[i]] = work[i]
    for a in range(len(roots) - 1, -1, -1):
        for c in range(a + 1, len(roots)):
            _add_product(of_blocks[a], -1.0, roots[c, a], of_blocks[c])
        _scale(of_blocks[a], roots[a, a])
