"""A body that travels mostly goes the way it points, which tells its heading where the outline cannot."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float
from scipy.ndimage import gaussian_filter1d

from ..kernels.data import HEADING, X, Z

WALKING = 0.1
"""Body sizes a second from which the body counts as travelling."""
ASKEW = 0.25
"""The sine of the angle between heading and travel that is tolerated."""
SWAY_SECONDS = 0.4


@dataclass(frozen=True)
class Pulls:
    """The sideways speeds as weighted residuals."""

    left: Float[np.ndarray, "gap"]
    weight: Float[np.ndarray, "gap"]
    late: Float[np.ndarray, "gap 3"]
    """Their gradients with respect to the later frame's x, z and heading."""

    def add_to(self, window: slice, H: np.ndarray, coupling: np.ndarray, g: np.ndarray) -> None:
        left, weight, late = (values[window.start : window.stop - 1] for values in (self.left, self.weight, self.late))
        early, dofs = -late * [1, 1, 0], np.array([X, Z, HEADING])
        for frames, J in ((slice(None, -1), early), (slice(1, None), late)):
            H[frames, dofs[:, None], dofs] += weight[:, None, None] * J[:, :, None] * J[:, None]
            g[frames, dofs] += (weight * left)[:, None] * J
        coupling[:-1, dofs[:, None], dofs] += weight[:, None, None] * late[:, :, None] * early[:, None]


@dataclass(frozen=True)
class Course:
    camera_steps: Float[np.ndarray, "gap 3"]
    seconds: Float[np.ndarray, "frame"]
    weight: float

    def velocity(self, poses: Float[np.ndarray, "frame dof"]) -> Float[np.ndarray, "gap 2"]:
        """Over the floor, without the sway: to the body's left, and ahead."""
        lapses, heading = np.diff(self.seconds), poses[1:, HEADING]
        velocity = (np.diff(poses[:, :3], axis=0) + self.camera_steps)[:, ::2] / lapses[:, None]
        x, z = gaussian_filter1d(velocity, SWAY_SECONDS / np.median(lapses), axis=0, mode="reflect").T
        return np.column_stack([x * np.cos(heading) - z * np.sin(heading), x * np.sin(heading) + z * np.cos(heading)])

    def travelling(self, poses: Float[np.ndarray, "frame dof"]) -> Float[np.ndarray, "frame"]:
        """From 0 to 1."""
        fourth = (self.velocity(poses) ** 2).sum(1) ** 2
        return np.pad(fourth / (fourth + WALKING**4), (1, 0), "edge")

    def _terms(self, poses: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        left, ahead = self.velocity(poses).T
        return left, ahead, ASKEW**2 * (left**2 + ahead**2) + 1e-3, self.weight * self.travelling(poses)[1:]

    def cost(self, poses: Float[np.ndarray, "frame dof"]) -> float:
        """The mean of log(1 + (sideways speed / tolerance)^2), so that a real sidestep is only discouraged."""
        left, ahead, tolerance, weight = self._terms(poses)
        return float(np.mean(weight * (np.log1p(left**2 / tolerance) + (ahead < 0))))

    def pulls(self, poses: Float[np.ndarray, "frame dof"]) -> Pulls:
        left, ahead, tolerance, weight = self._terms(poses)
        heading, lapses = poses[1:, HEADING], np.diff(self.seconds)
        late = np.column_stack([np.cos(heading) / lapses, -np.sin(heading) / lapses, -ahead])
        return Pulls(left, weight / (tolerance + left**2), late)
