"""The one place that runs a cvxpy problem, and reads its status."""

import warnings

import cvxpy as cp

from frontier_lp.errors import DataError, SolverError

# Defaults leave errors near 1e-6, too coarse to tell a unit on the frontier from one beside it.
_TIGHT: dict[str, dict[str, float]] = {
    "CLARABEL": {"tol_gap_abs": 1e-11, "tol_gap_rel": 1e-11, "tol_feas": 1e-11},
    "HIGHS": {"primal_feasibility_tolerance": 1e-9, "dual_feasibility_tolerance": 1e-9},
}


def solve(problem: cp.Problem, solver: str) -> bool:
    """Solve `problem`, and say whether it has an optimum. A solver that cannot tell is an error."""
    name = solver.upper()
    if name not in cp.installed_solvers():
        installed = ", ".join(cp.installed_solvers())
        raise DataError(f"The solver {solver!r} is not installed. Choose one of {installed}.")
    status = "an error"
    for options in (_TIGHT.get(name, {}), {}):
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", UserWarning)  # the status says the same
                problem.solve(solver=name, warm_start=False, **options)
        except cp.SolverError as error:
            status = f"the error '{error}'"
            continue
        if problem.status in (cp.OPTIMAL, cp.INFEASIBLE, cp.UNBOUNDED):
            return bool(problem.status == cp.OPTIMAL)
        status = f"the status '{problem.status}'"
    raise SolverError(f"{name} stopped with {status}. Try another solver.")
