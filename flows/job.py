"""What a run is asked to make, and the name under which a workspace remembers it."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..formats.outputs import check_ending
from ..schemas.errors import InputError
from ..schemas.run import Run
from ..schemas.settings import Settings
from ..schemas.settings.overrides import override
from .outputs import check_targets, page_path, preview_path
from .sources import require_present

if TYPE_CHECKING:
    from ..storage import Workspace

ROLES = ("video", "rig", "masks", "mend", "views", "hints", "via", "pairs")
SettingsLike = Settings | Mapping[str, Any] | None
"""A whole tree, or changes to one under dotted or nested keys."""


@dataclass(frozen=True)
class Job:
    video: Path
    rig: Path
    output: Path
    settings: Settings
    masks: Path | None = None
    mend: Path | None = None
    views: Path | None = None
    hints: Path | None = None
    via: Path | None = None
    pairs: Path | None = None
    examples: tuple[Path, ...] = ()
    name: str | None = None
    """By default it comes from the output's."""

    @classmethod
    def of(cls, run: Run) -> "Job":
        paths: dict[str, Any] = {role: Path(path) for role, path in run.inputs.items()}
        examples = tuple(paths.pop(f"example {number + 1}") for number in range(len(paths.keys() - set(ROLES))))
        settings = override(Settings(), [(f"run {run.name}", run.settings)])
        return cls(output=Path(run.output), settings=settings, examples=examples, name=run.name, **paths)

    def inputs(self) -> dict[str, Path]:
        given = {role: path for role in ROLES if (path := getattr(self, role))}
        return given | {f"example {number}": path for number, path in enumerate(self.examples, 1)}

    def targets(self) -> list[Path]:
        beside = {preview_path: self.settings.export.preview, page_path: self.settings.report.page}
        return [self.output, *(path(self.output) for path, wanted in beside.items() if wanted)]

    def check(self) -> None:
        """What can be told without reading the inputs."""
        if self.name is not None and (not self.name.isprintable() or self.name[:1] in "-"):
            raise InputError(f"{self.name!r} cannot name a run: give printable text that does not begin with -")
        if self.pairs and not self.via:
            raise InputError(f"{self.pairs}: pairs join two skeletons, so they need --via")
        for path in self.inputs().values():
            require_present(path)
        check_ending(self.output, self.rig)
        check_targets(self.targets(), self.inputs().values())

    def name_in(self, workspace: "Workspace") -> str:
        """walk for walk.glb; walk-2 if a run with another output has that name."""
        from .records import find_run

        if self.name:
            return self.name
        stem = re.sub(r"[^\w.]+", "-", self.output.stem)[:48].strip("-.") or "run"
        names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
        output = os.path.realpath(self.output)
        return next(
            name for name in names if not (run := find_run(workspace, name)) or os.path.realpath(run.output) == output
        )


def changed(base: Settings, settings: SettingsLike) -> Settings:
    return settings if isinstance(settings, Settings) else override(base, [("settings", settings or {})])
