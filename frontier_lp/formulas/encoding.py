"""One side of a formula, evaluated on a table: first on the sample, and later on new rows."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from math import prod
from typing import Any, NamedTuple
from unicodedata import normalize

import numpy as np
import pandas as pd
from formulaic import ModelSpec  # type: ignore[import-untyped]
from formulaic.errors import FormulaicError  # type: ignore[import-untyped]
from numpy.typing import ArrayLike

from frontier_lp.arrays import Floats
from frontier_lp.data.columns import Columns, as_columns, cell_error, from_any_frame
from frontier_lp.errors import DataError
from frontier_lp.formulas.negatives import (
    TAKE_ZEROS,
    Negatives,
    added_constant,
    added_regressor,
    treated_log,
)
from frontier_lp.formulas.parsing import Expression, placeholder, quote, translog_pairs
from frontier_lp.wording.text import option

type FormulaData = pd.DataFrame | Mapping[Any, ArrayLike]  # or any other kind of frame

# Higher limits would admit a column of identifiers as dummies, and exhaust memory or patience.
MAX_PARAMETERS = 500
MAX_CELLS = 100_000_000  # rows times parameters

_CODE_LENGTH = 3  # up to this, case tells categories apart; a higher limit lets more slips pass
_SLOPE_STEP = 1e-6  # relative; a longer one errs at the ends of the range, a shorter by rounding
_NO_COLUMNS = pd.Index([], dtype=object)


@dataclass(eq=False)
class Encoding:
    """An expression, and the state that it took from the sample, to encode new rows alike."""

    expression: Expression
    treatment: Negatives | None
    is_response: bool
    spec: ModelSpec | None = None
    levels: dict[str, list[Any]] = field(default_factory=dict)  # of each categorical column
    constants: dict[str, float] = field(default_factory=dict)  # added under each log
    signs: dict[str, set[bool]] = field(default_factory=dict)  # seen under each log; True is < 0
    # What stands for the log of a zero that gets a dummy. As the mean of the other logs, it leaves
    # even a translog independent of the unit of measurement.
    zero_logs: dict[str, float] = field(default_factory=dict)
    treated: bool = False  # whether the sample had a negative value or a zero under a log

    @property
    def gives_zeros_a_dummy(self) -> bool:
        """Battese's (1996) treatment, which a response cannot have."""
        return self.treatment == "complex" and not self.is_response

    def added_regressors(self, logged: dict[str, Floats]) -> dict[str, Floats]:
        """The treatment's regressors, for variables that had both signs or zeros in the sample."""
        added: dict[str, Floats] = {}
        for label, values in logged.items():
            if len(self.signs[label]) == 2:
                added |= added_regressor(values, self.treatment, label)
            if label in self.zero_logs:
                added[f"zero({label})"] = (values == 0).astype(float)
        return added


class Encoded(NamedTuple):
    encoding: Encoding
    columns: Columns
    logged: dict[str, Floats]  # the values under each log


def as_table(data: FormulaData) -> pd.DataFrame:
    """Any frame, or a dict of columns, as a pandas table whose columns are named by text."""
    try:
        table = pd.DataFrame(data) if isinstance(data, Mapping) else from_any_frame(data)
    except ValueError as error:
        raise DataError(f"data must hold columns of one length. {error}") from error
    if not isinstance(table, pd.DataFrame):
        raise DataError("data must be a DataFrame, or a dict of columns under their names.")
    if len(table) == 0:
        raise DataError("The data have no rows. Give one row for each unit.")
    named = all(isinstance(name, str) for name in table.columns)
    return table if named else table.set_axis([str(name) for name in table.columns], axis=1)


def encode_sample(
    expression: Expression,
    table: pd.DataFrame,
    treatment: Negatives | None,
    *,
    is_response: bool = False,
) -> Encoded:
    encoding = Encoding(expression, treatment, is_response)
    if expression.columns:
        require_columns(expression.columns, table)
        encoding.levels = _find_levels(expression, table)
        require_size(len(table), _most_columns(encoding))
    return encode(encoding, table)


def encode(encoding: Encoding, table: pd.DataFrame) -> Encoded:
    """Evaluate the expression. The first call, on the sample, completes `encoding`."""
    expression, index = encoding.expression, table.index
    if expression.is_intercept:
        return Encoded(encoding, Columns(np.ones((len(index), 1)), index, ("Intercept",)), {})
    logs = _Logs(encoding, index)
    inputs = _inputs(encoding, table)
    try:
        with np.errstate(all="ignore"):  # bad values are reported below, by row
            values, names = _materialise(encoding, inputs, logs)
    except (FormulaicError, ArithmeticError, LookupError, TypeError, ValueError) as error:
        logs.check()
        raise DataError(
            f"The formula cannot be evaluated. {expression.label(str(error))}"
        ) from error
    logs.check()
    columns = Columns(values, index, tuple(map(expression.label, names)))
    columns.refuse(
        ~np.isfinite(values),
        "The formula gives no finite number there. Change it, or leave the row out.",
    )
    return Encoded(encoding, columns, logs.logged)


def slopes(encoding: Encoding, table: pd.DataFrame, column: str) -> Floats:
    """The derivative by a column of numbers of each regressor, and of those that a treatment adds.

    No step leaves the column's range, beyond which a spline is not defined.
    """
    values = table[column].to_numpy(float)
    under_log = any(column in group for group in encoding.expression.log_groups)
    steps = _SLOPE_STEP * (np.abs(values) if under_log else np.full_like(values, values.std()))
    ends = values + np.multiply.outer([-1, 1], steps)
    if np.ptp(values):
        ends = ends.clip(values.min(), values.max())

    def at(end: Floats) -> Floats:
        _, columns, logged = encode(encoding, table.assign(**{column: end}))
        return np.column_stack([columns.values, *encoding.added_regressors(logged).values()])

    widths = ends[1] - ends[0]
    return (at(ends[1]) - at(ends[0])) / np.where(widths > 0, widths, np.inf)[:, None]


def _materialise(
    encoding: Encoding, inputs: dict[str, Any], logs: _Logs
) -> tuple[Floats, list[str]]:
    expression, rows = encoding.expression, len(logs.index)
    variables: dict[str, Any] = {"log": logs.log, "translog": logs.translog}
    for name, (number, column) in expression.logged_columns.items():
        variables[name] = logs.log([number], inputs[column])
    for name, values in inputs.items():
        if any(name in code for code in expression.labels):
            variables[name] = pd.Series(values, copy=False)
    spec = encoding.spec or ModelSpec(expression.terms, output="numpy", na_action="ignore")
    # Formulaic looks each name up several times, which is far quicker in a dict than in a frame.
    empty = pd.DataFrame(np.empty((rows, 0)), columns=_NO_COLUMNS)
    matrix = spec.get_model_matrix(empty, context=variables)
    encoding.spec = matrix.model_spec
    return np.asarray(matrix, dtype=float), list(matrix.model_spec.column_names)


def require_size(rows: int, parameters: int) -> None:
    if parameters > MAX_PARAMETERS or rows * parameters > MAX_CELLS:
        raise DataError(
            f"The model is too large: {rows:,} rows and up to {parameters:,} parameters, where "
            f"the limits are {MAX_PARAMETERS} parameters and {MAX_CELLS:,} for rows times "
            "parameters. Use fewer terms or categories, or a sample of the rows."
        )


class _Logs:
    """The `log` and `translog` that formulas call. They record their arguments for `check`."""

    def __init__(self, encoding: Encoding, index: pd.Index) -> None:
        self.encoding, self.index = encoding, index
        self._arguments: dict[int, Floats] = {}

    @property
    def logged(self) -> dict[str, Floats]:
        """In the formula's order, which is not that in which formulaic evaluates them."""
        labels = self.encoding.expression.logs
        return {labels[number]: self._arguments[number] for number in sorted(self._arguments)}

    def log(self, numbers: list[int], argument: Any) -> Floats:
        encoding, label = self.encoding, self.encoding.expression.logs[numbers[0]]
        values = np.broadcast_to(np.asarray(argument, dtype=float), len(self.index))
        if label not in encoding.constants:
            encoding.constants[label] = added_constant(values, encoding.treatment).item()
            encoding.signs[label] = {bool(values.min() < 0), bool(values.max() < 0)}
            encoding.treated |= bool(values.min() <= 0)
            if encoding.gives_zeros_a_dummy and values.any() and not values.all():
                encoding.zero_logs[label] = float(np.log(np.abs(values[values != 0])).mean())
        self._arguments[numbers[0]] = values
        logs = treated_log(values + encoding.constants[label], encoding.treatment)
        if label in encoding.zero_logs:
            logs[values == 0] = encoding.zero_logs[label]
        return logs

    def translog(self, numbers: list[int], *arguments: Any) -> dict[int, Floats]:
        logs = [self.log([n], argument) for n, argument in zip(numbers, arguments, strict=True)]
        products = [(0.5 if a is b else 1) * a * b for a, b in translog_pairs(logs)]
        return dict(enumerate(logs + products))

    def check(self) -> None:
        if not self._arguments:
            return
        encoding, values = self.encoding, np.column_stack(list(self.logged.values()))
        if 0 < values.min() <= values.max() < np.inf and not encoding.treated:
            return
        columns = Columns(values, self.index, tuple(self.logged))
        columns.refuse(~np.isfinite(values), "Look for a division by zero, or leave the row out.")
        constants = np.array([encoding.constants[label] for label in self.logged])
        columns.refuse(
            (encoding.treatment == "constant") & (values <= -constants),
            "The fitted constant does not lift it above zero. Fit again with it.",
        )
        if encoding.treatment not in TAKE_ZEROS:
            has_dummy = np.array([label in encoding.zero_logs for label in self.logged])
            columns.refuse((values == 0) & ~has_dummy, _zero_remedy(encoding))
        if encoding.treatment is None:
            columns.refuse(
                values < 0,
                "A negative number has no logarithm. Choose a treatment with "
                f"{option('negatives')}: "
                "'complex' keeps every row; the others are 'alternative-complex', 'drop', "
                "'bos-koetter' and 'constant'.",
            )
        signs = [encoding.signs[label] for label in self.logged]
        may_be_negative, may_be_positive = np.array([(True in s, False in s) for s in signs]).T
        columns.refuse(
            np.where(values < 0, ~may_be_negative, ~may_be_positive) & (constants == 0),
            "The fitted sample had no value of that sign under this log. Fit again with such rows.",
        )


def _zero_remedy(encoding: Encoding) -> str:
    if encoding.is_response:
        return "Zero has no logarithm. Leave the row out, or fit the response without log()."
    if encoding.gives_zeros_a_dummy:
        return "Zero has no logarithm, and the fitted sample has no dummy for it under this log."
    return (
        f"Zero has no logarithm. If it is a true zero, {option('negatives', 'complex')} keeps the "
        "row, with a dummy for it. Or leave the row out, or use the variable without log()."
    )


def require_columns(
    columns: list[str], table: pd.DataFrame, source: str = "The formula uses"
) -> None:
    names = table.columns.tolist()
    for column in columns:
        if names.count(column) > 1:
            raise DataError(f"The data have the column '{column}' twice. Drop or rename one.")
        if column not in names:
            by_lower = {name.lower(): name for name in names}
            close = get_close_matches(column.lower(), by_lower, n=1, cutoff=0.5)
            hint = (
                f"Did you mean {quote(by_lower[close[0]])}?"
                if close
                else f"They have: {', '.join(names[:30])}."
            )
            raise DataError(f"{source} '{column}', but the data have no such column. {hint}")


def _find_levels(expression: Expression, table: pd.DataFrame) -> dict[str, list[Any]]:
    """The categories of each column that has any. Numbers with stray text are no categories."""
    levels = {}
    for column in expression.columns:
        if column in expression.numeric and column not in expression.categorical:
            continue
        cells = table[column]
        if isinstance(cells.dtype, pd.CategoricalDtype):
            levels[column] = cells.cat.remove_unused_categories().cat.categories.tolist()
        elif column in expression.categorical or _is_text(cells):
            levels[column] = pd.Categorical(cells).categories.tolist()
            _require_one_spelling(table[[column]], levels[column])
    return levels


def _require_one_spelling(cells: pd.DataFrame, levels: list[Any]) -> None:
    """'North' beside 'north ' would get a dummy of its own. Short codes, as 'Aa' and 'AA', may."""
    spellings: dict[str, str] = {}
    for level in filter(lambda it: isinstance(it, str), levels):
        plain = " ".join(normalize("NFKC", level).split()).removesuffix(".")
        other = spellings.setdefault(
            plain.casefold() if len(plain) > _CODE_LENGTH else plain, level
        )
        if other != level:
            rare, usual = sorted((level, other), key=lambda it: (cells == it).to_numpy().sum())
            remedy = f"Other rows have {usual!r}. Spell them alike, or name them clearly apart."
            raise cell_error(cells, (cells == rare).to_numpy(), remedy)


def _is_text(cells: "pd.Series[Any]") -> bool:
    if cells.dtype.kind != "O":
        return False
    return bool(pd.to_numeric(cells.astype(str), errors="coerce").isna().all())


def _most_columns(encoding: Encoding) -> int:
    """A bound on the matrix's width, to refuse a column of identifiers before it is expanded."""
    expression = encoding.expression

    def width(code: str) -> int:
        return expression.widths.get(code, 1) * prod(
            len(encoding.levels[column])
            for position, column in enumerate(expression.columns)
            if column in encoding.levels and placeholder(position) in code
        )

    return sum(prod(width(factor.expr) for factor in term.factors) for term in expression.terms)


def _inputs(encoding: Encoding, table: pd.DataFrame) -> dict[str, Any]:
    """The expression's columns, checked, under their placeholders."""
    expression = encoding.expression
    require_columns(expression.columns, table)
    inputs: dict[str, Any] = {}
    names = table.columns.tolist()
    numeric = [column for column in expression.columns if column not in encoding.levels]
    if numeric:
        numbers = table.take([names.index(column) for column in numeric], axis=1)
        inputs |= zip(numeric, as_columns(numbers, "data").values.T, strict=True)
    for column, levels in encoding.levels.items():
        cells = table[[column]]
        if cells.isna().any(axis=None):
            raise cell_error(cells, cells.isna().to_numpy(), "Fill it in, or leave the row out.")
        unknown = ~cells.isin(levels).to_numpy()
        if unknown.any():
            raise cell_error(cells, unknown, "The fitted sample had no such category.")
        inputs[column] = pd.Categorical(table[column].to_numpy(), levels)
    return {
        placeholder(position): inputs[column] for position, column in enumerate(expression.columns)
    }
