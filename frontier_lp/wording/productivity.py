"""The summary of a Malmquist index, and what its columns mean."""

import numpy as np
import pandas as pd

from frontier_lp.wording.text import Paragraph, counted, first_of, option

STATUSES = [
    "first record: there is none earlier to compare it with",
    "unverified: no solver gave an answer that passed its check",
    "infeasible: one period's frontier has no benchmark for a record of the other",
]
PARTS = {
    "productivity_change": "productivity",
    "efficiency_change": "catching up",
    "technical_change": "the frontier's shift",
    "scale_change": "size",
}
HEADINGS = {
    "efficiency": "Efficiency against the frontier of the record's own period, under the returns "
    "to scale that the summary names.",
    "since": "The period of the unit's earlier record, with which this one is compared.",
    "productivity_change": "Malmquist's index. At 1.03, the same inputs make 3% more than before.",
    "efficiency_change": "Catching up: the later efficiency over the earlier.",
    "technical_change": "The frontier's shift, where this unit lies. Above 1 is progress.",
    "pure_efficiency_change": "Catching up with the units of its own size.",
    "scale_change": "What its size adds. Above 1, it moved towards the most productive size.",
    "status": "Whether the changes were found, or why not.",
    "cumulative": "The change in productivity since the first period.",
    "n_units": "How many units shape the period's frontier.",
    "n_compared": "How many units have every change since the period before.",
    "first": "The period of the unit's first record.",
    "last": "The period of its last record.",
}
BY_PERIOD = "Geometric means of the changes since the period before. Every unit counts equally."
BY_UNIT = "Geometric means for one period, over all of the unit's records."


def growth(index: str, units: int, by_period: pd.DataFrame, parts: list[str]) -> Paragraph:
    first, last = (_period(by_period.index[end]) for end in (0, -1))
    text = f"{index} of {counted(units, 'unit')}, from {first} to {last}."
    logs = by_period[["productivity_change", *parts]].iloc[1:].apply(np.log)
    if logs.mean().isna().any():
        return Paragraph(f"{text} No unit has every change between two periods in a row.")

    def change(name: str) -> str:
        whole = np.expm1(logs[name].sum(skipna=False))
        in_all = "" if np.isnan(whole) or len(logs) == 1 else f", or {whole:+.1%} in all"
        return f"{np.expm1(logs[name].mean()):+.2%} a period{in_all}"

    return Paragraph(
        f"{text} On average, productivity changes by {change('productivity_change')}. Its parts:",
        [f"{PARTS[part]} ({part}): {change(part)}" for part in parts],
    )


def returns(rts: str) -> Paragraph:
    if rts == "vrs":
        return Paragraph(
            "Efficiency, catching up and the frontier's shift assume variable returns to scale, "
            "and productivity constant returns."
        )
    return Paragraph(
        "These figures and each record's efficiency assume constant returns to scale, so a small "
        "or a large unit can score far lower than by DEA's default of variable returns. "
        f"{option('rts', 'vrs')} gives those scores, and the effect of size as a third part."
    )


def left_out(status: "pd.Series[str]", gaps: int, excluded: int, frontier: str) -> list[Paragraph]:
    unverified, infeasible = (int((status == it).sum()) for it in STATUSES[1:])
    remedy = f", which {option('frontier', 'global')} avoids" * (frontier != "global")
    reasons = {
        "after a gap, compared with the unit's last record before it": gaps,
        "excluded": excluded,
        f"with an infeasible LP{remedy}": infeasible,
        "with an LP whose answer could not be verified": unverified,
    }
    items = [f"{counted(count, 'record')} {why}" for why, count in reasons.items() if count]
    return [Paragraph("Not in the means by period:", items)] if items else []


def small_periods(counts: "pd.Series[int]", enough: int) -> list[Paragraph]:
    """Those under the rule of thumb, or with under half the usual count."""
    small = counts[counts < max(enough, counts.median() / 2)]
    text = (
        "A frontier of few units lies too far in, which can pass for technical change and for "
        "catching up. These periods have few:"
    )
    items = [f"{_period(period)}: {counted(count, 'unit')}" for period, count in small.items()]
    return [Paragraph(text, first_of(items, 5))] if items else []


def leaps(changes: list[tuple[str, float]], factor: float) -> list[Paragraph]:
    text = (
        f"Productivity seldom changes by a factor of {factor:g} in one period. Screen the data for "
        "wrong records, starting with these and the ones before them:"
    )
    items = [
        f"{name}: times {change:{',.0f' if change >= 100 else '.3g'}}" for name, change in changes
    ]
    return [Paragraph(text, items)] if items else []


def _period(label: object) -> str:
    return str(label).removesuffix(" 00:00:00")
