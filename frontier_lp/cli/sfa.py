"""`frontier-lp sfa`."""

from dataclasses import asdict, replace
from typing import Annotated, Literal

from typer import Option

from frontier_lp.cli.lists import listed
from frontier_lp.cli.options import Cost, Files, Time, Translog
from frontier_lp.errors import DataError


def sfa(
    files: Files,
    formula: Annotated[
        str | None, Option(help="Such as 'log(milk) ~ log(land) + log(cows)'.")
    ] = None,
    inputs: Annotated[
        list[str] | None, Option(metavar="A,B", help="In place of a formula: columns to log.")
    ] = None,
    outputs: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="With --inputs: the output, or the cost.")
    ] = None,
    translog: Translog = False,
    cost: Cost = False,
    noise: Annotated[
        str | None,
        Option(metavar="NAME", help="normal or skew-normal. By default the data decide."),
    ] = None,
    inefficiency: Annotated[
        str,
        Option(
            metavar="NAME",
            help="Its distribution: exponential, half-normal, truncated-normal, rayleigh, gamma or "
            "none.",
        ),
    ] = "exponential",
    sigma_v: Annotated[str, Option(help="What the spread of the noise depends on.")] = "~ 1",
    sigma_u: Annotated[str, Option(help="What the spread of inefficiency depends on.")] = "~ 1",
    skew: Annotated[str | None, Option(help="What the skew of the noise depends on.")] = None,
    mu: Annotated[
        str, Option(help="What the mean of truncated-normal inefficiency depends on.")
    ] = "~ 1",
    time: Time = None,
    panel: Annotated[
        Literal["time-invariant", "time-decay", "random-effects"] | None,
        Option(help="What the records of one --id share. By default they are pooled."),
    ] = None,
    negatives: Annotated[
        Literal["complex", "alternative-complex", "drop", "bos-koetter", "constant"] | None,
        Option(help="How to treat negative values and zeros under a log."),
    ] = None,
    penalty: Annotated[bool, Option("--penalty", help="Keep the skew finite.")] = False,
    interior: Annotated[
        bool, Option("--interior", help="Prefer an interior peak to a higher one on a boundary.")
    ] = False,
    response: Annotated[
        Literal["logs", "levels"] | None,
        Option(help="What a response without log() is in. By default its values decide."),
    ] = None,
    robust: Annotated[
        bool, Option("--robust", help="Give sandwich standard errors, clustered by --id.")
    ] = False,
) -> None:
    """Fit a likelihood frontier, which tells inefficiency from noise."""
    import frontier_lp as flp
    from frontier_lp.cli.dataset import open_dataset
    from frontier_lp.cli.delivery import deliver
    from frontier_lp.data.panel import as_panel
    from frontier_lp.parametric.specification import SfaModel
    from frontier_lp.reporting.page import Page
    from frontier_lp.wording.likelihood import estimate_tables, standard_errors

    if not formula and inputs and len(listed(outputs)) == 1:
        formula = flp.log_formula(listed(outputs)[0], listed(inputs), translog=translog)
    elif not formula or inputs or outputs or translog:
        raise DataError("Give either --formula, or --inputs and one column in --outputs.")
    if (panel or time) and not files.id:
        needing = "--panel" if panel else "--time"
        raise DataError(f"{needing} needs --id, with the column that names each record's unit.")
    kind, ids = None if inefficiency == "none" else inefficiency, listed(files.id)
    settings = cost, noise, kind, sigma_v, sigma_u, skew, negatives, penalty, interior, response
    model = SfaModel(formula, *settings, mu, ids or None, time, panel)
    terms = [name for name in model.columns if name not in model.categorical]
    # In a panel, a record that lacks its id belongs to no unit.
    labels = [*sorted(model.categorical), *(ids if panel or time else ())]
    dataset = open_dataset(replace(files, time=time), [], labels, terms)

    data = dataset.select(model.columns).set_axis(model.columns, axis=1)
    names = dataset.names
    units = names.units[dataset.used]
    if names.time:
        units = units.assign(**{names.time: names.frame[names.time]})
        as_panel(units.index, units, units[names.time])  # so that a refusal names the file's rows
    if panel or time or names.repeat:
        data = data.assign(**{str(it): units[it].to_numpy() for it in units if it not in data})
        model = replace(model, unit=names.ids, time=names.time)
    else:
        model = replace(model, unit=None)
    result = flp.sfa(data=data, **asdict(model), progress=True)

    tables = result.estimate_tables(robust=robust)
    errors = standard_errors(robust, result.design.n_entities)
    deliver(
        "sfa",
        dataset,
        replace(Page.of(result), listings=result.listings(robust=robust)),
        result.to_frame(),
        tables,
        settings=asdict(result.model) | {"inefficiency": inefficiency},
        appendix=f"{estimate_tables(tables)}\n\n{errors}",
    )
