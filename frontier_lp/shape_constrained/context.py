"""Contextual variables and periods, which shift a least-squares frontier without bending it."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from frontier_lp.arrays import Floats
from frontier_lp.data.columns import Columns, Data, as_columns
from frontier_lp.data.limits import require_within
from frontier_lp.data.panel import Panel
from frontier_lp.data.sample import Sample
from frontier_lp.errors import DataError
from frontier_lp.parametric.inference.delta_method import wald_table
from frontier_lp.shape_constrained.regression import Returns, log_linear_of
from frontier_lp.solvers.smooth_basis import smooth_basis

type Errors = Literal["additive", "multiplicative"]

MOST_EFFECTS = 100
_COLLINEAR = 1e-7  # of a column's spread: less than this, left by the others, is rounding
_UNITS_PER_BEND, _MOST_BENDS = 8, 30  # that stand for the frontier; more widen the intervals


@dataclass(frozen=True, eq=False)
class Context:
    """The `columns` are those of `z`, then one for each later period. Each has an `effect`.

    A shift is measured from the context `origin`: in logs, if errors are multiplicative.
    """

    errors: Errors
    z: Columns
    panel: Panel
    columns: Floats
    origin: Floats
    effects: Floats

    @property
    def in_logs(self) -> bool:
        return self.errors == "multiplicative"

    @property
    def standardised(self) -> Floats:
        return np.asarray((self.columns - self.origin) / self.columns.std(axis=0))

    @property
    def shifts(self) -> Floats:
        return np.asarray((self.columns - self.origin) @ self.effects)

    def with_effects(self, standardised: Floats) -> Context:
        return replace(self, effects=standardised / self.columns.std(axis=0))

    def shifts_at(self, z_new: Data | None, index: pd.Index) -> Floats:
        """For new points, in the average period."""
        if z_new is None:
            return np.zeros(len(index))
        if not self.z.names:
            raise DataError("The fit has no contextual variables, so leave out z_new.")
        values = self.z.matching(
            np.atleast_1d(z_new) if np.isscalar(z_new) else z_new, "z_new", index
        ).values
        own = slice(values.shape[1])
        return np.asarray((values - self.origin[own]) @ self.effects[own])

    def shifted(self, values: Floats, shifts: Floats | float) -> Floats:
        return values * np.exp(shifts) if self.in_logs else values + shifts

    def shifted_planes(self, planes: pd.DataFrame, shifts: Floats | float) -> pd.DataFrame:
        """The same for each unit's intercept and slopes."""
        values = planes.to_numpy(copy=True).T
        moved = slice(None if self.in_logs else 1)
        values[moved] = self.shifted(values[moved], shifts)
        return pd.DataFrame(values.T, planes.index, planes.columns)

    def residuals(self, observed: Floats, fitted: Floats) -> Floats:
        return np.log(observed / fitted) if self.in_logs else observed - fitted

    def table(self, sample: Sample, residuals: Floats, weights: Floats) -> pd.DataFrame:
        """The effects, with Robinson's partly linear standard errors, clustered by unit.

        Only the part of a column that no smooth function of the inputs explains can show its
        effect, since the frontier takes up the rest.
        """
        panel, root = self.panel, np.sqrt(weights)[:, None]
        smooth, columns = root * _smooth_functions(sample), root * self.columns
        fit, _, rank, _ = np.linalg.lstsq(smooth, columns, rcond=1e-8)
        influences = np.linalg.pinv(columns - smooth @ fit).T * root * residuals[:, None]
        by_unit = pd.DataFrame(influences).groupby(panel.units.factorize()[0]).sum().to_numpy()
        freedom = len(by_unit) - rank - len(self.z.names)
        errors = np.sqrt(
            (by_unit**2).sum(axis=0) * (len(by_unit) / freedom if freedom > 0 else np.nan)
        )
        later = [f"{panel.periods.name} {each}" for each in panel.periods[1:].astype(str)]
        names = pd.Index([*self.z.names, *later], name="variable")
        table = wald_table(pd.Series(self.effects, names), errors)
        return table.drop(columns="z").rename(columns={"se": "std_error", "p": "p_value"})


def as_context(
    sample: Sample, errors: Errors, rts: Returns, z: Data | None, panel: Panel
) -> Context:
    """Validate `z`. Its effects are zero until they are fitted."""
    given = Columns(np.empty((len(sample), 0)), sample.index, ())
    if z is not None:
        given = as_columns(z, "z", sample.index)
    count, what = len(given.names) + len(panel.periods) - 1, "contextual variables and periods"
    require_within(what, count, MOST_EFFECTS, "Merge some.")
    periods = panel.period[:, None] == np.arange(1, len(panel.periods))
    known = np.column_stack([np.ones(len(sample)), periods, _scaled(sample.x.values)])
    for name, column in zip(given.names, _scaled(given.values).T, strict=True):
        if np.std(column - known @ np.linalg.lstsq(known, column)[0]) < _COLLINEAR:
            raise DataError(
                f"The contextual variable '{name}' is constant, or follows from the inputs, the "
                "periods and the other such variables, so its effect cannot be told. Leave it out."
            )
        known = np.column_stack([known, column])
    columns = np.hstack([given.values, periods])
    # A frontier through zero cannot take up a constant, so there the origin is part of the model.
    origin = columns.mean(axis=0) * (errors == "multiplicative" or rts == "vrs")
    return Context(errors, given, panel, columns, origin, np.zeros(count))


def _scaled(columns: Floats) -> Floats:
    """Centred, with a range of 1 or 0."""
    ranges = np.ptp(columns, axis=0)
    return np.asarray((columns - columns.mean(axis=0)) / np.where(ranges > 0, ranges, np.inf))


def _smooth_functions(sample: Sample) -> Floats:
    logs = _scaled(log_linear_of(sample).regressors)
    logs /= np.maximum(logs.std(axis=0), 1e-9)
    size = min(1 + len(sample) // _UNITS_PER_BEND, _MOST_BENDS)
    bends = smooth_basis(logs, np.ones(len(sample), np.bool_), size)
    return np.column_stack([np.ones(len(sample)), logs, bends])
