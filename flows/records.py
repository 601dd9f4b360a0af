"""The runs that a workspace remembers, with their paths as they are now."""

from dataclasses import replace
from pathlib import Path

from ..schemas.run import Run
from ..storage import Workspace
from ..storage.records import read_record, record_name


def find_run(workspace: Workspace, name: str) -> Run | None:
    """Unlike Workspace.run, it does not read every record to suggest the nearest name."""
    run = read_record(workspace.shelf, record_name(name))
    return run and relocated(run, workspace)


def relocated(run: Run, workspace: Workspace) -> Run:
    """Where files were moved or copied along with the workspace, a rerun must use those and spare the originals."""
    if not (run.workspace and isinstance(workspace.location, Path)):
        return run
    old, new = Path(run.workspace).parent, workspace.location.parent

    def moved(path: str) -> str:
        return str(new / Path(path).relative_to(old)) if Path(path).is_relative_to(old) else path

    along = {path for path in (*run.inputs.values(), run.output) if moved(path) != path and Path(moved(path)).exists()}
    if not along:
        return run
    inputs = {role: moved(path) if path in along else path for role, path in run.inputs.items()}
    return replace(run, inputs=inputs, output=moved(run.output))
