"""A whole answer to the fit, as the search hands it to the descent and the descent hands it on."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float

from ...schemas.body import Body, Poses


@dataclass(frozen=True)
class Solution:
    body: Body
    """Reshaped."""
    poses: Poses
    T_camera_world: Float[np.ndarray, "frame 4 4"]

    def project(
        self, K: Float[np.ndarray, "3 3"]
    ) -> tuple[Float[np.ndarray, "frame point xy"], Float[np.ndarray, "frame point"]]:
        """The surface points' pixels and depths."""
        T = self.T_camera_world
        points = self.body.points(self.poses) @ T[:, :3, :3].swapaxes(1, 2) + T[:, None, :3, 3]
        depths = np.maximum(points[..., 2], 0.05)
        return points[..., :2] / depths[..., None] * K[0, 0] + K[:2, 2], depths
