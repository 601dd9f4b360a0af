"""What one camera cannot see of a humanoid: whether a limb points towards it or away."""

import numpy as np
import pytest

from rotorig.kinematics.rotations import exp, unit
from rotorig.schemas.settings.fit import FitSettings, SearchSettings
from rotorig.stages.fit.body.hinges import hinged_limbs
from rotorig.stages.fit.body.pose import rotvecs
from rotorig.stages.fit.objective import term_costs
from rotorig.stages.fit.problem import Attempt
from rotorig.stages.fit.proposals.depth import flipped_in_depth
from rotorig.stages.fit.proposals.fusion import fused
from rotorig.stages.fit.schedule import search
from rotorig.stages.fit.setup import Setup
from rotorig.stages.fit.solver.trajectory import solve
from rotorig.stages.fit.terms import NAMES

from .acting import film, joints, point_the_arm, standing

SECONDS = np.arange(12) / 12


@pytest.fixture(scope="module")
def reaching(humanoid):
    """Facing the camera, with the left arm rising out and forward."""
    body, truth = humanoid.body, standing(humanoid.body, len(SECONDS))
    shoulder = body.joints[body.bone("left_upper_arm")]
    point_the_arm(body, truth, "left", shoulder + np.outer(SECONDS, [0, 0.2, 0]) + [0.3, -0.1, 0.3])
    settings = FitSettings(search=SearchSettings(points=500))
    return search(Setup(*film(humanoid, truth, SECONDS).inputs(humanoid), None, settings))


def hand_ahead(attempt):
    solution = attempt.solution()
    return np.diff(joints(solution.body, solution.poses, "left_upper_arm", "left_hand"), axis=1)[:, 0, 2]


def with_the_arm(attempt, direction):
    limb, poses = hinged_limbs(attempt.problem.setup.body)[0], attempt.poses.copy()
    rotvecs(poses)[:, limb.bones] = limb.turns(np.tile(unit(np.array(direction)), (2, 1, 1)))
    return Attempt(attempt.problem, poses)


def test_a_hinged_limb_points_both_bones_as_wanted(humanoid):
    wanted = unit(np.random.default_rng(0).normal(size=(2, 50, 3)))
    for limb in hinged_limbs(humanoid.body):
        upper, lower = exp(limb.turns(wanted)).swapaxes(0, 1)
        assert ((upper @ limb.rest[0]) * wanted[0]).sum(1).min() > 0.98
        np.testing.assert_allclose(upper @ lower @ limb.rest[1], wanted[1], atol=1e-6)


@pytest.mark.parametrize(
    ("direction", "is_likely"),
    [([1, 0, 1], True), ([0.5, -1, -0.6], True), ([0.5, 1, 0.2], True), ([1, 0, -1], False), ([-1, 0, 1], False)],
)
def test_an_arm_may_swing_back_when_it_hangs_and_not_when_raised_nor_across(reaching, direction, is_likely):
    assert (term_costs(with_the_arm(reaching, direction))[:, NAMES.index("reach")].max() < 0.1) == is_likely


def test_an_arm_that_was_fitted_pointing_away_is_turned_to_the_front(reaching):
    behind = with_the_arm(reaching, [1, 0, -1])
    behind = solve(Attempt(behind.problem.scaled(directions=0, reach=0), behind.poses), 8)
    assert hand_ahead(behind).max() < -0.08
    assert hand_ahead(flipped_in_depth(Attempt(reaching.problem, behind.poses))).min() > 0.1
    assert hand_ahead(flipped_in_depth(reaching)).min() > 0.1


def test_fusion_takes_the_right_half_of_each_rival(reaching):
    wrong, early = with_the_arm(reaching, [0.2, -1, 0]).poses, (SECONDS < 0.3)[:, None]
    late = (SECONDS > 0.6)[:, None]
    rivals = [Attempt(reaching.problem, np.where(when, wrong, reaching.poses)) for when in (early, late)]
    np.testing.assert_array_equal(fused(rivals).poses, reaching.poses)
