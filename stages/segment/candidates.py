"""Ranks SAM's guesses, and searches from a part of the subject for the whole of it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .crop import Box, Mask, box_of, box_overlap
from .prompts import wider_boxes
from .sam import Guess, Sam, View
from .support import Support

_ROUNDS = 4
_SIZE_POWER = 0.15


@dataclass(frozen=True)
class Candidate:
    view: View
    guess: Guess
    mask: Mask
    score: float


class Search:
    """The candidates in one view of one frame."""

    def __init__(self, sam: Sam, view: View, shape: tuple[int, ...], support: Support) -> None:
        self._sam, self._view, self._shape, self._support = sam, view, shape, support
        self._asked: list[Box] = []
        self.found: list[Candidate] = []

    @property
    def best(self) -> Candidate | None:
        return max(self.found, key=lambda candidate: candidate.score, default=None)

    def ask(self, points: np.ndarray, labels: Sequence[int]) -> None:
        for guess in self._sam.prompt(self._view, points, labels):
            mask = self._view.crop.paste(guess.logits, self._shape)
            if guess.quality > 0 and mask.any() and (score := self._score(guess, mask)) > 0:
                self.found.append(Candidate(self._view, guess, mask, score))

    def ask_boxes(self, boxes: Sequence[Box]) -> None:
        fresh = []
        for box in np.clip(boxes, 0, self._shape[1::-1] * 2):
            if all(box_overlap(box, other) < 0.9 for other in self._asked):
                self._asked.append(box)
                fresh.append(box)
        if fresh:
            self.ask(np.reshape(fresh, (-1, 2, 2)), [2, 3])

    def grow(self) -> None:
        """Asks about boxes around the largest good candidate, until that stops growing.

        A loose box often gives a doubtful guess at the whole body, whose own box then gives a sure one.
        """
        for _ in range(_ROUNDS):
            if not self.found:
                return
            part = self._largest_good()
            self.ask_boxes(wider_boxes(box_of(part)))
            wholes = [each for each in self.found if (each.mask & part).sum() > 0.7 * part.sum()]
            wholes.sort(key=lambda each: -each.score / each.guess.quality * each.mask.sum())
            self.ask_boxes([box_of(part), *(box_of(each.mask) for each in wholes[:4])])
            if box_overlap(box_of(self._largest_good()), box_of(part)) > 0.85:
                return

    def _largest_good(self) -> Mask:
        good = 0.8 * max(each.score for each in self.found)
        return max((each.mask for each in self.found if each.score >= good), key=np.count_nonzero)

    def _score(self, guess: Guess, mask: Mask) -> float:
        """support * quality * sharpness * area^0.15 * (1 - 4 * share of the view's edge that it covers)

        Area prefers a whole to its parts. Ground and sky are larger still, but run out of the view.
        """
        logits = guess.logits
        sharpness = (logits > 1).sum() / (logits > -1).sum()
        edge = np.concatenate([logits[1], logits[-2], logits[:, 1], logits[:, -2]]) > 0
        return (
            self._support(mask)
            * guess.quality
            * sharpness
            * mask.mean() ** _SIZE_POWER
            * max(1 - 4 * edge.mean(), 0.01)
        )
