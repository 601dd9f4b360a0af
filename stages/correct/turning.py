"""Bones that turn about their own length, which no outline shows."""

import numpy as np
from jaxtyping import Bool, Float

from ...kinematics.rotations import unit
from ...motion.signals import ramp
from ...schemas.body import TRUNK, Body, Poses
from ...schemas.hints import Corrections
from .easing import EASE_SECONDS, Seconds, changed, seconds_from

RUN_UP_SECONDS = 0.15
"""A spin takes so long to reach its even pace, and to stop."""

Angles = Float[np.ndarray, "frame bone"]


def turn_axes(body: Body) -> Float[np.ndarray, "bone 3"]:
    """The whole body turns about its up axis, as do an upright body's trunk and head, however their bones slant."""
    stands = (body.limb == TRUNK) & (np.array(body.roles) != "tail") & body.is_upright
    return np.where((stands | (body.parents < 0))[:, None], [0, 1, 0], unit(body.tips - body.joints))


def turn_angles(told: Corrections, seconds: Seconds) -> Angles:
    """Turns of one bone add up. Steady ones in one direction share their fades, so that two in a row are as one."""
    angles, steady = np.zeros(told.held.shape), np.zeros((2, *told.held.shape))
    frames = np.arange(len(seconds))
    turns = zip(told.turn_bones, told.turn_ends, told.turn_angles, told.spins, strict=True)
    for bone, (first, last), angle, spins in turns:
        if spins:
            angles[:, bone] += _spin(angle, first, last, seconds)
        else:
            steady[int(angle < 0), (frames >= first) & (frames <= last), bone] += abs(angle)
    for bone in np.unique(told.turn_bones):
        angles[:, bone] += _faded(steady[0, :, bone], seconds) - _faded(steady[1, :, bone], seconds)
    return angles


def turned(body: Body, poses: Poses, angles: Angles) -> Poses:
    whole = 2 * np.pi * np.round(angles / (2 * np.pi))
    return changed(poses, np.pad((angles - whole)[..., None] * turn_axes(body), ((0, 0), (0, 1), (0, 0))))


def pivoting(body: Body, angles: Angles) -> Bool[np.ndarray, "frame leg"]:
    """The legs that a turn is carrying round, whose feet cannot stay where they stand."""
    steps = np.pad(np.abs(np.diff(angles, axis=0)) > 1e-6, ((1, 1), (0, 0)))
    return (steps[1:] | steps[:-1]) @ body.below @ (body.limb[:, None] == body.legs)


def _spin(angle: float, first: float, last: float, seconds: Seconds) -> Float[np.ndarray, "frame"]:
    """After the last frame it goes on, or back, to the nearest whole turn, and so leaves later frames as they were."""
    lapse, length = np.median(np.diff(seconds)) if len(seconds) > 1 else 1, max(last - first, 1)
    run_up, done = min(RUN_UP_SECONDS / lapse, length / 2), (np.arange(len(seconds)) - first).clip(0, length)
    # The area under a speed that rises, stays and falls.
    gone = np.minimum(done, run_up) ** 2 / (2 * run_up) + np.maximum(done - run_up, 0)
    gone -= np.maximum(done - length + run_up, 0) ** 2 / (2 * run_up)
    left_over = angle - 2 * np.pi * np.round(angle / (2 * np.pi))
    since = seconds_from(np.arange(len(seconds)) <= last, seconds)
    return angle * gone / (length - run_up) - left_over * ramp(since, 0, EASE_SECONDS)


def _faded(sizes: Float[np.ndarray, "frame"], seconds: Seconds) -> Float[np.ndarray, "frame"]:
    """Each stretch of one size fades out on both sides, until a larger one covers it."""
    fades = (size * (1 - ramp(seconds_from(sizes == size, seconds), 0, EASE_SECONDS)) for size in np.unique(sizes))
    return np.max(list(fades), axis=0)
