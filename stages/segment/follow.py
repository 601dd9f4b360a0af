"""Follows the subject from its seed to the ends of the video: SAM on key frames, and optical flow between them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ...formats.models import fast_inference
from ...schemas.footage import Footage
from ...schemas.frames import Spool
from ...schemas.progress import track
from ...schemas.settings.segment import SegmentSettings
from ...schemas.threads import threaded_map
from .between import carried
from .crop import Box, Mask, box_of, box_overlap
from .sam import Sam
from .seed import Seed
from .tracker import Sighting, Tracker

_SHRINK = 0.95
_SEEK_SECONDS = 0.3
"""How often a lost subject is sought."""


def follow(
    sam: Sam, footage: Footage, seed: Seed, ends: Sequence[int], subject: Spool, settings: SegmentSettings
) -> None:
    """Fills in `subject` from the seed's frame to each of `ends`."""
    ahead, behind = (_Follower(Tracker(sam, footage, seed), footage, subject) for _ in range(2))
    keys = [key for end in ends for key in _key_frames(footage, seed.frame, end, settings.gap)]

    def fill(gaps: tuple[Tracker, list[_Gap]]) -> None:
        with fast_inference():
            for gap in gaps[1]:
                _Filler(gaps[0], footage, subject, settings).fill(*gap)

    # No key frame waits for the gaps before it, so one more thread fills those, in their order.
    steps = ((ahead if frame > seed.frame else behind).step(frame) for frame in track(keys, "Following the subject"))
    list(threaded_map(fill, steps, most=1))


def _key_frames(footage: Footage, start: int, end: int, gap: float) -> list[int]:
    """After `start`, up to and with `end`. Strides but the last are powers of two, as gaps are filled by halves."""
    seconds, keys = footage.seconds, [start]
    while keys[-1] != end:
        stride = 1 if end > start else -1
        while abs(2 * stride) <= abs(end - keys[-1]) and abs(seconds[keys[-1] + 2 * stride] - seconds[keys[-1]]) <= gap:
            stride *= 2
        keys.append(end if abs(seconds[end] - seconds[keys[-1]]) <= gap else keys[-1] + stride)
    return keys[1:]


@dataclass(frozen=True)
class _Absent:
    frame: int


_Gap = tuple[Sighting | _Absent, Sighting | _Absent]


class _Follower:
    def __init__(self, tracker: Tracker, footage: Footage, subject: Spool) -> None:
        self._tracker, self._footage, self._subject = tracker, footage, subject
        self._seen = tracker.seed
        subject[tracker.seed.frame] = tracker.seed.mask
        self._key: Sighting | _Absent = tracker.seed
        self._centre, self._reach = _centre_and_reach(tracker.seed.mask)
        self._velocity = np.zeros(4)
        self._missed: list[int] = []
        """The key frames since the subject was last seen."""

    def step(self, frame: int) -> tuple[Tracker, list[_Gap]]:
        """Gives the gaps that are now to be filled, and a tracker for that."""
        before, seconds, found = self._key, self._footage.seconds, None
        frames = abs(frame - before.frame)
        if isinstance(before, Sighting):
            found = self._tracker.near(frame, self._expected_box(frames), before, is_key=True)
        elif abs(seconds[frame] - seconds[before.frame]) < _SEEK_SECONDS and 0 < frame < len(seconds) - 1:
            return self._tracker, []
        found = found or self._tracker.anywhere(frame, self._seen)
        self._key = found or _Absent(frame)
        gaps = list(self._trace_back(found)) if found and self._missed else [(before, self._key)]
        tracker = self._tracker.as_it_is()
        if found is None:
            self._missed.append(frame)
        else:
            self._subject[frame], self._seen = found.mask, found
            self._tracker.keep(found)
            centre, reach = _centre_and_reach(found.mask)
            self._velocity = (centre - self._centre) / frames * isinstance(before, Sighting)
            # The crop closes in slowly, so that a limb that was folded or missed is still in it.
            self._centre, self._reach = centre, np.maximum(reach, _SHRINK**frames * self._reach)
        return tracker, gaps

    def _trace_back(self, found: Sighting) -> Iterator[_Gap]:
        """To where the subject came in, which may be before it could be recognised."""
        for frame in reversed(self._missed):
            earlier = self._tracker.near(frame, box_of(found.mask), found)
            yield earlier or _Absent(frame), found
            if earlier is None:
                break
            self._subject[frame], found = earlier.mask, earlier
        else:
            yield self._seen, found
        self._missed = []

    def _expected_box(self, frames: int) -> Box:
        return self._centre + frames * self._velocity + self._reach * (-1, -1, 1, 1)


@dataclass(frozen=True)
class _Filler:
    tracker: Tracker
    footage: Footage
    subject: Spool
    settings: SegmentSettings

    def fill(self, one: Sighting | _Absent, other: Sighting | _Absent) -> None:
        """The frames between these, by halves."""
        ends = [end for end in (one, other) if isinstance(end, Sighting)]
        if abs(one.frame - other.frame) < 2 or not ends:
            return
        frame = (one.frame + other.frame) // 2
        if len(ends) == 2:
            found = self._between(frame, *ends)
        else:
            found = self.tracker.near(frame, box_of(ends[0].mask), ends[0])
        if found:
            self.subject[frame] = found.mask
        self.fill(one, found or _Absent(frame))
        self.fill(found or _Absent(frame), other)

    def _between(self, frame: int, one: Sighting, other: Sighting) -> Sighting | None:
        frames, seconds, settings = self.footage.frames, self.footage.seconds, self.settings
        share = (seconds[frame] - seconds[one.frame]) / (seconds[other.frame] - seconds[one.frame])
        fuller = max(one, other, key=lambda end: np.count_nonzero(end.mask))
        known = [(frames[end.frame], end.mask) for end in (one, other)]
        mask, dispute = carried(frames[frame], known[0], known[1], share, settings.size)
        if mask.any() and dispute <= settings.tolerance:
            return Sighting(frame, mask, fuller.memory)
        boxes = box_of(one.mask), box_of(other.mask)
        found = self.tracker.near(frame, (1 - share) * boxes[0] + share * boxes[1], fuller)
        if found is None and box_overlap(*boxes) < 0.2:  # Across a cut it is at one place or the other.
            return self.tracker.near(frame, boxes[0], one) or self.tracker.near(frame, boxes[1], other)
        return found


def _centre_and_reach(mask: Mask) -> tuple[Box, Box]:
    """The centroid as a box of no size, and the distance from it to each side of the mask's box."""
    centre = np.tile(np.argwhere(mask).mean(axis=0)[::-1] + 0.5, 2)
    return centre, np.abs(box_of(mask) - centre)
