"""The estimators that the simulations compare, and one trial of them all."""

from typing import Any

import pandas as pd

import frontier_lp as flp
from frontier_lp.charts.style import GREY, LINES
from frontier_lp.studies.plan import Cell, Records
from frontier_lp.studies.simulate import Seed, Simulated, simulate

DRAWS = 20
PAPER, ADAPTIVE, INLIERS, PLAIN = "paper's rule", "adaptive rule", "DEA on inliers", "plain DEA"
SMOOTH = "smooth frontier"
WILSON = {0.1: "Wilson 0.1", 0.01: "Wilson 0.01"}
METHODS = [PAPER, ADAPTIVE, SMOOTH, INLIERS, PLAIN, *WILSON.values()]
DETECTORS = [PAPER, ADAPTIVE, SMOOTH, *WILSON.values()]
LOOKS: dict[str, dict[str, Any]] = {
    method: LINES[line] | {"marker": marker, "markersize": 5}
    for method, line, marker in zip(METHODS, (1, 2, 0, 0, 4, 5, 3), "osD*Xv^", strict=True)
}
# The two rules often coincide, so one is a ring around the other.
LOOKS[PAPER] |= {"markersize": 8.5, "markerfacecolor": "none"}
LOOKS[INLIERS] |= {"markersize": 7, "color": GREY}


def trial(cell: Cell, seed: Seed) -> Records:
    """Each method's error on one sample, and how many outliers and good units it flags."""
    sample = simulate(**cell, seed=seed)
    x, y, good = sample.x, sample.y, ~sample.outliers
    paper, adaptive = flp.screen(x, y, rule="paper"), flp.screen(x, y)
    smooth = flp.smooth_frontier(x, y)
    none = pd.Series(False, y.index)
    estimates = {
        PAPER: (paper.fitted, paper.outliers),
        ADAPTIVE: (adaptive.fitted, adaptive.outliers),
        SMOOTH: (smooth.fitted, smooth.probability_beyond > 0.5),
        INLIERS: (y * flp.dea(x[good], y[good]).score, sample.outliers),
        PLAIN: (y * flp.dea(x, y).score, none),
    }
    for threshold, name in WILSON.items():
        removal = flp.remove_influential(x, y, threshold=threshold)
        estimates[name] = (y / removal.efficiency, removal.removed)
    return [{"method": name, **_measure(sample, *found)} for name, found in estimates.items()]


def _measure(
    sample: Simulated, fitted: "pd.Series[float] | pd.DataFrame", flagged: "pd.Series[bool]"
) -> dict[str, float]:
    outliers, flags = sample.outliers.to_numpy(), flagged.to_numpy()
    return {
        "error": sample.mean_squared_error(fitted),
        "outliers": int(outliers.sum()),
        "outliers_flagged": int((flags & outliers).sum()),
        "good": int((~outliers).sum()),
        "good_flagged": int((flags & ~outliers).sum()),
    }
