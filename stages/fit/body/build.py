"""The subject's build: each bone's length, girth and bulge, and where each limb is set on, the same left and right."""

import numpy as np
from jaxtyping import Float

from ....kinematics.rotations import MIRROR_POINT, unit
from ....schemas.body import TRUNK, Body
from .model import Model

# Standard deviations: length, width, depth (as shares of the rig's), then bulge and a limb's shift (in body sizes).
SPREAD = np.array([0.15, 0.15, 0.25, 0.015, 0.015, 0.02, 0.02])
IS_LENGTH = np.array([1, 0, 0, 0, 1, 1, 1], bool)


class Build:
    """joints = the rig's + joint_basis @ amounts, and the same for points: linear, so it is solved with the poses."""

    def __init__(self, body: Body, model: Model, lengths: bool, offsets: bool) -> None:
        self.rig, self.model = body, model
        along = unit(body.tips - body.joints)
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
        self.mean = np.zeros(len(self.precision))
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

    def reshaped(self, amounts: Float[np.ndarray, "amount"]) -> Model:
        joints, points = self.joint_basis @ amounts, self.point_basis @ amounts.astype(np.float32)
        return self.model._replace(joints=self.model.joints + joints, points=self.model.points + points)

    def body(self, amounts: Float[np.ndarray, "amount"]) -> Body:
        surface = self.rig.surface
        moved = self._skin_basis(surface.points, surface.bones, surface.weights)[..., self.used] @ amounts
        return self.rig.reshaped(self.reshaped(amounts).joints, surface.points + moved)
