"""A person's hands do on the character what they did in the video: they meet, and they hold on."""

import numpy as np
from jaxtyping import Bool, Float
from scipy import sparse
from scipy.ndimage import binary_opening, gaussian_filter1d, maximum_filter1d

from ...kinematics.differences import difference, solve
from ...kinematics.ik import reach
from ...motion.contacts import leg_length
from ...motion.feet import HOLD, shift_cost
from ...motion.signals import stretches
from ...schemas.body import Body, Poses
from ...schemas.fit import Fit
from ...schemas.roles import SIDES

MEETING, APART = 0.2, 0.45
"""Between these distances, in leg lengths, hands go over from keeping their distance to keeping their arms' angles."""
ARM_FREEDOM = 15.0
"""Radians of turn that are worth a body size of miss."""
STILL, SHORTEST_HOLD_SECONDS = 0.15, 0.4
"""A hand that holds on moves less than so many body sizes a second in the picture, for at least that long."""
SWING = 2.0
"""Meanwhile the body moves so many times as fast, which tells it from a hand that merely rests."""


def with_hands_meeting(body: Body, reshaped: Body, poses: Poses) -> Poses:
    """The same angles leave the hands of a broader character apart, and cross those of a narrower one."""
    if not _hands(body):
        return poses
    filmed, own = (np.diff(one.joint_points(poses)[:, _hands(body)], axis=1) for one in (reshaped, body))
    distance = np.linalg.norm(filmed, axis=-1, keepdims=True) / leg_length(reshaped)
    near = np.clip((APART - distance) / (APART - MEETING), 0, 1)
    if not near.any():
        return poses
    miss = near**2 * (3 - 2 * near) * (filmed * leg_length(body) / leg_length(reshaped) - own)
    return _reaching(body, poses, miss * np.array([[-0.5], [0.5]]))


def holds(reshaped: Body, fit: Fit) -> Bool[np.ndarray, "frame hand"]:
    """Where a hand is on a bar, a wall or the floor. Its depth is too unsure to tell by."""
    found = np.zeros((len(fit.seconds), 2), bool)
    if not (fit.is_person and fit.travel_seen and _hands(reshaped)) or len(found) < 3:
        return found
    lapse = float(np.median(np.diff(fit.seconds)))
    wrists = reshaped.joint_points(fit.poses)[:, _hands(reshaped)]
    paths = gaussian_filter1d(np.hstack([wrists, fit.poses.root[:, None]]), 0.04 / lapse, axis=0)
    speeds = np.linalg.norm(np.gradient(paths, fit.seconds, axis=0) @ fit.T_camera_world[:, :2, :3].mT, axis=-1)
    for hand, own in enumerate(speeds[:, :2].T):
        for frames in stretches(binary_opening(own < STILL, np.ones(round(SHORTEST_HOLD_SECONDS / lapse) or 1))):
            found[frames, hand] = speeds[frames, 2].mean() > SWING * max(own[frames].mean(), STILL / 3)
    return found


def holding_on(
    body: Body,
    poses: Poses,
    seconds: Float[np.ndarray, "frame"],
    held: Bool[np.ndarray, "frame hand"],
    standing: Bool[np.ndarray, "frame"],
) -> Poses:
    """A body that stands stays where it is, and its arms give. One that hangs goes with its hands."""
    if not held.any():
        return poses
    count, rate = len(seconds), 1 / (24 * np.median(np.diff(seconds)))
    wrists = body.joint_points(poses)[:, _hands(body)]
    step, calm, shifts = difference(count), shift_cost(count, rate), np.zeros_like(wrists)
    for hand, own in enumerate(held.T):
        gripping = step.T @ sparse.diags_array(10 * HOLD * rate**2 * (own[1:] & own[:-1])) @ step
        shifts[:, hand] = solve(calm + gripping, -gripping @ wrists[:, hand])
    hanging = 1 - gaussian_filter1d(maximum_filter1d(standing * 1.0, int(6 * rate) | 1), 1.5 * rate, mode="nearest")
    carried = hanging[:, None] * shifts.mean(1)
    return _reaching(body, Poses(poses.rotvecs, poses.root + carried), shifts - carried[:, None])


def _hands(body: Body) -> list[int]:
    """Both, or none."""
    hands = [bone for side in SIDES if (bone := body.bone(f"{side}_hand"))]
    return hands if len(hands) == 2 else []


def _reaching(body: Body, poses: Poses, shifts: Float[np.ndarray, "frame hand 3"]) -> Poses:
    hands, freedom = np.array(_hands(body)), np.zeros_like(body.joints)
    for side in SIDES:
        freedom[body.roles.index(f"{side}_upper_arm")] = ARM_FREEDOM
        freedom[body.roles.index(f"{side}_forearm"), 0] = ARM_FREEDOM
    rotvecs = reach(body.parents, body.joints, poses.rotvecs, body.joints[hands], hands, shifts, freedom)
    return Poses(rotvecs, poses.root)
