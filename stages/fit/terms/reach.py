"""A humanoid's arms seldom go across the chest, or back unless they hang. In one camera that looks as the opposite."""

from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int

from ....kinematics.rotations import MIRROR_POINT
from ....schemas.roles import SIDES
from ..body.pose import BONES
from ..compiling import compiled_part
from ..problem import Problem
from ..solver.equations import Frame, add_gradient, add_residual
from .term import Term

TOLERANCE = 0.2
HAND_BOUNDS = np.array([[0, 0, -1, 0], [0, 1.5, -1, 0]])
ELBOW_BOUNDS = np.array([[-1, 0, 0, 0.25]] * 2)
"""Two planes, as products with (outwards, up, ahead, 1) from the shoulder, in shares of the arm up to that point."""


class Limits(NamedTuple):
    points: Int[np.ndarray, "limit"]
    chest: int
    planes: Float[np.ndarray, "limit 2 4"]
    """In the chest's axes. A point is too far by the less of its distances past them."""


def _data(problem: Problem) -> Limits:
    body, model = problem.setup.body, problem.model
    points, planes, chest = [], [], 0
    for side, mirror in zip(SIDES, (1, MIRROR_POINT), strict=True) if body.is_humanoid else ():
        shoulder, forearm = (body.roles.index(f"{side}_{part}") for part in ("upper_arm", "forearm"))
        chest = int(body.parents[body.limb_roots[body.limb[shoulder]]])
        apart = np.linalg.norm(body.surface.points[: model.surface_count] - body.tips[forearm], axis=1)
        hand = np.where(body.below[shoulder, model.bones[: len(apart), 0]], apart, np.inf).argmin()
        for point, bounds in ((hand, HAND_BOUNDS), (problem.setup.layout.joints[forearm], ELBOW_BOUNDS)):
            normals = bounds[:, :3] * mirror / np.linalg.norm(model.points[point] - model.joints[shoulder])
            points.append(point)
            planes.append(np.column_stack([normals, bounds[:, 3] - normals @ model.joints[shoulder]]))
    return Limits(np.array(points, np.int64), chest, np.array(planes).reshape(-1, 2, 4))


@compiled_part
def _cost(weight: float, limits: Limits, frame: Frame) -> float:
    """sum log(1 + d^2 / tolerance^2) over the hands and elbows that are d too far."""
    dofs, T = frame.part.dofs, frame.posed.matrices[limits.chest]
    cost = 0.0
    for limit, k in enumerate(limits.points):
        planes, at = limits.planes[limit], frame.posed.points[0, k]
        first, second = planes[0, 3], planes[1, 3]
        for j in range(3):
            along = T[0, j] * (at[0] - T[0, 3]) + T[1, j] * (at[1] - T[1, 3]) + T[2, j] * (at[2] - T[2, 3])
            first, second = first + planes[0, j] * along, second + planes[1, j] * along
        past, normal = min(first, second), planes[int(second < first)]
        if past > 0 and frame.part.moving[k]:
            J, way = np.zeros(len(dofs)), np.empty(3)
            for i in range(3):
                way[i] = T[i, 0] * normal[0] + T[i, 1] * normal[1] + T[i, 2] * normal[2]
            add_gradient(frame.model, frame.posed, dofs, k, way, 1.0, J)
            for p in range(len(dofs)):
                if dofs[p] < BONES + 3 * (limits.chest + 1):  # These move the chest along with the arm, or neither.
                    J[p] = 0
            cost += weight * np.log(1 + (past / TOLERANCE) ** 2)
            add_residual(J, past, weight / (TOLERANCE**2 + past**2), frame.equations.H, frame.equations.g)
    return cost


REACH = Term("reach", _data, in_frame=_cost)
