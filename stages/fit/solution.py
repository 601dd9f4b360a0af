"""A whole answer to the fit, as the search hands it to the descent and the descent hands it on."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float

from ...schemas.body import Body, Poses

AT_ONCE = 64
"""Frames."""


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
        pixels, depths = (np.zeros((len(self.poses.root), len(self.body.point_limb), n), np.float32) for n in (2, 1))
        for first in range(0, len(pixels), AT_ONCE):
            some = slice(first, first + AT_ONCE)
            T, points = (
                self.T_camera_world[some],
                self.body.points(Poses(self.poses.rotvecs[some], self.poses.root[some])),
            )
            points = points @ T[:, :3, :3].swapaxes(1, 2) + T[:, None, :3, 3]
            depths[some] = np.maximum(points[..., 2:], 0.05)
            pixels[some] = points[..., :2] / depths[some] * K[0, 0] + K[:2, 2]
        return pixels, depths[..., 0]
