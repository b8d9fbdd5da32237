"""A comparison's findings, in words."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from frontier_lp.wording.text import Paragraph, counted, counted_rows, first_of, row_noun

TITLES = {
    "dea": "DEA",
    "dea_wilson": "DEA after Wilson's removal",
    "sdea": "SDEA",
    "smooth": "the smooth frontier",
    "stoned": "StoNED",
    "half_normal": "the half-normal frontier",
    "skew_normal": "the skew-normal frontier",
    "time_decay": "the time-decay frontier",
    "random_effects": "the random-effects frontier",
}

HEADINGS = {
    **{name: f"By {title}." for name, title in TITLES.items()},
    **{f"efficiency_{name}": f"Efficiency by {title}." for name, title in TITLES.items()},
    "verdict": "Where SDEA puts the unit: inside the frontier, on it, beyond it, or grossly so.",
    "method": "The estimator.",
    "status": "Whether the method could be used on these data.",
    "reason": "What to know about the method's fit.",
    "median_efficiency": "The efficiency of the middle unit.",
    "spread": "The unit's highest percentile less its lowest, by the methods that the summary "
    "counts.",
}
_SHARED = "The share of that tenth that two methods have in common. Tied units share places."
LISTINGS = {
    "methods": ("Methods", "What became of each."),
    "rank_correlation": ("Rank correlation", "Spearman's: 1 is the same ranking."),
    "worst_tenth": ("Agreement on the worst tenth", _SHARED),
    "best_tenth": ("Agreement on the best tenth", _SHARED),
    "disagreement": ("Where the methods differ most", "Percentiles: 100 is the best unit."),
    "tests": ("Likelihood tests", "Where there is a p mixture, it is the one to use."),
}

_AGREEMENT = [(0.9, "agree closely"), (0.7, "broadly agree"), (-1.0, "do not agree well")]
MOST_REMOVED = 0.25  # of the sample; so many cannot all be outliers
_LEVEL = 0.05
_WRONG_SKEW = (
    "The residuals lean the wrong way for a frontier, so it cannot tell inefficiency from noise."
)
_LASTING = (
    "The random-effects frontier counts only inefficiency that comes and goes, and takes a unit's "
    "lasting shortfall for its circumstances. The time-decay frontier counts only what lasts."
)
_TOO_STRICT = " The rule is too strict for this sample, so the account of agreement leaves it out."
_EDGES = {
    "sigma_u = 0": "no inefficiency at all, so every efficiency is 1",
    "sigma_v = 0": "no noise at all, so it rests on the outermost units",
    "alpha infinite": "noise on one side only",
}


@dataclass(frozen=True, eq=False)
class Rankings:
    """The tables of agreement between distinct methods, and the name of the most disputed unit."""

    correlation: pd.DataFrame
    best_tenth: pd.DataFrame
    worst_tenth: pd.DataFrame
    disputed: str
    percentiles: "pd.Series[float]"  # of that unit, by method


def likelihood_remark(
    status: str, boundaries: Sequence[str], explanation: str, loglik: float, aic: float
) -> str:
    if status == "wrong skew":
        return _WRONG_SKEW
    if status == "not identified" or not _EDGES.keys() >= set(boundaries):
        return explanation
    if status == "boundary":
        edges = " and ".join(_EDGES[boundary] for boundary in boundaries)
        return f"It fits best with {edges}. Read its scores with care."
    return f"Log-likelihood {loglik:.2f}, AIC {aic:.1f}."


def stoned_status(status: str, sigma_u: float, sigma_v: float) -> tuple[str, str]:
    """StoNED's status in the likelihood frontiers' terms, and its remark."""
    if status == "no inefficiency":
        return "wrong skew", _WRONG_SKEW
    if status == "no noise":
        return "boundary", "It leaves no variance for noise. Read its scores with care."
    return "ok", f"In logs, σ_u = {sigma_u:.2f} and σ_v = {sigma_v:.2f}."


def screening_remark(tau: float, gross: int) -> str:
    return f"τ = {tau:g}, with {counted(gross, 'gross outlier')}."


def smooth_remark(noise: float, aside: int) -> str:
    return f"Noise of {noise:.2f} in logs, with {counted_rows(aside)} set aside."


def removal_remark(removed: int, units: int, unscored: int) -> str:
    if not removed:
        return "Wilson's rule removed no unit, so plain DEA is not counted twice."
    sentence = f"Wilson's rule removed {removed:,} of {units:,}"
    if unscored:
        sentence += f", and has no score for {unscored:,} that lie outside the range of the rest"
    return f"{sentence}." + _TOO_STRICT * (removed > MOST_REMOVED * units)


def dea_remark(efficient: int) -> str:
    return f"{counted_rows(efficient)} on the frontier."


def summarise(
    rows: int, rankings: Rankings, status: pd.DataFrame, gross: list[str], tests: pd.DataFrame
) -> list[Paragraph]:
    """`status` and `tests` are the comparison's tables, and `gross` names SDEA's gross units."""
    medians = status["median_efficiency"].dropna()
    levels = [f"{value:.0%} by {TITLES[str(method)]}" for method, value in medians.items()]
    paragraphs = [*_rankings(rankings, counted_rows(rows))]
    paragraphs += [Paragraph("Median efficiency:", levels), *_gross(gross), *_tests(tests)]
    if "random_effects" in medians:
        paragraphs.append(Paragraph(_LASTING))
    leads = {"boundary": "At a boundary:", "not identified": "Not identified:"}
    for method, (state, reason) in status[["status", "reason"]].iterrows():
        if state != "ok":
            lead = leads.get(state, "No scores from")
            paragraphs.append(Paragraph(f"{lead} {TITLES[str(method)]}. {reason}"))
        elif method == "dea_wilson":
            paragraphs.append(Paragraph(reason))
    return paragraphs


def _rankings(rankings: Rankings, units: str) -> list[Paragraph]:
    correlation, widest = rankings.correlation, rankings.percentiles
    if len(correlation) < 2:
        text = f"Fewer than two methods tell the {units} apart, so no rankings can be compared."
        return [Paragraph(text)]
    pairs = np.triu_indices(len(correlation), 1)
    rho = correlation.to_numpy()[pairs]
    first, second = (TITLES[correlation.index[side[rho.argmin()]]] for side in pairs)
    best, worst = (t.to_numpy()[pairs].mean() for t in (rankings.best_tenth, rankings.worst_tenth))
    span = f"runs from {rho.min():.2f} to {rho.max():.2f}, and is lowest"
    details = (
        f"Rank correlation {span if len(rho) > 1 else f'is {rho[0]:.2f}'} between {first} and "
        f"{second}. On average, two methods share {worst:.0%} of the worst tenth of the "
        f"{row_noun()}s and {best:.0%} of the best. They differ most on {rankings.disputed}: it "
        f"beats {widest.max():.0f}% of the {row_noun()}s by {TITLES[str(widest.idxmax())]}, and "
        f"{widest.min():.0f}% by {TITLES[str(widest.idxmin())]}."
    )
    return [Paragraph(_headline(correlation, units)), Paragraph(details)]


def _headline(correlation: pd.DataFrame, units: str) -> str:
    """How well the methods agree. Where one alone spoils it, that is the news."""

    def verdict(among: pd.DataFrame) -> str:
        return next(words for least, words in _AGREEMENT if among.to_numpy().min() >= least)

    odd, poorly = str(correlation.mean().idxmin()), _AGREEMENT[-1][1]
    rest = correlation.drop(index=odd, columns=odd)
    if len(rest) > 1 and verdict(correlation) == poorly != verdict(rest):
        return (
            f"{len(rest)} of the {len(correlation)} methods {verdict(rest)} on how the {units} "
            f"rank. The exception is {TITLES[odd]}."
        )
    return f"The {len(correlation)} methods {verdict(correlation)} on how the {units} rank."


def _gross(names: list[str]) -> list[Paragraph]:
    text = (
        f"SDEA sets aside {counted(len(names), 'gross outlier')} "
        f"({', '.join(first_of(names, 5))}). "
        "Plain DEA, StoNED and the likelihood frontiers use every record, so check the data first."
    )
    return [Paragraph(text)] if names else []


def _tests(tests: pd.DataFrame) -> list[Paragraph]:
    items = [
        f"{hypothesis}: {'rejected' if p < _LEVEL else 'not rejected'} (p = {p:.2g})"
        for hypothesis, p in tests["p_mixture"].fillna(tests["p_value"]).dropna().items()
    ]
    return [Paragraph("Likelihood tests, at the 5% level:", items)] if items else []
