"""Quantities that carry their first and second derivatives by the predictors."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from frontier_lp.arrays import Floats
from frontier_lp.parametric.distributions.predictors import Predictor

type Pair = tuple[Predictor, Predictor]


@dataclass(frozen=True, eq=False)
class Jet:
    """A value and its derivatives. Those that are zero are left out, and a pair is sorted."""

    value: Floats
    first: dict[Predictor, Floats] = field(default_factory=dict)
    second: dict[Pair, Floats] = field(default_factory=dict)

    @classmethod
    def of(cls, predictor: Predictor, at: Mapping[Predictor, Floats]) -> Jet:
        return cls(at[predictor], {predictor: np.ones(())})

    @classmethod
    def exp_of(cls, power: float, predictor: Predictor, at: Mapping[Predictor, Floats]) -> Jet:
        """exp(power × the predictor)."""
        value = np.exp(power * at[predictor])
        return cls(value, {predictor: power * value}, {(predictor, predictor): power**2 * value})

    def __add__(self, other: Jet) -> Jet:
        first, second = dict(self.first), dict(self.second)
        add_to(first, other.first)
        add_to(second, other.second)
        return Jet(self.value + other.value, first, second)

    def __mul__(self, other: Jet | Floats | float) -> Jet:
        if not isinstance(other, Jet):
            first = {key: other * each for key, each in self.first.items()}
            second = {key: other * each for key, each in self.second.items()}
            return Jet(other * self.value, first, second)
        slopes = [other.value, self.value]
        return compose(self.value * other.value, slopes, {(0, 1): np.ones(())}, [self, other])

    def through(self, value: Floats, slope: Floats, curvature: Floats) -> Jet:
        """A function of this quantity, given that function's own derivatives."""
        return compose(value, [slope], {(0, 0): curvature}, [self])


def compose(
    value: Floats,
    slopes: Sequence[Floats],
    curvatures: Mapping[tuple[int, int], Floats],
    arguments: Sequence[Jet],
) -> Jet:
    """The chain rule. `curvatures` has each pair of positions in `arguments` once."""
    result = Jet(value)
    for slope, argument in zip(slopes, arguments, strict=True):
        add_to(result.first, {key: slope * each for key, each in argument.first.items()})
        add_to(result.second, {key: slope * each for key, each in argument.second.items()})
    for (i, j), curvature in curvatures.items():
        for one, other in {(i, j), (j, i)}:
            scaled = {key: curvature * each for key, each in arguments[one].first.items()}
            add_to(result.second, outer(scaled, arguments[other].first))
    return result


def outer(
    left: Mapping[Predictor, Floats], right: Mapping[Predictor, Floats]
) -> dict[Pair, Floats]:
    """The upper triangle of the outer product."""
    return {(p, q): a * b for p, a in left.items() for q, b in right.items() if p <= q}


def add_to[Key](totals: dict[Key, Floats], terms: Mapping[Key, Floats]) -> None:
    for key, term in terms.items():
        totals[key] = totals[key] + term if key in totals else term
