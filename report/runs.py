"""The page of a run, and of two side by side."""

from collections.abc import Sequence
from typing import Any

from ..schemas.run import Run
from ..storage import Workspace
from .artifacts import Artifacts
from .templates import render
from .words import changed_settings, differences, flat_settings


def run_page(workspace: Workspace, run: Run, frames: tuple[int, int] | None = None) -> str:
    """Shows whatever the run got as far as. `frames` are the first and the last to show, in the whole video."""
    return _page(workspace, [run], frames, changes=None)


def compare_page(workspace: Workspace, first: Run, second: Run, frames: tuple[int, int] | None = None) -> str:
    changes = differences(*(run.inputs | flat_settings(run.settings) for run in (first, second)))
    return _page(workspace, [first, second], frames, changes)


def _page(workspace: Workspace, runs: Sequence[Run], frames: tuple[int, int] | None, changes: list | None) -> str:
    columns = [_column(workspace, run, frames) for run in runs]
    one_video = len({run.inputs.get("video") for run in runs}) == 1
    data = {"runs": [column["scene"].data for column in columns], "oneVideo": one_video}
    return render("run.html", columns=columns, changes=changes, data=data)


def _column(workspace: Workspace, run: Run, frames: tuple[int, int] | None) -> dict[str, Any]:
    from .scene import gather  # OpenCV and SciPy are slow to import, and a listing needs neither

    artifacts, settings, changed = Artifacts(workspace, run), flat_settings(run.settings), changed_settings(run)
    scene = gather(artifacts, frames)
    return {"run": run, "scene": scene, "lost": artifacts.lost, "settings": settings, "changed": changed}
