"""The models' LPs on the batched simplex. Tests hold each to its statement."""

from functools import cached_property

import numpy as np

from frontier_lp.arrays import Bools, Floats, Ints
from frontier_lp.data.sample import typical_sizes
from frontier_lp.envelopment.reference_set import ReferenceSet
from frontier_lp.envelopment.specification import SAME_SCORE, RadialModel, Rays
from frontier_lp.solvers.distance import DistanceLPs, DistanceSolutions, DistanceSolver

_ROUNDING = 1e-12  # of a step; a unit that falls less short of its own is on the frontier


def solver_for(model: RadialModel, x: Floats, y: Floats) -> DistanceSolver:
    return DistanceSolver(x, y, model.rts, partial=True, trade_offs=model.trade_offs)


def radial_lps(model: RadialModel, x: Floats, y: Floats) -> DistanceLPs:
    return DistanceLPs.of(*model.rays(x, y))


def within_sample(
    model: RadialModel, x: Floats, y: Floats, previous: DistanceSolutions | None = None
) -> DistanceSolutions:
    """Score the units against themselves, starting from `previous` answers for similar units."""
    own_steps = np.full(len(x), model.own_step)
    return solver_for(model, x, y).envelop(radial_lps(model, x, y), own_steps, previous)


def within_sample_from(model: RadialModel, x: Floats, y: Floats, likely: Ints) -> DistanceSolutions:
    """The same, and in one pass if the units `likely` include all those on the frontier."""
    solver, lps = solver_for(model, x, y), radial_lps(model, x, y)
    members = likely[within_sample(model, x[likely], y[likely]).spanning]
    found = solver.solve(lps, members)
    outside = np.flatnonzero(~(found.steps >= model.own_step - _ROUNDING))
    if not len(outside):
        return found
    return solver.solve(lps, np.union1d(members, outside), hints=found.bases)


def spanning(model: RadialModel, x: Floats, y: Floats) -> Ints:
    """Units that span the same technology as all of them."""
    return solver_for(model, x, y).spanning(radial_lps(model, x, y), model.own_step)


def against(model: RadialModel, rays: Rays, x: Floats, y: Floats) -> DistanceSolutions:
    """Follow each ray to the frontier of the units (x, y)."""
    return solver_for(model, x, y).solve(DistanceLPs.of(*rays), spanning(model, x, y))


def leave_one_out(
    model: RadialModel, x: Floats, y: Floats, rays: Rays, own_step: float
) -> tuple[DistanceSolutions, Ints]:
    """Follow each unit's ray to the frontier of the others. Also gives the efficient units."""
    solver, lps = solver_for(model, x, y), DistanceLPs.of(*rays)
    solutions = solver.envelop(lps, np.full(len(x), own_step))
    # Only an efficient unit can be its own peer, and one without an answer may be efficient.
    efficient = np.flatnonzero(~(solutions.steps >= own_step + SAME_SCORE))
    hints = solutions.bases[efficient]
    solutions.put(
        efficient, solver.solve(lps.take(efficient), excluded=efficient[:, None], hints=hints)
    )
    return solutions, efficient


class Envelope:
    """The LPs of any model against one reference set, pricing only the units that span it.

    `enveloped` are answers to a radial or directional LP for each of its units, if any are known.
    """

    def __init__(self, reference: ReferenceSet, enveloped: DistanceSolutions | None = None) -> None:
        self.reference, self._enveloped = reference, enveloped
        self._solver = self._solver_for(*reference.signed_sides(reference.points))

    @cached_property
    def members(self) -> Ints:
        """Units that span the rest."""
        if self._enveloped is not None:
            return self._enveloped.spanning
        # A step must leave undisposable columns alone, or it would say nothing of the unit itself.
        reference, rows = self.reference, np.arange(len(self.reference.units))
        if reference.abatement:  # an idle copy matters only if no mix of others uses less input
            x, nothing = reference.units.x, reference.units.y[:, :0]
            lps = DistanceLPs.of(x, nothing, _own_directions(x, True), nothing)
            least = DistanceSolver(x, nothing, "vrs", partial=True).spanning(lps, 0.0)
            rows = np.r_[rows, len(rows) + least]
        points = reference.points[rows]
        lps = self.lps(points, _own_directions(points, ~reference.undisposable))
        return rows[self._solver_for(*reference.signed_sides(points)).spanning(lps, 0.0)]

    def lps(self, points: Floats, directions: Floats) -> DistanceLPs:
        """The longest step from each point that gains in each column at the rate `directions`."""
        reference = self.reference
        return DistanceLPs.of(*reference.signed_sides(points), *reference.sides(directions))

    def priced_lps(
        self, points: Floats, floors: Floats | float, ceilings: Floats | float = np.inf
    ) -> DistanceLPs:
        """The most that can be gained on each point, with multipliers between those bounds."""
        return DistanceLPs.priced(*self.reference.signed_sides(points), floors, ceilings)

    def envelop(self, directions: Floats) -> DistanceSolutions:
        """The longest step from each reference unit."""
        points = self.reference.units.points
        if self.reference.weakly_disposable:
            return self.solve(self.lps(points, directions))
        found = self._solver.envelop(self.lps(points, directions), np.zeros(len(points)))
        self._enveloped = found
        return found

    def solve(
        self, lps: DistanceLPs, hints: Ints | None = None, left_out: Ints | None = None
    ) -> DistanceSolutions:
        """Solve each LP, without the unit that is `left_out` of it."""
        if left_out is not None:
            return self._solver.solve(lps, excluded=left_out[:, None], hints=hints)
        found = self._solver.solve(lps, self.members, hints=hints)
        # Rounding can put a unit that lies on a face just outside what the others span.
        again = np.flatnonzero(~found.feasible)
        if len(again):
            found.put(again, self._solver.solve(lps.take(again), hints=found.bases[again]))
        return found

    def most_slack(
        self, points: Floats, counted: Bools, members: Ints | None, hints: Ints
    ) -> DistanceSolutions:
        """The second phase, as a distance LP with one more output, whose slack comes last.

        That output is the weighted total of the `counted` outputs less inputs. The more of it a
        benchmark makes, the more slack it leaves.
        """
        reference, trade_offs = self.reference, self.reference.trade_offs
        worth = counted / typical_sizes(reference.points)

        def total(netputs: Floats) -> Floats:
            sums = netputs @ worth
            cancelled = np.abs(sums) < 1e-12 * (np.abs(netputs) @ worth)  # but for rounding
            return np.where(cancelled, 0, sums)

        x, y = reference.signed_sides(reference.points)
        y = np.column_stack([y, total(reference.points * reference.gains)])
        if trade_offs is not None:
            trade_offs = np.column_stack([trade_offs, total(trade_offs)])
        x0, y0 = reference.signed_sides(points)
        # The total can cancel to zero, and the check needs a step of some size to measure against.
        y0 = np.column_stack([y0, -2 * np.abs(points) @ worth])
        lps = DistanceLPs.of(x0, y0, 0.0, np.eye(y.shape[1])[-1])
        hints = np.pad(hints, [(0, 0), (0, 1)], constant_values=-1)
        hints[hints < -len(counted) - 2] = -1  # variables past the slacks are numbered otherwise
        return self._solver_for(x, y, trade_offs).solve(lps, members, hints=hints)

    def _solver_for(self, x: Floats, y: Floats, trade_offs: Floats | None = None) -> DistanceSolver:
        reference = self.reference
        return DistanceSolver(
            x,
            y,
            reference.rts,
            partial=True,
            undisposable=np.flatnonzero(reference.undisposable[reference.n_inputs :]).tolist(),
            trade_offs=reference.trade_offs if trade_offs is None else trade_offs,
        )


def _own_directions(points: Floats, movable: Bools | bool) -> Floats:
    """Each point's own sizes in the `movable` columns, or typical ones if it has none there."""
    directions = np.abs(points) * movable
    directions[~directions.any(axis=1)] = typical_sizes(points) * movable
    return directions
