"""Which bones turn to move a joint, and how readily."""

import numpy as np
from jaxtyping import Bool, Float
from scipy.linalg import block_diag

from ...kinematics.rotations import continuous, unit
from ...schemas.body import TRUNK, Body, Poses
from ...schemas.roles import part_of

# Standard deviations about x, y and z, in radians; the root's shift in body sizes.
FREE, STIFF, HANGING, HINGE = (0.3, 0.3, 0.3), (0.1, 0.1, 0.1), (0.4, 0.15, 0.15), (0.5, 0.06, 0.06)
SHIFT = (0.02, 0.02, 0.02)
BENDS = {"shin": 1, "forearm": -1}
"""The way about x that a person's knee and elbow bend."""


def chains(body: Body) -> Bool[np.ndarray, "joint bone_or_shift"]:
    """The bones above each joint in its own limb, neck or tail. For want of any, the trunk and the root's place."""
    count = len(body.parents)
    above, same = body.below.T & ~np.eye(count, dtype=bool), body.limb[:, None] == body.limb
    own = above & same & ~carries_limbs(body)
    return np.column_stack([np.where(own.any(1, keepdims=True), own, above), ~own.any(1)])


def covariance(body: Body, poses: Poses) -> Float[np.ndarray, "dof dof"]:
    """Of a change: a limb goes readily where it or its twin goes elsewhere in the clip, and else as such joints do."""
    rotvecs = continuous(poses.rotvecs)
    seen = np.concatenate([rotvecs, body.mirrored(rotvecs)]) * ~carries_limbs(body)[:, None]
    seen[:, 0] = 0
    limb = body.limb.repeat(3)
    shown = np.cov(seen.reshape(len(seen), -1), rowvar=False) * (limb[:, None] == limb)
    usual = np.square([*(_spread(body, bone) for bone in range(len(body.parents))), SHIFT])
    return block_diag(shown, np.zeros((3, 3))) + np.diag(usual.ravel())


def hinges(body: Body) -> tuple[Float[np.ndarray, "bone"], Float[np.ndarray, "bone"]]:
    """The way that each knee and elbow bends about x, or nil, and how far it is bent in the neutral pose."""
    along = unit(body.tips - body.joints)
    bend = np.arctan2(np.cross(along[body.parents], along)[:, 0], (along[body.parents] * along).sum(1))
    ways = np.array([BENDS.get(part_of(role), 0) for role in body.roles], float)
    ways = ways if body.is_humanoid else np.abs(ways) * np.sign(bend) * (np.abs(bend) > 0.15)
    return ways, np.maximum(ways * bend, 0)


def carries_limbs(body: Body) -> Bool[np.ndarray, "bone"]:
    """The root, and the trunk as far as limbs hang from it. Ears and horns are part of the head."""
    head = body.bone("head")
    limbs = (body.limb != TRUNK) & (True if head is None else ~body.below[head])
    return ((body.limb == TRUNK) & (body.below & limbs).any(1)) | (body.parents < 0)


def _spread(body: Body, bone: int) -> tuple[float, float, float]:
    part, limb = part_of(body.roles[bone]), body.limb[bone]
    if part == "collar" or carries_limbs(body)[bone]:
        return STIFF
    if body.is_humanoid and part in BENDS:
        return HINGE
    if limb not in body.legs:
        return FREE
    reach = unit(body.soles[body.sole_limb == limb].mean(0) - body.joints[body.limb_roots[limb]])
    return HANGING if abs(reach[0]) < 0.45 else FREE
