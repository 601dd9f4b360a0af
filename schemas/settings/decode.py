"""Settings of the decode stage."""

from pydantic import Field

from .section import Section


class DecodeSettings(Section):
    max_side: int = Field(default=960, ge=64, le=4096)
    """Frames are scaled down until their longer side is at most this many pixels."""
    max_frames: int = Field(default=1800, ge=3)
    """Longer videos are refused. All frames are held in memory: 1.6 MB each at 960 x 540."""
