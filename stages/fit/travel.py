"""How the subject travels over the floor, with a following camera's own movement taken out."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from jaxtyping import Float
from scipy.ndimage import gaussian_filter1d

from ...kinematics.rotations import about, exp, log
from ...schemas.body import Poses
from ...schemas.camera import Camera
from .body.pose import HEADING
from .solution import Solution

NEAR = 1.6
"""Body sizes within which the floor is taken to be flat and free of other things."""
FEWEST_TRACKS = 6
BESIDE = 0.4
"""The share of those tracks that is used."""
WALKING = 0.1
"""Body sizes a second from which the body counts as travelling."""
SWAY_SECONDS = 0.4


@dataclass(frozen=True)
class Travel:
    poses: Float[np.ndarray, "frame dof"]
    camera_steps: Float[np.ndarray, "gap 3"]
    seconds: Float[np.ndarray, "frame"]

    @cached_property
    def velocity(self) -> Float[np.ndarray, "gap 2"]:
        """Without the sway: to the body's left, and ahead."""
        lapses = np.diff(self.seconds)
        heading = self.poses[1:, HEADING]
        velocity = (np.diff(self.poses[:, :3], axis=0) + self.camera_steps)[:, ::2] / lapses[:, None]
        x, z = gaussian_filter1d(velocity, SWAY_SECONDS / np.median(lapses), axis=0, mode="reflect").T
        return np.column_stack([x * np.cos(heading) - z * np.sin(heading), x * np.sin(heading) + z * np.cos(heading)])

    @property
    def stays_put(self) -> bool:
        return bool(self.travelling.mean() < 0.5)

    @cached_property
    def travelling(self) -> Float[np.ndarray, "frame"]:
        """From 0 to 1."""
        fourth = (self.velocity**2).sum(1) ** 2
        return np.pad(fourth / (fourth + WALKING**4), (1, 0), "edge")


def on_the_floor(solution: Solution, headings: Float[np.ndarray, "frame"], camera: Camera) -> tuple[Solution, bool]:
    """From a world that turns with the subject and goes with the camera to a fixed one; and whether that worked."""
    turn = np.tile(np.eye(4), (len(headings), 1, 1))
    turn[:, :3, :3] = about(1, headings)
    root = (turn[:, :3, :3] @ solution.poses.root[..., None])[..., 0]
    rotvecs = solution.poses.rotvecs.copy()
    rotvecs[:, 0] = log(turn[:, :3, :3] @ exp(rotvecs[:, 0]))
    T_world_camera = turn @ np.linalg.inv(solution.T_camera_world)
    steps, known = camera_steps(T_world_camera, root, camera)
    carried = np.cumsum(np.vstack([np.zeros(3), steps]), axis=0)
    T_world_camera[:, :3, 3] += carried
    return Solution(solution.body, Poses(rotvecs, root + carried), np.linalg.inv(T_world_camera)), known


def camera_steps(
    T_world_camera: Float[np.ndarray, "frame 4 4"], root: Float[np.ndarray, "frame 3"], camera: Camera
) -> tuple[Float[np.ndarray, "gap 3"], bool]:
    """By watching the floor go by; and whether they are known."""
    background = camera.background
    steps = np.zeros((len(root) - 1, 3))
    if camera.handling in ("still", "unknown"):
        return steps, camera.handling == "still"

    def on_floor(T: np.ndarray, pixels: np.ndarray) -> Float[np.ndarray, "gap track xz"]:
        eye, rays = T[:, None, :3, 3], camera.rays(pixels) @ T[:, :3, :3].swapaxes(1, 2)
        return (eye + rays * (eye[..., 1:2] / np.maximum(-rays[..., 1:2], 1e-4)))[..., ::2]

    start = on_floor(T_world_camera[:-1], background.pixels[:-1])
    end = on_floor(T_world_camera[1:], background.pixels[:-1] + background.flow[:-1, 0])
    near = (background.trust[:-1, 0] > 0.5) & (np.linalg.norm(start - root[:-1, None, ::2], axis=-1) < NEAR)
    known = np.flatnonzero(near.sum(1) >= FEWEST_TRACKS)
    if len(known) < 0.3 * len(steps):
        return steps, camera.handling == "turns"
    # A misjudged lens or tilt scales the floor wrongly, but least where it is as far away as the feet.
    apart = np.where(near, np.abs((start - root[:-1, None, ::2]) @ T_world_camera[:-1, ::2, 2:3])[..., 0], np.inf)
    beside = apart.argsort(1).argsort(1) < np.maximum(BESIDE * near.sum(1, keepdims=True), FEWEST_TRACKS)
    ordered, counts = np.sort(np.where(beside[..., None], start - end, np.inf), axis=1), beside.sum(1)[known]
    medians = (ordered[known, counts // 2] + ordered[known, (counts - 1) // 2]) / 2
    steps[:, ::2] = np.column_stack([np.interp(np.arange(len(steps)), known, column) for column in medians.T])
    return gaussian_filter1d(steps, 1, axis=0, mode="nearest"), True
