"""Finds the cuts between shots, keeping only a few numbers for each frame."""

from collections import deque

import cv2
import numpy as np
from jaxtyping import Float

from .timeline import Picture

_SIDE, _SHIFT, _TILES = 64, 8, 4
_FAINT = 3.0
"""Grey levels of detail below which a picture counts as blank."""
_LEAST_CHANGE = 0.55
_REPEAT = 0.002
"""A frame that changes less is a repeat, which says nothing of how lively the shot is."""
_NEIGHBOURS = 6


class Cuts:
    def __init__(self) -> None:
        self._recent: deque[np.ndarray] = deque(maxlen=3)
        self._changes: list[float] = []

    def add(self, picture: Picture) -> None:
        detail = _detail(picture)
        change = _change(self._recent[-1], detail) if self._recent else 0.0
        self._changes.append(change)
        if change > _LEAST_CHANGE:
            # After a flash or a glitch of a frame or two, the same shot comes back.
            for age, earlier in enumerate(reversed(self._recent), 1):
                if age > 1 and (across := _change(earlier, detail)) < _LEAST_CHANGE:
                    self._changes[-age:] = [across] * age
                    break
        self._recent.append(detail)

    def frames(self) -> list[int]:
        """Those that start a new shot: they differ from the frame before far more than their neighbours do."""
        changes = np.array(self._changes)
        cuts = []
        for frame in np.flatnonzero(changes > _LEAST_CHANGE).tolist():
            near = np.r_[changes[max(frame - _NEIGHBOURS, 0) : frame], changes[frame + 1 : frame + 1 + _NEIGHBOURS]]
            near = near[near > _REPEAT]
            if not len(near) or changes[frame] > 1.7 * np.quantile(near, 0.7):
                cuts.append(frame)
        return cuts


def _detail(picture: Picture) -> Float[np.ndarray, "side side"]:
    """A small grey copy without its broad shading, which two shots of one place share."""
    step = max(min(picture.shape[:2]) // (3 * _SIDE), 1)
    coarse = cv2.resize(picture, None, fx=1 / step, fy=1 / step, interpolation=cv2.INTER_NEAREST)
    grey = cv2.resize(cv2.cvtColor(coarse, cv2.COLOR_RGB2GRAY), (_SIDE, _SIDE), interpolation=cv2.INTER_AREA)
    grey = grey.astype(np.float32)
    return cv2.GaussianBlur(grey, (0, 0), 0.7) - cv2.GaussianBlur(grey, (0, 0), 3)


def _change(one: np.ndarray, other: np.ndarray) -> float:
    """|a - b|^2 / (|a|^2 + |b|^2) at the best small shift: 0 for a still or panning camera, near 1 across a cut.

    It is the median over tiles, since a cut changes the whole picture and a quick subject only its part.
    """
    inner = one[_SHIFT:-_SHIFT, _SHIFT:-_SHIFT]
    best, side = cv2.minMaxLoc(cv2.matchTemplate(other, inner, cv2.TM_SQDIFF))[2], len(inner)
    # The best shift may be the subject's, so none at all is tried too.
    return min(_median_change(inner, other[y : y + side, x : x + side]) for x, y in (best, (_SHIFT, _SHIFT)))


def _median_change(a: np.ndarray, b: np.ndarray) -> float:
    apart, energy = (
        cv2.resize(squares, (_TILES, _TILES), interpolation=cv2.INTER_AREA) for squares in ((a - b) ** 2, a**2 + b**2)
    )
    return float(np.median(apart / (energy + _FAINT**2)))
