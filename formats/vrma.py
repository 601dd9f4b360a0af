"""A VRM avatar's clip as a VRM Animation (VRMC_vrm_animation 1.0), which plays on any avatar."""

from dataclasses import replace

import numpy as np
from jaxtyping import Float, Int
from scipy.spatial.transform import Rotation

from ..kinematics.rotations import nearest_rotation
from ..kinematics.skeleton import to_local
from ..schemas.errors import InputError
from ..schemas.rig import Clip, Rig, Skeleton
from .gltf.document import Document, Json
from .gltf.writer import append_animation, checked
from .thinning import choose_keys

EXTENSION = "VRMC_vrm_animation"
HALF_TURN = np.diag([-1.0, 1, -1, 1])
"""An avatar of VRM 0.x faces -z, and an animation +z."""
RENAMED = {
    f"{side}Thumb{old}": f"{side}Thumb{new}"
    for side in ("left", "right")
    for old, new in (("Proximal", "Metacarpal"), ("Intermediate", "Proximal"))
}
"""From VRM 0.x to 1.0."""
EYES = ("leftEye", "rightEye")
"""The format forbids keys on them."""


def to_vrma(rig: Rig, clip: Clip, tolerance: float = 0) -> bytes:
    """The turns of the humanoid bones and the travel of the hips, on a skeleton without rest rotations or scales."""
    bones, T_animation_world = humanoid_bones(rig)
    rig, clip = _on_humanoid(rig, checked(clip), bones, T_animation_world)
    skeleton, keys = rig.skeleton, choose_keys(rig, clip, tolerance)
    humanoid = {"humanBones": {name: {"node": node} for node, name in enumerate(skeleton.names)}}
    content = {
        "asset": {"version": "2.0", "generator": "rotorig"},
        "extensionsUsed": [EXTENSION],
        "extensions": {EXTENSION: {"specVersion": "1.0", "humanoid": humanoid}},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
    }
    document = Document(content, bytearray())
    tracks, frames = {(0, "translation"): clip.translation[:, 0]}, {(0, "translation"): keys[:, 0, 0]}
    for node, name in enumerate(skeleton.names):
        entry: Json = {"name": name, "translation": skeleton.translation[node].tolist()}
        if children := np.flatnonzero(skeleton.parents == node).tolist():
            entry["children"] = children
        document.append("nodes", entry)
        tracks[node, "rotation"], frames[node, "rotation"] = clip.rotation_xyzw[:, node], keys[:, node, 1]
    append_animation(document, clip, tracks, frames)
    return document.to_glb()


def humanoid_bones(rig: Rig) -> tuple[dict[int, str], Float[np.ndarray, "4 4"]]:
    """The VRM 1.0 name of each humanoid node, parents first, and the turn that makes the avatar face +z."""
    extensions = Document.parse(rig.glb.tobytes()).json.get("extensions", {})
    try:
        if "VRMC_vrm" in extensions:
            listed, turn = extensions["VRMC_vrm"]["humanoid"]["humanBones"], np.eye(4)
            names = {bone["node"]: name for name, bone in listed.items()}
        else:
            listed, turn = extensions["VRM"]["humanoid"]["humanBones"], HALF_TURN
            names = {bone.get("node"): RENAMED.get(bone["bone"], bone["bone"]) for bone in listed}
    except (KeyError, TypeError, AttributeError) as error:
        raise InputError("a .vrma file needs a VRM avatar with a list of humanoid bones, and this has none") from error
    indices = enumerate(rig.skeleton.file_index.tolist())
    return {node: str(names[index]) for node, index in indices if index in names and names[index] not in EYES}, turn


def _on_humanoid(rig: Rig, clip: Clip, bones: dict[int, str], turn: np.ndarray) -> tuple[Rig, Clip]:
    """Every other node goes rigidly with the humanoid bone above it, and hands its turn to those below."""
    nodes, count, owner = list(bones), len(bones), _owners(rig.skeleton.parents, list(bones))
    parents = np.append(owner, -1)[rig.skeleton.parents[nodes]]
    if np.count_nonzero(parents < 0) != 1 or bones[nodes[0]] != "hips":
        raise InputError("a .vrma file needs an avatar whose humanoid bones all hang from its hips")
    rest, posed = turn @ rig.skeleton.world(), turn @ rig.skeleton.world(clip)[:, nodes]
    joints = rest[nodes, :3, 3]
    offsets = joints - (parents >= 0)[:, None] * joints[parents]
    unturned, unscaled = np.tile([0.0, 0, 0, 1], (count, 1)), np.ones((count, 3))
    skeleton = Skeleton(
        tuple(bones.values()), parents, np.arange(count), np.ones(count, bool), offsets, unturned, unscaled
    )

    translation, scale = (np.tile(values, (len(posed), 1, 1)) for values in (offsets, unscaled))
    translation[:, 0] = posed[:, 0, :3, 3]
    turns = to_local(parents, nearest_rotation(posed[..., :3, :3] @ np.linalg.pinv(rest[nodes, :3, :3])))
    clip = Clip(clip.name, clip.seconds, translation, Rotation.from_matrix(turns).as_quat().round(9), scale)

    carrier = owner[rig.skin.binding_node].clip(0)
    inverse_bind = np.linalg.inv(skeleton.world())[carrier] @ rest[rig.skin.binding_node] @ rig.skin.inverse_bind
    return replace(
        rig, skeleton=skeleton, skin=replace(rig.skin, binding_node=carrier, inverse_bind=inverse_bind)
    ), clip


def _owners(parents: Int[np.ndarray, "node"], nodes: list[int]) -> Int[np.ndarray, "node"]:
    """The place in `nodes` of the nearest at or above each node; -1 for none."""
    owner = np.full(len(parents), -1)
    owner[nodes] = np.arange(len(nodes))
    for node, parent in enumerate(parents):
        if owner[node] < 0 <= parent:
            owner[node] = owner[parent]
    return owner
