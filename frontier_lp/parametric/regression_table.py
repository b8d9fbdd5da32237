"""`regression_table`: several fits side by side, for a paper."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from frontier_lp.errors import DataError
from frontier_lp.files import excel, publication
from frontier_lp.options import checked
from frontier_lp.parametric.distributions.predictors import FRONTIER, Predictor
from frontier_lp.parametric.result import SfaResult
from frontier_lp.wording import likelihood as wording
from frontier_lp.wording.console import printable

type Fits = SfaResult | Sequence[SfaResult] | Mapping[str, SfaResult]

_STARS = (0.1, 0.05, 0.01)
_MOST_DIGITS = 10
_LABEL = re.compile(r"[A-Za-z0-9:._/+-]+")

Cells = dict[str, list[str]]  # the lines under each name: an estimate, and its standard error


@dataclass(frozen=True, eq=False, repr=False)
class RegressionTable:
    """The result of `regression_table`. Each `to_` method writes `path`, if it is given one.

    Attributes
    ----------
    notes : str
        What stands below the table.

    Examples
    --------
    >>> import frontier_lp as flp
    >>> sample = flp.simulate_skewed(300, seed=0)
    >>> table = flp.regression_table(flp.sfa(sample.formula, sample.data))
    >>> table.to_latex().splitlines()[0]
    '\\\\begin{table}[htbp]'
    """

    _cells: pd.DataFrame
    _sections: tuple[int, ...]
    notes: str

    def to_frame(self) -> pd.DataFrame:
        """The cells, as text."""
        return self._cells.copy()

    @checked
    def to_latex(
        self,
        path: str | Path | None = None,
        *,
        caption: str | None = None,
        label: str | None = None,
    ) -> str:
        """A `table` environment, which needs the package booktabs."""
        if label is not None and not _LABEL.fullmatch(label):
            raise DataError(f"label may hold letters, digits and any of :._/+-, but not {label!r}.")
        text = publication.as_latex(self._cells, self._sections, self.notes, caption, label)
        return _written(text, path)

    def to_markdown(self, path: str | Path | None = None) -> str:
        """A pipe table."""
        return _written(publication.as_markdown(self._cells, self.notes), path)

    def to_html(self, path: str | Path | None = None) -> str:
        """An HTML table with its own style."""
        text = publication.as_html(self._cells, self._sections, self.notes)
        return _written(text.encode("ascii", "xmlcharrefreplace").decode(), path)

    def to_excel(self, path: str | Path) -> None:
        """A workbook whose cells are text, so that (0.05) does not become −0.05."""
        sheet = self._cells.reset_index(names="", allow_duplicates=True)
        Path(path).write_bytes(excel.as_excel({"table": sheet}, self.notes))

    def __repr__(self) -> str:
        return printable(f"{self._cells.rename(printable).to_string()}\n\n{self.notes}")

    def _repr_html_(self) -> str:
        return self.to_html()


@checked
def regression_table(
    fits: Fits,
    *,
    robust: bool = False,
    digits: int = 3,
    stars: bool = True,
    labels: Mapping[str, str] | None = None,
) -> RegressionTable:
    """Set likelihood frontiers side by side, to write as LaTeX, Markdown, HTML or Excel.

    Parameters
    ----------
    fits : SfaResult, list or dict
        Results of `sfa`. The keys of a dict head the columns, which are otherwise numbered.
    robust : bool, default False
        Give sandwich standard errors, clustered by unit in a fit that names one.
    digits : int, default 3
        The number of decimals. A number that would round to zero keeps two significant digits.
    stars : bool, default True
        Mark the coefficients whose p-value is below 0.1, 0.05 and 0.01.
    labels : dict, optional
        New names for rows, by the name that a row has in the table or in a fit's `params`.

    Returns
    -------
    RegressionTable
        With `to_latex`, `to_markdown`, `to_html`, `to_excel` and `to_frame`.

    Examples
    --------
    >>> import frontier_lp as flp
    >>> farms = flp.simulate_skewed(300, seed=0).data
    >>> fits = {
    ...     name: flp.sfa("log(y) ~ log(x1)", farms, noise="normal", inefficiency=name)
    ...     for name in ("exponential", "half-normal")
    ... }
    >>> flp.regression_table(fits, digits=2).to_frame().head(4)
              exponential half-normal
    Intercept     0.99***     1.11***
                   (0.05)      (0.05)
    log(x1)       0.84***     0.84***
                   (0.02)      (0.02)
    """
    named = _named(fits)
    if not 0 <= digits <= _MOST_DIGITS:
        raise DataError(f"digits must lie between 0 and {_MOST_DIGITS}, not {digits}.")
    columns = [_column(fit, robust, digits, stars) for fit in named.values()]
    renamed = {
        wording.coefficient_name(predictor.keyword, term): labels[name]
        for fit in named.values()
        for predictor, term, name in _coefficients(fit)
        if labels and name in labels
    } | dict(labels or {})

    names: list[str] = []
    rows: list[tuple[str, ...]] = []
    sections = []
    for section in sorted({section for column in columns for section in column}):
        sections += [len(rows)] if section[1] == 0 else []
        parts = [column.get(section, {}) for column in columns]
        for name in dict.fromkeys(name for part in parts for name in part):
            if height := max(len(part.get(name, ())) for part in parts):
                names += [str(renamed.get(name, name)), *[""] * (height - 1)]
                rows += zip(*(part.get(name) or [""] * height for part in parts), strict=True)
    errors = (wording.standard_errors(robust, fit.design.n_entities) for fit in named.values())
    notes = wording.table_notes(dict(zip(named, errors, strict=True)), _STARS * stars)
    return RegressionTable(pd.DataFrame(rows, names, list(named)), tuple(sections[1:]), notes)


def _named(fits: Fits) -> dict[str, SfaResult]:
    if isinstance(fits, Mapping):
        named = {str(name): fit for name, fit in fits.items()}
    else:
        each = fits if isinstance(fits, Sequence) else [fits]
        named = {f"({number})": fit for number, fit in enumerate(each, 1)}
    if not named or not all(isinstance(fit, SfaResult) for fit in named.values()):
        raise DataError("regression_table takes a result of sfa, or a list or dict of them.")
    return named


def _coefficients(fit: SfaResult) -> list[tuple[Predictor, str, str]]:
    """Each one's predictor, its term, and its name in `params`."""
    matrices = fit.design.matrices
    return [(it, term, it.label.format(term)) for it in matrices for term in matrices[it].names]


def _column(fit: SfaResult, robust: bool, digits: int, stars: bool) -> dict[tuple[int, int], Cells]:
    """A fit's cells, by section and by part of it."""

    def cells(estimate: float, se: float, p_value: float = np.nan) -> list[str]:
        marks = "*" * sum(p_value < level for level in _STARS * stars)
        below = "" if np.isnan(se) else f"({_number(se, digits)})"
        return [_number(estimate, digits) + marks, below]

    column: dict[tuple[int, int], Cells] = {}
    estimates = fit.table(robust=robust)[["estimate", "se", "p"]].to_numpy()
    for (predictor, term, _), (estimate, se, p) in zip(_coefficients(fit), estimates, strict=True):
        # That a variance is 1 is no hypothesis.
        tested = not (predictor.is_scale and term == "Intercept")
        name = wording.coefficient_name(predictor.keyword, term)
        section = (0, 0) if predictor == FRONTIER else (1, predictor.rank - 1)
        column.setdefault(section, {})[name] = cells(estimate, se, p if tested else 1)
    variances = fit.variance_table(robust=robust)
    column[2, 0] = {
        short: cells(*variances.loc[name]) if name in variances.index else []
        for name, short in wording.SHORT_NAMES.items()
    }
    column[3, 0] = {name: [text] if text else [] for name, text in _statistics(fit, digits).items()}
    return column


def _statistics(fit: SfaResult, digits: int) -> dict[str, str | None]:
    model, test, units = fit.model, fit.inefficiency_test, fit.design.n_entities
    return {
        "Response": fit.design.response.names[0],
        "Frontier": "cost" if model.cost else "production",
        "Noise": model.noise,
        "Inefficiency": model.inefficiency or "none",
        "Panel": model.panel or ("pooled" if units else None),
        "Observations": f"{fit.n_units:,}",
        "Units": f"{units:,}" if units else None,
        "Mean efficiency": _number(fit.efficiency.mean(), digits) if test else None,
        "Log-likelihood": f"{fit.loglik:.2f}",
        "AIC": f"{fit.aic:.1f}",
        "BIC": f"{fit.bic:.1f}",
        "No inefficiency: LR": f"{test.statistic:.2f}" if test else None,
        "No inefficiency: p": wording.table_p(test.p_mixture or 0.0) if test else None,
        "Status": ", ".join(fit.boundaries) if fit.status == "boundary" else fit.status,
    }


def _number(value: float, digits: int) -> str:
    if not np.isfinite(value):
        return "" if np.isnan(value) else "−∞" if value < 0 else "∞"
    return f"{value:.{digits}f}" if value == 0 or abs(value) >= 10.0**-digits else f"{value:#.2g}"


def _written(text: str, path: str | Path | None) -> str:
    if path is not None:
        Path(path).write_text(text, encoding="utf-8")
    return text
