"""Crops of pictures, and square ones that follow the subject."""

from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np
from jaxtyping import Bool, Float
from scipy.ndimage import gaussian_filter1d, maximum_filter1d

_HALVING = 1.5
"""The variance, in square pixels, of the blur that halving a picture brings. It is ten times as quick as a blur."""


def resample(
    picture: np.ndarray,
    corner: Float[np.ndarray, "xy"],
    axes: Float[np.ndarray, "2 2"],
    size: tuple[int, int],
    ground: tuple[float, ...] | None = None,
) -> np.ndarray:
    """The crop of that width and height whose point p shows the picture's corner + axes @ p.

    Past the picture's edge is the colour `ground`, or else its last pixels go on.
    """
    if (step := np.sqrt(abs(np.linalg.det(axes)))) > 4 / 3:
        reached = corner + np.array([[0, 0], [size[0], 0], [0, size[1]], size]) @ axes.T
        reached, spare = reached.clip(0, picture.shape[1::-1]), 3 * step + 3  # Only this part is worth blurring.
        (left, top), (right, bottom) = np.array([reached.min(0) - spare, reached.max(0) + spare]).clip(0).astype(int)
        picture, corner, variance = picture[top:bottom, left:right], corner - [left, top], (0.4 * step) ** 2
        while variance > 0.8 * _HALVING:
            picture, corner, axes = cv2.pyrDown(picture), corner / 2 + 0.25, axes / 2
            variance = (variance - _HALVING) / 4
        if variance > 0.25:
            picture = cv2.GaussianBlur(picture, (2 * round(2 * variance**0.5) + 1,) * 2, variance**0.5)
    warp = np.column_stack([axes, corner + axes.sum(1) / 2 - 0.5])
    border = cv2.BORDER_CONSTANT if ground else cv2.BORDER_REPLICATE
    return cv2.warpAffine(picture, warp, size, None, cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, border, ground or ())


@dataclass(frozen=True)
class Crops:
    """crop pixel = (footage pixel - corner) * zoom."""

    corner: Float[np.ndarray, "frame xy"]
    zoom: Float[np.ndarray, "frame"]
    side: int

    def cut(self, frame: int, picture: np.ndarray, ground: tuple[float, ...] | None = None) -> np.ndarray:
        return resample(picture, self.corner[frame], np.eye(2) / self.zoom[frame], (self.side, self.side), ground)

    def to_crop(self, pixels: Float[np.ndarray, "frame point xy"]) -> Float[np.ndarray, "frame point xy"]:
        return (pixels - self.corner[:, None]) * self.zoom[:, None, None]


def boxes(masks: Iterable[Bool[np.ndarray, "height width"]]) -> Float[np.ndarray, "frame 4"]:
    """Left, top, width and height of each mask; an empty one's is taken from its neighbours in time."""
    found = np.array([cv2.boundingRect(mask.view(np.uint8)) for mask in masks], float)
    frames, present = np.arange(len(found)), found[:, 2] > 0
    return np.stack([np.interp(frames, frames[present], column) for column in found[present].T], axis=1)


def follow(masks: Iterable[Bool[np.ndarray, "height width"]], side: int, margin: float) -> Crops:
    """Windows that move smoothly and hold the whole subject, with `margin` times its size to spare."""
    box = boxes(masks)
    centre = box[:, :2] + box[:, 2:] / 2
    # Continued straight on at both ends, so that smoothing does not leave a travelling subject behind.
    padded = np.pad(centre, ((8, 8), (0, 0)), "reflect", reflect_type="odd")
    smooth = gaussian_filter1d(padded, 2, axis=0)[8:-8]
    needed = (box[:, 2:] + 2 * np.abs(centre - smooth)).max(1)
    span = (1 + margin) * gaussian_filter1d(maximum_filter1d(needed, 49), 8) + 4
    return Crops(smooth - span[:, None] / 2, side / span, side)
