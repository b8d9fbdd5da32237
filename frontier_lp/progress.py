"""The progress bar that `progress=True` shows."""

from collections.abc import Iterable


def tracked[Item](
    items: Iterable[Item], total: int | None, description: str, show: bool
) -> Iterable[Item]:
    """Yield `items`, with a bar on standard error that vanishes when they end."""
    if not show:
        return items
    from rich.console import Console
    from rich.progress import track

    console = Console(stderr=True)
    visible = console.is_terminal or console.is_jupyter
    return track(items, description, total, console=console, transient=True, disable=not visible)
