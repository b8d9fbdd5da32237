"""The change to coordinates in which the optimiser is blind to units and to the order of rows."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import norm

from frontier_lp.arrays import Floats, Ints
from frontier_lp.errors import DataError
from frontier_lp.formulas.basis import orthogonalise
from frontier_lp.parametric.distributions.predictors import FRONTIER
from frontier_lp.parametric.likelihood.design import Design
from frontier_lp.parametric.likelihood.layout import Layout
from frontier_lp.parametric.likelihood.loglik import Likelihood
from frontier_lp.parametric.likelihood.sample import StandardisedSample

# A fit is exact if it leaves less than this share of the response unexplained. A larger share
# refuses sound models; a smaller one fits rounding error.
_EXACT_FIT = 1e-11


@dataclass(frozen=True, eq=False)
class Standardisation:
    """The likelihood in those coordinates. The parameters are `offset + transform @ point`."""

    likelihood: Likelihood
    offset: Floats
    transform: Floats
    residual_scale: float

    def restricted(self, layout: Layout) -> Standardisation:
        """The same for a model that lacks some predictors."""
        if layout == self.likelihood.layout:
            return self
        kept = layout.convert(np.ones(layout.total), self.likelihood.layout) > 0
        offset, transform = self.offset[kept], self.transform[np.ix_(kept, kept)]
        likelihood = self.likelihood.restricted(layout)
        return Standardisation(likelihood, offset, transform, self.residual_scale)

    def loglik(self, value: float) -> float:
        """The log-likelihood of the response in its own units."""
        return float(value - self.likelihood.sample.n_rows * np.log(self.residual_scale))


def standardise(design: Design) -> Standardisation:
    """Take the least-squares residuals as the response, and make each matrix orthogonal."""
    (rows, entities), bases, inverses = design.by_entity(_canonical_order(design)), {}, {}
    y = design.y[rows]
    for predictor, matrix in design.matrices.items():
        where = "the formula" if predictor == FRONTIER else predictor.keyword
        bases[predictor], inverses[predictor] = orthogonalise(matrix.values[rows], matrix, where)
    least_squares = bases[FRONTIER] @ y / len(y)
    residuals = y - least_squares @ bases[FRONTIER]
    scale = float(norm(residuals) / np.sqrt(len(y)))
    if scale <= _EXACT_FIT * np.abs(y).max():
        raise DataError(
            f"The regressors explain '{design.response.names[0]}' exactly, which leaves no error "
            "to model. Check that it is not constant, nor itself among the regressors."
        )

    sample = StandardisedSample(residuals / scale, design.sign[rows], bases, entities)
    layout, model = sample.layout, design.model
    offset, transform = np.zeros(layout.total), np.zeros((layout.total, layout.total))
    offset[layout[FRONTIER]] = inverses[FRONTIER] @ least_squares
    for predictor, block in layout.blocks.items():
        factor = scale if predictor.is_location else 2 if predictor.is_scale else 1
        transform[block, block] = factor * inverses[predictor]
        if predictor.is_scale:
            offset[layout.intercept(predictor)] = 2 * np.log(scale)
    likelihood = Likelihood(sample, layout, *model.distributions, model.penalty, model.shares_u)
    return Standardisation(likelihood, offset, transform, scale)


def _canonical_order(design: Design) -> Ints:
    """The rows in use, sorted by the response, and where that ties by the regressors."""
    rows = np.flatnonzero(design.used)
    rows = rows[np.argsort(design.y[rows], kind="stable")]
    if (np.diff(design.y[rows]) == 0).any():
        columns = (design.response, *design.matrices.values())
        rows = rows[np.lexsort(np.hstack([each.values[rows] for each in columns]).T[::-1])]
    return rows
