"""Visible points move as the optical flow does. This tells the near limb from the far one."""

from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Shaped

from ..body.model import Model
from ..body.posing import Posed, one_of
from ..compiling import compiled, compiled_brief, compiled_part
from ..observations.samples import BACKWARDS, FORWARDS
from ..solver.equations import ROW, add_products, add_row, twist_rows
from ..threads import in_runs
from .term import NO_SYSTEM, Candidate, PathCost, Stretch, System, Term

UNCOVERED = 0.6
"""The share of the worst cost that a sample pays when no point covers it."""
TARGET = np.dtype([("point", int), *((name, float) for name in ("x", "y", "weight", "variance"))])
NO_TARGETS = np.zeros(0, TARGET)
MISS = np.dtype([(name, float) for name in ("x", "y", "weight")])


@compiled_brief
def flow_targets(flow: Shaped[np.ndarray, "sample"], pixels: np.ndarray, front: np.ndarray) -> np.ndarray:
    """Where the flow takes each visible point."""
    targets = np.empty(len(front), TARGET)
    count = 0
    for sample in range(len(front)):
        k, step = front[sample], flow[sample]
        if k >= 0 and step["weight"] > 0:
            target = targets[count]
            target["point"], target["weight"], target["variance"] = k, step["weight"], step["variance"]
            target["x"], target["y"] = pixels[k, 0] + step["x"], pixels[k, 1] + step["y"]
            count += 1
    return targets[:count]


@compiled_brief
def flow_cost(targets: np.ndarray, pixels: np.ndarray) -> float:
    """sum weight * (e / (e + variance) - UNCOVERED) for the squared miss e: bounded, as flow is often plain wrong."""
    cost = 0.0
    for target in targets:
        error = (pixels[target["point"], 0] - target["x"]) ** 2 + (pixels[target["point"], 1] - target["y"]) ** 2
        cost += target["weight"] * (error / (error + target["variance"]) - UNCOVERED)
    return cost


@compiled_part
def add_misses(misses: np.ndarray, targets: np.ndarray, pixels: np.ndarray, weight: float, sign: float) -> None:
    """Sums the weighted misses for each point, as many samples share one."""
    for target in targets:
        k = target["point"]
        dx, dy = pixels[k, 0] - target["x"], pixels[k, 1] - target["y"]
        # Heavier in the tail than the cost itself, so that a limb that is far off still comes.
        robust = 0.5 * weight * target["weight"] / (dx * dx + dy * dy + target["variance"])
        misses[k]["x"] += robust * sign * dx
        misses[k]["y"] += robust * sign * dy
        misses[k]["weight"] += robust


@compiled_part
def flow_rows(rows: np.ndarray, used: int, misses: np.ndarray, points: np.ndarray, focal: float, sign: float) -> int:
    """The misses as residuals of `points`: those that arrive (`sign` 1) or those that set out (-1)."""
    for k, miss in enumerate(misses):
        if miss["weight"] > 0:
            used = add_row(rows, used, points, focal, k, sign, 0.0, miss["x"] / miss["weight"], miss["weight"])
            used = add_row(rows, used, points, focal, k, 0.0, sign, miss["y"] / miss["weight"], miss["weight"])
    return used


@compiled_part
def _link(
    model: Model,
    weight: float,
    first: Posed,
    second: Posed,
    forward: np.ndarray,
    backward: np.ndarray,
    lenses: np.ndarray,
    H: np.ndarray,
    g: np.ndarray,
    coupling: np.ndarray,
) -> None:
    """Adds to both frames' H and g, and to the block at the second frame's rows and the first's columns."""
    misses = np.zeros(model.surface_count, MISS)
    add_misses(misses, forward, second.pixels[0], weight, 1.0)
    add_misses(misses, backward, first.pixels[0], weight, -1.0)
    early, late = np.empty(2 * len(misses), ROW), np.empty(2 * len(misses), ROW)
    flow_rows(early, 0, misses, first.points[0], lenses[0]["focal"], -1.0)
    used = flow_rows(late, 0, misses, second.points[0], lenses[1]["focal"], 1.0)
    a, b = twist_rows(early[:used], first.points[0]), twist_rows(late[:used], second.points[0])
    dofs = np.arange(len(coupling))
    add_products(model, early, a, first.twists, a, first.twists, dofs, H[0], g[0])
    add_products(model, early, b, second.twists, b, second.twists, dofs, H[1], g[1])
    add_products(model, early, b, second.twists, a, first.twists, dofs, coupling, np.zeros(len(dofs)))


@compiled
def _links(
    model: Model,
    weight: float,
    run: np.ndarray,
    posed: Posed,
    flow: np.ndarray,
    lenses: np.ndarray,
    costs: np.ndarray,
    system: System,
) -> None:
    """Of each frame of the run with the one before it."""
    for i in run:
        first, second, both = one_of(posed, i - 1), one_of(posed, i), slice(i - 1, i + 1)
        forward = flow_targets(flow[i - 1, FORWARDS], first.pixels[0], first.front)
        backward = flow_targets(flow[i, BACKWARDS], second.pixels[0], second.front)
        costs[i] = weight * (flow_cost(forward, second.pixels[0]) + flow_cost(backward, first.pixels[0]))
        if len(system.H):
            H, g = system.H[both], system.g[both]
            _link(model, weight, first, second, forward, backward, lenses[both], H, g, system.next[i - 1])


def _cost(weight: float, stretch: Stretch, system: System | None) -> Float[np.ndarray, "frame"]:
    problem, costs = stretch.problem, np.zeros(len(stretch.poses))
    seen = stretch.posed, problem.setup.samples.flow[stretch.frames], problem.shots.lenses[stretch.frames]
    for start in (1, 2):  # Neighbouring links add to the same frame.
        in_runs(
            lambda run: _links(problem.model, weight, run, *seen, costs, system or NO_SYSTEM),
            range(start, len(costs), 2),
        )
    return costs


class Flowing(NamedTuple):
    pixels: Float[np.ndarray, "point 2"]
    onward: Shaped[np.ndarray, "target"]
    back: Shaped[np.ndarray, "target"]


class _AlongPath(PathCost):
    def observe(self, candidate: Candidate) -> Flowing:
        flow, way = self.sweep.problem.setup.samples.flow[candidate.frame], self.sweep.way
        onward, back = (flow_targets(flow[one], candidate.pixels, candidate.front) for one in (way, 1 - way))
        return Flowing(candidate.pixels, onward, back)

    def cost(self, memory: Flowing | None, observed: Flowing, lapse: float) -> float:
        if memory is None:
            return 0.0
        return self.weight * (flow_cost(memory.onward, observed.pixels) + flow_cost(observed.back, memory.pixels))


FLOW = Term("flow", over_time=_cost, along_path=_AlongPath)
