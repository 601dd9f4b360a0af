"""The flow that prefect.yaml deploys. Its parameters are Prefect's run form."""

from pathlib import Path
from typing import Any

from prefect import State, flow
from prefect.states import Completed, Failed

from ...schemas.settings import Settings, load_settings
from ...schemas.settings.overrides import override
from ..job import DEFAULT_WORKSPACE
from .request import FLOW, Batch
from .running import run_batch


@flow(name=FLOW, persist_result=False)
def batch(
    folder: str,
    rigs: list[str],
    output: str,
    preset: str = "default",
    settings: Settings | None = None,
    workspace: str = str(DEFAULT_WORKSPACE),
    cluster: str | None = None,
    format: str = Batch.format,
    together: bool = Batch.together,
    settle: float = Batch.settle,
    via: str | None = None,
    jobs: int | None = None,
) -> State[Any]:
    """Animates each rig from each video in a folder that is new or changed.

    Args:
        folder: The videos, also in folders within it.
        rigs: One character or several.
        output: The folder for the results, summary.json and index.html.
        preset: A named set of settings to start from.
        settings: Those that differ from their defaults override the preset.
        workspace: The folder or s3://bucket/prefix that keeps each stage's result.
        cluster: The address of a Dask scheduler, whose workers then run the slow stages.
        format: The outputs' ending.
        together: Also write one file for each rig with all the clips.
        settle: A video that changes within this many seconds is left for the next batch.
        via: A rig that resembles the subjects. It alone is fitted, and its motion is carried to the others.
        jobs: How many videos to work on at once. By default one for each core, as far as the memory goes.
    """
    given = settings.model_dump(exclude_defaults=True) if settings else {}  # The form fills in every default.
    tree = override(load_settings(preset=preset), [("settings", given)])
    paths = Path(folder), tuple(map(Path, rigs)), Path(output)
    request = Batch(*paths, tree, workspace, cluster, format, together, settle, Path(via) if via else None, jobs)
    request.check()
    summary = run_batch(request)
    return (Failed if summary.failed else Completed)(message=summary.tally())
