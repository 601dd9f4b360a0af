"""Points spread over the subject in the main footage, with their flow, as the compiled code takes them."""

from typing import NamedTuple

import cv2
import numpy as np
from jaxtyping import Int, Shaped
from scipy.spatial import KDTree

from ....schemas.correspondence import Correspondence
from ....schemas.threads import threaded_map
from .outlines import DISTANCE_STEP, Traced, xy
from .paging import per_frame

THIN_BONUS = 4
FLOW_ERROR = 0.01
"""The flow's expected error, as a share of the subject's size..."""
FLOW_ERROR_SHARE = 0.15
"""...and of its own length."""
PLACE = np.dtype([*((name, np.float32) for name in ("x", "y", "area")), ("patch", np.uint32)])
"""The area is a share of the subject's, and 0 for the padding."""
FLOW = np.dtype([(name, np.float32) for name in ("x", "y", "weight", "variance")])
"""A step into the neighbouring frame's crop."""
FORWARDS, BACKWARDS = range(2)
CELL_PIXELS = 3
"""Of the grid in which samples are looked up. The compiled code holds this number too."""


class Samples(NamedTuple):
    places: Shaped[np.ndarray, "frame sample"]
    """In the order of their cells, row by row."""
    cell_starts: Int[np.ndarray, "frame row column"]
    """The first sample in or after each cell, with one more column for the row's end."""
    flow: Shaped[np.ndarray, "frame way sample"]


def sample(traced: Traced, found: Correspondence) -> Samples:
    tracks, crops, size = found.subject, traced.crops, traced.unit
    count = len(crops.zoom)
    places = per_frame(count, tracks.valid.shape[1:], PLACE)
    around = np.ones((2 * int(0.04 * size) + 1,) * 2, np.uint8)
    cells = -(-crops.side // CELL_PIXELS)
    cell_starts = per_frame(count, (cells, cells + 1), np.uint16)
    flow = per_frame(count, tracks.trust.shape[1:], FLOW)

    def fill(frame: int) -> None:
        valid, at = tracks.valid[frame], (tracks.pixels[frame] - crops.corner[frame]) * crops.zoom[frame]
        places["x"][frame], places["y"][frame], places["area"][frame] = *at.T, valid / valid.sum()
        places["patch"][frame] = _patches(found, frame)
        column, row = np.clip(at.astype(int), 0, crops.side - 1).T

        # A thin limb has few samples, but it is where the flow tells most.
        girth = DISTANCE_STEP * cv2.erode(traced.outside[frame], around)[row, column]
        telling = places["area"][frame] * (1 + THIN_BONUS * np.exp(-((girth / (0.07 * size)) ** 2)))
        for way, other in enumerate(np.clip([frame + 1, frame - 1], 0, count - 1)):
            end = (tracks.pixels[frame] + tracks.flow[frame, way] - crops.corner[other]) * crops.zoom[other]
            steps = flow[frame, way]
            steps["x"], steps["y"] = (end - at).T
            steps["weight"] = telling / np.sqrt(telling.sum()) * tracks.trust[frame, way]
            steps["variance"] = (FLOW_ERROR * size) ** 2 + FLOW_ERROR_SHARE**2 * ((end - at) ** 2).sum(-1)

        cell = np.where(valid, row // CELL_PIXELS * (cells + 1) + column // CELL_PIXELS, cell_starts[frame].size)
        order = cell.argsort(kind="stable")
        places[frame], flow[frame] = places[frame, order], flow[frame][:, order]
        cell_starts[frame].flat = np.searchsorted(cell[order], np.arange(cell_starts[frame].size))

    list(threaded_map(fill, np.flatnonzero(tracks.valid.any(1)).tolist()))
    return Samples(places, cell_starts, flow)


def give_patches(pieces: Shaped[np.ndarray, "frame piece"], samples: Samples) -> None:
    """Each piece of the outline takes the patch of its nearest sample."""
    for outline, places in zip(pieces, samples.places, strict=True):
        if len(places := places[places["area"] > 0]):
            outline["patch"] = places["patch"][KDTree(xy(places)).query(xy(outline))[1]]


def _patches(found: Correspondence, frame: int) -> Int[np.ndarray, "sample"]:
    """The patch that the flow takes each sample to in the nearest described frame, counted through all those frames."""
    appearance, tracks = found.appearance, found.subject
    key = appearance.nearest_key(frame)
    ahead = appearance.frames[key] - frame
    at = tracks.pixels[frame] + abs(ahead) * tracks.flow[frame, int(ahead < 0)]
    nearest = KDTree(appearance.pixels[key, appearance.cover[key] > 0]).query(at)[1]
    return key * appearance.cover.shape[1] + nearest
