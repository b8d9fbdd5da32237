"""Which algorithm fits a quantile frontier. If its answer is not certified, another one tries."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache

from frontier_lp.data.limits import require_within
from frontier_lp.data.sample import Sample
from frontier_lp.errors import SolverError
from frontier_lp.shape_constrained.algorithms.cutting_plane import CuttingPlane
from frontier_lp.shape_constrained.regression import Accuracy, Fit, Regression
from frontier_lp.shape_constrained.slope_bounds import BoundedRegression

# From τ, the accuracy that will do, and a fit at a near τ. It may be more accurate than asked.
type Fitter = Callable[[float, Accuracy, Fit | None], Fit]
type _Method = Callable[[float, Accuracy, Fit | None], Fit | None]

MOST_VARIABLES = 50
MOST_UNITS = 1_000_000
MOST_EXACT = 10_000  # units, with several inputs or outputs; the time grows with their cube

# Up to these numbers of sites the cutting-plane method is the fastest along a grid of τ.
_FEW_SITES_ONE_INPUT = 2_000
_FEW_SITES = 400
_FEW_SITES_ROUGHLY = 180  # where an approximation will do, which it cannot stop early to give


def require_fittable(sample: Sample) -> None:
    variables, split = sample.n_variables, "Fit each year or group on its own."
    require_within("variables for this frontier", variables, MOST_VARIABLES, "Merge some.")
    require_within("units for this frontier", len(sample), MOST_UNITS, split)


def is_small(regression: Regression, *, roughly: bool) -> bool:
    """Whether the cutting-plane method comes first."""
    sites = len(regression.x)
    if regression.has_one_input:
        return sites <= _FEW_SITES_ONE_INPUT
    # Its time grows with the sites, and the interior-point method's with the units.
    ties = min(len(regression.site), MOST_EXACT) / sites
    return sites <= max(_FEW_SITES_ROUGHLY * ties**0.4, 0 if roughly else _FEW_SITES)


def is_merged(regression: Regression) -> bool:
    """Whether its fits are approximations, from merged units."""
    exact = regression.has_one_input or is_small(regression, roughly=False)
    return len(regression.site) > MOST_EXACT and not exact


def fitter(regression: Regression, solver: str | None) -> Fitter:
    """The fast path, or the cvxpy statement on `solver`."""
    if solver is not None:
        from frontier_lp.shape_constrained.afriat import quantile_regression

        return lambda tau, *_: quantile_regression(regression, tau, solver)
    simplex = cache(lambda: _always_exact(CuttingPlane(regression).fit))
    large_sample = cache(lambda: _large_sample_method(regression))

    def fit(tau: float, accuracy: Accuracy, near: Fit | None) -> Fit:
        roughly = accuracy < Accuracy.FINAL or (near is not None and near.approximate)
        # A method that a poor start has led astray may well succeed afresh.
        attempts = [(large_sample, start) for start in dict.fromkeys([near, None])]
        if len(regression.x) <= MOST_EXACT:  # or the cutting-plane method would take days
            attempts.insert(0 if is_small(regression, roughly=roughly) else 2, (simplex, None))
        for method, start in attempts:
            with suppress(SolverError):
                found = method()(tau, accuracy, start)
                if found is not None and (found.certified or found.approximate):
                    return found
        raise SolverError(
            f"The frontier at τ = {tau:g} could not be certified as optimal. "
            "Look for values many orders of magnitude from the rest of their column."
        )

    return fit


def expectile_fitter(regression: Regression, solver: str | None) -> Fitter:
    """The same, for the loss in squares. Its limit at τ = 1 is DEA."""
    from frontier_lp.shape_constrained.algorithms.constraint_generation import LeastSquares

    unbounded = BoundedRegression.of(regression, [""] * regression.x.shape[1], {})

    def fit(tau: float, *_: object) -> Fit:
        if tau == 1:
            return regression.certify(regression.dea, tau, 0.0)
        return LeastSquares(unbounded, tau, 1 - tau).fit(solver)

    return fit


def _always_exact(fit: Callable[[float], Fit | None]) -> _Method:
    return lambda tau, *_: fit(tau)


def _large_sample_method(regression: Regression) -> _Method:
    from frontier_lp.shape_constrained.algorithms.aggregation import aggregated_fit
    from frontier_lp.shape_constrained.algorithms.interior_point import InteriorPoint
    from frontier_lp.shape_constrained.algorithms.one_input import OneInput

    @cache
    def exact() -> _Method:
        if regression.has_one_input:
            return _always_exact(OneInput(regression).fit)
        return InteriorPoint(regression).fit

    def fit(tau: float, accuracy: Accuracy, near: Fit | None) -> Fit | None:
        # DEA is the answer at τ = 1, and at every τ if it passes through all the units.
        if (enveloped := regression.certify(regression.dea, tau, 0.0)).certified:
            return enveloped
        if len(regression.site) > MOST_EXACT and not regression.has_one_input:
            return aggregated_fit(regression, tau, accuracy, near)
        return exact()(tau, accuracy, near)

    return fit
