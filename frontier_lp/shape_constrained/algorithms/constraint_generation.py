"""CNLS by constraint generation: state a few Afriat inequalities, and add those breached.

With several inputs and many units, the interior-point method does that within one solve.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from frontier_lp.arrays import Bools, Floats, Ints
from frontier_lp.data.limits import require_within
from frontier_lp.errors import SolverError
from frontier_lp.progress import tracked
from frontier_lp.shape_constrained.algorithms.squared_loss import SquaredLoss
from frontier_lp.shape_constrained.regression import Fit
from frontier_lp.shape_constrained.slope_bounds import BoundedRegression
from frontier_lp.wording.text import counted

if TYPE_CHECKING:
    from frontier_lp.shape_constrained.afriat import Relaxation

MOST_UNITS = 100_000
MOST_SITES = 5_000
MOST_SLOPES = 30_000
MOST_INPUTS = 50
_METHOD, _SAMPLING = "a least-squares frontier", "Fit a random sample, and predict the rest."

_FEW_SITES = 100  # up to here, extra rounds cost less than compiling the interior-point method
# More of either means fewer rounds, and a larger QP in each.
_NEIGHBOURS = 12  # the sites under each hyperplane from the start
_ADDED = 4  # for each hyperplane, in each round
_VIOLATED = 1e-8  # of a site's size; less would chase the solver's own error
_PLANES_PER_BLOCK = 250  # bounds the memory of a scan
_WANTED_GAP = 1e-8  # past this, a fit is kept only if no other try does better


@dataclass(frozen=True, eq=False)
class LeastSquares:
    """Squared residuals count `beyond` times above the signed frontier, `inside` times below."""

    regression: BoundedRegression
    beyond: float
    inside: float

    def __post_init__(self) -> None:
        _require_size(self.regression)

    def fit(self, solver: str | None, progress: bool = False) -> Fit:
        """Generate the constraints or, for a named solver, state them all."""
        fits: list[Fit] = []
        run, failure = None, None

        def interior_point() -> SquaredLoss:
            run = SquaredLoss(self.regression, self.beyond, self.inside)
            bound = run.solve(progress=progress)
            fits.append(self.certify(run.corners, bound))
            return run

        if self.is_large(solver):
            run = interior_point()
            if fits[0].gap < _WANTED_GAP:
                return fits[0]
        try:
            rounds = self._rounds(self.first_pairs(solver, run), solver)
            fits.extend(tracked(rounds, None, "Fitting", progress))
            if fits[-1].gap < _WANTED_GAP:
                return fits[-1]
        except SolverError as error:
            failure = error
        # Near ties among the inputs can defeat the solver, in a late round as well as the first.
        if solver is None and run is None and not any(fit.certified for fit in fits):
            interior_point()
        if certified := [fit for fit in fits if fit.certified]:
            return min(certified, key=lambda fit: fit.gap)
        raise failure or SolverError(
            f"The least-squares frontier could not be certified as optimal: a relative gap of "
            f"{fits[-1].gap:.1e} is left. If sizes differ by many orders of magnitude, weight each "
            "unit by one over its squared size."
        )

    def _rounds(self, stated: Bools, solver: str | None) -> Iterator[Fit]:
        from frontier_lp.shape_constrained.afriat import least_squares

        while True:
            j, k = np.nonzero(stated)
            solution = least_squares(
                self.regression, self.beyond, self.inside, j, k, solver or "CLARABEL"
            )
            yield (fit := self.certify(solution.heights, solution.lower_bound))
            if not self.add_breached(stated, solution, fit):
                return

    def first_pairs(self, solver: str | None, run: SquaredLoss | None) -> Bools:
        """Whether the inequality that puts site j under k's hyperplane is stated at the start."""
        from frontier_lp.shape_constrained.afriat import every_pair

        if solver is None and run is None:
            return _neighbours(self.regression.x)
        stated = np.zeros((len(self.regression.x),) * 2, np.bool_)
        stated[every_pair(self.regression) if run is None else run.binding] = True
        return stated

    def is_large(self, solver: str | None) -> bool:
        """Whether the interior-point method saves more than it costs."""
        regression = self.regression
        return solver is None and len(regression.x) > _FEW_SITES and not regression.has_one_input

    def add_breached(self, stated: Bools, solution: Relaxation, fit: Fit) -> bool:
        """Add the sites furthest above each hyperplane, and say whether there were any."""
        x, sizes = self.regression.x, self.regression.sizes
        # The heights are often right while the slopes, which are not unique, still breach.
        if (fit.fitted - solution.heights <= _VIOLATED * sizes).all():
            return False
        if len(self.regression.direction) > 1:
            x = np.hstack([x, -self.regression.bases / self.regression.direction])
        heights, slopes = solution.heights, solution.slopes
        intercepts, before = heights - (slopes * x).sum(axis=1), stated.sum()
        for k in _blocks(len(x)):
            breaches = (heights[:, None] - intercepts[k] - x @ slopes[k].T) / sizes[:, None]
            breaches[stated[:, k]] = 0
            j = _least(-breaches, _ADDED)
            stated[j, k] |= np.take_along_axis(breaches, j, axis=0) > _VIOLATED / 10
        return bool(stated.sum() > before)

    def certify(self, heights: Floats, lower_bound: float) -> Fit:
        """An envelope is always feasible, so its loss and the lower bound give a gap."""
        regression = self.regression
        envelope = regression.envelope(np.minimum(heights, regression.tops))
        residuals = regression.heights - envelope.steps[regression.site]
        loss = float(regression.weights @ (self._costs(residuals) * residuals**2))
        gap = abs(loss - lower_bound) / max(loss, self.least_loss)
        return Fit(envelope.steps, loss, float(envelope.violations.max()), float(gap))

    @property
    def least_loss(self) -> float:
        """The loss of a nearly exact fit. Gaps are relative to this where the loss is less."""
        squares = float(self.regression.weights @ self.regression.heights**2)
        return 1e-4 * min(self.beyond, self.inside) * squares

    def _costs(self, residuals: Floats) -> Floats:
        return np.where(residuals > 0, self.beyond, self.inside)


def _require_size(regression: BoundedRegression) -> None:
    sites, inputs = regression.x.shape
    require_within(
        f"inputs for {_METHOD}", inputs, MOST_INPUTS, "With so many, it passes through every unit."
    )
    require_within(
        f"distinct units for {_METHOD} in {counted(inputs, 'input')}",
        sites,
        min(MOST_SITES, MOST_SLOPES // inputs),
        f"Its time grows faster than their square. {_SAMPLING}",
    )
    require_few_units(len(regression.site))


def require_few_units(count: int) -> None:
    require_within(f"units for {_METHOD}", count, MOST_UNITS, _SAMPLING)


def _neighbours(x: Floats) -> Bools:
    """Whether site j is among the nearest to site k, by the ranks of their inputs."""
    ranks = np.column_stack([np.sort(column).searchsorted(column) for column in x.T]).astype(float)
    near = np.zeros((len(x), len(x)), np.bool_)
    for k in _blocks(len(x)):
        distances = (ranks**2).sum(axis=1)[:, None] - 2 * ranks @ ranks[k].T
        near[_least(distances, _NEIGHBOURS + 1), k] = True
    return near


def _least(values: Floats, count: int) -> Ints:
    """The rows of the `count` least values in each column."""
    return np.argpartition(values, min(count, len(values)) - 1, axis=0)[:count]


def _blocks(sites: int) -> list[Ints]:
    return np.array_split(np.arange(sites), 1 + sites // _PLANES_PER_BLOCK)
