"""The subject's build: each bone's length, girth and bulge, and where each limb is set on, the same left and right."""

import numpy as np
from jaxtyping import Float

from ....kinematics.rotations import MIRROR_POINT, unit
from ....schemas.body import TRUNK, Body
from ..kernels.data import HEADING, Model
from ..kernels.frame import Problem, linearise, no_backdrop, room_for_rows
from ..kernels.posing import new_placed
from ..kernels.system import add_rows
from .model import pose_jacobian, whole

FRAMES, STIFFNESS = 12, 0.1
# Standard deviations: length, width, depth (as shares of the rig's), then bulge and a limb's shift (in body sizes).
SPREAD = np.array([0.15, 0.15, 0.25, 0.015, 0.015, 0.02, 0.02])
IS_LENGTH = np.array([1, 0, 0, 0, 1, 1, 1], bool)


class Build:
    """joints = the rig's + joint_basis @ amounts, and the same for points: linear, so it is solved with the poses."""

    def __init__(self, body: Body, model: Model, lengths: bool, offsets: bool) -> None:
        self.rig, self.model, along = body, model, unit(body.tips - body.joints)
        self.stiffness = STIFFNESS
        deep = unit(np.cross(along, [1, 0, 0]) + np.array([0, 1e-6, 0]))
        self.axes = np.stack([along, np.cross(deep, along), deep], axis=1)
        first, self.owner = np.unique(np.minimum(np.arange(len(along)), body.mirror), return_inverse=True)

        parents = np.maximum(body.parents, 0)
        shifts = self._stretch(parents, body.joints - body.joints[parents])
        for root in body.limb_roots[1:]:
            shifts[root, :, self.owner[root], 4:] = np.diag(MIRROR_POINT if body.tips[root, 0] < 0 else np.ones(3))
        self.all_joints = np.tensordot(body.below.T.astype(float), shifts, 1)
        points = self._skin_basis(model.points, model.bones, model.weights)

        # Neighbouring bones of one limb are built alike.
        apart = np.linalg.norm(np.abs(body.joints[first, None]) - np.abs(body.joints[first]), axis=-1)
        alike = 0.4 * np.eye(len(first)) + 0.6 * np.exp(-((apart / 0.2) ** 2)) * (
            body.limb[first, None] == body.limb[first]
        )
        self.used = (np.abs(points).max((0, 1)) > 1e-6) & np.where(IS_LENGTH, lengths, offsets)
        self.precision = np.linalg.inv(np.kron(alike, np.diag(SPREAD**2))[np.ix_(self.used.ravel(), self.used.ravel())])
        self.joint_basis, self.point_basis = self.all_joints[..., self.used], points[..., self.used]

    def _stretch(self, bone: np.ndarray, offset: np.ndarray) -> Float[np.ndarray, "point 3 owner kind"]:
        moved, axes = np.zeros((len(bone), 3, self.owner.max() + 1, len(SPREAD)), np.float32), self.axes[bone]
        moved[np.arange(len(bone)), :, self.owner[bone], :3] = (axes * (axes @ offset[..., None])).swapaxes(1, 2)
        return moved

    def _skin_basis(
        self, points: np.ndarray, bones: np.ndarray, weights: np.ndarray
    ) -> Float[np.ndarray, "point 3 owner kind"]:
        basis = np.zeros((len(points), *self.all_joints.shape[1:]), np.float32)
        for bone, weight in zip(bones.T, weights.T, strict=True):
            own = self.all_joints[bone] + self._stretch(bone, points - self.rig.joints[bone])
            own[np.arange(len(bone)), :, self.owner[bone], 3] += self.axes[bone, 2] * (
                self.rig.limb[bone, None] == TRUNK
            )
            basis += weight[:, None, None, None] * own
        return basis

    def cost(self, amounts: Float[np.ndarray, "amount"]) -> float:
        return self.stiffness * float(amounts @ self.precision @ amounts)

    def reshaped(self, amounts: Float[np.ndarray, "amount"]) -> Model:
        joints, points = self.joint_basis @ amounts, self.point_basis @ amounts.astype(np.float32)
        return self.model._replace(joints=self.model.joints + joints, points=self.model.points + points)

    def body(self, amounts: Float[np.ndarray, "amount"]) -> Body:
        surface = self.rig.surface
        moved = self._skin_basis(surface.points, surface.bones, surface.weights)[..., self.used] @ amounts
        return self.rig.reshaped(self.reshaped(amounts).joints, surface.points + moved)

    def improve(self, problem: Problem, poses: np.ndarray, amounts: np.ndarray) -> np.ndarray:
        """One Gauss-Newton step on some frames, each free to change its pose with the build (a Schur complement)."""
        model, dofs = problem.model, np.r_[:3, HEADING : poses.shape[1]]
        part, placed, rows = whole(model, dofs), new_placed(model), room_for_rows(problem)
        empty = no_backdrop(problem)
        frames = np.unique(np.linspace(0, len(poses) - 1, FRAMES).astype(int))
        total_H, total_g = (
            self.stiffness * len(frames) * self.precision,
            self.stiffness * len(frames) * self.precision @ amounts,
        )
        for frame in frames:
            H, g = np.diag(0.3 * problem.prior.velocity[dofs] + 2), np.zeros(len(dofs))
            linearise(problem, frame, poses[frame], part, empty, placed, rows, H, g)
            add_rows(model, rows, placed, dofs, H, g)
            point, values = rows.point[: rows.used[0]], rows.values[: rows.used[0]]
            bones, turns = model.bones[point], placed.matrices[..., :3]

            # A bone carries x to R_b (x - j_b) + its posed joint, which the bones above it have moved.
            own = turns @ self.joint_basis
            from_parent = turns[np.maximum(model.parents, 0)] @ self.joint_basis - own
            shift = np.tensordot(model.below.T.astype(float), from_parent, 1)
            moved = (turns[bones[:, 0]].swapaxes(1, 2) @ values[:, :3, None]).swapaxes(1, 2) @ self.point_basis[point]
            J = (moved + values[:, None, :3] @ shift[bones[:, 0]])[:, 0]
            weighted = J.T * values[:, 4]
            cross = weighted @ pose_jacobian(model, rows, placed, dofs)
            through_pose = np.linalg.solve(H, cross.T).T
            total_H += weighted @ J - through_pose @ cross.T
            total_g += weighted @ values[:, 3] - through_pose @ g
        return amounts - np.linalg.solve(total_H, total_g)
