"""Finds the windows in which the model sees the person rightly.

The model takes the middle of its window for the hips and its up for the trunk's, and makes up a body to suit. So each
frame is tried from the frames before and after it, and one where that is unsure from random windows about the best.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from jaxtyping import Float
from scipy.special import softmax

from ...schemas.detection import Detection, Detector
from ...schemas.frames import Frames, areas
from ...schemas.landmarks import middle
from ...schemas.progress import track
from ...schemas.settings.landmarks import LandmarksSettings
from ...schemas.threads import threaded_map
from .subject import Subject

PROBES = 5
"""Frames by which it is told whether there is a person at all."""
LIKE_A_PERSON = 0.84
"""The quality that the better probes must reach."""
GOOD = 0.9
"""A frame needs no more tries once it has this share of their quality."""
QUALITY_SCALE = 0.04
"""A try that is so much worse counts 1 / e times as much."""
SHIFT_SPREAD, TURN_SPREAD = 0.12, 0.45
"""Of a random window: as a share of the body's reach, and in radians."""


@dataclass(frozen=True)
class Try:
    detection: Detection
    quality: float


@dataclass(frozen=True)
class Trunk:
    hips: Float[np.ndarray, "xy"]
    """From the middle of the mask."""
    angle: float
    reach: float


class FrameSearch:
    def __init__(self, detector: Detector, subject: Subject, tries: list[Try]) -> None:
        self.detector, self.subject, self.tries = detector, subject, tries

    @property
    def quality(self) -> float:
        return max((one.quality for one in self.tries), default=0.0)

    def trunk(self) -> Trunk:
        """As the best tries have it."""
        weights = softmax([one.quality / QUALITY_SCALE for one in self.tries])
        pixels = np.tensordot(weights, [one.detection.pixels for one in self.tries], 1)
        right, down = middle(pixels, "shoulder") - middle(pixels, "hip")
        reach = weights @ [one.detection.reach for one in self.tries]
        return Trunk(middle(pixels, "hip") - self.subject.centre, np.arctan2(right, -down), reach)

    def look(self, trunk: Trunk) -> None:
        """Every other try is in a mirror, which evens out the model's leanings."""
        subject = self.subject
        window = subject.window(subject.centre + trunk.hips, trunk.angle, trunk.reach, len(self.tries) % 2 == 1)
        self.tries.append(Try(*subject.judge(self.detector(subject.picture, window))))

    def look_afresh(self, enough: float) -> None:
        """Upright, then with the hips at the bottom, as from the waist up, and then lying and upside down."""
        reach, bottom = self.subject.reach(self.subject.centre), self.subject.hull[:, 1].max() - self.subject.centre[1]
        starts = [Trunk(np.zeros(2), 0, reach), Trunk(np.array([0, bottom]), 0, 2 * reach)]
        for start in starts + [Trunk(np.zeros(2), angle, reach) for angle in (np.pi / 2, -np.pi / 2, np.pi)]:
            if self.quality < enough:
                self.look(start)

    def look_about(self, count: int, enough: float, rng: np.random.Generator) -> None:
        for _ in range(count):
            if self.quality < enough:
                best = self.trunk()
                shift = SHIFT_SPREAD * self.subject.reach(self.subject.centre) * rng.normal(size=2)
                self.look(Trunk(best.hips + shift, best.angle + TURN_SPREAD * rng.normal(), best.reach))


def search(
    detector: Detector, pictures: Frames, masks: Frames, known: Mapping[int, Detection], settings: LandmarksSettings
) -> list[list[Try]]:
    """Each frame's tries. There are none where the subject is absent, and none at all if it is not like a person.

    `known` are detections that were made with the masks. A frame whose own is good needs nothing of its neighbours.
    """
    found: list[list[Try]] = [[] for _ in range(len(masks))]
    present = np.flatnonzero(areas(masks)).tolist()
    rng = np.random.default_rng(0)

    def opened(frame: int, tries: list[Try]) -> FrameSearch:
        here = FrameSearch(detector, Subject(pictures[frame], masks[frame]), tries)
        if frame in known and not tries:
            tries.append(Try(*here.subject.judge(known[frame])))
        return here

    def probed(frame: int) -> float:
        probe = opened(frame, [])
        probe.look_afresh(LIKE_A_PERSON)
        if frame in known and probe.quality >= LIKE_A_PERSON:
            return probe.quality
        for _ in range(2):
            probe.look(probe.trunk())
        return probe.quality

    def settled(frame: int) -> Trunk | None:
        here = opened(frame, found[frame])
        for _ in range(settings.looks - 1):
            here.look(here.trunk())
        return here.trunk() if here.quality >= GOOD * usual else None

    probes = [present[index] for index in np.unique(np.linspace(0, len(present) - 1, PROBES).astype(int))]
    usual = float(np.quantile(list(threaded_map(probed, probes)), 0.75))
    if usual < LIKE_A_PERSON:
        return found
    started = [frame for frame in present if frame in known]
    trunks = dict(zip(started, threaded_map(settled, track(started, "Checking the joints")), strict=True))

    trunk = None
    for frame in track(present + present[::-1], "Finding the person's joints"):
        if own := trunks.get(frame):
            trunk = own
            continue
        is_new = not found[frame]
        here = opened(frame, found[frame])
        if trunk:
            here.look(trunk)
        if (is_new or frame in known) and here.quality < GOOD**2 * usual:
            here.look_afresh(GOOD**2 * usual)
        here.look_about(settings.tries, GOOD * usual, rng)
        here.look(here.trunk())
        trunk = here.trunk()
    return found
