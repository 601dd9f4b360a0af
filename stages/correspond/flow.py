"""Optical flow on the subject."""

from itertools import pairwise

import cv2
import numpy as np
from jaxtyping import Bool, Float
from scipy.ndimage import map_coordinates

from ...schemas.correspondence import Tracks
from ...schemas.footage import Footage, Masks
from ...schemas.frames import areas
from ...schemas.progress import track
from ...schemas.threads import threaded_map
from ...splatting.crops import Crops, follow

SUBJECT_SAMPLES = 700
SPARE_PIXELS = 12


def subject_tracks(footage: Footage, masks: Masks, side: int) -> Tracks:
    """Dense flow between cut-outs of the subject, so that a thin leg is not taken for the ground behind it."""
    count, crops = len(footage.frames), follow(masks.subject, side, 0.1)
    tracks, (darkest, lightest) = Tracks.empty(count, SUBJECT_SAMPLES), _grey_range(footage, masks)

    def cut_out(frame: int) -> tuple[int, np.ndarray, np.ndarray]:
        cover = crops.cut(frame, masks.subject[frame].astype(np.float32))
        grey = crops.cut(frame, cv2.cvtColor(footage.frames[frame], cv2.COLOR_RGB2GRAY))
        picture = (cover * (50 + 205 * np.clip((grey - darkest) / (lightest - darkest), 0, 1))).astype(np.uint8)
        at = _spread(cover > 0.6)
        tracks.pixels[frame, : len(at)] = at / crops.zoom[frame] + crops.corner[frame]
        tracks.valid[frame, : len(at)] = True
        return frame, picture, at

    def link(neighbours: tuple[tuple, tuple]) -> None:
        frames, pictures, places = zip(*neighbours, strict=True)
        flows = _flows(*pictures)
        for way in (0, 1):
            _record(tracks, crops, frames[way], way, places[way], flows[way], flows[1 - way], pictures)

    for _ in threaded_map(link, pairwise(map(cut_out, track(range(count), "Following the subject")))):
        pass
    return tracks


def _flows(first: np.ndarray, second: np.ndarray) -> Float[np.ndarray, "way height width xy"]:
    """There and back. It is 0 on the blank ground far from the subject."""
    left, top, width, height = cv2.boundingRect(cv2.max(first, second))
    used = np.s_[_widened(top, height), _widened(left, width)]
    parts, flows = [np.ascontiguousarray(one[used]) for one in (first, second)], np.zeros((2, *first.shape, 2), "f4")
    dis = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)  # Threads cannot share one.
    dis.setFinestScale(0)
    dis.setPatchStride(4)
    dis.setVariationalRefinementIterations(2)
    for flow, pair in zip(flows, (parts, parts[::-1]) if width else (), strict=False):
        flow[used] = dis.calc(*pair, None)  # pyright: ignore
    return flows


def _widened(start: int, length: int) -> slice:
    return slice(max(start - SPARE_PIXELS, 0), start + length + SPARE_PIXELS)


def _grey_range(footage: Footage, masks: Masks) -> tuple[float, float]:
    present = np.flatnonzero(areas(masks.subject)).tolist()
    colours = [footage.frames[frame][masks.subject[frame]] for frame in present[:: 1 + len(present) // 8]]
    darkest, lightest = np.quantile(np.concatenate(colours) @ [0.3, 0.59, 0.11], [0.005, 0.995])
    return float(darkest), float(max(lightest, darkest + 40))


def _spread(mask: Bool[np.ndarray, "height width"]) -> Float[np.ndarray, "sample xy"]:
    """A lattice of at most SUBJECT_SAMPLES points on the mask, askew so that no upright leg falls between its rows."""
    step = max(np.sqrt(mask.sum() / (0.97 * SUBJECT_SAMPLES)), 1)
    line = np.arange(-0.4 * len(mask), 1.4 * len(mask), step)
    at = (np.stack(np.meshgrid(line, line), -1).reshape(-1, 2) @ [[0.97, 0.243], [-0.243, 0.97]]).round().astype(int)
    at = at[((at >= 0) & (at < len(mask))).all(1)]
    return at[mask[at[:, 1], at[:, 0]]][:SUBJECT_SAMPLES] + 0.5


def _record(
    tracks: Tracks,
    crops: Crops,
    frame: int,
    way: int,
    at: np.ndarray,
    flow: np.ndarray,
    back: np.ndarray,
    pictures: tuple,
) -> None:
    """Flow is trusted where following it back returns to the start, and where both ends look alike."""

    def read(image: np.ndarray, where: np.ndarray) -> np.ndarray:
        return map_coordinates(image, (where[:, ::-1] - 0.5).T, float, order=1, mode="nearest")

    def read_flow(field: np.ndarray, where: np.ndarray) -> np.ndarray:
        return np.stack([read(field[..., 0], where), read(field[..., 1], where)], 1)

    end, other = at + read_flow(flow, at), frame + 1 - 2 * way
    astray = np.linalg.norm(end + read_flow(back, end) - at, axis=1) / (0.005 * crops.side)
    unlike = (read(pictures[way], at) - read(pictures[1 - way], end)) / 25
    tracks.flow[frame, way, : len(at)] = end / crops.zoom[other] + crops.corner[other] - tracks.pixels[frame, : len(at)]
    tracks.trust[frame, way, : len(at)] = np.exp(-(astray**2 + unlike**2) / 2)
