"""The second stage's model: DEA's distances as a truncated regression on the environment."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import log_ndtr, ndtri_exp

from frontier_lp.arrays import Floats, Ints
from frontier_lp.data.columns import Columns
from frontier_lp.envelopment.inference import truncated_regression as truncated
from frontier_lp.errors import DataError
from frontier_lp.formulas.basis import orthogonalise
from frontier_lp.runner import Runner

# Fewer values in a batch of refits stay in the cache, and more spread NumPy's overhead.
_VALUES_PER_TASK = 150_000
_FEWEST_FOR_THREADS = 30  # tasks; fewer are done before the threads repay their start
_EXACT_FIT = 1e-14  # a smaller share of the variance than this is rounding
# A fit can put a unit that it has not seen absurdly far inside. No LP tells this far from further.
_LONGEST = 1e4


@dataclass(frozen=True, eq=False)
class DistanceRegression:
    """The fit to the units inside the frontier. Their *excess* is δ - 1, or with `log` ln δ.

    It works on the excess over its `mean`, and on a `basis` that `transform` maps to the terms.
    """

    log: bool
    mean: float
    basis: Floats
    transform: Floats
    used: Ints
    sample: Floats
    fit: truncated.Fits

    @classmethod
    def of(cls, distances: Floats, terms: Columns, log: bool) -> DistanceRegression:
        used, needed = np.flatnonzero(distances > 1), len(terms.names) + 3
        if len(used) < needed:
            raise DataError(
                f"The regression is on the units inside the frontier. It needs {needed}, and there "
                f"are {len(used)}. Add units, or use fewer inputs, outputs and terms."
            )
        excess = _excess(distances[used], log)
        basis, transform = orthogonalise(
            terms.values[used], terms, "the formula, among the units inside the frontier"
        )
        sample = excess / excess.mean()
        coefficients = basis @ sample / len(used)
        variance = np.mean((sample - coefficients @ basis) ** 2)
        if variance < _EXACT_FIT:
            raise DataError(
                "The formula explains the scores exactly, which leaves no error to model. "
                "Check that no term is made from them."
            )
        fit = truncated.maximise(basis, sample[None], np.r_[coefficients, 1] / variance)
        return cls(log, float(excess.mean()), basis, transform, used, sample, fit)

    @property
    def point(self) -> Floats:
        return np.asarray(self.fit.points[0])

    @property
    def loglik(self) -> float:
        return float(self.fit.logliks[0] - len(self.used) * np.log(self.mean))

    def params(self, fits: truncated.Fits) -> Floats:
        """β and σ, in a row for each fit. They are infinite where the fit is exponential."""
        slopes, precisions = fits.points[:, :-1] @ self.transform.T, fits.points[:, -1:]
        params = self.mean * np.hstack([slopes / precisions, precisions**-0.5])
        params[:, 0] += not self.log
        return np.where(
            precisions < 2 * truncated.LEAST_PRECISION, np.copysign(np.inf, params), params
        )

    def effects(self, fits: truncated.Fits) -> Floats:
        """The slope of the expected excess in each term, averaged over the units."""
        return self.mean * fits.variances[:, None] * (fits.points[:, :-1] @ self.transform.T)

    def standard_errors(self) -> Floats:
        """Of β and σ, from the Hessian."""
        slopes, precision = self.transform @ self.point[:-1], self.point[-1]
        jacobian = np.zeros((len(self.point),) * 2)
        jacobian[:-1, :-1] = self.transform / precision
        jacobian[:, -1] = np.r_[-slopes / precision**2, -0.5 * precision**-1.5]
        covariance = jacobian @ np.linalg.solve(self.fit.information[0], jacobian.T)
        return np.asarray(self.mean * np.sqrt(np.diag(covariance)))

    def log_survival(self, distances: Floats, terms: Floats) -> Floats:
        """The log of the share of units in each environment that lie further inside."""
        return self._given(terms).log_survival(_excess(distances, self.log) / self.mean)

    def log_distances(self, log_survival: Floats, terms: Floats) -> Floats:
        """The log distances that those shares of the units exceed, in each environment."""
        excess = self.mean * self._given(terms).exceeded_by(log_survival)
        return np.where(log_survival < 0, excess if self.log else np.log1p(excess), log_survival)

    def correlation(self, units: Ints) -> float:
        """Between two records of a unit, in the normal scores of their residuals."""
        pairs = (counts := np.bincount(units[self.used])) @ (counts - 1)
        if pairs == 0:
            return 0.0
        survival = truncated.at_point(self.point, self.basis).log_survival(self.sample)
        scores = ndtri_exp(np.minimum(survival, -1e-12))
        scores = (scores - scores.mean()) / scores.std()
        products = (np.bincount(units[self.used], scores) ** 2).sum() - len(scores)
        return float(np.clip(products / pairs, 0, 1))

    def refits(
        self, units: Ints, draws: int, seed: np.random.SeedSequence, runner: Runner
    ) -> truncated.Fits:
        """The fits to samples from this one, in which a unit's records are as alike as here."""
        size = 1 + _VALUES_PER_TASK // self.basis.size
        counts = np.diff([*range(0, draws, size), draws]).tolist()
        refit = partial(self._refit, pd.factorize(units[self.used])[0], self.correlation(units))
        tasks = list(zip(counts, seed.spawn(len(counts)), strict=True))
        runner = runner.threaded_if(len(tasks) >= _FEWEST_FOR_THREADS)
        batches = runner.map(refit, tasks, "Regressions", threads=True)
        return truncated.Fits._make(map(np.concatenate, zip(*batches, strict=True)))

    def _refit(
        self, units: Ints, correlation: float, task: tuple[int, np.random.SeedSequence]
    ) -> truncated.Fits:
        shape, rng = (task[0], len(units)), np.random.default_rng(task[1])
        if correlation:
            lasting, passing = rng.normal(size=(2, *shape))
            scores = np.sqrt(correlation) * lasting[:, units] + np.sqrt(1 - correlation) * passing
            survival = log_ndtr(scores)
        else:
            survival = -rng.exponential(size=shape)
        samples = truncated.at_point(self.point, self.basis).exceeded_by(survival)
        fits = truncated.maximise(self.basis, samples, self.point)
        return fits._replace(information=np.empty(0))

    def _given(self, terms: Floats) -> truncated.TruncatedNormal:
        return truncated.at_point(self.point, (terms @ self.transform).T)


@dataclass(frozen=True, eq=False)
class RegressionPopulation:
    """DEA's own frontier, with each unit's distance drawn given its environment."""

    frontier: Floats
    regression: DistanceRegression
    terms: Floats

    def draw(self, rng: np.random.Generator) -> Floats:
        drawn = self.regression.log_distances(-rng.exponential(size=len(self.terms)), self.terms)
        return np.minimum(drawn, np.log(_LONGEST))


def _excess(distances: Floats, log: bool) -> Floats:
    return np.log(distances) if log else distances - 1
