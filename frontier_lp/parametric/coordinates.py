"""The change to coordinates in which the search is blind to units of measurement and row order."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import norm

from frontier_lp.arrays import Floats
from frontier_lp.data.columns import Columns
from frontier_lp.errors import DataError
from frontier_lp.parametric.design import Design
from frontier_lp.parametric.likelihood import FRONTIER, INEFFICIENCY, NOISE, Problem

_FORMULA_NAMES = ("the formula", "sigma_v", "skew", "sigma_u")
_PARAMETER_NAMES = ("{}", "ln_var_v[{}]", "alpha[{}]", "ln_var_u[{}]")
_COLLINEAR = 1e-9  # the share of a column's length that the earlier ones leave unexplained


@dataclass(frozen=True, eq=False)
class Coordinates:
    """The user's parameters are `offset + transform @ point`."""

    problem: Problem
    names: list[str]
    offset: Floats
    transform: Floats
    residual_scale: float

    def loglik(self, value: float) -> float:
        """The log-likelihood of the response in its own units."""
        return float(value - len(self.problem.response) * np.log(self.residual_scale))


def standardise(design: Design) -> Coordinates:
    """Take the least-squares residuals as the response, and make each matrix orthogonal."""
    rows = np.flatnonzero(design.used)
    rows = rows[np.argsort(design.y[rows], kind="stable")]
    if (np.diff(design.y[rows]) == 0).any():
        keys = np.hstack([each.values[rows] for each in (design.response, *design.matrices)])
        rows = rows[np.lexsort(keys.T[::-1])]
    y = design.y[rows]
    bases, inverses = zip(
        *(
            _orthogonalise(matrix.values[rows], matrix, name)
            for matrix, name in zip(design.matrices, _FORMULA_NAMES, strict=True)
        ),
        strict=True,
    )
    least_squares = bases[FRONTIER] @ y / len(y)
    residuals = y - least_squares @ bases[FRONTIER]
    scale = float(norm(residuals) / np.sqrt(len(y)))
    if scale <= 1e-11 * np.abs(y).max():
        raise DataError(
            f"The regressors explain '{design.response.names[0]}' exactly, which leaves no error "
            "to model. Check that it is not constant, nor itself among the regressors."
        )

    model = design.model
    problem = Problem(
        residuals / scale, design.sign[rows], bases, model.inefficiency, model.penalty
    )
    slices, offset = problem.shape.slices(), np.zeros(sum(problem.shape))
    offset[slices[FRONTIER]] = inverses[FRONTIER] @ least_squares
    for which in (NOISE, INEFFICIENCY):
        offset[slices[which]][:1] = 2 * np.log(scale)
    transform = np.zeros((len(offset), len(offset)))
    for block, factor, inverse in zip(slices, (scale, 2, 1, 2), inverses, strict=True):
        transform[block, block] = factor * inverse
    names = [
        template.format(name)
        for template, matrix in zip(_PARAMETER_NAMES, design.matrices, strict=True)
        for name in matrix.names
    ]
    return Coordinates(problem, names, offset, transform, scale)


def _orthogonalise(values: Floats, matrix: Columns, formula: str) -> tuple[Floats, Floats]:
    """A basis whose rows have mean square 1, and the map from its coefficients to the matrix's."""
    count, width = values.shape
    if matrix.names in ((), ("Intercept",)):
        return np.ones((width, count)), np.ones((width, width))
    sizes = np.abs(values).max(axis=0)
    sizes[sizes == 0] = 1
    basis, triangle = np.linalg.qr(values / sizes)
    lengths, diagonal = np.linalg.norm(triangle, axis=0), np.diag(triangle)
    redundant = np.flatnonzero(np.abs(diagonal) <= _COLLINEAR * lengths)
    if len(redundant):
        raise _collinearity_error(triangle, int(redundant[0]), matrix.names, formula)
    stretch = np.sign(diagonal) * np.sqrt(count)
    inverse = np.linalg.inv(triangle) * stretch / sizes[:, None]
    return np.ascontiguousarray((basis * stretch).T), inverse


def _collinearity_error(
    triangle: Floats, column: int, names: tuple[str, ...], formula: str
) -> DataError:
    weights = np.abs(np.linalg.solve(triangle[:column, :column], triangle[:column, column]))
    partners = [
        f"'{name}'"
        for name, weight in zip(names, weights, strict=False)
        if weight > 1e-6 and name != "Intercept"
    ]
    cause = f"is collinear with {', '.join(partners)}" if partners else "is constant"
    return DataError(
        f"In {formula}, '{names[column]}' {cause}, so its effect cannot be estimated. Remove it."
    )
