"""Bounds on ratios of multipliers (assurance regions), as trade-offs between columns."""

from collections.abc import Mapping

import numpy as np

from frontier_lp.arrays import Floats
from frontier_lp.data.sample import Sample
from frontier_lp.errors import DataError

type Ratios = Mapping[tuple[str, str], tuple[float | None, float | None]]


def as_trade_offs(ratios: Ratios, sample: Sample) -> Floats:
    """One row for each bound: the multipliers must give it a value of zero or more."""
    names = sample.names
    unit_vectors = dict(zip(names, np.eye(len(names)), strict=True))
    rows = []
    # The log of the most that each multiplier can be, as a multiple of each other one.
    most = np.where(np.eye(len(names)), 0, np.inf)
    for (top, bottom), (lowest, highest) in ratios.items():
        if not any({top, bottom} <= set(side.names) for side in (sample.x, sample.y)):
            raise DataError(
                f"A weight ratio needs two inputs or two outputs, not '{top}' and '{bottom}'. "
                f"The columns are {', '.join(names)}."
            )
        lowest, highest = lowest or 0, np.inf if highest is None else highest
        if not (0 <= lowest <= highest and highest > 0 and lowest < np.inf):
            raise DataError(f"The ratio '{top}'/'{bottom}' needs bounds with 0 ≤ lower ≤ upper.")
        rows.append(unit_vectors[top] - lowest * unit_vectors[bottom])
        rows.append(unit_vectors[bottom] - unit_vectors[top] / highest)
        i, j = names.index(top), names.index(bottom)
        most[i, j] = min(most[i, j], np.log(highest))
        most[j, i] = min(most[j, i], -np.log(lowest) if lowest else np.inf)
    for via in range(len(names)):
        most = np.minimum(most, most[:, [via]] + most[via])
    if circular := [name for name, it in zip(names, most.diagonal(), strict=True) if it < -1e-12]:
        raise DataError(
            f"No positive weights meet all the ratios among {', '.join(circular)}. Widen one."
        )
    return np.array(rows)
