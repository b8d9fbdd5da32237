"""A screening's findings, in words for a reader who has not met the method."""

from collections.abc import Sequence

import numpy as np

from frontier_lp.data.columns import unit_name
from frontier_lp.data.sample import Sample
from frontier_lp.results import counted
from frontier_lp.screening.scoring import Scoring
from frontier_lp.screening.search import Search, Settings

_NOISY_SHARE = 0.15
_NEAR_EDGE = 0.02
_UNITS_NAMED = 10


def compared(names: Sequence[str], ratio: float, yardstick: str) -> str:
    """'milk is 9.6 times the frontier'."""
    subject = f"{', '.join(names)} {'is' if len(names) == 1 else 'are'}"
    if ratio < 1:
        return f"{subject} {float(f'{100 * ratio:.2g}'):g}% of {yardstick}"
    return f"{subject} {ratio:,.{1 if ratio < 100 else 0}f} times {yardstick}"


def against_frontier(sample: Sample, cost: bool, efficiency: float) -> str:
    return compared(sample.y.names, 1 / efficiency if cost else efficiency, "the frontier")


def summarise(sample: Sample, settings: Settings, search: Search, scoring: Scoring) -> str:
    verdicts, efficiency = scoring.verdicts, scoring.efficiency
    count = {name: int((verdicts == name).sum()) for name in ("inside", "frontier", "beyond")}
    within = np.isin(verdicts, ["inside", "frontier"])
    paragraphs = [
        _gross(sample, settings, scoring),
        f"The frontier is the {'least cost' if settings.cost else 'most output'} that the data "
        f"support once outliers are left out. Units inside it: {count['inside']:,}; on it: "
        f"{count['frontier']:,}; beyond it, but not far enough to be gross: {count['beyond']:,}. "
        f"Those inside or on it have a median efficiency of {np.median(efficiency[within]):.0%}.",
        f"The {settings.rule} rule chose τ = {search.tau:g}, the share of units to leave inside.",
    ]
    noise = []
    if count["beyond"] > _NOISY_SHARE * len(sample):
        noise.append(f"{count['beyond'] / len(sample):.0%} of the units lie beyond the frontier")
    if len(settings.taus) > 1 and search.tau <= settings.taus[0] + _NEAR_EDGE:
        noise.append(f"τ is near the lower edge of the search ({settings.taus[0]:g})")
    if noise:
        paragraphs.append(
            f"Note that {' and '.join(noise)}. That is the mark of ordinary noise, such as weather "
            "or luck, and not of so many errors: do not discard a record only for being beyond."
        )
    if count["frontier"] > len(sample) / 2:
        paragraphs.append(
            "Most units lie on the frontier: with this many variables for this few units, only "
            "large errors can show."
        )
    if unscored := int(np.isnan(efficiency).sum()):
        paragraphs.append(
            f"No efficiency for {counted(unscored, 'small unit')}, where the paper's rule fits a "
            "frontier of zero or less. The default rule avoids that."
        )
    return "\n\n".join(paragraphs)


def _gross(sample: Sample, settings: Settings, scoring: Scoring) -> str:
    gross, units = np.flatnonzero(scoring.gross), counted(len(sample), "unit")
    if len(gross) == 0:
        return (
            f"No gross error among {units}: none is further out than this sample's noise explains."
        )
    gross = gross[np.argsort(-scoring.efficiency[gross], kind="stable")]
    lines = [
        f"{counted(len(gross), 'gross outlier')} among {units}, too far beyond the frontier for "
        f"this sample's noise. Check {'this record' if len(gross) == 1 else 'these records'}:"
    ]
    lines += [
        f"  {unit_name(sample.index, row)}: "
        + against_frontier(sample, settings.cost, scoring.efficiency[row])
        for row in gross[:_UNITS_NAMED]
    ]
    if len(gross) > _UNITS_NAMED:
        lines.append(f"  and {len(gross) - _UNITS_NAMED:,} more")
    return "\n".join(lines)
