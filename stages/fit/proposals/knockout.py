"""A knockout between first guesses of the camera: each is worked on until it is clearly behind."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from ....schemas.progress import track
from ..body.pose import HEADING, camera_direction
from ..objective import IS_MISFIT, RANKS, term_costs
from ..problem import Attempt, Problem
from ..solver.build import polish
from ..solver.trajectory import solve
from ..threads import side_by_side
from .fusion import fused
from .headings import first_guesses
from .mirroring import back_to_front, mirrored_in_depth
from .placing import placed_at_keys
from .starts import facing_the_travel
from .sweep import swept

MARGINS = (20, 12, 8, 10)
"""How far behind the best an attempt may be, and go on, before each round."""
FAIR_MISFIT, POOR_MISFIT = 60, 90
"""Of a mean frame, in the terms that lie within a frame."""
SETTLED = 0.5
"""An attempt whose round gained less plays no more."""
TIED = 4.0
BETWEEN = np.radians([30, 100])
"""Two leaders whose headings lie so far apart may be on either side of the truth."""
ASKEW_BUILD = 0.4
"""The share of its weight that the build then keeps."""
HEAD_ON = np.cos(np.radians(50))
SAME_CAMERA = np.cos(np.radians(8))


class Entrant(NamedTuple):
    attempt: Attempt
    cost: float
    misfit: float
    is_settled: bool = False

    @classmethod
    def of(cls, attempt: Attempt) -> "Entrant":
        costs = term_costs(attempt).mean(0)
        return cls(attempt, float(costs @ RANKS), float(costs @ IS_MISFIT))


def knockout(start: Attempt) -> Attempt:
    settings = start.problem.setup.settings
    entrants = _first_entrants(start.problem)
    for number in track(range(settings.rounds), "Telling the limbs apart"):
        entrants = leaders(entrants, 2 if number else 3, MARGINS[min(number, len(MARGINS) - 1)])
        playing = [entrant for entrant in entrants if not entrant.is_settled]
        entrants = [entrant for entrant in entrants if entrant.is_settled]
        entrants += side_by_side(partial(_play_round, number), playing)
        entrants += [] if number else _turned_round(leaders(entrants, 1, 0)[0].attempt)
    winner, *tied = leaders(entrants, 2, TIED)
    winner = _persevered(winner)
    return replace(winner.attempt, rival=tied[0].attempt if tied else None)


def leaders(entrants: list[Entrant], count: int, margin: float) -> list[Entrant]:
    """The best few, less any that sees the body from where a better one does."""
    # While even the best fits badly, the ranking means little.
    margin *= max(1, min(entrant.misfit for entrant in entrants) / FAIR_MISFIT)
    kept: list[Entrant] = []
    for entrant in sorted(entrants, key=lambda entrant: entrant.cost):
        towards = camera_direction(entrant.attempt.poses)
        is_new = all((towards * camera_direction(other.attempt.poses)).sum(1).mean() < SAME_CAMERA for other in kept)
        if not kept or (is_new and entrant.cost <= kept[0].cost + margin):
            kept.append(entrant)
    return kept[:count]


def begin(problem: Problem, poses: Float[np.ndarray, "frame dof"]) -> Attempt:
    problem = problem.seen_as_in(poses)
    return Attempt(problem, solve(Attempt(problem.scaled(floor=0, tolerance=2), poses), 3).poses)


def _first_entrants(problem: Problem) -> list[Entrant]:
    guesses = first_guesses(problem)
    entrants = side_by_side(lambda poses: Entrant.of(polish(begin(problem, poses), 3)), guesses, "Trying each camera")
    misfit, between = min(entrant.misfit for entrant in entrants), _between(problem, leaders(entrants, 2, MARGINS[1]))
    if misfit > FAIR_MISFIT or between:
        # A subject that the rig fits badly, or only askew, must be built very differently.
        problem = problem.scaled(build=min((FAIR_MISFIT / misfit) ** 3, ASKEW_BUILD if between else 1))
        attempts = [Attempt(replace(one.problem, factors=problem.factors), one.poses) for one, *_ in entrants]
        entrants = side_by_side(Entrant.of, attempts)

    def caught_up(poses: np.ndarray) -> Entrant:
        return Entrant.of(polish(_swept_and_polished(0, polish(begin(problem, poses), 4)), 2))

    starts = facing_the_travel(problem, guesses[0], misfit > POOR_MISFIT) if problem.setting("course") else []
    return entrants + side_by_side(caught_up, starts + between)


def _between(problem: Problem, best: list[Entrant]) -> list[Float[np.ndarray, "frame dof"]]:
    """A subject that is shorter than the rig is first fitted turned in depth, one way or the other."""
    first, second = (np.exp(1j * one.attempt.poses[:, HEADING]).mean() for one in (best[0], best[-1]))
    if not BETWEEN[0] < abs(np.angle(first / second)) < BETWEEN[1]:
        return []
    pose = problem.mean_pose.copy()
    pose[HEADING] = np.angle(first + second)
    return [placed_at_keys(problem, pose)]


def _turned_round(leader: Attempt) -> list[Entrant]:
    """Front and back have much the same outline. Either may lead only because its first sweep found the limbs."""
    setup = leader.problem.setup
    if not setup.travel(leader.poses).stays_put:
        return []
    is_head_on = np.abs(np.cos(leader.poses[:, HEADING])).mean() > HEAD_ON
    turns = [mirrored_in_depth] * int(is_head_on) + [back_to_front] * setup.body.is_upright
    return side_by_side(lambda turn: Entrant.of(polish(turn(leader), 3)), turns)


def _persevered(entrant: Entrant) -> Entrant:
    """As many rounds again for a poor fit that stays put: luck decides what a sweep finds, and it keeps each find."""
    setup, idle = entrant.attempt.problem.setup, 0
    for number in range(setup.settings.rounds, 2 * setup.settings.rounds):
        if idle == 2 or entrant.misfit < FAIR_MISFIT or not setup.travel(entrant.attempt.poses).stays_put:
            break
        entrant = _play_round(number, entrant)
        idle = idle + 1 if entrant.is_settled else 0
    return entrant


def _play_round(number: int, entrant: Entrant) -> Entrant:
    played = Entrant.of(_swept_and_polished(number, entrant.attempt))
    # The first round has too few restarts to settle anything.
    return played._replace(is_settled=number > 0 and played.cost > entrant.cost - SETTLED)


def _swept_and_polished(number: int, attempt: Attempt) -> Attempt:
    """Sweeps go forwards and backwards in turn."""
    setup = attempt.problem.setup
    restarts = setup.settings.restarts // (1 if number else 2)
    rng = np.random.default_rng([setup.seed, number])
    found = swept(attempt, number % 2 == 1, restarts, rng)
    # A sweep can lose what the last one found. Under way it also weighs the gait, which no frame's cost shows.
    if setup.travel(attempt.poses).stays_put:
        found = fused([found, attempt])
    return polish(found, 2 if number < 2 else 1)
