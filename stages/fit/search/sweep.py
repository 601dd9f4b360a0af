"""Chooses one part's path through time among many candidate poses, by dynamic programming.

No gradient leads from legs that bounce off each other to legs that cross, so each frame is fitted from several
starts: the present pose, the best poses of the frame before carried along the flow, random ones, and the best of
these with left and right exchanged. Flow, acceleration and the gait's symmetry then tell which follows which.
Each path also remembers the colours that its points have had, so a limb that was hidden is known again.
"""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Bool, Float

from ....schemas.body import TRUNK, Body
from ..kernels.appearance import flow_cost, flow_targets
from ..kernels.colours import MEMORY, colour_cost, remember, seen_colours
from ..kernels.frame import Backdrop, Problem, fit_frame, room_for_rows, set_backdrop
from ..kernels.posing import new_placed, place
from .coat import fitted_coat
from .course import Course
from .gait import HELD_UP, STRIDE, favouritism, leg_pair
from .model import bone_dofs, part_of, rotvecs, whole
from .trajectory import RATE

CARRIED, SURVIVORS, STEPS = 3, 5, 4
DISTINCT = 0.05
"""Candidates count as different where some point lies this far apart."""
INERTIA = 0.35
"""Acceleration counts for less than in the trajectory's own cost, since candidates are not smoothed yet."""
NO_TARGETS = np.zeros((0, 5))


@dataclass
class Candidate:
    pose: np.ndarray
    cost: float
    """Of the best path that ends here."""
    points: np.ndarray
    pixels: np.ndarray
    onward: np.ndarray
    """Where the flow takes its visible points."""
    velocity: np.ndarray
    ahead: float
    colours: np.ndarray
    coat: np.ndarray
    """As that path has seen it."""
    lead: float = 0.0
    """How far one leg has lately been ahead of the other along that path, in leg lengths."""
    trail: tuple = ()
    """The part's pose in the frame before and that candidate's own trail; all that the path needs to keep."""


class Sweep:
    def __init__(
        self,
        problem: Problem,
        body: Body,
        bones: Bool[np.ndarray, "bone"],
        backwards: bool,
        gait: float,
        with_trunk: bool,
    ) -> None:
        model, prior = problem.model, problem.prior
        self.problem, self.body, self.bones, self.way = problem, body, bones, int(backwards)
        self.part, self.placed, self.rows = part_of(model, bones), new_placed(model), room_for_rows(problem)
        self.all_points = np.ones_like(self.part.moving)
        limbs = np.unique(body.limb[bones])
        self.sides = [bone_dofs(bones & (body.limb == limb)) for limb in limbs]
        self.spreads = [np.linalg.cholesky(np.linalg.inv(prior.precision[np.ix_(side, side)])) for side in self.sides]
        self.travelling, self.coat = np.zeros(len(problem.evidence.outlines.lens)), np.zeros((0, 4), np.float32)
        self.gait, self.legs, self.favour = gait, leg_pair(body, model, bones, self.part.points[::8]), 0.0
        if with_trunk:
            self.part = whole(model, bone_dofs(bones | (body.limb == TRUNK)))

    def exchanged(self, pose: np.ndarray) -> np.ndarray:
        pose = pose.copy()
        rotvecs(pose)[self.bones] = self.body.mirrored(rotvecs(pose))[self.bones]
        return pose

    def step(self, frame: int, pose: np.ndarray, earlier: list[Candidate], lapse: float, strides: float) -> "Step":
        backdrop = set_backdrop(self.problem, frame, pose, self.part, self.placed, self.rows)
        return Step(self, frame, backdrop, earlier, lapse, strides)

    def _favouritism(self, poses: np.ndarray, frames: np.ndarray) -> float:
        trials = []
        for frame in frames:
            step, pose = self.step(frame, poses[frame], [], 1, 0), poses[frame]
            present, other = step.fit(pose.copy(), STEPS), step.fit(self.exchanged(pose), STEPS)
            trials.append((other.cost - present.cost, other.ahead - present.ahead))
        return favouritism(*np.transpose(trials))

    def _ahead(self, frame: int, pose: np.ndarray) -> float:
        place(self.problem.model, self.problem.evidence, frame, pose, self.legs.points, self.placed)
        return self.legs.apart(self.placed)[0]

    def run(
        self, poses: Float[np.ndarray, "frame dof"], course: Course, restarts: int, rng: np.random.Generator
    ) -> np.ndarray:
        """The part's numbers in each frame."""
        survivors: list[Candidate] = []
        self.travelling, self.coat = course.travelling(poses), fitted_coat(self.problem, poses)
        # The part's own colours are learnt afresh, or a wrong guess would confirm itself.
        self.coat[:, 3] = self.coat[:, 3].clip(0, MEMORY) * ~self.bones[self.problem.model.bones[:, 0]]
        self.legs = self.legs.striding(np.array([self._ahead(frame, pose) for frame, pose in enumerate(poses)]))
        speed = np.pad(np.abs(course.velocity(poses)[:, 1]), (1, 0), "edge") * self.travelling
        strides, seconds = speed / RATE / (STRIDE * self.legs.length), course.seconds
        if self.gait and self.legs.shares.any() and strides.sum() > 0.5:
            self.favour = self._favouritism(poses, np.flatnonzero(strides > strides.mean() / 2)[::2])
        for frame in range(len(poses))[:: 1 - 2 * self.way]:
            lapse = max(abs(seconds[frame] - seconds[frame - 1 + 2 * self.way]) * RATE, 0.2) if survivors else 1.0
            step = self.step(frame, poses[frame], survivors, lapse, min(lapse * strides[frame], 0.1))
            survivors = _distinct(step.candidates(poses[frame], restarts if survivors else 4 * restarts, rng))
            for survivor in survivors:
                survivor.coat = remember(survivor.colours, survivor.coat)
        # A lead at the end would have gone on costing.
        best = min(survivors, key=lambda last: last.cost + 0.5 * self.gait * last.lead**2)
        path, trail = [best.pose[self.part.dofs]], best.trail
        while trail:
            pose, trail = trail
            path.append(pose)
        return np.array(path if self.way else path[::-1])


@dataclass(frozen=True)
class Step:
    """One frame of a sweep."""

    sweep: Sweep
    frame: int
    backdrop: Backdrop
    earlier: list[Candidate]
    lapse: float
    strides: float
    """The share of a stride that the body has travelled since the frame before."""

    def candidates(self, present: np.ndarray, restarts: int, rng: np.random.Generator) -> list[Candidate]:
        sweep, found = self.sweep, [self.fit(present.copy(), 1)]
        for last in self.earlier[:CARRIED]:
            pose = present.copy()
            pose[sweep.part.dofs] = last.pose[sweep.part.dofs] + 0.7 * self.lapse * last.velocity
            found.append(self.fit(pose, STEPS, last.onward[sweep.part.moving[last.onward[:, 0].astype(int)]]))
        for _ in range(restarts):
            pose, chosen = min(found, key=_cost).pose.copy(), rng.integers(len(sweep.sides) + 1)
            for index, (side, spread) in enumerate(zip(sweep.sides, sweep.spreads, strict=True)):
                if chosen in (index, len(sweep.sides)):
                    pose[side] = sweep.problem.prior.mean[side] + 0.6 * spread @ rng.normal(size=len(side))
            found.append(self.fit(pose, STEPS + 1))
        for candidate in (found[0], min(found, key=_cost)) if len(sweep.sides) > 1 else ():
            found.append(self.fit(sweep.exchanged(candidate.pose), STEPS))
        return found

    def fit(self, pose: np.ndarray, steps: int, targets: np.ndarray = NO_TARGETS) -> Candidate:
        """Fits one start, and hangs it on the earlier candidate that leads to it most cheaply."""
        sweep, problem, placed, dofs = self.sweep, self.sweep.problem, self.sweep.placed, self.sweep.part.dofs
        hold = problem.prior.velocity * (0.1 if len(targets) else 0.0)
        cost, front = fit_frame(
            problem, self.frame, pose, sweep.part, self.backdrop, targets, hold, steps, placed, sweep.rows
        )
        onward, back = (
            flow_targets(problem.evidence, self.frame, way, placed.seen.pixels, front, sweep.all_points)
            for way in (sweep.way, 1 - sweep.way)
        )
        (ahead, raised), points = sweep.legs.apart(placed), placed.seen.points[sweep.legs.points]
        cost += sweep.gait * HELD_UP * sweep.travelling[self.frame] * raised**2 - sweep.favour * ahead
        pixels = placed.seen.pixels.copy()
        colours = seen_colours(problem.evidence, self.frame, pixels, front)
        alone = cost + problem.weights.colours * colour_cost(colours, sweep.coat)
        found = Candidate(pose, alone, points, pixels, onward, np.zeros(len(dofs)), ahead, colours, sweep.coat)
        for last in self.earlier:
            velocity = (pose[dofs] - last.pose[dofs]) / self.lapse
            lead = last.lead + (ahead - last.lead) * self.strides
            total = cost + last.cost + sweep.gait * self.strides * lead**2 + velocity**2 @ problem.prior.velocity[dofs]
            total += INERTIA * ((velocity - last.velocity) / self.lapse) ** 2 @ problem.prior.acceleration[dofs]
            total += problem.weights.flow * (flow_cost(last.onward, found.pixels) + flow_cost(back, last.pixels))
            total += problem.weights.colours * colour_cost(colours, last.coat)
            if not found.trail or total < found.cost:
                found.cost, found.velocity, found.lead = float(total), velocity, lead
                found.trail, found.coat = (last.pose[dofs], last.trail), last.coat
        return found


def _cost(candidate: Candidate) -> float:
    return candidate.cost


def _distinct(found: list[Candidate]) -> list[Candidate]:
    """The cheapest of each kind, cheapest first; and the present pose and the last exchange, whatever they cost."""
    kept: list[Candidate] = []
    for candidate in sorted(found, key=_cost):
        is_new = all(np.abs(candidate.points - other.points).max() > DISTINCT for other in kept)
        if (is_new and len(kept) < SURVIVORS) or candidate is found[0] or candidate is found[-1]:
            kept.append(candidate)
    return kept
