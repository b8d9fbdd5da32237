"""Units against their frontier, for any result that has a `frontier_view`."""

from matplotlib.axes import Axes

from frontier_lp.charts import frontiers
from frontier_lp.charts.drawing import draw
from frontier_lp.errors import DataError
from frontier_lp.options import checked, require_choice
from frontier_lp.results import FrontierView, Result


@checked
def frontier(result: Result, ax: Axes | None = None) -> Axes:
    """Draw the units and the frontier: a curve with one input and one output, else `observed`.

    Parameters
    ----------
    result : Result
        Of a method with a frontier, such as `dea`, `screen`, `sdea` or `stoned`.
    ax : Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    Axes
        The axes that were drawn on.

    Examples
    --------
    >>> import frontier_lp as flp
    >>> sample = flp.simulate(50, seed=1)
    >>> flp.plots.frontier(flp.dea(sample.x, sample.y)).get_xlabel()
    'x1'
    """
    return draw(frontiers.frontier(_view_of(result)), ax)


@checked
def observed(result: Result, ax: Axes | None = None) -> Axes:
    """Draw each unit's output or cost against its frontier value. With several, the first.

    Parameters
    ----------
    result : Result
        Of a method with a frontier, such as `dea`, `screen`, `sdea` or `stoned`.
    ax : Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    Axes
        The axes that were drawn on.

    Examples
    --------
    >>> import frontier_lp as flp
    >>> sample = flp.simulate(50, inputs=2, seed=1)
    >>> flp.plots.observed(flp.dea(sample.x, sample.y)).get_xlabel()
    'y on the frontier'
    """
    return draw(frontiers.observed(_view_of(result)), ax)


@checked
def frontier_slice(result: Result, column: str, ax: Axes | None = None) -> Axes:
    """Draw the frontier along one input, with the others at their medians.

    Each unit is drawn at its own ratio to the frontier, as if it had those median inputs.

    Parameters
    ----------
    result : Result
        Of a method with a frontier, such as `dea`, `screen`, `sdea` or `stoned`.
    column : str
        The input to vary.
    ax : Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    Axes
        The axes that were drawn on.

    Examples
    --------
    >>> import frontier_lp as flp
    >>> sample = flp.simulate(50, inputs=2, seed=1)
    >>> flp.plots.frontier_slice(flp.dea(sample.x, sample.y), "x2").get_xlabel()
    'x2'
    """
    view = _view_of(result)
    require_choice("column", column, view.sample.x.names)
    return draw(frontiers.frontier_slice(view, view.sample.x.names.index(column)), ax)


def _view_of(result: Result) -> FrontierView:
    view = result.frontier_view() if isinstance(result, Result) else None
    if view is None:
        raise DataError(
            f"This plot takes a result of a method with a frontier, not a {type(result).__name__}."
        )
    return view
