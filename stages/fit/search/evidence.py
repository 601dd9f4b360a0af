"""Gathers the masks, flow and features into a crop that follows the subject."""

import cv2
import numpy as np
from jaxtyping import Bool, Float
from scipy.ndimage import gaussian_filter, map_coordinates, minimum_filter
from scipy.spatial import KDTree

from ....kinematics.rotations import unit
from ....schemas.correspondence import Correspondence
from ....schemas.footage import Footage, Masks
from ....schemas.frames import areas
from ....splatting.crops import Crops
from ..kernels.data import Evidence
from ..steadying import Lens
from .looks import sample_patches

OUTLINE_PIECES = 260
FINE = 2
"""Distances are measured on a crop this many times finer, which keeps the gap between two legs open."""
THIN_BONUS = 4
FLOW_ERROR, FLOW_ERROR_SHARE = 0.01, 0.15
"""The flow's expected error: of the subject's size, and of its own length."""


def gather(
    footage: Footage, masks: Masks, found: Correspondence, crops: Crops, lens: Lens, distance: float
) -> Evidence:
    count, area = len(masks.subject), areas(masks.subject) * crops.zoom**2
    size = float(np.sqrt(np.median(area[area > 0])))
    fields, outlines = zip(*(_outline(masks.subject[frame], crops, frame, size) for frame in range(count)), strict=True)

    tracks = found.subject
    at = crops.to_crop(tracks.pixels)
    weight = tracks.valid / np.maximum(tracks.valid.sum(1, keepdims=True), 1)
    sample_at = np.full((count, crops.side, crops.side), -1, np.int16)
    frame, sample = np.nonzero(tracks.valid)
    column, row = np.clip(at[frame, sample].astype(int), 0, crops.side - 1).T
    sample_at[frame, row, column] = sample

    for pieces, places, valid in zip(outlines, at, tracks.valid, strict=True):
        pieces[:, 6] = KDTree(places[valid]).query(pieces[:, :2])[1]

    # A thin limb has few samples, but it is where the flow tells most.
    girth, telling = np.array([minimum_filter(field, 2 * int(0.04 * size) + 1) for field in fields]), weight.copy()
    telling[frame, sample] *= 1 + THIN_BONUS * np.exp(-((girth[frame, row, column] / (0.07 * size)) ** 2))
    telling /= np.maximum(telling.sum(1, keepdims=True), 1e-9) ** 0.5
    flow = np.zeros((*tracks.trust.shape, 4))
    for way, step in enumerate((1, -1)):
        other = np.clip(np.arange(count) + step, 0, count - 1)
        moved = (tracks.pixels + tracks.flow[:, way] - crops.corner[other, None]) * crops.zoom[other, None, None] - at
        expected = (FLOW_ERROR * size) ** 2 + FLOW_ERROR_SHARE**2 * (moved**2).sum(-1)
        flow[:, way] = np.dstack([moved, telling * tracks.trust[:, way], expected])

    column, row = np.moveaxis(np.clip(tracks.pixels.astype(int), 0, np.array(masks.subject.shape[:0:-1]) - 1), -1, 0)
    return Evidence(
        np.ascontiguousarray(lens.R_camera_steady),
        np.column_stack([lens.focal * crops.zoom, (lens.centre - crops.corner) * crops.zoom[:, None]]),
        distance,
        size,
        np.array(fields, np.float32),
        np.array(outlines),
        np.dstack([at, weight]),
        sample_at,
        flow,
        _shadeless(np.array([picture[y, x] for picture, y, x in zip(footage.frames, row, column, strict=True)]) / 255),
        found.appearance.features[sample_patches(found)].astype(np.float32),
    )


def _shadeless(rgb: Float[np.ndarray, "*batch 3"]) -> Float[np.ndarray, "*batch 3"]:
    """Brightness, which changes as a limb turns in the light, counts for less than hue."""
    brightness = rgb.mean(-1, keepdims=True)
    return 0.5 * brightness + 0.6 * (rgb - brightness) / (brightness + 0.1)


def _outline(
    mask: Bool[np.ndarray, "height width"], crops: Crops, frame: int, size: float
) -> tuple[np.ndarray, np.ndarray]:
    """The signed distance from the mask, and pieces of its outline. The picture's edge is no outline."""
    fine, pieces = Crops(crops.corner, crops.zoom * FINE, crops.side * FINE), np.zeros((OUTLINE_PIECES, 7))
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
    pieces[: len(at), :6] = np.column_stack([at, normal, room, in_picture * length / len(at) / size])

    field = cv2.resize(distance, (crops.side, crops.side), interpolation=cv2.INTER_AREA)
    if not in_picture.all():
        middles = np.arange(crops.side) + 0.5
        field[:, (middles < low[0]) | (middles > high[0])] = 0
        field[(middles < low[1]) | (middles > high[1])] = 0
    return field, pieces
