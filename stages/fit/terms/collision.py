"""Limbs stay out of the trunk and of each other."""

import numpy as np

from ..compiling import compiled_part
from ..problem import Problem
from ..solver.equations import Frame, add_gradient, add_residual
from .term import SHAPE_RANK, Term

TOLERANCE = 0.02
"""Body sizes."""
AT_REST = 0.9


def _data(problem: Problem) -> tuple[np.ndarray, np.ndarray]:
    """Spheres that the build alone has brought together do not collide."""
    pairs, gaps = problem.setup.layout.sphere_pairs, problem.setup.layout.sphere_gaps
    at_rest = np.linalg.norm(np.diff(problem.model.points[pairs], axis=1)[:, 0], axis=1)
    return pairs, np.minimum(gaps, AT_REST * at_rest)


@compiled_part
def _cost(weight: float, data: tuple[np.ndarray, np.ndarray], frame: Frame) -> float:
    """sum log(1 + overlap^2 / tolerance^2) over the pairs of spheres."""
    pairs, gaps = data
    points, dofs = frame.posed.points[0], frame.part.dofs
    J, way = np.zeros(len(dofs)), np.empty(3)
    cost = 0.0
    for pair in range(len(gaps)):
        a, b = pairs[pair, 0], pairs[pair, 1]
        square = 1e-12
        for i in range(3):
            way[i] = points[a, i] - points[b, i]
            square += way[i] * way[i]
        if square < gaps[pair] ** 2:
            apart = np.sqrt(square)
            overlap = apart - gaps[pair]
            cost += weight * np.log(1 + (overlap / TOLERANCE) ** 2)
            add_gradient(frame.model, frame.posed, dofs, a, way, 1 / apart, J)
            add_gradient(frame.model, frame.posed, dofs, b, way, -1 / apart, J)
            add_residual(J, overlap, weight / (TOLERANCE**2 + overlap**2), frame.equations.H, frame.equations.g)
    return cost


COLLISION = Term("collision", _data, in_frame=_cost, rank=SHAPE_RANK)
