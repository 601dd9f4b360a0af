"""A humanoid's arms and legs: two long bones with a hinge between them."""

from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from ....kinematics.rotations import log, nearest_rotation, shortest_turn, unit
from ....schemas.body import Body
from ....schemas.roles import SIDES
from .person import bone_direction
from .prior import LEFT

STRAIGHT = 0.6
"""The sine of the bend under which it no longer tells which way the hinge lies."""
KINDS = (
    (("upper_arm", "forearm"), ("shoulder", "elbow", "wrist"), -1),
    (("thigh", "shin"), ("hip", "knee", "ankle"), 1),
)


class HingedLimb(NamedTuple):
    bones: list[int]
    rest: Float[np.ndarray, "2 xyz"]
    """Their directions."""
    landmarks: list[str]
    way: int
    """In which it bends about x."""

    def turns(self, wanted: Float[np.ndarray, "2 pose xyz"]) -> Float[np.ndarray, "pose 2 3"]:
        """Such that both bones point as wanted, in the axes of the bone that they hang from."""
        swing = shortest_turn(self.rest[0], wanted[0])
        hinge = self.way * np.cross(wanted[0], wanted[1]) + STRAIGHT * swing @ LEFT
        R_parent_upper = nearest_rotation(5 * wanted[0][..., None] * self.rest[0] + unit(hinge)[..., None] * LEFT)
        bend = shortest_turn(self.rest[1], (wanted[1][:, None] @ R_parent_upper)[:, 0])
        return log(np.stack([R_parent_upper, bend], axis=1))


def hinged_limbs(body: Body) -> list[HingedLimb]:
    limbs = []
    for parts, joints, way in KINDS if body.is_humanoid else ():
        for side in SIDES:
            roles = [f"{side}_{part}" for part in parts]
            rest = np.array([bone_direction(body, role) for role in roles])
            limbs.append(HingedLimb(list(map(body.roles.index, roles)), rest, [f"{side}_{one}" for one in joints], way))
    return limbs
