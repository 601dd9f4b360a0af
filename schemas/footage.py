"""What the video stages make."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Bool, Float, UInt8


@dataclass(frozen=True)
class Footage:
    """Upright sRGB frames with square pixels."""

    frames: UInt8[np.ndarray, "frame height width rgb"]
    seconds: Float[np.ndarray, "frame"]
    """When each frame is shown; starts at 0 and rises strictly."""
    scale: float = 1.0
    """The size of these frames over the size at which a player shows the video."""


@dataclass(frozen=True)
class Masks:
    """The subject's pixels, at the size of the footage. A frame without the subject is all false."""

    subject: Bool[np.ndarray, "frame height width"]
