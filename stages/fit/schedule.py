"""The order of the search."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ...schemas.progress import track
from .problem import Attempt, Problem
from .proposals.crossing import crossed
from .proposals.depth import flipped_in_depth
from .proposals.headings import with_standing_fits
from .proposals.knockout import knockout
from .proposals.mending import mended
from .proposals.person import from_landmarks, limbs_tried
from .proposals.postures import in_any_posture
from .proposals.starts import nearest_render
from .proposals.supple import loosened
from .setup import Setup
from .solver.build import polish
from .solver.trajectory import solve
from .views.search import with_placed_views, with_views


class Phase(NamedTuple):
    label: str
    move: Callable[[Attempt], Attempt]
    factors: Mapping[str, float] = {}
    """On the settings of these names, while it lasts."""
    pulls: Mapping[str, float] = {}
    is_an_answer: bool = False
    """Whether the verdict compares the result with what this phase found."""


# Until the limbs are told apart, one on the wrong side must be able to pass its twin. Colours pull last, as they would
# hold a wrong fit in place; light and shadow pull too, hence only a share.
SEARCH = (
    Phase("Trying each side", with_standing_fits, {"collision": 0.1}),
    Phase("Placing the camera", knockout, {"collision": 0.1}, is_an_answer=True),
    Phase("Deciding crossings", crossed, {"collision": 0.1}),
    Phase("Following the trunk", loosened),
    Phase("Mending the worst frames", mended),
    Phase("Deciding depths", flipped_in_depth),
    Phase("Trying any posture", in_any_posture),
    Phase("Fitting the other views", with_views),
    Phase("Polishing", partial(polish, rounds=3), pulls={"colours": 0.4}),
)
# Landmarks lead, and the rest corrects them.
ON_A_PERSON = {"outside": 0.1, "collision": 0.1, "course": 0.5, "posture": 2, "limits": 10, "smoothness": 1.8}
ON_A_PERSON |= {"upright": 1.5}
ON_A_PERSON |= dict.fromkeys(("strangeness", "matches", "features", "facing", "gait"), 0)
BY_LANDMARKS = {"outline": 0, "outside": 0, "flow": 0, "collision": 0}
PERSON = (
    Phase("Following the landmarks", from_landmarks),
    Phase("Following the landmarks", partial(solve, steps=4), BY_LANDMARKS | {"contact": 0}),
    Phase("Following the landmarks", partial(polish, rounds=2), BY_LANDMARKS, is_an_answer=True),
    Phase("Following the outline", partial(polish, rounds=2)),
    Phase("Trying each limb", limbs_tried),
    Phase("Deciding depths", flipped_in_depth),
    Phase("Fitting the other views", with_views),
    Phase("Polishing", partial(polish, rounds=3), pulls={"colours": 0.4}),
)
PUBLISHED = (
    Phase("Placing the camera", nearest_render),
    Phase("Placing the other views", with_placed_views),
)


def search(setup: Setup) -> Attempt:
    problem, phases = Problem.of(setup), SEARCH if setup.settings.enabled else PUBLISHED
    if setup.is_person and setup.settings.enabled:
        problem, phases = problem.scaled(**ON_A_PERSON), PERSON
    attempt = Attempt(problem, np.tile(problem.mean_pose, (len(problem.setup.seconds), 1)))
    answer = None
    for phase in phases:
        for _ in track([phase], phase.label):
            attempt = play(phase, attempt)
        answer = attempt if phase.is_an_answer else answer
    return replace(attempt, earlier=answer, rival=answer and answer.rival)


def play(phase: Phase, attempt: Attempt) -> Attempt:
    before = attempt.problem
    done = phase.move(Attempt(replace(before.scaled(**phase.factors), pulls=phase.pulls), attempt.poses))
    factors = {**done.problem.factors, **{name: before.factors.get(name, 1.0) for name in phase.factors}}
    return replace(done, problem=replace(done.problem, factors=factors, pulls={}))
