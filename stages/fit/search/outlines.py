"""Masks as the kernels take them."""

import cv2
import numpy as np
from jaxtyping import Bool, Float
from scipy.ndimage import gaussian_filter, map_coordinates

from ....kinematics.rotations import unit
from ....schemas.frames import Frames, areas
from ....splatting.crops import Crops, follow
from ..kernels.data import FINE_STEP, Outlines

SIDE, MARGIN, OUTLINE_PIECES = 176, 0.25, 260
FINE = 2
"""Distances are measured on a crop this many times finer, which keeps the gap between two legs open."""


def trace(masks: Frames, focal: float) -> tuple[Outlines, Crops]:
    crops, count = follow(masks, SIDE, MARGIN), len(masks)
    area = areas(masks) * crops.zoom**2
    size, outlines = float(np.sqrt(np.median(area[area > 0]))), no_outlines(count)
    outlines.lens[:], outlines.unit[:] = crop_lenses(crops, focal, np.array(masks.shape[:0:-1]) / 2), size
    for frame, mask in enumerate(masks):
        field, outlines.pieces[frame] = _outline(mask, crops, frame, size)
        outlines.outside[frame] = np.round(field / FINE_STEP)
    return outlines, crops


def no_outlines(count: int) -> Outlines:
    fields, pieces = np.zeros((count, SIDE, SIDE), np.int16), np.zeros((count, OUTLINE_PIECES, 6))
    return Outlines(np.zeros((count, 3)), np.zeros(count), fields, pieces, np.full(pieces.shape[:2], -1, np.int32))


def crop_lenses(crops: Crops, focal: float, centre: Float[np.ndarray, "xy"]) -> Float[np.ndarray, "frame 3"]:
    return np.column_stack([focal * crops.zoom, (centre - crops.corner) * crops.zoom[:, None]])


def _outline(
    mask: Bool[np.ndarray, "height width"], crops: Crops, frame: int, size: float
) -> tuple[np.ndarray, np.ndarray]:
    """The signed distance from the mask, and pieces of its outline. The picture's edge is no outline."""
    fine, pieces = Crops(crops.corner, crops.zoom * FINE, crops.side * FINE), np.zeros((OUTLINE_PIECES, 6))
    inside = (fine.cut(frame, mask.view(np.uint8) * np.uint8(255)) > 127).astype(np.uint8)
    if not inside.any():
        return np.zeros((crops.side, crops.side)), pieces
    low, high = -crops.corner[frame] * crops.zoom[frame], (mask.shape[::-1] - crops.corner[frame]) * crops.zoom[frame]
    far, near = (cv2.distanceTransform(side, cv2.DIST_L2, 5) for side in (1 - inside, inside))
    distance = (far - near + inside - 0.5) / FINE

    at = np.concatenate(cv2.findContours(inside, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0])[:, 0]
    length, at = len(at) / FINE, at[np.linspace(0, len(at) - 1, min(len(at), OUTLINE_PIECES)).astype(int)]
    slope = np.gradient(gaussian_filter(distance, 1.5))
    normal = unit(np.stack([slope[1][at[:, 1], at[:, 0]], slope[0][at[:, 1], at[:, 0]]], 1))
    at = (at + 0.5 + 0.5 * normal) / FINE
    steps = np.linspace(0.5, 0.05 * size, 6)
    ahead = at[:, None] + steps[:, None] * normal[:, None]
    free = map_coordinates(distance, np.moveaxis(ahead[..., ::-1] * FINE - 0.5, -1, 0), order=1, mode="nearest")
    room = np.maximum(np.where(free > 0.7 * steps, steps, 0).max(1), 0.5)
    in_picture = ((at > low + 1.5) & (at < high - 1.5)).all(1)
    pieces[: len(at)] = np.column_stack([at, normal, room, in_picture * length / len(at) / size])

    field = cv2.resize(distance, (crops.side, crops.side), interpolation=cv2.INTER_AREA)
    if not in_picture.all():
        middles = np.arange(crops.side) + 0.5
        field[:, (middles < low[0]) | (middles > high[0])] = 0
        field[(middles < low[1]) | (middles > high[1])] = 0
    return field, pieces
