"""Changes to some frames, eased into the frames around them."""

import numpy as np
from jaxtyping import Bool, Float
from scipy.interpolate import PchipInterpolator

from ...kinematics.rotations import exp, log
from ...schemas.body import Poses

EASE_SECONDS = 0.4

Seconds = Float[np.ndarray, "frame"]
Change = Float[np.ndarray, "frame bone_or_shift 3"]
"""Each bone's turn R becomes R exp(change). One more row, the last, shifts the root."""


def change_between(before: Poses, after: Poses) -> Change:
    turns = log(exp(before.rotvecs).mT @ exp(after.rotvecs))
    return np.concatenate([turns, (after.root - before.root)[:, None]], axis=1)


def changed(poses: Poses, change: Change) -> Poses:
    turned = log(exp(poses.rotvecs) @ exp(change[:, :-1]))
    return Poses(np.where(change[:, :-1].any(-1, keepdims=True), turned, poses.rotvecs), poses.root + change[:, -1])


def seconds_from(marked: Bool[np.ndarray, "frame"], seconds: Seconds) -> Seconds:
    """How far each frame is from the nearest that is marked."""
    before = np.maximum.accumulate(np.where(marked, seconds, -np.inf))
    after = np.minimum.accumulate(np.where(marked, seconds, np.inf)[::-1])[::-1]
    return np.minimum(seconds - before, after - seconds)


def around(marked: Bool[np.ndarray, "frame"], seconds: Seconds) -> Bool[np.ndarray, "frame"]:
    return seconds_from(marked, seconds) < EASE_SECONDS


def eased(
    values: Float[np.ndarray, "frame n *value"],
    keyed: Bool[np.ndarray, "frame n"],
    seconds: Seconds,
    spans: Bool[np.ndarray, "frame n"] | None = None,
) -> Change:
    """The values at their keys, nil outside `spans` or from EASE_SECONDS away, and a curve that never overshoots."""
    curves, beyond = np.zeros(values.shape), EASE_SECONDS * np.array([1, 2])
    for column in np.flatnonzero(keyed.any(0)):
        keys = keyed[:, column]
        knots = keys | ~(around(keys, seconds) if spans is None else spans[:, column])
        # Past its ends the clip has no frames to come to rest on.
        times = np.concatenate([seconds[0] - beyond[::-1], seconds[knots], seconds[-1] + beyond])
        known = np.zeros((len(times), *values.shape[2:]))
        known[2:-2][keys[knots]] = values[keys, column]
        curves[:, column] = PchipInterpolator(times, known)(seconds)
        curves[knots, column] = known[2:-2]
    return curves
