"""Where something moves in a way that the camera's own movement does not explain."""

from dataclasses import dataclass
from functools import partial

import cv2
import numpy as np
from jaxtyping import Float

from ...schemas.footage import Footage
from ...schemas.progress import track
from ...schemas.threads import threaded_map

Flow = Float[np.ndarray, "height width xy"]
Map = Float[np.ndarray, "height width"]

_SIDE = 320
_SAMPLES, _PARTS = 12, 3
_GAPS_SECONDS = (0.1, 0.6)
_RIM = 0.12
"""The share of each side, from the edge inwards, that is taken to be mostly background."""
_LEAST_AREA = 0.0004
"""Of the frame. It is tripled under a moving camera, where the flow errs along the skyline."""


@dataclass(frozen=True)
class Motion:
    frame: int
    evidence: Map
    """From 0 to 1 on a small copy of the frame, fading towards its edges."""
    drift: float
    """The median flow in that copy's pixels, which is mostly the camera's."""
    step: int = 1
    """To the frames with which it was compared."""

    @property
    def is_real(self) -> bool:
        return bool(self.evidence.mean() > _LEAST_AREA * (3 if self.drift > 0.5 else 1))


def find_motion(footage: Footage) -> list[Motion]:
    """Evidence on frames spread over the video, leaving out those in which nothing moves."""
    count = len(footage.frames)
    for gap in _GAPS_SECONDS:
        step = _step(footage, gap)
        frames = np.unique(np.linspace(step, count - 1 - step, _SAMPLES).round().astype(int)).tolist()
        motions = list(threaded_map(partial(_motion_at, footage, step=step), track(frames, "Looking for movement")))
        if moving := [motion for motion in motions if motion.is_real]:
            return moving
        # The longer gap finds slow motion, but under a quick camera it would find the errors of the flow.
        if np.median([motion.drift for motion in motions]) > 1:
            break
    return []


def liveliest(motions: list[Motion]) -> list[Motion]:
    """One of each part of the video."""
    parts = np.array_split(np.arange(len(motions)), min(_PARTS, len(motions)))
    return [max((motions[index] for index in part), key=lambda motion: motion.evidence.sum()) for part in parts]


def motion_around(footage: Footage, frame: int) -> Motion:
    return _motion_at(footage, frame, _step(footage, _GAPS_SECONDS[0]))


def flow_between(picture: np.ndarray, other: np.ndarray) -> Flow:
    greys = [cv2.cvtColor(each, cv2.COLOR_RGB2GRAY) for each in (picture, other)]
    return cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM).calc(greys[0], greys[1], None)  # pyright: ignore


def _step(footage: Footage, gap: float) -> int:
    interval = np.median(np.diff(footage.seconds[:1000]))
    return int(np.clip(round(gap / interval), 1, (len(footage.seconds) - 1) // 2))


def _motion_at(footage: Footage, frame: int, step: int) -> Motion:
    """Ground that the subject covers or uncovers differs from one neighbour only, so both must agree."""
    frames = np.clip([frame - step, frame, frame + step], 0, len(footage.frames) - 1).tolist()
    before, now, after = (small(footage.frames[each]) for each in frames)
    back, ahead = flow_between(now, before), flow_between(now, after)
    evidence = np.minimum(_unexplained(now, before, back), _unexplained(now, after, ahead))
    evidence = cv2.morphologyEx(evidence, cv2.MORPH_OPEN, np.ones((2, 2), np.uint8))
    rows, columns = (np.sin(np.pi * (np.arange(side) + 0.5) / side) for side in evidence.shape)
    drift = float(np.median(np.linalg.norm(ahead, axis=2)))
    return Motion(frame, (evidence * np.outer(rows, columns)).astype(np.float32), drift, step)


def small(picture: np.ndarray) -> np.ndarray:
    size = [max(32, round(side * _SIDE / max(picture.shape))) for side in picture.shape[1::-1]]
    return cv2.GaussianBlur(cv2.resize(picture, size, interpolation=cv2.INTER_AREA), (0, 0), 0.7)


def _unexplained(picture: np.ndarray, other: np.ndarray, flow: Flow) -> Map:
    """Pixels whose flow and whose colour both contradict every plane of the background.

    Flow alone is arbitrary on blank walls; colour alone also changes with light and shadow.
    """
    height, width = flow.shape[:2]
    pixels = np.dstack(np.meshgrid(np.arange(width), np.arange(height))).astype(np.float32)
    evidence = np.ones((height, width), np.float32)
    for plane in _background_planes(pixels, pixels + flow):
        expected = cv2.perspectiveTransform(pixels, plane)
        slip = np.linalg.norm(pixels + flow - expected, axis=2)
        warped = cv2.remap(other, expected, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)  # pyright: ignore
        change = cv2.blur(cv2.absdiff(picture, warped).max(axis=2).astype(np.float32), (5, 5))
        in_view = ((expected >= 0) & (expected <= (width - 1, height - 1))).all(axis=2)
        noise = 2 + 1.5 * np.median(change)
        evidence = np.minimum(evidence, in_view * np.clip(slip - 0.5, 0, 1) * np.clip(change / noise - 1, 0, 1))
    return evidence.astype(np.float32)


def _background_planes(pixels: np.ndarray, targets: np.ndarray) -> list[np.ndarray]:
    """Homographies fitted to the flow on the rim. A camera that travels needs several, as for ground and skyline."""
    height, width = pixels.shape[:2]
    pixels, targets = pixels[2::5, 2::5].reshape(-1, 2), targets[2::5, 2::5].reshape(-1, 2)
    left = np.abs(pixels / (width, height) - 0.5).max(axis=1) > 0.5 - _RIM
    least, planes = 0.12 * left.sum(), []
    while len(planes) < 3 and left.sum() >= least:
        plane, fits = cv2.findHomography(pixels[left], targets[left], cv2.RANSAC, 0.7, maxIters=300)
        if plane is None or (planes and fits.sum() < least):
            break
        planes.append(plane)
        left[left] = fits.ravel() == 0
    return planes or [np.eye(3)]
