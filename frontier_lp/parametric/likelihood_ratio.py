"""The likelihood-ratio test of one fit against a larger one."""

import numpy as np

from frontier_lp.arrays import Floats
from frontier_lp.errors import DataError
from frontier_lp.options import checked
from frontier_lp.parametric.distributions.predictors import ALPHA, OF_INEFFICIENCY, SIGMA_U, SIGMA_W
from frontier_lp.parametric.inference.ratio_test import LikelihoodRatio
from frontier_lp.parametric.result import SfaResult
from frontier_lp.wording.text import option

_ROUNDING = 1e-6  # in log-likelihood: less would refuse equal fits, more would hide a lower one


@checked
def lr_test(first: SfaResult, second: SfaResult) -> LikelihoodRatio:
    """Test the smaller of two nested likelihood frontiers against the larger.

    Parameters
    ----------
    first, second : SfaResult
        Fits to the same data, in either order.

    Returns
    -------
    LikelihoodRatio
        The statistic, its degrees of freedom and its p-values.

    References
    ----------
    Self and Liang (1987), "Asymptotic properties of maximum likelihood estimators and likelihood
    ratio tests under nonstandard conditions", Journal of the American Statistical Association 82,
    605-610.

    Examples
    --------
    >>> import frontier_lp as flp
    >>> sample = flp.simulate_skewed(1000, alpha=4, sigma_v=0.5, seed=0)
    >>> normal = flp.sfa(sample.formula, sample.data, noise="normal")
    >>> skewed = flp.sfa(sample.formula, sample.data, noise="skew-normal")
    >>> flp.lr_test(normal, skewed)
    Likelihood ratio 21.790 on 1 df: p = 3.04e-06 (plain χ²).
    """
    if not (isinstance(first, SfaResult) and isinstance(second, SfaResult)):
        raise DataError("lr_test takes two results of sfa.")
    small, large = sorted((first, second), key=lambda fit: len(fit.params))
    _require_nested(small, large)
    gain = large.penalised_loglik - small.penalised_loglik
    if gain < -_ROUNDING:
        raise DataError(
            f"The larger model's log-likelihood is {-gain:.3g} below the smaller one's, so it is "
            "not at its highest maximum and the test does not apply. Check both fits' status, and "
            f"fit them without {option('interior', True)}."
        )
    added = large.design.matrices.keys() - small.design.matrices.keys()
    return LikelihoodRatio.of(
        gain,
        len(large.params) - len(small.params),
        of_a_scale=bool(added & {SIGMA_U, SIGMA_W}),
        unidentified=SIGMA_U in added and sum(map(large.design.layout.size, OF_INEFFICIENCY)) > 1,
        on_boundary=bool(set(small.boundaries + large.boundaries) - {"sigma_u = 0", "sigma_w = 0"}),
        penalised=large.model.penalty and ALPHA in large.design.matrices,
    )


def _require_nested(small: SfaResult, large: SfaResult) -> None:
    inner, outer = small.design, large.design
    same_rows = np.array_equal(inner.used, outer.used)
    if not (same_rows and np.allclose(inner.y, outer.y, rtol=1e-10, atol=1e-12)):
        raise DataError("The fits differ in their rows or response. Fit both to the same data.")
    chosen = any(fit.noise_choice and not fit.noise_choice.skewed for fit in (small, large))
    narrow_u, wide_u = (fit.model.distributions[1] for fit in (small, large))
    same_inefficiency = narrow_u is None or (
        wide_u is not None
        and narrow_u in (wide_u, wide_u.special_case)
        and small.model.shares_u == large.model.shares_u
        and np.array_equal(inner.sign, outer.sign)
    )
    codes = [each.units.codes for each in (inner, outer) if each.units]
    if small.model.panel and not np.array_equal(codes[0], codes[-1]):
        raise DataError("The fits group the rows into different units. Give both the same unit.")
    same_penalty = ALPHA not in inner.matrices or small.model.penalty == large.model.penalty
    within = all(
        predictor in outer.matrices
        and _spans(outer.matrices[predictor].values[outer.used], narrow.values[inner.used])
        for predictor, narrow in inner.matrices.items()
    )
    if not (
        len(small.params) < len(large.params) and same_inefficiency and same_penalty and within
    ):
        advice = f" A fit chose normal noise: name {option('noise')} in both." * chosen
        raise DataError(
            "Neither model is a special case of the other, so the likelihood-ratio test does not "
            f"apply. Compare their aic or bic.{advice}"
        )


def _spans(wide: Floats, narrow: Floats) -> bool:
    basis = np.linalg.qr(wide).Q
    outside = np.linalg.norm(narrow - basis @ (basis.T @ narrow), axis=0)
    return bool((outside <= 1e-7 * np.linalg.norm(narrow, axis=0)).all())
