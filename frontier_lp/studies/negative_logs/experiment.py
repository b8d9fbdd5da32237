"""Appendix A: four treatments of negative values, fitted to a stack of samples at once."""

from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.special import stdtrit

import frontier_lp as flp
from frontier_lp.arrays import Bools, Floats
from frontier_lp.charts.style import BLACK, BLUE, ORANGE, axes
from frontier_lp.formulas.negatives import (
    SIGNED,
    Negatives,
    added_constant,
    added_regressor,
    treated_log,
)
from frontier_lp.studies.exhibits import WIDE, CaptionedTable, Exhibits, legend_below, panels
from frontier_lp.studies.plan import Plan
from frontier_lp.studies.simulate_errors import draw_losses

TREATMENTS: dict[str, Negatives] = {
    "Complex": "complex",
    "Drop": "drop",
    "Bos-Koetter": "bos-koetter",
    "Constant": "constant",
}
_CELLS = list(product((0.2, 0.5), (0.1, 0.2)))
_UNITS = 1000
_STACK, _SAMPLES_A_TASK = 50, 2500  # a stack fits in cache, and a task is worth saving
_TRUTH = 1.0


@dataclass(frozen=True, eq=False)
class Regressions:
    """Least squares on each of a stack of samples. `reach` is half of a 95% interval."""

    coefficients: Floats
    reach: Floats
    fitted: Floats


def study(plan: Plan) -> Exhibits:
    tasks = [
        (
            *cell,
            min(_SAMPLES_A_TASK, plan.repetitions - first),
            plan.stream("Losses", number, first),
        )
        for number, cell in enumerate(_CELLS)
        for first in range(0, plan.repetitions, _SAMPLES_A_TASK)
    ]
    sums: pd.DataFrame = pd.concat(plan.runner.map(_sums, tasks, "Negative values"))
    means = sums.groupby(["γ", "σ_v", "treatment"], sort=False).sum(min_count=1) / plan.repetitions
    table = CaptionedTable(
        f"Table 6. Means over {plan.repetitions:,} repetitions", means.reset_index()
    )
    facts = {"size_error": (0.05 * 0.95 / plan.repetitions) ** 0.5, "means": table.frame}
    return Exhibits({"predictions": _figure(plan)}, {"table-6": table}, facts)


def _sums(task: tuple[float, float, int, tuple[int, ...]]) -> pd.DataFrame:
    gamma, sigma_v, samples, seed = task
    rng, loss = np.random.default_rng(seed), np.arange(_UNITS) < _UNITS // 2
    totals: dict[str, dict[str, float]] = {name: {} for name in TREATMENTS}
    for first in range(0, samples, _STACK):
        x, y = draw_losses(rng, loss, min(_STACK, samples - first), gamma, sigma_v)
        for name, measures in measure(x, y, loss).items():
            for key, values in measures.items():
                totals[name][key] = totals[name].get(key, 0) + values.sum()
    return pd.DataFrame(
        {"γ": gamma, "σ_v": sigma_v, "treatment": name, **total} for name, total in totals.items()
    )


def measure(x: Floats, y: Floats, loss: Bools) -> dict[str, dict[str, Floats]]:
    """For each treatment, each measure in each sample. Samples are rows, and share their `loss`."""
    log_x, measures = np.log(x), {}
    for name, negatives in TREATMENTS.items():
        used = ~loss if negatives == "drop" else slice(None)
        lift = added_constant(y, negatives)
        lifted = y[:, used] + lift
        extra = added_regressor(lifted, negatives, "y").values()
        fit = _regress(treated_log(lifted, negatives), log_x[:, used], *extra)
        predicted = np.where(loss[used] & (negatives in SIGNED), -1, 1) * np.exp(fit.fitted) - lift
        # After a constant is added, the coefficients are no longer those of the truth.
        found = {} if negatives == "constant" else _inference(fit)
        if negatives != "drop":
            found["correlation, all"] = _correlation(predicted, y)
        found["correlation, profits"] = _correlation(predicted[:, ~loss[used]], y[:, ~loss])
        measures[name] = found
    return measures


def _regress(response: Floats, *regressors: Floats) -> Regressions:
    design = np.stack([np.ones_like(response), *regressors], axis=1)
    inverse = np.linalg.inv(design @ design.mT)
    coefficients = inverse @ (design @ response[:, :, None])
    fitted = (coefficients.mT @ design)[:, 0]
    freedom = design.shape[2] - design.shape[1]
    variance = ((response - fitted) ** 2).sum(axis=1, keepdims=True) / freedom
    errors = np.sqrt(variance * np.diagonal(inverse, axis1=1, axis2=2))
    return Regressions(coefficients[:, :, 0], stdtrit(freedom, 0.975) * errors, fitted)


def _inference(fit: Regressions) -> dict[str, Floats]:
    measures = {}
    for column, name in enumerate(("β₀", "β₁")):
        error, reach = fit.coefficients[:, column] - _TRUTH, fit.reach[:, column]
        measures[f"{name} bias"] = error
        measures[f"{name} interval width"] = 2 * reach
        measures[f"{name} test size"] = (np.abs(error) > reach).astype(np.float64)
    return measures


def _correlation(first: Floats, second: Floats) -> Floats:
    a, b = (each - each.mean(axis=1, keepdims=True) for each in (first, second))
    correlation: Floats = np.vecdot(a, b) / np.sqrt(np.vecdot(a, a) * np.vecdot(b, b))
    return correlation


def _figure(plan: Plan) -> Figure:
    gamma, sigma_v = _CELLS[0]
    sample = flp.simulate_losses(_UNITS, gamma=gamma, sigma_v=sigma_v, seed=plan.stream("Sample"))
    title = f"Predicted and observed y in one simulated sample (γ = {gamma}, noise s.d. {sigma_v})"
    figure, four = panels(title, 1, 4, (WIDE, 3.2), sharex=True, sharey=True)
    y, loss = sample.data["y"], sample.truth["loss"]
    for ax, (name, negatives) in zip(four, TREATMENTS.items(), strict=True):
        fit = flp.sfa(
            sample.formula, sample.data, noise="normal", inefficiency=None, negatives=negatives
        )
        predicted = fit.predict(sample.data, levels=True).mask(fit.dropped)
        axes(ax, "observed y", "predicted y").label_outer()
        ax.set_title(name, size=10)
        ax.locator_params(integer=True, nbins=6)
        ax.plot(y[~loss], predicted[~loss], "o", color=BLUE, ms=2.5, mew=0, label="profit")
        ax.plot(y[loss], predicted[loss], "^", color=ORANGE, ms=3, mew=0, label="loss")
        ax.axline((0, 0), slope=1, color=BLACK, linewidth=0.8, label="exact prediction")
    legend_below(figure)
    return figure
