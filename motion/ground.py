"""How a body moves over the floor."""

from dataclasses import replace

import numpy as np
from jaxtyping import Float

from ..schemas.body import Body, Poses
from .contacts import belt, is_aloft, leg_length, measure_feet
from .feet import plant
from .signals import RATE, smooth


def leg_height(body: Body) -> float:
    """For a body without legs, a quarter of its size."""
    return max(leg_length(body), 0.02) if len(body.legs) else 0.25


def slip(body: Body, poses: Poses) -> Float[np.ndarray, "frame 3"]:
    """How fast the feet that are down move along the floor, a second, for frames at RATE.

    It is 0 where they are planted, and the speed of the belt in a clip that walks on the spot.
    """
    if not len(body.soles) or len(poses.root) < 2:
        return np.zeros_like(poses.root)
    soles = body.sole_points(poses)
    heights = np.maximum(soles[1:, :, 1], soles[:-1, :, 1])
    floor = np.quantile(heights.min(1), 0.3)
    down = np.exp(-(((heights - floor).clip(0) / (0.03 * leg_height(body))) ** 2))[..., None]
    speeds, weights = np.diff(soles, axis=0) * [RATE, 0, RATE], down
    mean = np.zeros((len(speeds), 3))
    for _ in range(5):  # Towards the median: a foot that skims the floor as it swings must not count.
        total = weights.sum(1)
        mean = smooth((speeds * weights).sum(1) / (total + 1e-12), 0.3, total * np.ones(3))
        weights = down / (np.linalg.norm(speeds - mean[:, None], axis=-1, keepdims=True) + 0.02)
    return np.vstack([mean[:1], (mean[1:] + mean[:-1]) / 2, mean[-1:]])


def pace(body: Body, poses: Poses) -> Float[np.ndarray, "frame 3"]:
    """The root's velocity over its planted feet, in leg heights a second: the same on the spot as under way."""
    velocity = smooth(np.gradient(poses.root, axis=0) * [RATE, 0, RATE], 0.3)
    return (velocity - slip(body, poses)) / leg_height(body)


def lifts(body: Body, poses: Poses) -> Float[np.ndarray, "frame leg"]:
    """From 0 while a foot stands to 1 while it is raised or swings, for frames at RATE. A swing may skim the floor."""
    if not len(body.legs):
        return np.zeros((len(poses.root), 0))
    feet, length = measure_feet(body, poses), leg_height(body)
    steps = np.pad(feet.steps, ((1, 1), (0, 0), (0, 0)), "edge")
    speeds = np.linalg.norm((steps[1:] + steps[:-1]) * RATE / 2 - slip(body, poses)[:, None, ::2], axis=-1) / length
    heights = (feet.heights - np.quantile(feet.heights, 0.2, axis=0)).clip(0) / length
    return np.tanh(speeds / (0.5 + 1.5 * np.linalg.norm(pace(body, poses), axis=1, keepdims=True)) + heights / 0.2)


def settle(body: Body, poses: Poses, seconds: Float[np.ndarray, "frame"]) -> Poses:
    """Plants the feet. A walk on the spot stays on the spot, with its feet planted on a moving belt."""
    legs, kept = _legs_only(body)
    own = Poses(poses.rotvecs[:, kept], poses.root)
    if len(seconds) < 3 or is_aloft(legs, own):
        return poses
    on_the_spot = np.ptp(poses.root[:, ::2], axis=0).max() < 0.5 * leg_length(legs)
    travel = belt(legs, own, seconds) * on_the_spot
    own = plant(legs, Poses(own.rotvecs, own.root + travel), seconds)[0]
    rotvecs = poses.rotvecs.copy()
    rotvecs[:, kept] = own.rotvecs
    return Poses(rotvecs, own.root - travel)


def _legs_only(body: Body) -> tuple[Body, np.ndarray]:
    """The bones that lead to a sole, and their numbers. Planting poses the body many times, and needs no others."""
    keep = body.below[:, np.append(body.sole_bones, 0)].any(1)
    kept, number = np.flatnonzero(keep), np.cumsum(keep) - 1
    for bone in np.flatnonzero(~keep):
        number[bone] = number[body.parents[bone]]
    legs = replace(
        body,
        parents=np.append(-1, number[body.parents[kept[1:]]]),
        joints=body.joints[kept],
        tips=body.tips[kept],
        limb=np.unique(body.limb[kept], return_inverse=True)[1],
        surface=replace(body.surface, bones=number[body.surface.bones]),
        sole_bones=number[body.sole_bones],
    )
    return legs, kept
