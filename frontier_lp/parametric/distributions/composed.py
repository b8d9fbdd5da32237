"""The composed error ε = v − p·u at given parameters: its density, and what it says about u."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from frontier_lp.arrays import Floats
from frontier_lp.errors import DataError
from frontier_lp.options import checked
from frontier_lp.parametric.distributions.conditional import Conditional
from frontier_lp.parametric.distributions.derivatives import Arguments
from frontier_lp.parametric.distributions.inefficiency import Inefficiency, inefficiency_named
from frontier_lp.parametric.distributions.integrals import LEAST_POWER
from frontier_lp.parametric.distributions.noise import Noise, Normal, SkewNormal
from frontier_lp.parametric.distributions.predictors import MU, SHAPE, SIGMA_U, SIGMA_V

_BLOCK = 8192  # errors at a time: more spill the quadrature's arrays from cache, fewer add calls
NEGLIGIBLE_RATIO = 1e-30  # of σ_u to σ_v: u is zero to rounding, and nothing overflows yet


@dataclass(frozen=True, eq=False)
class ComposedError:
    """Zero-mean skew-normal noise v, less `sign` times an inefficiency u.

    The parameters broadcast against each other and against the errors.

    Parameters
    ----------
    sigma_v : array_like
        The scale of the noise, above zero.
    sigma_u : array_like, default 0
        The scale of the inefficiency. Zero is no inefficiency.
    alpha : array_like, default 0
        The shape of the noise. Zero is normal noise.
    sign : array_like, default 1
        1 for production, and −1 for cost.
    inefficiency : {"exponential", "half-normal", "truncated-normal", "rayleigh", "gamma"}
        The distribution of u. Only the first, which is the default, and the truncated normal go
        with skewed noise.
    mu : array_like, default 0
        The mean of a truncated-normal u, before it is truncated.
    shape : array_like, default 1
        The shape of a gamma u, from 0.05 up.

    References
    ----------
    Jondrow, Lovell, Materov and Schmidt (1982), "On the estimation of technical inefficiency in
    the stochastic frontier production function model", Journal of Econometrics 19, 233-238.

    Examples
    --------
    >>> import frontier_lp as flp
    >>> error = flp.ComposedError(sigma_v=0.2, sigma_u=0.3)
    >>> error.expected_u([-0.5, 0.0, 0.5]).round(3)
    array([0.382, 0.12 , 0.054])
    """

    sigma_v: ArrayLike
    sigma_u: ArrayLike = 0.0
    alpha: ArrayLike = 0.0
    sign: ArrayLike = 1.0
    inefficiency: str = "exponential"
    mu: ArrayLike = 0.0
    shape: ArrayLike = 1.0

    def __post_init__(self) -> None:
        self._noise.require_compatible(self._inefficiency)
        if np.any(np.less_equal(self.sigma_v, 0)) or np.any(np.less(self.sigma_u, 0)):
            raise DataError("sigma_v must be above zero, and sigma_u zero or more.")
        if np.any(np.abs(self.sign) != 1):
            raise DataError("sign must be 1, for production, or -1, for cost.")
        for predictor, value, neutral in [(MU, self.mu, 0), (SHAPE, self.shape, 1)]:
            if (
                predictor not in self._inefficiency.predictors
                and np.not_equal(value, neutral).any()
            ):
                raise DataError(f"The {self.inefficiency} distribution has no {predictor.keyword}.")
        if np.any(np.less(self.shape, 0.999 * LEAST_POWER)):
            raise DataError(f"shape must be at least {LEAST_POWER}.")

    def log_density(self, errors: ArrayLike) -> Floats:
        """ln f(ε)."""
        noise, inefficiency = self._noise, self._inefficiency
        return self._in_blocks(errors, lambda at: noise.contributions(at, inefficiency).value)

    def expected_u(self, errors: ArrayLike) -> Floats:
        """E[u | ε]."""
        at_zero = np.maximum(self.mu, 0)
        return np.where(np.equal(self.sigma_u, 0), at_zero, self._given(errors, lambda u: u.mean()))

    def expected_efficiency(self, errors: ArrayLike) -> Floats:
        """E[exp(−u) | ε]."""
        return self._given(errors, lambda u: u.laplace(1.0))

    @checked
    def u_quantile(self, errors: ArrayLike, probability: float) -> Floats:
        """The value that u, given ε, stays below with this probability."""
        if not 0 < probability < 1:
            raise DataError(f"probability must lie between 0 and 1, not {probability!r}.")
        return self._given(errors, lambda u: u.quantile(probability))

    @property
    def _noise(self) -> Noise:
        return SkewNormal() if np.any(self.alpha) else Normal()

    @property
    def _inefficiency(self) -> Inefficiency:
        return inefficiency_named(self.inefficiency)

    def _given(self, errors: ArrayLike, quantity: Callable[[Conditional], Floats]) -> Floats:
        given_error = self._inefficiency.given_error
        return self._in_blocks(errors, lambda at: quantity(given_error(at)))

    def _in_blocks(self, errors: ArrayLike, quantity: Callable[[Arguments], Floats]) -> Floats:
        scales = self.sigma_v, self.sigma_u
        arrays = np.broadcast_arrays(errors, *scales, self.alpha, self.sign, self.mu, self.shape)
        flat = np.array([each.ravel() for each in arrays], dtype=float)
        values = np.empty(flat.shape[1])
        for start in range(0, len(values), _BLOCK):
            error, sigma_v, sigma_u, alpha, sign, mu, shape = flat[:, start : start + _BLOCK]
            sigma_u = np.maximum(sigma_u, NEGLIGIBLE_RATIO * sigma_v)
            logs = {SIGMA_V: np.log(sigma_v), SIGMA_U: np.log(sigma_u), SHAPE: np.log(shape)}
            x, b, k = sign * error / sigma_v, sign * alpha, sigma_v / sigma_u
            values[start : start + _BLOCK] = quantity(Arguments(x, b, k, sign, logs | {MU: mu}))
        return values.reshape(np.shape(arrays[0]))
