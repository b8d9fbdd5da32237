"""Where each predictor's coefficients lie in a vector of parameters."""

from collections.abc import Mapping
from itertools import accumulate, pairwise

import numpy as np

from frontier_lp.arrays import Floats
from frontier_lp.parametric.distributions.predictors import Predictor


class Layout:
    """How many coefficients each predictor has. A nested model has fewer, or lacks a predictor."""

    def __init__(self, sizes: Mapping[Predictor, int]) -> None:
        self.sizes = {predictor: size for predictor, size in sizes.items() if size}
        self.total = sum(self.sizes.values())
        ends = pairwise(accumulate(self.sizes.values(), initial=0))
        self.blocks = {name: slice(*end) for name, end in zip(self.sizes, ends, strict=True)}

    def __contains__(self, predictor: Predictor) -> bool:
        return predictor in self.sizes

    def __getitem__(self, predictor: Predictor) -> slice:
        """Its coefficients, of which an absent predictor has none."""
        return self.blocks.get(predictor, slice(0, 0))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Layout) and self.sizes == other.sizes

    def __hash__(self) -> int:
        return hash(frozenset(self.sizes.items()))

    def size(self, predictor: Predictor) -> int:
        return self.sizes.get(predictor, 0)

    def intercept(self, predictor: Predictor) -> slice:
        block = self[predictor]
        return slice(block.start, min(block.stop, block.start + 1))

    def without(self, *predictors: Predictor) -> Layout:
        return Layout(self.sizes | dict.fromkeys(predictors, 0))

    def with_constant(self, predictor: Predictor) -> Layout:
        return Layout(self.sizes | {predictor: 1})

    def convert(self, point: Floats, other: Layout) -> Floats:
        """The same coefficients in another layout. Any that it adds are zero."""
        converted = np.zeros(other.total)
        for predictor, block in self.blocks.items():
            shared = min(self.size(predictor), other.size(predictor))
            converted[other[predictor]][:shared] = point[block][:shared]
        return converted
