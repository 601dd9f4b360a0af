"""When a video's frames are shown, and which of them a trim keeps."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from jaxtyping import Float, UInt8

from ...schemas.errors import InputError
from ...schemas.settings.decode import DecodeSettings

Picture = UInt8[np.ndarray, "height width rgb"]
Decoded = tuple[UInt8[np.ndarray, "height width channel"], float, float]
"""An upright RGB or RGBA frame with square pixels; its time in the whole video; the factor by which it was scaled."""

MIN_FRAMES = 3
_SLACK = 0.001
"""Seconds. A frame's time, rounded to the millisecond, still names that frame."""


@dataclass(frozen=True)
class Timeline:
    seconds: Float[np.ndarray, "frame"]
    """Of every frame of the whole video, from 0."""
    kept: range
    """The frames from `decode.start` up to `decode.end`. It may be empty."""


def trimmed(path: Path, seconds: Float[np.ndarray, "frame"], settings: DecodeSettings) -> Timeline:
    first, stop = np.searchsorted(seconds + _SLACK, [settings.start, settings.end or np.inf])
    require_within_limit(path, stop - first, settings)
    return Timeline(seconds, range(first, stop))


def require_within_limit(path: Path, frames: int, settings: DecodeSettings) -> None:
    if frames > settings.max_frames:
        raise InputError(
            f"{path}: the video has over {settings.max_frames} frames; "
            "trim it with --start and --end, or raise decode.max_frames"
        )


def require_length(path: Path, frames: int) -> None:
    if frames < MIN_FRAMES:
        raise InputError(f"{path}: the video is too short: motion needs {MIN_FRAMES} frames, and it has {frames}")


def require_kept(path: Path, timeline: Timeline) -> None:
    require_length(path, len(timeline.seconds))
    if len(timeline.kept) < MIN_FRAMES:
        raise InputError(
            f"{path}: --start and --end leave {len(timeline.kept)} frames, and motion needs {MIN_FRAMES}; "
            f"the video's last frame is at {timeline.seconds[-1]:.2f} s"
        )


def fitted(width: float, height: float, max_side: int) -> tuple[tuple[int, int], float]:
    """The size to decode at, and its ratio to this one."""
    scale = min(1.0, max_side / max(width, height))
    return (max(1, round(width * scale)), max(1, round(height * scale))), scale
