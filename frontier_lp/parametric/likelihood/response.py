"""Whether the response is in logs or in levels, which decides what efficiency is."""

from typing import Literal

import numpy as np

from frontier_lp.arrays import Floats
from frontier_lp.parametric.distributions.predictors import FRONTIER
from frontier_lp.parametric.likelihood.design import Design
from frontier_lp.parametric.specification import Response

type Evidence = Literal["keyword", "formula", "values", "none"]

# Lower limits would recognise more responses in levels, but misread true logs. A log of 50 is
# 5e21; a range of 25 is a ratio of 7e10; a residual of 3 is 20 times the fitted value.
_LARGEST_LOG, _WIDEST_RANGE, _LARGEST_RESIDUAL = 50.0, 25.0, 3.0
# An elasticity of scale within the first factor of 1 is plausible, and one beyond the second is
# not. Closer factors would decide more cases, and more of them wrongly.
_PLAUSIBLE, _IMPLAUSIBLE = 3.0, 5.0


def read_response(design: Design, residual_scale: float) -> tuple[Response, Evidence]:
    """How to take the response, and why. Without evidence it is in logs, as is the custom."""
    if design.model.response:
        return design.model.response, "keyword"
    if design.model.left_side.log_base:
        return "logs", "formula"
    y = design.y[design.used]
    if (
        _cannot_be_logs(y)
        or residual_scale > _LARGEST_RESIDUAL
        or _varies_as_levels(y, design.matrices[FRONTIER].values[design.used])
    ):
        return "levels", "values"
    return "logs", "none"


def _cannot_be_logs(values: Floats) -> bool:
    whole = (values == values.round()).all()
    return bool(whole or np.abs(values).max() > _LARGEST_LOG or np.ptp(values) > _WIDEST_RANGE)


def _varies_as_levels(y: Floats, regressors: Floats) -> bool:
    """Whether all regressors are in levels, and only a response in levels varies in step with them.

    This recognises a cost in thousands or millions, whose values alone could be logs.
    """
    sizes = [column for column in regressors.T if not np.isin(column, (0, 1)).all()]
    if y.min() < 0 or not sizes or not all(map(_cannot_be_logs, sizes)):
        return False
    variation = max((each.std() / each.mean() for each in sizes if each.min() >= 0), default=0)
    # A change in a log is a relative change already; one in levels must be divided by the mean.
    as_logs, as_levels = y.std(), y.std() / y.mean()
    return bool(
        variation / _PLAUSIBLE < as_levels < variation * _PLAUSIBLE
        and not variation / _IMPLAUSIBLE < as_logs < variation * _IMPLAUSIBLE
    )
