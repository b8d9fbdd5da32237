"""Kelley's cutting-plane method for SDEA, the fastest for small samples.

Solve the master problem, take the DEA envelope of its fitted values, and add a concavity cut
wherever the envelope is above them. The simplex basis and the cuts carry over to the next τ.
"""

import numpy as np

from frontier_lp.arrays import Floats
from frontier_lp.shape_constrained.algorithms.master_problem import MasterProblem
from frontier_lp.shape_constrained.regression import Fit, Regression
from frontier_lp.solvers.distance import DistanceSolutions

_VIOLATED = 1e-9  # of a site's size; less would chase rounding, more could fail the certificate
_ROUNDING = 1e-11  # of a site's size; where the master's heights err by more, LPs find the envelope
_MOST_ROUNDS = 500  # far more than convergence takes, so it only ends a cycle


class CuttingPlane:
    """Fits one regression at quantile after quantile, each from the last one's basis and cuts."""

    def __init__(self, regression: Regression) -> None:
        self._regression = regression
        self._master = MasterProblem(regression)
        self._last: DistanceSolutions | None = None
        self._levels = np.empty(0)
        self._ceilings: Floats | float = regression.tops

    def fit(self, tau: float) -> Fit | None:
        """The certified fit, or None."""
        self._master.set_quantile(tau)
        fit = self._converge(tau)
        if fit is None:
            # Hot starts can go wrong without saying so.
            self._master.start_afresh()
            # A cut can hold only within rounding, and then the envelope need not find it again.
            self._ceilings = np.inf
            fit = self._converge(tau)
        if fit is not None:
            self._master.drop_idle_cuts()
        return fit

    def _converge(self, tau: float) -> Fit | None:
        regression, master = self._regression, self._master
        previous = None
        for _ in range(_MOST_ROUNDS):
            heights = master.solve()
            if heights is None:
                return None
            if (polyline := self._concave_polyline(heights)) is not None:
                fit = regression.certify_feasible(polyline, 0.0, tau, master.lower_bound(tau))
                if fit.certified:
                    return fit
            envelope = self._envelope(heights)
            violated = np.flatnonzero(envelope.steps - heights > _VIOLATED * regression.sizes)
            if len(violated) == 0 or (previous is not None and (heights == previous).all()):
                fit = regression.certify(envelope, tau, master.lower_bound(tau))
                return fit if fit.certified else None
            master.add_cuts(violated, envelope.peers[violated], envelope.weights[violated])
            previous = heights
        return None

    def _concave_polyline(self, heights: Floats) -> Floats | None:
        """With one input, the line through the kinks of `heights`, if it is their envelope."""
        regression = self._regression
        if not regression.is_curve:
            return None
        x, tolerances = regression.x[:, regression.varying][:, 0], _ROUNDING * regression.sizes
        kinks = self._master.kinks(_ROUNDING)
        corners, levels = x[kinks], heights[kinks]
        slopes, polyline = np.diff(levels) / np.diff(corners), np.interp(x, corners, levels)
        concave = (slopes >= np.append(slopes[1:], 0)).all()
        return polyline if concave and (np.abs(polyline - heights) < tolerances).all() else None

    def _envelope(self, heights: Floats) -> DistanceSolutions:
        # Only a cut can put a site above all its units, and then others span it already.
        levels = np.minimum(heights, self._ceilings)
        # Neighbouring quantiles often share a fit.
        if self._last is None or not np.array_equal(levels, self._levels):
            self._last, self._levels = self._regression.envelope(levels, self._last), levels
        return self._last
