"""The one place that runs a cvxpy problem, and reads its status."""

import warnings
from concurrent.futures import Future
from threading import Thread

import cvxpy as cp

from frontier_lp.errors import DataError, SolverError

# Defaults leave errors near 1e-6, too coarse to tell a unit on the frontier from one beside it.
_TIGHT: dict[str, dict[str, float]] = {
    "CLARABEL": {"tol_gap_abs": 1e-11, "tol_gap_rel": 1e-11, "tol_feas": 1e-11},
    "HIGHS": {"primal_feasibility_tolerance": 1e-9, "dual_feasibility_tolerance": 1e-9},
}
# On large Afriat models, Clarabel's automatic choice of factorisation is ten times slower.
_ALWAYS = {"CLARABEL": {"direct_solve_method": "qdldl"}}


def solve(problem: cp.Problem, solver: str, *, roughly: bool = False) -> bool:
    """Solve `problem`, and say whether it has an optimum. A solver that cannot tell is an error.

    A caller that certifies the answer itself can take one that is only `roughly` optimal.
    """
    name = solver.upper()
    if name not in cp.installed_solvers():
        installed = ", ".join(cp.installed_solvers())
        raise DataError(f"The solver {solver!r} is not installed. Choose one of {installed}.")
    outcome: Future[bool] = Future()

    def work() -> None:
        try:
            outcome.set_result(_solve(problem, name, roughly))
        except BaseException as error:
            outcome.set_exception(error)

    # Solvers are deaf to Ctrl-C for a whole solve, so they run on a thread that can be left.
    thread = Thread(target=work, daemon=True)
    thread.start()
    while thread.is_alive():
        thread.join(0.2)  # on Windows, a wait without a timeout is deaf too
    return outcome.result()


def _solve(problem: cp.Problem, name: str, roughly: bool) -> bool:
    status = "an error"
    for options in (_TIGHT.get(name, {}), {}):
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", UserWarning)  # the status says the same
                problem.solve(solver=name, warm_start=False, **_ALWAYS.get(name, {}), **options)
        except (cp.SolverError, ValueError) as error:  # the second, for an unknown status
            status = f"the error '{error}'"
            continue
        if roughly and problem.status == cp.OPTIMAL_INACCURATE:
            return True
        if problem.status in (cp.OPTIMAL, cp.INFEASIBLE, cp.UNBOUNDED):
            return bool(problem.status == cp.OPTIMAL)
        status = f"the status '{problem.status}'"
    raise SolverError(f"{name} stopped with {status}. Try another solver.")
