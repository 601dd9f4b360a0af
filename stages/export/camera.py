"""A pinhole camera above a level floor, with +Y up."""

from dataclasses import dataclass

import cv2
import numpy as np
from jaxtyping import Float, Int

from ...splatting.triangles import project, rasterise

SHADOW_SLANT = np.array([0.15, 1, 0.1])
"""Towards the sun: nearly overhead, so that a foot on the floor meets its shadow."""


@dataclass(frozen=True)
class Camera:
    R_camera_world: Float[np.ndarray, "3 3"]
    position: Float[np.ndarray, "3"]
    focal: float
    """In pixels."""
    width: int
    height: int

    @property
    def K(self) -> Float[np.ndarray, "3 3"]:
        return np.array([[self.focal, 0, self.width / 2], [0, self.focal, self.height / 2], [0, 0, 1]])

    def from_world(self, points: Float[np.ndarray, "point 3"]) -> Float[np.ndarray, "point 3"]:
        return (points - self.position) @ self.R_camera_world.T

    def floor_points(self, floor: float, reach: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """World x and z at which each pixel's ray meets the floor, and the camera z there, which `reach` caps.

        A ray that never meets the floor gets `reach` too.
        """
        right = ((np.arange(self.width) + 0.5 - self.width / 2) / self.focal).astype(np.float32)
        down = ((np.arange(self.height) + 0.5 - self.height / 2) / self.focal).astype(np.float32)[:, None]
        x, y, z = (a * right + (b * down + c) for a, b, c in self.R_camera_world.T.tolist())
        with np.errstate(divide="ignore", invalid="ignore"):
            depth = float(floor - self.position[1]) / y
        depth = np.where((depth > 0) & (depth < reach), depth, np.float32(reach))
        return float(self.position[0]) + depth * x, float(self.position[2]) + depth * z, depth

    def shadow(
        self, vertices: Float[np.ndarray, "vertex 3"], faces: Int[np.ndarray, "face 3"], floor: float
    ) -> Float[np.ndarray, "height width"]:
        """From 0 to 1: the mesh pressed flat onto the floor, with a soft edge."""
        flat = self.from_world(vertices - (vertices[:, 1:2] - floor) * SHADOW_SLANT)
        face_index, _ = rasterise(project(flat, self.K), flat[:, 2], faces, self.width, self.height)
        return cv2.GaussianBlur((face_index >= 0).astype(np.float32), (0, 0), self.height / 250)
