"""Refusing, before any work starts, a job too large to finish."""

from frontier_lp.errors import DataError


def require_within(what: str, count: int, most: int, remedy: str) -> None:
    """`what` names the things counted and the method, such as 'units for the bootstrap'."""
    if count > most:
        raise DataError(f"Too many {what}: {count:,}, where the limit is {most:,}. {remedy}")
