"""The one runner for repeated work: Monte Carlo cells, bootstrap draws and groups of a file."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from frontier_lp.errors import DataError, FrontierError
from frontier_lp.progress import tracked

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")


@dataclass(frozen=True)
class Runner:
    """How to run tasks: on `n_jobs` local workers (-1: all cores), or on a Dask `scheduler`.

    With a `checkpoints` folder, each outcome is saved as it arrives and never computed again.
    Tasks carry their own seeds, so no choice here changes a result.
    """

    n_jobs: int = 1
    scheduler: str | None = None
    checkpoints: Path | None = None
    progress: bool = False

    def __post_init__(self) -> None:
        if self.n_jobs == 0:
            raise DataError("The number of jobs cannot be zero. Use -1 for one on each core.")

    def map(
        self,
        function: Callable[[Task], Outcome],
        tasks: Sequence[Task],
        description: str,
        *,
        threads: bool = False,
    ) -> list[Outcome]:
        """The outcome of each task, in order. `threads` suits work that releases the GIL."""
        if self.n_jobs == 1 and self.scheduler is None and self.checkpoints is None:
            return list(tracked(map(function, tasks), len(tasks), description, self.progress))
        import joblib

        outcomes: dict[int, Outcome] = {}
        files = self._checkpoint_files(function, tasks)
        for number, file in enumerate(files):
            if file.exists():
                outcomes[number] = joblib.load(file)
        waiting = [number for number in range(len(tasks)) if number not in outcomes]
        with self._workers(threads) as parallel:
            calls = (joblib.delayed(_numbered)(function, n, tasks[n]) for n in waiting)
            arriving = parallel(calls) if waiting else ()
            for number, outcome in tracked(arriving, len(waiting), description, self.progress):
                outcomes[number] = outcome
                if files:
                    joblib.dump(outcome, files[number].with_suffix(".part"))
                    files[number].with_suffix(".part").replace(files[number])
        return [outcomes[number] for number in range(len(tasks))]

    def _checkpoint_files(self, function: object, tasks: Sequence[object]) -> list[Path]:
        """A file for each task, named after all that its outcome depends on."""
        if self.checkpoints is None:
            return []
        from importlib.metadata import version

        import joblib

        self.checkpoints.mkdir(parents=True, exist_ok=True)
        code = (version("frontier-lp"), function)
        return [self.checkpoints / f"{joblib.hash((code, task))}.pickle" for task in tasks]

    @contextmanager
    def _workers(self, threads: bool) -> Iterator[Callable[[Iterable[Any]], Iterable[Any]]]:
        import joblib

        # One task a batch, so that none waits for its neighbours before it is saved.
        options = {"return_as": "generator_unordered", "batch_size": 1}
        if self.scheduler is None:
            yield joblib.Parallel(self.n_jobs, prefer="threads" if threads else None, **options)
            return
        try:
            from distributed import Client
        except ImportError as error:
            raise FrontierError("A scheduler needs Dask: install the `dask` extra.") from error
        with Client(self.scheduler), joblib.parallel_config("dask"):
            yield joblib.Parallel(-1, **options)


def _numbered(function: Callable[[Task], Outcome], number: int, task: Task) -> tuple[int, Outcome]:
    return number, function(task)
