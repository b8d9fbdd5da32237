"""For each of many planes, a point that lies above it: the search for new rows of SDEA and CNLS."""

import numpy as np

from frontier_lp.arrays import Floats, Ints
from frontier_lp.solvers.compilation import compiled

# A point's violation counts half once this many planes have chosen it. All the planes of a facet
# would otherwise choose the same point, whose weight can hold up only a few of them.
_CROWD = 5.0
_NUMBER_BITS = 2**24 - 1


def violators(
    planes: Floats, points: Floats, order: Ints, starts: Ints, known: Ints, harmless: float
) -> Ints:
    """For each plane in `order`, a point whose product with it is below -`harmless`, or else -1.

    Both have a vector in each row. Plane i skips the points `known[starts[i] : starts[i + 1]]`.
    """
    pad = [(0, 0), (0, -planes.shape[1] % 4)]  # each pass over the points takes four terms
    planes, coordinates = np.pad(planes, pad), np.pad(points, pad).T.copy()
    chosen, room = np.empty(len(order), np.int64), np.ones((2, len(points)))
    _choose(planes, coordinates, order, starts, known, harmless, room[0], room[1], chosen)
    return chosen


@compiled(reorder_sums=False, allocates=False)
def _choose(
    planes: Floats,
    points: Floats,
    order: Ints,
    starts: Ints,
    known: Ints,
    harmless: float,
    violations: Floats,
    discounts: Floats,
    chosen: Ints,
) -> None:
    bits = violations.view(np.int64)
    for place in range(len(order)):
        i, signs = order[place], -1
        for a in range(0, len(points), 4):
            p, q, r, s = planes[i, a], planes[i, a + 1], planes[i, a + 2], planes[i, a + 3]
            w, x, y, z = points[a], points[a + 1], points[a + 2], points[a + 3]
            for j in range(len(violations)):
                so_far = violations[j] if a else -harmless
                violations[j] = so_far - p * w[j] - q * x[j] - r * y[j] - s * z[j]
        for k in range(starts[i], starts[i + 1]):
            violations[known[k]] = -1.0
        for j in range(len(violations)):
            signs &= bits[j]
        chosen[place] = -1
        if signs < 0:  # most planes have no violation
            continue
        # A positive float's bits rise with it, and a search for the largest integer is vectorised.
        highest = -1
        for j in range(len(violations)):
            violations[j] *= discounts[j]
        for j in range(len(violations)):
            highest = max(highest, bits[j] & ~_NUMBER_BITS | j)
        chosen[place] = j = highest & _NUMBER_BITS
        discounts[j] = 1 / (1 / discounts[j] + 1 / _CROWD)
