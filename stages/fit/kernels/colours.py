"""A point of the skin keeps its colour through the clip, whatever that colour is.

A coat holds each point's mean colour, and the number of frames that it is the mean of.
"""

import numpy as np

from . import compiled
from .data import COLOUR_STEP, Evidence, Placed, Rows
from .system import add_row

USUAL = 0.3
"""What a point of a good fit pays, so that one gains nothing by hiding, or by showing for the first time."""
MEMORY = 8
"""Frames."""


@compiled
def seen_colours(evidence: Evidence, frame: int, pixels: np.ndarray, front: np.ndarray) -> np.ndarray:
    """For each point, the footage's colour on it, and the share of the subject that it covers; 0 if it is hidden."""
    picture, seen = evidence.colours[frame], np.zeros((len(pixels), 4), np.float32)
    zoom, last = len(picture) / len(evidence.sample_at[frame]), len(picture) - 1.001
    for sample in range(len(front)):
        k = front[sample]
        if k < 0:
            continue
        if seen[k, 3] == 0:
            u, v = min(max(0.0, zoom * pixels[k, 0] - 0.5), last), min(max(0.0, zoom * pixels[k, 1] - 0.5), last)
            column, row = int(u), int(v)
            p, q = u - column, v - row
            for c in range(3):
                top = (1 - p) * picture[row, column, c] + p * picture[row, column + 1, c]
                bottom = (1 - p) * picture[row + 1, column, c] + p * picture[row + 1, column + 1, c]
                seen[k, c] = COLOUR_STEP * ((1 - q) * top + q * bottom)
        seen[k, 3] += evidence.samples[frame, sample, 2]
    return seen


@compiled
def colour_cost(seen: np.ndarray, coat: np.ndarray) -> float:
    """sum share * n / (n + 1) * (e / (e + 1) - USUAL), for the squared difference e from a mean of n frames."""
    cost = 0.0
    for k in range(len(seen)):
        if seen[k, 3] > 0:
            error = (seen[k, 0] - coat[k, 0]) ** 2 + (seen[k, 1] - coat[k, 1]) ** 2 + (seen[k, 2] - coat[k, 2]) ** 2
            cost += seen[k, 3] * coat[k, 3] / (coat[k, 3] + 1) * (error / (error + 1) - USUAL)
    return cost


@compiled
def remember(seen: np.ndarray, coat: np.ndarray) -> np.ndarray:
    """The coat with one more frame in its running means."""
    coat = coat.copy()
    for k in range(len(seen)):
        if seen[k, 3] > 0:
            for c in range(3):
                coat[k, c] += (seen[k, c] - coat[k, c]) / (coat[k, 3] + 1)
            coat[k, 3] = min(coat[k, 3] + 1, MEMORY)
    return coat


@compiled
def colour_rows(
    evidence: Evidence, frame: int, placed: Placed, front: np.ndarray, coat: np.ndarray, weight: float, rows: Rows
) -> None:
    """One residual for each visible point: the length of its difference from the coat."""
    picture, pixels, focal = evidence.colours[frame], placed.seen.pixels, evidence.outlines.lens[frame, 0]
    zoom, last = len(picture) / len(evidence.sample_at[frame]), len(picture) - 2.0
    seen = seen_colours(evidence, frame, pixels, front)
    for k in range(len(seen)):
        if seen[k, 3] > 0 and coat[k, 3] > 1:
            column, row = int(min(max(1.0, zoom * pixels[k, 0]), last)), int(min(max(1.0, zoom * pixels[k, 1]), last))
            error, du, dv = 1e-6, 0.0, 0.0
            for c in range(3):
                miss = seen[k, c] - coat[k, c]
                error += miss * miss
                du += miss * (float(picture[row, column + 1, c]) - picture[row, column - 1, c])
                dv += miss * (float(picture[row + 1, column, c]) - picture[row - 1, column, c])
            length = np.sqrt(error)
            slope, robust = 0.5 * zoom * COLOUR_STEP / length, weight * seen[k, 3] / (1 + error)
            add_row(rows, placed.seen.points, focal, k, slope * du, slope * dv, length, robust)
