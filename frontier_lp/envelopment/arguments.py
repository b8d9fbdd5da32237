"""Reading what the DEA models take besides (x, y): bad outputs, references, prices, directions."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from frontier_lp.arrays import Bools, Floats
from frontier_lp.data.columns import Columns, Data, as_columns, from_any_frame, is_labelled
from frontier_lp.data.sample import Sample, as_sample
from frontier_lp.envelopment.limits import require_scorable, require_statable
from frontier_lp.envelopment.ordered_sample import OrderedSample
from frontier_lp.envelopment.reference_set import ReferenceSet
from frontier_lp.envelopment.specification import (
    NEEDS_INPUT,
    pick,
    refuse_negatives,
    refuse_rows_of_zeros,
)
from frontier_lp.errors import DataError
from frontier_lp.solvers.distance import ReturnsToScale
from frontier_lp.wording.text import counted, option

type Reference = tuple[Data, Data] | tuple[Data, Data, Data]
type PerColumn = Data | Mapping[str, Data]


def as_problem(
    x: Data,
    y: Data,
    rts: ReturnsToScale,
    solver: str | None,
    reference: Reference | None,
    bad: Data | None = None,
) -> tuple[OrderedSample, ReferenceSet]:
    """The units to score and their technology. Undesirable outputs become the last outputs."""
    sample = as_sample(x, y)
    apart = None if bad is None or _is_names(bad) else as_columns(bad, "bad", sample.index)
    is_bad = named(bad if _is_names(bad) else (), sample.y.names, "bad")
    if is_bad.all():
        raise DataError(f"{option('bad')} names every output. Leave at least one desirable.")
    if apart is not None and (twice := set(apart.names) & set(sample.names)):
        raise DataError(
            f"The column '{min(twice)}' is in bad, and also in x or y. Take it out of those."
        )

    def ordered(sample: Sample, apart: Columns | None) -> OrderedSample:
        good, last = pick(sample.y, ~is_bad), apart or pick(sample.y, is_bad)
        values, names = np.hstack([good.values, last.values]), good.names + last.names
        sample = Sample(sample.x, replace(good, values=values, names=names))
        require_scorable(sample)
        if solver is not None:
            require_statable(sample)
        if rts not in ("vrs", "fdh"):
            refuse_negatives([sample.x, sample.y], "Only variable returns allow negative values.")
            refuse_rows_of_zeros(sample.x, NEEDS_INPUT)
        return OrderedSample(sample)

    units = others = ordered(sample, apart)
    if reference is not None and apart is None:
        others = ordered(as_reference(reference, sample), None)
    elif reference is not None and apart is not None:
        *pair, last = _parts(reference, 3, "a triple: (inputs, outputs, bad)")
        spanning = sample.matching(*pair)
        others = ordered(spanning, apart.matching(last, "The reference bad", spanning.index))
    n_bad = int(is_bad.sum()) if apart is None else len(apart.names)
    return units, ReferenceSet(others, rts, solver, n_bad=n_bad)


def as_reference(reference: Reference, sample: Sample) -> Sample:
    return sample.matching(*_parts(reference, 2, "a pair: (inputs, outputs)"))


def named(names: Any, columns: Sequence[str], argument: str) -> Bools:
    """Which of the `columns` a name, or a list of names, picks."""
    names = () if names is None else names
    several = isinstance(names, Iterable) and not isinstance(names, str)
    wanted = [str(name) for name in (names if several else [names])]
    if unknown := [name for name in wanted if name not in columns]:
        raise DataError(
            f"{option(argument)} names '{unknown[0]}', which is not among the columns "
            f"{', '.join(columns)}."
        )
    return np.array([column in wanted for column in columns])


def per_column(
    values: Any, columns: Columns, argument: str, missing: float | None = None
) -> Floats:
    """A number of zero or more for each cell of `columns`, such as its price.

    `values` are a number, one for each column, or a table with a row for each unit. Names that
    are those of the columns are matched, and a column that is not named gets `missing`.
    """
    labelled, values, names = is_labelled(values), from_any_frame(values), columns.names
    if not labelled and is_labelled(values) and len(values) == len(columns.index):
        values = values.set_axis(columns.index)
    if isinstance(values, pd.Series) and set(names) & set(map(str, values.index)):
        values = values.to_dict()
    if isinstance(values, pd.DataFrame):
        values = _matched(values.rename(columns=str), names)
    if isinstance(values, Mapping):
        named(values, names, argument)
        given = {str(name): value for name, value in values.items()}
        if missing is None and (absent := [name for name in names if name not in given]):
            raise DataError(f"{option(argument)} has nothing for the column '{absent[0]}'. Add it.")
        alone = (pick(columns, it) for it in np.eye(len(names), dtype=np.bool_))
        return np.hstack(
            [per_column(given.get(it.names[0], missing), it, argument) for it in alone]
        )

    shape = values.shape if hasattr(values, "shape") else np.asarray(values, object).shape
    if shape in ((), (len(names),), (1, len(names))):
        common = np.broadcast_to(np.ravel(np.asarray(values, object)), len(names))
        numbers = pd.to_numeric(pd.Series(common), errors="coerce").to_numpy(np.float64)
        for name, value, number in zip(names, common, numbers, strict=True):
            if not 0 <= number < np.inf:
                raise DataError(
                    f"{option(argument)} has {value!r} for the column '{name}'. Give a number of "
                    "zero or more."
                )
        return np.tile(numbers, (len(columns.index), 1))
    if (shape[1:] or (1,)) != (len(names),):
        raise DataError(
            f"{option(argument)} needs a number for each of {', '.join(names)}, or a table with "
            f"{counted(len(names), 'column')} and a row for each unit."
        )
    table = as_columns(values, argument, columns.index)
    table.refuse(table.values < 0, f"No value of {option(argument)} may be negative. Correct it.")
    return table.values


def _matched(table: pd.DataFrame, names: Sequence[str]) -> Any:
    """A table's columns by name, if they have or hold those `names`, as 'land_price' does."""
    if table.columns.has_duplicates:
        return table
    if set(names) <= set(table):
        return table[list(names)]
    holding = [[it for it in table if _holds(str(it), name)] for name in names]
    if sorted(holding) == sorted([it] for it in table):
        return table[[it for (it,) in holding]]
    return dict(table.items()) if set(names) & set(table) else table


def _holds(label: str, name: str) -> bool:
    """A name of a letter or two could be anywhere by chance, so its case and place must fit."""
    if len(name) > 2:
        return name.lower() in label.lower()
    return label.startswith(name) or label.endswith(name)


def _is_names(bad: Any) -> bool:
    listed = isinstance(bad, list | tuple | pd.Index) and all(isinstance(it, str) for it in bad)
    return isinstance(bad, str) or listed


def _parts(reference: Any, count: int, wanted: str) -> Sequence[Data]:
    if not (isinstance(reference, tuple | list) and len(reference) == count):
        raise DataError(f"reference must be {wanted} of the reference units.")
    return reference
