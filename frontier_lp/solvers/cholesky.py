"""LAPACK's Cholesky factorisation, in place. SciPy's own wrapper would hold up other threads."""

from collections.abc import Callable
from ctypes import CFUNCTYPE, byref, c_char_p, c_int, c_void_p
from typing import Any

import numpy as np
from numba.extending import get_cython_function_address
from numpy.typing import NDArray
from scipy.linalg.blas import dtrsv, strsv

from frontier_lp.arrays import Floats

_POTRF = CFUNCTYPE(None, c_char_p, *[c_void_p] * 4)
_ROUTINES: dict[type, tuple[Any, Any]] = {
    kind: (_POTRF(get_cython_function_address("scipy.linalg.cython_lapack", name)), trsv)
    for kind, name, trsv in [(np.float32, "spotrf", strsv), (np.float64, "dpotrf", dtrsv)]
}


def cholesky_solver(matrix: NDArray[Any]) -> Callable[[Floats], Floats]:
    """A solver for the symmetric `matrix` with this upper triangle, which is overwritten."""
    if not len(matrix):
        return np.copy
    potrf, trsv = _ROUTINES[matrix.dtype.type]
    factor, size, failed = np.asfortranarray(matrix.T), c_int(len(matrix)), c_int()
    potrf(b"L", byref(size), factor.ctypes.data, byref(size), byref(failed))
    if failed.value:
        raise np.linalg.LinAlgError("The matrix is not positive definite.")
    return lambda rhs: np.asarray(trsv(factor, trsv(factor, rhs, lower=1), lower=1, trans=1), float)
