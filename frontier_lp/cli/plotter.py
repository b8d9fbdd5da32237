"""Drawing the PNG files in a second process.

Matplotlib takes as long to load as a small model takes to fit, so it loads meanwhile on another
core. The process is a plain child on two pipes: unlike a pool's worker, it is silent at Ctrl-C, and
ends by itself when the command does.
"""

import os
import pickle
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from subprocess import DEVNULL, PIPE, Popen
from typing import IO, TYPE_CHECKING

if TYPE_CHECKING:
    from frontier_lp.charts.chart import Chart


@dataclass
class Plotter:
    """`send` it charts, do other work, and `collect` the files."""

    requests: IO[bytes] | None = None
    replies: IO[bytes] | None = None
    charts: Sequence[Chart] = ()

    def send(self, charts: Sequence[Chart]) -> None:
        """The process takes one batch. Sending the same charts again does nothing."""
        if self.requests:
            with suppress(OSError), self.requests:
                pickle.dump(charts, self.requests)
        elif charts != self.charts:
            self.replies = None
        self.requests, self.charts = None, charts

    def collect(self) -> dict[str, bytes]:
        """With no process, or one that failed, they are drawn here, where an error can be seen."""
        if self.replies:
            with suppress(EOFError, pickle.UnpicklingError):
                return dict(pickle.load(self.replies))
        from frontier_lp.charts.png import as_files

        return as_files(self.charts)


@contextmanager
def second_process() -> Iterator[Plotter]:
    """A `Plotter` whose process is already loading."""
    # -P and our own path: it must not import a stray `numpy.py` from the user's folder.
    command = [sys.executable, "-P", "-m", "frontier_lp.charts.png"]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    with ExitStack() as stack:
        plotter = Plotter()
        with suppress(OSError):
            process = Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, env=environment)
            stack.enter_context(process)
            plotter.requests, plotter.replies = process.stdin, process.stdout
        yield plotter
