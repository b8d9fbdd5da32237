"""Charts of what a method estimated: likelihoods, influence, densities and agreement."""

from __future__ import annotations

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd

from frontier_lp.arrays import Floats, Ints
from frontier_lp.charts.chart import Axis, Bars, Chart, Layer, Line, Points, Ranges, Rule, label_of
from frontier_lp.wording.comparison import TITLES

# A few gross outliers would flatten everything else, so scales of efficiency end here.
_END_OF_DENSITY, _END_OF_SCATTER = 1.6, 2
_MOST_INTERVALS = 150  # more would merge into a block
_MOST_OVERLAID = 4  # densities; more cannot be told apart, so each gets a row


def profile(table: pd.DataFrame, tau: float) -> Chart:
    """`table` has the `likelihood` at each τ, and whether its frontier is `exact`."""
    taus, likelihood, exact = table.index.to_numpy(), table["likelihood"].to_numpy(), table["exact"]
    layers: list[Layer] = [Line(taus, likelihood, dots=bool(exact.all()))]
    if not exact.all():
        layers += [
            Points(taus[rows], likelihood[rows], label, mark=mark)
            for rows, label, mark in [
                (exact, "exact", "frontier"),
                (~exact, "approximate", "inside"),
            ]
            if rows.any()
        ]
    return Chart(
        "profile",
        "How τ was chosen",
        "How well a half-normal describes the units inside the frontier, at each τ. The peak "
        "decides how many units may lie beyond it. By default, none do unless it is well above "
        "the height at τ = 1.",
        Axis("τ, the quantile that the frontier follows"),
        Axis("log-likelihood"),
        [*layers, Rule(x=tau, label=f"chosen τ = {tau:g}")],
    )


def influence(units: pd.DataFrame, top: int = 15) -> Chart:
    """`units` has each unit's `delta` and `n_affected`."""
    table = units.reset_index(drop=True).query("delta > 0").nlargest(top, "delta")[::-1]
    rows = table.index.to_numpy()
    naming = label_of(tuple(name or "unit" for name in units.index.names))
    notes = [f"moves {count:,}" for count in table["n_affected"]]
    return Chart(
        "influence",
        "The most influential units",
        "The units on which the others' scores depend most. Check their records first.",
        Axis("Wilson's δ: the mean change in the other scores"),
        Axis(naming, categories=[*map(label_of, units.index[rows])]),
        [
            Bars(
                range(len(rows)), table["delta"].to_numpy(), horizontal=True, rows=rows, notes=notes
            )
        ],
    )


def efficiency_density(columns: Mapping[str, pd.Series[float]]) -> Chart:
    everything = pd.concat(columns.values(), ignore_index=True).dropna()
    grid = np.linspace(everything.min(), min(everything.max(), _END_OF_DENSITY), 300)
    caption = "The higher the curve, the more units have that efficiency."
    if (everything > _END_OF_DENSITY).any():
        caption += f" The scale ends at {_END_OF_DENSITY}, and some units lie past it."
    if len(columns) > _MOST_OVERLAID:
        y, layers = Axis("", categories=[*map(str, columns)][::-1]), _in_rows(columns, grid)
        caption += " Each curve is scaled to its own peak."
    else:
        y, layers = Axis("density", from_zero=True), _overlaid(columns, grid)
    return Chart("efficiency", "How efficiency is spread", caption, Axis("efficiency"), y, layers)


def _in_rows(columns: Mapping[str, pd.Series[float]], grid: Floats) -> list[Layer]:
    """One line, broken between the rows. The first column is at the top."""
    known = [np.asarray(column.dropna(), np.float64) for column in columns.values()][::-1]
    heights = np.full((len(known), len(grid) + 1), np.nan)
    for row, values in enumerate(known):
        if len(values) and np.ptp(values) >= 1e-6:
            density = _kernel_density(values, grid)
            heights[row, :-1] = row + 0.85 * density / (np.nanmax(density) or 1)
    medians = [min(np.median(values), grid[-1]) if len(values) else np.nan for values in known]
    return [
        Line(np.tile(np.r_[grid, np.nan], len(known)), heights.ravel() - 0.4),
        Points(medians, np.arange(len(known)) - 0.3, "median", mark="frontier"),
    ]


def _overlaid(columns: Mapping[str, pd.Series[float]], grid: Floats) -> list[Layer]:
    layers: list[Layer] = []
    for name, column in columns.items():
        values = np.asarray(column.dropna(), np.float64)
        if len(values) and np.ptp(values) < 1e-6:
            layers.append(Rule(x=values[0], label=f"{name} (all {values[0]:.2f})"))
        elif len(values):
            label = str(name) if len(columns) > 1 else ""
            layers.append(Line(grid, _kernel_density(values, grid), label))
    return layers


def ranking(units: pd.DataFrame, measure: str) -> Chart:
    """The `measure` of each unit that has one, with its `lower` and `upper` bounds if few do."""
    scores = units[measure].to_numpy(float)
    # Efficiency is best when high, and a distance when low.
    rows = np.argsort(-scores if measure == "efficiency" else scores, kind="stable")
    rows = rows[np.isfinite(scores[rows])]
    ranks = np.arange(1, len(rows) + 1)
    layers: list[Layer] = [Points(ranks, scores[rows], rows=rows)]
    if {"lower", "upper"} <= set(units) and len(rows) <= _MOST_INTERVALS:
        lower, upper = units[["lower", "upper"]].to_numpy(float)[rows].T
        layers.insert(0, Ranges(ranks, lower, upper, "interval"))
    caption = "Each point is a unit. Where the curve is flat, small differences decide the ranks."
    return Chart(
        "ranking", "From the best to the worst", caption, Axis("rank"), Axis(measure), layers
    )


def error_density(
    residuals: pd.Series[float], density: Callable[[Floats], Floats], response: str
) -> Chart:
    known = residuals.dropna()
    heights, edges = np.histogram(known, int(np.clip(1.5 * len(known) ** 0.5, 8, 80)), density=True)
    width = edges[1] - edges[0]
    grid = np.linspace(edges[0] - width, edges[-1] + width, 300)
    return Chart(
        "errors",
        "How well the model fits",
        "The model's density of noise and inefficiency together, over the residuals.",
        Axis(f"residual of {response}"),
        Axis("density"),
        [
            Bars(edges[1:] - width / 2, heights, "residuals", width=width, backdrop=True),
            Line(grid, density(grid), "fitted density"),
        ],
    )


def efficiency_by_period(efficiency: Floats, period: Ints, periods: pd.Index) -> Chart:
    """`period` is each row's position in `periods`."""
    quartiles = pd.Series(efficiency).groupby(period).quantile(np.array([0.25, 0.5, 0.75]))
    lower, median, upper = quartiles.to_numpy().reshape(-1, 3).T
    places = np.unique(period)
    return Chart(
        "periods",
        "Efficiency over time",
        "The median efficiency in each period, and the range of the middle half of the units.",
        Axis(str(periods.name), categories=[label_of(each) for each in periods]),
        Axis("efficiency"),
        [Ranges(places, lower, upper), Line(places, median, dots=True)],
    )


def skew(determinant: pd.Series[float], alpha: pd.Series[float]) -> Chart:
    return Chart(
        "skew",
        "The skew of the noise",
        "The noise is symmetric at α = 0.",
        Axis(str(determinant.name)),
        Axis("α, the skew of the noise"),
        [Rule(y=0), Points(determinant, alpha, rows=np.arange(len(alpha)))],
    )


def agreement(efficiency: pd.DataFrame, first: str, second: str) -> Chart:
    """`efficiency` has a column for each method."""
    pair = efficiency[[first, second]].to_numpy()
    scored, within = ~np.isnan(pair).any(axis=1), (pair <= _END_OF_SCATTER).all(axis=1)
    shown, past = np.flatnonzero(within), np.flatnonzero(scored & ~within)
    ends = [pair[shown].min(initial=1), pair[shown].max(initial=1)]
    layers: list[Layer] = [
        Line(ends, ends, "equal efficiency"),
        Points(pair[shown, 0], pair[shown, 1], rows=shown),
    ]
    if len(past):
        x, y = np.minimum(pair[past], ends[1]).T
        label = f"above {_END_OF_SCATTER}, drawn at the edge ({len(past):,})"
        layers.append(Points(x, y, label, past, "edge"))
    return Chart(
        f"{first}_and_{second}",
        f"{TITLES[first][0].upper()}{TITLES[first][1:]} and {TITLES[second]}",
        "Each point is a unit. Where the two methods agree, it lies on the line.",
        Axis(f"efficiency by {TITLES[first]}"),
        Axis(f"efficiency by {TITLES[second]}"),
        layers,
    )


def _kernel_density(values: Floats, grid: Floats) -> Floats:
    """By Silverman's rule, and reflected at 1 if that bounds the values."""
    quartiles = np.quantile(values, [0.25, 0.75])
    spread = min(values.std(), np.ptp(quartiles) / 1.349 or np.inf)
    width = max(0.9 * spread * len(values) ** -0.2, grid[1] - grid[0])
    bounded = values.max() <= 1 + 1e-9
    centres = np.quantile(values, np.linspace(0, 1, 5_000)) if len(values) > 5_000 else values
    density = sum(
        np.exp(-0.5 * ((grid[:, None] - mirror) / width) ** 2).mean(axis=1)
        for mirror in ([centres, 2 - centres] if bounded else [centres])
    )
    return np.where(bounded & (grid > 1), np.nan, density / (width * np.sqrt(2 * np.pi)))
