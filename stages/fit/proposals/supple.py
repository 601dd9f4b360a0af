"""Lets arms and trunk go as far as a throw takes them. A body that supple from the start would fit any camera."""

from dataclasses import replace

import numpy as np

from ....schemas.progress import track
from ..body.parts import arm_pairs
from ..problem import Attempt
from ..solver.build import polish
from .sweep import swept


def loosened(attempt: Attempt) -> Attempt:
    setup = attempt.problem.setup
    settings = setup.settings
    if not arm_pairs(setup.body) or not settings.supple_rounds:
        return attempt
    rng = np.random.default_rng([setup.seed, 0, 2])
    attempt = Attempt(replace(attempt.problem, prior=setup.prior(supple=True)), attempt.poses)
    for number in track(range(settings.supple_rounds), "Following the trunk"):
        found = swept(attempt, number % 2 == 1, 2 * settings.restarts // 3, rng, arm_pairs, with_trunk=True)
        attempt = polish(found, 2)
    return attempt
