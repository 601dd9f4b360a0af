"""Follows the subject from its seed frame to both ends of the video, in a crop that moves with it."""

from collections import deque

import numpy as np

from ...schemas.footage import Footage, Masks
from ...schemas.frames import Spool
from ...schemas.progress import track
from .colours import outline
from .crop import Box, Crop, Mask, box_of
from .sam import Guess, Memory, Sam, View
from .seed import Seed

_FULL_MEMORIES = 1
"""Recent frames whose features SAM attends to, besides the seed's."""
_POINTERS = 15
_SHRINK = 0.95


def follow(sam: Sam, footage: Footage, seed: Seed) -> Masks:
    subject = Spool(footage.frames.shape[:3], bool)
    first = sam.remember(seed.subject.view, seed.subject.guess)
    forwards, backwards = (_Follower(sam, first, seed.subject.mask) for _ in range(2))
    subject[seed.frame] = outline(footage.frames[seed.frame], seed.subject.view.crop, seed.subject.guess.logits)
    for frame in track([*range(seed.frame + 1, len(subject)), *reversed(range(seed.frame))], "Following the subject"):
        subject[frame] = (forwards if frame > seed.frame else backwards).step(footage.frames[frame])
    return Masks(subject)


class _Follower:
    def __init__(self, sam: Sam, first: Memory, mask: Mask) -> None:
        self._sam, self._first = sam, first
        self._recent: deque[Memory] = deque(maxlen=_POINTERS)
        self._centre, self._reach = _centre_and_reach(mask)
        self._velocity = np.zeros(4)
        self._lost = False

    def step(self, picture: np.ndarray) -> Mask:
        whole = Crop.whole(picture.shape)
        crop = whole if self._lost else Crop.about(self._expected_box(), picture.shape)
        view, guess, mask = self._find(picture, crop)
        if crop != whole and not mask.any():
            view, guess, mask = self._find(picture, whole)
        elif crop.cuts_off(mask):
            box = box_of(mask)
            wider = box + 0.15 * (box[2:] - box[:2]).max() * np.array([-1, -1, 1, 1])
            view, guess, mask = self._find(picture, Crop.about(wider, picture.shape))

        if guess is not None and mask.any():
            self._recent.appendleft(self._sam.remember(view, guess))
            centre, reach = _centre_and_reach(mask)
            self._velocity = np.zeros(4) if self._lost else centre - self._centre
            # The crop closes in slowly, so that a limb that was folded or missed is still in it.
            self._centre, self._reach = centre, np.maximum(reach, _SHRINK * self._reach)
        self._lost = not mask.any()
        return mask

    def _expected_box(self) -> Box:
        return self._centre + self._velocity + self._reach * (-1, -1, 1, 1)

    def _find(self, picture: np.ndarray, crop: Crop) -> tuple[View, Guess | None, Mask]:
        view = self._sam.look(picture, crop)
        guess = self._sam.recall(view, self._first, list(self._recent), _FULL_MEMORIES)
        return view, guess, outline(picture, crop, guess.logits) if guess else np.zeros(picture.shape[:2], bool)


def _centre_and_reach(mask: Mask) -> tuple[Box, Box]:
    """The centroid as a box of no size, and the distance from it to each side of the mask's box."""
    centre = np.tile(np.argwhere(mask).mean(axis=0)[::-1] + 0.5, 2)
    return centre, np.abs(box_of(mask) - centre)
