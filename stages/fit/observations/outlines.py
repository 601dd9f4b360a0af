"""Each picture's camera and mask, as the compiled code takes them: in a crop that follows the subject."""

from typing import NamedTuple

import cv2
import numpy as np
from jaxtyping import Bool, Float, Int, Shaped
from scipy.ndimage import gaussian_filter, map_coordinates

from ....kinematics.rotations import unit
from ....schemas.frames import Frames, areas
from ....schemas.threads import threaded_map
from ....splatting.crops import Crops, follow
from .paging import per_frame

CROP_PIXELS = 176
MARGIN = 0.25
OUTLINE_PIECES = 260
FINE = 2
"""Distances are measured on a crop this many times finer, which keeps the gap between two legs open."""
HIDDEN_EDGE = 2.0
"""Pixels by which what is in front may reach further than it was found to."""
FOREIGN_SHARE = 0.6
DISTANCE_STEP = 1 / 128
"""Of a pixel."""
LENS = np.dtype([(name, float) for name in ("focal", "centre_x", "centre_y", "unit", "weight")])
"""The unit, which measures every tolerance, is the root of the subject's usual area. The weight is the shot's."""
PIECE = np.dtype(
    [
        *((name, np.float32) for name in ("x", "y", "normal_x", "normal_y", "clearance", "length")),
        ("patch", np.int32),
        ("is_foreign", np.int32),
    ]
)
"""Of an outline. The clearance is the free room along its outward normal. The patch has its features, or is -1.
A foreign piece belongs to something that the rig lacks, and its length is cut down."""


class Shots(NamedTuple):
    """A shot is one picture of one view. The main footage is view 0, and its frames are the first shots."""

    at: Int[np.ndarray, "frame view"]
    """-1 where a view has no picture of a frame."""
    lenses: Shaped[np.ndarray, "shot"]
    T_view_camera: Float[np.ndarray, "shot 3 4"]
    """From the main camera's axes."""
    outside: Int[np.ndarray, "shot side side"]
    """The distance from the mask, in DISTANCE_STEPs."""
    pieces: Shaped[np.ndarray, "shot piece"]
    R_camera_steady: Float[np.ndarray, "frame 3 3"]
    distance: float
    """From the main camera to the point that its pitch and roll turn about."""


class Traced(NamedTuple):
    crops: Crops
    unit: float
    outside: Int[np.ndarray, "shot side side"]
    pieces: Shaped[np.ndarray, "shot piece"]


def trace(masks: Frames) -> Traced:
    crops = follow(masks, CROP_PIXELS, MARGIN)
    area = areas(masks) * crops.zoom**2
    size = float(np.sqrt(np.median(area[area > 0])))
    outside = per_frame(len(masks), (CROP_PIXELS, CROP_PIXELS), np.int16)
    pieces = np.zeros((len(masks), OUTLINE_PIECES), PIECE)
    for frame, (field, own) in enumerate(threaded_map(lambda one: _outline(*one, crops, size), enumerate(masks))):
        outside[frame], pieces[frame] = np.round(field / DISTANCE_STEP), own
    return Traced(crops, size, outside, pieces)


def allow_behind(traced: Traced, hidden: Bool[np.ndarray, "shot row column"]) -> None:
    """The body may lie behind what is in front of it, and the edge of that is no outline. `hidden` may be coarser."""
    outside, pieces = traced.outside, traced.pieces
    for frame in np.flatnonzero(hidden.any((1, 2))):
        clear = cv2.resize(~hidden[frame] * np.uint8(255), outside.shape[1:]) > 127
        distance = np.maximum(cv2.distanceTransform(clear.view(np.uint8), cv2.DIST_L2, 5) - HIDDEN_EDGE, 0)
        outside[frame] = np.minimum(outside[frame], distance.clip(0, CROP_PIXELS) / DISTANCE_STEP)
        column, row = xy(pieces[frame]).astype(int).clip(0, CROP_PIXELS - 1).T
        pieces["length"][frame] *= distance[row, column] > 1


def discount(pieces: Shaped[np.ndarray, "*piece"], shares: Float[np.ndarray, "*piece"]) -> None:
    """Leaves each that share of its weight."""
    pieces["length"] *= shares
    pieces["is_foreign"] |= shares < FOREIGN_SHARE


def crop_lenses(
    crops: Crops, focal: float, centre: Float[np.ndarray, "xy"], size: np.ndarray | float
) -> Shaped[np.ndarray, "shot"]:
    lenses = np.ones(len(crops.zoom), LENS)
    lenses["focal"] = focal * crops.zoom
    lenses["centre_x"], lenses["centre_y"] = (centre - crops.corner).T * crops.zoom
    lenses["unit"] = size
    return lenses


def xy(records: np.ndarray) -> Float[np.ndarray, "*record xy"]:
    return np.stack([records["x"], records["y"]], axis=-1)


def _outline(
    frame: int, mask: Bool[np.ndarray, "height width"], crops: Crops, size: float
) -> tuple[np.ndarray, np.ndarray]:
    """The signed distance from the mask, and pieces of its outline. The picture's edge is no outline."""
    fine = Crops(crops.corner, crops.zoom * FINE, crops.side * FINE)
    pieces = np.zeros(OUTLINE_PIECES, PIECE)
    pieces["patch"] = -1
    inside = (fine.cut(frame, mask.view(np.uint8) * np.uint8(255)) > 127).astype(np.uint8)
    if not inside.any():
        return np.zeros((crops.side, crops.side)), pieces
    low, high = -crops.corner[frame] * crops.zoom[frame], (mask.shape[::-1] - crops.corner[frame]) * crops.zoom[frame]
    far, near = (cv2.distanceTransform(side, cv2.DIST_L2, 5) for side in (1 - inside, inside))
    distance = (far - near + inside - 0.5) / FINE

    at = np.concatenate(cv2.findContours(inside, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0])[:, 0]
    length = len(at) / FINE
    at = at[np.linspace(0, len(at) - 1, min(len(at), OUTLINE_PIECES)).astype(int)]
    slope = np.gradient(gaussian_filter(distance, 1.5))
    normal = unit(np.stack([slope[1][at[:, 1], at[:, 0]], slope[0][at[:, 1], at[:, 0]]], 1))
    at = (at + 0.5 + 0.5 * normal) / FINE
    steps = np.linspace(0.5, 0.05 * size, 6)
    ahead = at[:, None] + steps[:, None] * normal[:, None]
    free = map_coordinates(distance, np.moveaxis(ahead[..., ::-1] * FINE - 0.5, -1, 0), order=1, mode="nearest")
    in_picture = ((at > low + 1.5) & (at < high - 1.5)).all(1)
    used = pieces[: len(at)]
    used["x"], used["y"] = at.T
    used["normal_x"], used["normal_y"] = normal.T
    used["clearance"] = np.maximum(np.where(free > 0.7 * steps, steps, 0).max(1), 0.5)
    used["length"] = in_picture * length / len(at) / size

    field = cv2.resize(distance, (crops.side, crops.side), interpolation=cv2.INTER_AREA)
    if not in_picture.all():
        middles = np.arange(crops.side) + 0.5
        field[:, (middles < low[0]) | (middles > high[0])] = 0
        field[(middles < low[1]) | (middles > high[1])] = 0
    return field, pieces
