"""SDEA as the interior-point method takes it, with a row for each pair of units that may bind.

Unit i has a plane, with slopes β_i, that passes a_i above it. Unit j is lowered by b_j, and must
then lie under every plane:

    a_i + β_i · (x_j - x_i) + b_j >= y_j - y_i,    with a, β and b not negative.

The loss is (1 - τ) a + τ b, and the frontier is the envelope of y - b. Only units beyond or near
the frontier appear as j, which keeps the interior-point method's dense system small.
"""

from collections.abc import Sequence

import numpy as np
from scipy.spatial import KDTree

from frontier_lp.arrays import Floats, Ints, evenly_spread
from frontier_lp.data.sample import typical_sizes
from frontier_lp.shape_constrained.regression import Regression
from frontier_lp.solvers.block_rows import BlockRows
from frontier_lp.solvers.pricing import violators

_FIRST_PEERS = 5, 2  # nearest and distant, for each unit; more save few steps, and slow each
_DOUBTFUL = 0.005  # the share of the units, either way, that may end on the other side
_ENTRIES_PER_BLOCK = 200_000  # larger blocks mean fewer calls, until they outgrow the cache


class PairwiseLP:
    """The rows of the model, with units in a canonical order and sizes near one."""

    def __init__(self, regression: Regression) -> None:
        order = regression.canonical_order
        self.regression, self.site = regression, regression.site[order]
        self._conical, self._typical = regression.rts == "crs", float(np.median(regression.sizes))
        self._units = self._units_of(regression)[self.site]
        self.y = regression.heights[order] / self._units
        self.sizes = regression.sizes[self.site] / self._units
        self.weights = regression.weights[order] * self._units
        self.loss_scales = self.weights * self.sizes
        self._x_units = typical_sizes(regression.x)
        features, last_mix = self._features_of(regression)
        self._features, self._last_output = features[self.site], self.y + last_mix[self.site]
        self._inputs, outputs = regression.x.shape[1], len(regression.direction)
        x = self._features[:, : self._inputs]
        # The typical size of each variable: a and the slopes of each unit, and then each b.
        slopes = self.sizes[:, None] / (np.abs(x) + 0.1 * self.sizes[:, None]) / x.shape[1]
        shares = np.full((len(x), outputs - 1), 1 / outputs)
        self.scales = np.append(np.column_stack([self.sizes, slopes, shares]), self.sizes)
        self._width = 1 + self._features.shape[1]
        self._scattered = np.argsort(evenly_spread(len(x)))

    def costs(self, tau: float) -> Floats:
        on_planes = np.zeros((len(self.y), self._width))
        on_planes[:, 0] = (1 - tau) * self.weights
        return np.append(on_planes, tau * self.weights)

    def row_scales(self, rows: BlockRows) -> Floats:
        """What is at stake in each row. By its lighter unit alone, steps would be twice as many."""
        return np.sqrt(self.loss_scales[rows.block] * self.loss_scales[rows.shared])

    def row_sizes(self, rows: BlockRows) -> Floats:
        """The scale of each row's slack: that of the larger of its two units."""
        return np.maximum(self.sizes[rows.block], self.sizes[rows.shared])

    def start(self, tau: float, fitted: Floats | None = None) -> tuple[Floats, BlockRows]:
        """First variables and rows, from the heights `fitted`, or else the rough sizes at τ."""
        excess = self.y / self.sizes
        if fitted is None:
            excess = excess - np.quantile(excess, tau)
        else:
            excess = excess - fitted[self.site] / self._units / self.sizes
        lowered = np.maximum(excess, 0) * self.sizes
        variables = np.append(self.scales[: -len(excess)] / 2, lowered)
        envelope = Regression.envelope(self.regression, self.site_heights(variables))
        highest = np.searchsorted(self.site, envelope.peers, side="right") - 1
        units, places = np.nonzero(envelope.weights[self.site])
        rows = self._own_rows().merged(self._rows(units, highest[self.site[units], places]))[0]
        return variables, self.with_neighbours(rows, excess, *_FIRST_PEERS)

    def with_neighbours(
        self, rows: BlockRows, excess: Floats, nearest: int, distant: int
    ) -> BlockRows:
        """Also tie each unit that may be inside, by its `excess`, to some that may be beyond.

        At the optimum a unit is mostly held up by its neighbours. The rows most violated on the way
        there are those of a few far corners, so generation alone is slow to find them.
        """
        count, share = len(self.y), (excess < 0).mean()
        least, most = np.quantile(excess, np.clip([share - _DOUBTFUL, share + _DOUBTFUL], 0, 1))
        inner, outer = np.flatnonzero(excess <= most), np.flatnonzero(excess >= least)
        places, ranks = self.regression.coordinates[self.site], 1 + np.arange(nearest)
        near = KDTree(places[outer]).query(places[inner], ranks[: len(outer)].tolist())[1]
        spread = evenly_spread(len(inner) * distant).reshape(len(inner), distant)
        peers = outer[np.hstack([near, (spread * len(outer)).astype(np.int64)])]
        known = np.append((rows.block * count + rows.shared)[rows.ties], inner * (count + 1))
        i, j = np.divmod(np.setdiff1d(inner[:, None] * count + peers, known), count)
        return rows.merged(self._rows(i, j))[0]

    def slope_rows(self, lowest: Floats, highest: Floats) -> BlockRows:
        """Bounds on each input's slope, in the data's units."""
        slopes = np.eye(self._width + 1)[1 : 1 + self._inputs]
        limits = np.append(np.where(lowest > 0, lowest, -np.inf), -highest)
        limits *= np.tile(self._x_units, 2) / self._typical
        return self._for_each_unit(list(zip([*slopes, *-slopes], limits, strict=True)))

    def _own_rows(self) -> BlockRows:
        """Each unit's floor, and the limits that returns to scale and outputs put on its plane."""
        variables = np.eye(self._width + 1)
        room = np.maximum(self.y - self.regression.floors[self.site] / self._units, 0)
        kinds: list[tuple[Floats, Floats | float]] = [(-variables[-1], -room)]
        if self._conical:
            kinds.append((variables[0] - self._features @ variables[1:-1], -self._last_output))
        if self._width > 1 + self._inputs:
            kinds.append((-variables[1 + self._inputs : -1].sum(axis=0), -1.0))
        return self._for_each_unit(kinds)

    def _for_each_unit(self, kinds: Sequence[tuple[Floats, Floats | float]]) -> BlockRows:
        """A row of each kind, given as its entries and its least value, where that is finite."""
        count = len(self.y)
        units = np.tile(np.arange(count), len(kinds))
        entries = np.vstack([np.broadcast_to(each, (count, self._width + 1)) for each, _ in kinds])
        rhs = np.concatenate([np.broadcast_to(least, count) for _, least in kinds])
        return BlockRows(count, units, units, entries, rhs).take(np.flatnonzero(np.isfinite(rhs)))

    def _rows(self, i: Ints, j: Ints) -> BlockRows:
        """Unit j lies under the plane of unit i, which under constant returns meets the origin."""
        anchored = 0.0 if self._conical else 1.0
        entries = np.ones((len(i), self._width + 1))
        entries[:, 0], entries[:, 1:-1] = anchored, self._features[j] - anchored * self._features[i]
        rhs = self._last_output[j] - anchored * self._last_output[i]
        return BlockRows(len(self.y), i, j, entries, rhs)

    def most_violated(
        self, variables: Floats, known: BlockRows, near: Floats, harmless: float
    ) -> BlockRows:
        """For each plane, the row of a unit far above it, other than the rows `known`.

        A unit further than `near` inside is no peer, and one as far beyond needs no plane.
        """
        above, lowered = self.distances(variables)
        ones, is_peer = np.ones(len(self.y)), (above < near) | known.tied
        peers, units = np.flatnonzero(is_peer), self._scattered[(lowered < near)[self._scattered]]
        planes = np.column_stack([self._planes(variables), ones])
        points = np.column_stack([self._features, ones, lowered - self._last_output])[peers]
        starts = np.append(0, known.ties.cumsum())[known.starts]
        skipped = (is_peer.cumsum() - 1)[known.shared[known.ties]]
        points /= self.sizes[peers, None]
        chosen = violators(planes, points, units, starts, skipped, harmless)
        return self._rows(units[chosen >= 0], peers[chosen[chosen >= 0]])

    def distances(self, variables: Floats) -> tuple[Floats, Floats]:
        """Each unit's a and b."""
        return variables[: -len(self.y) : self._width], variables[-len(self.y) :]

    def lowest_plane(self, variables: Floats, others: Regression) -> Floats:
        """The least of the planes of the units inside, at the sites of another regression."""
        above, lowered = self.distances(variables)
        planes = self._planes(variables)[lowered <= np.maximum(above, lowered.min())]
        features, last_mix = self._features_of(others)
        points = np.column_stack([features, np.ones(len(features))])
        blocks = np.array_split(points, 1 + len(points) * len(planes) // _ENTRIES_PER_BLOCK)
        least = np.concatenate([(block @ planes.T).min(axis=1) for block in blocks])
        return np.asarray((least - last_mix) * self._units_of(others))

    def _planes(self, variables: Floats) -> Floats:
        """Each unit's slopes, and then its intercept."""
        own = variables[: -len(self.y)].reshape(len(self.y), -1)
        intercepts = own[:, 0] + self._last_output - (own[:, 1:] * self._features).sum(axis=1)
        return np.column_stack([own[:, 1:], intercepts * (not self._conical)])

    def _features_of(self, regression: Regression) -> tuple[Floats, Floats]:
        """What each site's slopes multiply, and its last output's part that is not height."""
        # Output prices sum to one, so the last is left out and the others are slopes like any.
        units = self._units_of(regression)[:, None]
        mix = regression.bases / regression.direction / units
        x = regression.x / self._x_units * (self._typical / units)
        return np.hstack([x, mix[:, -1:] - mix[:, :-1]]), mix[:, -1]

    def _units_of(self, regression: Regression) -> Floats:
        """What each site is divided by. Constant returns let every site have a size of one."""
        return regression.sizes if self._conical else np.full(len(regression.x), self._typical)

    def site_heights(self, variables: Floats) -> Floats:
        """The highest lowered unit at each site, no lower than the floor."""
        return self.highest(self.y - self.distances(variables)[1])

    def highest(self, levels: Floats) -> Floats:
        """Of the units' `levels` at each site, and its floor, in the data's units."""
        heights = self.regression.floors.copy()
        np.maximum.at(heights, self.site, levels * self._units)
        return heights
