"""CNLS with multiplicative errors or contextual variables, as a sequence of convex problems.

In logs the loss is not convex. Each step linearises it at the current frontier, solves that CNLS
over the pairs stated so far, and moves towards the answer. Concave functions form a convex set, so
every frontier on the way is feasible.
"""

from dataclasses import dataclass

import numpy as np

from frontier_lp.arrays import Floats
from frontier_lp.errors import DataError, SolverError
from frontier_lp.progress import tracked
from frontier_lp.shape_constrained.algorithms.constraint_generation import LeastSquares
from frontier_lp.shape_constrained.algorithms.interior_point import CONVERGED
from frontier_lp.shape_constrained.algorithms.squared_loss import SquaredLoss
from frontier_lp.shape_constrained.regression import Fit
from frontier_lp.shape_constrained.slope_bounds import BoundedRegression

_MOST_STEPS = 100  # ten times what convergence usually takes
_WANTED_GAP = 1e-9  # fitted values are then good to about its square root; less chases rounding
# Quick solves before the first exact one: how many, to what gap, and by what factor each may move
# a height. More of the first two cost time here, and save rounds later.
_FORECASTS, _ROUGH_GAP, _MOST_MOVED = 3, 1e-6, 3.0
_LENGTHS = np.append(0.8 ** np.arange(30), 0)  # of a step; a finer search saves few steps


@dataclass(frozen=True, eq=False)
class GaussNewton:
    """y = f(x) + z δ + ε or, if `multiplicative`, ln y = ln f(x) + z δ + ε."""

    regression: BoundedRegression
    z: Floats
    multiplicative: bool

    def fit(self, solver: str | None, progress: bool) -> tuple[Fit, Floats]:
        """f and δ. The gap is the most that the problem linearised there could still gain."""
        from frontier_lp.shape_constrained.afriat import least_squares

        heights, effects = self._first_plane(), np.zeros(self.z.shape[1])
        loss, gap = self._loss(heights, effects), np.inf
        rough, rough_effects = self._rough_fit(solver, progress)
        linear, controls = self._linearised(rough)
        convex, run = _net(linear, controls @ rough_effects), None
        if convex.is_large(solver):
            run = SquaredLoss(convex.regression, 1, 1)
            run.solve(CONVERGED, progress)
        stated = convex.first_pairs(solver, run)
        for step in tracked(range(_MOST_STEPS), None, "Fitting", progress):
            j, k = np.nonzero(stated)
            solution = least_squares(linear, 1, 1, j, k, solver or "CLARABEL", controls)
            convex = _net(linear, controls @ solution.effects)
            feasible = convex.certify(solution.heights, solution.lower_bound)
            added = convex.add_breached(stated, solution, feasible)

            trials = [
                (
                    heights + t * (feasible.fitted - heights),
                    effects + t * (solution.effects - effects),
                )
                for t in _LENGTHS
            ]
            before, (heights, effects) = loss, min(trials, key=lambda each: self._loss(*each))
            loss = self._loss(heights, effects)
            if step or not self.multiplicative:  # the first was linearised at the rough fit
                gap = abs(before - solution.lower_bound) / max(before, convex.least_loss)
                if gap < _WANTED_GAP or not (added or loss < (1 - _WANTED_GAP / 10) * before):
                    break
            linear, controls = self._linearised(heights)

        fit = Fit(heights, loss, feasible.violation, gap)
        if not fit.certified:
            raise SolverError(
                f"The least-squares frontier did not converge: a relative gap of {gap:.1e} is "
                "left. Look for values many orders of magnitude from the rest of their column."
            )
        return fit, effects * self._z_unit

    def _rough_fit(self, solver: str | None, progress: bool) -> tuple[Floats, Floats]:
        """Heights and effects from a few quick solves, after which few binding pairs change."""
        regression = self.regression
        heights, effects = regression.sign * regression.sizes, np.zeros(self.z.shape[1])
        root = np.sqrt(regression.weights)[:, None]
        # The frontier will take up whatever part of a contextual variable goes with the inputs.
        logs = root * np.column_stack([np.ones(len(root)), regression.coordinates[regression.site]])
        own = root * self.z - logs @ np.linalg.lstsq(logs, root * self.z)[0]
        for _ in range(_FORECASTS if LeastSquares(regression, 1, 1).is_large(solver) else 0):
            change = np.linalg.lstsq(own, root[:, 0] * self._residuals(heights, effects))[0]
            effects = effects + change / self._z_unit
            linear, controls = self._linearised(heights)
            run = SquaredLoss(_net(linear, controls @ effects).regression, 1, 1)
            run.solve(_ROUGH_GAP, progress)
            heights = heights * np.clip(run.heights / heights, 1 / _MOST_MOVED, _MOST_MOVED)
        return heights, effects

    @property
    def _z_unit(self) -> float:
        """What keeps δ near one for the solver."""
        return 1.0 if self.multiplicative else float(np.median(self.regression.sizes))

    def _loss(self, heights: Floats, effects: Floats) -> float:
        if self.multiplicative and not (self.regression.sign * heights > 0).all():
            return np.inf
        return float(self.regression.weights @ self._residuals(heights, effects) ** 2)

    def _residuals(self, heights: Floats, effects: Floats) -> Floats:
        regression = self.regression
        observed, fitted = regression.heights, heights[regression.site]
        if self.multiplicative:
            return np.asarray(np.log(observed / fitted) - self.z @ effects)
        return regression.sign * (observed - fitted) - self.z @ effects * self._z_unit

    def _linearised(self, heights: Floats) -> tuple[BoundedRegression, Floats]:
        """The additive problem that agrees with this one at `heights`, and its linear columns."""
        regression = self.regression
        if not self.multiplicative:
            return regression, regression.sign * self._z_unit * self.z
        fitted = heights[regression.site]
        working = fitted * (1 + np.log(regression.heights / fitted))
        weights = regression.weights / fitted**2
        return regression.with_heights(working, weights), fitted[:, None] * self.z

    def _first_plane(self) -> Floats:
        """A frontier that meets every constraint, and is above zero."""
        regression = self.regression
        x, sizes = regression.sign * regression.x, regression.sizes
        usual = sizes.mean() / x.shape[1] / np.where(x.any(axis=0), np.abs(x).mean(axis=0), 1)
        plane = x @ np.clip(usual, regression.lowest, regression.highest)
        if regression.rts == "vrs":
            plane += sizes.min() - plane.min()
        if self.multiplicative and not (plane > 0).all():
            raise DataError("These slopes hold some unit's frontier at zero. Widen their bounds.")
        return np.asarray(regression.sign * plane)


def _net(linear: BoundedRegression, shifts: Floats) -> LeastSquares:
    """The problem that is left once the effects of the context are known."""
    return LeastSquares(linear.with_heights(linear.heights - shifts, linear.weights), 1, 1)
