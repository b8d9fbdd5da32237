"""Formula text in, formulaic terms out, with a record of each column and logarithm they use.

Columns are renamed to placeholders, so that a column may be called `C`, `log` or `Land (ha)`.
Each `log` is numbered, so that a bad value under it can be reported under the user's own words.
"""

import ast
import keyword
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import combinations
from math import e
from typing import Any

from formulaic import Formula, SimpleFormula  # type: ignore[import-untyped]
from formulaic.errors import FormulaicError  # type: ignore[import-untyped]
from formulaic.parser.types import Factor, Term  # type: ignore[import-untyped]

from frontier_lp.errors import DataError
from frontier_lp.options import checked
from frontier_lp.wording.text import option

_QUOTED = re.compile(r"`((?:[^`]|``)+)`")
_LOG_OF_COLUMN = re.compile(r"log\(\[(\d+)\], (_column\d+_)\)")
_LOGS = ("log", "np.log")
_BASES = {"log": e, "log1p": e, "log2": 2.0, "log10": 10.0}
_MODULES = ("np", "contr")


@dataclass(eq=False)
class Expression:
    """One side of a formula. It is filled in once, by `_Rewriter`, and never changed after."""

    terms: SimpleFormula = field(default_factory=SimpleFormula)
    columns: list[str] = field(default_factory=list)
    categorical: set[str] = field(default_factory=set)  # columns inside C(...)
    numeric: set[str] = field(default_factory=set)  # columns inside a log
    logs: list[str] = field(default_factory=list)  # what each numbered log is taken of
    log_groups: list[set[str]] = field(default_factory=list)  # columns under one log of any base
    labels: dict[str, str] = field(default_factory=dict)  # rewritten factor → the user's words
    widths: dict[str, int] = field(default_factory=dict)  # rewritten translog → its columns
    # The factors that are the log of one column: the name of each → its log's number, and column.
    logged_columns: dict[str, tuple[int, str]] = field(default_factory=dict)
    log_base: float | None = None  # of the outermost logarithm of any kind, if there is one

    def label(self, name: str) -> str:
        """The user's words for one of formulaic's column names."""
        if name in self.labels or not self.labels:
            return self.labels.get(name, name)
        pattern = "|".join(map(re.escape, sorted(self.labels, key=len, reverse=True)))
        return re.sub(pattern, lambda match: self.labels[match[0]], name)

    @property
    def is_intercept(self) -> bool:
        return not self.labels and list(map(str, self.terms)) == ["1"]

    @property
    def is_one_log(self) -> bool:
        return len(self.logs) == 1 and list(self.labels.values()) == [f"log({self.logs[0]})"]


def placeholder(position: int) -> str:
    return f"_column{position}_"


def translog_pairs[Item](items: Sequence[Item]) -> list[tuple[Item, Item]]:
    """The second-order terms of a translog: squares, then cross products."""
    return [(item, item) for item in items] + list(combinations(items, 2))


def quote(column: object) -> str:
    """A column's name as a formula must spell it, whatever characters it holds."""
    name = str(column)
    plain = name.isascii() and name.isidentifier() and not keyword.iskeyword(name)
    return name if plain and name not in _MODULES else f"`{name.replace('`', '``')}`"


@checked
def log_formula(response: object, regressors: Iterable[object], *, translog: bool = False) -> str:
    """The Cobb-Douglas or translog formula on these columns, whatever their names hold.

    Parameters
    ----------
    response : str
        The name of the output or the cost.
    regressors : iterable of str
        The names of the columns that explain it.
    translog : bool, default False
        Add the half squares and cross products of the logs.

    Returns
    -------
    str
        A formula for `sfa`.

    Examples
    --------
    >>> import frontier_lp as flp
    >>> flp.log_formula("Milk (kg)", ["land", "cows"])
    'log(`Milk (kg)`) ~ log(land) + log(cows)'
    """
    names = [quote(name) for name in regressors]
    if translog:
        return f"log({quote(response)}) ~ translog({', '.join(names)})"
    return f"log({quote(response)}) ~ {' + '.join(f'log({name})' for name in names)}"


def parse_equation(text: str, others: tuple[str, ...] = ()) -> tuple[Expression, Expression]:
    """The response and the regressors. `others` are the model's options that take formulas."""
    sides = _parse("formula", _as_text("formula", text), others)
    if len(sides) != 2 or len(sides[0].terms) != 1 or not sides[0].columns:
        raise DataError(
            f"The formula {text!r} needs one response to the left of '~', as in "
            "'log(milk) ~ log(land) + log(cows)'. Write arithmetic there inside I(...)."
        )
    if not sides[1].terms:
        raise DataError(f"The formula {text!r} has no regressors. Put at least 1 after '~'.")
    return sides[0], sides[1]


def parse_determinants(name: str, text: str) -> Expression:
    """The right side alone, with its intercept, as given to the option `name`."""
    sides = _parse(name, _as_text(name, text), ())
    if len(sides) != 1 or "1" not in map(str, sides[0].terms):
        raise DataError(
            f"{option(name, text)} must have nothing to the left of '~' and must keep its "
            f"intercept, as in {option(name, '~ log(size)')}."
        )
    return sides[0]


def _as_text(name: str, text: object) -> str:
    if not isinstance(text, str):
        raise DataError(f"{name} must be text such as 'y ~ x', not a {type(text).__name__}.")
    return text


@lru_cache(maxsize=256)
def _parse(name: str, text: str, others: tuple[str, ...]) -> tuple[Expression, ...]:
    quoted: dict[str, str] = {}

    def hide(match: re.Match[str]) -> str:
        alias = f"_quoted{len(quoted)}_"
        column = match[1].replace("``", "`")
        alias = next((known for known in quoted if quoted[known] == column), alias)
        quoted[alias] = column
        return alias

    try:
        formula: Any = Formula(_QUOTED.sub(hide, text))
        sides = (formula.lhs, formula.rhs) if hasattr(formula, "lhs") else (formula,)
        if not all(isinstance(side, SimpleFormula) for side in sides):
            advice = f". Use {', '.join(map(option, others))}" if others else ""
            raise SyntaxError(f"'|' has no meaning here{advice}")
        return tuple(_Rewriter(quoted).rewrite(side) for side in sides)
    except (FormulaicError, SyntaxError) as error:
        reason = str(error).splitlines()[0].rstrip(".")
        raise DataError(
            f"{option(name, text)} cannot be read: {reason}. Put `backticks` round a column "
            "name that holds spaces or signs."
        ) from error


class _Rewriter(ast.NodeTransformer):
    """Renames the columns in each factor's code, and numbers its logs."""

    def __init__(self, quoted: dict[str, str]) -> None:
        self.quoted, self.result = quoted, Expression()
        self.seen: list[str] = []  # every mention of a column so far

    def rewrite(self, terms: SimpleFormula) -> Expression:
        rewritten = [Term([self._factor(factor) for factor in term.factors]) for term in terms]
        self.result.terms = SimpleFormula(rewritten, _ordering="none")
        return self.result

    def _factor(self, factor: Factor) -> Factor:
        if factor.eval_method is Factor.EvalMethod.LITERAL:
            return factor
        if factor.eval_method is Factor.EvalMethod.LOOKUP:
            name = self.visit_Name(ast.Name(factor.expr)).id
            self.result.labels[name] = self._unquote(factor.expr)
            return Factor(name, eval_method="lookup")
        code = ast.unparse(self.visit(ast.parse(factor.expr, mode="eval")))
        label = self._unquote(factor.expr).replace("np.log(", "log(")
        if match := _LOG_OF_COLUMN.fullmatch(code):
            # The commonest factor is handed to formulaic as a variable, which it need not compile.
            name = f"_log{match[1]}_"
            self.result.labels[name] = label
            self.result.logged_columns[name] = int(match[1]), match[2]
            return Factor(name, eval_method="lookup")
        self.result.labels[code] = label
        if code.startswith("translog("):
            numbers = ast.literal_eval(ast.parse(code, mode="eval").body.args[0])  # type: ignore[attr-defined]
            logs = [f"log({self.result.logs[number]})" for number in numbers]
            products = [f"0.5*{a}^2" if a == b else f"{a}:{b}" for a, b in translog_pairs(logs)]
            self.result.labels |= {f"{code}[{i}]": name for i, name in enumerate(logs + products)}
            self.result.widths[code] = len(logs + products)
        return Factor(code, eval_method="python")

    def _unquote(self, code: str) -> str:
        return re.sub(r"_quoted\d+_", lambda match: self.quoted.get(match[0], match[0]), code)

    def visit_Name(self, node: ast.Name) -> ast.Name:
        column = self.quoted.get(node.id, node.id)
        self.seen.append(column)
        return ast.Name(placeholder(_position(self.result.columns, column)))

    def visit_BitXor(self, node: ast.BitXor) -> ast.AST:
        raise SyntaxError("inside a function, a power is written x**2, not x^2")

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        in_module = isinstance(node.value, ast.Name) and node.value.id in _MODULES
        return node if in_module else self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        function, start = ast.unparse(node.func), len(self.seen)
        self.result.log_base = self.result.log_base or _BASES.get(function.removeprefix("np."))
        if function == "C" and node.args:  # its other arguments name contrasts, not columns
            node.args[0] = self.visit(node.args[0])
            if isinstance(node.args[0], ast.Name):
                self.result.categorical.update(self.seen[start:])
            return node
        texts = [self._unquote(ast.unparse(argument)) for argument in node.args]
        for position, argument in enumerate(node.args):
            before = len(self.seen)
            node.args[position] = self.visit(argument)
            if function.removeprefix("np.") in (*_BASES, "translog"):
                self.result.log_groups.append(set(self.seen[before:]))
        node.keywords = [self.visit(each) for each in node.keywords]
        if not isinstance(node.func, ast.Name):
            node.func = self.visit(node.func)
        if function in _LOGS or function == "translog":
            if node.keywords or not texts or (function != "translog" and len(texts) > 1):
                raise SyntaxError("log takes one variable, and translog one or more")
            self.result.numeric.update(self.seen[start:])
            numbers = [ast.Constant(_position(self.result.logs, text)) for text in texts]
            node.func = ast.Name(function.removeprefix("np."))
            node.args.insert(0, ast.List(list(numbers)))
        return node


def _position(items: list[str], item: str) -> int:
    """Where `item` stands in `items`, which gains it if it is new."""
    if item not in items:
        items.append(item)
    return items.index(item)
