"""Sends the slow steps to a Dask cluster. Only keys travel: the workers read and write the workspace themselves."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from ..schemas.errors import InputError
from .results import note_listener
from .server import NO_TELEMETRY

if TYPE_CHECKING:
    from .steps import Step

GPU = "GPU"
"""The name of the resource, as in `dask worker --resources GPU=1`."""
CONNECT_SECONDS, WAIT_SECONDS, POLL_SECONDS = 10, 60, 2


@dataclass
class Cluster:
    address: str
    slots: int
    """How many steps its workers run at once."""
    has_gpu: bool
    """When it was last asked. A step that asked a cluster without one would wait for ever."""
    empty_since: float | None = None

    @classmethod
    def at(cls, address: str) -> "Cluster":
        if not find_spec("prefect_dask"):
            raise InputError(f"{address}: a cluster needs prefect-dask; install rotorig's dask extra")
        from distributed import Client

        try:
            with Client(address, timeout=CONNECT_SECONDS, set_as_default=False) as client:
                client.wait_for_workers(1, timeout=WAIT_SECONDS)
                # Before our tasks make them import Prefect.
                client.run_on_scheduler(partial(_set_environment, NO_TELEMETRY))
                client.register_worker_callbacks(partial(_set_environment, NO_TELEMETRY))
                workers = _workers(client)
        except (OSError, ValueError) as error:
            cause = str(error).partition("\n")[0]
            raise InputError(f"{address}: no Dask scheduler with a worker answers there ({cause})") from error
        slots = sum(worker["nthreads"] for worker in workers)
        return cls(address, slots, _any_gpu(workers))

    def task_runner(self) -> Any:
        from prefect_dask.task_runners import DaskTaskRunner

        return DaskTaskRunner(address=self.address)

    def takes(self, step: "Step") -> bool:
        """What reads the user's files stays where those are, and what may need Blender where that is."""
        return not step.sources and step.stage.name != "convert"

    def run(self, step: "Step", submit: Callable[[], Any]) -> Any:
        """Gives the task's last state. Dask would keep a task for ever whose workers are gone, so this watches them."""
        import dask

        wants_gpu = step.stage.gpu and getattr(step.settings, "diffusion", True)  # Filmed views need no model.
        on_gpu = wants_gpu and self.has_gpu
        with dask.annotate(resources={GPU: 1} if on_gpu else {}):  # pyright: ignore[reportPrivateImportUsage]
            future = submit()
        task = future.wrapped_future
        while not _ends_soon(task):
            self._look(task.client)
            if self.empty_since and time.monotonic() - self.empty_since > WAIT_SECONDS:
                task.cancel()
                raise InputError(f"{self.address}: the cluster has had no worker for {WAIT_SECONDS} seconds")
            if on_gpu and not self.has_gpu:
                task.cancel()
                note_listener.get()(f"warning: no worker with a GPU is left, so {step.name} goes to another")
                return self.run(step, submit)
        future.result()
        return future.state

    def _look(self, client: Any) -> None:
        workers = _workers(client)
        self.has_gpu, self.empty_since = _any_gpu(workers), None if workers else self.empty_since or time.monotonic()


def _ends_soon(task: Any) -> bool:
    with suppress(TimeoutError):
        task.exception(timeout=POLL_SECONDS)
    return task.done()


def _workers(client: Any) -> list[dict[str, Any]]:
    return list(client.scheduler_info(n_workers=-1)["workers"].values())


def _any_gpu(workers: list[dict[str, Any]]) -> bool:
    return any(worker["resources"].get(GPU, 0) >= 1 for worker in workers)


def _set_environment(variables: dict[str, str]) -> None:
    os.environ.update(variables)
