"""Forward kinematics, skinning and projection."""

import numpy as np

from . import compiled
from .data import BONES, HEADING, LIFT, PITCH, ROLL, Evidence, Model, Placed, Seen


@compiled
def _new_seen(points: int) -> Seen:
    return Seen(np.zeros((points, 3)), np.zeros((points, 3)), np.zeros((points, 2)), np.zeros((points, 3)))


@compiled
def new_placed(model: Model) -> Placed:
    bones, points = len(model.parents), len(model.points)
    matrices, twists = np.zeros((bones, 3, 4)), np.zeros((BONES + 3 * bones, 6))
    return Placed(matrices, twists, np.zeros(4), _new_seen(points), _new_seen(points))


@compiled
def _turn(before: np.ndarray, x: float, y: float, z: float, after: np.ndarray, axes: np.ndarray) -> None:
    """after = before exp(t) for t = (x, y, z); axes = before J(t), the left Jacobian's columns in the outer frame.

    exp(t) = I + a K + b K^2 and J(t) = I + b K + c K^2, where K v = t x v.
    """
    square = x * x + y * y + z * z + 1e-10
    angle = np.sqrt(square)
    a, b = np.sin(angle) / angle, (1 - np.cos(angle)) / square
    c = (1 - a) / square
    for row in range(3):
        p, q, r = before[row, 0], before[row, 1], before[row, 2]
        kp, kq, kr = q * z - r * y, r * x - p * z, p * y - q * x
        lp, lq, lr = kq * z - kr * y, kr * x - kp * z, kp * y - kq * x
        axes[row, 0], axes[row, 1], axes[row, 2] = p + b * kp + c * lp, q + b * kq + c * lq, r + b * kr + c * lr
        after[row, 0], after[row, 1], after[row, 2] = p + a * kp + b * lp, q + a * kq + b * lq, r + a * kr + b * lr


@compiled
def _hinge(twists: np.ndarray, dof: int, axes: np.ndarray, column: int, pivot: np.ndarray) -> None:
    for i in range(3):
        j, k = (i + 1) % 3, (i + 2) % 3
        twists[dof, i] = axes[i, column]
        twists[dof, 3 + i] = pivot[j] * axes[k, column] - pivot[k] * axes[j, column]


@compiled
def pose_skeleton(model: Model, evidence: Evidence, frame: int, pose: np.ndarray, placed: Placed) -> None:
    """x_camera = R_camera_steady ((0, 0, distance) + Rz(roll) Rx(pi + pitch) (x_world - (0, lift, 0)))."""
    matrices, twists, joints, steady = placed.matrices, placed.twists, model.joints, evidence.R_camera_steady[frame]
    turn, axes, pivot = np.empty((3, 3)), np.empty((3, 3)), np.empty(3)
    for i in range(3):
        pivot[i] = steady[i, 2] * evidence.distance
    _turn(steady, 0.0, 0.0, pose[ROLL], turn, axes)
    _hinge(twists, ROLL, axes, 2, pivot)
    _turn(turn, np.pi + pose[PITCH], 0.0, 0.0, turn, axes)
    _hinge(twists, PITCH, axes, 0, pivot)
    placed.floor[3] = pose[LIFT]
    for i in range(3):
        placed.floor[i] = turn[i, 1]
        placed.floor[3] -= turn[i, 1] * pivot[i]
        twists[LIFT, 3 + i] = -turn[i, 1]
        for axis in range(3):
            twists[axis, 3 + i] = turn[i, axis]
        pivot[i] += turn[i, 0] * pose[0] + turn[i, 1] * (pose[1] - pose[LIFT]) + turn[i, 2] * pose[2]
    _turn(turn, 0.0, pose[HEADING], 0.0, turn, axes)
    _hinge(twists, HEADING, axes, 1, pivot)

    for bone in range(len(joints)):
        parent, dof = model.parents[bone], BONES + 3 * bone
        x, y, z = joints[bone, 0], joints[bone, 1], joints[bone, 2]
        if parent >= 0:
            for i in range(3):
                for j in range(3):
                    turn[i, j] = matrices[parent, i, j]
                pivot[i] = turn[i, 0] * x + turn[i, 1] * y + turn[i, 2] * z + matrices[parent, i, 3]
        _turn(turn, pose[dof], pose[dof + 1], pose[dof + 2], turn, axes)
        for i in range(3):
            _hinge(twists, dof + i, axes, i, pivot)
            for j in range(3):
                matrices[bone, i, j] = turn[i, j]
            matrices[bone, i, 3] = pivot[i] - turn[i, 0] * x - turn[i, 1] * y - turn[i, 2] * z


@compiled
def place(model: Model, evidence: Evidence, frame: int, pose: np.ndarray, which: np.ndarray, placed: Placed) -> None:
    """Poses the skeleton, and the points listed in `which`."""
    pose_skeleton(model, evidence, frame, pose, placed)
    m, points, normals = placed.matrices, placed.seen.points, placed.seen.normals
    rest, rest_normals, bones, weights = model.points, model.normals, model.bones, model.weights
    for k in which:
        a, b, x, y, z = bones[k, 0], bones[k, 1], rest[k, 0], rest[k, 1], rest[k, 2]
        for i in range(3):
            first = m[a, i, 0] * x + m[a, i, 1] * y + m[a, i, 2] * z + m[a, i, 3]
            second = m[b, i, 0] * x + m[b, i, 1] * y + m[b, i, 2] * z + m[b, i, 3]
            points[k, i] = weights[k, 0] * first + weights[k, 1] * second
            normals[k, i] = (
                m[a, i, 0] * rest_normals[k, 0] + m[a, i, 1] * rest_normals[k, 1] + m[a, i, 2] * rest_normals[k, 2]
            )
    project(placed.seen, evidence.outlines.lens[frame], which)


@compiled
def project(seen: Seen, lens: np.ndarray, which: np.ndarray) -> None:
    points, normals, pixels, facing = seen
    focal, centre_x, centre_y = lens[0], lens[1], lens[2]
    for k in which:
        points[k, 2] = max(points[k, 2], 0.05)
        u, v = points[k, 0] / points[k, 2], points[k, 1] / points[k, 2]
        pixels[k, 0], pixels[k, 1] = focal * u + centre_x, focal * v + centre_y
        nx, ny, nz = normals[k, 0], normals[k, 1], normals[k, 2]
        facing[k, 0], facing[k, 1], facing[k, 2] = nx - u * nz, ny - v * nz, nz + u * nx + v * ny
