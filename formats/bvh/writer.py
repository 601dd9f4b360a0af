"""Any rig's clip as BVH."""

import re

import numpy as np
from jaxtyping import Float
from scipy.spatial.transform import Rotation

from ...kinematics.rotations import nearest_rotation
from ...kinematics.skeleton import descendants
from ...schemas.rig import Clip, Rig
from ..gltf.document import Document, unused_name
from ..timing import evenly
from .channels import encode
from .text import CHANNELS, Joint, unparse

TURNS = ["Zrotation", "Xrotation", "Yrotation"]
Layout = tuple[list[Joint], Float[np.ndarray, "frame joint 3"], Float[np.ndarray, "frame joint 3 3"]]


def to_bvh(rig: Rig, clip: Clip) -> bytes:
    """A rig that came from a BVH gets its own hierarchy back. For any other, the zero pose is the rest pose."""
    clip, nodes = evenly(clip), Document.parse(rig.glb.tobytes()).json["nodes"]
    extras = [nodes[index].get("extras") for index in rig.skeleton.file_index[rig.skeleton.is_joint]]
    notes = [extra.get("bvh") if isinstance(extra, dict) else None for extra in extras]
    layout = _as_read(rig, clip, notes) if all(map(_is_note, notes)) else _from_rest(rig, clip)
    frame_time = float(np.diff(clip.seconds).mean()) if len(clip.seconds) > 1 else 1 / 30
    return unparse(encode(*layout, frame_time)).encode()


def _is_note(note: object) -> bool:
    """Whether it is what the reader left in a node, which other programs may have changed since."""
    match note:
        case {"offset": offset, "channels": [*channels], "ends": [*ends]}:
            points = all(isinstance(p, list) and [type(x) for x in p] == [float] * 3 for p in (offset, *ends))
            return points and all(channel in CHANNELS for channel in channels)
        case _:
            return False


def _as_read(rig: Rig, clip: Clip, notes: list) -> Layout:
    skeleton, kept = rig.skeleton, np.flatnonzero(rig.skeleton.is_joint)
    place = {node: index for index, node in enumerate(kept)}
    joints = [
        Joint(
            " ".join(_words(skeleton.names[node])),
            place.get(skeleton.parents[node], -1),
            note["offset"],
            note["channels"],
            note["ends"],
        )
        for node, note in zip(kept, notes, strict=True)
    ]
    return joints, clip.translation[:, kept], Rotation.from_quat(clip.rotation_xyzw[:, kept]).as_matrix()


def _from_rest(rig: Rig, clip: Clip) -> Layout:
    """Every joint's axes are the world's at rest, as BVH has no place for any others."""
    skeleton, skin = rig.skeleton, rig.skin
    kept, below = np.flatnonzero(skeleton.is_joint), descendants(skeleton.parents)
    above = below[np.ix_(kept, kept)] & ~np.eye(len(kept), dtype=bool)
    parents = np.where(above, np.arange(len(kept))[:, None], -1).max(0)
    names, rest, posed = [skeleton.names[node] for node in kept], skeleton.world(), skeleton.world(clip)[:, kept]
    at, to = rest[kept, :3, 3], posed[..., :3, 3]
    turns = nearest_rotation(posed[..., :3, :3] @ np.linalg.pinv(rest[kept, :3, :3]))

    # A leaf ends as far beyond the middle of its skin as it starts before it.
    vertices, owner = (
        skin.vertices(rest),
        skin.binding_node[skin.bindings[np.arange(len(skin.weights)), skin.weights.argmax(1)]],
    )
    ends = []
    for index, node in enumerate(kept):
        held = vertices[below[node, owner]] - at[index]
        end = 2 * held.mean(0) if len(held) else 0.25 * (at[index] - at[parents[index]])
        ends.append([] if index in parents else [end.tolist()])
    if np.count_nonzero(parents < 0) > 1:  # Most programs read only one root.
        names, parents, ends = [unused_name("Root", set(names)), *names], np.append(-1, parents + 1), [[], *ends]
        at, to = np.vstack([np.zeros(3), at]), np.pad(to, ((0, 0), (1, 0), (0, 0)))
        turns = np.concatenate([np.tile(np.eye(3), (len(turns), 1, 1, 1)), turns], axis=1)

    inner = parents >= 0
    outer = np.where(inner[:, None, None], turns[:, parents], np.eye(3)).mT
    offsets, joints, taken = at - inner[:, None] * at[parents], [], set()
    for name, parent, offset, end in zip(names, parents.tolist(), offsets.tolist(), ends, strict=True):
        taken.add(name := unused_name("_".join(_words(name)), taken))
        joints.append(Joint(name, parent, offset, TURNS if parent >= 0 else [*CHANNELS[:3], *TURNS], end))
    return joints, (outer @ (to - inner[:, None] * to[:, parents])[..., None])[..., 0], outer @ turns


def _words(name: str) -> list[str]:
    return re.findall(r"[^\s{}]+", name) or ["joint"]
