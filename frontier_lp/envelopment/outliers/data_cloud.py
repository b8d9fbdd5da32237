"""Wilson's (1993) data cloud: the units whose removal most shrinks the volume of the data."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from frontier_lp.arrays import Floats, Ints
from frontier_lp.data.columns import Data
from frontier_lp.data.sample import as_sample
from frontier_lp.envelopment.limits import (
    require_scorable,
)
from frontier_lp.errors import DataError
from frontier_lp.options import checked
from frontier_lp.results import Result
from frontier_lp.wording.text import Paragraph, counted_rows

# The sets tried at each size. More keeps the search exhaustive for longer, in more time and memory.
SEARCH_WIDTH = 4_000_000
# Larger blocks spread NumPy's overhead, and take more memory.
_SETS_PER_BLOCK = 200_000


@dataclass(frozen=True, eq=False, repr=False)
class DataCloudResult(Result):
    """The sets of units whose removal most shrinks the volume of the data.

    Attributes
    ----------
    ratios : pandas.DataFrame
        By number of units deleted: the least volume `ratio`, and the `units` that give it.
        `runner_up` is the ratio of the next best set: a wide gap marks a group of outliers.
        `exhaustive` says whether every set of that size was tried.

    Examples
    --------
    >>> import frontier_lp as flp
    >>> x, y = [1, 2, 2, 3, 4], [1, 9, 4, 4.5, 5]
    >>> flp.data_cloud(x, y, max_deleted=1).ratios.round(3)
               ratio  runner_up units  exhaustive
    n_deleted
    1          0.049      0.195   [1]        True
    """

    title = "Wilson's data cloud"

    _ratios: pd.DataFrame

    @property
    def ratios(self) -> pd.DataFrame:
        """A row for each number of units deleted."""
        return self._ratios.assign(units=self._ratios["units"].map(list))

    def to_frame(self) -> pd.DataFrame:
        """The same as `ratios`."""
        return self.ratios

    def paragraphs(self) -> list[Paragraph]:
        """The best set of each size, and how far the search was exhaustive."""
        sets = [
            f"{', '.join(map(str, row['units']))}: {row['ratio']:.4g} "
            f"(next best {row['runner_up']:.4g})"
            for _, row in self._ratios.iterrows()
        ]
        largest = int(self._ratios["exhaustive"].sum())
        return [
            Paragraph("Wilson's data cloud: the share of its volume that is left without", sets),
            Paragraph(f"Every set of up to {counted_rows(largest)} was tried."),
        ]


@checked
def data_cloud(x: Data, y: Data, *, max_deleted: int = 4) -> DataCloudResult:
    """Find the 1, 2, ... `max_deleted` units that minimise det(Z'Z without them) / det(Z'Z).

    Z holds a constant, the inputs and the outputs. The search adds each unit to the best sets of
    the size before, and is exhaustive for as long as it can carry them all.

    Parameters
    ----------
    x, y : array-like or DataFrame
        Inputs and outputs, with a row for each unit.
    max_deleted : int
        The size of the largest set, from 1 to 25.

    Returns
    -------
    DataCloudResult
        The best set of each size, with its ratio and that of the next best.

    References
    ----------
    Wilson (1993). Detecting outliers in deterministic nonparametric frontier models with multiple
    outputs. Journal of Business & Economic Statistics 11(3), 319-323.

    Examples
    --------
    >>> import frontier_lp as flp
    >>> x, y = [1, 2, 2, 3, 4], [1, 9, 4, 4.5, 5]
    >>> flp.data_cloud(x, y, max_deleted=1).ratios["units"].tolist()
    [[1]]
    """
    sample = as_sample(x, y, min_units=3)
    require_scorable(sample)
    order = sample.canonical_order()
    basis = _orthonormal(np.hstack([sample.x.values, sample.y.values])[order])
    count, rank = basis.shape
    if not 1 <= max_deleted <= min(count - rank, 25):
        raise DataError(
            f"max_deleted must be from 1 to 25, and leave at least {rank} of the {count} units: "
            "fewer have no volume."
        )
    sets, ratios, exhaustive, rows = np.empty((1, 0), np.int64), np.ones(1), True, []
    for size in range(1, max_deleted + 1):
        width = 2 if size == max_deleted else max(SEARCH_WIDTH // count, 2)
        sets, ratios, complete = _extend(basis, sets, ratios, width)
        rows.append((*ratios[:2], sample.index[np.sort(order[sets[0]])].tolist(), exhaustive))
        exhaustive &= complete
    index = pd.RangeIndex(1, max_deleted + 1, name="n_deleted")
    return DataCloudResult(pd.DataFrame(rows, index, ["ratio", "runner_up", "units", "exhaustive"]))


def _orthonormal(data: Floats) -> Floats:
    """A basis for a constant and the columns. Those that repeat others add nothing to it."""
    varying = data[:, np.ptp(data, axis=0) > 0]
    design = np.column_stack([np.ones(len(data)), (varying - varying.mean(0)) / varying.std(0)])
    vectors, lengths, _ = np.linalg.svd(design, full_matrices=False)
    return vectors[:, lengths > 1e-10 * lengths[0]]


def _extend(basis: Floats, sets: Ints, ratios: Floats, width: int) -> tuple[Ints, Floats, bool]:
    """The best `width` sets with one unit more, best first, and whether that is all of them."""
    count, size = len(basis), sets.shape[1]
    leverage = (basis**2).sum(axis=1)
    extended = np.empty((len(sets), count))
    step = 1 + _SETS_PER_BLOCK // count
    for start in range(0, len(sets), step):
        block = slice(start, start + step)
        deleted = basis[sets[block]]
        # Woodbury's identity gives each unit's leverage once a set is gone.
        remainder = (1 + 1e-13) * np.eye(size) - deleted @ deleted.mT
        shared = np.linalg.solve(np.linalg.cholesky(remainder), deleted) @ basis.T
        extended[block] = ratios[block, None] * np.maximum(1 - leverage - (shared**2).sum(1), 0)
    np.put_along_axis(extended, sets, np.inf, axis=1)

    # A set can be reached once for each of its members.
    possible = len(sets) * (count - size)
    tried = min(possible, width * (size + 1))
    parents, added = np.divmod(np.argpartition(extended, tried - 1, axis=None)[:tried], count)
    grown = pd.DataFrame(np.sort(np.column_stack([sets[parents], added]), axis=1))
    distinct = np.flatnonzero(~grown.duplicated())
    found = extended[parents, added]
    best = distinct[np.argsort(found[distinct], kind="stable")[:width]]
    return grown.to_numpy()[best], found[best], tried == possible and len(distinct) <= width
