"""`sfa`: fit a likelihood frontier."""

from collections.abc import Sequence
from dataclasses import replace

from frontier_lp.formulas.encoding import FormulaData
from frontier_lp.formulas.negatives import Negatives
from frontier_lp.options import checked
from frontier_lp.parametric.distributions.predictors import OF_INEFFICIENCY
from frontier_lp.parametric.inference.estimates import estimate
from frontier_lp.parametric.inference.identification import halves_can_swap
from frontier_lp.parametric.inference.noise_choice import choose_noise
from frontier_lp.parametric.likelihood.design import build_design
from frontier_lp.parametric.likelihood.response import read_response
from frontier_lp.parametric.likelihood.standardise import standardise
from frontier_lp.parametric.optimise.multistart import Multistart, nested_first, refined
from frontier_lp.parametric.result import SfaResult
from frontier_lp.parametric.skewness import skewness_test
from frontier_lp.parametric.specification import PanelModel, Response, SfaModel
from frontier_lp.progress import tracked


@checked
def sfa(
    formula: str,
    data: FormulaData,
    *,
    cost: bool = False,
    noise: str | None = None,
    inefficiency: str | None = "exponential",
    sigma_v: str = "~ 1",
    sigma_u: str = "~ 1",
    skew: str | None = None,
    negatives: Negatives | None = None,
    penalty: bool = False,
    interior: bool = False,
    response: Response | None = None,
    mu: str = "~ 1",
    unit: str | Sequence[str] | None = None,
    time: str | None = None,
    panel: PanelModel | None = None,
    progress: bool = False,
) -> SfaResult:
    """Fit y = x'β + v − u by maximum likelihood, where v is noise and u ≥ 0 is inefficiency.

    Parameters
    ----------
    formula : str
        Such as "log(milk) ~ log(land) + log(cows)" or "log(milk) ~ translog(land, cows)".
    data : DataFrame or dict
        A pandas, Polars or other table, or a dict of columns, with a row for each unit, or
        for each unit and period.
    cost : bool, default False
        Fit y = x'β + v + u, in which inefficiency raises the response.
    noise : {"skew-normal", "normal"}, optional
        The distribution of v, whose mean is zero. By default it is skew-normal where the data
        support that, and otherwise normal. `skew`, `penalty` and `inefficiency=None` imply
        skew-normal noise. Otherwise a `panel` model, or any inefficiency but the exponential,
        implies normal noise.
    inefficiency : str or None, default "exponential"
        The distribution of u: "exponential", "half-normal", "truncated-normal", "rayleigh" or
        "gamma". None gives a regression without it.
    sigma_v, sigma_u : str, default "~ 1"
        The determinants of ln σ_v² and of ln σ_u², such as "~ log(size)".
    skew : str, optional
        The determinants of α, the shape of skew-normal noise.
    negatives : {"complex", "alternative-complex", "drop", "bos-koetter", "constant"}, optional
        How to treat negative values and zeros under a log. Without it they are an error.
    penalty : bool, default False
        Subtract Azzalini and Arellano-Valle's penalty on |α|, which keeps α finite.
    interior : bool, default False
        Prefer a maximum with some noise on both sides to a higher one at σ_v = 0 or |α| = ∞.
        The fit may then lie below that of a nested model.
    response : {"logs", "levels"}, optional
        What a response without log() in the formula is in. In logs efficiency is exp(−u). In levels
        it is (fitted − u)/fitted, or for a cost fitted/(fitted + u). By default it is in levels if
        its values cannot be logs, and otherwise in logs.
    mu : str, default "~ 1"
        The determinants of μ, the mean of truncated-normal inefficiency before truncation.
    unit : str or list of str, optional
        The columns, or levels of the index, that name each row's unit. Robust standard errors are
        then clustered by unit. With `time` alone, the index names the units.
    time : str, optional
        The column of each row's period. Only "time-decay" needs it.
    panel : {"time-invariant", "time-decay", "random-effects"}, optional
        What a unit's rows share: one u; one u, times exp(−η(t − T)); or a normal shift of the
        frontier, with u drawn afresh each period. By default they are pooled, and share nothing.
    progress : bool, default False
        Show a progress bar.

    Returns
    -------
    SfaResult
        Each unit's `efficiency`, the `params`, and a `status` to read before either.

    References
    ----------
    Aigner, Lovell and Schmidt (1977), "Formulation and estimation of stochastic frontier
    production function models", Journal of Econometrics 6, 21-37.

    Meeusen and van den Broeck (1977), "Efficiency estimation from Cobb-Douglas production
    functions with composed error", International Economic Review 18, 435-444.

    Battese and Coelli (1992), "Frontier production functions, technical efficiency and panel data:
    with application to paddy farmers in India", Journal of Productivity Analysis 3, 153-169.

    Battese and Coelli (1995), "A model for technical inefficiency effects in a stochastic frontier
    production function for panel data", Empirical Economics 20, 325-332.

    Greene (2005), "Reconsidering heterogeneity in panel data estimators of the stochastic frontier
    model", Journal of Econometrics 126, 269-303.

    Badunenko and Henderson (2024), "Production analysis with asymmetric noise", Journal of
    Productivity Analysis 61, 1-18.

    Azzalini and Arellano-Valle (2013), "Maximum penalized likelihood estimation for skew-normal
    and skew-t distributions", Journal of Statistical Planning and Inference 143, 419-433.

    Examples
    --------
    >>> import frontier_lp as flp
    >>> farms = flp.simulate_skewed(300, seed=0).data
    >>> fit = flp.sfa("log(y) ~ log(x1)", farms, noise="normal")
    >>> fit.status
    'converged'
    >>> fit.params.round(2)
    Intercept              0.99
    log(x1)                0.84
    ln_var_v[Intercept]   -2.51
    ln_var_u[Intercept]   -3.14
    Name: estimate, dtype: float64
    """
    model = SfaModel(
        formula,
        cost,
        noise,
        inefficiency,
        sigma_v,
        sigma_u,
        skew,
        negatives,
        penalty,
        interior,
        response,
        mu,
        unit,
        time,
        panel,
    )
    design = build_design(model, data)
    standardised = standardise(design)
    response, evidence = read_response(design, standardised.residual_scale)

    search, likelihood = Multistart(interior=interior), standardised.likelihood
    models = list(nested_first(likelihood))
    for each in tracked(models, len(models), "Fitting nested models", progress):
        search.solve(each)
    if model.chooses_noise:
        solution, choice = choose_noise(search, likelihood)
        noise = solution.likelihood.noise.name
    else:
        solution, choice, noise = search.solve(likelihood), None, likelihood.noise.name
    design = design.narrowed(replace(model.with_noise(noise), response=response))
    efficient = search.solve(likelihood.restricted(design.layout.without(*OF_INEFFICIENCY)))
    estimates = estimate(standardised.restricted(design.layout), refined(solution), efficient)
    skewness = skewness_test(likelihood.sample, cost, within=panel == "random-effects")
    identified = not halves_can_swap(search, likelihood)
    return SfaResult(design, estimates, skewness, search.starts_tried, choice, evidence, identified)
