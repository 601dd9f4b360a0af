"""Makes a stance out of a motion, for a file whose zero pose is none."""

import numpy as np
from jaxtyping import Float
from scipy.spatial import KDTree

from ...kinematics.rotations import about, exp, nearest_rotation, unit
from ...kinematics.skeleton import to_local, to_world
from .channels import places, starts
from .text import Joint

DOWN = np.array([0, -1.0, 0])


def usual_pose(
    joints: list[Joint], offsets: Float[np.ndarray, "joint 3"], turns: Float[np.ndarray, "frame joint 3 3"]
) -> Float[np.ndarray, "joint 3 3"]:
    """The mean pose, or a frame that is clearly more symmetric, facing along z. All frames face one way, with y up."""
    parents = np.array([joint.parent for joint in joints])
    heights = places(joints, offsets[None], turns)[:, : len(joints), 1]
    heights -= heights.min(1, keepdims=True)
    # A foot hangs toes down while it swings, so it counts only while it is low.
    is_foot = heights.mean(0) < 0.15 * heights.max(1).mean()
    counts = ~is_foot | (heights <= np.quantile(heights, 0.3, axis=0))
    mean = nearest_rotation((to_world(parents, turns) * counts[..., None, None]).sum(0))
    poses = np.concatenate([to_local(parents, mean)[None], turns])
    gaps, headings = np.array([asymmetry(points) for points in places(joints, offsets[None], poses)]).T
    best = int(np.argmin(gaps + 0.01 * (np.arange(len(gaps)) > 0)))
    poses[best, parents < 0] = about(1, -headings[best]) @ poses[best, parents < 0]
    return _legs_plumb(joints, offsets, poses[best])


def asymmetry(points: Float[np.ndarray, "point 3"]) -> tuple[float, float]:
    """The least mean distance of the points from their mirror images, in their size, and the heading that gives it."""
    centred = (points - points.mean(0)) / (np.ptp(points, axis=0).max() + 1e-12)
    headings = np.radians(np.arange(-90, 90, 2))
    across = about(1, headings)[..., 0][:, None]
    sideways = (centred * across).sum(-1, keepdims=True)
    # A flat figure is its own image in its own plane too.
    narrow = np.ptp(sideways[..., 0], axis=1) < 0.12
    gaps = np.mean(KDTree(centred).query(centred - 2 * sideways * across)[0], axis=1) + 0.05 * narrow
    return float(gaps.min()), float(headings[gaps.argmin()])


def _legs_plumb(joints: list[Joint], offsets: np.ndarray, pose: np.ndarray) -> Float[np.ndarray, "joint 3 3"]:
    """On average a walker's feet are on one line, where nothing would tell the left from the right."""
    start, points = starts(joints), places(joints, offsets[None], pose[None])[0]
    extent, parents = np.ptp(points, axis=0), start[: len(joints)]
    if extent[1] < 1.6 * extent[2]:
        return pose
    world, bones = to_world(parents, pose), points - points[start]
    long_and_low = (-bones[:, 1] > 0.15 * extent[1]) & (points[:, 1] < points[:, 1].min() + 0.42 * extent[1])
    for end in np.flatnonzero((start >= 0) & long_and_low & (unit(bones) @ DOWN > 0.85)):
        if np.count_nonzero(start == start[end]) == 1:
            world[start[end]] = exp(np.cross(unit(bones[end]), DOWN)) @ world[start[end]]
    return to_local(parents, world)
