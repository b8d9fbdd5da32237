"""The one place that talks to HiGHS: what goes in is validated, and every status is read."""

from dataclasses import dataclass

import highspy
import numpy as np

from frontier_lp.arrays import Bools, Floats, Ints
from frontier_lp.errors import SolverError

# Presolve would discard the basis that re-solving starts from. The tolerances are HiGHS's
# tightest: they cost some pivots, and let its answers pass our checks.
_OPTIONS: dict[str, bool | int | float | str] = {
    "output_flag": False,
    "presolve": "off",
    "primal_feasibility_tolerance": 1e-10,
    "dual_feasibility_tolerance": 1e-10,
    "small_matrix_value": 1e-12,
}


@dataclass(frozen=True)
class SparseColumns:
    """One column of an LP in each row of both arrays. Entries of zero are padding."""

    rows: Ints
    entries: Floats

    def take(self, which: Bools) -> SparseColumns:
        return SparseColumns(self.rows[which], self.entries[which])


class LinearProgram:
    """Minimise cost @ v over row_lower <= A @ v <= row_upper, re-solving from the last basis."""

    def __init__(self, row_lower: Floats, row_upper: Floats, **options: float | str) -> None:
        self._highs = highspy.Highs()
        self.configure(**_OPTIONS | options)
        none = np.empty(0, dtype=np.int32)
        _require(
            self._highs.addRows(len(row_lower), row_lower, row_upper, 0, none, none, np.empty(0))
        )

    def configure(self, **options: float | str) -> None:
        for name, value in options.items():
            _require(self._highs.setOptionValue(name, value))

    def add_columns(self, new: SparseColumns, cost: Floats, lower: Floats, upper: Floats) -> None:
        # HiGHS would accept a NaN and carry on.
        if not (np.isfinite(new.entries).all() and np.isfinite(cost).all()):
            raise SolverError("A linear program has a coefficient that is not a finite number.")
        present = new.entries != 0
        counts = present.sum(axis=1)
        starts = (counts.cumsum() - counts).astype(np.int32)
        rows, entries = new.rows[present].astype(np.int32), new.entries[present]
        _require(
            self._highs.addCols(len(cost), cost, lower, upper, len(rows), starts, rows, entries)
        )

    def delete_columns(self, columns: Ints) -> None:
        _require(self._highs.deleteCols(len(columns), columns.astype(np.int32)))

    def bound_first_columns(self, lower: Floats, upper: Floats) -> None:
        columns = np.arange(len(lower), dtype=np.int32)
        _require(self._highs.changeColsBounds(len(columns), columns, lower, upper))

    def forget_basis(self) -> None:
        _require(self._highs.clearSolver())

    def solve(self) -> bool:
        """Say whether HiGHS reports an optimum. It returns kOk for infeasible models too."""
        self._highs.run()
        return self._highs.getModelStatus() == highspy.HighsModelStatus.kOptimal

    def solution(self) -> tuple[Floats, Floats]:
        """The value of each column, and the dual of each row."""
        found = self._highs.getSolution()
        return np.array(found.col_value), np.array(found.row_dual)


def _require(status: highspy.HighsStatus) -> None:
    if status == highspy.HighsStatus.kError:
        raise SolverError("HiGHS refused a change to its model.")
