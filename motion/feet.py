"""Plants feet: a smooth shift for each foot that takes out its skating and sinking, then IK to follow it."""

import numpy as np
from jaxtyping import Bool, Float
from scipy import sparse
from scipy.ndimage import gaussian_filter1d

from ..kinematics.differences import difference, solve
from ..kinematics.ik import reach
from ..schemas.body import Body, Poses
from .contacts import Feet, find_contacts, is_aloft, leg_length, measure_feet, overstep
from .sliding import with_sliding_contacts

HOLD, EASE = 300.0, 3.0
"""What skating and a sudden shift each cost, against the shift's own size."""
FREEDOM = np.array([40.0, 20.0, 20.0])
"""Radians of turn that are worth a body size of miss. With more, a straight knee snaps to and fro."""
ROUNDS = 2
AGREEING_SECONDS = 1.5 / 24
CLEARANCE, MOST_CLEARANCE = 0.6, 0.08
"""A swinging foot keeps above the floor by this share of its step in a 24th of a second, up to so many leg lengths."""


def plant(
    body: Body,
    poses: Poses,
    seconds: Float[np.ndarray, "frame"],
    lift: bool = False,
    on_feet: bool = True,
    keep_travel: bool = False,
) -> tuple[Poses, Bool[np.ndarray, "frame limb"]]:
    """The floor is y = 0. A body that does not stand on it is left alone.

    `lift` is for fitted poses, in which a swinging foot may drag over the floor. Without `on_feet`, a body whose feet
    are not its lowest part lies on the floor instead of flying. Without `keep_travel`, it goes as far as its feet step.
    """
    contacts = np.zeros((len(seconds), len(body.limb_roots)), bool)
    if len(seconds) < 3 or not len(body.legs) or (on_feet and is_aloft(body, poses)):
        return poses, contacts
    length, root = leg_length(body), poses.root.copy()
    if not keep_travel:
        root[1:, ::2] -= overstep(measure_feet(body, poses), poses, seconds, length).cumsum(0)
    poses = Poses(poses.rotvecs, root)
    standing = with_sliding_contacts(
        body, poses, seconds, find_contacts(measure_feet(body, poses), poses, seconds, length)
    )
    contacts[:, body.legs] = standing
    width = AGREEING_SECONDS / np.median(np.diff(seconds))
    for remaining in reversed(range(ROUNDS + lift)):
        held = _hold_feet(body, poses, seconds, standing, lift * MOST_CLEARANCE * length)
        change = held.rotvecs - poses.rotvecs
        if lift and remaining:  # A straight leg that is lifted may fold one way in a frame, and another in the next.
            change = gaussian_filter1d(change, width, axis=0, mode="nearest")
        poses = Poses(poses.rotvecs + change, held.root)
    return poses, contacts


def shift_cost(count: int, rate: float) -> sparse.sparray:
    """C, with s^T C s = |s|^2 + EASE |s''|^2 for a shift s in each frame, at `rate` frames in a 24th of a second."""
    bend = difference(count, 2)
    return sparse.eye_array(count) + EASE * rate**4 * bend.T @ bend


def with_feet_shifted(body: Body, poses: Poses, shifts: Float[np.ndarray, "frame leg 3"]) -> Poses:
    """Each leg bends by itself, in the axes of what it hangs from: IK takes time with the cube of its bones."""
    rotvecs, matrices = poses.rotvecs.copy(), body.matrices(poses)
    for number, leg in enumerate(body.legs):
        own = body.sole_limb == leg
        chain = np.flatnonzero(body.below[:, body.sole_bones[own, 0]].any(1) & (body.limb == leg))
        links = np.append(-1, np.searchsorted(chain, body.parents[chain[1:]]))
        ends, freedom = np.searchsorted(chain, body.sole_bones[own, 0]), np.tile(FREEDOM, (len(chain), 1))
        shift = shifts[:, [number]] @ matrices[:, body.parents[chain[0]], :3, :3]
        rotvecs[:, chain] = reach(links, body.joints[chain], rotvecs[:, chain], body.soles[own], ends, shift, freedom)
    return Poses(rotvecs, poses.root)


def _hold_feet(
    body: Body, poses: Poses, seconds: np.ndarray, standing: Bool[np.ndarray, "frame leg"], clearance: float
) -> Poses:
    feet, count, rate = measure_feet(body, poses), len(seconds), 1 / (24 * np.median(np.diff(seconds)))
    step, calm = difference(count), shift_cost(count, rate)
    shifts = np.zeros((count, len(body.legs), 3))
    above = feet.heights - ~standing * np.minimum(CLEARANCE * _swing(feet, poses, rate), clearance)
    for leg, down in enumerate(standing.T):
        held = step.T @ sparse.diags_array(HOLD * rate**2 * (down[1:] & down[:-1]))
        shifts[:, leg, ::2] = solve(calm + held @ step, -held @ feet.steps[:, leg])
        grounded = 0.2 * HOLD * (down | (above[:, leg] < 0))
        shifts[:, leg, 1] = solve(calm + sparse.diags_array(grounded), -grounded * above[:, leg])

    # What all the standing feet need, the body gives: a straight leg cannot reach further down.
    carried = (shifts * standing[..., None]).sum(1) / np.maximum(standing.sum(1, keepdims=True), 1)
    carried = gaussian_filter1d(carried, 1.5 * rate, axis=0, mode="nearest") * [0.5, 1, 0.5]
    return Poses(with_feet_shifted(body, poses, shifts - carried[:, None]).rotvecs, poses.root + carried)


def _swing(feet: Feet, poses: Poses, rate: float) -> Float[np.ndarray, "frame leg"]:
    """How far each foot swings in a 24th of a second. On a treadmill none does: what slides there bears the body."""
    pace = np.linalg.norm(gaussian_filter1d(np.diff(poses.root[:, ::2], axis=0), 6 * rate, axis=0), axis=1)
    steps = np.pad(np.minimum(np.linalg.norm(feet.steps, axis=-1), 3 * pace[:, None]), ((1, 1), (0, 0)), "edge")
    return rate * np.minimum(steps[1:], steps[:-1])
