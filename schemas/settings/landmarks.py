"""Settings of the landmarks stage."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from .section import Section


def _table(value: Any) -> Any:
    """Takes a table, or POINT=BONE items as --set gives them."""
    if isinstance(value, list | tuple):
        if faulty := [item for item in value if "=" not in str(item)]:
            raise ValueError(f"{faulty[0]!r} is not of the form point=bone")
        items = [tuple(part.strip() for part in item.split("=", 1)) for item in value]
        if len(value := dict(items)) < len(items):
            raise ValueError("a point is given twice")
    return value


class LandmarksSettings(Section):
    enabled: bool = True
    """Whether a person's joints are looked for, when the rig is a humanoid."""
    model: str | None = None
    """A folder that holds pose_landmark_full.tflite; by default the one that `rotorig models` fills."""
    looks: int = Field(default=2, ge=1, le=20)
    """The crops that are averaged in a frame whose mask came from BlazePose, counting the one that gave the mask."""
    tries: int = Field(default=10, ge=0, le=200)
    """Further crops that are tried, on the way forwards and again backwards, in a frame where the model is unsure."""
    map: Annotated[dict[str, str], BeforeValidator(_table)] = Field(default={})
    """For --landmarks: the bone at whose joint a point lies, as in paw=FrontFoot.L, or no name to leave it out."""
