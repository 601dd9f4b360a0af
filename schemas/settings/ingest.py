"""Settings of the ingest stage."""

from pydantic import Field

from .section import Section


class IngestSettings(Section):
    points: int = Field(default=2000, ge=200, le=20_000)
    """How many points, and so Gaussians, stand for the character's surface."""
    smallest_part: float = Field(default=0.06, ge=0, le=0.5)
    """Branches shorter than this share of the character's size, such as fingers, are not fitted."""
