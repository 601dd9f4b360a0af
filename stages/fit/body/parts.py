"""The parts of a body that are searched one at a time, as the compiled code takes them."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Int

from ....schemas.body import TRUNK, Body
from .model import Model
from .pose import BONES, bone_dofs

SMALLEST_PART = 0.012
"""Of the surface."""


class Part(NamedTuple):
    """Some numbers of the pose, and the points that they move."""

    dofs: Int[np.ndarray, "free"]
    points: Int[np.ndarray, "moved"]
    moving: Bool[np.ndarray, "point"]

    def rest_of_body(self) -> "Part":
        return Part(self.dofs[:0], _numbers(~self.moving), ~self.moving)


def whole(model: Model, dofs: Int[np.ndarray, "free"] | None = None) -> Part:
    dofs = np.arange(BONES + 3 * len(model.parents)) if dofs is None else dofs
    moving = np.ones(len(model.points), bool)
    return Part(dofs.astype(np.int64), _numbers(moving), moving)


def part_of(model: Model, bones: Bool[np.ndarray, "bone"]) -> Part:
    moving = (bones[model.bones] * model.weights).sum(1) > 0
    return Part(bone_dofs(bones), _numbers(moving), moving)


def _numbers(chosen: Bool[np.ndarray, "point"]) -> Int[np.ndarray, "chosen"]:
    """Without a sign, or compiled code would test each for counting from the end."""
    return np.flatnonzero(chosen).astype(np.uint32)


def searched_parts(body: Body) -> list[Bool[np.ndarray, "bone"]]:
    """Each pair of limbs, and each long end of the trunk, such as a tail; the largest first."""
    bones = np.arange(len(body.parents))
    parts = [
        body.below[root] | body.below[body.mirror[root]] for root in body.limb_roots[1:] if body.mirror[root] > root
    ]
    bare = ~(body.below & (body.limb != TRUNK)).any(1) & (bones > 0)
    for root in np.flatnonzero(bare & ~bare[body.parents]):
        if np.linalg.norm(body.tips[body.below[root]] - body.joints[root], axis=1).max() > 0.25:
            parts.append(body.below[root])
    shares = [part[body.surface.bones[:, 0]].mean() for part in parts]
    return [parts[index] for index in np.argsort(shares)[::-1] if shares[index] > SMALLEST_PART]


def arm_pairs(body: Body) -> list[Bool[np.ndarray, "bone"]]:
    """The searched pairs that do not stand on the floor: arms, wings and large fins."""
    return [part for part in searched_parts(body) if not np.isin(body.limb[part], [TRUNK, *body.legs]).any()]


def neighbours(body: Body) -> list[Bool[np.ndarray, "bone"]]:
    """Each two legs that stand next to each other on one side, of a body with over four."""
    feet = {leg: body.soles[body.sole_limb == leg].mean(0) for leg in body.legs if len(body.legs) > 4}
    left = sorted((leg for leg in feet if feet[leg][0] > 0), key=lambda leg: feet[leg][2])
    return [np.isin(limbs, two) for two in pairwise(left) for limbs in (body.limb, body.limb[body.mirror])]


def hangs(body: Body, limb: int) -> bool:
    """Whether it is a leg that hangs. Sprawled legs lift high, and never cross their twins."""
    if limb not in body.legs:
        return False
    x, y, z = body.soles[body.sole_limb == limb].mean(0) - body.joints[body.limb_roots[limb]]
    return bool(np.hypot(x, z) < -y)
