"""Work on a second thread, which stops when the first does."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from typing import Any

from ..schemas.progress import listener


@contextmanager
def aside() -> Iterator[Callable[..., Future[Any]]]:
    """Gives a function that starts a call. Ctrl-C reaches only the main thread, so on leaving this context the call
    ends at its next report of progress."""
    abandoned, tell, context = threading.Event(), listener.get(), copy_context()

    def tell_or_stop(label: str, done: int, total: int) -> None:
        if abandoned.is_set():
            raise CancelledError
        tell(label, done, total)

    context.run(listener.set, tell_or_stop)
    with ThreadPoolExecutor(1) as thread:
        try:
            yield lambda *call: thread.submit(context.run, *call)
        finally:
            abandoned.set()
