"""`write_report`: a result as one HTML file that can be sent on."""

from pathlib import Path

from frontier_lp.errors import DataError
from frontier_lp.options import checked
from frontier_lp.reporting.page import Origin, Page
from frontier_lp.reporting.rows import Rows
from frontier_lp.results import Result


@checked
def write_report(result: Result, path: str | Path) -> None:
    """Write the summary, the plots and the table of units, in a page that works offline.

    Parameters
    ----------
    result : Result
        The result of any method.
    path : str or Path
        The HTML file to write.

    Examples
    --------
    >>> import tempfile
    >>> import frontier_lp as flp
    >>> sample = flp.simulate(30, seed=1)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     flp.write_report(flp.sdea(sample.x, sample.y, tau=0.9), f"{folder}/report.html")
    """
    if not isinstance(result, Result):
        raise DataError(f"A report needs a method's result, not a {type(result).__name__}.")
    page, path = Page.of(result), Path(path)
    origin = Origin(path.name, decisions_file=f"{path.stem}_decisions.csv")
    path.write_bytes(page.html(Rows.of(result.to_frame(), page.details), origin))
