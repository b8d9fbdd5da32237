"""`frontier-lp second-stage`."""

from typing import Annotated, Any

from typer import Option

from frontier_lp.cli.options import (
    By,
    Cost,
    Exclude,
    Files,
    Inputs,
    Orientation,
    Outputs,
    Pool,
    Returns,
    Scheduler,
    Seed,
    Time,
    Workers,
    oriented,
)


def second_stage(
    files: Files,
    inputs: Inputs,
    outputs: Outputs,
    formula: Annotated[str, Option(help="The environment, such as '~ log(density) + C(region)'.")],
    cost: Cost = False,
    orientation: Orientation = None,
    rts: Returns = "vrs",
    algorithm: Annotated[
        int, Option(min=1, max=2, help="Simar and Wilson's. 2 first corrects DEA's bias.")
    ] = 2,
    log: Annotated[
        bool, Option("--log", help="Explain the log of the distance: for scores with a long tail.")
    ] = False,
    time: Time = None,
    pool: Pool = False,
    by: By = None,
    exclude: Exclude = None,
    draws: Annotated[int, Option(help="The pseudo-samples behind the intervals.")] = 2000,
    bias_draws: Annotated[int, Option(help="Those behind algorithm 2's correction.")] = 100,
    seed: Seed = 0,
    jobs: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Explain DEA's scores by the environment, and adjust them for it."""
    import frontier_lp as flp
    from frontier_lp.cli.pieces import Piece, deliver_pieces, gather
    from frontier_lp.cli.records import Part, open_records
    from frontier_lp.formulas.parsing import parse_determinants

    inputs, outputs, orientation = oriented(inputs, outputs, orientation, cost)
    expression = parse_determinants("formula", formula)
    columns, categories = expression.columns, sorted(expression.categorical)
    records = open_records(
        files,
        inputs,
        outputs,
        by=by,
        time=time,
        exclude=exclude,
        terms=[name for name in columns if name not in categories],
        categories=categories,
    ).without_small_groups()
    data = records.dataset.select(columns).set_axis(columns, axis=1)
    settings: dict[str, Any] = {"formula": formula, "orientation": orientation, "rts": rts}
    settings |= {"algorithm": algorithm, "log": log, "pool": pool}
    settings |= {"draws": draws, "bias_draws": bias_draws, "seed": seed}

    def work(group: Part) -> list[Piece]:
        x, y = records.sides(group)
        result = flp.second_stage(
            x,
            y,
            data=data.iloc[group.rows],
            **records.history(group.rows),
            **settings,
            exclude=records.labels(records.excluded, group.rows),
            n_jobs=jobs,
            scheduler=scheduler,
            progress=True,
        )
        return [Piece.of(group, result)]

    deliver_pieces("second_stage", records, gather(records, records.groups(), work), settings)
