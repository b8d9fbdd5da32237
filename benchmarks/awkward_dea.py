"""Seeded awkward samples through DEA's fast path and its cvxpy statement.

python benchmarks/awkward_dea.py [--samples 3000] [--first 0] [--jobs 1]

Where the two disagree on a score, or the statement gives none, exact arithmetic decides.
"""

import argparse
import sys
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd

import frontier_lp as flp
from frontier_lp.data.sample import typical_sizes

sys.path.insert(0, str(Path(__file__).parent.parent))
from tests.samples import AWKWARD, awkward, over_twelve_orders

KINDS = [*AWKWARD, "twelve orders", "nearly copies", "zero outputs", "two kinds"]
LARGE_EVERY = 10  # one sample in so many has enough units for the short list and the pruning
COMPARED_IN_LARGE = 6


def case(seed):
    rng = np.random.default_rng([seed, 2])
    kind, large = KINDS[seed % len(KINDS)], seed % LARGE_EVERY == 0
    n = rng.integers(500, 1200) if large else rng.integers(4, 20)
    shape = seed, n, rng.integers(1, 5), rng.integers(1, 4)
    if kind == "twelve orders":
        x, y = over_twelve_orders(*shape)
    elif kind == "nearly copies":
        x, y = awkward("ordinary", *shape)
        x = np.column_stack([x, x[:, 0] * (1 + 10 ** rng.uniform(-10, -5) * rng.normal(size=n))])
    elif kind == "zero outputs":
        x, y = awkward(rng.choice(["ordinary", "ties"]), *shape)
        y, x = AWKWARD["zeros"](rng, y, x)
    elif kind == "two kinds":
        first, second = rng.choice(list(AWKWARD), 2, replace=False)
        x, y = AWKWARD[second](rng, *awkward(first, *shape))
    else:
        x, y = awkward(kind, *shape)
    orientation, rts = rng.choice(["output", "input"]), rng.choice(["vrs", "crs", "nirs", "ndrs"])
    compared = rng.choice(n, COMPARED_IN_LARGE if large else n, replace=False)
    return kind, x, y, {"orientation": str(orientation), "rts": str(rts)}, compared


def exact_score(x0, y0, x, y, orientation, rts):
    """By Bland's rule on a tableau of fractions, with one costly variable that relaxes each row."""
    output = orientation == "output"
    factor, limit = np.r_[0 * x0, y0], np.r_[x0, 0 * y0]
    factor, limit = (factor, limit) if output else (-limit, -factor)
    total = np.r_[0, 0, np.ones(len(x) + 1)]
    sums = {"vrs": [total, -total], "nirs": [total], "ndrs": [-total], "crs": []}[rts]
    rows = np.vstack([np.column_stack([0 * limit, factor, np.hstack([x, -y]).T, limit]), *sums])
    rows[:, 0] = -1
    rows = np.column_stack([rows[:, :-1], np.eye(len(rows)), rows[:, -1]])
    costs = np.r_[1e100, -1 if output else 1, np.zeros(rows.shape[1] - 2)]
    table = np.vectorize(Fraction, [object])(np.vstack([rows, costs]))
    basis = list(range(len(x) + 2, len(x) + 2 + len(rows)))

    def pivot(row, column):
        scaled = table[row] / table[row, column]
        table[:] -= np.outer(table[:, column], scaled)
        table[row], basis[row] = scaled, column

    if rows[:, -1].min() < 0:
        pivot(rows[:, -1].argmin(), 0)
    while (improving := table[-1, :-1] < 0).any():
        column = improving.argmax()
        blocking = np.flatnonzero(table[:-1, column] > 0)
        pivot(min(blocking, key=lambda r: (table[r, -1] / table[r, column], basis[r])), column)
    values = dict(zip(basis, table[:-1, -1], strict=True))
    return np.nan if values.get(0) or not values.get(1) else float(values[1])


def same(a, b):
    return np.isclose(a, b, rtol=1e-6, atol=0, equal_nan=True)


def stated(x, y, model, compared):
    """The statement's scores, super-efficiency scores and slacks for the units compared."""
    model = model | {"solver": "HIGHS"}
    plain = flp.dea(x[compared], y[compared], reference=(x, y), **model)
    if len(compared) == len(x):
        alone = flp.super_efficiency(x, y, **model).score[compared]
    else:
        alone = [
            flp.dea(x[[i]], y[[i]], reference=without(x, y, i), **model).score[0] for i in compared
        ]
    return np.array([plain.score, alone]), plain.slacks.to_numpy()


def without(x, y, unit):
    return np.delete(x, unit, axis=0), np.delete(y, unit, axis=0)


def trial(seed):
    """The kind of sample, and what became of it."""
    kind, x, y, model, compared = case(seed)
    try:
        plain = flp.dea(x, y, **model)
        if len(compared) < len(x):  # most of a large sample lies inside, where little can go wrong
            efficient = np.flatnonzero(plain.score == 1)
            compared[::2] = efficient[compared[::2] % len(efficient)]
        ours = np.array([plain.score, flp.super_efficiency(x, y, **model).score])[:, compared]
        slacks = plain.slacks.to_numpy()[compared]
        flp.wilson_influence(x, y, **model)
    except flp.SolverError:
        return kind, "fast path refuses"
    try:
        theirs, their_slacks = stated(x, y, model, compared)
    except flp.SolverError:
        theirs, their_slacks = np.full(ours.shape, -1.0), None
    for left_out, place in np.argwhere(~same(ours, theirs)):
        unit = compared[place]
        others = without(x, y, unit) if left_out else (x, y)
        if not same(ours[left_out, place], exact_score(x[unit], y[unit], *others, **model)):
            return kind, "fast path wrong"
    if their_slacks is None:
        return kind, "statement refuses"
    if not same(ours, theirs).all():
        return kind, "statement wrong"
    # Only the weighted total of the slacks is unique.
    worth = 1 / typical_sizes(np.hstack([x, y]))
    size = (plain.targets.to_numpy()[compared] + slacks) @ worth
    agree = np.abs((slacks - their_slacks) @ worth) <= 1e-5 * size
    return kind, "agree" if agree.all() else "slacks differ"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--samples", type=int, default=3000)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()
    seeds = range(options.first, options.first + options.samples)
    found = flp.Runner(options.jobs, progress=True).map(trial, seeds, "Samples")
    table = pd.DataFrame(found, seeds, ["kind", "outcome"])
    print(pd.crosstab(table["kind"], table["outcome"], margins=True).to_string())
    for outcome, rows in table.query("outcome != 'agree'").groupby("outcome"):
        print(f"{outcome}: seeds", *rows.index[:30])
    sys.exit(int(table["outcome"].str.startswith("fast path").any()))


if __name__ == "__main__":
    main()
