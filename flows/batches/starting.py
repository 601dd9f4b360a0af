"""A batch now: from Python, or from the command line."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from ...schemas.settings import Settings
from ..job import DEFAULT_WORKSPACE, PathLike, SettingsLike, changed
from ..server import prefect_server
from .request import FLOW, Batch
from .summary import Summary


def batch(
    folder: PathLike,
    rigs: PathLike | Sequence[PathLike],
    output: PathLike,
    *,
    settings: SettingsLike = None,
    workspace: PathLike = DEFAULT_WORKSPACE,
    cluster: str | None = None,
    format: str = Batch.format,
    together: bool = Batch.together,
    settle: float = Batch.settle,
    via: PathLike | None = None,
    jobs: int | None = None,
) -> Summary:
    """Animates each rig from each video in `folder` that is new or changed. A bad video is told in the summary."""
    paths = tuple(map(Path, [rigs] if isinstance(rigs, Path | str) else rigs))
    tree = changed(Settings(), settings)
    how = format, together, settle, Path(via) if via else None, jobs
    return perform_batch(Batch(Path(folder), paths, Path(output), tree, workspace, cluster, *how))


def perform_batch(batch: Batch) -> Summary:
    batch.check()
    with prefect_server() as connect:
        from ..tasks import in_flow
        from .running import run_batch

        shown = {"folder": str(batch.folder), "rigs": ", ".join(map(str, batch.rigs)), "output": str(batch.output)}
        with connect():
            return in_flow(FLOW, batch.folder.resolve().name or "batch", shown, partial(run_batch, batch))
