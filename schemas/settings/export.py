"""Settings of the export stage."""

from pydantic import Field

from .section import Section


class ExportSettings(Section):
    clip_name: str = Field(default="rotorig", min_length=1)
    """The new clip's name. Where the file has a clip of that name, .001, .002 and so on is added."""
    preview: bool = True
    """Also make a video of the footage, the fitted overlay and the character, side by side."""
