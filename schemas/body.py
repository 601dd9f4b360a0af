"""A character reduced to what a video can show of it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from jaxtyping import Bool, Float, Int
from scipy.spatial import KDTree

from ..kinematics.rotations import MIRROR_ROTVEC, exp
from ..kinematics.skeleton import descendants, pose_bones
from ..kinematics.skinning import skin
from .roles import LONG_BONES

TRUNK = 0
"""The limb number of every bone on the plane of symmetry."""
STOOP = np.radians(50)
"""How far a humanoid's trunk may lean from the line of its legs. An animal's lies across them."""
LONG_END = 0.06
"""Body sizes."""


def stands_upright(points: Float[np.ndarray, "point xyz"]) -> bool:
    return bool(np.ptp(points[:, 1]) > 1.6 * np.ptp(points[:, 2]))


@dataclass(frozen=True)
class Surface:
    """Points spread evenly over the visible skin."""

    points: Float[np.ndarray, "point xyz"]
    normals: Float[np.ndarray, "point xyz"]
    colours: Float[np.ndarray, "point rgb"]
    bones: Int[np.ndarray, "point influence"]
    """The strongest first."""
    weights: Float[np.ndarray, "point influence"]
    spacing: float


@dataclass(frozen=True)
class Poses:
    """A movement of a body, in body axes."""

    rotvecs: Float[np.ndarray, "frame bone xyz"]
    """Each bone's turn away from the neutral pose, relative to its parent; the root's is its whole orientation."""
    root: Float[np.ndarray, "frame xyz"]
    """Where the root's joint is."""

    def on(self, body: "Body") -> "Poses":
        """Of a body with more or fewer bones at the end of its list."""
        rotvecs = self.rotvecs[:, : len(body.parents)]
        return Poses(np.pad(rotvecs, ((0, 0), (0, len(body.parents) - rotvecs.shape[1]), (0, 0))), self.root)


@dataclass(frozen=True)
class Body:
    """The bones that carry skin, linked as their skins are, parents first, in a symmetric neutral pose.

    Body axes: x to the character's left, y up, z forward; the floor is y = 0 and the longest side is about 1.
    """

    names: tuple[str, ...]
    parents: Int[np.ndarray, "bone"]
    joints: Float[np.ndarray, "bone xyz"]
    """The root's is the middle of the skin, so that turning it does not move the body."""
    tips: Float[np.ndarray, "bone xyz"]
    mirror: Int[np.ndarray, "bone"]
    limb: Int[np.ndarray, "bone"]
    """TRUNK, or a number from 1 for each branch that leaves the plane of symmetry."""
    surface: Surface
    soles: Float[np.ndarray, "sole xyz"]
    """Vertices on the outline of each foot; none for a character without legs."""
    sole_bones: Int[np.ndarray, "sole influence"]
    sole_weights: Float[np.ndarray, "sole influence"]
    roles: tuple[str, ...] = ()
    """For each bone, one of ROLES or "". Several may be spine, neck, tail or finger."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "roles", self.roles or ("",) * len(self.parents))

    def bone(self, role: str) -> int | None:
        """The first with that role."""
        return self.roles.index(role) if role in self.roles else None

    @cached_property
    def is_humanoid(self) -> bool:
        """Whether it has a person's long bones, and stands on two legs with its head over them, unlike a bird."""
        if len(self.legs) != 2 or not LONG_BONES.keys() <= set(self.roles):
            return False
        _, up, ahead = (
            self.joints[self.bone("head") or self.roles.index("left_upper_arm")]
            - self.joints[self.roles.index("left_thigh")]
        )
        return bool(abs(ahead) < np.tan(STOOP) * up)

    @cached_property
    def skin_shares(self) -> Float[np.ndarray, "bone"]:
        surface = self.surface
        return np.bincount(surface.bones.ravel(), surface.weights.ravel(), len(self.parents)) / len(surface.points)

    @cached_property
    def below(self) -> Bool[np.ndarray, "bone bone"]:
        return descendants(self.parents)

    @cached_property
    def limb_roots(self) -> Int[np.ndarray, "limb"]:
        return np.unique(self.limb, return_index=True)[1]

    @cached_property
    def limb_names(self) -> tuple[str, ...]:
        return ("trunk", *(self.names[bone] for bone in self.limb_roots[1:]))

    @cached_property
    def point_limb(self) -> Int[np.ndarray, "point"]:
        return self.limb[self.surface.bones[:, 0]]

    @cached_property
    def sole_limb(self) -> Int[np.ndarray, "sole"]:
        return self.limb[self.sole_bones[:, 0]]

    @cached_property
    def legs(self) -> Int[np.ndarray, "leg"]:
        """The limbs that stand on the floor."""
        return np.unique(self.sole_limb)

    @cached_property
    def is_upright(self) -> bool:
        return self.is_humanoid or stands_upright(self.surface.points)

    def way(self, start: int, end: int) -> list[int]:
        """The bones from one to another, up the tree and down again."""
        up, down = (np.flatnonzero(self.below[:, bone]).tolist() for bone in (start, end))
        shared = len(set(up) & set(down))
        return up[shared - 1 :][::-1] + down[shared:]

    def mirrored(self, rotvecs: Float[np.ndarray, "*frame bone 3"]) -> Float[np.ndarray, "*frame bone 3"]:
        return rotvecs[..., self.mirror, :] * MIRROR_ROTVEC

    def reshaped(self, joints: Float[np.ndarray, "bone 3"], points: Float[np.ndarray, "point 3"]) -> "Body":
        """With other joints and surface points; the soles go with the skin around them."""
        near = KDTree(self.surface.points).query(self.soles, 3)[1]
        soles = self.soles + (points - self.surface.points)[near].mean(1)
        tips = self.tips + joints - self.joints
        return replace(self, joints=joints, tips=tips, surface=replace(self.surface, points=points), soles=soles)

    def with_tips(self) -> "Body":
        """With a last bone, of no skin, at the tip of each long one that ends a chain, so that a hint can move it."""
        along, count = self.tips - self.joints, len(self.parents)
        is_long = np.linalg.norm(along, axis=1) > LONG_END
        ends = np.setdiff1d(
            np.flatnonzero(is_long & is_long[self.mirror]), np.r_[self.parents, self.mirror[self.parents[1:]]]
        )
        return replace(
            self,
            names=(*self.names, *(f"{self.names[bone]} tip" for bone in ends)),
            parents=np.r_[self.parents, ends],
            joints=np.vstack([self.joints, self.tips[ends]]),
            tips=np.vstack([self.tips, (self.tips + along)[ends]]),
            mirror=np.r_[self.mirror, count + np.searchsorted(ends, self.mirror[ends])],
            limb=np.r_[self.limb, self.limb[ends]],
            roles=self.roles + ("",) * len(ends),
        )

    def thinned(self, count: int) -> "Body":
        """With only the first surface points, which are evenly spread by themselves."""
        kept = {
            name: getattr(self.surface, name)[:count] for name in ("points", "normals", "colours", "bones", "weights")
        }
        spacing = self.surface.spacing * np.sqrt(max(len(self.surface.points) / count, 1))
        return replace(self, surface=Surface(**kept, spacing=spacing))

    def matrices(self, poses: Poses) -> Float[np.ndarray, "frame bone 4 4"]:
        matrices = pose_bones(self.parents, self.joints, exp(poses.rotvecs))
        matrices[..., :3, 3] += (poses.root - self.joints[0])[:, None]
        return matrices

    def joint_points(self, poses: Poses) -> Float[np.ndarray, "frame bone 3"]:
        matrices = self.matrices(poses)
        return (matrices[..., :3, :3] @ self.joints[..., None])[..., 0] + matrices[..., :3, 3]

    def points(self, poses: Poses) -> Float[np.ndarray, "frame point 3"]:
        return skin(self.surface.points, self.surface.bones, self.surface.weights, self.matrices(poses))

    def sole_points(self, poses: Poses) -> Float[np.ndarray, "frame sole 3"]:
        return skin(self.soles, self.sole_bones, self.sole_weights, self.matrices(poses))
