"""Simulated production data, with the truth behind them."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import product
from typing import Any, Literal

import numpy as np
import pandas as pd

from frontier_lp.options import checked
from frontier_lp.studies.bounds import require_at_least, require_share

type Seed = int | tuple[int, ...] | None


@dataclass(frozen=True, eq=False)
class Simulated:
    """A simulated sample, and the truth behind it.

    Attributes
    ----------
    x, y : DataFrame, Series
        The inputs and the output.
    frontier : Series
        The true frontier at each unit.
    outliers : Series
        Which units were drawn beyond it.

    Examples
    --------
    >>> import frontier_lp as flp
    >>> sample = flp.simulate(100, seed=1)
    >>> round(sample.mean_squared_error(flp.screen(sample.x, sample.y).fitted), 2)
    0.02
    """

    x: pd.DataFrame
    y: pd.Series[float]
    frontier: pd.Series[float]
    outliers: pd.Series[bool]

    def mean_squared_error(self, fitted: pd.Series[float] | pd.DataFrame) -> float:
        """The outliers paper's measure of an estimated frontier, over the units that it reaches."""
        return float(np.nanmean((fitted.to_numpy().ravel() - self.frontier.to_numpy()) ** 2))


@checked
def simulate(
    n: int,
    *,
    inputs: int = 1,
    sigma_u: float = 0.2,
    inefficiency: Literal["half-normal", "exponential"] = "half-normal",
    noise: float = 0.0,
    outlier_share: float = 0.0,
    outlier_kind: Literal["half-normal", "uniform"] = "half-normal",
    outlier_scale: float = 0.2,
    sizes: Literal["uniform", "log-normal"] = "uniform",
    seed: Seed = None,
) -> Simulated:
    """Draw `n` units under the frontier 3 x^0.4, or 3 ∏ x^(0.8 / inputs) with several inputs.

    Parameters
    ----------
    n : int
        The number of units.
    inputs : int, default 1
        The number of inputs.
    sigma_u : float, default 0.2
        The scale of inefficiency, in logs.
    inefficiency : {"half-normal", "exponential"}, default "half-normal"
        Its distribution.
    noise : float, default 0
        The standard deviation of normal noise, which is added to every unit's log.
    outlier_share : float, default 0
        The chance that a unit lies above the frontier instead.
    outlier_kind : {"half-normal", "uniform"}, default "half-normal"
        The distribution of an outlier's distance, in logs.
    outlier_scale : float, default 0.2
        Its scale, or its upper bound.
    sizes : {"uniform", "log-normal"}, default "uniform"
        Inputs are uniform on (1, 10), or share a log-normal size.
    seed : int or tuple of int, optional
        Fixes the draw.

    Returns
    -------
    Simulated
        With `x`, `y`, `frontier` and `outliers`.

    References
    ----------
    Boyd, T., Docken, G. and Ruggiero, J. (2016). Outliers in data envelopment analysis.

    Examples
    --------
    >>> import frontier_lp as flp
    >>> sample = flp.simulate(100, inputs=2, seed=1)
    >>> sample.x.shape, bool((sample.y <= sample.frontier).all())
    ((100, 2), True)
    """
    require_at_least(1, n=n, inputs=inputs)
    require_at_least(0, sigma_u=sigma_u, noise=noise, outlier_scale=outlier_scale)
    require_share(outlier_share=outlier_share)
    rng = np.random.default_rng(seed)
    if sizes == "uniform":
        x = rng.uniform(1, 10, (n, inputs))
    else:
        x = np.exp(rng.normal(1.5, 1, (n, 1)) + rng.normal(0, 0.3, (n, inputs)))
    frontier = 3 * np.prod(x ** (0.4 if inputs == 1 else 0.8 / inputs), axis=1)

    below = np.abs(rng.normal(size=n)) if inefficiency == "half-normal" else rng.exponential(1, n)
    above = np.abs(rng.normal(size=n)) if outlier_kind == "half-normal" else rng.random(n)
    outliers = rng.random(n) < outlier_share
    deviation = np.where(outliers, outlier_scale * above, -sigma_u * below)
    return Simulated(
        x=pd.DataFrame(x, columns=[f"x{column + 1}" for column in range(inputs)]),
        y=pd.Series(frontier * np.exp(deviation + noise * rng.normal(size=n)), name="y"),
        frontier=pd.Series(frontier, name="frontier"),
        outliers=pd.Series(outliers, name="outlier"),
    )


def paper_cells() -> list[dict[str, Any]]:
    """The arguments of `simulate` for the 48 cells of the outliers paper's Tables I and II."""
    return [
        {
            "outlier_kind": kind,
            "n": n,
            "sigma_u": sigma_u,
            "outlier_scale": scale,
            "outlier_share": share,
        }
        for kind, scales in (("half-normal", (0.1, 0.2)), ("uniform", (0.1, 0.15)))
        for n, sigma_u, scale, share in product((50, 100, 200), (0.1, 0.2), scales, (0.2, 0.1))
    ]
