"""Wins back parts of the subject that SAM's memory has disowned.

A tail or a limb that was hidden, or seen edge on, is remembered as no part of the subject, and each frame hands that on
to the next. It gives itself away by moving at the mask's edge.
"""

from dataclasses import replace

import cv2
import numpy as np

from ...schemas.footage import Footage
from .colours import strangeness
from .crop import Mask, box_of
from .motion import motion_around
from .pieces import grouped, shared
from .sam import Guess, Sam, View

_SURE = 0.92
_LEAST_GAIN, _MOST_GAIN = 0.015, 0.4
_STRANGE = 0.7
"""Shadows move and touch the subject too, but have the ground's colours."""


def completed(sam: Sam, footage: Footage, frame: int, view: View, guess: Guess) -> Guess | None:
    """The guess with such a part, if SAM without its memory is sure that the two are one thing."""
    picture, crop, side = footage.frames[frame], view.crop, len(guess.logits)
    known, strange = guess.logits > 0, crop.cut(strangeness(picture), side)
    near, area = _grown(known, 2), np.count_nonzero(known)
    if not _parts_beside(known, loose := ~near & (strange > _STRANGE)).any():  # This spares most frames the flow.
        return None
    moving = crop.cut(cv2.resize(motion_around(footage, frame).evidence, picture.shape[1::-1]), side) > 0.1
    if not (parts := _parts_beside(known, loose & moving)).any():
        return None

    box = box_of(known | parts).reshape(2, 2) / side
    corners = box * (crop.width, crop.height) + (crop.left, crop.top)
    for fresh in sorted(sam.prompt(view, corners[None], [2, 3]), key=lambda fresh: -fresh.quality):
        gained = (fresh.logits > 0) & ~near
        is_whole = fresh.quality > _SURE and shared(known, fresh.logits > 0) > 0.93
        is_part = _LEAST_GAIN * area < np.count_nonzero(gained) < _MOST_GAIN * area
        if is_whole and is_part and shared(gained, _grown(moving, 2)) > 0.5 and strange[gained].mean() > _STRANGE:
            logits = np.where(_grown(gained, 3), np.maximum(guess.logits, fresh.logits), guess.logits)
            return replace(guess, logits=logits)
    return None


def _parts_beside(known: Mask, loose: Mask) -> Mask:
    groups, areas = grouped(loose, 1)
    close = np.unique(groups[loose & _grown(known, 5)])
    return loose & np.isin(groups, close[areas[close] > _LEAST_GAIN * np.count_nonzero(known)])


def _grown(mask: Mask, cells: int) -> Mask:
    return cv2.dilate(mask.view(np.uint8), np.ones((2 * cells + 1,) * 2, np.uint8)) > 0
