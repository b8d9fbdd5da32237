"""Rows that each hold one block of variables and one shared variable, and their normal equations.

The blocks are eliminated one at a time. That leaves a dense system in the shared variables that
some row ties to a block.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from frontier_lp.arrays import Bools, Floats, Ints
from frontier_lp.solvers.cholesky import cholesky_solver
from frontier_lp.solvers.compilation import compiled

# The least relative size of a pivot. More keeps the factor definite, but bends the Newton step.
_ROUNDING = 1e-13


@dataclass(frozen=True, eq=False)
class BlockRows:
    """Row k is `entries[k]` times the variables of `block[k]` and then variable `shared[k]`.

    The variables are `count` blocks, and then `count` shared ones. To be factorised, the rows must
    be in order of block and then of shared variable.
    """

    count: int
    block: Ints
    shared: Ints
    entries: Floats
    rhs: Floats

    @property
    def width(self) -> int:
        return int(self.entries.shape[1] - 1)

    def take(self, which: Ints) -> BlockRows:
        entries = self.entries.take(which, axis=0)
        return BlockRows(
            self.count, self.block[which], self.shared[which], entries, self.rhs[which]
        )

    def merged(self, other: BlockRows) -> tuple[BlockRows, Ints]:
        """Both sets of rows in order, and where each came from."""
        both = BlockRows(
            self.count,
            np.append(self.block, other.block),
            np.append(self.shared, other.shared),
            np.vstack([self.entries, other.entries]),
            np.append(self.rhs, other.rhs),
        )
        order = np.argsort(both.block * self.count + both.shared, kind="stable")
        return both.take(order), order

    def products(self, variables: Floats, prices: Floats) -> tuple[Floats, Floats]:
        """The matrix times the `variables`, and its transpose times the rows' `prices`."""
        sides, totals = np.empty(len(prices)), np.zeros(len(variables))
        _multiply(self.block, self.shared, self.entries, variables, prices, sides, totals)
        return sides, totals

    def slacks(self, variables: Floats) -> Floats:
        return self.products(variables, self.rhs)[0] - self.rhs

    @cached_property
    def ties(self) -> Bools:
        """The rows that hold both a block and a shared variable."""
        return np.asarray(self.entries[:, -1] > 0)

    @cached_property
    def tied(self) -> Bools:
        """The shared variables that are in such a row."""
        return np.bincount(self.shared[self.ties], minlength=self.count) > 0

    @cached_property
    def starts(self) -> Ints:
        """Each block's first row, and then the number of rows."""
        return np.append(0, np.bincount(self.block, minlength=self.count).cumsum())

    def factorise(self, scales: Floats, *, roughly: bool) -> Callable[[Floats], Floats]:
        """A solver for Bᵀ diag(scales) B u = Bᵀ t, which takes t and gives B u.

        B is the identity above the matrix, so each vector lists the variables and then the rows.
        """
        attempts = [(_ROUNDING, True)] * roughly + [(_ROUNDING, False), (1e2 * _ROUNDING, False)]
        for rounding, single in attempts:
            with suppress(np.linalg.LinAlgError, FloatingPointError):
                return self._factorise(scales, rounding, single)
        return self._factorise(scales, 1e4 * _ROUNDING, False)

    def _factorise(
        self, scales: Floats, rounding: float, single: bool
    ) -> Callable[[Floats], Floats]:
        count, width, tied = self.count, self.width, self.tied
        split, end = count * width, count * (width + 1)
        # Layer s holds row s of each block that has one. With the longest blocks first, every loop
        # runs over many blocks at once, and is vectorised.
        lengths = np.diff(self.starts)
        blocks = np.argsort(-lengths, kind="stable")
        layers = np.append(0, (count - np.bincount(lengths).cumsum())[:-1].cumsum())
        order = np.concatenate([self.starts[blocks[:n]] + s for s, n in enumerate(np.diff(layers))])
        variables = blocks * width + np.arange(width)[:, None]

        entries, shared = self.entries.take(order, axis=0).T.copy(), self.shared[order]
        links, signs, order = entries[:-1], entries[-1], order + end
        pulls = scales[order] * signs
        own = (scales[split:end] + np.bincount(shared, pulls * signs, count)) * (1 + rounding)
        roots, work = np.zeros((width, width, count)), np.empty(count)
        _factor_blocks(layers, scales[variables], scales[order], links, roots, work)
        linked = links * pulls
        own -= np.bincount(shared, np.einsum("ak,ak->k", linked, linked), count)
        dense = np.diag(own[tied].astype(np.float32 if single else np.float64))
        if len(dense):
            places = (tied.cumsum() - 1).clip(0).astype(np.uint64)[shared]
            _eliminate(layers, places, linked, dense, work)
        solve_dense = cholesky_solver(dense)
        factors = (
            layers,
            order.astype(np.uint64),
            shared.astype(np.uint64),
            signs,
            pulls,
            links,
            roots,
            work,
        )

        def solve(rhs: Floats) -> Floats:
            solution, of_blocks, of_shared = (
                np.empty(len(rhs)),
                rhs[variables],
                rhs[split:end].copy(),
            )
            _forward(*factors, of_blocks, of_shared, rhs)
            of_tied = solve_dense(of_shared[tied])
            of_shared /= own
            of_shared[tied] = of_tied
            _backward(*factors, of_blocks, of_shared, solution)
            solution[variables], solution[split:end] = of_blocks, of_shared
            return solution

        return solve


_compiled = compiled(reorder_sums=False, allocates=False)
_inner = compiled(reorder_sums=False, allocates=False, inner=True)


@_compiled
def _multiply(
    block: Ints,
    shared: Ints,
    entries: Floats,
    variables: Floats,
    prices: Floats,
    sides: Floats,
    totals: Floats,
) -> None:
    width = entries.shape[1] - 1
    split = len(variables) // (width + 1) * width
    for k in range(len(block)):
        side = 0.0
        for a in range(width + 1):
            column = block[k] * width + a if a < width else split + shared[k]
            side += entries[k, a] * variables[column]
            totals[column] += entries[k, a] * prices[k]
        sides[k] = side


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
    """Multiply the columns of `vectors` from `first` to `last` by each block's L⁻¹."""
    for a in range(len(roots)):
        for c in range(a):
            _add_product(vectors[a, first:last], -1.0, roots[a, c], vectors[c, first:last])
        _scale(vectors[a, first:last], roots[a, a])


@_compiled
def _factor_blocks(
    layers: Ints, diagonal: Floats, scales: Floats, links: Floats, roots: Floats, work: Floats
) -> None:
    """Give each block's Cholesky factor L, its diagonal inverted, and multiply `links` by L⁻¹."""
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
def _eliminate(layers: Ints, places: Ints, links: Floats, dense: Floats, work: Floats) -> None:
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
def _forward(
    layers: Ints,
    order: Ints,
    shared: Ints,
    signs: Floats,
    pulls: Floats,
    links: Floats,
    roots: Floats,
    work: Floats,
    of_blocks: Floats,
    of_shared: Floats,
    rhs: Floats,
) -> None:
    _substitute(roots, of_blocks, 0, len(work))
    for s in range(len(layers) - 1):
        rows = slice(layers[s], layers[s + 1])
        places, targets, factors = order[rows], shared[rows], signs[rows]
        for i in range(len(places)):
            work[i] = rhs[places[i]]
            of_shared[targets[i]] += factors[i] * work[i]
        for a in range(len(links)):
            _add_product(of_blocks[a], 1.0, links[a, rows], work)
    for s in range(len(layers) - 1):
        rows = slice(layers[s], layers[s + 1])
        targets, factors = shared[rows], pulls[rows]
        for i in range(len(targets)):
            work[i] = 0.0
        for a in range(len(links)):
            _add_product(work, 1.0, links[a, rows], of_blocks[a])
        for i in range(len(targets)):
            of_shared[targets[i]] -= factors[i] * work[i]


@_compiled
def _backward(
    layers: Ints,
    order: Ints,
    shared: Ints,
    signs: Floats,
    pulls: Floats,
    links: Floats,
    roots: Floats,
    work: Floats,
    of_blocks: Floats,
    of_shared: Floats,
    solution: Floats,
) -> None:
    for s in range(len(layers) - 1):
        rows = slice(layers[s], layers[s + 1])
        sources, factors = shared[rows], pulls[rows]
        for i in range(len(sources)):
            work[i] = factors[i] * of_shared[sources[i]]
        for a in range(len(links)):
            _add_product(of_blocks[a], -1.0, links[a, rows], work)
    for s in range(len(layers) - 1):
        rows = slice(layers[s], layers[s + 1])
        places, sources, factors = order[rows], shared[rows], signs[rows]
        for i in range(len(sources)):
            work[i] = factors[i] * of_shared[sources[i]]
        for a in range(len(links)):
            _add_product(work, 1.0, links[a, rows], of_blocks[a])
        for i in range(len(places)):
            solution[places[i]] = work[i]
    for a in range(len(roots) - 1, -1, -1):
        for c in range(a + 1, len(roots)):
            _add_product(of_blocks[a], -1.0, roots[c, a], of_blocks[c])
        _scale(of_blocks[a], roots[a, a])
