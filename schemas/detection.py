"""What the stages need of a landmark model."""

from collections.abc import Mapping
from dataclasses import astuple, dataclass
from typing import Protocol, Self

import numpy as np
from jaxtyping import Float, Int, UInt8

WINDOW_SIDE = 2.5
"""In multiples of the body's reach from the hips."""


@dataclass(frozen=True)
class Window:
    """A square that should have the hips in its middle and the shoulders straight above them."""

    centre: Float[np.ndarray, "xy"]
    side: float
    angle: float
    """Radians clockwise."""
    mirrored: bool = False

    @property
    def axes(self) -> Float[np.ndarray, "2 2"]:
        """From its own to the picture's."""
        cos, sin = np.cos(self.angle), np.sin(self.angle)
        return np.array([[cos, -sin], [sin, cos]]) * [-1 if self.mirrored else 1, 1]


@dataclass(frozen=True)
class Detection:
    """Of `landmarks.PERSON`, in the picture's axes."""

    pixels: Float[np.ndarray, "point xy"]
    confidence: Float[np.ndarray, "point"]
    guess: Float[np.ndarray, "point xyz"]
    """In metres."""
    reach: float
    """The pixels from the hips within which the whole body lies, whether in the picture or not."""


@dataclass(frozen=True)
class Detections:
    """Those of some frames of a video."""

    frames: Int[np.ndarray, "shot"]
    pixels: Float[np.ndarray, "shot point xy"]
    confidence: Float[np.ndarray, "shot point"]
    guess: Float[np.ndarray, "shot point xyz"]
    reach: Float[np.ndarray, "shot"]

    @classmethod
    def of(cls, by_frame: Mapping[int, Detection]) -> Self:
        return cls(
            *map(np.array, zip(*((frame, *astuple(by_frame[frame])) for frame in sorted(by_frame)), strict=True))
        )

    def by_frame(self) -> dict[int, Detection]:
        found = map(Detection, self.pixels, self.confidence, self.guess, self.reach.tolist())
        return dict(zip(self.frames.tolist(), found, strict=True))


class Detector(Protocol):
    def __call__(self, picture: UInt8[np.ndarray, "height width rgb"], window: Window, /) -> Detection: ...
