"""What a batch is asked to make."""

from dataclasses import dataclass
from pathlib import Path

from ...formats.outputs import check_ending, check_settings
from ...formats.rigs import rig_files
from ...schemas.errors import InputError
from ...schemas.settings import Settings
from ..job import DEFAULT_WORKSPACE, PathLike
from ..outputs import check_targets
from ..replacements import Replacement
from ..sources import require_present
from .summary import INDEX, SUMMARY

FLOW = "rotorig batch"


@dataclass(frozen=True)
class Batch:
    folder: Path
    rigs: tuple[Path, ...]
    output: Path
    settings: Settings
    workspace: PathLike = DEFAULT_WORKSPACE
    cluster: str | None = None
    format: str = "glb"
    together: bool = False
    settle: float = 5
    via: Path | None = None
    jobs: int | None = None

    @property
    def ending(self) -> str:
        return "." + self.format.lower().lstrip(".")

    @property
    def all_rigs(self) -> list[Path]:
        return [*self.rigs, *filter(None, [self.via])]

    def via_for(self, rig: Path) -> Path | None:
        """The rig that is fitted needs nothing carried over to itself."""
        return None if self.via is None or self.via.resolve() == rig.resolve() else self.via

    def check(self) -> None:
        """Refuses what would make every video fail."""
        require_present(self.folder)
        if not self.folder.is_dir():
            raise InputError(f"{self.folder}: a batch takes a folder of videos; for one video, use `rotorig run`")
        if self.output.resolve() == self.folder.resolve():
            raise InputError(f"{self.output}: the results need a folder of their own, which may be within this one")
        if not self.rigs:
            raise InputError(f"{self.folder}: name at least one rig after the folder")
        if not 0 <= self.settle <= 3600:
            raise InputError(f"--settle cannot be {self.settle}: give 0 to 3600 seconds")
        if self.jobs is not None and (self.jobs < 1 or self.cluster):
            cause = "a cluster takes as many videos as it has workers" if self.cluster else "give 1 or more"
            raise InputError(f"--jobs cannot be {self.jobs}: {cause}")
        for rig in self.rigs:
            require_present(rig)
            rig_files(rig, self.settings.ingest)
            check_ending(self.output / f"NAME{self.ending}", rig, clips=2 if self.together else 1)
        check_settings(self.output / f"NAME{self.ending}", self.settings.export)
        if self.via:
            require_present(self.via)
            rig_files(self.via, self.settings.ingest)
        for path in filter(None, dict(self.settings.replace).values()):
            Replacement.find(path)
        check_targets([self.output / SUMMARY, self.output / INDEX], self.all_rigs)
