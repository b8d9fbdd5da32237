"""Deciding which rows are summaries: by their numbers, with their labels as a prior."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from frontier_lp.arrays import Bools, Floats, Ints
from frontier_lp.files.summary_rows import candidates
from frontier_lp.files.summary_rows.evidence import Candidates, Figures, Matches, Statistic
from frontier_lp.files.summary_rows.labels import Hints

# Bits of evidence needed beyond what the number of guesses explains. More would miss the totals of
# small counts; fewer would lose true units.
_MARGIN_WORDED, _MARGIN_UNUSUAL, _MARGIN_PLAIN = 4, 7, 12
_BITS_EACH = 2  # pooled rows must each add this much, since each had a few sets to match
_END_TRIALS = 4  # a summary of the whole table at its top or foot is hardly a guess at all
# The first round tries this many rows of each suspect sort, and each find widens the next round.
# So a long file without summaries costs little.
_FIRST_SUSPECTS, _SUSPECTS_PER_FIND = 100, 100
_MOST_SUSPECTS = 20_000  # of each sort in one round; more would save rounds, but cost memory
_FIRST_MARKED = 12  # the same for `groups_apart`, which costs far more for each row
_LONG = 50_000  # rows; a longer file gets medians and weighted means only where a label asks
_MOST_ROW_VISITS = 20_000_000  # rounds times rows; unlabelled means are found one in each round


@dataclass(frozen=True, eq=False)
class Summaries:
    """The rows `found` to be summaries, and `doubtful` ones that match one but pass as units."""

    found: Bools
    doubtful: Bools


def find_summaries(figures: Figures, hints: Hints, keys: Sequence[Ints]) -> Summaries:
    """`keys` are columns that group the rows, such as region or year, as codes from 0."""
    search = _Search(figures, hints, keys)
    # Each round sees through the summaries found so far, to totals of totals.
    for _ in range(_MOST_ROW_VISITS // len(figures.values)):
        if not (search.try_adjacent_blocks() or search.try_groups_apart() or search.try_ends()):
            break
    return search.conclusion()


class _Search:
    def __init__(self, figures: Figures, hints: Hints, keys: Sequence[Ints]) -> None:
        self.figures, self.hints, self.keys = figures, hints, keys
        self.empty: Bools = np.asarray(np.isnan(figures.values).all(axis=1))
        self.found, self.doubtful, self.subtotal, self.stands_alone = np.zeros(
            (4, len(self.empty)), np.bool_
        )
        self.n_rows = len(self.empty)
        self.marked = hints.marked

    @property
    def left(self) -> Bools:
        return ~self.found & ~self.empty

    def try_adjacent_blocks(self) -> bool:
        values = np.where(self.found[:, None], np.nan, self.figures.values)
        rows = np.flatnonzero(self.left)
        count = min(_FIRST_SUSPECTS + _SUSPECTS_PER_FIND * int(self.found.sum()), _MOST_SUSPECTS)
        sorts = [rows, rows[self.marked[rows]], rows[self.hints.worded[rows]]]
        for key in self.keys:  # the first and last row of each run of a group
            edges = np.flatnonzero(np.diff(key[rows]))
            sorts += [rows[edges], rows[edges + 1]]
        suspects = [_both_ends(each, count) for each in sorts]
        if len(rows) > 2 * count:
            sizes = np.nan_to_num(values[rows, 0])
            suspects.append(rows[np.argpartition(sizes, -count)[-count:]])
        chosen, breaks = np.unique(np.concatenate(suspects)), self.marked | ~self.left
        for order in [None, *self.keys] if len(rows) > 2 else []:
            matches = self._compare(candidates.adjacent_blocks(values, chosen, breaks, order))
            if self._accept(matches) or (order is None and self._accept_tiling(matches)):
                return True
        return False

    def try_groups_apart(self) -> bool:
        count = _FIRST_MARKED + _SUSPECTS_PER_FIND * int(self.found.sum())
        # Some unusual labels may be true units', which the summaries then include.
        worded, marked = self.left & self.hints.worded, self.left & self.marked
        sorts = [marked] if self.n_rows <= _LONG and (marked != worded).any() else []
        for apart in [*sorts, worded]:
            suspects, units = _both_ends(np.flatnonzero(apart), count), self.left & ~apart
            if len(suspects) and units.sum() > 2:
                guess = candidates.groups_apart(self.figures.values, suspects, units, self.keys)
                matches = self._compare(guess)
                if self._accept(matches) or self._accept_together(matches, len(suspects)):
                    return True
        return False

    def try_ends(self) -> bool:
        units = self.left & ~self.marked
        if self.n_rows > _LONG or units.sum() < 4:
            return False
        return self._accept(self._compare(candidates.ends_apart(self.figures.values, units)))

    def conclusion(self) -> Summaries:
        # Subtotals come several at a time. A lone one is more likely a merger, or chance.
        fewest = 3 if self.hints.serial[self.subtotal].any() else 2
        lone = self.subtotal & ~self.stands_alone & (self.subtotal.sum() < fewest)
        found = self.found & ~lone
        # What is set apart at the foot of the table, under a grand total, is no unit either.
        units = np.flatnonzero(~found & ~self.marked)
        foot = units[-1] + 1 if len(units) else self.n_rows
        found[foot:] |= np.logical_or.accumulate((found & ~self.subtotal)[foot:])
        found[foot:] |= (self.empty & self.hints.worded)[foot:]
        return Summaries(found, (self.doubtful | lone) & ~found)

    def _compare(self, guess: Candidates) -> Matches:
        return self.figures.compare(guess, self.hints.worded)

    def _accept(self, matches: Matches) -> bool:
        """Mark the rows whose evidence suffices. True if there are any."""
        rows, is_sum = matches.rows, matches.statistic == Statistic.SUM
        if not len(rows):
            return False
        worded, marked = self.hints.worded[rows], self.marked[rows]
        finer = self.figures.finer(rows)
        whole, at_end, guesses = self._scope(matches)
        surplus = matches.bits - np.log2(guesses)
        # Only a row of sums has a reason to differ in some columns: they may be rates.
        coherent = is_sum | matches.all
        hinted = [
            coherent & worded & ~matches.inside & (matches.n_columns > 1),
            coherent & (marked | finer | self.hints.repeated[rows]),
        ]
        strong = surplus >= np.select(hinted, [_MARGIN_WORDED, _MARGIN_UNUSUAL], _MARGIN_PLAIN)
        strong &= matches.n_columns >= np.where(marked & at_end & is_sum, 1, 2)
        # An interpolated row is the mean of the few rows around it, and of two rows little is sure.
        amid, pair_will_do = matches.inside & ~is_sum, marked | (is_sum & ~whole)
        strong &= matches.sizes >= np.select([amid, pair_will_do], [5, 2], 3)
        # A unit can well tie with the largest, or be typical, or have been imputed.
        strong &= (matches.statistic != Statistic.SPREAD) | worded | (marked & self.found.any())
        typical = ~is_sum & ~marked & (matches.inside | (self.hints.serial[rows] & ~finer))
        self.doubtful[rows[strong & typical & whole]] = True
        accepted = strong & ~typical
        self.found[rows[accepted]] = True
        self.subtotal[rows[accepted & ~whole]] = True
        clear_sum = marked & is_sum & (surplus >= _MARGIN_PLAIN)
        self.stands_alone[rows[accepted & (whole | clear_sum)]] = True
        return bool(accepted.any())

    def _scope(self, matches: Matches) -> tuple[Bools, Bools, Floats]:
        """Which matches cover the whole table, which do so from its top or foot, and how many
        guesses like each were made."""
        rows, marked = matches.rows, self.marked[matches.rows]
        units = np.flatnonzero(self.left & ~self.marked)
        ends = self.left
        if len(units) > 3:  # an unmarked summary may be the first row, or one of the last two
            ends[units[0] + 1 : units[-2]] = False
        whole = (matches.sizes >= len(units) - 2 * ~marked) & (matches.inside | ends[rows])
        at_end = whole & ~matches.inside & (matches.trials <= candidates.MOST_TRIALS_GIVEN_ENDS)
        sorts = [self.hints.worded[rows], marked]
        peers = np.select(sorts, [self.hints.worded.sum(), self.marked.sum()], self.n_rows)
        end_trials = max(_END_TRIALS, int(ends.sum()))
        return whole, at_end, np.where(at_end, end_trials, matches.trials * peers)

    def _accept_together(self, matches: Matches, n_suspects: int) -> bool:
        """Pool the evidence where most marked rows match, each too weakly, as small counts do."""
        agree = matches.all & (matches.statistic != Statistic.SPREAD) & ~matches.inside
        # Any row of small counts is near one of the many averages that are tried.
        telling = self.hints.worded[matches.rows] | (matches.bits >= _MARGIN_UNUSUAL)
        agree &= (matches.statistic == Statistic.SUM) | telling
        best = np.zeros(self.n_rows)
        np.maximum.at(best, matches.rows[agree], matches.bits[agree])
        rows, earlier = np.unique(matches.rows[agree]), int((self.found & self.marked).sum())
        margin = _MARGIN_WORDED if self.hints.worded[rows].all() else _MARGIN_PLAIN
        if len(rows) + earlier < max(2, (n_suspects + earlier) / 2) or not len(rows):
            return False
        if best.sum() + _MARGIN_PLAIN * earlier < margin + _BITS_EACH * len(rows):
            return False
        self.found[rows] = self.subtotal[rows] = True
        return True

    def _accept_tiling(self, matches: Matches) -> bool:
        """Pool the evidence of unlabelled sums whose blocks follow one another down the table."""
        sums = np.flatnonzero((matches.statistic == Statistic.SUM) & (matches.n_columns > 1))
        if len(sums) < 2:
            return False
        rows = np.flatnonzero(self.left)
        places, sizes = np.searchsorted(rows, matches.rows[sums]), matches.sizes[sums]
        for starts in (places - sizes, places):  # each sum is under its block, or over it
            following = dict(zip(starts.tolist(), sums.tolist(), strict=True))
            for start in (0, 1):  # a grand total may stand first, or last
                chain = []
                while start in following:
                    chain.append(following[start])
                    start += int(matches.sizes[chain[-1]]) + 1
                surplus = (matches.bits[chain] - np.log2(matches.sizes[chain].clip(1))).sum()
                if len(chain) > 1 and start >= len(rows) - 1 and surplus >= _MARGIN_UNUSUAL:
                    self.found[matches.rows[chain]] = self.subtotal[matches.rows[chain]] = True
                    self.stands_alone[matches.rows[chain]] = True
                    return True
        return False


def _both_ends(rows: Ints, count: int) -> Ints:
    return rows if len(rows) <= 2 * count else np.r_[rows[:count], rows[-count:]]
