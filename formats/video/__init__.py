"""Reads videos, which are files or folders of pictures, and writes MP4."""

from .files import VIDEO_ENDINGS, video_files
from .reader import check_video, read_video, timeline_of
from .timeline import MIN_FRAMES, Picture, Timeline, require_length
from .writer import encode_video

__all__ = [
    "MIN_FRAMES",
    "VIDEO_ENDINGS",
    "Picture",
    "Timeline",
    "check_video",
    "encode_video",
    "read_video",
    "require_length",
    "timeline_of",
    "video_files",
]
