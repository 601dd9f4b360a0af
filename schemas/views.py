"""What views makes: the subject from other sides."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from jaxtyping import Float, Int

from .frames import Frames


@dataclass(frozen=True)
class View:
    name: str
    azimuth: float
    """Degrees from the main camera to its right, about the world's up axis: a first guess."""
    elevation: float
    """Degrees above the main camera: a first guess."""
    frames: Int[np.ndarray, "shot"]
    """The frame of the main footage that each picture is in step with; rising."""
    pictures: Annotated[Frames, "shot height width rgb"]
    masks: Annotated[Frames, "shot height width"]
    fov: float | None = None
    """Degrees across the picture's shorter side, where known."""
    pivots: Float[np.ndarray, "shot xy"] | None = None
    """For a view that was generated here: the pixel of the main footage on whose line of sight the camera turns, at the
    subject's depth. That point is in the middle of the picture, so the picture shows the pose but not the travel."""
    spans: Float[np.ndarray, "shot"] | None = None
    """With `pivots`: how many pixels of the main footage the picture's side covers at that point."""


@dataclass(frozen=True)
class Views:
    views: tuple[View, ...]
    notes: tuple[str, ...] = ()
    """Lines that the user should read, such as a view that covers only part of the footage."""
