"""The mask of a frame between two whose masks are known, carried there by optical flow."""

import cv2
import numpy as np
from jaxtyping import Float

from ...schemas.threads import threaded_map
from .colours import outline
from .crop import Crop, Mask, box_of

Known = tuple[np.ndarray, Mask]
"""A picture and its mask."""

_DETAIL = 0.72
"""The flow's resolution over SAM's."""
_SLOPE = 1.5
"""Logits for each pixel from the outline, about as steep as SAM's."""
_SLACK = 2.0
_LUMA = np.array([0.299, 0.587, 0.114])
_SWEEP, _UNSURE = 17, 1.2


def carried(picture: np.ndarray, before: Known, after: Known, share: float, sam_size: int) -> tuple[Mask, float]:
    """The mask at this share of the way, and the share of its outline that the two sides dispute.

    A limb that is too quick for the flow is left in two places, which is how the failure shows.
    """
    boxes = box_of(before[1]), box_of(after[1])
    crop = Crop.about(np.r_[np.minimum(*boxes)[:2], np.maximum(*boxes)[2:]], picture.shape)
    scale = min(_DETAIL * sam_size / max(crop.width, crop.height), 1.25)
    size = max(round(crop.width * scale), 32), max(round(crop.height * scale), 32)
    now = crop.cut(picture, size)
    sides = [(crop.cut(known, size), crop.cut(mask * np.uint8(255), size) > 127) for known, mask in (before, after)]
    grey = _telling_grey(*sides[0])
    (one, one_error), (other, other_error) = threaded_map(lambda side: _warped(now, *side, grey), sides)
    # Each pixel trusts the side whose colours match it, as the other may have had it covered.
    trust = (1 - share) / one_error, share / other_error
    depth = (trust[0] * one + trust[1] * other) / (trust[0] + trust[1])
    disputed = (one * other < 0) & (np.abs(one - other) > 2 * _SLACK)
    # Where a limb swept through, the flow says little, and colour decides.
    swept = cv2.dilate(disputed.view(np.uint8), np.ones((_SWEEP, _SWEEP), np.uint8)) > 0
    logits = np.where(swept, np.clip(_SLOPE * depth, -_UNSURE, _UNSURE), _SLOPE * depth)
    return outline(picture, crop, logits, sam_size // 4), (_astray(one, other) + _astray(other, one)) / 2


def _astray(one: np.ndarray, other: np.ndarray) -> float:
    """Counted by length and not by area, so that a thin leg weighs as much as a thick one."""
    inside = (one > 0).view(np.uint8)
    edge = inside > cv2.erode(inside, np.ones((3, 3), np.uint8))
    return float(np.mean(other[edge] < -1.5 * _SLACK)) if edge.any() else 1.0


def _telling_grey(picture: np.ndarray, mask: Mask) -> Float[np.ndarray, "1 rgb_and_offset"]:
    """The flow sees one channel. Brightness plus the hue that sets the subject apart keeps its outline in that."""
    subject, ground = (np.array(cv2.mean(picture, part.view(np.uint8))[:3]) for part in (mask, ~mask))
    apart = subject - ground
    hue = (apart - apart.mean()) / (np.linalg.norm(apart - apart.mean()) + 10)
    weights = 0.8 * _LUMA + np.copysign(0.5, apart @ _LUMA) * hue
    return np.r_[weights, 128 - weights @ cv2.mean(picture)[:3]][None]


def _warped(
    now: np.ndarray, known: np.ndarray, mask: Mask, grey: np.ndarray
) -> tuple[Float[np.ndarray, "height width"], ...]:
    """The signed distance to the known outline, and the squared error of the colours, at each pixel of `now`."""
    solver = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    flow = solver.calc(cv2.transform(now, grey), cv2.transform(known, grey), None)  # pyright: ignore
    source = flow + np.dstack(np.meshgrid(*(np.arange(side, dtype=np.float32) for side in now.shape[1::-1])))
    inside, outside = (cv2.distanceTransform(part.view(np.uint8), cv2.DIST_L2, 3) for part in (mask, ~mask))
    depth = np.clip(inside - outside - np.sign(inside - outside) / 2, -6, 6)
    depth, colours = (
        cv2.remap(each, source, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)  # pyright: ignore
        for each in (depth, known)
    )
    error = cv2.transform(cv2.absdiff(now, colours).astype(np.float32), np.full((1, 3), 1 / 3))
    return depth, np.square(cv2.blur(error, (3, 3))) + 9
