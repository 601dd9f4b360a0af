"""The two-way distance between the body's outline and the mask's."""

import numpy as np

from . import compiled
from .data import CELL, FINE_STEP, SHOWN, Looks, Model, Outlines, Rows, Seen, Weights
from .system import add_row

FAR = 1e9


@compiled
def outside_cost(
    model: Model, outlines: Outlines, shot: int, weights: Weights, seen: Seen, which: np.ndarray, rows: Rows
) -> float:
    """sum log(1 + d^2 / tolerance^2) over the points that lie d outside the mask, by area."""
    field, pixels, points, focal = outlines.outside[shot], seen.pixels, seen.points, outlines.lens[shot, 0]
    last, square, cost = len(field) - 1.001, (weights.tolerance * outlines.unit[shot]) ** 2, 0.0
    weight = weights.outside / (SHOWN * model.surface_count)
    for k in which:
        if k >= model.surface_count:
            break
        x, y = pixels[k, 0] - 0.5, pixels[k, 1] - 0.5
        u, v = min(max(0.0, x), last), min(max(0.0, y), last)
        column, row = int(u), int(v)
        if field[row, column] + field[row + 1, column + 1] <= 0:
            continue
        a, b = FINE_STEP * field[row, column], FINE_STEP * field[row, column + 1]
        c, d = FINE_STEP * field[row + 1, column], FINE_STEP * field[row + 1, column + 1]
        p, q = u - column, v - row
        top, bottom = a + p * (b - a), c + p * (d - c)
        du, dv = b - a + q * (d - c - b + a), bottom - top
        distance = top + q * dv + du * (x - u) + dv * (y - v)
        if distance > 0:
            cost += weight * np.log(1 + distance * distance / square)
            add_row(rows, points, focal, k, du, dv, distance, weight / (square + distance * distance))
    return cost


@compiled
def _sorted_into_cells(
    model: Model, pixels: np.ndarray, which: np.ndarray, cells: int
) -> tuple[np.ndarray, np.ndarray]:
    starts, cell_of, order = (
        np.zeros(cells * cells + 2, np.int64),
        np.full(len(which), -1),
        np.empty(len(which), np.int64),
    )
    for i in range(len(which)):
        if which[i] < model.surface_count:
            column = int(min(max(0.0, pixels[which[i], 0] / CELL), cells - 1))
            cell_of[i] = cells * int(min(max(0.0, pixels[which[i], 1] / CELL), cells - 1)) + column
            starts[cell_of[i] + 2] += 1
    for cell in range(2, len(starts)):
        starts[cell] += starts[cell - 1]
    for i in range(len(which)):
        if cell_of[i] >= 0:
            order[starts[cell_of[i] + 1]] = which[i]
            starts[cell_of[i] + 1] += 1
    return starts, order


@compiled
def outline_cost(
    model: Model,
    outlines: Outlines,
    looks: Looks,
    shot: int,
    weights: Weights,
    seen: Seen,
    which: np.ndarray,
    rivals: np.ndarray,
    found: np.ndarray,
    rows: Rows,
) -> float:
    """Pulls a point to each piece of the mask's outline: the nearest, to a spot just outside, that faces the same way.

    `rivals` holds, for each piece, the distance and cost of the best point that is not in `which`; `found` gets
    the same for the best of all.
    """
    outline, patches, unit = outlines.pieces[shot], outlines.patches[shot], outlines.unit[shot]
    points, pixels, normals, focal = seen.points, seen.pixels, seen.facing, outlines.lens[shot, 0]
    features, patch_features, likeliest, least = looks.usual, looks.patch_features, looks.likeliest, looks.least
    cells = (outlines.outside.shape[1] + CELL - 1) // CELL
    starts, order = _sorted_into_cells(model, pixels, which, cells)
    square, spacing = (weights.tolerance * unit) ** 2, unit / np.sqrt(SHOWN * model.surface_count)
    facing, cost = (0.07 * unit) ** 2, 0.0
    for piece in range(len(outline)):
        x, y, nx, ny = outline[piece, 0], outline[piece, 1], outline[piece, 2], outline[piece, 3]
        weight, best, nearest = weights.outline * outline[piece, 5], rivals[piece, 0], -1
        u, v, reach = x + outline[piece, 4] * nx, y + outline[piece, 4] * ny, 0.75 * CELL
        while weight > 0 and rivals[piece, 1] > 0.1 * weight:
            left, right = (
                int(min(max(0.0, (u - reach) / CELL), cells - 1)),
                int(min(max(0.0, (u + reach) / CELL), cells - 1)),
            )
            top, bottom = (
                int(min(max(0.0, (v - reach) / CELL), cells - 1)),
                int(min(max(0.0, (v + reach) / CELL), cells - 1)),
            )
            for row in range(top, bottom + 1):
                for i in range(starts[row * cells + left], starts[row * cells + right + 1]):
                    k = order[i]
                    against = max(-nx * normals[k, 0] - ny * normals[k, 1], 0.0)
                    apart = (pixels[k, 0] - u) ** 2 + (pixels[k, 1] - v) ** 2 + facing * against
                    if apart < best:
                        best, nearest = apart, k
            if best <= reach * reach or reach > CELL * cells:
                break
            reach = min(np.sqrt(best) + 0.01, 2.5 * reach)
        found[piece, 0], found[piece, 1] = best, rivals[piece, 1] if weight > 0 else 0.0
        if nearest >= 0:
            dx, dy = pixels[nearest, 0] - x, pixels[nearest, 1] - y
            # The outermost point lies a little inside the true outline, and up to half a spacing along it.
            across, along = nx * dx + ny * dy + 0.15 * spacing, nx * dy - ny * dx
            along = np.sign(along) * max(abs(along) - 0.7 * spacing, 0.0)
            patch, alike, strange = patches[piece], np.float32(0), 0.0
            if patch >= 0:
                for channel in range(features.shape[1]):
                    alike += patch_features[patch, channel] * features[nearest, channel]
                # A spare leg gains little by covering what looks like a tail, or a rucksack.
                strange = weights.strangeness * unit * max(max(likeliest[patch], least[nearest]) - alike, 0.0)
            error = across * across + along * along + strange * strange
            found[piece, 1] = weight * np.log(1 + error / square)
            add_row(rows, points, focal, nearest, nx, ny, across, weight / (square + error))
            if along != 0:
                add_row(rows, points, focal, nearest, -ny, nx, along, weight / (square + error))
        cost += found[piece, 1]
    return cost
