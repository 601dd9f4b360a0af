"""Takes a following camera's own movement out of the motion, by watching the floor go by."""

import numpy as np
from jaxtyping import Float
from scipy.ndimage import gaussian_filter1d

from ...kinematics.rotations import about, exp, log
from ...schemas.body import Poses
from ...schemas.correspondence import Tracks
from .solution import Solution
from .steadying import Lens

NEAR = 1.6
"""Body sizes within which the floor is taken to be flat and free of other things."""
FEWEST_TRACKS = 6


def on_the_floor(
    solution: Solution, headings: Float[np.ndarray, "frame"], lens: Lens, background: Tracks
) -> tuple[Solution, bool]:
    """From a world that turns with the subject and goes with the camera to a fixed one; and whether that worked."""
    turn = np.tile(np.eye(4), (len(headings), 1, 1))
    turn[:, :3, :3] = about(1, headings)
    root, rotvecs = (turn[:, :3, :3] @ solution.poses.root[..., None])[..., 0], solution.poses.rotvecs.copy()
    rotvecs[:, 0] = log(turn[:, :3, :3] @ exp(rotvecs[:, 0]))
    T_world_camera = turn @ np.linalg.inv(solution.T_camera_world)
    steps, known = camera_steps(T_world_camera, root, lens, background)
    carried = np.cumsum(np.vstack([np.zeros(3), steps]), axis=0)
    T_world_camera[:, :3, 3] += carried
    return Solution(solution.body, Poses(rotvecs, root + carried), np.linalg.inv(T_world_camera)), known


def camera_steps(
    T_world_camera: np.ndarray, root: np.ndarray, lens: Lens, background: Tracks
) -> tuple[Float[np.ndarray, "gap 3"], bool]:
    def floor_points(frame: int, pixels: np.ndarray) -> np.ndarray:
        eye, rays = T_world_camera[frame, :3, 3], lens.rays(pixels) @ T_world_camera[frame, :3, :3].T
        return eye + rays * (eye[1] / np.maximum(-rays[:, 1:2], 1e-4))

    steps = np.full((len(root) - 1, 3), np.nan)
    for frame in range(len(steps) if lens.handling in ("turns", "carried") else 0):
        good = background.trust[frame, 0] > 0.5
        start = floor_points(frame, background.pixels[frame, good])
        end = floor_points(frame + 1, background.pixels[frame, good] + background.flow[frame, 0, good])
        near = np.linalg.norm(start - root[frame] * [1, 0, 1], axis=1) < NEAR
        if near.sum() >= FEWEST_TRACKS:
            steps[frame] = np.median((start - end)[near], axis=0) * [1, 0, 1]
    known, every = np.isfinite(steps[:, 0]), np.arange(len(steps))
    if known.mean() < 0.3:
        return np.zeros_like(steps), lens.handling in ("still", "turns")
    steps = np.column_stack([np.interp(every, every[known], column[known]) for column in steps.T])
    return gaussian_filter1d(steps, 1, axis=0, mode="nearest"), True
