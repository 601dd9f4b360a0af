"""Spreads points evenly over the skin that can be seen, whatever the size of its triangles."""

import numpy as np
import trimesh
from jaxtyping import Float, Int
from scipy.spatial import KDTree

from ...kinematics.rotations import unit
from ...schemas.body import Surface
from ...schemas.rig import Skin
from ...splatting.triangles import rasterise
from .samples import Samples

INFLUENCES = 3
DEPTH_MAP = 192


def strongest(
    weights: Float[np.ndarray, "point bone"],
) -> tuple[Int[np.ndarray, "point k"], Float[np.ndarray, "point k"]]:
    padded = np.pad(weights, ((0, 0), (0, INFLUENCES)))
    bones = np.argsort(-padded, axis=1, kind="stable")[:, :INFLUENCES]
    kept = np.take_along_axis(padded, bones, 1)
    return np.where(kept > 0, bones, bones[:, :1]) % weights.shape[1], kept / np.maximum(
        kept.sum(1, keepdims=True), 1e-9
    )


def even_surface(
    skin: Skin, vertices: Float[np.ndarray, "vertex 3"], samples: Samples, weights: np.ndarray, count: int
) -> Surface:
    """`weights` are the samples' weights on the body's bones."""
    points = samples.from_vertices @ vertices
    a, b, c = np.moveaxis(vertices[skin.faces[samples.face]], 1, 0)
    normals = unit(np.cross(b - a, c - a))
    seen, outward = _exposure(vertices, skin.faces, points, normals)
    normals[outward < 0] *= -1

    usable = np.flatnonzero(seen & (weights.sum(1) > 0.5))
    chosen, spacing = _farthest_first(points[usable], count)
    chosen = usable[chosen]
    near = KDTree(points).query(points[chosen], 8)[1]
    alike = np.einsum("pa,pka->pk", normals[chosen], normals[near]) > 0
    return Surface(
        points[chosen],
        unit((normals[near] * alike[..., None]).sum(1)),
        skin.face_colours[samples.face[chosen]],
        *strongest(weights[chosen]),
        spacing,
    )


def _exposure(
    vertices: np.ndarray, faces: np.ndarray, points: np.ndarray, normals: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Whether each point can be seen from outside, and by how much more from its normal's side than from behind."""
    centre = (vertices.min(0) + vertices.max(0)) / 2
    zoom = 0.49 * DEPTH_MAP / np.linalg.norm(vertices - centre, axis=1).max()
    seen, outward = np.zeros(len(points), bool), np.zeros(len(points))
    for forward in trimesh.creation.icosphere(1).vertices:
        axes = np.asarray(trimesh.geometry.align_vectors(forward, [0, 0, 1]))[:3, :3]
        mesh, probes = (
            (at - centre) @ axes.T * zoom + [DEPTH_MAP / 2, DEPTH_MAP / 2, 100 * DEPTH_MAP] for at in (vertices, points)
        )
        face, depth = rasterise(mesh[:, :2], mesh[:, 2], faces, DEPTH_MAP, DEPTH_MAP)
        row, column = probes[:, 1].astype(int), probes[:, 0].astype(int)
        visible = (face[row, column] < 0) | (probes[:, 2] < depth[row, column] + 0.7)
        seen |= visible
        outward -= visible * (normals @ forward)
    return seen, outward


def _farthest_first(points: Float[np.ndarray, "sample 3"], count: int) -> tuple[Int[np.ndarray, "point"], float]:
    """Picks each next point as far as can be from those before, and gives the distance between neighbours."""
    tree, chosen = KDTree(points), [0]
    gap = np.linalg.norm(points - points[0], axis=1)
    for _ in range(min(count, len(points)) - 1):
        chosen.append(int(gap.argmax()))
        near = np.array(tree.query_ball_point(points[chosen[-1]], gap[chosen[-1]]))
        gap[near] = np.minimum(gap[near], np.linalg.norm(points[near] - points[chosen[-1]], axis=1))
    return np.array(chosen), 1.3 * float(gap.max())
