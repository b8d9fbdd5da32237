"""The five models that the bank and school applications share, with their tables and figures."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.stats import gaussian_kde, norm

import frontier_lp as flp
from frontier_lp import plots
from frontier_lp.charts.style import BLACK, BLUE, GREY, axes
from frontier_lp.studies.exhibits import legend_below, panels

type Fits = dict[str, flp.SfaResult]

MODELS: dict[str, dict[str, Any]] = {
    "N0": {"noise": "normal", "inefficiency": None},
    "SN0": {"noise": "skew-normal", "inefficiency": None},
    "SF0": {"noise": "normal"},
    "SF1": {"noise": "skew-normal"},
}
_NESTED = [("N0", "SN0"), ("SN0", "SF1"), ("SF0", "SF1"), ("SF1", "SF2")]


def fit_five(formula: str, data: pd.DataFrame, cost: bool, **determinants: str) -> Fits:
    models = MODELS | {"SF2": MODELS["SF1"] | determinants}
    return {name: flp.sfa(formula, data, cost=cost, **model) for name, model in models.items()}


def estimates(fits: Fits) -> pd.DataFrame:
    """A column of estimates and one of standard errors for each model."""
    columns: dict[str, pd.Series[float]] = {}
    for name, fit in fits.items():
        columns |= {name: fit.params, f"{name} s.e.": fit.bse}
    table = pd.DataFrame(columns).reindex(fits["SF2"].params.index)
    table.loc["log-likelihood"] = pd.Series({name: fit.loglik for name, fit in fits.items()})
    return table.reset_index(names="parameter")


def overview(fits: Fits) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "model": name,
            "status": ", ".join(fit.boundaries) or fit.status,
            "parameters": len(fit.params),
            "log-likelihood": fit.loglik,
            "mean α": fit.alpha.mean(),
            "mean efficiency": fit.efficiency.mean(),
        }
        for name, fit in fits.items()
    )


def ratio_tests(fits: Fits) -> pd.DataFrame:
    tests = {
        f"{small} against {large}": flp.lr_test(fits[small], fits[large])
        for small, large in _NESTED
    }
    return pd.DataFrame(
        {
            "test": name,
            "statistic": test.statistic,
            "df": test.df,
            "p, plain χ²": test.p_value,
            "p, boundary mixture": test.p_mixture,
        }
        for name, test in tests.items()
    )


def skew_density(title: str, fit: flp.SfaResult) -> Figure:
    figure, (ax,) = panels(title)
    axes(ax, "α, the skew of the noise", "density")
    alpha = fit.alpha.to_numpy()
    margin = 0.1 * np.ptp(alpha)
    grid = np.linspace(alpha.min() - margin, alpha.max() + margin, 400)
    ax.plot(grid, gaussian_kde(alpha)(grid), color=BLUE, label="kernel density")
    mean = f"mean, {alpha.mean():.2f}".replace("-", "−")
    ax.axvline(float(alpha.mean()), color=BLACK, linewidth=1, label=mean)
    ax.axvline(0, color=GREY, linestyle="-.", linewidth=1, label="symmetric noise")
    ax.set_ylim(bottom=0)
    legend_below(figure)
    return figure


def skew_line(title: str, fit: flp.SfaResult, x_label: str) -> tuple[Figure, Axes]:
    """α against its determinant, with its 95% interval and a rug on each axis."""
    figure, (ax,) = panels(title)
    plots.skew(fit, ax).set_xlabel(x_label)
    ax.lines[-1].set(label="fitted α of each unit", markersize=3)
    _shade_interval(ax, fit)
    edge = np.full(len(fit.alpha), 0.012)
    rug: dict[str, Any] = {"color": BLACK, "alpha": 0.35, "markeredgewidth": 0.5}
    ax.plot(fit.determinants["alpha"], edge, "|", transform=ax.get_xaxis_transform(), **rug)
    ax.plot(edge * 0.6, fit.alpha, "_", transform=ax.get_yaxis_transform(), **rug)
    return figure, ax


def _shade_interval(ax: Axes, fit: flp.SfaResult) -> None:
    """The pointwise Wald interval, unless α has no standard errors."""
    terms = fit.params.filter(like="alpha[")
    determinant = fit.determinants["alpha"].to_numpy()
    grid = np.linspace(determinant.min(), determinant.max(), 100)
    design = np.column_stack([np.ones_like(grid), grid])
    covariance = fit.covariance.loc[terms.index, terms.index].to_numpy()
    if np.isfinite(covariance).all():
        middle = design @ terms.to_numpy()
        reach = norm.isf(0.025) * np.sqrt(np.vecdot(design @ covariance, design))
        look: dict[str, Any] = {"color": BLUE, "alpha": 0.15, "linewidth": 0}
        ax.fill_between(grid, middle - reach, middle + reach, label="95% interval", **look)
