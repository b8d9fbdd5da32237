"""What a reproduction is run with, and how a study repeats its draws."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any
from zlib import crc32

import pandas as pd

from frontier_lp.runner import Runner
from frontier_lp.studies.bounds import require_at_least
from frontier_lp.studies.simulate import Seed

type Cell = Mapping[str, Any]
type Records = list[dict[str, Any]]
type Trial = Callable[[Cell, Seed], Records]

_DRAWS_A_TASK = 5


@dataclass(frozen=True, eq=False)
class Plan:
    """`draws=None` leaves each study its own number. `data` holds the real data sets at hand."""

    draws: int | None = None
    repetitions: int = 20_000
    seed: int = 0
    runner: Runner = field(default_factory=Runner)
    data: Mapping[str, pd.DataFrame] = field(default_factory=dict)

    def __post_init__(self) -> None:
        require_at_least(0, seed=self.seed)
        require_at_least(2, repetitions=self.repetitions)
        if self.draws is not None:
            require_at_least(2, draws=self.draws)

    def stream(self, study: str, *position: int) -> tuple[int, ...]:
        """A seed that depends on the draw's place in its study, and not on who computes it."""
        return (self.seed, crc32(study.encode()), *position)

    def repeat(self, study: str, trial: Trial, cells: Sequence[Cell], draws: int) -> pd.DataFrame:
        """The records of `draws` trials in each cell, marked with their `cell` and `draw`."""
        tasks = [
            (number, cell, range(first, min(first + _DRAWS_A_TASK, draws)))
            for number, cell in enumerate(cells)
            for first in range(0, draws, _DRAWS_A_TASK)
        ]
        blocks = self.runner.map(partial(_block, trial, self.stream(study)), tasks, study)
        return pd.DataFrame([record for block in blocks for record in block])


def _block(trial: Trial, stream: tuple[int, ...], task: tuple[int, Cell, range]) -> Records:
    number, cell, draws = task
    return [
        {"cell": number, "draw": draw, **record}
        for draw in draws
        for record in trial(cell, (*stream, number, draw))
    ]
