"""The creature as a GLB."""

import numpy as np
import trimesh

from ...formats.gltf import add_clip, parse_rig
from ...formats.gltf.accessors import append_accessor
from ...formats.gltf.building import append_indices, append_influences, append_vertex_data, new_document
from ...formats.gltf.colours import to_linear
from ...formats.gltf.document import Json
from ...schemas.rig import Rig
from .body import surface_of
from .build import CHARACTER, Build, skeleton_of
from .gait import walk


def creature_rig(build: Build = CHARACTER) -> Rig:
    """What `read_rig` makes of `creature_glb(build)`."""
    return parse_rig(creature_glb(build))


def creature_glb(build: Build = CHARACTER) -> bytes:
    skeleton, surface = skeleton_of(build), surface_of(build)
    document, strongest = new_document(), np.argsort(-surface.weights, axis=1, kind="stable")[:, :4]
    normals = trimesh.Trimesh(surface.positions, surface.faces, process=False).vertex_normals
    attributes = {
        "POSITION": append_vertex_data(document, surface.positions, bounds=True),
        "NORMAL": append_vertex_data(document, normals),
        "COLOR_0": append_vertex_data(document, to_linear(surface.colours)),
        **append_influences(document, strongest, np.take_along_axis(surface.weights, strongest, axis=1)),
    }
    indices = append_indices(document, surface.faces)
    document.append("materials", {"name": "coat", "pbrMetallicRoughness": {"metallicFactor": 0}})
    document.append("meshes", {"primitives": [{"attributes": attributes, "indices": indices, "material": 0}]})

    inverse_bind = append_accessor(document, np.linalg.inv(skeleton.world()[skeleton.is_joint]).mT)
    document.append(
        "skins", {"joints": np.flatnonzero(skeleton.is_joint).tolist(), "inverseBindMatrices": inverse_bind}
    )
    for index, name in enumerate(skeleton.names):
        node: Json = {"translation": skeleton.translation[index].tolist()}
        if children := np.flatnonzero(skeleton.parents == index).tolist():
            node["children"] = children
        document.append("nodes", {"name": name} | (node if skeleton.is_joint[index] else {"mesh": 0, "skin": 0}))
    document.append("scenes", {"nodes": np.flatnonzero(skeleton.parents < 0).tolist()})
    glb = document.to_glb()
    return add_clip(parse_rig(glb), walk(build)) if build.own_walk else glb
