"""Chooses one part's path through time among many candidate poses, by a beam search.

No gradient leads from legs that bounce off each other to legs that cross, so each frame is fitted from several
starts: the present pose, the best poses of the frame before carried along the flow, random ones, and the best of
these with left and right exchanged. The terms that span frames then tell which follows which.
"""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from jaxtyping import Bool, Float, Int

from ....schemas.body import TRUNK, Body
from ..body.pairs import are_legs
from ..body.parts import Part, part_of, searched_parts, whole
from ..body.pose import BONES, bone_dofs, rotvecs
from ..body.posing import Posed
from ..compiling import compiled_brief
from ..objective import IS_MISFIT, Objective
from ..observations.samples import BACKWARDS, FORWARDS
from ..problem import Attempt
from ..solver.equations import Frame
from ..solver.frame import fit_frame, with_backdrop
from ..solver.trajectory import solve
from ..terms import TERMS
from ..terms.flow import NO_TARGETS, flow_targets
from ..terms.smoothness import lapses
from ..terms.term import Candidate, Sweeping
from ..threads import pool, side_by_side
from ..travel import Travel

CARRIED = 3
SURVIVORS = 5
STEPS = 4
DISTINCT = 0.05
"""Candidates count as different where some point lies this many body sizes apart."""
MOMENTUM = 0.7
CARRY_HOLD = 0.1
"""The share of the velocity's weight with which a carried pose is held."""
RANDOM_SPREAD = 0.6
"""Of the posture's own."""
HOPELESS = 10.0
"""A random start is given up if its first steps leave it costing this much more than the present pose."""
LEAD = 6
"""Frames by which the sweep of a pair of legs is ahead of the next pair's."""
POSED_FRAMES = 48
"""Of a longer clip, the terms are shown only so many before the sweep."""


def swept(
    attempt: Attempt,
    backwards: bool,
    restarts: int,
    rng: np.random.Generator,
    parts_of: Callable[[Body], list[Bool[np.ndarray, "bone"]]] = searched_parts,
    with_trunk: bool = False,
) -> Attempt:
    """Sweeps each of those parts, by itself or `with_trunk`."""
    problem, poses = attempt.problem, attempt.poses.copy()
    setup = problem.setup
    objective, travel = Objective.of(problem), setup.travel(poses)
    parts = parts_of(setup.body) if setup.settings.sweeps else []

    def begin(bones: np.ndarray, own: np.random.Generator) -> Sweep:
        with_it = whole(problem.model, bone_dofs(bones | (setup.body.limb == TRUNK)))
        part = with_it if with_trunk else part_of(problem.model, bones)
        return Sweep(objective, travel, bones, part, backwards, restarts, own)

    sweeps = side_by_side(lambda each: begin(*each), zip(parts, rng.spawn(len(parts)), strict=True))
    # Two pairs of legs that were swept at once could each leave a foot's outline to the other, so one follows behind.
    waits = np.array([with_trunk or are_legs(setup.body, bones) for bones in parts], bool)
    frames = range(len(poses))[:: -1 if backwards else 1]
    _advance_in_file(sweeps, (np.cumsum(waits) - 1) * waits, frames)
    for sweep in sweeps:
        poses[np.ix_(np.array(frames), sweep.part.dofs)] = sweep.best(len(frames))
    return solve(Attempt(problem, poses), 2)


def _advance_in_file(sweeps: list["Sweep"], places: Int[np.ndarray, "sweep"], frames: range) -> None:
    """Side by side, LEAD frames at a time. Each takes over what those in the places before it have found so far."""
    runs = [frames[first : first + LEAD] for first in range(0, len(frames), LEAD)]
    found: dict[tuple[int, int], Future[np.ndarray]] = {}

    def advance(run: int, own: int) -> np.ndarray:
        if run:
            found[run - 1, own].result()
        for other in np.flatnonzero(places < places[own]).tolist():
            sweeps[own].poses[np.ix_(np.array(runs[run]), sweeps[other].part.dofs)] = found[run, other].result()
        return sweeps[own].run(runs[run])

    with pool() as queue:
        for job in sorted(product(range(len(runs)), range(len(sweeps))), key=lambda job: job[0] + places[job[1]]):
            found[job] = queue(advance, *job)
        for future in found.values():
            future.result()


@dataclass
class Path:
    last: Candidate
    cost: float
    observed: list[Any]
    memories: list[Any]
    """One for each term: of the path before `last`, until it has survived that frame."""
    velocity: Float[np.ndarray, "free"]
    trail: tuple = ()
    """The part's pose in the frame before, and that frame's own trail."""


class Sweep:
    def __init__(
        self,
        objective: Objective,
        travel: Travel,
        bones: Bool[np.ndarray, "bone"],
        part: Part,
        backwards: bool,
        restarts: int = 0,
        rng: np.random.Generator | None = None,
    ) -> None:
        """The `part` is fitted. Random starts and exchanges are of its `bones`."""
        problem = objective.problem
        self.objective, self.problem, self.bones = objective, problem, bones
        self.body = body = problem.setup.body
        self.poses = travel.poses.copy()
        self.way = BACKWARDS if backwards else FORWARDS
        self.part, self.restarts, self.rng = part, restarts, rng or np.random.default_rng(0)
        self.paths: list[Path] = []
        self.lapses = lapses(problem.setup.seconds).tolist()
        self.room = objective.new_frame(self.part)
        self.sides = [bone_dofs(bones & (body.limb == limb)) for limb in np.unique(body.limb[bones])]
        precision = problem.setting("posture") * problem.prior.precision
        self.spreads = [np.linalg.cholesky(np.linalg.inv(precision[np.ix_(s - BONES, s - BONES)])) for s in self.sides]

        present, _ = objective.pose(travel, slice(0, len(self.poses), 1 + (len(self.poses) - 1) // POSED_FRAMES))
        told = Sweeping(problem, bones, self.part, self.way, present, self._try_exchange)
        weighted = zip(TERMS, objective.weights, strict=True)
        terms = [term.along_path(float(weight), told) for term, weight in weighted if term.along_path and weight]
        self.terms = [term for term in terms if not term.is_idle]

    def run(self, frames: range) -> Float[np.ndarray, "frame free"]:
        """Through the frames that come next in its direction. Gives the part's best poses in them so far."""
        for number in frames:
            lapse = self.lapses[min(number, self.paths[0].last.frame)] if self.paths else 1.0
            self.paths = self.extend(self.paths, number, lapse)
            for path in self.paths:
                parts = zip(self.terms, path.memories, path.observed, strict=True)
                path.memories = [term.remember(memory, observed, lapse) for term, memory, observed in parts]
        return self.best(len(frames))

    def best(self, count: int) -> Float[np.ndarray, "frame free"]:
        """The part's poses in so many of the last frames, in the sweep's order."""
        poses = np.zeros((count, len(self.part.dofs)))
        path = min(self.paths, key=self._final_cost)
        trail = path.last.pose[self.part.dofs], path.trail
        for pose in poses[::-1]:
            pose[:], trail = trail
        return poses

    def _final_cost(self, path: Path) -> float:
        return path.cost + sum(term.final_cost(memory) for term, memory in zip(self.terms, path.memories, strict=True))

    def extend(self, paths: list[Path], number: int, lapse: float) -> list[Path]:
        present, dofs, rng = self.poses[number], self.part.dofs, self.rng
        frame = with_backdrop(self.objective, self.room, number, present)
        found: list[Path] = []

        def try_from(pose: np.ndarray, steps: int, targets: np.ndarray = NO_TARGETS) -> None:
            found.append(self.joined(paths, self.fit(frame, pose, steps, targets), lapse))

        try_from(present, 1)
        # The costs of what is in front are known only at the end of a fit.
        usual = frame.equations.costs[IS_MISFIT].sum()
        for path in paths[:CARRIED]:
            last, pose = path.last, present.copy()
            pose[dofs] = last.pose[dofs] + MOMENTUM * lapse * path.velocity
            targets = flow_targets(frame.samples.flow[last.frame, self.way], last.pixels, last.front)
            try_from(pose, STEPS, targets[self.part.moving[targets["point"]]])
        for _ in range(self.restarts * (1 if paths else 4)):
            pose = min(found, key=_cost).last.pose.copy()
            chosen = rng.integers(len(self.sides) + 1)
            for index, (side, spread) in enumerate(zip(self.sides, self.spreads, strict=True)):
                if chosen in (index, len(self.sides)):
                    pose[side] = self.problem.mean_pose[side] + RANDOM_SPREAD * spread @ rng.normal(size=len(side))
            if fit_frame(self.objective, frame, pose, STEPS + 1, 0 * pose, hopeless=usual + HOPELESS) < np.inf:
                found.append(self.joined(paths, _candidate(frame), lapse))
        for path in (found[0], min(found, key=_cost)) if len(self.sides) > 1 else ():
            try_from(self._exchanged(path.last.pose), STEPS)
        return _distinct(found)

    def fit(self, frame: Frame, pose: np.ndarray, steps: int, targets: np.ndarray = NO_TARGETS) -> Candidate:
        hold = self.problem.velocity_weights * (CARRY_HOLD if len(targets) else 0.0)
        fit_frame(self.objective, frame, pose, steps, hold, targets)
        return _candidate(frame)

    def joined(self, paths: list[Path], candidate: Candidate, lapse: float) -> Path:
        """The candidate on the end of the path that leads to it most cheaply."""
        observed = [term.observe(candidate) for term in self.terms]
        dofs = self.part.dofs

        def cost_after(memories: list[Any]) -> float:
            return sum([term.cost(a, b, lapse) for term, a, b in zip(self.terms, memories, observed, strict=True)])

        if not paths:
            nothing = [None] * len(self.terms)
            return Path(candidate, candidate.cost + cost_after(nothing), observed, nothing, np.zeros(len(dofs)))
        costs = [path.cost + cost_after(path.memories) for path in paths]
        best = paths[costs.index(min(costs))]
        before = best.last.pose[dofs]
        velocity = (candidate.pose[dofs] - before) / lapse
        return Path(candidate, candidate.cost + min(costs), observed, best.memories, velocity, (before, best.trail))

    def _exchanged(self, pose: np.ndarray) -> np.ndarray:
        pose = pose.copy()
        rotvecs(pose)[self.bones] = self.body.mirrored(rotvecs(pose))[self.bones]
        return pose

    def _try_exchange(self, number: int) -> tuple[Candidate, Candidate]:
        pose = self.poses[number]
        frame = with_backdrop(self.objective, self.room, number, pose)
        return self.fit(frame, pose, STEPS), self.fit(frame, self._exchanged(pose), STEPS)


def _candidate(frame: Frame) -> Candidate:
    return Candidate(frame.number, *_copies(frame.posed, frame.equations.costs))


@compiled_brief
def _copies(posed: Posed, costs: np.ndarray) -> tuple:
    turn = posed.matrices[0, :, :3].copy()
    return posed.pose.copy(), costs.sum(), posed.points[0].copy(), posed.pixels[0].copy(), posed.front.copy(), turn


@compiled_brief
def _differ(points: np.ndarray, others: np.ndarray) -> bool:
    for k in range(0, len(points), 8):
        for i in range(3):
            if abs(points[k, i] - others[k, i]) > DISTINCT:
                return True
    return False


def _cost(path: Path) -> float:
    return path.cost


def _distinct(found: list[Path]) -> list[Path]:
    """The cheapest of each kind, cheapest first; and the present pose and the last exchange, whatever they cost."""
    kept: list[Path] = []
    for path in sorted(found, key=_cost):
        is_new = all(_differ(path.last.points, other.last.points) for other in kept)
        if (is_new and len(kept) < SURVIVORS) or path is found[0] or path is found[-1]:
            kept.append(path)
    return kept
