"""How well a mask agrees with the movement in the video."""

from collections.abc import Callable

import cv2
import numpy as np

from .colours import strangeness
from .crop import Crop, Mask, box_of
from .motion import Motion

Support = Callable[[Mask], float]
"""How well a mask agrees with what is known of the subject, from 0 to 1."""

_BESIDE = np.ones((5, 5), np.uint8)
_UNCHANGED = 8


def motion_support(picture: np.ndarray, motion: Motion, motions: list[Motion]) -> Support:
    """sqrt(holds) * strange * min(1, travels + stays)

    holds: the share of this frame's evidence that is on or beside the mask.
    strange: its mean strangeness. Shadows move too, but have the ground's colours.
    travels: the share of its outline that moves.
    stays: the share of the whole video's evidence that is near it, as for someone who stands and waves.
    A wall that the subject passes also holds the evidence, but has neither of the last two.
    """
    now, strange = motion.evidence / motion.evidence.sum(), strangeness(picture)
    ever = np.mean([each.evidence / each.evidence.sum() for each in motions], axis=0)
    moving = cv2.dilate(motion.evidence, _BESIDE) > 0.1

    def support(mask: Mask) -> float:
        small = cv2.resize(mask.view(np.uint8), now.shape[::-1], interpolation=cv2.INTER_NEAREST)
        if not small.any():
            return 0.0
        contours, _ = cv2.findContours(small, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
        columns, rows = np.concatenate(contours).reshape(-1, 2).astype(int).T
        holds, travels = now[cv2.dilate(small, _BESIDE) > 0].sum(), moving[rows, columns].mean()
        stays = ever[Crop.about(box_of(small > 0), small.shape).window].sum()
        return float(np.sqrt(holds) * strange[mask].mean() * min(1, travels + stays))

    return support


def own_area(picture: np.ndarray, mask: Mask, sightings: list[tuple[np.ndarray, Mask]]) -> int:
    """The mask's area, with scenery counted against it: what another frame shows unchanged, outside its own mask."""
    scenery = np.zeros_like(mask)
    for other, its_mask in sightings:
        scenery |= ~its_mask & (cv2.blur(cv2.absdiff(picture, other).max(axis=2), (5, 5)) < _UNCHANGED)
    return int(mask.sum() - 3 * (mask & scenery).sum())
