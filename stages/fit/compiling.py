"""Compiles the search's inner loops with numba."""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])
_FILES = sorted(Path(__file__).parent.glob("*/*.py")) + sorted(Path(__file__).parent.glob("*.py"))
_SOURCES = zlib.crc32(b"".join(text for path in _FILES if b"compiled" in (text := path.read_bytes())))
_OPTIONS: dict[str, Any] = {
    "no_cfunc_wrapper": True,
    "nogil": True,
    "fastmath": {"contract", "reassoc", "arcp", "nsz"},
    "error_model": "numpy",
}


def compiled(function: Function, **options: Any) -> Function:
    """For a function that Python calls. The result is kept on disk."""
    # numba's cache would not notice a change to a callee in another file, so the name covers them all.
    function.__qualname__ += f"_{_SOURCES:08x}"
    return cast(Function, numba.njit(cache=True, **_OPTIONS | options)(function))


def compiled_brief(function: Function) -> Function:
    """For one that takes microseconds. It keeps Python's lock, as getting that back from a thread takes longer."""
    return compiled(function, nogil=False)


def compiled_part(function: Function) -> Function:
    """For one that only compiled code calls, which compiles sooner without a way in from Python."""
    return cast(Function, numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function))  # pyright: ignore[reportCallIssue]


def compiled_inline(function: Function) -> Function:
    """For one that is pasted into its compiled caller."""
    return cast(Function, numba.njit(inline="always", **_OPTIONS)(function))
