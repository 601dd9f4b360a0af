"""Settings of the export stage."""

from pydantic import ConfigDict, Field

from .retired import former_keys
from .section import Section


class ExportSettings(Section):
    model_config = ConfigDict(json_schema_extra=former_keys("export"))

    clip_name: str = Field(default="rotorig", min_length=1)
    """The new clip's name. Where the file has a clip of that name, .001, .002 and so on is added."""
    fps: float | None = Field(default=None, ge=1, le=240)
    """Keys a second, in real time. If it is not set, each frame of the video or the source clip is a key."""
    tolerance: float = Field(default=0, ge=0, le=0.1)
    """Keys are dropped while no vertex strays further than this share of the character's size. Try 0.002."""
    root_bone: bool = False
    """Add one bone on the floor above all others, which carries the travel and heading for a game engine."""
    clip_only: bool = False
    """Leave the mesh and the rig's own clips out of an FBX, for an engine that has the character already."""
    preview: bool = True
    """Also make a video of the footage, the fitted overlay and the character, side by side."""
    preview_height: int = Field(default=400, ge=64, le=2160)
    """Its most pixels. A wide video's is lower."""
