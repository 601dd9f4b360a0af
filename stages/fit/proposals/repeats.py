"""Where the footage repeats itself, as a gait or a dance does, a frame may borrow the pose that its like has found."""

import cv2
import numpy as np
from jaxtyping import Float, Int
from scipy.ndimage import uniform_filter1d

from ..body.pose import BONES
from ..problem import Attempt
from ..setup import Setup
from ..solver.trajectory import solve
from ..threads import side_by_side
from .fusion import fused

SIDE = 32
"""Of the masks that are compared."""
SOONEST, LATEST = 0.3, 3.0
"""Seconds after which a frame's like is sought."""
AROUND = 5
"""Frames that must be alike in a row."""
ALIKE = 0.35
"""Of the usual difference between two masks."""


def with_repeats(attempt: Attempt, alike: list[Int[np.ndarray, "frame"]]) -> Attempt:
    """`alike` is from `likes`."""
    lenders = [like for like in alike if (like != np.arange(len(like))).any()]

    def borrowed(like: np.ndarray) -> Attempt:
        poses = attempt.poses.copy()
        poses[:, BONES:] = attempt.poses[like, BONES:]
        return solve(Attempt(attempt.problem, poses), 3)

    return solve(fused([attempt, *side_by_side(borrowed, lenders)]), 2) if lenders else attempt


def likes(setup: Setup) -> list[Int[np.ndarray, "frame"]]:
    """The later frame, and the earlier one, whose mask is most like each frame's; or itself, if none is like it."""
    lapse, frames = np.median(np.diff(setup.seconds)), np.arange(len(setup.seconds))
    lags = np.arange(max(round(SOONEST / lapse), 1), min(round(LATEST / lapse), len(frames) - AROUND))
    if not len(lags):
        return []
    masks = np.array([_small(field <= 0) for field in setup.shots.outside])
    later, earlier = np.full((2, len(lags), len(frames)), np.inf)
    for row, lag in enumerate(lags):
        apart = uniform_filter1d(((masks[lag:] - masks[:-lag]) ** 2).sum(1), AROUND, mode="nearest")
        later[row, :-lag] = earlier[row, lag:] = apart
    most = ALIKE * np.median(later[later < np.inf])
    ways = (1, later), (-1, earlier)
    return [frames + way * lags[apart.argmin(0)] * (apart.min(0) < most) for way, apart in ways]


def _small(mask: np.ndarray) -> Float[np.ndarray, "pixel"]:
    return cv2.resize(mask.astype(np.float32), (SIDE, SIDE), interpolation=cv2.INTER_AREA).ravel()
