"""The mask of a frame between two whose masks are known, carried there by optical flow."""

import cv2
import numpy as np
from jaxtyping import Float

from .colours import outline
from .crop import Crop, Mask, box_of

Known = tuple[np.ndarray, Mask]
"""A picture and its mask."""

_DETAIL = 0.72
"""The flow's resolution over SAM's."""
_SLOPE = 1.5
"""Logits for each pixel from the outline, about as steep as SAM's."""
_SLACK = 2.0


def carried(picture: np.ndarray, before: Known, after: Known, share: float, sam_size: int) -> tuple[Mask, float]:
    """The mask at this share of the way, and the area that the two sides dispute, over that of its rim.

    A limb that is too quick for the flow is left in two places, which is how the failure shows.
    """
    boxes = box_of(before[1]), box_of(after[1])
    crop = Crop.about(np.r_[np.minimum(*boxes)[:2], np.maximum(*boxes)[2:]], picture.shape)
    scale = _DETAIL * sam_size / max(crop.width, crop.height)
    size = max(round(crop.width * scale), 32), max(round(crop.height * scale), 32)
    now = _cut(picture, crop, size)
    (one, one_error), (other, other_error) = (
        _warped(now, _cut(known, crop, size), _cut(mask * np.uint8(255), crop, size)) for known, mask in (before, after)
    )
    # Each pixel trusts the side whose colours match it, as the other may have had it covered.
    trust = (1 - share) / one_error, share / other_error
    depth = (trust[0] * one + trust[1] * other) / (trust[0] + trust[1])
    rim = np.abs(depth) < 1
    disputed = (one * other < 0) & (np.abs(one - other) > 2 * _SLACK)
    return outline(picture, crop, _SLOPE * depth, sam_size // 4), disputed.sum() / max(rim.sum(), 1)


def _cut(picture: np.ndarray, crop: Crop, size: tuple[int, int]) -> np.ndarray:
    shrinks = crop.width > 1.5 * size[0]
    return cv2.resize(picture[crop.window], size, interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR)


def _warped(now: np.ndarray, known: np.ndarray, mask: np.ndarray) -> tuple[Float[np.ndarray, "height width"], ...]:
    """The signed distance to the known outline, and the squared error of the colours, at each pixel of `now`."""
    solver = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    flow = solver.calc(cv2.cvtColor(now, cv2.COLOR_RGB2GRAY), cv2.cvtColor(known, cv2.COLOR_RGB2GRAY), None)  # pyright: ignore
    source = flow + np.dstack(np.meshgrid(*(np.arange(side, dtype=np.float32) for side in now.shape[1::-1])))
    inside, outside = (cv2.distanceTransform(part.view(np.uint8), cv2.DIST_L2, 3) for part in (mask > 127, mask <= 127))
    depth = np.clip(inside - outside - np.sign(inside - outside) / 2, -6, 6)
    depth, colours = (
        cv2.remap(each, source, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)  # pyright: ignore
        for each in (depth, known)
    )
    error = cv2.transform(cv2.absdiff(now, colours).astype(np.float32), np.full((1, 3), 1 / 3))
    return depth, np.square(cv2.blur(error, (3, 3))) + 9
