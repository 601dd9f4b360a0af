"""Sums the terms: in one frame, where the sum is compiled, and over a stretch of frames."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from jaxtyping import Float, Shaped

from ...schemas.frames import stretches
from .body.parts import Part, whole
from .body.posing import Posed, draw_front, new_posed, one_of, place
from .compiling import compiled, compiled_inline, compiled_part
from .problem import Attempt, Problem
from .solver.equations import FAR, NEAREST, ROW, Backdrop, Equations, Frame, add_rows
from .terms import NAMES, TERMS
from .terms.term import NO_SYSTEM, Stretch, System
from .threads import in_runs, stop_if_abandoned
from .travel import Travel

WINDOW_FRAMES = 240
"""So many are posed at once."""
ROWS_A_VIEW = 4096
"""Room for residuals, besides one for each point."""
RANKS = np.array([term.rank for term in TERMS])
IS_MISFIT = np.array([term.in_frame is not None for term in TERMS])
Costs = Float[np.ndarray, "frame term"]


def _each(functions: Sequence[Any]) -> Callable[[np.ndarray, tuple, Frame], None]:
    """One compiled function that calls those of the terms that have one and a weight. numba cannot loop over them."""
    *earlier, function = functions
    index = len(earlier)
    before = _each(earlier) if earlier else compiled_inline(lambda weights, data, frame: None)
    if function is None:
        return before

    @compiled_inline
    def so_far(weights: np.ndarray, data: tuple, frame: Frame) -> None:
        before(weights, data, frame)
        frame.equations.costs[index] = function(weights[index], data[index], frame) if weights[index] > 0 else 0.0
        frame.equations.row_ends[index] = frame.equations.used[0]

    return so_far


_in_frame = _each([term.in_frame for term in TERMS])
_on_front = _each([term.on_front for term in TERMS])


@compiled_part
def linearise(weights: np.ndarray, data: tuple, frame: Frame) -> None:
    """Poses the part, and fills in the frame's costs and equations. The rows are not yet in H and g."""
    equations = frame.equations
    equations.used[0] = 0
    equations.costs.fill(0.0)
    equations.H.fill(0.0)
    equations.g.fill(0.0)
    place(frame.model, frame.shots, frame.number, frame.part.points, frame.posed)
    _in_frame(weights, data, frame)


@compiled_part
def judge_front(weights: np.ndarray, data: tuple, frame: Frame) -> None:
    """After `linearise`: draws the part over the backdrop, and fills in the costs that depend on that."""
    for sample in range(len(frame.posed.front)):
        frame.posed.front[sample] = frame.backdrop.front[sample]
        frame.posed.depth[sample] = frame.backdrop.depth[sample]
    draw_front(frame.model, frame.shots, frame.samples, frame.number, frame.part.points, frame.posed)
    _on_front(weights, data, frame)


@dataclass(frozen=True)
class Objective:
    problem: Problem
    weights: Float[np.ndarray, "term"]
    data: tuple

    @classmethod
    def of(cls, problem: Problem, pulling: bool = False) -> "Objective":
        """With `pulling`, as the solver takes it: each weight times the term's pull."""
        shares = [problem.pulls.get(term.name, term.pull) if pulling else 1 for term in TERMS]
        weights = np.array([problem.setting(name) for name in NAMES]) * shares
        return cls(problem, weights, tuple(term.data(problem) for term in TERMS))

    def new_frame(self, part: Part | None = None) -> Frame:
        """Room to work in, with no backdrop; by default for the whole body."""
        model, shots, samples = self.problem.model, self.problem.shots, self.problem.setup.samples
        part = part or whole(model)
        free, views, places = len(part.dofs), shots.at.shape[1], samples.places.shape[1]
        nearest = np.full((views, shots.pieces.shape[1]), np.array((FAR, FAR), NEAREST))
        equations = Equations(
            rows=np.empty(views * (len(model.points) + ROWS_A_VIEW) + 2 * self.problem.features.matches.shape[1], ROW),
            used=np.zeros(1, int),
            H=np.zeros((free, free)),
            g=np.zeros(free),
            costs=np.zeros(len(TERMS)),
            row_ends=np.zeros(len(TERMS), int),
            nearest=nearest.copy(),
        )
        backdrop = Backdrop(nearest, np.full(places, -1), np.full(places, FAR))
        return Frame(0, model, shots, samples, part, backdrop, new_posed(model, shots, samples), equations)

    def evaluate(self, room: Frame, number: int, pose: Float[np.ndarray, "dof"]) -> Frame:
        """The frame of that number, which shares its arrays with `room`."""
        stop_if_abandoned()
        room.posed.pose[:] = pose
        posed, costs = Posed(*(values[None] for values in room.posed)), room.equations.costs[None]
        _evaluate(self.weights, self.data, room, np.array([number]), np.array([0]), posed, costs, NO_SYSTEM)
        return room._replace(number=number)

    def frames(self, poses: Float[np.ndarray, "frame dof"]) -> Iterator[Frame]:
        """Each is good until the next is taken."""
        room = self.new_frame()
        return (self.evaluate(room, number, pose) for number, pose in enumerate(poses))

    def pose(self, travel: Travel, frames: slice, system: System | None = None) -> tuple[Stretch, Costs]:
        """With the costs of the terms within a frame, whose equations go into the system if there is one."""
        problem, numbers = self.problem, np.array(range(len(travel.poses))[frames])
        posed = new_posed(problem.model, problem.shots, problem.setup.samples, len(numbers))
        posed.pose[:] = travel.poses[frames]
        costs, system = np.zeros((len(numbers), len(TERMS))), system or NO_SYSTEM
        in_runs(
            lambda run: _evaluate(self.weights, self.data, self.new_frame(), numbers, run, posed, costs, system),
            range(len(numbers)),
        )
        return Stretch(problem, frames, posed, travel), costs

    def costs(self, travel: Travel, frames: slice, system: System | None = None) -> Costs:
        """Of all terms in those frames."""
        stretch, costs = self.pose(travel, frames, system)
        for index, (term, weight) in enumerate(zip(TERMS, self.weights, strict=True)):
            if term.over_time and weight:
                costs[:, index] += term.over_time(weight, stretch, system)
        return costs


@compiled
def _evaluate(
    weights: np.ndarray,
    data: tuple,
    room: Frame,
    numbers: np.ndarray,
    run: np.ndarray,
    posed: Posed,
    costs: Costs,
    system: System,
) -> None:
    """For a run of the frames of those numbers."""
    H, g = system.H, system.g
    _, model, shots, samples, part, backdrop, _, own = room
    for i in run:
        into = (H[i], g[i]) if len(H) else (own.H, own.g)
        equations = Equations(own.rows, own.used, into[0], into[1], costs[i], own.row_ends, own.nearest)
        frame = Frame(int(numbers[i]), model, shots, samples, part, backdrop, one_of(posed, i), equations)
        linearise(weights, data, frame)
        judge_front(weights, data, frame)
        if len(H):
            add_rows(model, own.rows[: own.used[0]], frame.posed, part.dofs, H[i], g[i])


def take_in_rows(frame: Frame) -> None:
    """Completes the frame's H and g."""
    equations = frame.equations
    add_rows(frame.model, rows_of(frame), frame.posed, frame.part.dofs, equations.H, equations.g)


def rows_of(frame: Frame, *names: str) -> Shaped[np.ndarray, "row"]:
    """The residuals of these terms, or of all."""
    rows, ends = frame.equations.rows, np.maximum.accumulate(np.r_[0, frame.equations.row_ends]) if names else ()
    if not names:
        return rows[: frame.equations.used[0]]
    return np.concatenate([rows[ends[NAMES.index(name)] : ends[NAMES.index(name) + 1]] for name in names])


def term_costs(attempt: Attempt, windows: Sequence[slice] = ()) -> Costs:
    """Of every frame. A term that learns from its stretch, as the colours do, learns from each window by itself."""
    count = len(attempt.poses)
    objective = Objective.of(attempt.problem)
    travel = attempt.problem.setup.travel(attempt.poses)

    def within(window: slice) -> Costs:
        # What ties a frame to its neighbours needs them.
        start, stop = max(window.start - 1, 0), min(window.stop + 1, count)
        return objective.costs(travel, slice(start, stop))[window.start - start : window.stop - start]

    return np.concatenate([*map(within, windows or stretches(count, WINDOW_FRAMES))])
