"""A model's formulas on one table: the response, and a matrix for each predictor."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from frontier_lp.arrays import Bools, Floats, Ints
from frontier_lp.data.columns import Columns, as_columns
from frontier_lp.data.period_levels import require_one_currency
from frontier_lp.errors import DataError
from frontier_lp.formulas.encoding import (
    Encoded,
    Encoding,
    FormulaData,
    as_table,
    encode,
    encode_sample,
    require_size,
    slopes,
)
from frontier_lp.formulas.negatives import SIGNED
from frontier_lp.parametric.distributions.entities import Entities
from frontier_lp.parametric.distributions.predictors import (
    DECAY,
    FRONTIER,
    MU,
    SIGMA_U,
    SIGMA_W,
    Predictor,
)
from frontier_lp.parametric.likelihood.layout import Layout
from frontier_lp.parametric.likelihood.units import Units, read_units
from frontier_lp.parametric.specification import SfaModel
from frontier_lp.wording.text import counted

MAX_ROWS = 5_000_000  # more would take minutes and gigabytes, for no gain in precision
MAX_ROWS_WITH_EFFECTS = 1_000_000  # likewise, since a random effect takes some 30 times the work
_LOG_VARIANCE_LIMIT = 500  # determinants on a boundary can take a scale out of the range of floats


@dataclass(frozen=True, eq=False)
class Design:
    """Every row of the table is here. Those that `negatives="drop"` leaves out are not `used`."""

    model: SfaModel
    response: Columns
    matrices: dict[Predictor, Columns]
    loss: Bools
    used: Bools
    response_encoding: Encoding
    encodings: dict[Predictor, Encoding]
    units: Units | None
    _columns: dict[str, NDArray[Any]]

    @cached_property
    def variables(self) -> pd.DataFrame:
        """The columns that the formulas use."""
        return pd.DataFrame(self._columns, self.index, copy=False)

    @property
    def layout(self) -> Layout:
        return Layout({predictor: len(each.names) for predictor, each in self.matrices.items()})

    @property
    def parameter_names(self) -> list[str]:
        return [p.label.format(name) for p, each in self.matrices.items() for name in each.names]

    @property
    def index(self) -> pd.Index:
        return self.response.index

    @property
    def y(self) -> Floats:
        return self.response.values[:, 0]

    @property
    def sign(self) -> Floats:
        """p in ε = v − p·u. A loss is modelled by its size, so inefficiency acts the other way."""
        turned = self.loss & (self.model.negatives in SIGNED)
        return np.where(turned != self.model.cost, -1.0, 1.0)

    @property
    def n_entities(self) -> int | None:
        """The number of units in use, where the model names them."""
        return len(np.unique(self.units.codes[self.used])) if self.units else None

    @property
    def has_negatives(self) -> bool:
        """Whether the treatment had anything to treat: a negative value or a zero under a log."""
        encodings = (self.response_encoding, *self.encodings.values())
        return any(each.treated for each in encodings)

    def predictors_at(self, params: Floats, which: Iterable[Predictor]) -> dict[Predictor, Floats]:
        """Their values in the rows in use, with a scale as ln σ."""
        layout, at = self.layout, {}
        for predictor in which:
            matrix = self.matrices[predictor].values[self.used]
            values = (matrix * params[layout[predictor]]).sum(axis=1)
            if predictor.is_scale:
                values = 0.5 * values.clip(-_LOG_VARIANCE_LIMIT, _LOG_VARIANCE_LIMIT)
            at[predictor] = values
        return at

    def slopes(self, predictor: Predictor, column: str) -> Floats:
        """The derivatives of its regressors by a column of the data, in the rows in use."""
        own = slopes(self.encodings[predictor], self.variables, column)[self.used]
        of_response = len(self.matrices[predictor].names) - own.shape[1]
        return np.pad(own, [(0, 0), (0, of_response)])

    def by_entity(self, rows: Ints) -> tuple[Ints, Entities]:
        """These rows, with each unit's brought together behind its first."""
        if self.units is None:
            return rows, Entities(np.arange(len(rows) + 1))
        codes = pd.factorize(self.units.codes[rows])[0]
        return rows[np.argsort(codes, kind="stable")], Entities.of_sizes(np.bincount(codes))

    def narrowed(self, model: SfaModel) -> Design:
        """The same data under a model that may lack some of the predictors."""
        gone = self.encodings.keys() - model.predictors.keys()
        matrices = {key: each for key, each in self.matrices.items() if key not in gone}
        encodings = {key: each for key, each in self.encodings.items() if key not in gone}
        return replace(self, model=model, matrices=matrices, encodings=encodings)

    def on_new_rows(self, data: FormulaData) -> Design:
        table = as_table(data)
        parts = {predictor: encode(each, table) for predictor, each in self.encodings.items()}
        # Rows that are scored one by one need no labels.
        model = self.model if self.model.panel else replace(self.model, unit=None, time=None)
        periods = self.units.panel.periods if self.units and self.units.panel else None
        return _assemble(model, table, encode(self.response_encoding, table), parts, periods)

    def frontier_on_new_rows(
        self, data: FormulaData, loss: ArrayLike | None
    ) -> tuple[Columns, Bools]:
        """The frontier's matrix, and which rows are losses, for rows that may lack a response."""
        table, encoding = as_table(data), self.response_encoding
        regressors = encode(self.encodings[FRONTIER], table)
        if self.model.negatives == "drop":
            dropped = _rows_where(np.less_equal, regressors.logged, table.index)
            regressors.columns.values[dropped] = np.nan
        signs = next(iter(encoding.signs.values()), {False})
        if len(signs) == 1 or self.model.negatives in ("drop", "constant"):
            losses = np.full(len(table), signs == {True})
            return _with_added(regressors, {}), losses
        if loss is None:
            if not set(encoding.expression.columns) <= set(table.columns):
                raise DataError(
                    "The prediction depends on whether a unit makes a loss. Pass loss=False, "
                    "loss=True or one flag for each row, or include the response in the data."
                )
            outcome = encode(encoding, table).logged
        else:
            flags: Any = np.full(len(table), loss) if np.ndim(loss) == 0 else loss
            losses = as_columns(flags, "loss", table.index).values[:, 0] != 0
            if losses.any() and self.model.negatives == "bos-koetter":
                raise DataError("'bos-koetter' needs the size of a loss. Include the response.")
            outcome = {label: np.where(losses, -1.0, 1.0) for label in encoding.signs}
        matrix = _with_added(regressors, encoding.added_regressors(outcome))
        return matrix, _rows_where(np.less, outcome, table.index)


def build_design(model: SfaModel, data: FormulaData) -> Design:
    table = as_table(data)
    limit = MAX_ROWS_WITH_EFFECTS if SIGMA_W in model.predictors else MAX_ROWS
    if len(table) > limit:
        raise DataError(f"The data have {len(table):,} rows; the limit is {limit:,}. Use a sample.")
    response = encode_sample(model.left_side, table, model.negatives, is_response=True)
    parts = {
        predictor: encode_sample(terms, table, model.negatives)
        for predictor, terms in model.predictors.items()
    }
    design = _assemble(model, table, response, parts)
    rows, parameters = int(design.used.sum()), design.layout.total
    require_size(rows, parameters)
    if rows <= parameters:
        raise DataError(
            f"The model has {counted(parameters, 'parameter')} but only "
            f"{counted(rows, 'usable row')}. It needs more rows than parameters: add units, or "
            "use fewer terms."
        )
    if model.panel and design.units:
        design.units.require_history(design.used, model.panel)
    if design.units and design.units.panel and model.time not in model.categorical:
        names = list(model.left_side.columns)
        values = table[names].apply(pd.to_numeric, errors="coerce").to_numpy(float)
        require_one_currency(values, names, design.units.panel, design.used)
    return design


def _assemble(
    model: SfaModel,
    table: pd.DataFrame,
    response: Encoded,
    parts: dict[Predictor, Encoded],
    periods: pd.Index | None = None,
) -> Design:
    """New rows come with the `periods` of the fitted sample."""
    index, expression = response.columns.index, response.encoding.expression
    if response.encoding.levels:
        column = next(iter(response.encoding.levels))
        raise DataError(f"The response '{column}' holds categories or text. It must hold numbers.")
    if len(response.columns.names) != 1:
        raise DataError(
            "The response must be a single column. Keep translog() to the right of '~'."
        )
    loss = _rows_where(np.less, response.logged, index)
    if loss.any() and not expression.is_one_log:
        raise DataError("A response with negative values must be written as one log(...).")
    added = response.encoding.added_regressors(response.logged)
    matrices = {
        predictor: _with_added(part, added if predictor == FRONTIER else {})
        for predictor, part in parts.items()
    }
    used = np.ones(len(index), dtype=bool)
    if model.negatives == "drop":
        for part in (response, *parts.values()):
            used &= ~_rows_where(np.less_equal, part.logged, index)
    encodings = {predictor: part.encoding for predictor, part in parts.items()}
    units = read_units(model, table)
    if units and model.shares_u:
        for predictor in matrices.keys() & {SIGMA_U, MU}:
            units.require_constant(matrices[predictor], used, predictor.keyword)
    if units and units.panel and model.panel == "time-decay":
        time_left = units.time_left(units.panel.periods if periods is None else periods)
        matrices[DECAY] = Columns(time_left[:, None], index, (str(model.time),))
    variables = {name: table[name].to_numpy(copy=True) for name in model.columns}
    return Design(
        model,
        response.columns,
        matrices,
        loss,
        used,
        response.encoding,
        encodings,
        units,
        variables,
    )


def _rows_where(compare: np.ufunc, logged: dict[str, Floats], index: pd.Index) -> Bools:
    """The rows in which any value under a log compares so with zero."""
    found = np.zeros(len(index), dtype=bool)
    for values in logged.values():
        found |= compare(values, 0)
    return found


def _with_added(part: Encoded, for_response: dict[str, Floats]) -> Columns:
    added, columns = part.encoding.added_regressors(part.logged) | for_response, part.columns
    if not added:
        return columns
    values = np.column_stack([columns.values, *added.values()])
    return Columns(values, columns.index, (*columns.names, *added))
