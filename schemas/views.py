"""What views makes: the subject from other sides."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from jaxtyping import Int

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


@dataclass(frozen=True)
class Views:
    views: tuple[View, ...]
