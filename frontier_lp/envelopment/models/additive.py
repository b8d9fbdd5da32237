"""The additive model: the function `additive`, and its result.

Its LP is that of DEA's second phase, `slack_lp`, started from the unit itself.
"""

from dataclasses import dataclass

import numpy as np

from frontier_lp.arrays import Floats
from frontier_lp.data.columns import Data
from frontier_lp.envelopment.algorithms import select
from frontier_lp.envelopment.algorithms.fast_path import Envelope
from frontier_lp.envelopment.algorithms.second_phase import of_order_one, slack_lp
from frontier_lp.envelopment.arguments import PerColumn, Reference, as_problem, per_column
from frontier_lp.envelopment.benchmarked import Distances, project
from frontier_lp.envelopment.ordered_sample import OrderedSample
from frontier_lp.envelopment.proportional_slacks import reciprocals, zeros_note
from frontier_lp.envelopment.reference_set import ReferenceSet
from frontier_lp.envelopment.specification import ConvexReturns
from frontier_lp.errors import DataError
from frontier_lp.options import checked, require_choice
from frontier_lp.wording.envelopment import model_name


@checked
def additive(
    x: Data,
    y: Data,
    *,
    weights: str | PerColumn = "range",
    rts: ConvexReturns = "vrs",
    reference: Reference | None = None,
    solver: str | None = None,
) -> AdditiveResult:
    """Score each unit by the largest weighted sum of slacks that a benchmark leaves.

    Parameters
    ----------
    x, y : array-like or DataFrame
        Inputs and outputs, with a row for each unit.
    weights : {"range", "proportional", "unit"}, list, dict or table
        What each slack is divided by: its column's range times the number of columns, which is
        the range-adjusted measure (RAM); the unit's own value (MIP); or nothing, so that the score
        depends on the units of measurement. Or give weights of zero or more: one for each column,
        or a table with a row for each unit.
    rts : {"vrs", "crs", "nirs", "ndrs"}
        Variable, constant, non-increasing or non-decreasing returns.
    reference : tuple, optional
        Inputs and outputs of other units, whose frontier is used. Named columns match by name.
    solver : str, optional
        A cvxpy solver, such as "HIGHS", to use in place of the fast path.

    Returns
    -------
    AdditiveResult
        The sum as `score`, with slacks, peers and targets.

    References
    ----------
    Charnes, Cooper, Golany, Seiford and Stutz (1985). Foundations of data envelopment analysis for
    Pareto-Koopmans efficient empirical production functions. Journal of Econometrics 30, 91-107.

    Cooper, Park and Pastor (1999). RAM: a range adjusted measure of inefficiency for use with
    additive models, and relations to other models and measures in DEA. Journal of Productivity
    Analysis 11(1), 5-42.

    Examples
    --------
    >>> import frontier_lp as flp
    >>> x, y = [1, 2, 4, 3], [1, 4, 6, 2.5]
    >>> flp.additive(x, y, weights="unit").score.round(3).tolist()
    [0.0, 0.0, 0.0, 2.5]
    >>> flp.additive(x, y).efficiency.round(3).tolist()
    [1.0, 1.0, 1.0, 0.683]
    """
    units, spanned = as_problem(x, y, rts, solver, reference)
    envelope, points = Envelope(spanned), units.points
    worth = _as_weights(weights, units, spanned)
    found = select.solve(
        spanned,
        lambda: envelope.solve(envelope.priced_lps(points, worth)),
        slack_lp,
        [points],
        [of_order_one(worth, points)],
    )
    projections = project(spanned, points, found, worth > 0)
    scores = (worth * np.abs(projections - points)).sum(axis=1)

    kind = weights if isinstance(weights, str) else "given"
    method = model_name("Additive model", rts, None, f"{kind} weights")
    notes = zeros_note(units, spanned, spanned.moving(None)) if kind == "proportional" else []
    efficiency = 1 - scores if (kind, rts) == ("range", "vrs") else None
    return AdditiveResult(method, notes, units, envelope, scores, projections, found, efficiency)


def _as_weights(weights: str | PerColumn, units: OrderedSample, reference: ReferenceSet) -> Floats:
    """The weight of each unit's slack in each column, in canonical order."""
    if not isinstance(weights, str):
        given = per_column(weights, units.sample.columns, "weights")
        if not given.any():
            raise DataError("Every weight is zero, so no slack would count. Make one positive.")
        return given[units.order]
    require_choice("weights", weights, ["range", "proportional", "unit"])
    if weights == "proportional":
        return reciprocals(units, reference, reference.moving(None))
    if weights == "unit":
        return np.ones(units.points.shape)
    ranges = np.ptp(reference.points, axis=0)
    return np.tile(1 / np.where(ranges > 0, ranges * len(ranges), np.inf), (len(units), 1))


@dataclass(frozen=True, eq=False, repr=False)
class AdditiveResult(Distances):
    """The weighted sums of the units' slacks, as `additive` returns them.

    Attributes
    ----------
    score, status : pandas.Series
        The sum, which is 0 on the frontier; and 'optimal' or why there is none.
    efficiency : pandas.Series
        For range weights under variable returns, 1 - score: the range-adjusted measure.
    peers, slacks, targets : pandas.DataFrame
        Each unit's benchmark, and how much better it is in each column.
    violation, gap : float
        The worst relative breach of a constraint, and the worst relative duality gap.

    Examples
    --------
    >>> import frontier_lp as flp
    >>> flp.additive([1, 2, 4, 3], [1, 4, 6, 2.5]).slacks.loc[3].round(3).to_dict()
    {'x': 1.0, 'y': 1.5}
    """

    title = "Additive model"
    _measure = "The weighted sum of slacks"

    @property
    def _why_infeasible(self) -> str:
        return "it lies beyond the frontier, where no benchmark is as good in every column"
