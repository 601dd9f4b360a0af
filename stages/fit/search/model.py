"""A body as the kernels take it, and the parts of it that are searched one at a time."""

import numpy as np
from jaxtyping import Bool, Float, Int

from ....schemas.body import TRUNK, Body
from ..kernels.data import BONES, Model, Placed, Rows
from ..kernels.frame import Part
from ..kernels.system import twist_rows

SPHERES = 44
SMALLEST_PART = 0.012
"""Of the surface."""


def as_model(body: Body, count: int) -> Model:
    """The first `count` surface points are evenly spread by themselves."""
    surface = body.surface
    count = min(count, len(surface.points))
    centres, sphere_bones, pairs, gaps = _spheres(body)
    rigid = np.r_[sphere_bones, : len(body.joints)]
    bones = np.concatenate([surface.bones[:count, :2], body.sole_bones[:, :2], np.tile(rigid[:, None], 2)])
    weights = np.concatenate(
        [surface.weights[:count, :2], body.sole_weights[:, :2], np.tile([1.0, 0], (len(rigid), 1))]
    )
    weights[:, 1] *= weights[:, 1] > 0.08
    points = np.concatenate([surface.points[:count], body.soles, centres, body.joints])
    feet = [np.flatnonzero(body.sole_limb == leg)[[0, -1]] + [count, count + 1] for leg in body.legs]
    return Model(
        body.parents.astype(np.int64),
        body.below,
        np.ascontiguousarray(body.joints),
        points,
        np.pad(surface.normals[:count], ((0, len(points) - count), (0, 0))),
        np.ascontiguousarray(bones, np.int64),
        np.ascontiguousarray(weights / weights.sum(1, keepdims=True)),
        count,
        surface.spacing * np.sqrt(len(surface.points) / count),
        np.array(feet, np.int64).reshape(-1, 2),
        np.ascontiguousarray(pairs + count + len(body.soles), np.int64),
        gaps,
    )


def _spheres(body: Body) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Spheres along the bones that fit inside the skin, and the pairs, in different limbs, that start apart."""
    along = np.linspace(0.1, 0.9, 5)[:, None, None]
    centres = (body.joints + along * (body.tips - body.joints)).reshape(-1, 3)
    bones = np.tile(np.arange(len(body.joints)), len(along))
    apart = np.linalg.norm(centres[:, None] - body.surface.points, axis=-1)
    own = body.limb[bones, None] == body.point_limb
    radii = np.minimum(np.sort(np.where(own, apart, np.inf), axis=1)[:, 3], 0.15)
    between, kept = np.linalg.norm(centres[:, None] - centres, axis=-1), []
    for sphere in np.argsort(-radii):
        rivals = [other for other in kept if body.limb[bones[other]] == body.limb[bones[sphere]]]
        if (between[sphere, rivals] > np.maximum(radii[rivals], 0.05)).all() and radii[sphere] > 0.008:
            kept.append(sphere)
    kept = np.array(kept[:SPHERES], int)
    gaps, limb = 0.9 * (radii[kept, None] + radii[kept]), body.limb[bones[kept]]
    pairs = np.argwhere((limb[:, None] < limb) & (between[np.ix_(kept, kept)] > gaps))
    return centres[kept], bones[kept], pairs, gaps[pairs[:, 0], pairs[:, 1]]


def bone_dofs(bones: Bool[np.ndarray, "bone"]) -> Int[np.ndarray, "dof"]:
    return BONES + np.flatnonzero(np.repeat(bones, 3))


def rotvecs(poses: Float[np.ndarray, "*frame dof"]) -> Float[np.ndarray, "*frame bone 3"]:
    """A view, which may be written to."""
    return poses[..., BONES:].reshape(*poses.shape[:-1], -1, 3)


def pose_jacobian(
    model: Model, rows: Rows, placed: Placed, dofs: Int[np.ndarray, "free"]
) -> Float[np.ndarray, "row free"]:
    points, moves = rows.point[: rows.used[0]], model.below[np.maximum(dofs - BONES, 0) // 3].T
    shares = (moves[model.bones[points]] * model.weights[points, :, None]).sum(1)
    return twist_rows(rows, placed)[:, :6] @ placed.twists[dofs].T * shares


def whole(model: Model, dofs: Int[np.ndarray, "free"] | None = None) -> Part:
    dofs = np.arange(BONES + 3 * len(model.parents)) if dofs is None else dofs
    return Part(dofs.astype(np.int64), np.arange(len(model.points)), np.arange(0), np.ones(len(model.points), bool))


def part_of(model: Model, bones: Bool[np.ndarray, "bone"]) -> Part:
    moving = (bones[model.bones] * model.weights).sum(1) > 0
    return Part(bone_dofs(bones), np.flatnonzero(moving), np.flatnonzero(~moving), moving)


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
