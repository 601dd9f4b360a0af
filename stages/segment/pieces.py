"""The separate pieces of a mask."""

import cv2
import numpy as np
from jaxtyping import Int

from .crop import Mask


def grouped(mask: Mask, reach: float) -> tuple[Int[np.ndarray, "height width"], Int[np.ndarray, "group"]]:
    """Each pixel's group and each group's area. Pieces within twice `reach` of each other are one group."""
    side = 2 * round(reach) + 1
    count, groups = cv2.connectedComponents(cv2.dilate(mask.view(np.uint8), np.ones((side, side), np.uint8)))
    return groups, np.bincount(groups[mask], minlength=count)


def cores(mask: Mask, radius: float) -> Int[np.ndarray, "height width"]:
    """Numbers from 1 the pieces that are left when all that is thinner than a disc of this radius has gone."""
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * max(round(radius), 1) + 1,) * 2)
    return cv2.connectedComponents(cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_OPEN, disc))[1]


def largest_piece(mask: Mask) -> Mask:
    groups, areas = grouped(mask, 0.01 * max(mask.shape))
    return mask & (groups == areas.argmax())


def shared(mask: Mask, other: Mask) -> float:
    """The share of the first that the second covers."""
    return np.count_nonzero(mask & other) / max(np.count_nonzero(mask), 1)
