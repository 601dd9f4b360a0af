"""Refines the views' cameras."""

from dataclasses import replace

import numpy as np
from jaxtyping import Float
from scipy import sparse

from ....kinematics.differences import solve
from ..body.posing import new_posed, place
from ..objective import Objective, rows_of
from ..problem import Attempt
from ..solver.equations import Frame, gradients
from ..solver.shared import shared_step
from ..terms.smoothness import acceleration_matrix
from ..terms.term import RATE
from .cameras import TracedView, ViewCamera, anchors, through, view_weights

DEPARTURE_PRECISION = np.array([20.0, 20, 20, 2])
"""What leaving the first guess of the turn and the zoom costs in each frame, for a view of full weight."""
SHIFT_PRECISION = np.array([1e-3, 1e-3, 30])
"""The same for shifting the whole track."""
LONGEST_TURN = 0.15
"""Radians in one step."""
FASTEST_TRACK = np.array([1.2, 1.2, 0.25])
"""Cycles a second up to which a track may follow the subject: across, down, and in size."""
SHIFT, TURN, ZOOM, UNKNOWNS = slice(3), slice(3, 6), 6, 7


def first_camera(attempt: Attempt, source: TracedView) -> ViewCamera:
    """At its given angles, showing the body as tall as its mask, and with its middle on the mask's."""
    problem, frames, crops = attempt.problem, source.view.frames, source.traced.crops
    anchor, seconds = anchors(attempt)[frames], problem.setup.seconds[frames]
    posed = new_posed(problem.model, problem.shots, problem.setup.samples)
    some = np.arange(min(problem.model.surface_count, 400), dtype=np.uint32)
    moments = []
    for frame, middle, R, field in zip(frames, anchor, source.given_turn(attempt), source.traced.outside, strict=True):
        posed.pose[:] = attempt.poses[frame]
        place(problem.model, problem.shots, frame, some, posed)
        body = (posed.points[0, some] - middle) @ R[:2].T
        mask = np.argwhere(field <= 0)[:, ::-1] + 0.5
        moments.append([body.mean(0), body.std(0), mask.mean(0), mask.std(0)])
    body_middle, body_spread, middle, spread = np.swapaxes(moments, 0, 1)
    zoom, even = crops.zoom[:, None], np.ones(len(frames))
    size = _steadied(seconds, 2, even, np.log(spread / zoom / body_spread) @ [0.2, 0.8])
    at = middle / zoom + crops.corner - source.centre - np.exp(size)[:, None] * body_middle
    track = np.column_stack([*(_steadied(seconds, axis, even, at[:, axis]) for axis in (0, 1)), size])
    return ViewCamera(source, np.zeros(3), 0.0, anchor, track)


def _steadied(seconds: np.ndarray, axis: int, weights: np.ndarray, values: np.ndarray) -> np.ndarray:
    if len(values) < 3:
        return values
    bend = acceleration_matrix(seconds)
    weights = weights / (weights.mean() + 1e-12) + 1e-3
    stiffness = (RATE / 2 / np.pi / FASTEST_TRACK[axis]) ** 4
    return solve(sparse.diags_array(weights) + bend.T @ bend * stiffness, weights * values)


def _jacobian(attempt: Attempt, frame: Frame, rows: np.ndarray) -> Float[np.ndarray, "row view unknown"]:
    """With respect to each camera's track, turn and zoom. Each is a small movement of the points."""
    cameras, ranges = attempt.problem.view_cameras, attempt.problem.setup.view_shots
    J = np.zeros((len(rows), len(cameras), UNKNOWNS))
    for index in np.flatnonzero(frame.shots.at[frame.number, 1:] >= 0):
        shot, own = frame.shots.at[frame.number, index + 1], rows["view"] == index + 1
        T, camera, place_in_view = frame.shots.T_view_camera[shot], cameras[index], shot - ranges[index].start
        gradient = gradients(rows[own]) @ T[:, :3].T
        anchor = T[:, :3] @ camera.anchor[place_in_view] + T[:, 3]
        arm = frame.posed.points[index + 1, rows["point"][own]] - anchor
        size = np.exp(camera.track[place_in_view, 2])
        # A longer lens from further away takes back the enlargement of what is nearer than the anchor.
        zoom = (gradient[:, :2] * arm[:, :2]).sum(1) * arm[:, 2] / anchor[2]
        J[own, index] = np.column_stack([gradient[:, :2] / size, -gradient @ anchor, np.cross(arm, gradient), zoom])
    return J


def followed(attempt: Attempt) -> Attempt:
    """One Gauss-Newton step on the tracks."""
    problem = attempt.problem
    H, g = np.zeros((2, len(attempt.poses), len(problem.view_cameras), 3))
    for frame in Objective.of(problem, pulling=True).frames(attempt.poses):
        rows = rows_of(frame)
        J = _jacobian(attempt, frame, rows)[..., SHIFT]
        H[frame.number] = np.tensordot(rows["weight"], J**2, 1)
        g[frame.number] = np.tensordot(rows["weight"] * rows["residual"], J, 1)
    cameras = []
    for index, camera in enumerate(problem.view_cameras):
        frames = camera.source.view.frames
        seconds, weights = problem.setup.seconds[frames], H[frames, index]
        wanted = camera.track - g[frames, index] / (weights + 1e-9)
        track = [_steadied(seconds, axis, weights[:, axis], wanted[:, axis]) for axis in range(3)]
        cameras.append(replace(camera, track=np.column_stack(track)))
    return through(attempt, cameras, view_weights(attempt))


def aimed(attempt: Attempt, poses_follow: bool = True) -> Attempt:
    """One Gauss-Newton step on the angles, lenses and distances."""
    cameras, weights = attempt.problem.view_cameras, view_weights(attempt)
    trust = [weight.mean() + 1e-3 for weight in weights]
    steps = shared_step(
        attempt,
        np.flatnonzero((attempt.problem.shots.at[:, 1:] >= 0).any(1)),
        lambda frame, rows: _jacobian(attempt, frame, rows).reshape(len(rows), UNKNOWNS * len(cameras)),
        np.diag(np.outer(trust, np.r_[SHIFT_PRECISION, DEPARTURE_PRECISION]).ravel()),
        np.concatenate([np.r_[0, 0, 0, camera.departure] for camera in cameras]),
        poses_follow,
    )
    moved = []
    for camera, step in zip(cameras, steps.reshape(-1, UNKNOWNS), strict=True):
        short = step.clip(-LONGEST_TURN, LONGEST_TURN)
        turn, zoom = camera.turn + short[TURN], camera.zoom + short[ZOOM]
        moved.append(replace(camera, turn=turn, zoom=zoom, track=camera.track + step[SHIFT]))
    return through(attempt, moved, weights)
