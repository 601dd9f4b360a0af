"""Refines the views' cameras."""

from dataclasses import replace

import numpy as np
from jaxtyping import Float
from scipy import sparse

from ....kinematics.differences import solve
from ..kernels.data import HEADING, Placed, Rows
from ..kernels.frame import Problem, linearise, no_backdrop, room_for_rows
from ..kernels.posing import new_placed, place
from ..kernels.sights import sight_cost
from ..kernels.system import add_rows
from ..search.model import pose_jacobian, whole
from ..search.setup import Attempt
from ..search.trajectory import RATE, differences
from .cameras import Mount, Panel, Witness

FRAMES = 12
TURN_PRECISION = np.array([20.0, 20, 20, 2])
"""What leaving the first guess costs in each frame, for a view of full weight."""
SLOWEST = np.array([1.2, 1.2, 0.25])
"""Cycles a second up to which a track may follow the subject: across, down, and in size."""


def first_mounts(panel: Panel, attempt: Attempt) -> list[Mount]:
    """Each at its given angles, showing the body as tall as its mask, and with its middle on the mask's."""
    model, anchors, mounts = attempt.problem.model, panel.anchors(attempt), []
    placed, some = new_placed(model), np.arange(min(model.surface_count, 400))
    for witness, given in zip(panel.witnesses, panel.given_turns(attempt), strict=True):
        frames, moments = witness.view.frames, []
        for frame, R, field in zip(frames, given, witness.outlines.outside, strict=True):
            place(model, attempt.problem.evidence, frame, attempt.poses[frame], some, placed)
            body, mask = (placed.seen.points[some] - anchors[frame]) @ R[:2].T, np.argwhere(field <= 0)[:, ::-1] + 0.5
            moments.append([body.mean(0), body.std(0), mask.mean(0), mask.std(0)])
        body_middle, body_spread, middle, spread = np.swapaxes(moments, 0, 1)
        zoom, even = witness.crops.zoom[:, None], np.ones(len(frames))
        size = _steadied(panel, witness, 2, even, np.log(spread / zoom / body_spread) @ [0.2, 0.8])
        at = middle / zoom + witness.crops.corner - witness.centre - np.exp(size)[:, None] * body_middle
        track = np.column_stack([*(_steadied(panel, witness, axis, even, at[:, axis]) for axis in (0, 1)), size])
        mounts.append(Mount(np.zeros(4), anchors[frames], track))
    return mounts


def _steadied(panel: Panel, witness: Witness, axis: int, weights: np.ndarray, values: np.ndarray) -> np.ndarray:
    if len(values) < 3:
        return values
    bend = differences(panel.setup.seconds[witness.view.frames])[1]
    weights = weights / (weights.mean() + 1e-12) + 1e-3
    return solve(
        sparse.diags_array(weights) + bend.T @ bend * (RATE / 2 / np.pi / SLOWEST[axis]) ** 4, weights * values
    )


def shot_rows(problem: Problem, shot: int, placed: Placed, rows: Rows) -> float:
    """Leaves one shot's residuals in `rows`, for a body that is placed already, and returns their cost."""
    rows.used[0], nothing, points = 0, no_backdrop(problem).outlines[0], np.arange(len(problem.model.points))
    return sight_cost(
        problem.model, problem.sights, problem.looks, shot, problem.weights, placed, points, nothing, nothing, rows
    )


def _camera_jacobian(mount: Mount, T: np.ndarray, shot: int, placed: Placed, rows: Rows) -> Float[np.ndarray, "row 7"]:
    """With respect to the track's three numbers and the turn's four. Each is a small movement of the points."""
    gradient = rows.values[: rows.used[0], :3] @ T[:, :3].T
    anchor = T[:, :3] @ mount.anchor[shot] + T[:, 3]
    arm, size = placed.aside.points[rows.point[: rows.used[0]]] - anchor, np.exp(mount.track[shot, 2])
    # A longer lens from further away takes back the enlargement of what is nearer than the anchor.
    lens = (gradient[:, :2] * arm[:, :2]).sum(1) * arm[:, 2] / anchor[2]
    return np.column_stack([gradient[:, :2] / size, -gradient @ anchor, np.cross(arm, gradient), lens])


def followed(panel: Panel, attempt: Attempt, mounts: list[Mount]) -> list[Mount]:
    """One Gauss-Newton step on the tracks."""
    problem, moved = attempt.problem, []
    placed, rows, points = new_placed(problem.model), room_for_rows(problem), whole(problem.model).points
    for witness, mount, first in zip(panel.witnesses, mounts, panel.firsts, strict=False):
        H, g = np.zeros((2, len(mount.track), 3))
        for shot, frame in enumerate(witness.view.frames):
            place(problem.model, problem.evidence, frame, attempt.poses[frame], points, placed)
            shot_rows(problem, first + shot, placed, rows)
            J = _camera_jacobian(mount, problem.sights.T_view_camera[first + shot], shot, placed, rows)[:, :3]
            residuals, weights = rows.values[: rows.used[0], 3:].T
            H[shot], g[shot] = weights @ J**2, weights * residuals @ J
        wanted = mount.track - g / (H + 1e-9)
        track = [_steadied(panel, witness, axis, H[:, axis], wanted[:, axis]) for axis in range(3)]
        moved.append(replace(mount, track=np.column_stack(track)))
    return moved


def aimed(panel: Panel, attempt: Attempt, mounts: list[Mount], rigid: bool = False) -> list[Mount]:
    """One Gauss-Newton step on the angles, lenses and distances. Unless `rigid`, the poses may follow (Schur)."""
    problem, count, dofs = attempt.problem, 7 * len(mounts), np.r_[:3, HEADING : attempt.poses.shape[1]]
    model, part, empty = problem.model, whole(problem.model, dofs), no_backdrop(problem)
    placed, rows, shown = new_placed(model), room_for_rows(problem), np.flatnonzero((panel.shots >= 0).any(1))
    frames = shown[np.unique(np.linspace(0, len(shown) - 1, FRAMES).astype(int))]
    trust = [weights.mean() + 1e-3 for weights in np.split(problem.sights.weights, panel.firsts[1:-1])]
    precision = len(frames) * np.outer(trust, np.r_[1e-3, 1e-3, 30, TURN_PRECISION]).ravel()
    total_H, total_g = np.diag(precision), precision * np.concatenate([np.r_[0, 0, 0, one.turn] for one in mounts])
    for frame in frames:
        H, g, cross = np.diag(0.3 * problem.prior.velocity[dofs] + 2), np.zeros(len(dofs)), np.zeros((count, len(dofs)))
        linearise(problem, frame, attempt.poses[frame], part, empty, placed, rows, H, g)
        add_rows(model, rows, placed, dofs, H, g)
        for view in np.flatnonzero(panel.shots[frame] >= 0):
            shot, own = panel.shots[frame, view], slice(7 * view, 7 * view + 7)
            shot_rows(problem, shot, placed, rows)
            T = problem.sights.T_view_camera[shot]
            J = _camera_jacobian(mounts[view], T, shot - panel.firsts[view], placed, rows)
            residuals, weights = rows.values[: rows.used[0], 3:].T
            total_H[own, own] += J.T * weights @ J
            total_g[own] += J.T * weights @ residuals
            cross[own] = J.T * weights @ pose_jacobian(model, rows, placed, dofs)
        through_pose = np.linalg.solve(H, cross.T).T * (not rigid)
        total_H, total_g = total_H - through_pose @ cross.T, total_g - through_pose @ g
    steps = np.linalg.solve(total_H, total_g).reshape(-1, 7)
    return [
        Mount(mount.turn - np.clip(step[3:], -0.15, 0.15), mount.anchor, mount.track - step[:3])
        for mount, step in zip(mounts, steps, strict=True)
    ]
