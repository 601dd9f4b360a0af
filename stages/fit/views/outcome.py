"""What the search found of the views, for the descent and for the user."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float

from ....kinematics.rotations import about
from ....schemas.body import Poses
from ....schemas.fit import FittedView
from ....schemas.views import View
from ..overlay import overlay
from ..solution import Solution
from .cameras import Panel
from .plan import Joint


@dataclass(frozen=True)
class Angle:
    """A view with its camera."""

    view: View
    T_view_camera: Float[np.ndarray, "shot 4 4"]
    K: Float[np.ndarray, "3 3"]
    weights: Float[np.ndarray, "shot"]

    def seeing(self, solution: Solution) -> Solution:
        """The view's frames of a solution, through its camera."""
        frames, poses = self.view.frames, solution.poses
        T_view_world = self.T_view_camera @ solution.T_camera_world[frames]
        return Solution(solution.body, Poses(poses.rotvecs[frames], poses.root[frames]), T_view_world)


def angles(panel: Panel, joint: Joint) -> list[Angle]:
    found, weights = [], np.split(joint.attempt.problem.sights.weights, panel.firsts[1:-1])
    for witness, mount, given in zip(panel.witnesses, joint.mounts, panel.given_turns(joint.attempt), strict=True):
        (T, focal), (x, y) = witness.camera(mount, given), witness.centre
        T = np.concatenate([T, np.tile([0.0, 0, 0, 1], (len(T), 1, 1))], axis=1)
        found.append(Angle(witness.view, T, np.array([[focal, 0, x], [0, focal, y], [0, 0, 1]]), weights[len(found)]))
    return found


def fitted_view(angle: Angle, solution: Solution) -> FittedView:
    seen = angle.seeing(solution)
    main, own = (-T[:, 2, :3] for T in (solution.T_camera_world[angle.view.frames], seen.T_camera_world))
    x, _, z = (own[:, None] @ about(1, np.arctan2(main[:, 0], main[:, 2])))[:, 0].mean(0)
    azimuth = angle.view.azimuth + (np.degrees(np.arctan2(x, z)) - angle.view.azimuth + 180) % 360 - 180
    elevation = np.degrees(np.arcsin(own[:, 1]) - np.arcsin(main[:, 1])).mean()
    return FittedView(angle.view.name, float(azimuth), float(elevation), angle.weights, overlay(seen, angle.K))


def depth_seen(others: list[Angle], frames: int) -> float:
    """How much of a movement towards the main camera the views show, from 0 to 1."""
    across = sum((angle.weights * (1 - angle.T_view_camera[:, 2, 2] ** 2)).sum() for angle in others)
    return float(min(across / frames, 1))


def ignored(others: list[Angle]) -> tuple[str, ...]:
    return tuple(
        f"the view {angle.view.name} does not move as the video does, so it was left out; check its angles and timing"
        for angle in others
        if not angle.weights.any()
    )
