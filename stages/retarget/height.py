"""Keeps a humanoid as high above its floor as its source is: on its feet, its knees, its hands or its back."""

import numpy as np
from jaxtyping import Float

from ...kinematics.rotations import exp, log
from ...kinematics.skinning import skin
from ...motion.ground import leg_height
from ...motion.signals import between, place, ramp
from ...schemas.body import Body, Poses
from ...schemas.roles import part_of

BEARING = ("thigh", "shin", "spine", "head", "upper_arm", "forearm", "hand")
"""The bones at whose joints a body may rest on the floor, beside its feet."""
FLESH = 0.11
"""How high those joints then are at most, in leg heights."""
POINTS = 600
"""How many points of the skin are kept out of the floor."""


def at_height(source: Body, poses: Poses, target: Body, copied: Poses, scale: float) -> Poses:
    """Raises or lowers `copied`, in which the soles count or, where the source is down on more, all the skin.

    So a long skirt or a long arm does not lift one who only walks.
    """
    soles, joints = _lowest(source, poses)
    lowest = np.minimum(soles, (joints - FLESH * leg_height(source)).clip(0))
    own_lowest, some = target.sole_points(copied)[..., 1].min(1), target.thinned(POINTS)
    is_body = np.array([role not in ("", "tail") for role in target.roles])[some.surface.bones[:, 0]]
    down = _down(source, soles, joints)
    if (low := down > 0).any():
        own_skin = some.points(Poses(copied.rotvecs[low], copied.root[low]))[:, is_body, 1].min(1)
        own_lowest[low] += down[low] * (own_skin - own_lowest[low]).clip(max=0)
    return Poses(copied.rotvecs, copied.root + np.outer(scale * lowest - own_lowest, [0, 1, 0]))


def planted_while_standing(source: Body, poses: Poses, free: Poses, planted: Poses) -> Poses:
    """Planting the foot of one who kneels would push the other knee through the floor."""
    down = _down(source, *_lowest(source, poses))[:, None]
    rotvecs, low = planted.rotvecs.copy(), down[:, 0] > 0
    if low.any():
        rotvecs[low] = log(between(exp(rotvecs[low]), exp(free.rotvecs[low]), down[low]))
    return Poses(rotvecs, planted.root + down * (free.root - planted.root) * [0, 1, 0])


def lowest_part(body: Body, poses: Poses) -> Float[np.ndarray, "frame"]:
    """The height of the soles or of a joint that may bear the body."""
    return np.minimum(*_lowest(body, poses))


def _down(body: Body, soles: np.ndarray, joints: np.ndarray) -> Float[np.ndarray, "frame"]:
    """From 0 where only the feet are low, to 1 where another part is as low."""
    return 1 - ramp((joints - soles) / leg_height(body), FLESH, 2 * FLESH)


def _lowest(body: Body, poses: Poses) -> tuple[Float[np.ndarray, "frame"], Float[np.ndarray, "frame"]]:
    """The heights of the lowest sole and of the lowest joint that may bear the body."""
    bearing = [bone for bone, role in enumerate(body.roles) if part_of(role) in BEARING]
    matrices = body.matrices(poses)
    soles = skin(body.soles, body.sole_bones, body.sole_weights, matrices)
    return soles[..., 1].min(1), place(matrices[:, bearing], body.joints[bearing])[..., 1].min(1)
