"""The body's outline in the other views."""

import numpy as np

from . import compiled
from .data import Looks, Model, Placed, Rows, Sights, Weights
from .outline import outline_cost, outside_cost
from .posing import project


@compiled
def sight_cost(
    model: Model,
    sights: Sights,
    looks: Looks,
    shot: int,
    weights: Weights,
    placed: Placed,
    which: np.ndarray,
    rivals: np.ndarray,
    found: np.ndarray,
    rows: Rows,
) -> float:
    """As for the main camera, times the shot's weight. The rows' gradients are turned back into that camera's axes."""
    T, first, aside, values = sights.T_view_camera[shot], rows.used[0], placed.aside, rows.values
    for k in which:
        for i in range(3):
            aside.points[k, i], aside.normals[k, i] = T[i, 3], 0.0
            for j in range(3):
                aside.points[k, i] += T[i, j] * placed.seen.points[k, j]
                aside.normals[k, i] += T[i, j] * placed.seen.normals[k, j]
    project(aside, sights.outlines.lens[shot], which)
    cost = outside_cost(model, sights.outlines, shot, weights, aside, which, rows)
    cost += outline_cost(model, sights.outlines, looks, shot, weights, aside, which, rivals, found, rows)
    for row in range(first, rows.used[0]):
        x, y, z = values[row, 0], values[row, 1], values[row, 2]
        for j in range(3):
            values[row, j] = x * T[0, j] + y * T[1, j] + z * T[2, j]
        values[row, 4] *= sights.weights[shot]
    return sights.weights[shot] * cost
