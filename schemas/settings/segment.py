"""Settings of the segment stage."""

from typing import Self

from pydantic import Field, NonNegativeFloat, NonNegativeInt, model_validator

from .section import Section


class SegmentSettings(Section):
    point: tuple[NonNegativeFloat, NonNegativeFloat] | None = None
    """A point on the subject: x, y from the top left, in pixels of the video as a player shows it."""
    box: tuple[NonNegativeFloat, NonNegativeFloat, NonNegativeFloat, NonNegativeFloat] | None = None
    """A box about the whole subject: left, top, right, bottom, in the same pixels."""
    frame: NonNegativeInt | None = None
    """The frame that `point` and `box` refer to, counted from 0 in the whole video. By default, the first one kept."""
    gap: float = Field(default=0.17, ge=0, le=1)
    """The most seconds between the frames that SAM sees; optical flow fills in the rest. With 0, SAM sees them all,
    also of a person."""
    tolerance: float = Field(default=0.13, ge=0)
    """SAM also sees a frame if the flow from before and from after disagree on over this share of the outline."""
    size: int = Field(default=384, ge=224, le=1024, multiple_of=32)
    """The side in pixels of the crop about the subject that SAM sees. Larger is finer and slower."""
    model: str = "facebook/sam2.1-hiera-tiny"
    """A SAM 2.1 video model: its name on the Hugging Face hub, or a folder."""
    revision: str = "de431c4043854a71d8101e17995dfe596bf101a5"
    """The commit of `model` on the hub."""

    @model_validator(mode="after")
    def _box_has_area(self) -> Self:
        if self.box and (self.box[0] >= self.box[2] or self.box[1] >= self.box[3]):
            raise ValueError("box is left, top, right, bottom, with left < right and top < bottom")
        return self
