"""The treatments of negative values and zeros under a logarithm. Units run along the last axis."""

from typing import Literal

import numpy as np

from frontier_lp.arrays import Floats

type Negatives = Literal["complex", "alternative-complex", "drop", "bos-koetter", "constant"]

# These model the size of a loss, which inefficiency must enlarge.
SIGNED: tuple[Negatives, ...] = ("complex", "alternative-complex")
# These have a rule for a zero too. "complex" has one for regressors only.
TAKE_ZEROS: tuple[Negatives, ...] = ("drop", "bos-koetter", "constant")
_MARGIN = 0.01  # what "constant" makes of the lowest value, as in the negative-logs paper


def added_constant(values: Floats, treatment: Negatives | None) -> Floats:
    """What is added to `values` before the log: zero, unless "constant" meets one without a log."""
    lowest = values.min(axis=-1, keepdims=True)
    return np.where((lowest <= 0) & (treatment == "constant"), _MARGIN - lowest, 0.0)


def treated_log(values: Floats, treatment: Negatives | None) -> Floats:
    """What stands in for the log of `values`, once any constant has been added."""
    logs: Floats = np.log(np.where(values == 0, 1.0, np.abs(values)))
    return np.where(values < 0, 0.0, logs) if treatment == "bos-koetter" else logs


def added_regressor(values: Floats, treatment: Negatives | None, label: str) -> dict[str, Floats]:
    """The regressor, if any, that goes with the log of the variable `label`, under its name."""
    if treatment == "complex":
        return {f"negative({label})": (values < 0).astype(float)}
    if treatment == "bos-koetter":
        return {f"log_negative({label})": np.log(np.where(values < 0, -values, 1.0))}
    return {}
