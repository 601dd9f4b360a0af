"""Wins back parts of the subject that SAM's memory has disowned.

A tail or a limb that was hidden, or seen edge on, is remembered as no part of the subject. Each frame then hands that
on to the next. SAM without its memory has no such prejudice.
"""

from dataclasses import replace

import cv2
import numpy as np

from .pieces import shared
from .prompts import spread_points
from .sam import Guess, Sam, View

_SURE = 0.92
_LEAST_GAIN, _MOST_GAIN = 0.01, 0.4


def completed(sam: Sam, view: View, guess: Guess) -> Guess | None:
    """The guess with more of the subject, if SAM, asked afresh, is sure of one that holds all of it and some more."""
    known = guess.logits > 0
    if not known.any():
        return None
    crop, depth = view.crop, cv2.distanceTransform(known.view(np.uint8), cv2.DIST_L2, 3)
    cells = spread_points(depth)
    points = cells[known[tuple(cells.astype(int).T[::-1])]] / len(known) * (crop.width, crop.height)
    if not len(points):
        return None
    near = cv2.dilate(known.view(np.uint8), np.ones((5, 5), np.uint8)) > 0
    answers = sam.prompt(view, (points + np.array([crop.left, crop.top]))[None], [1] * len(points))
    fresh = max(answers, key=lambda answer: answer.quality)
    found = fresh.logits > 0
    gain = np.count_nonzero(found & ~near) / np.count_nonzero(known)
    if fresh.quality < _SURE or shared(known, found) < 0.95 or not _LEAST_GAIN < gain < _MOST_GAIN:
        return None
    gained = cv2.dilate((found & ~near).view(np.uint8), np.ones((7, 7), np.uint8)) > 0
    return replace(guess, logits=np.where(gained, np.maximum(guess.logits, fresh.logits), guess.logits))
