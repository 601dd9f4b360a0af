"""Settings of the ingest stage."""

from typing import Literal, Self

from pydantic import Field, model_validator

from .section import Section

Axis = Literal["auto", "x", "y", "z", "-x", "-y", "-z"]


class IngestSettings(Section):
    points: int = Field(default=2000, ge=200, le=20_000)
    """How many points, and so Gaussians, stand for the character's surface."""
    smallest_part: float = Field(default=0.06, ge=0, le=0.5)
    """Branches shorter than this share of the character's size, such as fingers, are not fitted."""
    up: Axis = "auto"
    """The axis that points up from the character's floor, in its file."""
    facing: Axis = "auto"
    """The axis along which the character looks, in its file."""
    source_up: Axis = "auto"
    """As `up`, for the rig that a motion is carried from: the source of `retarget`, or that of --via."""
    source_facing: Axis = "auto"
    """As `facing`, for that rig."""
    allowed_folder: str | None = None
    """A rig may refer to files in or below its own folder, and in or below this one."""
    mend_weights: bool = False
    """Give vertices that have no weight their neighbours' in the written file too, which is otherwise unchanged."""

    @model_validator(mode="after")
    def _axes_differ(self) -> Self:
        for up, facing in ((self.up, self.facing), (self.source_up, self.source_facing)):
            if up != "auto" and up[-1] == facing[-1]:
                raise ValueError(f"a character cannot face along {facing} while {up} is up")
        return self

    def of_source(self) -> Self:
        """The settings for the rig that a motion is carried from."""
        return self.model_copy(update={"up": self.source_up, "facing": self.source_facing})
