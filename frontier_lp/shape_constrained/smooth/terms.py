"""The log of the output distance function, as a known offset less a sum of terms.

The terms are log-linear in the inputs, and linear in the mix of outputs. Several kinds of bend may
be added, each with an amplitude of its own:

- a Gaussian process in all the regressors, for any smooth departure;
- a soft minimum of the inputs (for a cost, a soft maximum), for inputs that need each other;
- their sum and their shares in it, for inputs that replace each other;
- a Gaussian process in each of two measures of size, for returns that change with scale.
"""

from dataclasses import dataclass

import numpy as np

from frontier_lp.arrays import Bools, Floats, Ints
from frontier_lp.shape_constrained.log_linear import shift_before_log
from frontier_lp.shape_constrained.regression import Returns
from frontier_lp.solvers.smooth_basis import nonlinear_part, smooth_basis

# More inducing points fit finer bends, at a cost that grows with their square.
_INDUCING_PER_REGRESSOR, _MOST_INDUCING, _INDUCING_IN_SIZE = 12, 48, 8
_POWER = 4.0  # of the soft minimum; more fits sharper corners, and gentle ones worse
_WIDER = 3.0  # these bends' prior beside a Gaussian process's; more follows them on less evidence
_MOST_STEPS = 40  # in the level over time; with more periods, neighbours share one
_STEP = 1e-4  # of the finite differences; less meets rounding, more meets curvature


@dataclass(frozen=True, eq=False)
class Terms:
    """ln distance = `offsets` − `design` @ coefficients, in a row for each unit.

    `kinds` is 0 for a linear column, and numbers the bends. At the rows `anchors`, both parts have
    slopes with respect to each input and then each output.
    """

    offsets: Floats
    design: Floats
    kinds: Ints
    anchors: Ints
    offset_slopes: Floats
    design_slopes: Floats

    def with_anchors(self, most: int) -> Terms:
        """The same, with only the first anchors."""
        slopes = self.offset_slopes[:most], self.design_slopes[:most]
        return Terms(self.offsets, self.design, self.kinds, self.anchors[:most], *slopes)


def terms_of(x: Floats, y: Floats, fitted: Bools, anchors: Ints, sign: int, rts: Returns) -> Terms:
    """The terms at all rows. Only those `fitted` set their scales, which must be about 1."""
    count, inputs = x.shape
    values = np.hstack([x, y])
    steps = (
        _STEP
        * np.hstack([x + _shifts(x[fitted]), np.ones_like(y) * y.sum(axis=1)[:, None]])[anchors]
    )
    moved = values[anchors, None, :] + steps[:, :, None] * np.eye(values.shape[1])
    values = np.vstack([values, moved.reshape(-1, values.shape[1])])
    among = np.append(fitted, np.zeros(len(values) - count, np.bool_))
    offsets, blocks = _columns(values[:, :inputs], values[:, inputs:], among, sign, rts)
    both = np.column_stack([offsets, *blocks])
    slopes = (both[count:].reshape(*steps.shape, -1) - both[anchors, None, :]) / steps[:, :, None]
    kinds = np.repeat(np.arange(len(blocks)), [block.shape[1] for block in blocks])
    return Terms(offsets[:count], both[:count, 1:], kinds, anchors, slopes[..., 0], slopes[..., 1:])


def with_technical_change(terms: Terms, period: Ints, fitted: Bools) -> tuple[Floats, Ints]:
    """The design and kinds, with a random walk in the level and a steady drift in the slopes."""
    time, count = period[:, None] / period.max(), min(int(period.max()), _MOST_STEPS)
    steps = np.clip(time * count - np.arange(count), 0, 1)
    drifts = (time - time[fitted].mean()) * terms.design[:, terms.kinds == 0][:, 1:]
    kinds = terms.kinds.max() + np.repeat([1, 2], [count, drifts.shape[1]])
    design = np.hstack([terms.design, steps - steps[fitted].mean(axis=0), drifts])
    return design, np.append(terms.kinds, kinds)


def _columns(
    x: Floats, y: Floats, among: Bools, sign: int, rts: Returns
) -> tuple[Floats, list[Floats]]:
    offsets, total = np.log(y.sum(axis=1)), x.sum(axis=1, keepdims=True)
    if rts == "crs":
        offsets, x = offsets - np.log(total[:, 0]), x / total
        total = np.ones_like(total)
    logs = _logs(x, among)
    regressors = _standardised(np.hstack([logs, y / y.sum(axis=1, keepdims=True)]), among)
    blocks = [np.column_stack([np.ones(len(x)), regressors])]
    if regressors.shape[1]:
        size = min(_INDUCING_PER_REGRESSOR * regressors.shape[1], _MOST_INDUCING)
        blocks.append(smooth_basis(regressors, among, size))
    if (np.ptp(x[among], axis=0) > 1e-9).sum() > 1:
        power, log_total = -sign * _POWER, _logs(total, among)
        limiting = np.logaddexp.reduce(power * logs, axis=1, keepdims=True) / power
        # The shares are the sum's derivatives in the weights of its parts.
        bends = [_WIDER * limiting, _WIDER * x / np.exp(log_total)]
        if rts == "vrs":
            sizes = _standardised(np.column_stack([log_total, logs.mean(axis=1)]), among)
            bends += [smooth_basis(each[:, None], among, _INDUCING_IN_SIZE) for each in sizes.T]
            bends.append(_WIDER * log_total)
        blocks += [nonlinear_part(each, regressors, among) for each in bends]
    return offsets, blocks


def _logs(x: Floats, among: Bools) -> Floats:
    shifted = x + _shifts(x[among])
    # A row that is set aside may hold its column's only zero.
    return np.asarray(np.log(np.maximum(shifted, 0.01 * shifted[among].min(axis=0))))


def _shifts(x: Floats) -> Floats:
    return np.array([shift_before_log(column) for column in x.T])


def _standardised(columns: Floats, among: Bools) -> Floats:
    """Those that vary."""
    spreads = columns[among].std(axis=0)
    varying = spreads > 1e-9
    return np.asarray((columns - columns[among].mean(axis=0))[:, varying] / spreads[varying])
