import _thread
import pickle
import signal
import threading
from functools import partial, partialmethod

import cvxpy as cp
import numpy as np
import pandas as pd
import pytest

import frontier_lp as flp
from frontier_lp.shape_constrained.algorithms import constraint_generation
from frontier_lp.shape_constrained.algorithms.squared_loss import SquaredLoss
from frontier_lp.solvers import convex
from tests.samples import AWKWARD, awkward, ordinary

SLOPES = {"x1": (0.6, 0.9), "x2": (None, 0.7)}


def whole_model(x, y, tau=0.5, cost=False, rts="vrs", weights=1.0, lowest=0, highest=1e3):
    """The textbook statement: a hyperplane for each unit, with every other unit on one side."""
    alpha, beta = cp.Variable(len(x)), cp.Variable(x.shape)
    planes = alpha[:, None] + beta @ x.T
    fitted, sign = cp.diag(planes), -1 if cost else 1
    beyond = sign * (y - fitted)
    squares = tau * cp.pos(beyond) ** 2 + (1 - tau) * cp.neg(beyond) ** 2
    constraints = [
        sign * (planes - fitted[None, :]) >= 0,
        beta >= np.broadcast_to(lowest, x.shape),
        beta <= np.broadcast_to(highest, x.shape),
        *([alpha == 0] if rts == "crs" else []),
    ]
    problem = cp.Problem(cp.Minimize(cp.sum(cp.multiply(weights, squares))), constraints)
    problem.solve("CLARABEL", canon_backend="SCIPY", tol_gap_abs=1e-9, tol_gap_rel=1e-9)
    return problem.value, fitted.value


@pytest.mark.parametrize("cost", [False, True])
@pytest.mark.parametrize("rts", ["vrs", "crs"])
@pytest.mark.parametrize("bounded", [False, True])
@pytest.mark.parametrize("tau", [None, 0.9])
def test_fits_equal_the_textbook_model(cost, rts, bounded, tau):
    x, y = ordinary(0, 40, 2)
    model = {"cost": cost, "rts": rts, "weights": 1 / y[:, 0]}
    limits = {"lowest": [0.6, 0], "highest": [0.9, 0.7]} if bounded else {}
    loss, fitted = whole_model(x, y[:, 0], tau or 0.5, **model, **limits)
    model["slopes"] = SLOPES if bounded else None
    found = flp.convex_expectile(x, y, tau=tau, **model) if tau else flp.cnls(x, y, **model)
    assert found.objective == pytest.approx(loss if tau else 2 * loss, rel=1e-7)
    np.testing.assert_allclose(found.fitted, fitted, rtol=1e-4)
    assert max(found.gap, found.violation) < 1e-7


@pytest.mark.parametrize("kind", AWKWARD)
def test_generated_constraints_equal_all_of_them(kind):
    x, y = awkward(kind, 1, 40, 2)
    generated, whole = flp.cnls(x, y), flp.cnls(x, y, solver="CLARABEL")
    assert generated.objective == pytest.approx(whole.objective, rel=1e-7, abs=1e-10 * y.max() ** 2)
    np.testing.assert_allclose(generated.fitted, whole.fitted, atol=1e-5 * y.max())


@pytest.mark.parametrize("model", [{}, {"cost": True, "slopes": SLOPES}, {"rts": "crs"}])
def test_the_interior_point_method_needs_no_statement_even_with_gross_errors(model, monkeypatch):
    x, y = ordinary(6, 120, 2)
    y[::40] *= 10
    whole = flp.convex_expectile(x, y, tau=0.8, **model, solver="CLARABEL")
    monkeypatch.delattr(convex, "solve")
    found = flp.convex_expectile(x, y, tau=0.8, **model)
    np.testing.assert_allclose(found.fitted, whole.fitted, rtol=1e-6)


def test_the_statement_finishes_what_the_interior_point_method_leaves(monkeypatch):
    x, y = ordinary(6, 120, 2)
    converged = flp.cnls(x, y)
    monkeypatch.setattr(SquaredLoss, "solve", partialmethod(SquaredLoss.solve, 1e-3))
    np.testing.assert_allclose(flp.cnls(x, y).fitted, converged.fitted, rtol=1e-6)


@pytest.mark.parametrize(("units", "inputs"), [(40, 1), (40, 2), (120, 2)])
def test_a_failure_of_the_statement_leaves_the_interior_point_method(units, inputs, monkeypatch):
    def fail(*_, **__):
        raise flp.SolverError("No conclusion.")

    x, y = ordinary(6, units, inputs)
    expected = flp.cnls(x, y).fitted
    monkeypatch.setattr(constraint_generation, "_WANTED_GAP", 0)
    monkeypatch.setattr(convex, "solve", fail)
    np.testing.assert_allclose(flp.cnls(x, y).fitted, expected, rtol=1e-6)
    with pytest.raises(flp.SolverError, match="No conclusion"):
        flp.cnls(x, y, solver="CLARABEL")


def test_stopping_with_constraints_breached_is_an_error(monkeypatch):
    monkeypatch.setattr(
        constraint_generation.LeastSquares, "add_breached", lambda *arguments: False
    )
    monkeypatch.setattr(SquaredLoss, "solve", partialmethod(SquaredLoss.solve, 1e-3))
    with pytest.raises(flp.SolverError, match="could not be certified"):
        flp.cnls(*ordinary(0, 80, 3))


@pytest.mark.parametrize("cost", [False, True])
@pytest.mark.parametrize("rts", ["vrs", "crs"])
def test_planes_and_predictions_keep_to_the_bounds(cost, rts):
    x, y = ordinary(2, 30, 2)
    found = pickle.loads(pickle.dumps(flp.cnls(x, y, cost=cost, rts=rts, slopes=SLOPES)))
    assert found.hyperplanes.x1.between(0.6 - 1e-9, 0.9 + 1e-9).all()
    assert found.hyperplanes.x2.between(0, 0.7 + 1e-9).all()
    np.testing.assert_allclose(found.predict(x), found.fitted)

    points, sign = np.array([[0.1, 0.2], [5, 5], [40, 0.5], [30, 60]]), -1 if cost else 1
    with pytest.warns(flp.ExtrapolationWarning):
        predicted = found.predict(points)
    for point, value in zip(points, predicted, strict=True):
        alpha, beta = (
            cp.Variable() * (rts == "vrs"),
            cp.Variable(2, bounds=list(np.array([[0.6, 0], [0.9, 0.7]]))),
        )
        supports = sign * (alpha + x @ beta - found.fitted.to_numpy()) >= 0
        nearest = cp.Problem(cp.Minimize(sign * (alpha + point @ beta)), [supports]).solve("HIGHS")
        assert value == pytest.approx(sign * nearest, abs=1e-6)


def test_tau_is_the_share_of_distance_inside():
    residuals = flp.convex_expectile(*ordinary(3, 60, 2), tau=0.8).residuals
    assert -residuals[residuals < 0].sum() / residuals.abs().sum() == pytest.approx(0.8)


def test_neither_units_nor_row_order_matter():
    x, y = ordinary(4, 50, 2)
    order = np.random.default_rng(0).permutation(50)
    changed = flp.cnls(pd.DataFrame(x * [1e8, 1e-5]).iloc[order], y[order] * 1e6)
    np.testing.assert_allclose(changed.fitted.sort_index() / 1e6, flp.cnls(x, y).fitted, rtol=1e-6)


@pytest.mark.parametrize("method", [flp.cnls, partial(flp.convex_expectile, tau=0.9), flp.stoned])
@pytest.mark.parametrize(
    ("sites", "inputs", "copies", "message"),
    [
        (5_001, 1, 1, "distinct units.*limit is 5,000"),
        (3_001, 10, 1, "distinct units.*limit is 3,000"),
        (10, 51, 1, "Too many inputs"),
        (11, 1, 10_000, "Too many units"),
    ],
)
def test_samples_past_the_limits_are_refused(method, sites, inputs, copies, message):
    x = np.tile(np.arange(1.0, sites + 1)[:, None], (copies, inputs))
    with pytest.raises(flp.DataError, match=message):
        method(x, x[:, 0])


def test_ctrl_c_does_not_wait_for_the_solver(monkeypatch, request):
    # A shell's background job starts with Ctrl-C ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
    released, finished = threading.Event(), threading.Event()

    def long_solve(*_):
        _thread.interrupt_main()
        released.wait(30)
        finished.set()

    monkeypatch.setattr(convex, "_solve", long_solve)
    with pytest.raises(KeyboardInterrupt):
        flp.cnls([1, 2, 3], [1, 3, 2])
    assert threading.active_count() > 1
    assert not finished.is_set()
    released.set()


def test_two_units_and_one_site():
    assert flp.cnls([1, 2], [3, 1]).fitted.tolist() == pytest.approx([2, 2])
    assert flp.cnls([1, 1, 1], [1, 2, 6]).fitted.tolist() == pytest.approx([3, 3, 3])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"tau": 1}, "below 1"),
        ({"slopes": {"land": (0, 1)}}, "names 'land', but x has x"),
        ({"slopes": {"x": 1}}, "a pair of bounds"),
        ({"slopes": {"x": (2, 1)}}, "lower ≤ upper"),
        ({"x": np.arange(1001), "y": np.ones(1001), "solver": "HIGHS"}, "Leave out `solver`"),
    ],
)
def test_bad_arguments_are_refused(change, message):
    with pytest.raises(flp.DataError, match=message):
        flp.convex_expectile(**{"x": [1, 2, 3], "y": [1, 2, 3], "tau": 0.5} | change)


@pytest.mark.parametrize("seed", range(12))
def test_closely_spaced_units_with_one_input_are_certified(seed):
    data = flp.simulate(200, outlier_share=0.1, seed=seed)
    assert flp.cnls(data.x, data.y).gap < 1e-6
