"""`frontier-lp sbm`, `additive`, `directional` and `prices`."""

from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

from frontier_lp.cli.options import (
    Bad,
    By,
    Exclude,
    Files,
    Inputs,
    Outputs,
    Pool,
    Returns,
    Solver,
    Time,
    with_bad,
)
from frontier_lp.errors import DataError

if TYPE_CHECKING:
    from frontier_lp.cli.per_column import PerColumn
    from frontier_lp.cli.records import Records

_Side = Annotated[
    Literal["output", "input"] | None, Option(help="The side that moves. By default both do.")
]
_ConvexReturns = Annotated[
    Literal["vrs", "crs", "nirs", "ndrs"], Option(help="The returns to scale.")
]


def sbm(
    files: Files,
    inputs: Inputs,
    outputs: Outputs,
    bad: Bad = None,
    orientation: _Side = None,
    rts: _ConvexReturns = "vrs",
    super_efficiency: Annotated[
        bool, Option("--super-efficiency", help="Add each unit's score against the others.")
    ] = False,
    time: Time = None,
    pool: Pool = False,
    by: By = None,
    exclude: Exclude = None,
    solver: Solver = None,
) -> None:
    """Score every unit by all its slacks, with Tone's measure."""
    import frontier_lp as flp
    from frontier_lp.cli.records import open_records

    records = open_records(files, inputs, with_bad(outputs, bad), by=by, time=time, exclude=exclude)
    settings = {"orientation": orientation, "rts": rts, "bad": records.columns(bad)}
    _score(flp.sbm, "sbm", records, pool, solver, settings, super_efficiency=super_efficiency)


def additive(
    files: Files,
    inputs: Inputs,
    outputs: Outputs,
    weights: Annotated[
        str,
        Option(
            metavar="NAME|A=1,B=2",
            help="On the slacks: range, proportional, unit, or a number or column for each.",
        ),
    ] = "range",
    rts: _ConvexReturns = "vrs",
    time: Time = None,
    pool: Pool = False,
    by: By = None,
    exclude: Exclude = None,
    solver: Solver = None,
) -> None:
    """Score every unit by the weighted sum of its slacks."""
    import frontier_lp as flp
    from frontier_lp.cli.per_column import PerColumn
    from frontier_lp.cli.records import open_records

    given = PerColumn.of("--weights", weights, ["range", "proportional", "unit"])
    records = open_records(
        files, inputs, outputs, by=by, time=time, exclude=exclude, terms=given.columns
    )
    settings = {"weights": weights, "rts": rts}
    _score(flp.additive, "additive", records, pool, solver, settings, weights=given)


def directional(
    files: Files,
    inputs: Inputs,
    outputs: Outputs,
    bad: Bad = None,
    direction: Annotated[
        str,
        Option(
            metavar="NAME|A=1,B=2",
            help="The step: proportional, mean, range (which takes negative data), or a number "
            "or column for each column that moves.",
        ),
    ] = "proportional",
    orientation: _Side = None,
    rts: Returns = "vrs",
    abatement: Annotated[
        bool, Option(help="With --bad: a peer may scale its outputs down, as Kuosmanen has it.")
    ] = True,
    time: Time = None,
    pool: Pool = False,
    by: By = None,
    exclude: Exclude = None,
    solver: Solver = None,
) -> None:
    """Score every unit by its steps to the frontier in a chosen direction."""
    import frontier_lp as flp
    from frontier_lp.cli.per_column import PerColumn
    from frontier_lp.cli.records import open_records

    given = PerColumn.of("--direction", direction, ["proportional", "range", "mean"])
    records = open_records(
        files,
        inputs,
        with_bad(outputs, bad),
        by=by,
        time=time,
        exclude=exclude,
        terms=given.columns,
    )
    settings: dict[str, object] = {"direction": direction, "orientation": orientation, "rts": rts}
    settings |= {"bad": records.columns(bad), "abatement": abatement} if bad else {}
    _score(flp.directional, "directional", records, pool, solver, settings, direction=given)


def prices(
    files: Files,
    inputs: Inputs,
    outputs: Outputs,
    input_prices: Annotated[
        str | None,
        Option(metavar="A,B", help="A column or a number for each input: gives cost efficiency."),
    ] = None,
    output_prices: Annotated[
        str | None,
        Option(metavar="A,B", help="The same for outputs: gives revenue, or with both profit."),
    ] = None,
    rts: _ConvexReturns = "vrs",
    time: Time = None,
    pool: Pool = False,
    by: By = None,
    exclude: Exclude = None,
    solver: Solver = None,
) -> None:
    """Measure cost, revenue or profit efficiency, and find each unit's best mix."""
    import frontier_lp as flp
    from frontier_lp.cli.per_column import PerColumn
    from frontier_lp.cli.records import open_records

    paid = PerColumn.of("--input-prices", input_prices, side="x")
    earned = PerColumn.of("--output-prices", output_prices, side="y")
    if not (paid.items or earned.items):
        raise DataError(
            "Give --input-prices for cost, --output-prices for revenue, or both for profit."
        )
    if paid.items and earned.items and rts != "vrs":
        raise DataError("Profit efficiency needs variable returns. Leave out --rts.")
    terms = [*paid.columns, *earned.columns]
    records = open_records(files, inputs, outputs, by=by, time=time, exclude=exclude, terms=terms)
    run = "prices", records, pool, solver, {"rts": rts}
    if not earned.items:
        _score(flp.cost_efficiency, *run, money="cost", prices=paid)
    elif not paid.items:
        _score(flp.revenue_efficiency, *run, money="revenue", prices=earned)
    else:
        _score(flp.profit_efficiency, *run, money="profit", input_prices=paid, output_prices=earned)


def _score(
    model: Callable[..., Any],
    command: str,
    records: Records,
    pool: bool,
    solver: str | None,
    settings: Mapping[str, object],
    *,
    super_efficiency: bool = False,
    money: str | None = None,
    **per_column: PerColumn,
) -> None:
    """Run the `model` on each frontier's rows, and on its excluded rows against those.

    `money` is what a model at prices adds up.
    """
    import pandas as pd

    from frontier_lp.cli.pieces import Piece, deliver_pieces, gather, scored_piece
    from frontier_lp.cli.records import Part
    from frontier_lp.wording.envelopment import money_lines
    from frontier_lp.wording.text import Paragraph

    records, methods = records.without_small_groups(), list[str]()
    tables = {name: given.table(records) for name, given in per_column.items() if given.items}
    parts, remarks = records.frontiers(pool)

    def fit(part: Part, **others: object) -> Any:
        given = {name: table.iloc[part.rows] for name, table in tables.items()}
        return model(*records.sides(part), **{**settings, **given}, **others, solver=solver)

    def work(part: Part) -> Iterator[Piece]:
        shaping, others = part.split(records.excluded)
        result = fit(shaping)
        methods.append(result.method)
        piece = scored_piece(shaping, result, excluded=False)
        if super_efficiency:
            alone = fit(shaping, super_efficiency=True)
            piece.units["super_efficiency"] = alone.efficiency
            piece.units["super_efficiency_status"] = alone.status
        yield piece
        if len(others.rows):
            result = fit(others, reference=records.sides(shaping))
            yield scored_piece(others, result, excluded=True)

    pieces = gather(records, parts, work, progress=True)
    if money and len(parts) > 1:
        units = pd.concat([piece.units for piece in pieces if piece.page is not None])
        figures = units[["technical", "allocative", "observed", "optimum"]].to_numpy().T
        if lines := money_lines(money, *figures):
            remarks = [Paragraph(" ".join(lines)), *remarks]
    deliver_pieces(command, records, pieces, settings, remarks=remarks, overview=methods[0])
