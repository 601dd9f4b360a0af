"""A start from the landmarks' 3D guess, and rivals to it."""

import numpy as np
from jaxtyping import Float
from scipy import sparse
from scipy.ndimage import gaussian_filter1d

from ....kinematics.differences import difference, solve
from ....kinematics.rotations import about, continuous, log, nearest_rotation, unit
from ....schemas.roles import SIDES
from ..body.hinges import hinged_limbs
from ..body.pose import HEADING, LIFT, R_steady_world, rotvecs
from ..body.posing import new_posed, place
from ..problem import Attempt, Problem
from ..solver.build import polish
from .sweep import swept

SMOOTHING_SECONDS = 0.04
DEPTH_SECONDS = 0.25
HEADING_SECONDS = 0.08


def from_landmarks(start: Attempt) -> Attempt:
    problem, poses = start.problem, start.poses.copy()
    setup, seen = problem.setup, problem.setup.seen_markers
    assert seen and seen.guess is not None
    R_world_camera = (setup.camera.R_camera_steady @ R_steady_world(poses)).swapaxes(1, 2)
    sure = seen.weights.mean(1)
    guess = _bridged(seen.guess @ R_world_camera.swapaxes(1, 2), sure, setup.seconds, SMOOTHING_SECONDS)
    at = dict(zip(setup.markers.names, guess.swapaxes(0, 1), strict=True))

    trunk = [setup.markers.names.index(f"{side}_{joint}") for joint in ("shoulder", "hip") for side in SIDES]
    rest = problem.model.points[setup.layout.markers[trunk]]
    R_world_root = nearest_rotation(guess[:, trunk].swapaxes(1, 2) @ (rest - rest.mean(0)))
    width = HEADING_SECONDS / np.median(np.diff(setup.seconds))
    left = gaussian_filter1d(R_world_root[..., 0], width, axis=0, mode="nearest")
    poses[:, HEADING] = np.unwrap(np.arctan2(-left[:, 2], left[:, 0]))
    turns = rotvecs(poses)
    turns[:, 0] = continuous(log(about(1, -poses[:, HEADING]) @ R_world_root))
    for limb in hinged_limbs(setup.body):
        spans = unit(np.diff([at[name] for name in limb.landmarks], axis=0))
        turns[:, limb.bones] = continuous(limb.turns((spans[:, :, None] @ R_world_root)[:, :, 0]))

    poses[:, :3] = _places(problem, poses)
    lowest = setup.build.body(problem.amounts).sole_points(Attempt(problem, poses).solution().poses)[..., 1].min(1)
    poses[:, LIFT] = -np.quantile(lowest, 0.25)
    poses[:, 1] += poses[:, LIFT]
    return Attempt(problem, poses)


def limbs_tried(attempt: Attempt) -> Attempt:
    """For a limb that the guess has bent the wrong way in depth, or taken for its twin."""
    settings, rng = attempt.problem.setup.settings, np.random.default_rng(attempt.problem.setup.seed)
    for number in range(settings.rounds // 4):
        attempt = polish(swept(attempt, number % 2 == 1, settings.restarts // 3, rng), 1)
    return attempt


def _bridged(values: np.ndarray, weights: Float[np.ndarray, "frame"], seconds: np.ndarray, width: float) -> np.ndarray:
    """Smoothed over about so many seconds, and drawn straight across frames of no weight."""
    step = difference(len(values))
    weights = weights / weights.max() + 1e-6
    system = sparse.diags_array(weights) + (width / np.median(np.diff(seconds))) ** 2 * step.T @ step
    return solve(system, weights[:, None] * values.reshape(len(values), -1)).reshape(values.shape)


def _places(problem: Problem, poses: Float[np.ndarray, "frame dof"]) -> Float[np.ndarray, "frame 3"]:
    """Of the root, such that the markers lie nearest to their landmarks' rays."""
    setup, seen = problem.setup, problem.setup.seen_markers
    assert seen
    posed, markers = new_posed(problem.model, problem.shots, setup.samples), []
    for frame, pose in enumerate(poses):
        posed.pose[:] = pose
        place(problem.model, problem.shots, frame, setup.layout.markers, posed)
        markers.append(posed.points[0, setup.layout.markers].copy())
    rays = setup.camera.rays(seen.pixels)
    across = (np.eye(3) - rays[..., None] * rays[..., None, :]) * seen.weights[..., None, None]
    shifts = -np.linalg.solve(across.sum(1) + 1e-6 * np.eye(3), (across @ np.array(markers)[..., None]).sum(1))
    steady = (shifts.swapaxes(1, 2) @ setup.camera.R_camera_steady)[:, 0] + [0, 0, problem.shots.distance]
    distances, sure = np.linalg.norm(steady, axis=1, keepdims=True), seen.weights.mean(1)
    ways = _bridged(steady / distances, sure, setup.seconds, SMOOTHING_SECONDS / 2)
    steady = ways * _bridged(distances, sure**2, setup.seconds, DEPTH_SECONDS)
    return (steady - [0, 0, problem.shots.distance]) @ R_steady_world(poses[0])
