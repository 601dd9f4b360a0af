"""Each piece of the mask's outline has a point on it that faces the same way."""

from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from ..body.model import SHOWN
from ..compiling import compiled_part
from ..problem import Problem
from ..solver.equations import Frame, add_row, close_rows
from .term import SHAPE_RANK, Term

CELL_PIXELS = 8
"""Of the grid in which the nearest point is looked up."""
FACING_AWAY = 0.07
"""The distance, in the shot's unit, that a point is set back by for facing against the piece."""


class Data(NamedTuple):
    tolerance: float
    strangeness: float
    usual: Float[np.ndarray, "point feature"]
    least: Float[np.ndarray, "point"]
    patches: Float[np.ndarray, "patch feature"]
    least_on_patch: Float[np.ndarray, "patch"]


def _data(problem: Problem) -> Data:
    features = problem.features
    settings = problem.setting("tolerance"), problem.setting("strangeness")
    return Data(*settings, features.usual, features.least, features.patches, features.least_on_patch)


@compiled_part
def _cell(position: float, cells: int) -> int:
    return int(min(max(0.0, position / CELL_PIXELS), cells - 1))


@compiled_part
def _sorted_into_cells(pixels: np.ndarray, which: np.ndarray, count: int, cells: int) -> tuple[np.ndarray, np.ndarray]:
    starts = np.zeros(cells * cells + 2, np.uint32)
    cell_of = np.full(len(which), -1)
    order = np.empty(len(which), np.uint32)
    for i in range(len(which)):
        if which[i] < count:
            cell_of[i] = cells * _cell(pixels[which[i], 1], cells) + _cell(pixels[which[i], 0], cells)
            starts[cell_of[i] + 2] += 1
    for cell in range(2, len(starts)):
        starts[cell] += starts[cell - 1]
    for i in range(len(which)):
        if cell_of[i] >= 0:
            order[starts[cell_of[i] + 1]] = which[i]
            starts[cell_of[i] + 1] += 1
    return starts, order


@compiled_part
def _cost(weight: float, data: Data, frame: Frame) -> float:
    """sum length * log(1 + d^2 / tolerance^2) over the pieces, in every view.

    A piece's point is the nearest, to a spot just outside it, that faces the same way; the backdrop's may be nearer.
    """
    shots, rows, count = frame.shots, frame.equations.rows, frame.model.surface_count
    usual, patches = data.usual, data.patches
    cells = (shots.outside.shape[1] + CELL_PIXELS - 1) // CELL_PIXELS
    cost = 0.0
    for view, shot in enumerate(shots.at[frame.number]):
        if shot < 0 or shots.lenses[shot]["weight"] == 0:
            continue
        lens, pieces = shots.lenses[shot], shots.pieces[shot]
        points, pixels, normals = frame.posed.points[view], frame.posed.pixels[view], frame.posed.normals[view]
        rivals, found = frame.backdrop.nearest[view], frame.equations.nearest[view]
        starts, order = _sorted_into_cells(pixels, frame.part.points, count, cells)
        square = (data.tolerance * lens["unit"]) ** 2
        spacing = lens["unit"] / np.sqrt(SHOWN * count)
        setback = (FACING_AWAY * lens["unit"]) ** 2
        focal = float(lens["focal"])
        used = frame.equations.used[0]
        for index in range(len(pieces)):
            piece = pieces[index]
            nx, ny = piece["normal_x"], piece["normal_y"]
            u, v = piece["x"] + piece["clearance"] * nx, piece["y"] + piece["clearance"] * ny
            each = weight * lens["weight"] * piece["length"]
            best, nearest = rivals[index]["square"], -1
            reach = 0.75 * CELL_PIXELS
            while each > 0 and rivals[index]["cost"] > 0.1 * each:
                left, right = _cell(u - reach, cells), _cell(u + reach, cells)
                for row in range(_cell(v - reach, cells), _cell(v + reach, cells) + 1):
                    for i in range(starts[row * cells + left], starts[row * cells + right + 1]):
                        k = order[i]
                        against = max(-nx * normals[k, 0] - ny * normals[k, 1], 0.0)
                        apart = (pixels[k, 0] - u) ** 2 + (pixels[k, 1] - v) ** 2 + setback * against
                        if apart < best:
                            best, nearest = apart, k
                if best <= reach * reach or reach > CELL_PIXELS * cells:
                    break
                reach = min(np.sqrt(best) + 0.01, 2.5 * reach)
            found[index]["square"] = best
            found[index]["cost"] = rivals[index]["cost"] if each > 0 else 0.0
            if nearest >= 0:
                dx, dy = pixels[nearest, 0] - piece["x"], pixels[nearest, 1] - piece["y"]
                # The outermost point lies a little inside the true outline, and up to half a spacing along it.
                across = nx * dx + ny * dy + 0.15 * spacing
                along = nx * dy - ny * dx
                along = np.sign(along) * max(abs(along) - 0.7 * spacing, 0.0)
                strange = 0.0
                if piece["patch"] >= 0:
                    alike = np.float32(0)
                    for channel in range(usual.shape[1]):
                        alike += patches[piece["patch"], channel] * usual[nearest, channel]
                    # A spare leg gains little by covering what looks like a tail, or a rucksack.
                    least = max(data.least_on_patch[piece["patch"]], data.least[nearest])
                    strange = data.strangeness * lens["unit"] * max(least - alike, 0.0)
                error = across * across + along * along + strange * strange
                found[index]["cost"] = each * np.log(1 + error / square)
                used = add_row(rows, used, points, focal, nearest, nx, ny, across, each / (square + error))
                if along != 0:
                    used = add_row(rows, used, points, focal, nearest, -ny, nx, along, each / (square + error))
            cost += found[index]["cost"]
        close_rows(frame.equations, used, view, shots.T_view_camera[shot])
    return cost


OUTLINE = Term("outline", _data, in_frame=_cost, rank=SHAPE_RANK)
