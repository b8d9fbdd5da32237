"""`compare`: several estimators of efficiency on the same data."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from frontier_lp.comparison.by_period import by_period
from frontier_lp.comparison.likelihood import OF_PANELS, POOLED, LikelihoodFrontiers
from frontier_lp.comparison.result import Comparison, Method
from frontier_lp.data.columns import Data
from frontier_lp.data.limits import require_within
from frontier_lp.data.panel import as_panel
from frontier_lp.data.period_levels import require_poolable
from frontier_lp.data.sample import as_sample
from frontier_lp.envelopment.models.radial import dea
from frontier_lp.envelopment.outliers.removal import remove_influential
from frontier_lp.envelopment.specification import radial_form
from frontier_lp.errors import FrontierError
from frontier_lp.options import checked
from frontier_lp.progress import tracked
from frontier_lp.screening.result import ScreenResult
from frontier_lp.screening.screen import screen
from frontier_lp.screening.smooth_frontier import smooth_frontier
from frontier_lp.shape_constrained.stoned import stoned

_MOST_FOR_STONED = 1_500  # rows; past this it would take far longer than all the others together


@checked
def compare(
    x: Data,
    y: Data,
    *,
    unit: Data | None = None,
    time: Data | None = None,
    pool: bool = False,
    cost: bool = False,
    translog: bool = False,
    progress: bool = False,
) -> Comparison:
    """Run DEA, DEA after Wilson's removal, SDEA, the smooth frontier, StoNED and likelihood ones.

    A method that cannot apply to these data is reported in `status` with its reason, and the others
    still run.

    Parameters
    ----------
    x : array-like or DataFrame
        The inputs, or with `cost` the cost drivers, with a row for each unit.
    y : array-like, Series or DataFrame
        The outputs, or the cost.
    unit, time, pool
        As for `screen`. With `time`, every method's frontier moves from period to period, and two
        likelihood frontiers for panels are added.
    cost : bool, default False
        Whether `y` is a cost.
    translog : bool, default False
        Make the likelihood frontiers translog, in place of Cobb-Douglas.
    progress : bool, default False
        Show a progress bar.

    Returns
    -------
    Comparison
        With `efficiency` (units by method), `status`, `rank_correlation` and `tests`.

    Examples
    --------
    >>> import frontier_lp as flp
    >>> sample = flp.simulate(80, noise=0.05, seed=1)
    >>> list(flp.compare(sample.x, sample.y).efficiency)
    ['dea', 'dea_wilson', 'sdea', 'smooth', 'stoned', 'half_normal', 'skew_normal']
    """
    sample = as_sample(x, y, min_units=3)
    panel = as_panel(sample.index, unit, time)
    every_row = np.ones(len(sample), np.bool_)
    frontier_of_row = panel.frontier_of_row(every_row, sample.n_variables, pool)
    require_poolable(sample, panel, frontier_of_row, every_row)
    radial, orientation = radial_form(sample, cost)
    likelihood = LikelihoodFrontiers(sample, panel, frontier_of_row, cost, translog)
    pair = sample.x.frame(), sample.y.frame()
    shared: dict[str, Any] = {"unit": unit, "time": time, "cost": cost}
    fits: dict[str, Method] = {}

    def smooth() -> Method:
        if isinstance(screening := fits.get("sdea"), ScreenResult):
            return screening.smooth
        return smooth_frontier(*pair, pool=pool, **shared)

    def least_squares() -> Method:
        remedy = "Run `stoned` on its own, and allow it some minutes."
        require_within("rows for StoNED in a comparison", len(sample), _MOST_FOR_STONED, remedy)
        return stoned(*pair, unit=unit, time=time if frontier_of_row.any() else None, cost=cost)

    def enveloped(method: Callable[..., Any]) -> Method:
        return by_period(partial(method, orientation=orientation), radial, frontier_of_row)

    models = POOLED | (OF_PANELS if (panel.lengths > 1).any() else {})
    fitters: dict[str, Callable[[], Method]] = {
        "dea": lambda: enveloped(dea),
        "dea_wilson": lambda: enveloped(remove_influential),
        "sdea": lambda: screen(*pair, pool=pool, **shared),
        "smooth": smooth,
        "stoned": least_squares,
        **{name: partial(likelihood.fit, model) for name, model in models.items()},
    }
    refusals: dict[str, FrontierError] = {}
    for method, fit in tracked(fitters.items(), len(fitters), "Comparing", progress):
        try:
            fits[method] = fit()
        except FrontierError as error:
            refusals[method] = error.with_traceback(None)
    # These two alone leave a bad row out, which would leave nothing to compare them with.
    if not fits.keys() - {"sdea", "smooth"}:
        raise refusals["dea"]
    periods = panel.periods_by_frontier(frontier_of_row)
    return Comparison(sample, fits, refusals, likelihood.tests(fits), panel, periods, pool)
