"""Settings of the correspond stage."""

from pydantic import Field

from .section import Section


class CorrespondSettings(Section):
    model: str = "facebook/dinov2-small"
    """A DINOv2 model's name on the Hugging Face hub, or its folder."""
    revision: str = "ed25f3a31f01632728cabb09d1542f84ab7b0056"
    patches: int = Field(default=420, ge=64, le=4096)
    """About how many 14 px patches the picture of the subject is scaled to."""
    renders: int = Field(default=20, ge=4, le=100)
    """From how many sides the rig is drawn and described."""
    rate: float = Field(default=8, gt=0)
    """At most this many frames a second are matched against the rig; flow is found for all."""
    flow_side: int = Field(default=352, ge=96, le=1024)
    """The size in pixels of the crop about the subject in which flow is found."""
