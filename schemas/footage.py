"""What the video stages make."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from jaxtyping import Float

from .detection import Detections
from .frames import Frames


@dataclass(frozen=True)
class Footage:
    """Upright sRGB frames of 8 bits, with square pixels."""

    frames: Annotated[Frames, "frame height width rgb"]
    seconds: Float[np.ndarray, "frame"]
    """When each frame is shown; starts at 0 and rises strictly."""
    scale: float = 1.0
    """The size of these frames over the size at which a player shows the video."""
    first_frame: int = 0
    """The number in the whole video of the first of these frames. Users count frames in the whole video."""
    start: float = 0.0
    """The time in the whole video of the first of these frames."""
    notes: tuple[str, ...] = ()
    """Lines that the user should read, such as the time of a cut."""
    whole_frames: int = 0
    """The number of frames in the whole video, before trimming; 0 where it is not known."""
    opaque: Annotated[Frames, "frame height width"] | None = None
    """Where a video with transparency is over half opaque. `frames` then shows it on white."""


@dataclass(frozen=True)
class Masks:
    """True on the subject, at the size of the footage. A frame without the subject is all false."""

    subject: Annotated[Frames, "frame height width"]
    notes: tuple[str, ...] = ()
    """Lines that the user should read, such as which of several subjects was chosen."""
    person: Detections | None = None
    """What BlazePose found while it made these masks, so that `landmarks` need not find it again."""


@dataclass(frozen=True)
class Expected:
    """All that the masks depend on of the rig, so that rigs of one kind share them."""

    person: bool = False
    model: str | None = None
    """The folder of BlazePose's weights, as in `landmarks.model`."""
