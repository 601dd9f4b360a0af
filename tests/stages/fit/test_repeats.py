import numpy as np
import pytest

from rotorig.schemas.settings.fit import FitSettings, SearchSettings
from rotorig.stages.fit.body.pose import rotvecs
from rotorig.stages.fit.problem import Attempt, Problem
from rotorig.stages.fit.proposals.mending import mended
from rotorig.stages.fit.proposals.person import from_landmarks
from rotorig.stages.fit.proposals.repeats import likes, with_repeats
from rotorig.stages.fit.setup import Setup
from rotorig.stages.fit.solver.trajectory import solve

from .acting import film, point_the_arm, standing

FRAMES, PERIOD = np.arange(30), 14
LOST = slice(15, 22)


@pytest.fixture(scope="module")
def waving(humanoid):
    """Fitted rightly, and from here on judged by its outline alone."""
    body, seconds = humanoid.body, FRAMES / 24
    truth, heights = standing(body, len(FRAMES)), 0.85 + 0.2 * np.sin(2 * np.pi * FRAMES / PERIOD)
    point_the_arm(body, truth, "left", np.column_stack([0 * heights + 0.45, heights, 0 * heights]))
    settings = FitSettings(search=SearchSettings(points=600, restarts=0))
    problem = Problem.of(Setup(*film(humanoid, truth, seconds).inputs(humanoid), None, settings))
    fitted = solve(from_landmarks(Attempt(problem, np.tile(problem.mean_pose, (len(FRAMES), 1)))), 4)
    return Attempt(problem.scaled(landmarks=0, directions=0, matches=0, features=0), fitted.poses)


def test_a_frames_like_is_a_period_away(waving):
    later, earlier = likes(waving.problem.setup)
    assert (later - FRAMES)[4:12].tolist() == (FRAMES - earlier)[18:26].tolist() == [PERIOD] * 8


def borrowing(attempt):
    return with_repeats(attempt, likes(attempt.problem.setup))


@pytest.mark.parametrize("mend", [borrowing, mended])
def test_an_arm_that_was_lost_one_time_round_is_found_again(waving, mend):
    body, poses = waving.problem.setup.body, waving.poses.copy()
    rotvecs(poses)[LOST, body.bone("left_upper_arm")] = rotvecs(poses)[LOST, body.bone("right_upper_arm")] * [1, -1, -1]
    lost = Attempt(waving.problem, poses)

    def miss(attempt):
        hands = [body.joint_points(one.solution().poses)[LOST, body.bone("left_hand"), 1] for one in (attempt, waving)]
        return np.abs(hands[0] - hands[1]).max()

    assert miss(solve(lost, 5)) > 0.2
    assert miss(mend(lost)) < 0.05
