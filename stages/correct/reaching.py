"""Brings joints to their goals with the least change to their own limbs."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Bool, Float

from ...kinematics.ik import jacobian
from ...motion.signals import place
from ...schemas.body import Body, Poses
from .easing import Seconds, change_between, changed, eased
from .freedom import chains, covariance, hinges

STEPS, LONGEST_STEP = 24, 0.25
NEAR_ENOUGH, YIELD = 0.002, 0.05
"""A miss costs as noise of variance NEAR_ENOUGH^2 + YIELD miss^2 would, so that a limb asked too much stops short."""
UNSTRAIGHTENED = 0.3
"""A straight knee or elbow starts from this bend, as no small turn of it brings its end nearer."""


@dataclass(frozen=True)
class Goals:
    wanted: Bool[np.ndarray, "frame bone"]
    places: Float[np.ndarray, "frame bone 3"]
    free_along: Float[np.ndarray, "frame bone 3"]
    """The direction in which a joint may miss its place, or nil."""
    spans: Bool[np.ndarray, "frame bone"] | None = None
    """The frames over which each joint's change fades, if not the usual ones."""

    def misses(self, joints: Float[np.ndarray, "frame bone 3"]) -> Float[np.ndarray, "frame bone 3"]:
        way = (self.places - joints) * self.wanted[..., None]
        return way - (way * self.free_along).sum(-1, keepdims=True) * self.free_along


def reached(body: Body, poses: Poses, seconds: Seconds, goals: Goals, locked: Bool[np.ndarray, "frame bone"]) -> Poses:
    if not goals.wanted.any():
        return poses
    free = goals.wanted @ chains(body) & ~np.pad(locked, ((0, 0), (0, 1)))
    frames = goals.wanted.any(1)
    start, change = Poses(poses.rotvecs[frames], poses.root[frames]), np.zeros((*free.shape, 3))
    some = Goals(goals.wanted[frames], goals.places[frames], goals.free_along[frames])
    change[frames] = change_between(start, _solved(body, start, some, free[frames], covariance(body, poses)))
    return changed(poses, eased(change, free, seconds, None if goals.spans is None else goals.spans @ chains(body)))


def _solved(
    body: Body, start: Poses, goals: Goals, free: Bool[np.ndarray, "frame bone_or_shift"], S: np.ndarray
) -> Poses:
    """Gauss-Newton on d^T S^-1 d + |miss|^2 / noise, for each frame: d = S J^T (J S J^T + noise)^-1 (miss + J d)."""
    count, bones, movable = len(free), np.flatnonzero(goals.wanted.any(0)), free.repeat(3, axis=1)
    (ways, bent), along = hinges(body), goals.free_along[:, bones]
    counted = (np.eye(3) - along[..., None] * along[..., None, :]) * goals.wanted[:, bones, None, None]
    bend = ways * start.rotvecs[..., 0] + bent
    d = np.zeros((*free.shape, 3))
    d[:, :-1, 0] = ways * np.maximum(UNSTRAIGHTENED - bend, 0) * free[:, :-1]
    poses = start
    for step in range(STEPS + 1):
        d[:, :-1, 0] += ways * np.maximum(-np.maximum(bend, 0) - ways * d[:, :-1, 0], 0)  # never past straight
        poses = Poses(start.rotvecs + d[:, :-1], start.root + d[:, -1])
        if step == STEPS:
            break
        matrices = body.matrices(poses)
        joints = place(matrices, body.joints)
        turning = jacobian(body.parents, body.joints, matrices, joints[:, bones], bones)
        turning = np.einsum("fpabi,fbij->fpabj", turning, _right_jacobian(poses.rotvecs))
        J = np.concatenate([turning, np.broadcast_to(np.eye(3)[:, None], (*turning.shape[:3], 1, 3))], axis=3)
        J = (counted @ J.reshape(count, len(bones), 3, -1)).reshape(count, 3 * len(bones), -1) * movable[:, None]
        misses, JS = goals.misses(joints)[:, bones], J @ S * movable[:, None]
        noise = (NEAR_ENOUGH**2 + YIELD * (misses**2).sum(-1)).repeat(3, axis=1)
        pull = misses.reshape(count, -1, 1) + J @ d.reshape(count, -1, 1)
        way = (JS.mT @ np.linalg.solve(JS @ J.mT + noise[..., None] * np.eye(J.shape[1]), pull)).reshape(d.shape) - d
        d += way * np.minimum(0.5, LONGEST_STEP / (np.abs(way).max((1, 2), keepdims=True) + 1e-9))
    return poses


def _right_jacobian(rotvecs: Float[np.ndarray, "*batch 3"]) -> Float[np.ndarray, "*batch 3 3"]:
    """exp(v + d) = exp(v) exp(J d) for a small d, with J = I - (1 - cos a) / a^2 [v] + (a - sin a) / a^3 [v]^2."""
    angle = np.maximum(np.linalg.norm(rotvecs, axis=-1), 1e-4)[..., None, None]
    cross = np.cross(np.eye(3), rotvecs[..., None, :])
    return np.eye(3) - (1 - np.cos(angle)) / angle**2 * cross + (angle - np.sin(angle)) / angle**3 * cross @ cross
