"""Finds which axis is up. glTF says y, so y stays unless the character clearly stands on another."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Bool, Float, Int

from ...kinematics.rotations import about
from ...schemas.rig import AXES, levelling
from .symmetry import on_paired_part, symmetry_plane

POINTS = 4000
PRIOR = {"y": 1.5, "z": 0.1}
"""A head start, in the units of `_evidence`, for the axes that programs use."""


@dataclass(frozen=True)
class Plane:
    """The best plane of symmetry of those that contain one axis."""

    points: Float[np.ndarray, "point 3"]
    across: Float[np.ndarray, "3"]
    asymmetry: float
    on_limb: Bool[np.ndarray, "point"]


def find_up(
    clouds: list[Float[np.ndarray, "point 3"]], node: Int[np.ndarray, "point"], facing: str | None = None
) -> str:
    """`clouds` are the same points of the skin in the rest pose and in others. Each follows its `node` most."""
    size = np.ptp(clouds[0], axis=0).max()
    clouds, node = [cloud[:POINTS] / size for cloud in clouds], node[:POINTS]
    planes = {axis: _best_plane(clouds, node, axis) for axis in "xyz"}
    scores = {
        up: PRIOR.get(up, 0) + sum(_evidence(up, clouds[0], planes))
        for up in AXES
        if not facing or up[-1] != facing[-1]
    }
    return max(scores, key=scores.__getitem__)


def _evidence(up: str, rest: np.ndarray, planes: dict[str, Plane]) -> list[float]:
    """The signs are weighted so that y's head start is lost only to legs that stand, or to a fault of y's own."""
    plane = planes[up[-1]]
    height, along = plane.points @ AXES[up], plane.points @ np.cross(plane.across, AXES[up])
    stands = _stands(height - height.min(), along, plane)
    # Artists put the floor at zero.
    on_floor = abs((rest @ AXES[up]).min()) < 0.01 + 0.02 * np.ptp(height)
    limbs_hang = (
        3 * (height.mean() - height[plane.on_limb].mean()) / (height.std() + 1e-9) if plane.on_limb.any() else 0
    )
    topples = np.ptp(height) > 1.6 * np.ptp(along) and not on_floor and stands < 0.2
    # Its left and right are one above the other.
    on_its_side = any(
        abs(other.across @ AXES[up]) > 0.9 and plane.asymmetry > 1.5 * other.asymmetry and other.on_limb.mean() > 0.05
        for other in planes.values()
    )
    return [1.4 * stands, float(on_floor), 0.3 * np.clip(limbs_hang, 0, 1), -0.5 * topples, -3.0 * on_its_side]


def _stands(height: np.ndarray, along: np.ndarray, plane: Plane) -> float:
    """From 0 to 1: only limbs are near the floor, and they hold the middle of the skin well above where they touch."""
    touching, low = (height <= np.quantile(height, 0.002) + share * height.max() for share in (0.06, 0.15))
    margin = 0.08 * min(height.max(), np.ptp(along))
    balanced = along[touching].min() - margin < along.mean() < along[touching].max() + margin
    # On two feet that are far apart, it is a crawler on its front legs.
    wide, long = np.ptp(plane.points[touching] @ plane.across), np.ptp(along[touching])
    splayed = wide > 0.6 * height.max() > 2 * long
    on_limbs, lifted = np.clip([3 * plane.on_limb[low].mean() - 1.8, 6 * height.mean() - 0.5], 0, 1)
    return float(on_limbs * lifted) if balanced and not splayed else 0


def _best_plane(clouds: list[np.ndarray], node: np.ndarray, axis: str) -> Plane:
    level = levelling(axis)
    found = [symmetry_plane(cloud @ level.T, probe_count=150) for cloud in clouds]
    best = min(range(len(clouds)), key=lambda index: found[index][1])
    axes = level.T @ about(1, found[best][0])
    points = clouds[best]
    return Plane(points, axes[:, 0], found[best][1], on_paired_part((points - points.mean(0)) @ axes, node))
