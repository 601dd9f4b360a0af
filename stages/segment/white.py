"""Masks of a subject alone on a plain white ground, as renderers and view generators give it."""

import cv2
import numpy as np
from jaxtyping import Float, UInt8

from ...schemas.frames import Frames
from .crop import Mask
from .pieces import grouped

Ink = UInt8[np.ndarray, "height width"]
"""How far each pixel is from the ground's colour, in levels."""

_PALEST_GROUND = 235
_NOISE = 6
_HALF = 0.42
_WIDEST_BLUR = 6
_FAINT, _PALE = 25, 40


def is_on_white(samples: Frames) -> bool:
    """A wall has shading, a floor, other things or soft shadows, and any of those leaves the video to SAM."""
    grounds = np.array([_ground(picture) for picture in samples])
    if grounds.min() < _PALEST_GROUND:
        return False
    inks = [_ink(picture) for picture in samples]
    rims = np.array([_rim(ink) > _NOISE for ink in inks])
    shown = [ink for ink in inks if (ink > _PALE).any()]
    if not shown or np.median(rims.mean(axis=1)) > 0.1 or rims.all(axis=0).any():
        return False
    return bool(np.median([_apart(ink) for ink in shown]) < 0.1 and np.median([_soft(ink) for ink in shown]) < 0.2)


def off_white(picture: np.ndarray) -> Mask:
    """Everything that differs from the ground, less the outer half of its blurred edge."""
    ink = _ink(picture)
    marked = _marked(ink)
    if not marked.any():
        return marked
    blur = _blur(marked, ink)
    marked |= (highlights := _highlights(marked, ink, blur))
    fringe = (_depth(marked) <= blur) & (ink < _HALF * cv2.dilate(ink, _disc(blur + 1)))
    # Blur keeps a narrow gap between legs from reaching the ground's colour. It is a valley that leads outside.
    valleys = ink < _HALF * cv2.morphologyEx(ink, cv2.MORPH_CLOSE, _disc(blur + 1))
    _, regions = cv2.connectedComponents((~marked | (fringe | valleys) & ~highlights).view(np.uint8))
    outside = np.bincount(regions[~marked], minlength=regions.max() + 1) > 0
    groups, areas = grouped(mask := ~outside.take(np.asarray(regions, int)), 0.02 * max(ink.shape))
    return mask & (areas >= 0.02 * areas.max())[groups]


def _ground(picture: np.ndarray) -> Float[np.ndarray, "rgb"]:
    return np.median(_rim(picture), axis=0)


def _rim(picture: np.ndarray) -> np.ndarray:
    return np.concatenate([picture[0], picture[-1], picture[:, 0], picture[:, -1]])


def _ink(picture: np.ndarray) -> Ink:
    """Mostly by brightness, as codecs smear colour."""
    difference = cv2.absdiff(picture, (*_ground(picture).tolist(), 0))  # pyright: ignore
    largest = np.maximum(np.maximum(difference[..., 0], difference[..., 1]), difference[..., 2])
    return cv2.addWeighted(cv2.cvtColor(difference, cv2.COLOR_RGB2GRAY), 0.75, largest, 0.25, 0)


def _marked(ink: Ink) -> Mask:
    """Without the faint specks that a codec leaves beside an edge."""
    faint = cv2.morphologyEx((ink > _NOISE).view(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    return (faint > 0) | (ink > _PALE)


def _highlights(marked: Mask, ink: Ink, blur: int) -> Mask:
    """Parts that are lit to the ground's own white. Faint traces of shading bound them, where a gap has firm edges."""
    noise = min(np.quantile(_rim(ink), 0.99) + 2, _NOISE)
    traces = (ink > noise) & (cv2.dilate(ink, _disc(blur + 2)) < _FAINT)
    groups, areas = grouped(traces, 1)
    traces &= (areas >= 12)[groups]
    if traces.sum() < 0.01 * marked.sum():
        return np.zeros_like(marked)
    reach = max(round(0.06 * max(cv2.boundingRect(marked.view(np.uint8))[2:])), 2)
    closed = cv2.morphologyEx((marked | traces).view(np.uint8), cv2.MORPH_CLOSE, _disc(reach)) > 0
    bridges = closed & ~marked & (cv2.dilate(traces.view(np.uint8), _disc(reach)) > 0)
    count, holes = cv2.connectedComponents((~marked & ~bridges).view(np.uint8), connectivity=4)
    border = (holes > 0) & (cv2.dilate((holes == 0).view(np.uint8), _disc(1)) > 0)
    faint = cv2.dilate((bridges | traces).view(np.uint8), _disc(1))[border]
    share = np.bincount(holes[border], faint, count) / np.maximum(np.bincount(holes[border], minlength=count), 1)
    share[_rim(holes)] = 0
    return bridges | (share > 0.2).take(np.asarray(holes, int))


def _depth(marked: Mask) -> Float[np.ndarray, "height width"]:
    return cv2.distanceTransform(marked.view(np.uint8), cv2.DIST_L2, 3)


def _blur(marked: Mask, ink: Ink) -> int:
    """The usual pixels from where the ink starts to where it has half its strength."""
    strong = ((ink >= _HALF * cv2.dilate(ink, _disc(_WIDEST_BLUR))) & marked).view(np.uint8)
    edge = _depth(marked)[strong > cv2.erode(strong, _disc(1))]
    edge = edge[edge <= _WIDEST_BLUR]
    return int(np.ceil(np.median(edge))) if len(edge) else 1


def _apart(ink: Ink) -> float:
    """The share of the ink that lies away from the largest thing."""
    _, areas = grouped(_marked(ink), 0.02 * max(ink.shape))
    return 1 - areas.max() / areas.sum()


def _soft(ink: Ink) -> float:
    """The share of the outline at which the ink only creeps up, as in a shadow."""
    marked = _marked(ink).view(np.uint8)
    edge = marked > cv2.erode(marked, _disc(1))
    near, far = (cv2.dilate(ink, _disc(reach))[edge] for reach in (2, _WIDEST_BLUR))
    return float(np.mean((near < 2.5 * _NOISE) & (far < _PALE))) if edge.any() else 1.0


def _disc(radius: int) -> np.ndarray:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1,) * 2)
