"""From an OBJ and the text rig beside it to a GLB in the OBJ's own axes and unit."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ...kinematics.rotations import unit
from ...schemas.rig import Rig
from ..gltf import parse_rig
from ..gltf.accessors import append_accessor
from ..gltf.building import append_indices, append_influences, append_vertex_data, new_document
from ..gltf.colours import to_linear
from ..gltf.document import Document, Json
from ..gltf.meshes import adopt_unweighted, strongest_first
from ..rig_folder import Folder, Unusable, blaming
from ..rig_parts import material_files, materials, obj_text, rignet_file
from . import obj, text
from .materials import Materials

Influences = tuple[np.ndarray, np.ndarray]
"""Each vertex's joints and weights."""


def read_rignet(path: Path, allowed_folder: str | None = None) -> Rig:
    document = new_document()
    with blaming(path):
        folder = Folder(path, allowed_folder)
        rig_path, content = rignet_file(path, folder), obj_text(folder.read(path))
        paints = Materials(document, materials(material_files(content, folder), folder), folder)
        mesh = obj.parse(content)
        with blaming(rig_path):
            rig = text.parse(folder.read(rig_path).decode("utf-8-sig"))
            influences = _influences(rig, mesh, path.name)
        primitives = [_primitive(document, mesh, material, influences, paints) for material in mesh.faces]
    document.append("meshes", {"name": path.stem, "primitives": primitives})
    tops = [_add_skeleton(document, rig), document.append("nodes", {"name": path.stem, "mesh": 0, "skin": 0})]
    document.append("scenes", {"nodes": tops})
    result = parse_rig(document.to_glb(), str(path))
    return replace(result, notes=(*result.notes, *dict.fromkeys(paints.notes)))


def _influences(rig: text.TextRig, mesh: obj.Obj, mesh_name: str) -> Influences:
    count, place = len(mesh.points), {name: index for index, name in enumerate(rig.places)}
    if (last := max(rig.weights)) >= count:
        raise Unusable(f"it skins vertex {last:,}, but {mesh_name} has {count:,}, counted from 0: is it another mesh?")
    if len(lacking := np.setdiff1d(mesh.corners[:, 0], list(rig.weights))):
        raise Unusable(
            f"it has no skin line for {len(lacking):,} of the {count:,} vertices of {mesh_name}, the first being"
            f" {lacking[0]}: it is cut short, or was made for another mesh"
        )
    if not (width := max(map(len, rig.weights.values()))):
        raise Unusable("all its weights are zero")
    joints, weights = np.zeros((count, width), int), np.zeros((count, width))
    for vertex, shares in rig.weights.items():
        joints[vertex, : len(shares)] = [place[name] for name in shares]
        weights[vertex, : len(shares)] = list(shares.values())
    adopt_unweighted(mesh.points, joints, weights, np.zeros(count, int))
    places, (low, high) = np.array(list(rig.places.values())), np.quantile(mesh.points, [0, 1], axis=0)
    margin = 0.1 * (high - low).max()
    among = ((places > low - margin) & (places < high + margin)).all(1).mean() > 0.5
    if not among or (len(places) > 3 and np.ptp(places, axis=0).max() < margin):
        raise Unusable(f"its joints do not lie in {mesh_name}: one of the two was scaled or moved without the other")
    return strongest_first(joints, weights)


def _primitive(document: Document, mesh: obj.Obj, material: str, influences: Influences, paints: Materials) -> Json:
    """Its vertices keep the OBJ's order, and are repeated where a seam gives one several uvs or normals."""
    used, faces = np.unique(mesh.faces[material], return_inverse=True)
    order = np.argsort(mesh.corners[used, 0], kind="stable")
    vertex, uv, normal = mesh.corners[used[order]].T
    attributes = {"POSITION": append_vertex_data(document, mesh.points[vertex], bounds=True)}
    attributes |= append_influences(document, *(values[vertex] for values in influences))
    if uv.min() >= 0:
        attributes["TEXCOORD_0"] = append_vertex_data(document, mesh.uvs[uv] * [1, -1] + [0, 1])
    if normal.min() >= 0 and np.linalg.norm(mesh.normals[normal], axis=1).min() > 1e-6:
        attributes["NORMAL"] = append_vertex_data(document, unit(mesh.normals[normal]))
    if mesh.colours is not None:
        srgb = mesh.colours[vertex] / (255 if mesh.colours.max() > 1.001 else 1)
        attributes["COLOR_0"] = append_vertex_data(document, to_linear(srgb.clip(0, 1)))
    indices = append_indices(document, np.argsort(order)[faces])
    return {"attributes": attributes, "indices": indices, "material": paints.add(material, uv.min() >= 0)}


def _add_skeleton(document: Document, rig: text.TextRig) -> int:
    """Every joint has the world's axes. Returns the node that holds the root."""
    names, places = list(rig.places), np.array(list(rig.places.values()))
    parents = [names.index(rig.parent_of[name]) if name in rig.parent_of else len(names) for name in names]
    offsets = places - np.vstack([places, np.zeros(3)])[parents]
    for name, offset in zip(names, offsets, strict=True):
        document.append("nodes", {"name": name, "translation": offset.tolist()})
    holder = document.append("nodes", {"name": "Armature"})
    for child, parent in enumerate(parents):
        document.entry("nodes", parent).setdefault("children", []).append(child)
    inverse_bind = np.tile(np.eye(4), (len(names), 1, 1))
    inverse_bind[:, :3, 3] = -places
    matrices = append_accessor(document, inverse_bind.mT)
    document.append("skins", {"joints": list(range(len(names))), "inverseBindMatrices": matrices})
    return holder
