"""Rows that each hold one block of variables and one shared variable, and their normal equations.

The blocks are eliminated one at a time. That leaves a dense system in the shared variables that
some row ties to a block.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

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

    @cached_property
    def matrix(self) -> sparse.csr_array[np.float64]:
        columns = self.block[:, None] * self.width + np.arange(self.width + 1)
        columns[:, -1] = self.count * self.width + self.shared
        starts = np.arange(0, columns.size + 1, self.width + 1)
        shape = (len(self.rhs), self.count * (self.width + 1))
        return sparse.csr_array((self.entries.ravel(), columns.ravel(), starts), shape)

    @cached_property
    def transposed(self) -> sparse.csc_array[np.float64]:
        return self.matrix.T

    @cached_property
    def ties(self) -> Bools:
        """The rows that hold both a block and a shared variable."""
        return np.asarray(self.entries[:, -1] > 0)

    def factorise(self, scales: Floats, diagonal: Floats) -> Callable[[Floats], Floats]:
        """A solver for the matrix Aᵀ diag(scales) A + diag(diagonal)."""
        for rounding in (_ROUNDING, 1e2 * _ROUNDING):
            with suppress(np.linalg.LinAlgError):
                return self._factorise(scales, diagonal, rounding)
        return self._factorise(scales, diagonal, 1e4 * _ROUNDING)

    def _factorise(
        self, scales: Floats, diagonal: Floats, rounding: float
    ) -> Callable[[Floats], Floats]:
        split = self.count * self.width
        from_rows = np.bincount(self.shared, scales * self.entries[:, -1] ** 2, self.count)
        own = (diagonal[split:] + from_rows) * (1 + rounding)
        tied = np.bincount(self.shared[self.ties], minlength=self.count) > 0
        places = np.where(self.ties, tied.cumsum()[self.shared] - 1, -1)
        starts = np.searchsorted(self.block, np.arange(self.count + 1))

        dense, roots = np.diag(own[tied]), np.zeros((self.count, self.width, self.width))
        links = np.empty((self.width, len(scales)))
        _eliminate(starts, self.entries, places, scales, diagonal, roots, links, dense)
        solve_dense = cholesky_solver(dense)

        def solve(rhs: Floats) -> Floats:
            solution = rhs.copy()
            shared = rhs[split:][tied]
            _forward(starts, places, roots, links, solution, shared)
            shared = solve_dense(shared)
            _backward(starts, places, roots, links, solution, shared)
            solution[split:] /= own
            solution[split:][tied] = shared
            return solution

        return solve


_compiled = compiled(reorder_sums=True)


@_compiled
def _eliminate(
    starts: Ints,
    entries: Floats,
    places: Ints,
    scales: Floats,
    diagonal: Floats,
    roots: Floats,
    links: Floats,
    dense: Floats,
) -> None:
    """Factor each block, and take its share from the lower triangle of `dense`.

    `roots` are the Cholesky factors with their diagonals inverted.
    """
    width = len(links)
    products = np.empty(len(places))
    for i in range(len(roots)):
        first, last, root = starts[i], starts[i + 1], roots[i]
        for a in range(width):
            for b in range(a + 1):
                whole = diagonal[i * width + a] if a == b else 0.0
                for k in range(first, last):
                    whole += scales[k] * entries[k, a] * entries[k, b]
                rest = whole
                for c in range(b):
                    rest -= root[a, c] * root[b, c]
                root[a, b] = max(rest, _ROUNDING * whole) ** -0.5 if a == b else rest * root[b, b]
            for k in range(first, last):
                link = scales[k] * entries[k, a] * entries[k, width]
                for c in range(a):
                    link -= root[a, c] * links[c, k]
                links[a, k] = link * root[a, a]
        for k in range(first, last):
            if places[k] < 0:
                continue
            earlier, row = places[first : k + 1], dense[places[k]]
            products[: len(earlier)] = 0.0
            for a in range(width):
                link, others = links[a, k], links[a, first : k + 1]
                for other in range(len(earlier)):
                    products[other] += link * others[other]
            for other in range(len(earlier)):
                if earlier[other] >= 0:
                    row[earlier[other]] -= products[other]


@_compiled
def _forward(
    starts: Ints, places: Ints, roots: Floats, links: Floats, blocks: Floats, shared: Floats
) -> None:
    width = len(links)
    for i in range(len(roots)):
        for a in range(width):
            value = blocks[i * width + a]
            for c in range(a):
                value -= roots[i, a, c] * blocks[i * width + c]
            blocks[i * width + a] = value = value * roots[i, a, a]
            for k in range(starts[i], starts[i + 1]):
                if places[k] >= 0:
                    shared[places[k]] -= links[a, k] * value


@_compiled
def _backward(
    starts: Ints, places: Ints, roots: Floats, links: Floats, blocks: Floats, shared: Floats
) -> None:
    width = len(links)
    for i in range(len(roots)):
        for a in range(width - 1, -1, -1):
            value = blocks[i * width + a]
            for k in range(starts[i], starts[i + 1]):
                if places[k] >= 0:
                    value -= links[a, k] * shared[places[k]]
            for c in range(a + 1, width):
                value -= roots[i, c, a] * blocks[i * width + c]
            blocks[i * width + a] = value * roots[i, a, a]
