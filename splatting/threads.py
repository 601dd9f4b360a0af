"""numba's parallel loops on torch's threads. Import this before any such loop is compiled or run."""

import contextlib
import ctypes
import os
import sys
import threading
from collections.abc import Callable
from typing import Any

import numba
import torch
from numba.core import config

# torch brings its own OpenMP library, whose idle threads spin for milliseconds on the cores that a second pool would
# need. Once that library's symbols are global, numba's OpenMP layer binds to them and there is only one pool.
if sys.platform == "linux":
    with contextlib.suppress(OSError):  # a torch built on another library
        ctypes.CDLL("libgomp.so.1", os.RTLD_GLOBAL | os.RTLD_NOLOAD)

# numba's fallback thread pool aborts the process if two threads enter it.
_one_call_at_a_time = threading.Lock()


def run_threaded(function: Callable[..., None], *arguments: Any) -> None:
    """Run a parallel numba function on as many threads as torch uses."""
    threads = torch.get_num_threads()
    with _one_call_at_a_time:
        numba.set_num_threads(min(threads, config.NUMBA_NUM_THREADS))  # pyright: ignore[reportAttributeAccessIssue]
        if torch.get_num_threads() != threads:  # starting numba's pool resets OpenMP's count
            torch.set_num_threads(threads)
        function(*arguments)
