"""Ranks SAM's guesses, and searches from a part of the subject for the whole of it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from .crop import Box, Mask, box_of, box_overlap
from .pieces import grouped, largest_piece, shared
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

    def __init__(self, sam: Sam, view: View, shape: tuple[int, ...], support: Support, splits: bool = False) -> None:
        self._sam, self._view, self._shape, self._support = sam, view, shape, support
        self._splits = splits
        self._asked: list[Box] = []
        self.found: list[Candidate] = []

    @property
    def best(self) -> Candidate | None:
        return max(self.found, key=lambda candidate: candidate.score, default=None)

    def ask(self, points: np.ndarray, labels: Sequence[int]) -> None:
        guesses = self._sam.prompt(self._view, points, labels)
        if self._splits:
            guesses = [thing for guess in guesses for thing in _things(guess)]
        for guess in guesses:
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

    def grow(self, apart_from: Mask | None = None) -> None:
        """Asks about boxes around the largest good candidate, or the largest apart from a mask, until it stops growing.

        A loose box often gives a doubtful guess at the whole body, whose own box then gives a sure one.
        """
        for _ in range(_ROUNDS):
            if (part := self._largest_good(apart_from)) is None:
                return
            self.ask_boxes(wider_boxes(box_of(part)))
            wholes = [each for each in self.found if (each.mask & part).sum() > 0.7 * part.sum()]
            wholes.sort(key=lambda each: -each.score / each.guess.quality * each.mask.sum())
            self.ask_boxes([box_of(part), *(box_of(each.mask) for each in wholes[:4])])
            if (grown := self._largest_good(apart_from)) is None or box_overlap(box_of(grown), box_of(part)) > 0.85:
                return

    def _largest_good(self, apart_from: Mask | None) -> Mask | None:
        found = [each for each in self.found if apart_from is None or shared(each.mask, apart_from) < 0.1]
        good = 0.8 * max((each.score for each in found), default=0)
        return max((each.mask for each in found if each.score >= good), key=np.count_nonzero, default=None)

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


def _things(guess: Guess) -> list[Guess]:
    """A box about two subjects gives one mask of both. They lie farther apart than the halves of one behind a pole."""
    mask = guess.logits > 0
    box = box_of(largest_piece(mask))
    groups, areas = grouped(mask, 0.1 * (box[2:] - box[:2]).max())
    large = np.flatnonzero(areas > 0.2 * areas.max())
    if len(large) < 2:
        return [guess]
    return [replace(guess, logits=np.where(groups == group, guess.logits, -10)) for group in large[:3]]
