"""Slacks as shares of a unit's own values, and what stands in for a value of zero."""

import numpy as np

from frontier_lp.arrays import Bools, Floats
from frontier_lp.envelopment.ordered_sample import OrderedSample
from frontier_lp.envelopment.reference_set import ReferenceSet
from frontier_lp.envelopment.specification import pick, refuse_negatives
from frontier_lp.wording.text import counted_rows

# A zero output's slack is divided by this share of its column's least positive value. A smaller
# share punishes more a unit that lacks an output which its benchmark makes.
_STAND_IN = 0.1


def reciprocals(units: OrderedSample, reference: ReferenceSet, moving: Bools) -> Floats:
    """One over each cell in the `moving` columns, and zero elsewhere, with Tone's rule for zeros.

    Where an input or an undesirable output is zero, so is its slack, and the term is dropped.
    """
    for sample in (units.sample, reference.units.sample):
        refuse_negatives(
            [pick(sample.columns, moving)], "A slack cannot be a share of a negative value."
        )
    points, observed = units.points, reference.units.points
    stand_ins = np.where(observed > 0, observed, np.inf).min(axis=0) * _STAND_IN
    return moving / np.where(points > 0, points, np.where(reference.gains > 0, stand_ins, np.inf))


def zeros_note(units: OrderedSample, reference: ReferenceSet, moving: Bools) -> list[str]:
    """The summary's line on the zero outputs, if there are any."""
    lacking = (units.points[:, moving & (reference.gains > 0)] == 0).any(axis=1).sum()
    text = (
        f"An output is zero for {counted_rows(int(lacking))}. Its slack is measured against "
        f"{_STAND_IN:.0%} of the column's least positive value, and those scores depend on that."
    )
    return [text] if lacking else []
