"""Which method fits a regression. Each one ends in the same certificate."""

from collections.abc import Callable
from functools import cache

from frontier_lp.data.limits import require_within
from frontier_lp.data.sample import Sample
from frontier_lp.quantile.regression import Fit, Regression
from frontier_lp.quantile.walk import Walk

MOST_VARIABLES = 50
MOST_UNITS = 200_000
MOST_UNITS_OFF_A_LINE = 10_000
_SPLIT = "Fit each year or group on its own."

# Up to these numbers of sites the simplex method is the fastest along a grid of τ.
_WALK_ON_A_LINE = 2_000
_WALK = 600


def require_fittable(sample: Sample) -> None:
    variables = len(sample.x.names) + len(sample.y.names)
    require_within("variables for a quantile frontier", variables, MOST_VARIABLES, "Merge some.")
    require_within("units for a quantile frontier", len(sample), MOST_UNITS, _SPLIT)


def fitter(regression: Regression, solver: str | None) -> Callable[[float], Fit]:
    """A function from τ to the fit: the fast path, or the cvxpy statement on `solver`."""
    if solver is not None:
        from frontier_lp.quantile.statement import fit_quantile

        return lambda tau: fit_quantile(regression, tau, solver)
    if len(regression.x) <= (_WALK_ON_A_LINE if regression.on_a_line else _WALK):
        return Walk(regression).fit
    attempt, walk = _large_sample_method(regression), cache(lambda: Walk(regression))
    dea = regression.envelope(regression.tops)

    def fit(tau: float) -> Fit:
        # DEA is the answer at τ = 1, and at every τ if it passes through all the units.
        if (enveloped := regression.certify(dea, tau, 0.0)).certified:
            return enveloped
        found = attempt(tau)
        return found if found is not None and found.certified else walk().fit(tau)

    return fit


def _large_sample_method(regression: Regression) -> Callable[[float], Fit | None]:
    if regression.on_a_line:
        from frontier_lp.quantile.knots import Knots

        return Knots(regression).fit
    from frontier_lp.quantile.barrier import Barrier

    what = "units for a quantile frontier with several inputs or outputs"
    require_within(what, len(regression.site), MOST_UNITS_OFF_A_LINE, _SPLIT)
    return Barrier(regression).fit
