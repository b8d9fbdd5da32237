"""Running the simplex on a batch, checking each answer, and solving again those that fail."""

from dataclasses import dataclass, replace

import numpy as np

from frontier_lp.arrays import Floats, Ints
from frontier_lp.runner import Runner
from frontier_lp.solvers.distance import exact_fallback, highs_fallback, simplex
from frontier_lp.solvers.distance.lps import TOLERANCE, DistanceLPs, DistanceSolutions
from frontier_lp.solvers.distance.one_lp import OneLP
from frontier_lp.solvers.distance.ordering import blocks, z_order
from frontier_lp.solvers.distance.simplex import FEW_COLUMNS, STEP

# Ctrl-C is heard only between blocks, and each block starts its short list of columns afresh.
_PRICINGS_PER_BLOCK = 100_000_000
# With fewer blocks, starting threads would cost more than they save.
_BLOCKS_FOR_THREADS = 4


@dataclass(frozen=True)
class Batch:
    """LPs over shared columns, numbered as the kernel sees them."""

    columns: Floats
    convex: bool
    lps: DistanceLPs
    excluded: Ints
    auxiliary: Floats | None = None

    def take(self, which: Ints | slice) -> Batch:
        return replace(self, lps=self.lps.take(which), excluded=self.excluded[which])

    def conical(self) -> Batch:
        """The same LPs with no bound on the sum of the weights."""
        columns = self.columns.copy()
        columns[-1] = 0
        return replace(self, columns=columns, convex=False)

    def solve(self, hints: Ints) -> DistanceSolutions:
        solutions = (
            self._pivot(hints)
            if self.columns.shape[1] <= FEW_COLUMNS
            else self._pivot_in_z_order(hints)
        )
        if solutions.failed.any():
            # A fresh basis inverse sheds the rounding that pivots gathered.
            failed = np.flatnonzero(solutions.failed)
            solutions.put(failed, self.take(failed)._pivot(solutions.bases[failed]))
            for row in np.flatnonzero(solutions.failed)[:, None]:
                solutions.put(row, self.take(row)._solve_by_fallbacks())
        return solutions

    def _pivot_in_z_order(self, hints: Ints) -> DistanceSolutions:
        """Pivot with similar LPs side by side, so that they share the kernel's short list."""
        rhs, directions, worth = self.lps
        if worth is not None:  # a row that starts at zero is told apart only by its price
            directions = directions + worth[:, : rhs.shape[1]].clip(0) * ~rhs.any(axis=0)
        mix = directions / (directions.sum(axis=0) + 1e-300)
        order = z_order(np.hstack([rhs, mix / (mix.sum(axis=1, keepdims=True) + 1e-300)]))
        return self.take(order)._pivot(hints[order]).take(order.argsort())

    def _pivot(self, hints: Ints) -> DistanceSolutions:
        solutions, rows = DistanceSolutions.empty(*hints.shape), len(self.columns)
        pricings = self.columns.size + 20 * rows**3  # with many rows, pivots are most of the work
        parts = list(blocks(len(hints), _PRICINGS_PER_BLOCK // pricings))

        def solve(block: slice) -> None:
            batch, answers = self.take(block), solutions.take(block)
            simplex.solve_block(*batch._arguments(), hints[block], *answers[:4])
            batch._check(answers)

        # Each block is solved by itself, so the answers are the same on any number of threads.
        if len(parts) >= _BLOCKS_FOR_THREADS:
            Runner(None).map(solve, parts, "", threads=True)
        else:
            for block in parts:
                solve(block)
        return solutions

    def _solve_by_fallbacks(self) -> DistanceSolutions:
        """Hand a batch of one LP to HiGHS, and then to exact arithmetic. It may still fail."""
        solutions = DistanceSolutions.empty(*self.lps.rhs.shape)
        lp = OneLP.of(*self._arguments())
        highs_fallback.solve_one(lp, solutions)
        self._check(solutions)
        if solutions.failed.any():
            solutions = self._pivot(solutions.bases)
        if solutions.failed.any():
            solutions = self._pivot(np.full_like(solutions.bases, STEP))
        if not solutions.failed.any():
            return solutions
        exact = exact_fallback.solve_one(lp)
        return solutions._replace(feasible=np.zeros(1, np.bool_)) if exact is None else exact

    def _check(self, solutions: DistanceSolutions) -> None:
        simplex.check_block(
            *self._arguments(), TOLERANCE, *solutions[:4], solutions.violations, solutions.gaps
        )

    def _arguments(self) -> tuple[Floats, bool, Floats, Floats, Ints, Floats | None, Floats | None]:
        rhs, directions, worth = self.lps
        return self.columns, self.convex, rhs, directions, self.excluded, self.auxiliary, worth
