"""`reproduce`: the papers' figures and tables, computed afresh and written to a folder."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from operator import or_
from pathlib import Path
from shutil import rmtree
from typing import Literal

from frontier_lp.files.folder import require_writable, write_folder
from frontier_lp.options import checked
from frontier_lp.runner import Runner
from frontier_lp.studies import gallery
from frontier_lp.studies.asymmetric_noise import banks, densities, monte_carlo, schools, textiles
from frontier_lp.studies.exhibits import Exhibits
from frontier_lp.studies.negative_logs import experiment, pigs
from frontier_lp.studies.outliers import examples, robustness, squares, tables
from frontier_lp.studies.plan import Plan
from frontier_lp.studies.real_data import BANKS, PIGS, TEXTILES, read_real_data
from frontier_lp.wording.text import counted

CHECKPOINTS = ".frontier-lp-checkpoints"
STUDIES: dict[str, list[Callable[[Plan], Exhibits]]] = {
    "outliers": [tables.study, squares.study, robustness.study, examples.study],
    "asymmetric-noise": [
        densities.study, banks.study, schools.study, textiles.study, monte_carlo.study,
    ],
    "negative-logs": [pigs.study, experiment.study],
}  # fmt: skip
_DATA = {"asymmetric-noise": [BANKS, TEXTILES], "negative-logs": [PIGS]}


@dataclass(frozen=True, eq=False)
class Reproduction:
    """What `reproduce` made.

    Attributes
    ----------
    gallery : Path
        The page that sets our numbers beside the papers'.
    exhibits : dict
        Each paper's Matplotlib `figures` and its `tables`.
    simulated : tuple of str
        The data files that were absent, and for which simulated data stand in.

    Examples
    --------
    >>> import tempfile
    >>> import frontier_lp as flp
    >>> with tempfile.TemporaryDirectory() as out:
    ...     made = flp.reproduce("negative-logs", out, repetitions=10)
    >>> made.simulated
    ('pigdata.csv',)
    """

    gallery: Path
    exhibits: dict[str, Exhibits]
    simulated: tuple[str, ...]

    def summary(self) -> str:
        """What was made, and where it is."""
        lines = [
            f"{paper}: {counted(len(made.figures), 'figure')} and "
            f"{counted(len(made.tables), 'table')}."
            for paper, made in self.exhibits.items()
        ]
        if self.simulated:
            lines.append(f"Simulated data stand in for {', '.join(self.simulated)}.")
        return "\n".join([*lines, f"Open {self.gallery}."])


@checked
def reproduce(
    paper: Literal["outliers", "asymmetric-noise", "negative-logs", "all"],
    out: str | Path,
    *,
    data: str | Path | None = None,
    draws: int | None = None,
    repetitions: int = Plan.repetitions,
    seed: int = 0,
    n_jobs: int = 1,
    scheduler: str | None = None,
    progress: bool = False,
) -> Reproduction:
    """Compute a paper's figures and tables afresh, and write them with a gallery page.

    Parameters
    ----------
    paper : {"outliers", "asymmetric-noise", "negative-logs", "all"}
        The paper to reproduce.
    out : str or Path
        Gets a folder for each paper. An interrupted run resumes when it is repeated there.
    data : str or Path, optional
        A folder of real data sets. Simulated data stand in for any that it lacks.
    draws : int, optional
        Samples in each Monte Carlo cell: by default 20 for outliers, 200 for asymmetric-noise.
    repetitions : int, default 20000
        The same for the negative-logs experiment.
    seed : int, default 0
        Fixes every draw.
    n_jobs : int, default 1
        Local workers, or -1 for one on each core.
    scheduler : str, optional
        The address of a Dask scheduler to use in their place.
    progress : bool, default False
        Show a progress bar.

    Returns
    -------
    Reproduction
        With the `gallery` page and each paper's `exhibits`.

    Examples
    --------
    >>> import tempfile
    >>> import frontier_lp as flp
    >>> with tempfile.TemporaryDirectory() as out:
    ...     made = flp.reproduce("negative-logs", out, repetitions=10)
    >>> list(made.exhibits)
    ['negative-logs']
    """
    papers, out = list(STUDIES) if paper == "all" else [paper], Path(out)
    wanted = [name for each in papers for name in _DATA.get(each, [])]
    real = {} if data is None else read_real_data(Path(data), wanted)
    runner = Runner(n_jobs, scheduler, out / CHECKPOINTS, progress)
    plan = Plan(draws, repetitions, seed, runner, real)
    require_writable(out)
    gallery.require_replaceable(out / gallery.PAGE)
    if not ((out / gallery.PAGE).exists() or (out / CHECKPOINTS).exists()):
        gallery.require_unused([out / each for each in papers])

    exhibits = {}
    for each in papers:
        exhibits[each] = reduce(or_, (study(plan) for study in STUDIES[each]))
        write_folder(out / each, gallery.files_of(exhibits[each]))
    sections = [gallery.section_of(*each) for each in exhibits.items()]
    text = gallery.page("gallery", title=gallery.TITLE, sections=sections, paper=paper, plan=plan)
    write_folder(out, {gallery.PAGE: text.encode()})
    # A finished run leaves nothing from which a later one could draw.
    rmtree(out / CHECKPOINTS)
    return Reproduction(out / gallery.PAGE, exhibits, tuple(n for n in wanted if n not in real))
