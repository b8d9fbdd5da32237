"""The settings that define a likelihood frontier."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from frontier_lp.errors import DataError
from frontier_lp.formulas.negatives import Negatives
from frontier_lp.formulas.parsing import Expression, parse_determinants, parse_equation
from frontier_lp.parametric.distributions.inefficiency import (
    Exponential,
    Inefficiency,
    TruncatedNormal,
    inefficiency_named,
)
from frontier_lp.parametric.distributions.noise import Noise, Normal, SkewNormal, noise_named
from frontier_lp.parametric.distributions.predictors import (
    ALPHA,
    FRONTIER,
    MU,
    SIGMA_U,
    SIGMA_V,
    SIGMA_W,
    Predictor,
)
from frontier_lp.wording.text import option

type Response = Literal["logs", "levels"]
type PanelModel = Literal["time-invariant", "time-decay", "random-effects"]

_CONSTANT = "~ 1"
_PANEL_WORDS = {
    None: ("", ""),
    "time-invariant": ("time-invariant ", ""),
    "time-decay": ("time-decaying ", ""),
    "random-effects": ("", "true random effects, "),
}


@dataclass(frozen=True)
class SfaModel:
    """The keywords of `sfa`, which describes them. `sfa(data=..., **asdict(model))` fits it.

    In a fit's `model`, `noise` and `response` hold what was chosen for them.
    """

    formula: str
    cost: bool = False
    noise: str | None = None
    inefficiency: str | None = "exponential"
    sigma_v: str = _CONSTANT
    sigma_u: str = _CONSTANT
    skew: str | None = None
    negatives: Negatives | None = None
    penalty: bool = False
    interior: bool = False
    response: Response | None = None
    mu: str = _CONSTANT
    unit: str | Sequence[str] | None = None
    time: str | None = None
    panel: PanelModel | None = None

    def __post_init__(self) -> None:
        noise, inefficiency = self.distributions
        noise.require_compatible(inefficiency)
        if ALPHA not in noise.predictors and self._terms(ALPHA).columns:
            raise DataError(
                f"{noise.name.capitalize()} noise has no skew to explain. Use "
                f"{option('noise', 'skew-normal')}."
            )
        if not inefficiency and self._terms(SIGMA_U).columns:
            raise DataError(
                f"With {option('inefficiency', None)} there is no sigma_u to explain. Drop it, or "
                f"{option('sigma_u')}."
            )
        if self.response == "levels" and self.left_side.log_base:
            raise DataError(
                f"The formula takes the response's log, so {option('response', 'levels')} does not "
                "apply. Drop either."
            )
        if not isinstance(inefficiency, TruncatedNormal) and self._terms(MU).columns:
            raise DataError(
                f"Only truncated-normal inefficiency has a mean for {option('mu')} to explain. Use "
                f"{option('inefficiency', TruncatedNormal.name)}, or put these determinants in "
                f"{option('sigma_u')}."
            )
        self._require_panel_labels()
        if self.shares_u and (not inefficiency or ALPHA in noise.predictors):
            raise DataError(
                f"{option('panel', self.panel)} needs normal noise and some inefficiency. "
                f"{option('panel', 'random-effects')} takes skewed noise, or no inefficiency."
            )

    def _require_panel_labels(self) -> None:
        names = [self.unit] if isinstance(self.unit, str) else self.unit
        if names is not None:
            if not (isinstance(names, list | tuple) and all(isinstance(it, str) for it in names)):
                raise DataError("unit must be the name of a column of data, or a list of names.")
            if not isinstance(self.unit, str):  # so that the caller's list is not shared
                object.__setattr__(self, "unit", tuple(names))
        if self.panel and not (self.unit_columns or self.time):
            raise DataError(
                f"{option('panel', self.panel)} needs to know which rows belong together. Name "
                f"the column of the units with {option('unit')}."
            )
        if self.panel == "time-decay" and self.time is None:
            raise DataError(
                f"{option('panel', self.panel)} needs the column of the periods, in "
                f"{option('time')}."
            )

    @property
    def unit_columns(self) -> list[str]:
        """The columns that name each row's unit."""
        return [self.unit] if isinstance(self.unit, str) else list(self.unit or ())

    @property
    def shares_u(self) -> bool:
        """Whether inefficiency is drawn once for each unit, and not for each row."""
        return self.panel in ("time-invariant", "time-decay")

    @property
    def chooses_noise(self) -> bool:
        """Whether the data decide the noise, since no keyword names or implies one."""
        return self.noise is None and self._implied_noise is None

    @property
    def distributions(self) -> tuple[Noise, Inefficiency | None]:
        """Those of v and u. Noise that is yet to be chosen is skew-normal, which nests normal."""
        name = (self._implied_noise or SkewNormal.name) if self.noise is None else self.noise
        return noise_named(name), self._inefficiency

    def with_noise(self, name: str) -> SfaModel:
        """The same model, with its noise named."""
        return replace(self, noise=name, skew=self._formulas[ALPHA])

    @property
    def determinants(self) -> dict[str, str]:
        """The formulas of the error's parameters that are not constant, by keyword."""
        formulas = {each.keyword: text for each, text in self._formulas.items()}
        return {keyword: text for keyword, text in formulas.items() if text != _CONSTANT}

    @property
    def left_side(self) -> Expression:
        """The response, as the formula writes it."""
        return self._equation[0]

    @property
    def predictors(self) -> dict[Predictor, Expression]:
        """The terms of the frontier, and of each parameter that the distributions have."""
        of_error = [each for part in self.distributions if part for each in part.predictors]
        of_error += [SIGMA_W] * (self.panel == "random-effects")
        return {FRONTIER: self._equation[1]} | {each: self._terms(each) for each in of_error}

    @property
    def columns(self) -> list[str]:
        """The columns of the data that the formulas use, in order of appearance."""
        parts = (self.left_side, *self.predictors.values())
        return list(dict.fromkeys(column for part in parts for column in part.columns))

    @property
    def categorical(self) -> set[str]:
        """Those of them that are written inside C(...), and under no log."""
        parts = self.predictors.values()
        inside = {column for part in parts for column in part.categorical}
        return inside - {column for part in parts for column in part.numeric}

    @property
    def title(self) -> str:
        """'Cost frontier with normal noise and half-normal inefficiency'."""
        kind = "Cost" if self.cost else "Production"
        over_time, effects = _PANEL_WORDS[self.panel]
        noise = f"{effects}{self.noise} noise"
        if self.inefficiency is None:
            return f"{kind} function with {noise} and no inefficiency"
        name = self.inefficiency.replace("rayleigh", "Rayleigh")
        return f"{kind} frontier with {noise} and {over_time}{name} inefficiency"

    @property
    def _formulas(self) -> dict[Predictor, str]:
        skew = _CONSTANT if self.skew is None else self.skew
        return {SIGMA_V: self.sigma_v, ALPHA: skew, SIGMA_U: self.sigma_u, MU: self.mu}

    @property
    def _inefficiency(self) -> Inefficiency | None:
        return None if self.inefficiency is None else inefficiency_named(self.inefficiency)

    @property
    def _implied_noise(self) -> str | None:
        inefficiency = self._inefficiency
        if self.skew is not None or self.penalty or inefficiency is None:
            return SkewNormal.name
        return None if isinstance(inefficiency, Exponential) and not self.panel else Normal.name

    @property
    def _equation(self) -> tuple[Expression, Expression]:
        return parse_equation(self.formula, tuple(each.keyword for each in self._formulas))

    def _terms(self, predictor: Predictor) -> Expression:
        return parse_determinants(predictor.keyword, self._formulas.get(predictor, _CONSTANT))
