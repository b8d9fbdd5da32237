"""SDEA of very many units, approximated by merging neighbours on the same side of the frontier.

A group's loss is that of its weighted centroid as long as it lies on one side of one facet. Units
near the frontier stay single. Both sides share their cells, so that what merging takes from the
spread of the units inside, it also takes from that of the units beyond, and the errors cancel.
"""

import heapq
from dataclasses import replace

import numpy as np

from frontier_lp.arrays import Bools, Floats, Ints
from frontier_lp.results import ON_FRONTIER
from frontier_lp.shape_constrained.algorithms.interior_point import InteriorPoint
from frontier_lp.shape_constrained.regression import Accuracy, Fit, Regression
from frontier_lp.solvers.distance import DistanceSolutions, DistanceSolver

# The groups in a pilot's pass, in a search's, and in the final ones. More follow the exact frontier
# more closely, in time that grows with their cube. Coarser groups lower the likelihood, so every τ
# of a search has the same number.
_PILOT, _SEARCH, _FINAL = 1_200, 2_500, [3_000, 5_000, 5_000]
_DOUBLED = 7_000  # at this many units each budget would double: of small groups, fewer are peers
# Shares of a budget that go to single units: those nearest the frontier, those where the last pass
# moved it most, and those whose group misstated their loss most. More leaves other groups coarser.
_NEAREST, _MOST_MOVED, _WORST_MERGED = 0.35, 0.03, 0.05
_CENTRAL = 0.3  # how far the frontier may move amid the data, beside 1.3 at a typical unit
_CORNER = 0.002  # of its distance beyond: a unit that lifts the envelope by less is no corner of it
_WIDENING = 4  # from one band of distance to the next; more means fewer bands, and finer cells


def aggregated_fit(
    regression: Regression, tau: float, accuracy: Accuracy, near: Fit | None
) -> Fit | None:
    """A fit that is concave and increasing, but not certified. None if rounding defeats it."""
    heights = regression.sign * regression.sizes if near is None else near.fitted
    excess, single = regression.excess(heights), np.zeros(len(regression.site), np.bool_)
    violation = np.nan
    final = accuracy is Accuracy.FINAL
    budgets = np.array([_PILOT] * (near is None) + (_FINAL if final else [_SEARCH]))
    budgets = (budgets * (1 + _DOUBLED / len(excess))).astype(int).tolist()
    for number, budget in enumerate(budgets, 1):
        # After a pass the level is right, even where floors leave fewer units beyond than τ would.
        before = excess - np.quantile(excess, tau) * (number == 1)
        group = _groups(regression, before, single, budget)
        merged, pilot = _merged(regression, before, group)
        method = InteriorPoint(merged)
        found = method.fit(tau, Accuracy.CLOSE, pilot)
        if found is None:
            return None
        heights = method.pairs.lowest_plane(found.start.variables, regression)
        heights = np.maximum(heights, regression.floors)
        last = number == len(budgets)
        if final and last:
            envelope = _envelope(regression, heights)
            heights, violation = envelope.steps, float(envelope.violations.max())
        excess = regression.excess(heights)
        if not last:
            losses = regression.losses(heights, tau), merged.losses(found.fitted, tau)
            single |= _least(-np.abs(excess - before), int(_MOST_MOVED * budget))
            single |= _least(-_misstated(group, *losses), int(_WORST_MERGED * budget))
    unsettled = float(((excess > ON_FRONTIER) != (before > ON_FRONTIER)).mean())
    loss = regression.loss(heights, tau)
    return Fit(heights, loss, violation, np.nan, max(accuracy, Accuracy.CLOSE), unsettled=unsettled)


def _envelope(regression: Regression, heights: Floats) -> DistanceSolutions:
    """The frontier that the units span once those beyond `heights` are lowered to them.

    At the edges it falls to meet units that the planes pass over, as the exact one does.
    """
    levels = np.minimum(heights, regression.tops)
    slack = _CORNER * np.minimum(regression.sizes, regression.tops - levels)
    needed = np.maximum(levels - slack, regression.floors)
    technology = DistanceSolver(regression.x, regression.points(levels), regression.rts)
    return technology.envelop(regression.lps, needed)


def _groups(regression: Regression, excess: Floats, single: Bools, budget: int) -> Ints:
    """Each unit's group: its cell, its side, and a band that widens with its distance."""
    site, singles = regression.site, _NEAREST * budget
    # Where the data thin out, the frontier is freer to move, so a unit is in effect nearer to it.
    distances = np.abs(excess) / (_CENTRAL + (regression.coordinates**2).mean(axis=1))[site]
    places = 1 + np.searchsorted(np.sort(distances), distances, side="right")
    bands = np.ceil(np.log(places / singles) / np.log(_WIDENING)).astype(np.int64).clip(0)
    count = max(bands.max(), 1)
    cells = _cells(regression.coordinates, int((budget - singles) / (2 * count)))[site]
    single = single | (bands == 0) | (regression.floors == regression.tops)[site]
    keys = 2 * np.where(single, -1 - site, count * cells + bands - 1) + (excess > 0)
    return np.unique(keys, return_inverse=True)[1]


def _merged(regression: Regression, excess: Floats, group: Ints) -> tuple[Regression, Fit]:
    """The regression of the groups' centroids, and their heights by the present `excess`."""
    site, totals = regression.site, np.bincount(group, regression.weights).astype(float)

    def mean(values: Floats) -> Floats:
        return np.asarray(np.bincount(group, regression.weights * values) / totals)

    heights, sizes = mean(regression.heights), regression.sizes[site]
    merged = replace(
        regression,
        site=np.arange(len(totals)),
        heights=heights,
        weights=totals,
        x=np.column_stack([mean(column[site]) for column in regression.x.T]),
        bases=np.column_stack([mean(column[site]) for column in regression.bases.T]),
        tops=heights,
        sizes=mean(sizes),
        floors=mean(regression.floors[site]),
    )
    return merged, Fit(heights - mean(excess * sizes), np.nan, np.nan, np.nan, Accuracy.SKETCH)


def _misstated(group: Ints, losses: Floats, merged_losses: Floats) -> Floats:
    """Each unit's share of the error that merging made in its group's loss."""
    members, errors = np.bincount(group), np.abs(np.bincount(group, losses) - merged_losses)
    return np.asarray((errors * (members > 1) / members)[group])


def _least(values: Floats, count: int) -> Bools:
    """The `count` least values, or fewer where the next is tied with them."""
    place = min(count, len(values) - 1)
    return np.asarray(values < np.partition(values, place)[place])


def _cells(points: Floats, count: int) -> Ints:
    """A k-d partition. The cell whose sampling noise could most bend the frontier is split next."""
    heap = [(-np.inf, 0, np.arange(len(points)))]
    while len(heap) < count and heap[0][0] < 0:
        members = heapq.heappop(heap)[2]
        column = points[members, points[members].var(axis=0).argmax()]
        upper = column > column.mean()
        for part in (members[upper], members[~upper]):
            noise = points[part].var(axis=0).sum() * np.sqrt(len(part))
            heapq.heappush(heap, (-noise * (noise > 1e-12), part[0], part))
    cells = np.empty(len(points), np.int64)
    for number, (_, _, members) in enumerate(heap):
        cells[members] = number
    return cells
