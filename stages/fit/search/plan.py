"""The order of the search: a knockout between cameras, and then closer work on the winner."""

from dataclasses import replace
from functools import partial

import numpy as np

from ....schemas.progress import track
from ..threads import side_by_side
from .cameras import first_guesses
from .crossing import crossed
from .model import arm_pairs
from .moves import begin, polish, turned_inside_out, untangle
from .ranking import FAIR_MISFIT, POOR_MISFIT, costs, leaders
from .setup import Attempt, Setup
from .starts import facing_the_travel

MARGINS = (20, 12, 8, 10)
"""How far behind the best an attempt may be, and go on, before each round."""


def best_attempt(setup: Setup, seed: int) -> Attempt:
    best = knockout(setup, seed)
    if setup.settings.crossings:
        best = crossed(setup, best)
    weights = best.problem.weights._replace(collision=setup.settings.collision)
    best = replace(best, problem=best.problem._replace(weights=weights))
    return polish(setup, loosened(setup, best, seed), 3, by_colour=True)


def knockout(setup: Setup, seed: int) -> Attempt:
    """Each camera is worked on until it is clearly behind."""
    settings, attempts = setup.settings, _first_attempts(setup, seed)
    for number in track(range(settings.rounds), "Telling the limbs apart"):
        attempts = leaders(setup, attempts, 2 if number else 3, MARGINS[min(number, len(MARGINS) - 1)])
        if number == min(settings.rounds - 1, 2) and settings.mirror_image:
            rival = polish(setup, turned_inside_out(setup, attempts[0]), 2)
            attempts = leaders(setup, [*attempts, rival], 3, 2 * MARGINS[0])
        attempts = side_by_side(partial(_play_round, setup, number, seed), attempts)
    return leaders(setup, attempts, 1, 0)[0]


def loosened(setup: Setup, attempt: Attempt, seed: int) -> Attempt:
    """Lets arms and trunk go as far as a throw takes them. A body that supple from the start would fit any camera."""
    if not arm_pairs(setup.body) or not setup.settings.supple_rounds:
        return attempt
    settings, rng = setup.settings, np.random.default_rng([seed, 0, 2])
    attempt = replace(attempt, problem=attempt.problem._replace(prior=setup.supple_prior))
    for number in track(range(settings.supple_rounds), "Following the trunk"):
        attempt = polish(setup, untangle(setup, attempt, number % 2 == 1, 2 * settings.restarts // 3, rng, True), 2)
    return attempt


def _first_attempts(setup: Setup, seed: int) -> list[Attempt]:
    guesses = first_guesses(setup)
    attempts = side_by_side(lambda poses: polish(setup, begin(setup, poses), 3), guesses)
    misfit = min(costs(setup, attempt)[0] for attempt in attempts)
    if misfit > FAIR_MISFIT:
        # A subject that the rig fits badly must be built very differently.
        setup.build.stiffness *= (FAIR_MISFIT / misfit) ** 3
    if misfit > POOR_MISFIT and setup.settings.course:
        starts = facing_the_travel(setup, guesses[0])
        attempts += side_by_side(
            lambda poses: polish(setup, _play_round(setup, 0, seed, polish(setup, begin(setup, poses), 4)), 2), starts
        )
    return attempts


def _play_round(setup: Setup, number: int, seed: int, attempt: Attempt) -> Attempt:
    """Sweeps go forwards and backwards in turn."""
    restarts, rng = setup.settings.restarts // (1 if number else 2), np.random.default_rng([seed, number])
    return polish(setup, untangle(setup, attempt, number % 2 == 1, restarts, rng), 2 if number < 2 else 1)
