"""The outcome of a likelihood-ratio test."""

from dataclasses import dataclass

import pandas as pd

from frontier_lp.parametric.inference.chi_squared import mixture_p_value, plain_p_value
from frontier_lp.results import Result
from frontier_lp.wording import likelihood as wording
from frontier_lp.wording.text import Paragraph


@dataclass(frozen=True, eq=False, repr=False)
class LikelihoodRatio(Result):
    """The result of `lr_test`, and a fit's `inefficiency_test`.

    Attributes
    ----------
    statistic : float
        Twice the gain in (penalised) log-likelihood.
    df : int
        The difference in the number of parameters.
    p_value : float
        From the plain χ² distribution.
    p_mixture : float or None
        From ½ χ²(df − 1) + ½ χ²(df), where σ_u = 0 or σ_w = 0 is tested.
    unidentified, on_boundary, penalised : bool
        Whether further parameters of u vanish under the null, a fit lies on another boundary, or
        the likelihoods are penalised. `caveats` puts these in words.

    Examples
    --------
    >>> import frontier_lp as flp
    >>> sample = flp.simulate_skewed(300, seed=0)
    >>> frontier = flp.sfa(sample.formula, sample.data, noise="normal")
    >>> line = flp.sfa(sample.formula, sample.data, noise="normal", inefficiency=None)
    >>> test = flp.lr_test(line, frontier)
    >>> test.df, round(test.p_mixture / test.p_value, 2)
    (1, 0.5)
    """

    title = "Likelihood-ratio test"

    statistic: float
    df: int
    p_value: float
    p_mixture: float | None
    unidentified: bool
    on_boundary: bool
    penalised: bool

    @classmethod
    def of(cls, gain: float, df: int, *, of_a_scale: bool, **caveats: bool) -> LikelihoodRatio:
        """From the gain in log-likelihood. With `of_a_scale`, a scale is zero under the null."""
        statistic = 2 * max(gain, 0)
        p_mixture = mixture_p_value(statistic, df) if of_a_scale else None
        return cls(statistic, df, plain_p_value(statistic, df), p_mixture, **caveats)

    @property
    def caveats(self) -> tuple[str, ...]:
        """Why the p-values may be only a guide."""
        return wording.ratio_caveats(self.unidentified, self.on_boundary, self.penalised)

    def to_frame(self) -> pd.DataFrame:
        """The test, in one row."""
        names = ("statistic", "df", "p_value", "p_mixture")
        return pd.DataFrame([{name: getattr(self, name) for name in names}])

    def paragraphs(self) -> list[Paragraph]:
        """The test and its caveats."""
        line = wording.ratio(self.statistic, self.df, self.p_value, self.p_mixture)
        return [Paragraph(" ".join([line, *self.caveats]))]
