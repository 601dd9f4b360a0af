"""Small tools for values that run through time, on the first axis."""

import numpy as np
from jaxtyping import Bool, Float
from scipy.ndimage import gaussian_filter1d

from ..kinematics.rotations import exp, log, unit
from ..schemas.body import Poses

RATE = 30
"""Frames a second of everything that is matched."""


def even_times(seconds: Float[np.ndarray, "frame"], speed: float = 1) -> Float[np.ndarray, "step"]:
    """Times from the first to the last that are 1 / RATE apart when played at `speed`."""
    return np.linspace(seconds[0], seconds[-1], max(round((seconds[-1] - seconds[0]) * RATE / speed), 1) + 1)


def resample(values: np.ndarray, seconds: Float[np.ndarray, "frame"], at: Float[np.ndarray, "step"]) -> np.ndarray:
    """Linear between frames, and held outside them."""
    place = np.interp(at, seconds, np.arange(len(seconds)))
    before = place.astype(int)
    share = (place - before).astype(values.dtype).reshape(-1, *[1] * (values.ndim - 1))
    return values[before] * (1 - share) + values[np.minimum(before + 1, len(seconds) - 1)] * share


def resample_poses(poses: Poses, seconds: np.ndarray, at: np.ndarray) -> Poses:
    turns = from_6d(resample(to_6d(exp(poses.rotvecs)), seconds, at))
    return Poses(log(turns), resample(poses.root, seconds, at))


def smooth(values: np.ndarray, seconds: float, weights: np.ndarray | None = None) -> np.ndarray:
    """The weighted mean under a Gaussian of that width, for frames at RATE. It is 0 far from any weight."""
    weights = np.ones_like(values) if weights is None else weights
    total, weight = (gaussian_filter1d(v, seconds * RATE, axis=0, mode="constant") for v in (values * weights, weights))
    return total / (weight + 1e-9)


def ramp(values: np.ndarray, start: float, end: float) -> np.ndarray:
    """0 up to `start`, 1 from `end`, and smooth between."""
    share = ((values - start) / (end - start)).clip(0, 1)
    return share**2 * (3 - 2 * share)


def stretches(marked: Bool[np.ndarray, "frame"]) -> list[slice]:
    return [slice(*ends) for ends in np.flatnonzero(np.diff(marked, prepend=False, append=False)).reshape(-1, 2)]


def to_6d(turns: Float[np.ndarray, "*batch 3 3"]) -> Float[np.ndarray, "*batch 6"]:
    """The first two rows, which unlike angles or quaternions can be averaged anywhere."""
    return turns[..., :2, :].reshape(*turns.shape[:-2], 6)


def from_6d(rows: Float[np.ndarray, "*batch 6"]) -> Float[np.ndarray, "*batch 3 3"]:
    rows = rows.astype(float) + 1e-9 * to_6d(np.eye(3))
    first = unit(rows[..., :3])
    third = unit(np.cross(first, rows[..., 3:]))
    return np.stack([first, np.cross(third, first), third], axis=-2)


def between(start: np.ndarray, end: np.ndarray, share: np.ndarray) -> Float[np.ndarray, "*batch 3 3"]:
    """The rotation that share of the shortest way from `start` to `end`."""
    return start @ exp(log(start.mT @ end) * share[..., None])


def world_turns(parents: np.ndarray, local: Float[np.ndarray, "frame bone 3 3"]) -> np.ndarray:
    world = local.copy()
    for bone in range(1, len(parents)):
        world[:, bone] = world[:, parents[bone]] @ local[:, bone]
    return world


def place(matrices: Float[np.ndarray, "frame n 4 4"], points: Float[np.ndarray, "n 3"]) -> np.ndarray:
    """Each point, moved by its own matrix."""
    return (matrices[..., :3, :3] @ points[..., None])[..., 0] + matrices[..., :3, 3]
