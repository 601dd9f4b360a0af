"""A skeleton as a GLB with a stick along each bone, so that all that works on a skinned rig works on it."""

import numpy as np
from jaxtyping import Bool, Float
from scipy.spatial.transform import Rotation

from ...kinematics.rotations import unit
from ...kinematics.skeleton import compose, to_world
from ..gltf.accessors import append_accessor
from ..gltf.building import append_indices, append_influences, append_vertex_data, new_document
from ..gltf.document import Json, Unusable
from .channels import places, starts
from .text import Joint

SIDES = 8
THICKNESS, STUB = 0.022, 0.08
"""A stick's radius, and the length of one that the file leaves open, as shares of the figure's size."""
PROFILE = np.array([[0, 0], [0.15, 1], [0.85, 0.8], [1, 0]])
"""Places along a stick, and its radius there."""


def stick_figure(
    joints: list[Joint],
    offsets: Float[np.ndarray, "joint 3"],
    turns: Float[np.ndarray, "joint 3 3"],
    rigid: Bool[np.ndarray, "point"],
    up: Float[np.ndarray, "3 3"],
) -> bytes:
    """Joint i is node i, and keeps what the BVH said of it in its extras, for the way back."""
    points, start = places(joints, offsets[None], turns[None])[0] @ up.T, starts(joints)
    size, lengths = np.ptp(points, axis=0).max(), np.linalg.norm(points - points[start], axis=1)
    ends = np.flatnonzero(rigid & (lengths > 1e-4 * size))
    if not len(ends):
        raise Unusable("none of its bones has a steady length above zero")
    # A head or a hand whose End Site is missing, or at the joint itself, goes on a little the way that it came.
    bare = np.setdiff1d(ends[ends < len(joints)], np.append(start[ends], start[: len(joints)]))
    stubs = points[bare] + unit(points[bare] - points[start[bare]]) * np.minimum(STUB * size, 2 * lengths[bare, None])
    owners, tips = np.append(start[ends], bare), np.vstack([points[ends], stubs])
    radii = np.minimum(THICKNESS * size, 0.3 * np.linalg.norm(tips - points[owners], axis=1))
    positions, faces = _sticks(points[owners], tips, radii)
    owners = np.repeat(owners, len(PROFILE) * SIDES)[:, None]

    document = new_document()
    attributes = {"POSITION": append_vertex_data(document, positions, bounds=True)}
    attributes |= append_influences(document, owners, np.ones(owners.shape))
    indices = append_indices(document, faces)
    document.append("materials", {"name": "sticks", "pbrMetallicRoughness": {"metallicFactor": 0}})
    document.append("meshes", {"primitives": [{"attributes": attributes, "indices": indices, "material": 0}]})

    parents, rotations, top = start[: len(joints)], Rotation.from_matrix(turns).as_quat(), np.eye(4)
    top[:3, :3] = up
    world = top @ to_world(parents, compose(offsets, rotations, np.ones_like(offsets)))
    inverse_bind = append_accessor(document, np.linalg.inv(world).mT)
    document.append("skins", {"joints": list(range(len(joints))), "inverseBindMatrices": inverse_bind})
    for index, joint in enumerate(joints):
        node: Json = {"name": joint.name, "translation": offsets[index].tolist(), "rotation": rotations[index].tolist()}
        if children := np.flatnonzero(parents == index).tolist():
            node["children"] = children
        node["extras"] = {"bvh": {"offset": joint.offset, "channels": joint.channels, "ends": joint.ends}}
        document.append("nodes", node)
    holder = {"rotation": Rotation.from_matrix(up).as_quat().tolist(), "children": np.flatnonzero(parents < 0).tolist()}
    tops = [document.append("nodes", {"name": "Skeleton"} | holder)]
    tops.append(document.append("nodes", {"name": "Sticks", "mesh": 0, "skin": 0}))
    document.append("scenes", {"nodes": tops})
    return document.to_glb()


def _sticks(bases: np.ndarray, ends: np.ndarray, radii: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    along = ends - bases
    first = unit(np.cross(along, np.eye(3)[np.abs(along).argmin(1)]))
    second, angles = np.cross(unit(along), first), np.arange(SIDES) * 2 * np.pi / SIDES
    rings = radii[:, None, None] * (
        np.cos(angles)[:, None] * first[:, None] + np.sin(angles)[:, None] * second[:, None]
    )
    centres = bases[:, None] + PROFILE[:, :1] * along[:, None]
    positions = centres[:, :, None] + PROFILE[:, 1, None, None] * rings[:, None]
    here = np.arange(positions[..., 0].size).reshape(positions.shape[:3])
    beside = np.roll(here, -1, axis=2)
    lower = np.stack([here[:, 1:-1], beside[:, 1:-1], beside[:, 2:]], axis=-1)
    upper = np.stack([here[:, :-2], beside[:, 1:-1], here[:, 1:-1]], axis=-1)
    return positions.reshape(-1, 3), np.concatenate([lower, upper]).reshape(-1, 3)
