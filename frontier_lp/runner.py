"""The one runner for repeated work: Monte Carlo cells, bootstrap draws and groups of a file."""

import itertools
import multiprocessing
import threading
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from frontier_lp.errors import DataError, FrontierError
from frontier_lp.progress import tracked

type _Calls = Mapping[int, Callable[[], Any]]
type _Arrivals = Generator[tuple[int, Any]]


@dataclass(frozen=True)
class Runner:
    """How to run repeated work. Tasks carry their own seeds, so no choice here changes a result.

    Parameters
    ----------
    n_jobs : int or None, default 1
        Local workers, or -1 for one on each core. None gives a thread on each core to the work that
        gains by it, unless this is itself a worker of joblib, Dask or another pool.
    scheduler : str, optional
        The address of a Dask scheduler to use in their place.
    checkpoints : str or Path, optional
        A folder in which each outcome is saved as it arrives, and never computed again. They are
        pickles, which serve one version of this package only.
    progress : bool, default False
        Show a progress bar.

    Examples
    --------
    >>> import frontier_lp as flp
    >>> flp.Runner().map(abs, [-1, -2, 3], "Sizes")
    [1, 2, 3]
    """

    n_jobs: int | None = 1
    scheduler: str | None = None
    checkpoints: str | Path | None = None
    progress: bool = False

    def __post_init__(self) -> None:
        if self.n_jobs == 0:
            raise DataError("The number of jobs cannot be zero. Use -1 for one on each core.")

    def map[Task, Outcome](
        self,
        function: Callable[[Task], Outcome],
        tasks: Sequence[Task],
        description: str,
        *,
        threads: bool = False,
    ) -> list[Outcome]:
        """The outcome of each task, in order. `threads` suits work that releases the GIL."""
        files = self._checkpoint_files(function, tasks)
        outcomes = _load(files) if files else {}
        calls = {n: partial(function, task) for n, task in enumerate(tasks) if n not in outcomes}
        with closing(self._arrivals(calls, threads)) as arrivals:
            for number, outcome in tracked(arrivals, len(calls), description, self.progress):
                outcomes[number] = outcome
                if files:
                    _save(outcome, files[number])
        return [outcomes[number] for number in range(len(tasks))]

    def side_by_side[Item](self, chains: Sequence[Iterator[Item]]) -> Iterator[Item]:
        """The items of all the `chains` as they come, each chain on a thread if jobs allow it."""
        if len(chains) < 2 or self.n_jobs == 1 or _is_worker():
            return itertools.chain(*chains)
        return _on_threads(chains)

    def threaded_if(self, large: bool) -> Runner:
        """Small tasks hold the GIL for most of their time, so by default they get no threads."""
        return self if large else replace(self, n_jobs=self.n_jobs or 1)

    def _checkpoint_files(self, function: object, tasks: Sequence[object]) -> list[Path]:
        """A file for each task, named after all that its outcome depends on."""
        if self.checkpoints is None:
            return []
        from importlib.metadata import version
        from pickle import PicklingError

        import joblib

        folder, code = Path(self.checkpoints), (version("frontier-lp"), function)
        folder.mkdir(parents=True, exist_ok=True)
        try:
            return [folder / f"{joblib.hash((code, task))}.pickle" for task in tasks]
        except PicklingError as error:
            raise DataError(
                "Checkpoints need tasks that pickle, and a function defined at the top of a module."
            ) from error

    def _arrivals(self, calls: _Calls, threads: bool) -> _Arrivals:
        """Each call's number and outcome, as it finishes."""
        if calls and self.scheduler is not None:
            return _on_cluster(calls, self.scheduler)
        if self.n_jobs is None and threads and len(calls) > 1 and not _is_worker():
            return _on_local_workers(calls, -1, threads)
        if calls and self.n_jobs is not None and self.n_jobs != 1:
            return _on_local_workers(calls, self.n_jobs, threads)
        return (_numbered(number, call) for number, call in calls.items())


def _is_worker() -> bool:
    own_process = multiprocessing.current_process().name == "MainProcess"
    return not own_process or threading.current_thread() is not threading.main_thread()


def _numbered[Outcome](number: int, call: Callable[[], Outcome]) -> tuple[int, Outcome]:
    return number, call()


def _on_local_workers(calls: _Calls, n_jobs: int, threads: bool) -> _Arrivals:
    import joblib
    from threadpoolctl import threadpool_limits

    # One task a batch, so that none waits for its neighbours before it is saved.
    parallel = joblib.Parallel(
        n_jobs, prefer="threads" if threads else None, return_as="generator_unordered", batch_size=1
    )
    try:
        # Threads share one BLAS, whose own pool would compete with them for the cores.
        with threadpool_limits(1 if threads else None, "blas"):
            yield from parallel(joblib.delayed(_numbered)(*each) for each in calls.items())
    except BrokenExecutor as error:
        raise FrontierError(
            "A worker died, perhaps for lack of memory. Run again with fewer jobs."
        ) from error


def _on_threads[Item](chains: Sequence[Iterator[Item]]) -> Iterator[Item]:
    """Items are asked for one at a time, so that after Ctrl-C no thread starts on another."""
    from multiprocessing.pool import ThreadPool

    from threadpoolctl import threadpool_limits

    arrivals = SimpleQueue[tuple[Iterator[Item], list[Item]] | BaseException]()
    with threadpool_limits(1, "blas"), ThreadPool(len(chains)) as pool:

        def advance(chain: Iterator[Item]) -> None:
            pool.apply_async(
                lambda: (chain, list(itertools.islice(chain, 1))),
                callback=arrivals.put,
                error_callback=arrivals.put,
            )

        for chain in chains:
            advance(chain)
        for _ in chains:
            while not isinstance(arrival := arrivals.get(), BaseException) and arrival[1]:
                advance(arrival[0])
                yield from arrival[1]
            if isinstance(arrival, BaseException):
                raise arrival


def _on_cluster(calls: _Calls, scheduler: str) -> _Arrivals:
    """Through Dask's own client.

    joblib's Dask backend scatters large arguments, which are then lost with their worker, and
    waits for ever on a task that the scheduler has given up.
    """
    try:
        from distributed import Client, KilledWorker, as_completed
    except ImportError as error:
        raise FrontierError("A scheduler needs Dask: install the `dask` extra.") from error
    try:
        client = Client(scheduler, set_as_default=False)
    except (OSError, ValueError) as error:
        raise FrontierError(
            f"No Dask scheduler answers at {scheduler}. Give the address that it printed."
        ) from error
    with client:
        futures = (client.submit(partial(_numbered, *each), pure=False) for each in calls.items())
        try:
            for future in as_completed(futures, loop=client.loop):
                yield future.result()
        except KilledWorker as error:
            raise FrontierError(
                "One task killed several Dask workers, perhaps for lack of memory."
            ) from error
        except (CancelledError, ConnectionError) as error:
            raise FrontierError(f"The Dask scheduler at {scheduler} was lost.") from error


def _load(files: Sequence[Path]) -> dict[int, Any]:
    import joblib

    outcomes = {}
    for number, file in enumerate(files):
        # A file that is absent, or that a power cut damaged in any way, is computed again.
        with suppress(Exception):
            outcomes[number] = joblib.load(file)
    return outcomes


def _save(outcome: object, file: Path) -> None:
    import joblib

    joblib.dump(outcome, file.with_suffix(".part"))
    file.with_suffix(".part").replace(file)
