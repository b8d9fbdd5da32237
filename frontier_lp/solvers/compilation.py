"""The decorator that compiles a numerical loop with Numba."""

from collections.abc import Callable
from typing import Any, cast

from numba import njit


def compiled[Function: Callable[..., Any]](
    *, reorder_sums: bool, allocates: bool = True, inner: bool = False
) -> Callable[[Function], Function]:
    """Compile on first use, and keep the machine code on disk where that is possible.

    `reorder_sums` lets sums be vectorised, which is faster but changes their rounding. Code that
    `allocates` no array needs no reference counts, and an `inner` function, which only compiled
    code may call, needs no wrapper. Each saves time in compiling, and the first in running too.
    """
    options: dict[str, Any] = {
        "nogil": True,
        "error_model": "numpy",
        "fastmath": {"contract", "reassoc"} if reorder_sums else {"contract"},
        "_nrt": allocates,
        "no_cpython_wrapper": inner,
        "no_cfunc_wrapper": True,
    }

    def decorate(function: Function) -> Function:
        try:
            return cast(Function, njit(cache=not inner, **options)(function))
        except RuntimeError:  # no folder is writable, so each process compiles for itself
            return cast(Function, njit(**options)(function))

    return decorate
