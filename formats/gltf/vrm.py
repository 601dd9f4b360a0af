"""What a VRM avatar's own extension says about it."""

import numpy as np

from ...kinematics.skeleton import descendants
from ...schemas.rig import Skeleton
from .document import Document

FRONTS = {"VRM": "-z", "VRMC_vrm": "z"}
"""Where VRM 0 and VRM 1 have an avatar look."""


def stated_facing(document: Document) -> str | None:
    return next((axis for key, axis in FRONTS.items() if key in document.json.get("extensions", {})), None)


def spring_nodes(document: Document, skeleton: Skeleton) -> tuple[int, ...]:
    """Hair and cloth, which the player's physics moves. A node that holds a humanoid bone is none of them."""
    extensions = document.json.get("extensions", {})
    old, new = extensions.get("VRM", {}), extensions.get("VRMC_vrm", {})
    groups = old.get("secondaryAnimation", {}).get("boneGroups", [])
    springs = extensions.get("VRMC_springBone", {}).get("springs", [])
    stated = [bone for group in groups for bone in group.get("bones", [])]
    stated += [joint.get("node") for spring in springs for joint in spring.get("joints", [])]
    if not stated:
        return ()
    human = [*old.get("humanoid", {}).get("humanBones", []), *new.get("humanoid", {}).get("humanBones", {}).values()]
    below = descendants(skeleton.parents)
    holds_body = below[:, np.isin(skeleton.file_index, [bone.get("node") for bone in human])].any(1)
    return tuple(np.flatnonzero(below[np.isin(skeleton.file_index, stated) & ~holds_body].any(0)).tolist())
