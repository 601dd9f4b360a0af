"""A point of the skin keeps its colour through the clip, whatever that colour is."""

from functools import partial
from typing import Any

import numpy as np
from jaxtyping import Float, Int, Shaped

from ..body.posing import Posed
from ..compiling import compiled, compiled_brief
from ..observations.colours import COLOUR_STEP
from ..problem import Problem
from ..solver.equations import ROW, add_row, add_rows
from .term import Candidate, PathCost, Stretch, Sweeping, System, Term

USUAL = 0.3
"""What a point of a good fit pays, so that one gains nothing by hiding, or by showing for the first time."""
MEMORY_FRAMES = 8
LAB, WEIGHT = slice(3), 3
"""A table of colours has these columns. The weight of a colour that is seen is the share of the subject that its point
covers, 0 if it is hidden; that of a mean colour is the number of frames that it is the mean of."""
Colours = Float[np.ndarray, "point 4"]


@compiled_brief
def _seen(picture: np.ndarray, places: Shaped[np.ndarray, "sample"], pixels: np.ndarray, front: np.ndarray) -> Colours:
    seen = np.zeros((len(pixels), 4), np.float32)
    last = len(picture) - 1.001
    for sample in range(len(front)):
        k = front[sample]
        if k < 0:
            continue
        if seen[k, WEIGHT] == 0:
            u, v = min(max(0.0, pixels[k, 0] / 2 - 0.5), last), min(max(0.0, pixels[k, 1] / 2 - 0.5), last)
            column, row = int(u), int(v)
            p, q = u - column, v - row
            for c in range(3):
                top = (1 - p) * picture[row, column, c] + p * picture[row, column + 1, c]
                bottom = (1 - p) * picture[row + 1, column, c] + p * picture[row + 1, column + 1, c]
                seen[k, c] = COLOUR_STEP * ((1 - q) * top + q * bottom)
        seen[k, WEIGHT] += places[sample]["area"]
    return seen


def seen_colours(problem: Problem, frame: int, pixels: np.ndarray, front: Int[np.ndarray, "sample"]) -> Colours:
    return _seen(problem.setup.colours[frame], problem.setup.samples.places[frame], pixels, front)


@compiled_brief
def colour_cost(seen: Colours, means: Colours) -> float:
    """sum share * n / (n + 1) * (e / (e + 1) - USUAL), for the squared difference e from a mean of n frames."""
    cost = 0.0
    for k in range(len(seen)):
        if seen[k, WEIGHT] > 0:
            error = (seen[k, 0] - means[k, 0]) ** 2 + (seen[k, 1] - means[k, 1]) ** 2 + (seen[k, 2] - means[k, 2]) ** 2
            cost += seen[k, WEIGHT] * means[k, WEIGHT] / (means[k, WEIGHT] + 1) * (error / (error + 1) - USUAL)
    return cost


@compiled_brief
def running_means(seen: Colours, means: Colours) -> Colours:
    """With one more frame."""
    means = means.copy()
    for k in range(len(seen)):
        if seen[k, WEIGHT] > 0:
            for c in range(3):
                means[k, c] += (seen[k, c] - means[k, c]) / (means[k, WEIGHT] + 1)
            means[k, WEIGHT] = min(means[k, WEIGHT] + 1, MEMORY_FRAMES)
    return means


@compiled
def _robust_means(seen: Float[np.ndarray, "frame point 4"]) -> Colours:
    means = np.zeros(seen.shape[1:], np.float32)
    for k in range(len(means)):
        for robust in (0.0, 1.0, 1.0):
            lightness = a = b = total = frames = 0.0
            for frame in range(len(seen)):
                if seen[frame, k, WEIGHT] > 0:
                    error = 0.0
                    for c in range(3):
                        error += (seen[frame, k, c] - means[k, c]) ** 2
                    share = 1 / (1 + robust * error)
                    lightness += share * seen[frame, k, 0]
                    a += share * seen[frame, k, 1]
                    b += share * seen[frame, k, 2]
                    total += share
                    frames += 1
            total += 1e-6
            means[k, 0], means[k, 1], means[k, 2], means[k, WEIGHT] = lightness / total, a / total, b / total, frames
    return means


@compiled
def _rows(
    weight: float,
    picture: np.ndarray,
    focal: float,
    points: np.ndarray,
    pixels: np.ndarray,
    seen: Colours,
    means: Colours,
) -> np.ndarray:
    """One residual for each visible point: the length of its difference from its mean."""
    rows = np.empty(len(seen), ROW)
    last = len(picture) - 2.0
    used = 0
    for k in range(len(seen)):
        if seen[k, WEIGHT] > 0 and means[k, WEIGHT] > 1:
            column, row = int(min(max(1.0, pixels[k, 0] / 2), last)), int(min(max(1.0, pixels[k, 1] / 2), last))
            error, du, dv = 1e-6, 0.0, 0.0
            for c in range(3):
                miss = seen[k, c] - means[k, c]
                error += miss * miss
                du += miss * (float(picture[row, column + 1, c]) - picture[row, column - 1, c])
                dv += miss * (float(picture[row + 1, column, c]) - picture[row - 1, column, c])
            length = np.sqrt(error)
            slope = COLOUR_STEP / 4 / length
            robust = weight * seen[k, WEIGHT] / (1 + error)
            used = add_row(rows, used, points, focal, k, slope * du, slope * dv, length, robust)
    return rows[:used]


def _seen_in(stretch: Stretch) -> Float[np.ndarray, "frame point 4"]:
    frames, posed = range(len(stretch.travel.poses))[stretch.frames], stretch.posed
    return np.array([*map(partial(seen_colours, stretch.problem), frames, posed.pixels[:, 0], posed.front)])


def _cost(weight: float, stretch: Stretch, system: System | None) -> Float[np.ndarray, "frame"]:
    """Against each point's mean over the stretch."""
    problem, seen = stretch.problem, _seen_in(stretch)
    means = _robust_means(seen)
    if system:
        pictures, lenses = problem.setup.colours[stretch.frames], problem.shots.lenses[stretch.frames]
        for i, posed in enumerate(map(Posed, *stretch.posed)):
            rows = _rows(weight, pictures[i], lenses[i]["focal"], posed.points[0], posed.pixels[0], seen[i], means)
            add_rows(problem.model, rows, posed, np.arange(len(posed.pose)), system.H[i], system.g[i])
    return weight * np.array([colour_cost(one, means) for one in seen])


class _AlongPath(PathCost):
    """Each path remembers the colours that its points have had, so a limb that was hidden is known again."""

    def __init__(self, weight: float, sweep: Sweeping) -> None:
        super().__init__(weight, sweep)
        self.known = _robust_means(_seen_in(sweep.present))
        # The part's own colours are learnt afresh, or a wrong guess would confirm itself.
        others = ~sweep.bones[sweep.problem.model.bones[:, 0]]
        self.known[:, WEIGHT] = self.known[:, WEIGHT].clip(0, MEMORY_FRAMES) * others

    def observe(self, candidate: Candidate) -> Colours:
        return seen_colours(self.sweep.problem, candidate.frame, candidate.pixels, candidate.front)

    def cost(self, memory: Any, observed: Colours, lapse: float) -> float:
        return self.weight * colour_cost(observed, self.known if memory is None else memory)

    def remember(self, memory: Any, observed: Colours, lapse: float) -> Colours:
        return running_means(observed, self.known if memory is None else memory)


# Colours hold a fit to what it has, right or wrong, so they pull only where the schedule says.
COLOURS = Term("colours", over_time=_cost, along_path=_AlongPath, pull=0)
