"""The part of a frame that SAM sees, stretched to its square input."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
from jaxtyping import Bool, Float

from ...splatting.crops import resample

Mask = Bool[np.ndarray, "height width"]
Box = Float[np.ndarray, "4"]
"""Left, top, right, bottom."""

_MARGIN = 0.12
_MOST_STRETCH = 1.8
_LEAST_SIDE = 96


def box_of(mask: Mask) -> Box:
    left, top, width, height = cv2.boundingRect(mask.astype(np.uint8))
    return np.array([left, top, left + width, top + height], float)


def box_overlap(one: Box, other: Box) -> float:
    """Intersection over union."""
    shared = np.maximum(np.minimum(one[2:], other[2:]) - np.maximum(one[:2], other[:2]), 0).prod()
    return shared / max(np.prod(one[2:] - one[:2]) + np.prod(other[2:] - other[:2]) - shared, 1e-9)


def widened(box: Box, share: float) -> Box:
    """By this share of its longer side, all round."""
    return box + share * (box[2:] - box[:2]).max() * np.array([-1, -1, 1, 1])


@dataclass(frozen=True)
class Crop:
    left: int
    top: int
    width: int
    height: int

    @classmethod
    def whole(cls, shape: tuple[int, ...]) -> Self:
        return cls(0, 0, shape[1], shape[0])

    @classmethod
    def about(cls, box: Box, shape: tuple[int, ...]) -> Self:
        """The box with room for limbs to swing out, moved and cut to lie inside a frame of this shape."""
        frame, sides = np.array(shape[1::-1]), box[2:] - box[:2]
        sides = sides + 2 * _MARGIN * sides.max()
        sides = np.minimum(np.maximum(sides, max(sides.max() / _MOST_STRETCH, _LEAST_SIDE)), frame).round()
        corner = np.clip((box[:2] + box[2:] - sides) / 2, 0, frame - sides)
        return cls(*(int(value) for value in (*corner, *sides)))

    @property
    def window(self) -> tuple[slice, slice]:
        return slice(self.top, self.top + self.height), slice(self.left, self.left + self.width)

    def cut(self, picture: np.ndarray, size: int | tuple[int, int]) -> np.ndarray:
        """To a square of that side, or to that width and height."""
        size = (size, size) if isinstance(size, int) else size
        return resample(picture[self.window], np.zeros(2), np.diag(np.divide((self.width, self.height), size)), size)

    def fractions(self, points: Float[np.ndarray, "*point xy"]) -> Float[np.ndarray, "*point xy"]:
        """Points of the frame, from 0 to 1 across the crop."""
        return (points - (self.left, self.top)) / (self.width, self.height)

    def enlarge(self, logits: Float[np.ndarray, "side side"]) -> Float[np.ndarray, "height width"]:
        return cv2.resize(logits, (self.width, self.height), interpolation=cv2.INTER_CUBIC)

    def paste(self, logits: Float[np.ndarray, "side side"], shape: tuple[int, ...]) -> Mask:
        mask = np.zeros(shape[:2], bool)
        mask[self.window] = self.enlarge(logits) > 0
        return mask

    def cuts_off(self, mask: Mask) -> bool:
        """Whether the mask reaches an edge of the crop beyond which the frame goes on."""
        box, slack = box_of(mask), 0.01 * max(self.width, self.height)
        edges = np.array([self.left, self.top, self.left + self.width, self.top + self.height])
        return bool(((np.abs(box - edges) <= slack) & (edges != (0, 0, *mask.shape[::-1]))).any())
