"""Settings of the decode stage."""

from typing import Self

from pydantic import Field, PositiveFloat, model_validator

from .section import Section


class DecodeSettings(Section):
    start: float = Field(default=0, ge=0)
    """Frames before this many seconds into the video are left out."""
    end: PositiveFloat | None = None
    """Frames from this many seconds on are left out. It may lie past the video's end."""
    rate: float = Field(default=24, ge=0.1, le=1000)
    """The frames a second of a folder of pictures. A video file has its own times."""
    max_side: int = Field(default=960, ge=64, le=4096)
    """Frames are scaled down until their longer side is at most this many pixels."""
    max_frames: int = Field(default=18_000, ge=3)
    """A video that is longer after trimming is refused. This is ten minutes at 30 frames a second."""

    @model_validator(mode="after")
    def _ends_after_start(self) -> Self:
        if self.end is not None and self.end <= self.start:
            raise ValueError("end must come after start")
        return self
