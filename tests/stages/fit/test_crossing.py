"""Limbs that cross or bounce, and the colours that tell them apart."""

from dataclasses import replace
from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import find_peaks

from rotorig.splatting.crops import follow
from rotorig.stages.fit.body.pairs import SHORTEST_STEP, _peaks, steps
from rotorig.stages.fit.body.parts import arm_pairs, part_of
from rotorig.stages.fit.body.pose import BONES, rotvecs
from rotorig.stages.fit.objective import Objective, term_costs
from rotorig.stages.fit.observations.colours import filmed_colours
from rotorig.stages.fit.problem import Problem
from rotorig.stages.fit.proposals.crossing import RIVALS, cheapest_rivals, crossed
from rotorig.stages.fit.proposals.knockout import begin
from rotorig.stages.fit.proposals.mirroring import swapped
from rotorig.stages.fit.proposals.supple import loosened
from rotorig.stages.fit.proposals.sweep import Sweep
from rotorig.stages.fit.terms import GAIT, NAMES
from rotorig.stages.fit.terms.colours import MEMORY_FRAMES, colour_cost, running_means
from rotorig.stages.fit.terms.gait import SWING

generators = st.integers(0, 2**32 - 1).map(np.random.default_rng)


@given(rng=generators, meetings=st.integers(1, 6))
def test_the_cheapest_consistent_rivals_are_found(rng, meetings):
    costs = rng.normal(size=(meetings, 4))
    paths = [
        [RIVALS[meeting % 2, before, after] for meeting, (before, after) in enumerate(pairwise(swaps))]
        for swaps in product((0, 1), repeat=meetings + 1)
    ]
    assert cheapest_rivals(costs).tolist() == min(paths, key=lambda path: costs[range(meetings), path].sum())


def test_steps_are_the_same_whether_legs_cross_or_bounce(scene, hind_legs):
    body, swing = scene.character.body, 0.5 * np.sin(np.linspace(0, 4 * np.pi, 49))
    poses = np.zeros((49, BONES + 3 * len(body.names)))
    assert steps(body, poses, hind_legs) == ([], [])
    for angles in (swing, np.abs(swing)):
        rotvecs(poses)[:, body.limb_roots[np.unique(body.limb[hind_legs])], 0] = np.outer(angles, [1, -1])
        assert steps(body, poses, hind_legs) == ([6, 18, 30, 42], [12, 24, 36])


def from_the_first_meeting(attempt, pair):
    meeting = steps(attempt.problem.setup.body, attempt.poses, pair).meetings[0]
    return np.outer(np.arange(len(attempt.poses)) >= meeting, pair)


def test_legs_that_were_fitted_bouncing_are_crossed(scene, searched, hind_legs):
    wrong = swapped(searched, from_the_first_meeting(searched, hind_legs))
    assert scene.captured(wrong.solution().poses) < 0.5
    assert scene.captured(crossed(wrong).solution().poses) > 0.75


def test_supple_rounds_mend_arms_under_a_twisted_chest_and_pass_over_a_body_without_arms(scene, searched, biped):
    assert loosened(searched) is searched
    body = biped.body
    (arms,), poses = arm_pairs(body), searched.poses.copy()
    rotvecs(poses)[:, arms] = body.mirrored(rotvecs(poses))[:, arms]
    rotvecs(poses)[:, body.names.index("chest"), 2] += 0.3
    wrong = begin(Problem.of(biped), poses)
    assert scene.captured(wrong.solution().poses) < 0.5
    assert scene.captured(loosened(wrong).solution().poses) > 0.7


def test_legs_that_swing_further_than_in_a_walk_are_taken_to_make_longer_strides(searched, hind_legs):
    body, objective = searched.problem.setup.body, Objective.of(searched.problem)

    def gait_at(angle):
        poses = searched.poses.copy()
        rotvecs(poses)[:, hind_legs] = 0
        rotvecs(poses)[:, body.limb_roots[np.unique(body.limb[hind_legs])], 0] = angle, -angle
        sweep = Sweep(
            objective,
            searched.problem.setup.travel(poses),
            hind_legs,
            part_of(searched.problem.model, hind_legs),
            False,
        )
        (gait,) = [term for term in sweep.terms if isinstance(term, GAIT.along_path)]
        posed = gait.sweep.present.posed
        return gait, abs(gait.shares @ posed.points[0, 0, gait.points] @ posed.matrices[0, 0, :, 2])

    (stroll, _), (walk, walk_lead), (sprint, sprint_lead) = map(gait_at, (0.05, 0.15, 0.9))
    assert walk.strides == pytest.approx(stroll.strides)
    assert walk_lead < SWING == pytest.approx(sprint_lead, rel=0.02)
    longer = np.abs(walk.shares).sum() / np.abs(sprint.shares).sum()
    assert longer > 1.5
    assert sprint.strides == pytest.approx(walk.strides / longer)


def test_a_fit_that_slips_over_the_subject_pays_more_for_its_colours(searched):
    poses = searched.poses.copy()
    poses[::2, BONES] += 0.3
    slipping, steady = (
        term_costs(one)[:, NAMES.index("colours")] for one in (replace(searched, poses=poses), searched)
    )
    assert slipping.mean() > steady.mean() + 5


def test_the_background_leaves_no_trace_in_the_colours(scene):
    pictures, masks = scene.footage.frames[:3], scene.masks.subject[:3]
    crops, grey = follow(masks, 176, 0.25), np.where(masks[..., None], np.uint8(120), pictures)
    colours = filmed_colours(grey, masks, crops)[0]
    on_subject = replace(crops, zoom=crops.zoom / 2, side=88).cut(0, masks[0].astype(np.float32)) > 0.5
    assert np.quantile(np.abs(colours[on_subject] - np.median(colours[on_subject], axis=0)), 0.99) <= 2


@given(rng=generators)
def test_a_hidden_points_colour_is_kept_and_known_again(rng):
    seen = np.column_stack([3 * rng.normal(size=(20, 3)), np.full(20, 0.05)]).astype(np.float32)
    means = np.zeros_like(seen)
    assert colour_cost(seen, means) == 0
    for shown in [seen] * 12 + [np.zeros_like(seen)] * 12:
        means = running_means(shown, means)
    np.testing.assert_allclose(means, np.column_stack([seen[:, :3], np.full(20, MEMORY_FRAMES)]), atol=1e-5)
    assert colour_cost(seen, means) < 0 < colour_cost(seen[::-1].copy(), means)


def test_the_widest_frames_are_the_prominent_peaks():
    for apart in np.abs(np.random.default_rng(0).normal(0, 0.15, (200, 40)).cumsum(1)):
        assert _peaks(apart) == (find_peaks(np.pad(apart, 1), prominence=SHORTEST_STEP)[0] - 1).tolist()
