"""`frontier-lp screen`."""

from typing import Annotated, Any, Literal

from typer import Option

from frontier_lp.cli.options import Cost, Files, Inputs, Jobs, Outputs, Scheduler, Solver, listed
from frontier_lp.errors import DataError


def screen(
    files: Files,
    inputs: Inputs,
    outputs: Outputs,
    cost: Cost = False,
    by: Annotated[
        str | None, Option(metavar="COLUMN", help="Screen each year or group on its own.")
    ] = None,
    keep: Annotated[
        list[str] | None,
        Option(metavar="A,B", help="Units that you have checked: the frontier covers them."),
    ] = None,
    exclude: Annotated[
        list[str] | None,
        Option(metavar="A,B", help="Units to score, but not to shape the frontier."),
    ] = None,
    rule: Annotated[
        Literal["adaptive", "paper"], Option(help="How τ is chosen; 'paper' is as published.")
    ] = "adaptive",
    rts: Annotated[Literal["vrs", "crs"], Option(help="Variable or constant returns.")] = "vrs",
    taus: Annotated[
        list[str] | None,
        Option(metavar="0.8,0.9", help="The τ to try. Default: from 0.7 in steps of 0.005."),
    ] = None,
    solver: Solver = None,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
) -> None:
    """Find the records that distort the frontier, and score every unit."""
    import frontier_lp as flp
    from frontier_lp.cli.dataset import open_sample

    dataset, x, y = open_sample(files, inputs, outputs, [by] if by else [])
    settings: dict[str, Any] = {"cost": cost, "rule": rule, "rts": rts}
    settings |= {"solver": solver} if solver else {}
    settings |= {"taus": _numbers(listed(taus))} if taus else {}
    checked: dict[str, Any] = {
        name: dataset.units_called(units, f"--{name}").intersection(x.index)
        for name, units in (("keep", keep), ("exclude", exclude))
    }
    result: flp.ScreenResult | flp.GroupedScreening
    if by:
        groups = dataset.select([by]).iloc[:, 0]
        result = flp.screen_groups(
            x, y, groups, **settings, **checked, n_jobs=jobs, scheduler=scheduler, progress=True
        )
    else:
        result = flp.screen(x, y, **settings, **checked, progress=True)

    from frontier_lp.cli.delivery import deliver
    from frontier_lp.reporting.contents import groups_page, screening_page

    units = result.to_frame().assign(note=result.notes.to_numpy())
    wanted = ~x.index.isin(checked["exclude"])
    subsets = {
        "without_gross": wanted & ~result.gross.to_numpy(),
        "within_frontier": wanted & ~result.outliers.to_numpy(),
    }
    page = (
        groups_page(result) if isinstance(result, flp.GroupedScreening) else screening_page(result)
    )
    deliver("screen", dataset, page, units, result.tables(), settings=settings, subsets=subsets)


def _numbers(texts: list[str]) -> list[float]:
    try:
        return [float(text) for text in texts]
    except ValueError as error:
        raise DataError("--taus takes numbers with decimal points, as in 0.8,0.9,1.") from error
