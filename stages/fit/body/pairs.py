"""The steps that a pair of limbs takes."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float

from ....kinematics.rotations import MIRROR_POINT
from ....schemas.body import Body, Poses
from .parts import hangs, searched_parts
from .pose import rotvecs

SHORTEST_STEP = 0.22
"""In limb lengths."""


class Steps(NamedTuple):
    widest: list[int]
    """The frames in which the two limbs are furthest apart."""
    meetings: list[int]
    """Those in between in which they meet."""


def crossing_pairs(body: Body) -> list[Bool[np.ndarray, "bone"]]:
    """Arms, and legs that hang."""
    pairs = [bones for bones in searched_parts(body) if len(np.unique(body.limb[bones])) == 2]
    return [pair for pair in pairs if not are_legs(body, pair) or hangs(body, body.limb[pair].min())]


def are_legs(body: Body, pair: Bool[np.ndarray, "bone"]) -> bool:
    return bool(np.isin(body.limb[pair], body.legs).any())


def steps(body: Body, poses: Float[np.ndarray, "frame dof"], pair: Bool[np.ndarray, "bone"]) -> Steps:
    apart = np.linalg.norm(_gaps(body, poses, pair)[:, 1:], axis=1)
    widest = _peaks(apart)
    meetings = [first + int(apart[first:last].argmin()) for first, last in pairwise(widest)]
    return Steps(widest, meetings)


def _peaks(apart: Float[np.ndarray, "frame"]) -> list[int]:
    """Those from which the limbs close by SHORTEST_STEP on both sides, or the clip ends. scipy.signal loads slowly."""
    peaks, least, peak = [], 0.0, None
    for frame, gap in enumerate(np.append(apart, 0)):
        if peak is None:
            least = min(least, gap)
            peak = frame if gap >= least + SHORTEST_STEP else None
        elif gap > apart[peak]:
            peak = frame
        elif gap <= apart[peak] - SHORTEST_STEP:
            peaks, least, peak = [*peaks, peak], gap, None
    return peaks


def _gaps(body: Body, poses: np.ndarray, pair: np.ndarray) -> Float[np.ndarray, "frame xyz"]:
    """From the mirror image of the second limb's tip to the first's, in limb lengths."""
    turns = rotvecs(poses).copy()
    turns[:, 0] = 0
    bones = np.flatnonzero(body.limb == body.limb[pair][0])
    reaches = np.linalg.norm(body.tips[bones] - body.joints[bones[0]], axis=1)
    ends = [bones[reaches.argmax()], body.mirror[bones[reaches.argmax()]]]
    matrices = body.matrices(Poses(turns, np.zeros((len(turns), 3))))[:, ends, :3]
    tips = (matrices[..., :3] @ body.tips[ends][..., None])[..., 0] + matrices[..., 3]
    return (tips[:, 0] - tips[:, 1] * MIRROR_POINT) / reaches.max()
