"""Forward kinematics and its inverse, for trees whose nodes are listed parents first."""

from contextlib import suppress

import numpy as np
from jaxtyping import Float, Int
from scipy.spatial.transform import Rotation

BLOCK = 256
"""Frames that are posed at a time, so that they stay in the processor's cache."""


def compose(
    translation: Float[np.ndarray, "*batch 3"],
    rotation_xyzw: Float[np.ndarray, "*batch 4"],
    scale: Float[np.ndarray, "*batch 3"],
) -> Float[np.ndarray, "*batch 4 4"]:
    """M = T R S."""
    matrix = np.zeros((*translation.shape[:-1], 4, 4))
    turns = Rotation.from_quat(np.array(rotation_xyzw, float).reshape(-1, 4)).as_matrix()  # quicker with one axis
    matrix[..., :3, :3] = turns.reshape(*np.shape(rotation_xyzw)[:-1], 3, 3) * scale[..., None, :]
    matrix[..., :3, 3] = translation
    matrix[..., 3, 3] = 1
    return matrix


def to_world(parents: Int[np.ndarray, "node"], local: Float[np.ndarray, "*batch node 4 4"]) -> np.ndarray:
    """world[n] = world[parent of n] @ local[n]."""
    world = local.copy()
    for block in np.split(world, range(BLOCK, len(world), BLOCK)) if world.ndim > 3 else [world]:
        for node, parent in enumerate(parents):
            if parent >= 0:
                block[..., node, :, :] = block[..., parent, :, :] @ block[..., node, :, :]
    return world


def descendants(parents: Int[np.ndarray, "node"]) -> np.ndarray:
    """A square table that is true at [a, b] where b is a, or lies below it."""
    below = np.eye(len(parents), dtype=bool)
    for node, parent in enumerate(parents):
        if parent >= 0:
            below[:, node] |= below[:, parent]
    return below


def nearest_above(parents: np.ndarray, among: np.ndarray) -> Int[np.ndarray, "node"]:
    """Each node's nearest ancestor that is `among` some; -1 for none."""
    nearest = np.full(len(parents), -1)
    for node, parent in enumerate(parents):
        nearest[node] = parent if parent < 0 or among[parent] else nearest[parent]
    return nearest


def to_local(parents: Int[np.ndarray, "node"], world: Float[np.ndarray, "*batch node n n"]) -> np.ndarray:
    """The inverse of `to_world`; it takes rotations as well."""
    above = np.where((parents >= 0)[:, None, None], world[..., parents, :, :], np.eye(world.shape[-1]))
    return _inverse(above) @ world


def _inverse(matrices: Float[np.ndarray, "*batch n n"]) -> np.ndarray:
    """A scale of zero leaves only a pseudo-inverse, which takes ten times as long."""
    with suppress(np.linalg.LinAlgError):
        inverse = np.linalg.inv(matrices)
        if np.abs(inverse).max(initial=0) * np.abs(matrices).max(initial=0) < 1e12:
            return inverse
    return np.linalg.pinv(matrices)


def pose_bones(
    parents: Int[np.ndarray, "bone"], joints: Float[np.ndarray, "bone 3"], turns: Float[np.ndarray, "*batch bone 3 3"]
) -> Float[np.ndarray, "*batch bone 4 4"]:
    """Skinning matrices for bones that each turn about their joint: M_b = M_parent T(j_b) turn_b T(-j_b)."""
    local = np.zeros((*turns.shape[:-2], 4, 4))
    local[..., :3, :3] = turns
    local[..., :3, 3] = joints - (turns @ joints[..., None])[..., 0]
    local[..., 3, 3] = 1
    return to_world(parents, local)
