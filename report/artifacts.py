"""The artifacts of a run, by the part that they play in it."""

from typing import TypeVar

from ..schemas.errors import InputError
from ..schemas.footage import Footage
from ..schemas.run import Run
from ..storage import DamagedArtifactError, Workspace

Artifact = TypeVar("Artifact")


def role_key(run: Run, role: str) -> str | None:
    return next((stage.key for stage in run.stages if stage.name == run.roles.get(role)), None)


def frames_within(footage: Footage, stretch: tuple[int, int] | None, name: str) -> range:
    """The footage's frames from the first to the last of `stretch`, which counts in the whole video."""
    start, count = footage.first_frame, len(footage.seconds)
    first, last = stretch or (start, start + count - 1)
    if not (frames := range(max(first - start, 0), min(last - start + 1, count))):
        raise InputError(f"{name}: it has frames {start} to {start + count - 1}, and so none from {first} to {last}")
    return frames


class Artifacts:
    def __init__(self, workspace: Workspace, run: Run) -> None:
        self.workspace, self.run = workspace, run
        self.lost: list[str] = []
        """The steps whose artifacts have been deleted or damaged since the run."""

    def read(self, role: str, kind: type[Artifact]) -> Artifact | None:
        if (key := role_key(self.run, role)) is None:
            return None
        try:
            return self.workspace.read(key, kind)
        except DamagedArtifactError:
            self.lost.append(self.run.roles[role])
            return None
