"""The options that several commands share. `--help` loads this, so it imports nothing heavy."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial, wraps
from pathlib import Path
from typing import Annotated, Any, Literal, get_origin

from typer import Argument, Option

from frontier_lp.cli.lists import listed
from frontier_lp.cli.plotter import Plotter, second_process
from frontier_lp.cli.unusable import Attempts
from frontier_lp.errors import DataError
from frontier_lp.files.run_folder import require_room

# Typer cannot see through a `type` statement.
Inputs = Annotated[
    list[str],
    Option(metavar="A,B", help="The input columns; with --cost, what drives the cost."),
]
Outputs = Annotated[
    list[str], Option(metavar="A,B", help="The output columns; with --cost, the cost.")
]
Cost = Annotated[bool, Option("--cost", help="Fit a cost frontier.")]
Time = Annotated[
    str | None, Option(metavar="COLUMN", help="The year or date of each of a unit's records.")
]
Pool = Annotated[
    bool, Option("--pool", help="With --time: one frontier for all periods, not one for each.")
]
By = Annotated[
    str | None, Option(metavar="COLUMN", help="Give each region or other group its own frontier.")
]
Keep = Annotated[
    list[str] | None,
    Option(metavar="A,B@2021", help="Units or records that proved right: cover them."),
]
Exclude = Annotated[
    list[str] | None,
    Option(metavar="A,B@2021", help="Units or records that must not shape the frontier."),
]
Orientation = Annotated[
    Literal["output", "input"] | None,
    Option(help="Raise outputs, which is the default without --cost, or cut inputs."),
]
Returns = Annotated[
    Literal["vrs", "crs", "nirs", "ndrs", "fdh"], Option(help="The returns to scale.")
]
Bad = Annotated[
    list[str] | None, Option(metavar="A,B", help="Undesirable outputs, such as emissions.")
]
Seed = Annotated[int, Option(min=0, help="The seed of the random draws.")]
Translog = Annotated[bool, Option("--translog", help="Fit a translog in place of a Cobb-Douglas.")]
Solver = Annotated[
    str | None, Option(metavar="NAME", help="A cvxpy solver to use in place of the fast path.")
]
Jobs = Annotated[int, Option(help="Workers for repeated work; -1 for one on each core.")]
Workers = Annotated[
    int | None, Option(help="Workers for repeated work. Default: one on each core, if it is large.")
]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="A Dask scheduler to do the repeated work on.")
]


@dataclass(frozen=True)
class Files:
    """What a command reads, and what it writes. Each annotated field is an option."""

    file: Annotated[Path, Argument(help="A text, Excel or Stata file, with a row for each unit.")]
    id: Annotated[
        list[str] | None,
        Option(metavar="A,B", help="The columns that name the units. Default: row numbers."),
    ] = None
    out: Annotated[
        Path | None,
        Option(metavar="FOLDER", help="Where to write. Default: a name such as farms_screen."),
    ] = None
    drop_missing: Annotated[
        bool, Option("--drop-missing", help="Leave out rows with missing cells, and mark them.")
    ] = False
    drop_unusable: Annotated[
        bool,
        Option(
            "--drop-unusable",
            help="Leave out and mark every row that the model cannot take: one with a missing "
            "cell, text for a number, or a zero or negative value where that is refused.",
        ),
    ] = False
    all_rows: Annotated[
        bool, Option("--all-rows", help="Score even rows that are sums or averages of others.")
    ] = False
    sheet: Annotated[str | None, Option(metavar="NAME", help="The sheet of a workbook.")] = None
    decimal: Annotated[
        Literal[".", ","] | None, Option(help="The decimal mark, if the file does not show it.")
    ] = None
    encoding: Annotated[
        str | None, Option(metavar="NAME", help="A text file's encoding, if it is misjudged.")
    ] = None
    excel: Annotated[bool, Option("--excel", help="Also write results.xlsx.")] = False
    json: Annotated[bool, Option("--json", help="Also write results.json.")] = False
    attempts: Attempts = field(default_factory=Attempts)
    plotter: Plotter = field(default_factory=Plotter)
    # Set by the commands that have these options.
    time: str | None = None
    exclude: list[str] | None = None

    def folder(self, command: str) -> Path:
        return self.out or Path(f"{self.file.stem}_{command}")


def with_files(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the options of `Files` in place of the command's first parameter, and obey them.

    The folder is checked before the command runs, and unusable rows are left out on request.
    """
    fields = inspect.signature(Files).parameters
    shared = {name: it for name, it in fields.items() if get_origin(it.annotation) is Annotated}
    _, *own = inspect.signature(command).parameters.values()

    @wraps(command)
    def expanded(**options: Any) -> None:
        files = Files(**{name: options.pop(name) for name in shared})
        names = ["units.csv", "report.html"]
        names += ["results.xlsx"] * files.excel + ["results.json"] * files.json
        require_room(files.folder(command.__name__), names, [files.file])
        with second_process() as plotter:
            run = partial(command, replace(files, plotter=plotter), **options)
            files.attempts.run(run, drop=files.drop_unusable)

    parameters = [each.replace(kind=each.KEYWORD_ONLY) for each in [*own, *shared.values()]]
    expanded.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    expanded.__annotations__ = {each.name: each.annotation for each in parameters}
    return expanded


def oriented(
    inputs: list[str], outputs: list[str], orientation: Orientation, cost: bool
) -> tuple[list[str], list[str], Literal["output", "input"]]:
    """DEA's inputs, outputs and orientation. A cost is the input to cut, for its drivers."""
    if not cost:
        return inputs, outputs, orientation or "output"
    if orientation == "output":
        raise DataError("--cost cuts the cost, so it takes no --orientation output. Leave one out.")
    return outputs, inputs, "input"


def with_bad(outputs: list[str], bad: list[str] | None) -> list[str]:
    """The outputs, with any undesirable ones that they do not already name."""
    named = {name.casefold() for name in listed(outputs)}
    others = (name.replace('"', '""') for name in listed(bad) if name.casefold() not in named)
    return [*outputs, *(f'"{name}"' for name in others)]
