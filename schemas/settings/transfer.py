"""Settings of Motion2Motion: how example clips are matched, and how far they are followed."""

from typing import Annotated, Literal

from pydantic import Field

from .section import Section

Feature = Literal["rotation", "position", "velocity"]


class TransferSettings(Section):
    features: tuple[Feature, ...] = Field(default=("rotation", "velocity"), min_length=1)
    """What is compared of each bone: any of rotation, position and velocity."""
    window: int = Field(default=11, ge=1, le=120)
    """The frames in a patch, at 30 a second."""
    alpha: float = Field(default=0.85, ge=0, le=1)
    """The weight of the bound bones in a match. More follows the source more and varies less."""
    rounds: int = Field(default=3, ge=1, le=20)
    """Of matching and blending, on each level."""
    levels: int = Field(default=3, ge=1, le=8)
    """Of the pyramid in time; each has three quarters of the frames of the next."""
    continuity: float = Field(default=0.7, ge=0, le=100)
    """The cost of a jump between patches. More plays longer stretches of one example; the paper has 0."""
    noise: float = Field(default=1.0, ge=0, le=100)
    """The standard deviation of the noise from which unbound bones start."""
    seed: int = Field(default=0, ge=0)
    """Of that noise. Another seed gives another variation."""
    speeds: tuple[Annotated[float, Field(ge=0.1, le=10)], ...] = Field(
        default=(0.6, 0.78, 1.0, 1.3, 1.7), min_length=1, max_length=16
    )
    """Each example is offered at each of these speeds."""
    mirror: bool = True
    """Also offer each example with left and right swapped."""
    guard: bool = True
    """Follow the examples only as far as they resemble the source. Without it they are always followed."""
    style: float = Field(default=1.0, ge=0, le=1)
    """How far paired bones take on the manner of an example that closely resembles the source. At 0 they only copy."""
    well_seen: float = Field(default=0.6, gt=0, le=1)
    """A bone that the footage shows at least this well stays as filmed."""
