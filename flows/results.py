"""What a run tells its caller."""

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path

from ..schemas.pairs import Pair


@dataclass(frozen=True)
class StageRun:
    name: str
    key: str
    """Of its artifact in the workspace."""
    seconds: float
    """Spent in this run."""
    cached: bool


@dataclass(frozen=True)
class Result:
    glb: Path
    """The output, also where that is a BVH."""
    preview: Path | None
    doubts: tuple[str, ...]
    """Likely causes of a failed fit; none where all went well."""
    stages: dict[str, StageRun]
    pairs: tuple[Pair, ...] = ()
    """Those of a run via another rig."""


stage_listener: ContextVar[Callable[[StageRun], None]] = ContextVar("stage_listener", default=lambda run: None)
"""Called as each stage ends."""
