"""What a workspace remembers of a run."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class StageRun:
    name: str
    """Of the step: decode, segment, ingest, views, correspond, fit, refine, export and so on."""
    key: str
    """Of its artifact in the workspace."""
    seconds: float
    """Spent in this run."""
    cached: bool


@dataclass(frozen=True)
class Run:
    name: str
    started: str
    """In ISO 8601, with the time zone."""
    inputs: dict[str, str]
    """Absolute paths by role: video, rig, masks, views, hints, via, "example 1" and so on."""
    output: str
    settings: dict[str, Any]
    """The whole tree, as JSON."""
    stages: tuple[StageRun, ...] = ()
    """Those that finished, in order."""
    confidence: float | None = None
    """The mean over frames and limbs."""
    notes: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()
    error: str | None = None
    """Why the run ended without a result."""
    roles: dict[str, str] = field(default_factory=dict)
    """The step whose artifact ended up as the run's footage, masks, character (the fitted one), target (the animated
    one), views, correspondence, fit, motion and export. Those that the run lacks are left out."""
    workspace: str = ""
    """Where the workspace lay, by which a rerun tells that the project has been moved or copied."""
