"""The geometry of one mesh primitive."""

import numpy as np
from jaxtyping import Float, Int

from .accessors import read_floats, read_integers
from .document import Document, Json, Unusable

TRIANGLES, STRIP, FAN = 4, 5, 6
MAX_WEIGHT_SETS = 8


def has_surface(primitive: Json) -> bool:
    return "POSITION" in primitive["attributes"] and primitive.get("mode", TRIANGLES) in (TRIANGLES, STRIP, FAN)


def morph_weights(document: Document, node: Json) -> list[float]:
    """The default weight of each morph target of a node's mesh."""
    mesh = document.entry("meshes", node["mesh"])
    count = max((len(primitive.get("targets", [])) for primitive in mesh["primitives"]), default=0)
    given = node.get("weights") or mesh.get("weights") or []
    return [float(weight) for weight in given[:count]] + [0.0] * (count - len(given))


def read_positions(document: Document, node: Json, primitive: Json) -> Float[np.ndarray, "vertex 3"]:
    """x = POSITION + sum_t weight_t * target_t."""
    positions = read_floats(document, primitive["attributes"]["POSITION"], "VEC3")
    for weight, target in zip(morph_weights(document, node), primitive.get("targets", []), strict=False):
        if weight and "POSITION" in target:
            positions += weight * per_vertex(read_floats(document, target["POSITION"], "VEC3"), len(positions))
    return positions


def read_faces(document: Document, primitive: Json, vertex_count: int) -> Int[np.ndarray, "face 3"]:
    corners = np.arange(vertex_count)
    if "indices" in primitive:
        corners = read_integers(document, primitive["indices"], "SCALAR")[:, 0]
    if corners.max() >= vertex_count:
        raise Unusable(f"a triangle uses vertex {corners.max()} of a mesh that has {vertex_count}")
    mode = primitive.get("mode", TRIANGLES)
    if mode == TRIANGLES:
        if len(corners) % 3:
            raise Unusable(f"a mesh has {len(corners)} triangle corners, which is no multiple of 3")
        return corners.reshape(-1, 3)
    face = np.arange(max(len(corners) - 2, 0))
    if mode == FAN:
        return corners[np.stack([face + 1, face + 2, 0 * face], axis=1)]
    return corners[np.stack([face, face + 1 + face % 2, face + 2 - face % 2], axis=1)]


def read_influences(
    document: Document, primitive: Json, vertex_count: int, joint_count: int
) -> tuple[Int[np.ndarray, "vertex influence"], Float[np.ndarray, "vertex influence"]]:
    """Joints, as places in the skin's list, and their weights as stored.

    Exporters that normalise the weights of an unpainted vertex write 0 / 0, so NaN counts as no weight.
    """
    attributes = primitive["attributes"]
    sets = [key.removeprefix("JOINTS_") for key in attributes if key.startswith("JOINTS_")]
    if len(sets) > MAX_WEIGHT_SETS:
        raise Unusable(f"a mesh has {4 * len(sets)} weights a vertex, over the limit of {4 * MAX_WEIGHT_SETS}")
    joints = [read_integers(document, attributes[f"JOINTS_{n}"], "VEC4") for n in sets]
    weights = [read_floats(document, attributes[f"WEIGHTS_{n}"], "VEC4", finite=False) for n in sets]
    joints, weights = (np.hstack([per_vertex(part, vertex_count) for part in parts]) for parts in (joints, weights))
    counts = np.isfinite(weights) & (weights > 0)
    if (joints[counts] >= joint_count).any():
        raise Unusable(f"a vertex follows joint {joints[counts].max()} of a skin that has {joint_count}")
    return np.where(counts, joints, 0), np.where(counts, weights, 0)


def per_vertex(values: np.ndarray, vertex_count: int) -> np.ndarray:
    if len(values) != vertex_count:
        raise Unusable(f"a mesh of {vertex_count} vertices has an attribute for {len(values)}")
    return values
