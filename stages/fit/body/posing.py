"""Forward kinematics, skinning, projection into every view, and what is in front."""

from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int

from ..compiling import compiled, compiled_part
from ..observations.outlines import Shots
from ..observations.samples import CELL_PIXELS, Samples
from .model import SHOWN, Model
from .pose import BONES, HEADING, LIFT, PITCH, ROLL

NEAREST_DEPTH = 0.05
"""Body sizes."""


class Posed(NamedTuple):
    """A model in one pose. View 0 is the main camera, in whose axes the matrices, twists and floor are."""

    pose: Float[np.ndarray, "dof"]
    matrices: Float[np.ndarray, "bone 3 4"]
    twists: Float[np.ndarray, "dof 6"]
    """Raising a number of the pose moves a point x below it at w x x + v, for the twist (w, v)."""
    floor: Float[np.ndarray, "4"]
    """A point's height is floor . (x, 1)."""
    points: Float[np.ndarray, "view point 3"]
    pixels: Float[np.ndarray, "view point 2"]
    normals: Float[np.ndarray, "view point 3"]
    """Their two components in the picture, and the one along the line of sight."""
    front: Int[np.ndarray, "sample"]
    """The point in front at each sample of the main footage, or -1."""
    depth: Float[np.ndarray, "sample"]


def new_posed(model: Model, shots: Shots, samples: Samples, *frames: int) -> Posed:
    """With a number of frames, each array has a first axis for them."""
    bones, size = len(model.parents), BONES + 3 * len(model.parents)
    points, count = (*frames, shots.at.shape[1], len(model.points)), (*frames, samples.places.shape[1])
    return Posed(
        pose=np.zeros((*frames, size)),
        matrices=np.zeros((*frames, bones, 3, 4)),
        twists=np.zeros((*frames, size, 6)),
        floor=np.zeros((*frames, 4)),
        points=np.zeros((*points, 3)),
        pixels=np.zeros((*points, 2)),
        normals=np.zeros((*points, 3)),
        front=np.full(count, -1),
        depth=np.zeros(count),
    )


@compiled_part
def one_of(frames: Posed, i: int) -> Posed:
    pose, matrices, twists, floor, points, pixels, normals, front, depth = frames
    return Posed(pose[i], matrices[i], twists[i], floor[i], points[i], pixels[i], normals[i], front[i], depth[i])


@compiled_part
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


@compiled_part
def _hinge(twists: np.ndarray, dof: int, axes: np.ndarray, column: int, pivot: np.ndarray) -> None:
    for i in range(3):
        j, k = (i + 1) % 3, (i + 2) % 3
        twists[dof, i] = axes[i, column]
        twists[dof, 3 + i] = pivot[j] * axes[k, column] - pivot[k] * axes[j, column]


@compiled_part
def _pose_skeleton(model: Model, shots: Shots, frame: int, posed: Posed) -> None:
    """x_camera = R_camera_steady ((0, 0, distance) + Rz(roll) Rx(pi + pitch) (x_world - (0, lift, 0)))."""
    pose, matrices, twists = posed.pose, posed.matrices, posed.twists
    joints = model.joints
    steady = shots.R_camera_steady[frame]
    turn, axes, pivot = np.empty((3, 3)), np.empty((3, 3)), np.empty(3)
    for i in range(3):
        pivot[i] = steady[i, 2] * shots.distance
    _turn(steady, 0.0, 0.0, pose[ROLL], turn, axes)
    _hinge(twists, ROLL, axes, 2, pivot)
    _turn(turn, np.pi + pose[PITCH], 0.0, 0.0, turn, axes)
    _hinge(twists, PITCH, axes, 0, pivot)
    posed.floor[3] = pose[LIFT]
    for i in range(3):
        posed.floor[i] = turn[i, 1]
        posed.floor[3] -= turn[i, 1] * pivot[i]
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
def place(model: Model, shots: Shots, frame: int, which: np.ndarray, posed: Posed) -> None:
    """Brings the skeleton, and the points listed in `which`, to `posed.pose`."""
    _pose_skeleton(model, shots, frame, posed)
    rest, rest_normals, bones, weights = model.points, model.normals, model.bones, model.weights
    m = posed.matrices
    for view in range(shots.at.shape[1]):
        shot = shots.at[frame, view]
        if shot < 0:
            continue
        if view:
            m = _seen_from(shots.T_view_camera[shot], posed.matrices)
        points, pixels, normals = posed.points[view], posed.pixels[view], posed.normals[view]
        lens = shots.lenses[shot]
        focal, centre_x, centre_y = lens["focal"], lens["centre_x"], lens["centre_y"]
        for k in which:
            a, b = bones[k, 0], bones[k, 1]
            x, y, z = rest[k, 0], rest[k, 1], rest[k, 2]
            for i in range(3):
                first = m[a, i, 0] * x + m[a, i, 1] * y + m[a, i, 2] * z + m[a, i, 3]
                second = m[b, i, 0] * x + m[b, i, 1] * y + m[b, i, 2] * z + m[b, i, 3]
                points[k, i] = weights[k, 0] * first + weights[k, 1] * second
            points[k, 2] = max(points[k, 2], NEAREST_DEPTH)
            u, v = points[k, 0] / points[k, 2], points[k, 1] / points[k, 2]
            pixels[k, 0], pixels[k, 1] = focal * u + centre_x, focal * v + centre_y

            x, y, z = rest_normals[k, 0], rest_normals[k, 1], rest_normals[k, 2]
            nx = m[a, 0, 0] * x + m[a, 0, 1] * y + m[a, 0, 2] * z
            ny = m[a, 1, 0] * x + m[a, 1, 1] * y + m[a, 1, 2] * z
            nz = m[a, 2, 0] * x + m[a, 2, 1] * y + m[a, 2, 2] * z
            normals[k, 0], normals[k, 1], normals[k, 2] = nx - u * nz, ny - v * nz, nz + u * nx + v * ny


@compiled_part
def _seen_from(T: np.ndarray, matrices: np.ndarray) -> np.ndarray:
    moved = np.empty_like(matrices)
    for bone in range(len(matrices)):
        m = matrices[bone]
        for i in range(3):
            for j in range(4):
                moved[bone, i, j] = T[i, 0] * m[0, j] + T[i, 1] * m[1, j] + T[i, 2] * m[2, j]
            moved[bone, i, 3] += T[i, 3]
    return moved


@compiled_part
def draw_front(model: Model, shots: Shots, samples: Samples, frame: int, which: np.ndarray, posed: Posed) -> None:
    """A depth buffer over the samples. Each point is a shallow bowl, so that on one surface the nearest wins."""
    starts, places = samples.cell_starts[frame], samples.places[frame]
    points, pixels, normals = posed.points[0], posed.pixels[0], posed.normals[0]
    front, depth = posed.front, posed.depth
    last = len(starts) - 1.0
    radius = max(0.8 * shots.lenses[frame]["unit"] / np.sqrt(SHOWN * model.surface_count), 1.0)
    for k in which:
        if k >= model.surface_count or normals[k, 2] > 0.35:
            continue
        x, y = pixels[k, 0], pixels[k, 1]
        left, right = (
            int(min(max(0.0, (x - radius) / CELL_PIXELS), last)),
            int(min(max(0.0, (x + radius) / CELL_PIXELS), last)),
        )
        for row in range(int(max(0.0, (y - radius) / CELL_PIXELS)), int(min(last, (y + radius) / CELL_PIXELS)) + 1):
            for sample in range(starts[row, left], starts[row, right + 1]):
                off = ((places[sample]["x"] - x) ** 2 + (places[sample]["y"] - y) ** 2) / (radius * radius)
                z = points[k, 2] + 1.5 * model.spacing * off
                is_nearer = (off < 1) & (z < depth[sample])  # With no branch, which would be mispredicted.
                front[sample], depth[sample] = k if is_nearer else front[sample], z if is_nearer else depth[sample]
