"""`frontier-lp dea`."""

import re
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

from frontier_lp.cli.options import (
    By,
    Cost,
    Exclude,
    Files,
    Inputs,
    Keep,
    Orientation,
    Outputs,
    Pool,
    Returns,
    Scheduler,
    Seed,
    Solver,
    Time,
    Workers,
    oriented,
)
from frontier_lp.errors import DataError

if TYPE_CHECKING:
    from frontier_lp.cli.dataset import Dataset
    from frontier_lp.envelopment.weight_restrictions import Ratios

_BOUND = r"(\d*\.?\d+(?:[eE][-+]?\d+)?)?"


def dea(
    files: Files,
    inputs: Inputs,
    outputs: Outputs,
    cost: Cost = False,
    orientation: Orientation = None,
    rts: Returns = "vrs",
    time: Time = None,
    pool: Pool = False,
    by: By = None,
    keep: Keep = None,
    exclude: Exclude = None,
    reference: Annotated[
        str | None, Option(metavar="FILE", help="Score against the units of another file.")
    ] = None,
    fixed: Annotated[
        list[str] | None, Option(metavar="A,B", help="Inputs or outputs that a unit cannot change.")
    ] = None,
    ratio: Annotated[
        list[str] | None,
        Option(metavar="A/B=0.5:2", help="Bound A's weight over B's. Repeat it for more pairs."),
    ] = None,
    details: Annotated[
        bool, Option("--details", help="Also write slacks, multipliers and influence.")
    ] = False,
    scale: Annotated[
        bool, Option("--scale", help="Add scale efficiency and each unit's returns to scale.")
    ] = False,
    super_efficiency: Annotated[
        bool, Option("--super-efficiency", help="Add each unit's score against the others.")
    ] = False,
    influence: Annotated[
        bool, Option(help="Add Wilson's δ: how far each unit moves the others' scores.")
    ] = True,
    remove_dominant: Annotated[
        bool,
        Option("--remove-dominant", help="Exclude the units that fail the German outlier tests."),
    ] = False,
    remove_influential: Annotated[
        float | None, Option(metavar="DELTA", help="Score again without δ this large, say 0.01.")
    ] = None,
    remove_super_efficient: Annotated[
        float | None,
        Option(metavar="CUTOFF", help="Score again without super-efficiency over this, say 1.2."),
    ] = None,
    cross_efficiency: Annotated[
        Literal["aggressive", "benevolent"] | None,
        Option(help="Add each unit's mean rating by all the units' weights."),
    ] = None,
    order_m: Annotated[int | None, Option(metavar="M", help="Add order-m scores.")] = None,
    order_alpha: Annotated[
        float | None, Option(metavar="ALPHA", help="Add order-α scores.")
    ] = None,
    data_cloud: Annotated[
        int | None, Option(metavar="K", help="Search the data cloud for up to K outliers.")
    ] = None,
    bootstrap: Annotated[
        int | None, Option(metavar="DRAWS", help="Add bias-corrected scores and 95% intervals.")
    ] = None,
    bootstrap_method: Annotated[
        Literal["smooth", "sw98"],
        Option(help="Draw from a smooth frontier, or from DEA's as Simar and Wilson (1998) do."),
    ] = "smooth",
    seed: Seed = 0,
    solver: Solver = None,
    jobs: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Give every unit a DEA score, peers and a target, with measures of outliers."""
    from dataclasses import replace
    from functools import partial
    from pathlib import Path

    from frontier_lp.cli.dataset import open_sample
    from frontier_lp.cli.dea_tables import Request, across_frontiers, pieces_of
    from frontier_lp.cli.pieces import deliver_pieces, gather
    from frontier_lp.cli.records import open_records
    from frontier_lp.data.sample import as_sample
    from frontier_lp.envelopment.specification import RadialModel

    removals: dict[str, dict[str, float]] = {}
    if remove_influential is not None:
        removals["influential"] = {"threshold": remove_influential}
    if remove_super_efficient is not None:
        removals["super_efficient"] = {"cutoff": remove_super_efficient}
    special, sizes = bool(reference or ratio or fixed), {order_m, order_alpha, bootstrap}
    measured = super_efficiency or cross_efficiency or remove_dominant or removals
    if special and (measured or sizes != {None}):
        raise DataError(
            "The outlier measures, cross-efficiency and the bootstrap take neither --reference, "
            "--ratio nor --fixed. Run them on their own."
        )
    if reference and (by or exclude or (time and not pool)):
        raise DataError(
            "--reference gives every row the same frontier, so it takes neither --by nor "
            "--exclude, and --time only with --pool."
        )
    inputs, outputs, orientation = oriented(inputs, outputs, orientation, cost)
    records = open_records(files, inputs, outputs, by=by, time=time, keep=keep, exclude=exclude)
    records = records.without_small_groups()
    x, y = records.x, records.y
    settings: dict[str, Any] = {"orientation": orientation, "rts": rts}
    plain: dict[str, Any] = {"ratios": _ratios(ratio or [], records.dataset), "solver": solver}
    plain["fixed"] = records.columns(fixed)
    drawn = {"draws": bootstrap, "method": bootstrap_method, "seed": seed}
    running = {"n_jobs": jobs, "scheduler": scheduler, "progress": True}
    request = Request(
        model=dict(settings),
        plain=plain,
        details=details,
        scale=scale,
        influence=influence and not special,
        super_efficiency=super_efficiency,
        dominant=remove_dominant,
        removals=removals,
        cross_efficiency=cross_efficiency,
        order_m=order_m,
        order_alpha=order_alpha,
        data_cloud=data_cloud,
        bootstrap=None if bootstrap is None else drawn | running,
    )
    settings |= {} if bootstrap is None else {"bootstrap method": bootstrap_method, "seed": seed}
    if reference:
        source = replace(files, file=Path(reference), sheet=None)
        known, known_x, known_y = open_sample(source, inputs, outputs)
        plain["reference"] = (
            known_x.set_axis(x.columns, axis=1),
            known_y.set_axis(y.columns, axis=1),
        )
        settings["SHA-256 of the reference"] = known.table.checksum

    parts, remarks = records.frontiers(pool)
    largest = max(parts, key=lambda part: len(part.rows))
    request.require_within_limits(as_sample(*records.sides(largest)))
    work = partial(pieces_of, records=records, request=request)
    pieces = gather(records, parts, work, progress=bootstrap is None)
    deliver_pieces(
        "dea",
        records,
        pieces,
        settings,
        remarks=[*(across_frontiers(request, pieces) if len(parts) > 1 else []), *remarks],
        overview=f"DEA ({RadialModel(orientation, rts)})",
        also_read=[Path(reference)] if reference else [],
    )


def _ratios(texts: list[str], dataset: Dataset) -> Ratios:
    ratios = {}
    for text in texts:
        match = re.fullmatch(f"(.+/.+)={_BOUND}:{_BOUND}", text)
        if match is None:
            raise DataError(f"Cannot read --ratio {text}. Write it like labour/land=0.5:2.")
        lowest, highest = (float(bound) if bound else None for bound in match.group(2, 3))
        ratios[_pair(match[1], dataset)] = lowest, highest
    return ratios


def _pair(text: str, dataset: Dataset) -> tuple[str, str]:
    """The two columns of A/B. A name may hold slashes, so each slash is tried as the divider."""
    pairs, refusals = [], []
    for slash in re.finditer("/", text):
        top, bottom = text[: slash.start()], text[slash.end() :]
        try:
            pairs.append((dataset.table.name(top), dataset.table.name(bottom)))
        except DataError as error:
            refusals.append(error)
    if not pairs:
        raise refusals[len(refusals) // 2]
    pairs = [pair for pair in pairs if set(pair) <= set(dataset.columns)] or pairs[:1]
    if len(pairs) > 1:
        readings = ", or ".join(f"'{top}' over '{bottom}'" for top, bottom in pairs)
        raise DataError(f"--ratio {text} could mean {readings}. Rename one of those columns.")
    return pairs[0]
