"""Finds when each foot stands on the floor."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Bool, Float
from scipy.ndimage import gaussian_filter1d

from ..schemas.body import Body, Poses
from ..schemas.character import headings

LOW = 0.06
"""A standing foot is at most this share of the leg's length above the floor..."""
SLOW, SLOW_SHARE = 0.5, 0.4
"""...and moves less than this many leg lengths a second, plus this share of the body's own speed."""
TRUST = 0.3
"""The travel that the footage showed counts as this many standing feet."""
WINDOW = 0.5
"""Seconds over which standing feet are taken to share one velocity."""
SAMPLED_FRAMES = 500
"""Enough to tell what a body does most of the time."""


@dataclass(frozen=True)
class Feet:
    heights: Float[np.ndarray, "frame leg"]
    steps: Float[np.ndarray, "gap leg xz"]
    """How far the lowest part of each foot moves from one frame to the next."""


def leg_length(body: Body) -> float:
    """The height of the hips and shoulders over the soles, or for sprawled legs a share of their reach."""
    hips = body.joints[body.limb_roots[body.sole_limb]]
    return float(np.maximum(hips[:, 1] - body.soles[:, 1], 0.7 * np.linalg.norm(hips - body.soles, axis=1)).mean())


def measure_feet(body: Body, poses: Poses) -> Feet:
    soles, heights, steps = body.sole_points(poses), [], []
    for leg in body.legs:
        foot = soles[:, body.sole_limb == leg]
        heights.append(foot[..., 1].min(1))
        above = foot[..., 1] - heights[-1][:, None]
        bearing = np.exp(-(above[1:] + above[:-1]) / 0.006)
        steps.append((np.diff(foot[..., ::2], axis=0) * bearing[..., None]).sum(1) / bearing.sum(1, keepdims=True))
    return Feet(np.stack(heights, 1), np.stack(steps, 1))


def is_aloft(body: Body, poses: Poses) -> bool:
    """A body stands on its feet only if they hang well below the rest of it most of the time."""
    if not len(body.legs):
        return True
    step = -(-len(poses.root) // SAMPLED_FRAMES)
    poses = Poses(poses.rotvecs[::step], poses.root[::step])
    feet = measure_feet(body, poses).heights.min(1)
    some = body.thinned(500)
    rest = some.points(poses)[:, ~np.isin(some.point_limb, body.legs), 1].min(1)
    return bool(np.mean(rest < feet - 0.03) > 0.25)


def _lowness(feet: Feet, length: float) -> Float[np.ndarray, "gap leg"]:
    return np.exp(-((np.maximum(feet.heights[1:], feet.heights[:-1]).clip(0) / (LOW * length)) ** 2))


def _ahead(poses: Poses) -> Float[np.ndarray, "gap xz"]:
    turned = headings(poses)[1:]
    return np.column_stack([np.sin(turned), np.cos(turned)])


def belt(body: Body, poses: Poses, seconds: Float[np.ndarray, "frame"]) -> Float[np.ndarray, "frame xyz"]:
    """The travel that a walk on the spot implies, from how fast its low feet go backwards; none for other movement."""
    travel, lapses = np.zeros_like(poses.root), np.diff(seconds)
    if is_aloft(body, poses):
        return travel
    feet, length, ahead = measure_feet(body, poses), leg_length(body), _ahead(poses)
    backwards, low = -(feet.steps * ahead[:, None]).sum(-1) / lapses[:, None], _lowness(feet, length)
    pushing, drift = low * (backwards > 0.3 * length), (low * (backwards - 0.1 * abs(backwards))).sum(1)
    starts = np.searchsorted(seconds[1:], seconds[1:] - 2 * WINDOW + 1e-9)
    stops, most = np.searchsorted(seconds[1:], seconds[1:] + 2 * WINDOW - 1e-9), pushing.max(1)
    for gap, near in enumerate(map(slice, starts, stops)):
        # In a gait some foot is pushing most of the time; in a dance as many slide forwards as backwards.
        if most[near].sum() > 0.3 * len(most[near]) and drift[near].sum() > 0:
            order = backwards[near].ravel().argsort()
            shares = pushing[near].ravel()[order].cumsum()
            median = backwards[near].ravel()[order[shares.searchsorted(shares[-1] / 2)]]
            travel[gap + 1, ::2] = median * lapses[gap] * ahead[gap]
    return travel.cumsum(0)


def overstep(
    feet: Feet, poses: Poses, seconds: Float[np.ndarray, "frame"], length: float
) -> Float[np.ndarray, "gap xz"]:
    """The part of a travelling body's step that its standing feet take with it, and that its legs cannot account for.

    A mean shift from nil finds the standing feet, so that feet that skim the floor as they swing do not count.
    """
    lapses, ahead, width = np.diff(seconds)[:, None], _ahead(poses), WINDOW / np.median(np.diff(seconds))
    pace = np.abs(gaussian_filter1d((np.diff(poses.root[:, ::2], axis=0) * ahead).sum(1) / lapses[:, 0], width))[
        :, None
    ]
    forwards, low, common = (feet.steps * ahead[:, None]).sum(-1) / lapses, _lowness(feet, length), 0 * pace
    for _ in range(3):
        weights = low * np.exp(-(((forwards - common) / (0.45 * pace + 1e-6)) ** 2))
        total, weight = (gaussian_filter1d(values.sum(1), width) for values in (weights * forwards, weights))
        common = (total / (weight + TRUST))[:, None]
    return common * lapses * ahead


def find_contacts(
    feet: Feet, poses: Poses, seconds: Float[np.ndarray, "frame"], length: float
) -> Bool[np.ndarray, "frame leg"]:
    lapses = np.diff(seconds)
    pace = np.linalg.norm(np.diff(poses.root[:, ::2], axis=0), axis=1) / lapses
    speeds = np.linalg.norm(feet.steps, axis=-1) / lapses[:, None] / (SLOW * length + SLOW_SHARE * pace[:, None])
    heights = np.maximum(feet.heights[1:], feet.heights[:-1]).clip(0) / (LOW * length)
    holds = np.pad(speeds**2 + 0.5 * heights**2 < 1, ((1, 1), (0, 0)))
    return holds[1:] | holds[:-1]
