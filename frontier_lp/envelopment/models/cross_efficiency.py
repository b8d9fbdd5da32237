"""Cross-efficiency: its secondary LP, the function `cross_efficiency`, and its result."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np
import pandas as pd

from frontier_lp.arrays import Floats
from frontier_lp.data.columns import Data, unit_name
from frontier_lp.envelopment.algorithms import select
from frontier_lp.envelopment.algorithms.fast_path import Envelope
from frontier_lp.envelopment.algorithms.second_phase import Benchmarks
from frontier_lp.envelopment.algorithms.secondary_goal import best_multipliers
from frontier_lp.envelopment.algorithms.solutions import Solutions
from frontier_lp.envelopment.benchmarked import Benchmarked
from frontier_lp.envelopment.limits import require_rated, require_tabulated_ratings
from frontier_lp.envelopment.models.radial import DeaResult, reference_set, solve_dea
from frontier_lp.envelopment.ordered_sample import OrderedSample
from frontier_lp.envelopment.specification import RadialModel, refuse_rows_of_zeros
from frontier_lp.options import checked
from frontier_lp.progress import tracked
from frontier_lp.solvers.distance import DistanceSolutions
from frontier_lp.solvers.distance.ordering import blocks
from frontier_lp.wording.envelopment import model_name, range_line
from frontier_lp.wording.text import Paragraph, counted_rows, option

if TYPE_CHECKING:
    from frontier_lp.envelopment.technology import Point, Statement, Technology

# Larger blocks spread NumPy's overhead, until they no longer fit the processor's cache.
_RATINGS_PER_BLOCK = 200_000
_NAMED = 5


def secondary_lp(technology: Technology, projection: Point, goal: Point, norm: Point) -> Statement:
    """Doyle and Green's choice of a rater's multipliers, which are the duals of this LP.

        max  u·goal.y - v·goal.x
        s.t. v·norm.x = 1,  u·y = θ v·x for the rater,  u·yⱼ ≤ v·xⱼ for all,  u, v ≥ 0

    The goal is the sum of the other units, and its negative for an aggressive rater.
    """
    import cvxpy as cp

    from frontier_lp.envelopment.technology import Role, Statement

    step, size = cp.Variable(), cp.Variable()
    return Statement(
        cp.Maximize(step),
        technology.envelops(Role.INPUT, goal.x + size * projection.x - step * norm.x)
        | technology.envelops(Role.OUTPUT, goal.y + size * projection.y),
    )


@checked
def cross_efficiency(
    x: Data,
    y: Data,
    *,
    goal: Literal["aggressive", "benevolent"] = "aggressive",
    formulation: Literal["ratio", "difference"] = "ratio",
    solver: str | None = None,
    progress: bool = False,
) -> CrossEfficiencyResult:
    """Score each unit by the mean of the ratings that all the units' multipliers give it.

    DEA lets each unit choose the weights that flatter it most. This ranks the units, efficient ones
    too, by everyone's weights. It assumes constant returns, and is input-oriented.

    Parameters
    ----------
    x, y : array-like or DataFrame
        Inputs and outputs, with a row for each unit.
    goal : {"aggressive", "benevolent"}
        Of the weights that give a rater its own best score, those that rate the other units
        lowest, or highest.
    formulation : {"ratio", "difference"}
        Whether that is judged by the others' total weighted output over their total weighted
        input, or less it. These are Doyle and Green's formulations III and II.
    solver : str, optional
        A cvxpy solver, such as "HIGHS", to use in place of the fast path.
    progress : bool
        Whether to show a progress bar.

    Returns
    -------
    CrossEfficiencyResult
        The mean ratings, each unit's rating of itself, and the multipliers.

    References
    ----------
    Doyle and Green (1994). Efficiency and cross-efficiency in DEA: derivations, meanings and uses.
    Journal of the Operational Research Society 45(5), 567-578.

    Examples
    --------
    >>> import frontier_lp as flp
    >>> x, y = [[1, 5], [2, 2], [4, 1], [4, 3]], [1, 1, 1, 1]
    >>> flp.cross_efficiency(x, y, goal="benevolent").efficiency.round(3).tolist()
    [0.773, 1.0, 0.808, 0.567]
    """
    model = RadialModel("input", "crs", solver)
    units = OrderedSample.of(x, y, model, min_units=2)
    _validate(units, unbounded_at_zero=(goal, formulation) == ("aggressive", "difference"))
    radial = solve_dea(model, units, units)
    first, reference = radial._solutions, reference_set(model, units)
    enveloped = first if isinstance(first, DistanceSolutions) else None
    envelope, points = Envelope(reference, enveloped), units.points

    # A rater with no score of its own is given a harmless LP, and its answer is dropped.
    projections = np.hstack(model.project(units.x, units.y, -np.nan_to_num(first.steps)))
    others = _sums_of_others(points)
    # The others are shrunk to the rater's size, which changes no ratio of their multipliers.
    sizes = (projections / np.where(others > 0, others, np.inf)).max(axis=1, keepdims=True)
    others *= np.where(sizes > 0, sizes, 1)
    goals = others if goal == "benevolent" else -others
    norms = (others if formulation == "ratio" else points) * reference.is_input
    hints = None if enveloped is None else enveloped.bases
    found = select.solve(
        reference,
        lambda: best_multipliers(envelope, projections, goals, norms, hints),
        secondary_lp,
        [projections, goals, norms],
    )
    found.gaps[first.failed] = np.inf

    prices = np.where(found.failed[:, None], np.nan, np.maximum(found.prices, 0))
    costs = (prices * points * reference.is_input).sum(axis=1, keepdims=True)
    prices /= np.where(costs > 0, costs, 1)
    scores = _mean_ratings(prices, units, radial._scores, progress)
    method = model_name("Cross-efficiency", "crs", "input", goal)
    return CrossEfficiencyResult(method, units, radial, scores, prices, found)


def _validate(units: OrderedSample, unbounded_at_zero: bool) -> None:
    sample = units.sample
    require_rated(sample)
    refuse_rows_of_zeros(
        sample.y, "A unit with no output has no weights to rate with. Correct it, or leave it out."
    )
    if unbounded_at_zero:
        sample.x.refuse(
            sample.x.values == 0,
            "An aggressive rater would put an infinite weight on an input that it does not use. "
            f"Use {option('formulation', 'ratio')}.",
        )


def _sums_of_others(points: Floats) -> Floats:
    """Each row's sum of the other rows. Taking it from the total would lose them beside a giant."""
    padded = np.pad(points, [(1, 1), (0, 0)])
    return np.asarray(padded.cumsum(axis=0)[:-2] + padded[::-1].cumsum(axis=0)[::-1][2:])


def _ratings(prices: Floats, units: OrderedSample) -> Floats:
    """A row for each rater. It is NaN for a unit that uses none of the inputs that it weighs."""
    v, u = np.hsplit(prices, [units.x.shape[1]])
    values, costs = u @ units.y.T, v @ units.x.T
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.asarray(np.minimum(np.divide(values, costs, out=values), 1, out=values))


def _mean_ratings(prices: Floats, units: OrderedSample, own: Floats, progress: bool) -> Floats:
    """Raters on one facet of the frontier rate alike, so each facet is worked out once."""
    fractions, exponents = np.frexp(prices / prices.sum(axis=1, keepdims=True))
    facets = pd.DataFrame(np.ldexp(fractions.round(11), exponents)).value_counts(sort=False)
    distinct, raters = facets.index.to_frame().to_numpy(), facets.to_numpy(np.float64)

    # A rater whose weights miss all of its own inputs still rates itself by its DEA score.
    unpriced = (prices[:, : units.x.shape[1]] * units.x).sum(axis=1) == 0
    totals, counts = own * unpriced, unpriced * 1.0
    parts = list(blocks(len(distinct), _RATINGS_PER_BLOCK // len(units)))
    for block in tracked(parts, len(parts), "Ratings", progress):
        ratings = _ratings(distinct[block], units)
        counts += raters[block].sum()
        if not units.x.all():
            counts -= raters[block] @ np.isnan(ratings)
            ratings[np.isnan(ratings)] = 0
        totals += raters[block] @ ratings
    means = totals / np.where(np.isnan(prices[:, 0]), np.nan, counts)
    return np.asarray(np.where(means > own * (1 - 1e-10), own, means))


@dataclass(frozen=True, eq=False, repr=False)
class CrossEfficiencyResult(Benchmarked):
    """The ratings that units give each other, as `cross_efficiency` returns them.

    Attributes
    ----------
    efficiency, status : pandas.Series
        The mean rating, the unit's own included; and 'optimal' or why there is none.
    self_rating, maverick : pandas.Series
        The unit's DEA efficiency, and by what share that exceeds its mean rating.
    multipliers : pandas.DataFrame
        The weights with which each unit rates.
    dea : DeaResult
        The radial model, whose `peers`, `slacks` and `targets` these are too.
    violation, gap : float
        The worst relative breach of a constraint, and the worst relative duality gap.

    Examples
    --------
    >>> import frontier_lp as flp
    >>> x, y = [[1, 5], [2, 2], [4, 1], [4, 3]], [1, 1, 1, 1]
    >>> flp.cross_efficiency(x, y).ratings().round(2)
          0    1     2     3
    0  1.00  0.5  0.25  0.25
    1  1.00  1.0  0.62  0.53
    2  0.20  0.5  1.00  0.33
    3  0.55  1.0  1.00  0.60
    """

    title = "Cross-efficiency"

    method: str
    units: OrderedSample
    dea: DeaResult
    _scores: Floats
    _prices: Floats
    _solutions: Solutions

    @property
    def reference(self) -> OrderedSample:  # type: ignore[override]
        """The raters, who are the units themselves."""
        return self.units

    @property
    def efficiency(self) -> pd.Series[float]:
        """The mean of the ratings that all the units give each unit."""
        return self.units.series(self._scores, "efficiency")

    @property
    def self_rating(self) -> pd.Series[float]:
        """Each unit's rating by its own weights, which is its DEA efficiency."""
        return self.dea.efficiency.rename("self_rating")

    @property
    def maverick(self) -> pd.Series[float]:
        """The self-rating over the mean rating, less 1. A high one rests on unusual weights."""
        return (self.self_rating / self.efficiency - 1).rename("maverick")

    @property
    def multipliers(self) -> pd.DataFrame:
        """Each rater's weights on the inputs and outputs, scaled so that its own inputs cost 1."""
        return self.units.frame(self._prices)

    @property
    def slacks(self) -> pd.DataFrame:
        """Inputs to spare and outputs to gain after DEA's radial move."""
        return self.dea.slacks

    def ratings(self) -> pd.DataFrame:
        """Every rating, with a row for each rater and a column for each unit that is rated."""
        require_tabulated_ratings(self.units.sample)
        table, index = _ratings(self._prices, self.units), self.units.sample.index
        np.fill_diagonal(table, self.dea._scores)
        rank = np.argsort(self.units.order)
        return pd.DataFrame(table[np.ix_(rank, rank)], index.copy(), index.copy())

    def to_frame(self) -> pd.DataFrame:
        """Each unit's mean rating, self-rating, maverick index and status."""
        return pd.concat([self.efficiency, self.self_rating, self.maverick, self.status], axis=1)

    def tables(self) -> dict[str, pd.DataFrame]:
        """The ratings' means, the multipliers, and DEA's peers, slacks and targets."""
        return super().tables() | {"multipliers": self.multipliers}

    def headings(self) -> dict[str, str]:
        """What each column of the tables means."""
        return super().headings() | {
            "efficiency": "The mean of the ratings that all the units' weights give this unit.",
            "self_rating": "The rating by the unit's own weights, which is its DEA efficiency.",
            "maverick": "The share by which the self-rating exceeds the mean rating.",
        }

    @property
    def legend(self) -> str:
        """What the report's table means by efficiency."""
        return "Efficiency is a mean rating. It is 1 only for a unit that is best by all weights."

    def paragraphs(self) -> list[Paragraph]:
        """The range of the mean ratings, the best units, and those that most flatter themselves."""
        table = self.to_frame().reset_index(drop=True)
        lines = [f"{self.method} of {counted_rows(len(table))}."]
        lines += [range_line("The mean rating", table["efficiency"]), *self._unscored_lines()]

        def leaders(text: str, ranked: pd.Series[float]) -> list[Paragraph]:
            items = [
                f"{unit_name(self.units.sample.index, row)}: {table['efficiency'][row]:.3f}, and "
                f"{table['self_rating'][row]:.3f} by its own weights"
                for row in ranked[ranked > 0].nlargest(_NAMED).index
            ]
            return [Paragraph(text, items)] if items else []

        return [
            Paragraph("\n".join(lines)),
            *leaders("Rated best:", table["efficiency"]),
            *leaders("Most reliant on weights of their own:", table["maverick"]),
        ]

    @property
    def _benchmarks(self) -> Benchmarks:
        return self.dea._benchmarks

    @property
    def _why_infeasible(self) -> str:
        return "no weights rate it"
