"""Sends the slow steps to a Dask cluster. Only keys travel: the workers read and write the workspace themselves."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from ..schemas.errors import InputError
from .server import NO_TELEMETRY

if TYPE_CHECKING:
    from .steps import Step

GPU = "GPU"
"""The name of the resource, as in `dask worker --resources GPU=1`."""
CONNECT_SECONDS, WAIT_SECONDS = 10, 60


@dataclass(frozen=True)
class Cluster:
    address: str
    slots: int
    """How many steps its workers run at once."""
    has_gpu: bool
    """A step that asked a cluster without one would wait for ever."""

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
                workers = client.scheduler_info(n_workers=-1)["workers"].values()
        except (OSError, ValueError) as error:
            cause = str(error).partition("\n")[0]
            raise InputError(f"{address}: no Dask scheduler with a worker answers there ({cause})") from error
        slots = sum(worker["nthreads"] for worker in workers)
        return cls(address, slots, any(worker["resources"].get(GPU, 0) >= 1 for worker in workers))

    def task_runner(self) -> Any:
        from prefect_dask.task_runners import DaskTaskRunner

        return DaskTaskRunner(address=self.address)

    def takes(self, step: "Step") -> bool:
        """What reads the user's files stays where those are, and what may need Blender where that is."""
        return not step.sources and step.stage.name != "convert"

    def run(self, step: "Step", submit: Callable[[], Any]) -> Any:
        """Gives the task's last state."""
        import dask

        wants_gpu = step.stage.gpu and getattr(step.settings, "diffusion", True)  # Filmed views need no model.
        with dask.annotate(resources={GPU: 1} if wants_gpu and self.has_gpu else {}):  # pyright: ignore[reportPrivateImportUsage]
            future = submit()
        future.result()
        return future.state


def _set_environment(variables: dict[str, str]) -> None:
    os.environ.update(variables)
