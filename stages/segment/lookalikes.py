"""Tells the subject from another of its kind, which SAM would as soon take for more of the same."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import cv2
import numpy as np
from jaxtyping import Float

from ...schemas.footage import Footage
from ...schemas.frames import Frames
from .crop import Box, Crop, Mask, box_of, widened
from .motion import Motion, flow_between, small
from .others import Mover
from .pieces import cores, shared
from .support import motion_support

if TYPE_CHECKING:
    from .sam import Guess

_SIDE = 224
"""Of the pictures between which an intruder's flow is found."""
_LEAST_GAIN, _LEAST_RADIUS = 0.03, 0.03
"""Of an intruder: shares of the subject's area, and of its root."""
_CLEAR = 0.4
"""The distance from an intruder, over the root of the subject's area, beyond which the flow is believed."""
_SAME_COLOUR, _NOISE = 12, 1.0
"""In levels of 255."""
_MOST_SHIFT = 40
_BETTER, _BOTH_BETTER = 0.62, 0.42
"""The error by a part's own shift over that by the other's: of each, and their geometric mean."""
_LEAST_SHARE, _LEAST_GAP = 0.3, 0.05
"""Of the second of a pair: shares of the first's area, and of its length."""


@dataclass(frozen=True)
class Intruder:
    own: Mask
    """What is sure to be the subject."""
    other: Mask
    points: Float[np.ndarray, "point xy"]
    labels: list[int]
    """For SAM: 1 on the subject and 0 on the other."""

    def left_out(self, crop: Crop, first: "Guess", others: Sequence["Guess"]) -> "Guess":
        """The guess that best parts the two. A point against a lookalike speaks against the subject's own legs too, so
        what is sure and far from the other stays as it was in the first."""

        def rating(guess: "Guess") -> float:
            mask = crop.paste(guess.logits, self.own.shape)
            return guess.quality + 2 * shared(self.own, mask) - shared(self.other, mask)

        best = max(others, key=rating)
        distance = cv2.distanceTransform((~self.other).view(np.uint8), cv2.DIST_L2, 3)
        sure = self.own & (distance > _CLEAR * np.sqrt(np.count_nonzero(self.own)))
        kept = crop.cut(sure * np.uint8(255), len(best.logits)) > 0
        return replace(best, logits=np.where(kept, np.maximum(first.logits, best.logits), best.logits))


def intruder_in(picture: np.ndarray, mask: Mask, earlier: np.ndarray, its_mask: Mask) -> Intruder | None:
    """Another body that the mask has taken in since the earlier picture.

    That is a thick part which could be seen there, outside the mask, and which does not move with the subject. A limb
    that unfolds or comes out from behind something was not there to be seen.
    """
    crop = Crop.about(widened(box_of(mask | its_mask), 0.1), picture.shape)
    scale = _SIDE / max(crop.width, crop.height)
    size = max(round(crop.width * scale), 32), max(round(crop.height * scale), 32)
    now, then = crop.cut(picture, size), crop.cut(earlier, size)
    inside, was_inside = (crop.cut(each * np.uint8(255), size) for each in (mask, its_mask))
    flow = flow_between(now, then)
    source = flow + np.dstack(np.meshgrid(*(np.arange(side, dtype=np.float32) for side in size)))
    warped, was_inside = (cv2.remap(each, source, None, cv2.INTER_LINEAR) for each in (then, was_inside))  # pyright: ignore
    seen = (inside > 127) & (cv2.blur(cv2.absdiff(now, warped).max(axis=2), (3, 3)) < _SAME_COLOUR)
    if not (area := np.count_nonzero(body := seen & (was_inside > 127))):
        return None
    gained = cores(seen & (was_inside == 0), _LEAST_RADIUS * np.sqrt(area)) > 0
    if np.count_nonzero(gained) < _LEAST_GAIN * np.count_nonzero(inside) or not _go_apart(now, then, (body, gained)):
        return None
    own, other = (crop.paste(part - np.float32(0.5), picture.shape) for part in (body, gained))
    points = [*_deepest(own, 1), *_deepest(other, 3)]
    return Intruder(own, other, np.array(points), [1] + [0] * (len(points) - 1))


def parted(footage: Footage, subject: Frames, motions: list[Motion]) -> list[Mover]:
    """If the masks are of two subjects, each of them where they are farthest apart, the livelier first."""
    pairs = [(pair, motion) for motion in motions if (pair := _pair(footage, subject[motion.frame], motion))]
    if not pairs:
        return []
    (_, *masks), motion = max(pairs, key=lambda each: each[0][0])
    support = motion_support(footage.frames[motion.frame], motion, motions)
    return sorted((Mover(motion.frame, mask, support(mask)) for mask in masks), key=lambda each: -each.score)


def came_in_opposite(entry: Box, leaving: Mask) -> bool:
    """Whether what was first seen in this box came from the other side than that by which the subject went out."""
    size = np.tile(leaving.shape[::-1], 2)
    left_by, entered_by = (np.abs(box / size - (0, 0, 1, 1)) for box in (box_of(leaving), entry))
    is_far = (entered_by > 0.5) | ((entered_by > 0.1) & (np.roll(entered_by, 2) < 0.01))
    return bool(((left_by < 0.01) & is_far).any())


def _pair(footage: Footage, mask: Mask, motion: Motion) -> tuple[float, Mask, Mask] | None:
    """The gap between two large pieces that go different ways, unlike the halves of one behind a tree, and each."""
    pieces = cores(cv2.resize(mask.view(np.uint8), motion.evidence.shape[::-1], interpolation=cv2.INTER_NEAREST) > 0, 1)
    areas = np.bincount(pieces[pieces > 0], minlength=3)
    second, first = np.argsort(areas)[-2:]
    if areas[second] <= _LEAST_SHARE * areas[first]:
        return None
    now, later = (small(footage.frames[frame]) for frame in (motion.frame, motion.frame + motion.step))
    if not _go_apart(now, later, (pieces == first, pieces == second)):
        return None
    near, far = (cv2.distanceTransform((pieces != each).view(np.uint8), cv2.DIST_L2, 3) for each in (first, second))
    gap = near[pieces == second].min() / np.ptp(box_of(pieces == first).reshape(2, 2), axis=0).max()
    is_first = cv2.resize(far - near, mask.shape[::-1]) > 0
    return (gap, mask & is_first, mask & ~is_first) if gap > _LEAST_GAP else None


def _go_apart(picture: np.ndarray, other: np.ndarray, parts: Sequence[Mask]) -> bool:
    """Whether each of two parts finds its colours in the other picture much better by its own best shift than by its
    fellow's. The flow would not do, as a post or a plain coat drags it astray."""
    padded, errors = np.pad(other, ((_MOST_SHIFT,), (_MOST_SHIFT,), (0,)), "edge"), []
    for part in parts:
        left, top, right, bottom = box_of(part).astype(int)
        window = np.s_[top:bottom, left:right]
        around = padded[top : bottom + 2 * _MOST_SHIFT, left : right + 2 * _MOST_SHIFT]
        squares = cv2.matchTemplate(around, picture[window], cv2.TM_SQDIFF, mask=part[window].astype(np.uint8))
        errors.append(np.sqrt(squares.ravel().clip(0) / (3 * np.count_nonzero(part))) + _NOISE)
    ratios = [own.min() / own[fellow.argmin()] for own, fellow in (errors, errors[::-1])]
    return max(ratios) < _BETTER and math.sqrt(math.prod(ratios)) < _BOTH_BETTER


def _deepest(mask: Mask, count: int) -> list[np.ndarray]:
    """Points far from the mask's edge and from each other."""
    depth, points = cv2.distanceTransform(mask.view(np.uint8), cv2.DIST_L2, 3), []
    for _ in range(count):
        _, most, _, place = cv2.minMaxLoc(depth)
        if most > 0:
            points.append(np.add(place, 0.5))
            cv2.circle(depth, place, round(3 * most), (0,), -1)
    return points
