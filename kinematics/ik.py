"""Inverse kinematics by damped least squares, for all frames at once."""

import numpy as np
from jaxtyping import Float, Int

from .rotations import exp, log
from .skeleton import descendants, pose_bones


def jacobian(
    parents: Int[np.ndarray, "bone"],
    joints: Float[np.ndarray, "bone 3"],
    matrices: Float[np.ndarray, "frame bone 4 4"],
    points: Float[np.ndarray, "frame point 3"],
    bones: Int[np.ndarray, "point"],
) -> Float[np.ndarray, "frame point 3 bone 3"]:
    """How posed points move as each bone's turn R becomes R exp(d): axis x (point - joint), for the bones above."""
    pivots = (matrices[..., :3, :3] @ joints[..., None])[..., 0] + matrices[..., :3, 3]
    levers = (points[:, :, None] - pivots[:, None]) * descendants(parents)[:, bones].T[..., None]
    return np.cross(matrices[:, None, :, :3, :3].swapaxes(-1, -2), levers[..., None, :]).transpose(0, 1, 4, 2, 3)


def reach(
    parents: Int[np.ndarray, "bone"],
    joints: Float[np.ndarray, "bone 3"],
    rotvecs: Float[np.ndarray, "frame bone 3"],
    points: Float[np.ndarray, "point 3"],
    bones: Int[np.ndarray, "point"],
    shifts: Float[np.ndarray, "frame point 3"],
    freedom: Float[np.ndarray, "bone 3"],
    steps: int = 5,
) -> Float[np.ndarray, "frame bone 3"]:
    """Turns the bones so that `points`, each fixed to its bone, end up `shifts` from where they were.

    It minimises |miss|^2 + |turn / freedom|^2, so a bone without freedom stays, and a leg asked too much stops short.
    """
    turns, total, goals = exp(rotvecs), np.zeros((len(rotvecs), freedom.size)), None
    for _ in range(steps):
        matrices = pose_bones(parents, joints, turns)
        placed = (matrices[:, bones, :3, :3] @ points[..., None] + matrices[:, bones, :3, 3:])[..., 0]
        goals = placed + shifts if goals is None else goals
        J = (jacobian(parents, joints, matrices, placed, bones) * freedom).reshape(len(turns), -1, freedom.size)
        pull = J.swapaxes(1, 2) @ (goals - placed).reshape(len(turns), -1, 1) - total[..., None]
        step = np.linalg.solve(J.swapaxes(1, 2) @ J + 2 * np.eye(freedom.size), pull)[..., 0]
        total += step
        turns = turns @ exp(np.clip(step.reshape(rotvecs.shape) * freedom, -0.2, 0.2))
    return log(turns)
