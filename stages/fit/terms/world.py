"""Points of the body over the floor, for the terms that span frames."""

import numpy as np
from jaxtyping import Float, Int

from ..body.pose import BONES, CAMERA
from .term import Stretch


def world_points(
    stretch: Stretch, points: Int[np.ndarray, "point"]
) -> tuple[Float[np.ndarray, "frame point 3"], Float[np.ndarray, "frame point 3 dof"]]:
    """And their Jacobians."""
    problem = stretch.problem
    T = problem.setup.T_camera_world(stretch.travel.poses)[stretch.frames]
    seen, twists = stretch.posed.points[:, 0, points], stretch.posed.twists[:, None]
    moves = problem.model.below[np.maximum(np.arange(twists.shape[2]) - BONES, 0) // 3][
        :, problem.model.bones[points, 0]
    ]
    moves[CAMERA] = False
    J = (np.cross(twists[..., :3], seen[:, :, None]) + twists[..., 3:]) * moves.T[..., None]
    return (seen - T[:, None, :3, 3]) @ T[:, :3, :3], (J @ T[:, None, :3, :3]).swapaxes(2, 3)
