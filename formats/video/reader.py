"""One way in for video files and folders of pictures."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ...schemas.settings.decode import DecodeSettings
from .files import video_files
from .stream import index_stream, read_stream
from .timeline import Decoded, Timeline, require_kept, trimmed


def timeline_of(path: Path, settings: DecodeSettings) -> Timeline:
    """Decodes no more than the first frame."""
    if path.is_dir():
        return trimmed(path, np.arange(len(video_files(path))) / settings.rate, settings)
    return index_stream(path, settings)


def check_video(path: Path, settings: DecodeSettings | None = None) -> int:
    """Refuses a video that cannot be used, having decoded only its first frame. Returns the number of frames kept."""
    settings = settings or DecodeSettings()
    timeline = timeline_of(path, settings)
    require_kept(path, timeline)
    if path.is_dir():
        next(read_video(path, settings.max_side, timeline))
    return len(timeline.kept)


def read_video(path: Path, max_side: int, timeline: Timeline | None = None) -> Iterator[Decoded]:
    """The frames that the timeline keeps, or all. A stream may yield fewer, as some packets show nothing."""
    timeline = timeline or timeline_of(path, DecodeSettings())
    if path.is_dir():
        from .pictures import read_pictures  # Few runs need Pillow.

        return read_pictures(video_files(path), timeline, max_side)
    return read_stream(path, timeline, max_side)
