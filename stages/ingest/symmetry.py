"""Finds a character's plane of symmetry and each bone's mirror image."""

import numpy as np
from jaxtyping import Bool, Float, Int
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from ...kinematics.rotations import MIRROR_POINT, about, nearest_rotation
from ...kinematics.skeleton import to_local
from ...schemas.rig import Rig

SNAP = np.radians(40)
"""A bind pose this near to lying along the world's axes is taken to lie along them."""


def bind_pose(rig: Rig, rest: Float[np.ndarray, "node 4 4"]) -> Float[np.ndarray, "node 4 4"]:
    """T_world_node in the pose that the largest skin was modelled in, laid over the rest pose.

    A file's default pose is often a frame of some clip, while the bind pose is nearly always symmetric.
    """
    skin = rig.skin
    vertex_skin = skin.binding_skin[skin.bindings[:, 0]]
    largest = np.bincount(vertex_skin[vertex_skin >= 0]).argmax()
    modelled, posed = skin.positions[vertex_skin == largest], skin.vertices(rest)[vertex_skin == largest]
    own = np.flatnonzero(skin.binding_skin == largest)
    linear = (rest[skin.binding_node[own]] @ skin.inverse_bind[own])[:, :3, :3]
    scale = np.cbrt(np.median(np.linalg.det(linear)))
    turn = Rotation.from_matrix(nearest_rotation(np.sign(scale) * (posed - posed.mean(0)).T @ modelled))
    square = Rotation.create_group("O")
    away = (square * turn.inv()).magnitude()
    overlay = np.eye(4)
    overlay[:3, :3] = scale * (square[int(away.argmin())] if away.min() < SNAP else turn).as_matrix()
    overlay[:3, 3] = posed.mean(0) - overlay[:3, :3] @ modelled.mean(0)

    bound = dict(zip(skin.binding_node[own], overlay @ np.linalg.pinv(skin.inverse_bind[own]), strict=True))
    world, local = rest.copy(), to_local(rig.skeleton.parents, rest)
    for node, parent in enumerate(rig.skeleton.parents):
        world[node] = bound.get(node, world[parent] @ local[node] if parent >= 0 else rest[node])
    return world


def symmetry_plane(points: Float[np.ndarray, "point 3"], probe_count: int = 600) -> tuple[float, float]:
    """The heading, within a half turn, about which the points are most nearly symmetric, and the distance left."""
    centred = points - points.mean(0)
    tree, probes = KDTree(centred), centred[:probe_count]

    def asymmetry(heading: float) -> float:
        across = about(1, heading)[:, 0]
        return float(np.mean(tree.query(probes - 2 * np.outer(probes @ across, across))[0]))

    coarse = min(np.radians(np.arange(-85, 95, 5)), key=asymmetry)
    fine = min(coarse + np.radians(np.arange(-2.5, 3, 0.5)), key=asymmetry)
    best = fine if asymmetry(fine) < 0.9 * asymmetry(coarse) else coarse
    return float(best), asymmetry(best)


def on_paired_part(points: Float[np.ndarray, "point 3"], node: np.ndarray) -> Bool[np.ndarray, "point"]:
    """Whether a point's node has its skin beside the plane x = 0, and another's is the mirror image of that."""
    _, part, counts = np.unique(node, return_inverse=True, return_counts=True)
    centres = np.stack([np.bincount(part, along) for along in points.T], 1) / counts[:, None]
    gap = KDTree(centres).query(centres * MIRROR_POINT)[0]
    aside = np.abs(centres[:, 0])
    return ((aside > 0.015) & (gap < np.minimum(aside, 0.06)))[part]


def mirror_bones(joints: Float[np.ndarray, "bone 3"], centres: Float[np.ndarray, "bone 3"]) -> Int[np.ndarray, "bone"]:
    """Pairs bones whose joints and skins reflect each other in x = 0; every other bone is its own image."""
    apart = sum(np.linalg.norm(at[:, None] - at * MIRROR_POINT, axis=-1) for at in (joints, centres))
    nearest, bones = np.argmin(apart, axis=1), np.arange(len(joints))
    paired = (nearest[nearest] == bones) & (np.min(apart, axis=1) < 0.1)
    return np.where(paired, nearest, bones)
