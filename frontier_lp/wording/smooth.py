"""A smooth frontier's findings, in words."""

import pandas as pd

from frontier_lp.wording.text import Paragraph, counted_rows, first_of, row_noun

BESIDE_SDEA = (
    "Smooth efficiency is measured from a smooth frontier, and is usually the closer estimate. "
    "The verdicts rest on efficiency alone."
)

_SURE = 0.95


def frontier(units: pd.DataFrame, cost: bool) -> Paragraph:
    """`units` is the result's table, for the rows that were fitted."""
    margin, beyond = (units["upper"] - units["lower"]).median() / 2, units["probability_beyond"]
    return Paragraph(
        f"Against a smooth {'cost ' * cost}frontier of {counted_rows(len(units))}, the median "
        f"efficiency is {units['efficiency'].median():.0%}, and a typical 95% interval is "
        f"±{100 * margin:.1f} points. With a probability of {_SURE:.0%} or more, the "
        f"{row_noun()}s inside it number {(beyond <= 1 - _SURE).sum():,}, and those "
        f"beyond {(beyond >= _SURE).sum():,}."
    )


def error_model(estimates: "pd.Series[float]") -> Paragraph:
    inefficiency, noise = estimates["inefficiency"], estimates["noise"]
    text = (
        f"In logs, inefficiency averages {inefficiency:.2f}, and noise has a standard deviation of "
        f"{noise:.2f}. About {estimates['outlier_share']:.0%} of the {row_noun()}s "
        "are outliers."
    )
    if noise > inefficiency / 2:
        text += " With so much noise, a unit's score reflects its luck as well as its efficiency."
    return Paragraph(text)


def elasticities(table: pd.DataFrame) -> Paragraph:
    items = [f"{name}: {value:.2f}" for name, value in table.median().items()]
    scale = table.sum(axis=1).median()
    return Paragraph(f"The median elasticity of scale is {scale:.2f}. By column:", first_of(items))


def not_fitted(aside: list[str], unusable: list[str]) -> list[Paragraph]:
    """Both lists name rows."""
    lists = {
        "Scored, but set aside as suspect; `screen` says why:": aside,
        "Not scored, for a negative figure or for having no output or input:": unusable,
    }
    return [Paragraph(text, first_of(names, 5)) for text, names in lists.items() if names]
