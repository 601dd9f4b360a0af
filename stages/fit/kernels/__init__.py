"""The search's inner loops, compiled by numba.

Every cost is a sum of w r^2, with w recomputed at each step where the cost is robust, so that a Gauss-Newton step
solves H d = -g for H = sum w J J^T and g = sum w r J.
"""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])
_SOURCES = zlib.crc32(b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))))


def compiled(function: Function) -> Function:
    # numba's cache would not notice a change to a callee in another file, so the name covers them all.
    function.__qualname__ += f"_{_SOURCES:08x}"
    options: dict[str, Any] = {
        "cache": True,
        "no_cfunc_wrapper": True,
        "nogil": True,
        "fastmath": {"contract", "reassoc", "arcp", "nsz"},
        "error_model": "numpy",
    }
    return cast(Function, numba.njit(**options)(function))
