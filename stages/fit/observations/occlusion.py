"""Finds what stands in front of the subject: a place that the subject should have covered as it went by, and never did.

Gaps between the legs can seem so too, but they have the colours of the ground that the subject covers at other times.
"""

from collections.abc import Callable
from itertools import chain, pairwise
from typing import NamedTuple

import cv2
import numpy as np
from jaxtyping import Bool, Float, Int, UInt8
from scipy.ndimage import binary_opening, binary_propagation, gaussian_filter, uniform_filter1d

from ....schemas.camera import Camera
from ....schemas.correspondence import Tracks
from ....schemas.footage import Footage
from ....schemas.frames import Frames, stretches
from ....schemas.threads import threaded_map
from ....splatting.crops import Crops, resample
from .paging import per_frame

COARSER = 2
AT_ONCE = 400
"""Frames."""
SHAPE_SECONDS = 3.0
"""Over which the subject's usual shape is taken."""
MISSED = 0.2
"""How much of the subject, in roots of its area, must have gone by a place unseen."""
REVEALED = 0.5
"""A place that is covered within so many seconds is background."""
LEVELS = 16
"""Of each colour channel."""
DISTINCT = 5.0
"""How many times as common a colour must be in those places as in the background."""
CHANGED = 20
"""In lightness, of 255."""
SHORTEST_CUT = 0.8
"""How much of the outline such places must border at some time, in roots of the area."""
SMALLEST = 0.03
"""The share of the subject's area that a piece of it must have."""
WIDEST_GAP = 0.4
"""Between pieces, in roots of the area."""


class Occlusion(NamedTuple):
    hidden: Bool[np.ndarray, "frame row column"]
    """In the crops, COARSER times as coarse."""

    def hides(self, frame: int, pixels: Float[np.ndarray, "point xy"]) -> Bool[np.ndarray, "point"]:
        column, row = (pixels / COARSER).clip(0, self.hidden.shape[1] - 1).astype(int).T
        return self.hidden[frame, row, column]


class _History(NamedTuple):
    """Of each place in each frame, from the frames around in which it looked the same and was not covered."""

    missed: Float[np.ndarray, "frame row column"]
    """How much of the subject's usual shape went by it, in roots of its area."""
    grazed: Float[np.ndarray, "frame row column"]
    """How much of the subject went by touching it."""
    revealed: Bool[np.ndarray, "frame row column"]
    """Whether it was covered a little before or after."""


def find_occlusion(
    footage: Footage, masks: Frames, crops: Crops, subject: Tracks, camera: Camera, is_person: bool
) -> Occlusion:
    """A person's shape changes too much to be missed, and their landmarks carry on behind things anyway."""
    crops, count = Crops(crops.corner, crops.zoom / COARSER, crops.side // COARSER), len(masks)
    covered = _each(lambda f: crops.cut(f, masks[f].view(np.uint8) * np.uint8(255)) > 127, range(count))
    hidden = _each(lambda frame: _between_pieces(covered[frame]), range(count))
    lapse, areas = float(np.median(np.diff(footage.seconds))), covered.sum((1, 2))
    root = np.sqrt(np.median(areas[areas > 0]))
    drift = _steps(camera.background, crops.corner + crops.side / 2 / crops.zoom[:, None])
    travel = uniform_filter1d(_steps(subject) - drift, round(1 / lapse) | 1, axis=0)
    passing = np.linalg.norm(travel, axis=1) * crops.zoom / root * (areas > 0)

    def in_lab(frame: int) -> np.ndarray:
        return cv2.cvtColor(crops.cut(frame, footage.frames[frame]), cv2.COLOR_RGB2Lab)

    for some in stretches(count, AT_ONCE):
        if passing[some].sum() > MISSED and not is_person:
            own, lab = Crops(crops.corner[some], crops.zoom[some], crops.side), _each(in_lab, range(count)[some])
            history = _history(own, lab, covered[some], drift[some], passing[some], lapse)
            _add_what_was_passed(hidden[some], history, lab, covered[some], root)
    return Occlusion(hidden)


def _each(picture: Callable[[int], np.ndarray], frames: range) -> np.ndarray:
    first = next(pictures := threaded_map(picture, frames))
    return per_frame(len(frames), first.shape, first.dtype, chain([first], pictures))


def _add_what_was_passed(
    hidden: Bool[np.ndarray, "frame row column"],
    history: _History,
    lab: UInt8[np.ndarray, "frame row column lab"],
    covered: Bool[np.ndarray, "frame row column"],
    root_of_area: float,
) -> None:
    (missed, grazed, revealed), frames = history, range(len(covered))
    suspect = _each(lambda frame: binary_opening(missed[frame] > MISSED), frames)
    colours = _each(lambda frame: _bins(lab[frame]), frames)
    in_front = _frequencies(colours[suspect]) > DISTINCT * _frequencies(colours[revealed & ~suspect & ~covered])
    alike = _each(lambda frame: cv2.medianBlur(in_front[colours[frame]].view(np.uint8), 5) > 0, frames) & ~covered
    cutting = (alike & suspect & (grazed > MISSED)).sum((1, 2)).max() / root_of_area
    for frame, own in enumerate(alike & ~revealed if cutting > SHORTEST_CUT else ()):
        seeds = binary_opening(own & (missed[frame] > MISSED / 3))
        hidden[frame] |= binary_propagation(seeds, mask=own | suspect[frame])


def _history(
    crops: Crops,
    lab: UInt8[np.ndarray, "frame row column lab"],
    covered: Bool[np.ndarray, "frame row column"],
    drift: Float[np.ndarray, "frame xy"],
    passing: Float[np.ndarray, "frame"],
    lapse: float,
) -> _History:
    """Forwards and backwards, a memory is carried along with the background."""
    usual = uniform_filter1d(covered * np.uint8(255), round(SHAPE_SECONDS / lapse) | 1, axis=0)
    found = _History(*(np.zeros(covered.shape, kind) for kind in (np.float16, np.float16, bool)))
    for way in (1, -1):
        frames = range(len(covered))[::way]
        memory = np.zeros((*covered.shape[1:], 4), np.float32)
        for last, frame in pairwise([frames[0], *frames]):
            shift = crops.corner[frame] - (frame - last) * drift[min(frame, last)] - crops.corner[last]
            axes = np.eye(2) * crops.zoom[last] / crops.zoom[frame]
            memory = resample(memory, shift * crops.zoom[last], axes, covered.shape[1:], (0, 0, 0, 0))
            missed, grazed, lately, lightness = np.moveaxis(memory, -1, 0)
            beside = cv2.dilate(covered[frame].view(np.uint8), np.ones((5, 5)))
            now = cv2.blur(lab[frame, ..., 0], (3, 3))
            # The subject's shadow is never covered either, but it moves on.
            kept = ~covered[frame] & ((np.abs(now - lightness) < CHANGED) | (beside > 0))
            missed[:] = kept * (missed + passing[frame] / 255 * usual[frame])
            grazed[:] = kept * (grazed + passing[frame] * beside)
            lately[:] = np.maximum(covered[frame], lately * 0.5 ** (lapse / REVEALED))
            lightness[:] = np.where(kept & (beside > 0), lightness, now)
            found.missed[frame] += missed
            found.grazed[frame] += grazed
            found.revealed[frame] |= lately > 0.5
    return found


def _between_pieces(covered: Bool[np.ndarray, "row column"]) -> Bool[np.ndarray, "row column"]:
    """A body is in one piece. This finds a thin post near the camera, which does not keep its place in the scene."""
    _, pieces, boxes, _ = cv2.connectedComponentsWithStats(covered.view(np.uint8))
    large = 1 + np.flatnonzero(boxes[1:, cv2.CC_STAT_AREA] > SMALLEST * covered.sum())
    if len(large) < 2:
        return np.zeros_like(covered)
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (int(WIDEST_GAP * np.sqrt(covered.sum())) | 1,) * 2)
    whole, *parts = (
        cv2.morphologyEx(np.isin(pieces, some).view(np.uint8), cv2.MORPH_CLOSE, disc) > 0 for some in (large, *large)
    )
    return whole & ~np.any(parts, axis=0)


def _steps(tracks: Tracks, near: Float[np.ndarray, "frame xy"] | None = None) -> Float[np.ndarray, "frame xy"]:
    """The median step into the next frame, of all the good tracks or of the third of them that is nearest."""
    steps = np.zeros((len(tracks.pixels), 2))
    for frame, good in enumerate(tracks.trust[:, 0] > 0.5):
        if good.any():
            away = np.linalg.norm(tracks.pixels[frame] - (0 if near is None else near[frame]), axis=1)
            kept = good if near is None else good & (away <= np.quantile(away[good], 1 / 3))
            steps[frame] = np.median(tracks.flow[frame, 0, kept], axis=0)
    return steps


def _bins(lab: UInt8[np.ndarray, "row column lab"]) -> Int[np.ndarray, "row column"]:
    """Hues differ far less than lightness does, so their bins are finer."""
    bins = ((lab - [0, 128, 128]) // [256 // LEVELS, 4, 4] + [0, LEVELS // 2, LEVELS // 2]).clip(0, LEVELS - 1)
    return (bins @ [LEVELS**2, LEVELS, 1]).astype(np.int16)


def _frequencies(colours: Int[np.ndarray, "pixel"]) -> Float[np.ndarray, "bin"]:
    counts = np.bincount(colours, minlength=LEVELS**3).reshape(LEVELS, LEVELS, LEVELS)
    return gaussian_filter(counts / max(len(colours), 1), 0.5).ravel() + 1e-4
