"""`frontier-lp reproduce`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

import frontier_lp as flp
from frontier_lp.cli.options import Jobs, Scheduler
from frontier_lp.cli.terminal import show


def reproduce(
    paper: Annotated[
        Literal["outliers", "asymmetric-noise", "negative-logs", "all"],
        Argument(help="The paper to reproduce."),
    ],
    out: Annotated[
        Path, Option(metavar="FOLDER", help="Where to write. An interrupted run resumes there.")
    ] = Path("reproduction"),
    data: Annotated[
        Path | None,
        Option(
            metavar="FOLDER",
            help="Holds banks07.csv, nber_ces_textiles.csv and pigdata.csv. "
            "Simulated data stand in for any that is absent.",
        ),
    ] = None,
    draws: Annotated[
        int | None,
        Option(help="Samples in each cell. Default: 20 for outliers, 200 for asymmetric-noise."),
    ] = None,
    repetitions: Annotated[
        int, Option(help="Samples in each cell for negative-logs. The paper took 500000.")
    ] = 20_000,
    seed: Annotated[int, Option(help="Fixes every random draw.")] = 0,
    jobs: Jobs = -1,
    scheduler: Scheduler = None,
) -> None:
    """Redraw a paper's figures and tables, and run its simulations."""
    result = flp.reproduce(
        paper, out, data=data, draws=draws, repetitions=repetitions, seed=seed, n_jobs=jobs,
        scheduler=scheduler, progress=True,
    )  # fmt: skip
    show(result.summary())
