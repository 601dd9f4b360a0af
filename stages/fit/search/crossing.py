"""Decides, wherever the two limbs of a pair close up, whether they cross or bounce off each other.

A sweep judges that with the trunk held, and the trunk has twisted to suit the present answer. Here the whole body is
fitted again to each of the four ways in which the pair can go in and come out, and dynamic programming joins those.
"""

from dataclasses import replace
from itertools import pairwise

import numpy as np
from jaxtyping import Bool, Float, Int
from scipy.signal import find_peaks

from ....kinematics.rotations import MIRROR_POINT
from ....schemas.body import Body, Poses
from ..kernels.data import BONES
from ..threads import side_by_side
from .coat import patchiness
from .gait import hangs
from .model import rotvecs, searched_parts
from .moves import polish, swapped
from .ranking import RANKING
from .setup import Attempt, Setup
from .trajectory import frame_costs, roughness

SHORTEST_STEP = 0.22
"""In limb lengths."""
LEG_BOUNCE, ARM_BOUNCE = 24.0, 8.0
"""What a travelling biped pays in each frame for a bounce. The footage must clearly show a skip or a limp."""
RIVALS = np.array([[[0, 2], [3, 1]], [[0, 3], [2, 1]]])
"""[a meeting's parity, swapped before it, swapped after it]: as it is, or swapped in all, odd or even steps."""


def crossed(setup: Setup, attempt: Attempt) -> Attempt:
    body = setup.body
    for bones in searched_parts(body):
        limbs = np.unique(body.limb[bones])
        if len(limbs) == 2 and (limbs[0] not in body.legs or hangs(body, limbs[0])):
            attempt = _cross_pair(setup, attempt, bones)
    return attempt


def steps(body: Body, poses: Float[np.ndarray, "frame dof"], pair: Bool[np.ndarray, "bone"]) -> tuple[list, list]:
    """The frames in which the two limbs are furthest apart, and those in between in which they meet."""
    apart = np.linalg.norm(_gaps(body, poses, pair)[:, 1:], axis=1)
    widest = (find_peaks(np.pad(apart, 1), prominence=SHORTEST_STEP)[0] - 1).tolist()
    return widest, [first + int(apart[first:last].argmin()) for first, last in pairwise(widest)]


def cheapest_rivals(costs: Float[np.ndarray, "meeting rival"]) -> Int[np.ndarray, "meeting"]:
    """The rival to take about each meeting, such that neighbours agree on the step that they share."""
    totals, paths = np.zeros(2), [[], []]
    for meeting, row in enumerate(costs):
        rivals = RIVALS[meeting % 2]
        through = totals[:, None] + row[rivals]
        totals = through.min(0)
        paths = [[*paths[before], rivals[before, after]] for after, before in enumerate(through.argmin(0))]
    return np.array(paths[totals.argmin()])


def _cross_pair(setup: Setup, attempt: Attempt, pair: Bool[np.ndarray, "bone"]) -> Attempt:
    body, count = setup.body, len(attempt.poses)
    widest, meetings = steps(body, attempt.poses, pair)
    if not meetings:
        return attempt
    # Shoulders turn with the arms.
    spine = body.below[:, pair].any(1) & (body.parents >= 0) & (not _are_legs(body, pair))
    odd = np.searchsorted(meetings, np.arange(count), "right") % 2 == 1

    def refitted(when: np.ndarray) -> Attempt:
        if not when.any():
            return polish(setup, attempt, 1)
        return polish(setup, swapped(setup, attempt, np.outer(when, pair | spine)), 2)

    rivals = side_by_side(refitted, [np.zeros(count, bool), np.ones(count, bool), odd, ~odd])
    windows = [slice(first, last) for first, last in pairwise([0, *widest[1:-1], count])]
    costs = side_by_side(lambda rival: _window_costs(setup, rival, pair, widest, windows), rivals)
    chosen = cheapest_rivals(np.transpose(costs))
    commonest = rivals[np.bincount(chosen).argmax()]
    if np.ptp(chosen) == 0:
        return commonest
    joined = np.concatenate([rivals[rival].poses[window] for rival, window in zip(chosen, windows, strict=True)])
    joined[:, :BONES] = commonest.poses[:, :BONES]
    return polish(setup, replace(commonest, poses=joined), 2)


def _window_costs(
    setup: Setup, rival: Attempt, pair: np.ndarray, widest: list[int], windows: list[slice]
) -> Float[np.ndarray, "window"]:
    problem, poses = rival.problem, rival.poses
    each = frame_costs(problem, poses) @ RANKING[:3] + roughness(problem, poses, setup.seconds)
    each += setup.build.cost(rival.amounts)
    ahead = _gaps(setup.body, poses, pair)[widest, 2]
    walking = (len(setup.body.legs) == 2 and setup.settings.gait > 0) * setup.course(poses).travelling(poses)
    bounce = walking * (LEG_BOUNCE if _are_legs(setup.body, pair) else ARM_BOUNCE)
    return np.array(
        [
            (each[window] + patchiness(problem, poses, window) + bounce[window] * is_bounce).sum()
            for window, is_bounce in zip(windows, ahead[1:] * ahead[:-1] > 0, strict=True)
        ]
    )


def _are_legs(body: Body, pair: np.ndarray) -> bool:
    return bool(np.isin(body.limb[pair], body.legs).any())


def _gaps(body: Body, poses: np.ndarray, pair: np.ndarray) -> Float[np.ndarray, "frame xyz"]:
    """From the mirror image of one limb's end to the other's, in limb lengths."""
    turns, bones = rotvecs(poses).copy(), np.flatnonzero(body.limb == body.limb[pair][0])
    turns[:, 0] = 0
    reaches = np.linalg.norm(body.tips[bones] - body.joints[bones[0]], axis=1)
    ends = [bones[reaches.argmax()], body.mirror[bones[reaches.argmax()]]]
    matrices = body.matrices(Poses(turns, np.zeros((len(turns), 3))))[:, ends, :3]
    tips = (matrices[..., :3] @ body.tips[ends][..., None])[..., 0] + matrices[..., 3]
    return (tips[:, 0] - tips[:, 1] * MIRROR_POINT) / reaches.max()
