"""Finds the subject in one frame: near where it is expected, or anywhere once it is lost."""

from collections import deque
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass

import numpy as np

from ...schemas.footage import Footage
from .colours import likeness, outline, palette
from .completion import completed
from .crop import Box, Crop, Mask, box_of, box_overlap, widened
from .lookalikes import Intruder, came_in_opposite, intruder_in
from .memory import Memory
from .pieces import largest_piece, shared
from .sam import Guess, Sam, View
from .seed import Seed

_FULL_MEMORIES = 1
"""Recent frames whose features SAM attends to, besides the seed's."""
_POINTERS = 15
_ALIKE, _SAME = 0.6, 0.75
"""The likeness of colours asked of a find close by, which may be a mere part, and of one anywhere."""
_TRIES = 3
_PASSING_SECONDS = 1.0
"""How long another body is taken to be near after it has got into the mask."""


@dataclass(frozen=True)
class Sighting:
    frame: int
    mask: Mask
    memory: Memory
    """Of this frame or, for a mask that the flow carried, of one close by."""


class Tracker:
    """Each direction in time has its own."""

    def __init__(self, sam: Sam, footage: Footage, seed: Seed) -> None:
        self._sam, self._footage, self._frames = sam, footage, footage.frames
        picture, view, guess = footage.frames[seed.frame], seed.subject.view, seed.subject.guess
        mask = outline(picture, view.crop, guess.logits)
        self.seed = Sighting(seed.frame, mask if mask.any() else seed.subject.mask, sam.remember(view, guess))
        self._palette = self._first_palette = palette(picture, self.seed.mask)
        # What SAM would add to the seed itself, such as a rider, was left out on purpose.
        self._completes = completed(sam, footage, seed.frame, view, guess) is None
        self._intruded = np.inf
        self._older: deque[Memory] = deque(maxlen=_POINTERS - 1)
        self._bystanders: dict[int, list[Box]] = {}
        """Lookalikes known to be others, in each frame that was searched since the subject was last seen."""

    def as_it_is(self) -> "Tracker":
        """A copy, which what this one goes on to see does not change."""
        other = copy(self)
        other._older, other._bystanders = self._older.copy(), {}
        return other

    def keep(self, sighting: Sighting) -> None:
        self._older.appendleft(sighting.memory)
        self._palette = 0.9 * self._palette + palette(self._frames[sighting.frame], sighting.mask)
        self._bystanders = {}

    def near(self, frame: int, box: Box, last: Sighting, is_key: bool = False) -> Sighting | None:
        picture = self._frames[frame]
        if (found := self._close_up(frame, picture, box, last, is_key)) is None:
            return None
        # A mask that stays where the subject was is the subject. One that jumps must prove it.
        stays = box_overlap(box_of(largest_piece(found.mask)), box) > 0.25
        if stays or (self._likeness(picture, found) > _ALIKE and not self._was_elsewhere(found, last)):
            return found
        return None

    def anywhere(self, frame: int, last: Sighting) -> Sighting | None:
        """SAM would settle for the next best thing, so each find is checked, and blotted out if it is another."""
        picture, missed = self._frames[frame].copy(), list(reversed(self._bystanders))
        known = self._bystanders[missed[0]] if missed else []
        bystanders = self._bystanders[frame] = []
        for _ in range(_TRIES):
            _, _, rough = self._recall(picture, Crop.whole(picture.shape), self.seed.memory, self._recent(last))
            if not rough.any():
                break
            if not _is_among(box := box_of(largest_piece(rough)), known):
                found = self._close_up(frame, picture, box, last)
                if found is None or self._likeness(picture, found) < _SAME:
                    _blot(picture, box)
                    continue
                if not self._was_elsewhere(found, last, missed):
                    return found
            bystanders.append(box)
            _blot(picture, box)
        return None

    def _close_up(
        self, frame: int, picture: np.ndarray, box: Box, last: Sighting, is_key: bool = False
    ) -> Sighting | None:
        memories = self.seed.memory, self._recent(last)
        view, guess, mask = self._recall(picture, Crop.about(box, picture.shape), *memories, last)
        if mask.any() and view.crop.cuts_off(mask):
            wider = Crop.about(widened(box_of(mask), 0.15), picture.shape)
            view, guess, mask = self._recall(picture, wider, *memories, last)
        if guess is None or not mask.any():
            return None
        # With another body about, what moves at the mask's edge is more likely a part of that.
        completes = is_key and self._completes and not self._is_crowded(last)
        if completes and (fuller := completed(self._sam, self._footage, frame, view, guess)):
            whole = mask | outline(picture, view.crop, fuller.logits)
            if self._intruder(picture, whole, last) is None:
                guess, mask = fuller, whole
        return Sighting(frame, mask, self._sam.remember(view, guess))

    def _intruder(self, picture: np.ndarray, mask: Mask, last: Sighting) -> Intruder | None:
        intruder = intruder_in(picture, mask, self._frames[last.frame], last.mask)
        if intruder:
            self._intruded = self._footage.seconds[last.frame]
        return intruder

    def _is_crowded(self, last: Sighting) -> bool:
        return abs(self._footage.seconds[last.frame] - self._intruded) < _PASSING_SECONDS

    def _likeness(self, picture: np.ndarray, found: Sighting) -> float:
        """To the subject as it was chosen or as it has looked of late, since the light may change."""
        colours = palette(picture, found.mask)
        return max(likeness(colours, self._first_palette), likeness(colours, self._palette))

    def _was_elsewhere(self, found: Sighting, last: Sighting, frames: Sequence[int] = ()) -> bool:
        """Whether the find, followed back through these frames to the subject's last, was there beside it all along,
        or came in by another side than the subject left by."""
        colours, box, memory = palette(self._frames[found.frame], found.mask), box_of(found.mask), found.memory
        mask = found.mask
        for frame in (*frames, last.frame):
            picture = self._frames[frame]
            crop = Crop.about(widened(box, 0.3), picture.shape)
            view, guess, mask = self._recall(picture, crop, found.memory, [memory])
            mask = largest_piece(mask)
            is_gone = box_overlap(box_of(mask), widened(box, 0.2)) < 0.05
            if guess is None or is_gone or likeness(then := palette(picture, mask), colours) < _ALIKE:
                return bool(frames) and came_in_opposite(box, last.mask)
            colours, box, memory = then, box_of(mask), self._sam.remember(view, guess)
            if _is_among(box, self._bystanders.get(frame, [])):
                return True
        return max(shared(mask, last.mask), shared(last.mask, mask)) < 0.3

    def _recent(self, last: Sighting) -> list[Memory]:
        return [last.memory, *(memory for memory in self._older if memory is not last.memory)]

    def _recall(
        self, picture: np.ndarray, crop: Crop, first: Memory, recent: Sequence[Memory], last: Sighting | None = None
    ) -> tuple[View, Guess | None, Mask]:
        """With `last`, a lookalike that has come up to the subject since then is kept out."""
        view = self._sam.look(picture, crop)
        if (recalled := self._sam.recall(view, first, recent, _FULL_MEMORIES)) is None:
            return view, None, np.zeros(picture.shape[:2], bool)
        guess = max(recalled.guesses, key=lambda guess: guess.quality)
        mask = outline(picture, crop, guess.logits)
        if last and (intruder := self._intruder(picture, mask, last)):
            told = self._sam.prompt(view, intruder.points[None], intruder.labels, recalled)
            guess = intruder.left_out(crop, guess, told + recalled.guesses)
        if last and self._is_crowded(last):  # Colour would speak for the other body too.
            mask = outline(picture, crop, guess.logits) & crop.paste(guess.logits, picture.shape)
        return view, guess, mask


def _is_among(box: Box, others: Sequence[Box]) -> bool:
    return any(box_overlap(box, other) > 0.15 for other in others)


def _blot(picture: np.ndarray, box: Box) -> None:
    left, top, right, bottom = np.maximum(widened(box, 0.05), 0).astype(int)
    picture[top:bottom, left:right] = picture[::8, ::8].mean(axis=(0, 1))
