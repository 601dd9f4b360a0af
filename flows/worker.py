"""A process that makes a batch's steps, one at a time, so that several videos do not share Python's lock."""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar

from ..schemas.errors import InputError
from ..schemas.progress import listener
from .steps import Step

THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENCV_FOR_THREADS_NUM")


class Worker:
    """Its process starts at the first call, and again after it has died. Models stay loaded in between."""

    def __init__(self, threads: int) -> None:
        self._threads, self._lock, self._closed = threads, threading.Lock(), False
        self._process: subprocess.Popen[bytes] | None = None

    def takes(self, step: Step) -> bool:
        """A replacement that is named by its module may exist in this process alone, as a notebook's does."""
        return not step.replacement or step.replacement.source is not None

    def call(self, work: Callable[[], None]) -> None:
        """Whatever goes wrong there is raised here as an InputError."""
        if self._process and self._process.poll() is not None:  # No fault of this call.
            self._end()
        process = self._started()
        assert process.stdin and process.stdout
        try:
            pickle.dump(pickle.dumps(work), process.stdin)
            process.stdin.flush()
            while isinstance(answer := pickle.load(process.stdout), tuple):
                listener.get()(*answer)
        except (EOFError, OSError, pickle.UnpicklingError) as error:
            self._end()
            died = f"its process died with code {process.returncode}; if memory ran out, lower --jobs"
            raise InputError("the batch was stopped" if self._closed else died) from error
        if answer:
            raise answer

    def stop(self) -> None:
        """From any thread. A call that is under way fails, and so does every later one."""
        with self._lock:
            self._closed = True
            if self._process:
                self._process.kill()

    def close(self) -> None:
        """Once no call is under way."""
        self.stop()
        self._end()

    def _started(self) -> subprocess.Popen[bytes]:
        # Threads that spin while they wait would take the cores from the other workers.
        variables = dict.fromkeys(THREAD_VARIABLES, str(self._threads)) | {"OMP_WAIT_POLICY": "passive"}
        variables |= {"OPENBLAS_NUM_THREADS": "1", "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
        with self._lock:
            if self._closed:
                raise InputError("the batch was stopped")
            self._process = self._process or subprocess.Popen(
                [sys.executable, "-P", "-m", f"{__package__}.worker_process"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=os.environ | variables,
                start_new_session=True,  # Ctrl-C is the batch's to handle.
            )
            return self._process

    def _end(self) -> None:
        with self._lock:
            process, self._process = self._process, None
        if process:
            with suppress(OSError), process:
                process.kill()


own_worker: ContextVar[Worker | None] = ContextVar("own_worker", default=None)
"""Where this run's steps are made, if not in this process."""
