"""Limbs that cross or bounce, and the colours that tell them apart."""

from dataclasses import replace
from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rotorig.schemas.settings.fit import FitSettings
from rotorig.splatting.crops import follow
from rotorig.stages.fit import Setup
from rotorig.stages.fit.kernels.colours import MEMORY, colour_cost, remember
from rotorig.stages.fit.kernels.data import BONES
from rotorig.stages.fit.search.coat import film_colours, patchiness
from rotorig.stages.fit.search.crossing import RIVALS, cheapest_rivals, crossed, steps
from rotorig.stages.fit.search.gait import SWING, LegPair
from rotorig.stages.fit.search.model import arm_pairs, rotvecs
from rotorig.stages.fit.search.moves import begin, swapped
from rotorig.stages.fit.search.plan import loosened

generators = st.integers(0, 2**32 - 1).map(np.random.default_rng)


def hind_legs(body):
    return np.isin(body.limb, body.limb[[body.names.index(f"foot_hind.{side}") for side in "LR"]])


def as_biped(scene):
    body = scene.character.body
    hind = np.isin(body.sole_limb, body.limb[hind_legs(body)])
    biped = replace(
        body, soles=body.soles[hind], sole_bones=body.sole_bones[hind], sole_weights=body.sole_weights[hind]
    )
    return Setup(scene.footage, scene.masks, replace(scene.character, body=biped), scene.found, None, FitSettings())


@given(rng=generators, meetings=st.integers(1, 6))
def test_the_cheapest_consistent_rivals_are_found(rng, meetings):
    costs = rng.normal(size=(meetings, 4))
    paths = [
        [RIVALS[meeting % 2, before, after] for meeting, (before, after) in enumerate(pairwise(swaps))]
        for swaps in product((0, 1), repeat=meetings + 1)
    ]
    assert cheapest_rivals(costs).tolist() == min(paths, key=lambda path: costs[range(meetings), path].sum())


def test_steps_are_the_same_whether_legs_cross_or_bounce(scene):
    body, swing = scene.character.body, 0.5 * np.sin(np.linspace(0, 4 * np.pi, 49))
    pair, poses = hind_legs(body), np.zeros((49, BONES + 3 * len(body.names)))
    assert steps(body, poses, pair) == ([], [])
    for angles in (swing, np.abs(swing)):
        rotvecs(poses)[:, body.limb_roots[np.unique(body.limb[pair])], 0] = np.outer(angles, [1, -1])
        assert steps(body, poses, pair) == ([6, 18, 30, 42], [12, 24, 36])


def test_legs_that_were_fitted_bouncing_are_crossed(scene, searched):
    setup, body, right = searched.setup, scene.character.body, searched.attempt
    meeting = steps(body, right.poses, hind_legs(body))[1][0]
    wrong = swapped(setup, right, np.outer(np.arange(len(right.poses)) >= meeting, hind_legs(body)))
    assert scene.captured(setup.solution(wrong).poses) < 0.5
    assert scene.captured(setup.solution(crossed(setup, wrong)).poses) > 0.75


def test_a_walking_bipeds_legs_cross_although_the_footage_cannot_tell_them_apart(scene, searched):
    setup, legs, right = as_biped(scene), hind_legs(scene.character.body), searched.attempt
    blind = right.problem.weights._replace(flow=0.0, features=0.0, colours=0.0, strangeness=0.0)
    later = np.arange(len(right.poses)) >= steps(setup.body, right.poses, legs)[1][0]
    bouncing = swapped(setup, replace(right, problem=right.problem._replace(weights=blind)), np.outer(later, legs))

    def bounces(attempt):
        widest = rotvecs(attempt.poses)[steps(setup.body, attempt.poses, legs)[0]]
        first, second = widest[:, setup.body.limb_roots[setup.body.legs], 0].T
        return np.count_nonzero(~np.diff(first > second))

    assert (bounces(bouncing), bounces(crossed(setup, bouncing))) == (1, 0)


def test_supple_rounds_mend_arms_under_a_twisted_chest_and_pass_over_a_body_without_arms(scene, searched):
    assert loosened(searched.setup, searched.attempt, 0) is searched.attempt
    body = scene.character.body
    setup = as_biped(scene)
    (arms,), poses = arm_pairs(setup.body), searched.attempt.poses.copy()
    rotvecs(poses)[:, arms] = body.mirrored(rotvecs(poses))[:, arms]
    rotvecs(poses)[:, body.names.index("chest"), 2] += 0.3
    wrong = begin(setup, poses)
    assert scene.captured(setup.solution(wrong).poses) < 0.5
    assert scene.captured(setup.solution(loosened(setup, wrong, 0)).poses) > 0.7


def test_a_sprint_is_judged_as_a_walk_on_longer_legs():
    legs, swing = LegPair(np.arange(2), np.array([1.0, -1]), 0.5), np.array([SWING, -SWING])
    assert legs.striding(0.5 * swing).length == 0.5
    assert legs.striding(3 * swing).length == pytest.approx(1.5)
    assert legs.striding(3 * swing).shares == pytest.approx(legs.shares / 3)


def test_a_fit_that_slips_over_the_subject_is_patchier(searched):
    problem, poses = searched.attempt.problem, searched.attempt.poses.copy()
    poses[::2, BONES] += 0.3
    assert patchiness(problem, poses) > patchiness(problem, searched.attempt.poses) + 5


def test_the_background_leaves_no_trace_in_the_colours(scene):
    pictures, masks = scene.footage.frames[:3], scene.masks.subject[:3]
    crops, grey = follow(masks, 176, 0.25), np.where(masks[..., None], np.uint8(120), pictures)
    colours = film_colours(grey, masks, crops)[0]
    on_subject = replace(crops, zoom=crops.zoom / 2, side=88).cut(0, masks[0].astype(np.float32)) > 0.5
    assert np.quantile(np.abs(colours[on_subject] - np.median(colours[on_subject], axis=0)), 0.99) <= 2


@given(rng=generators)
def test_a_coat_keeps_a_hidden_points_colour_and_knows_it_again(rng):
    seen = np.column_stack([3 * rng.normal(size=(20, 3)), np.full(20, 0.05)]).astype(np.float32)
    coat = np.zeros_like(seen)
    assert colour_cost(seen, coat) == 0
    for sighting in [seen] * 12 + [np.zeros_like(seen)] * 12:
        coat = remember(sighting, coat)
    np.testing.assert_allclose(coat, np.column_stack([seen[:, :3], np.full(20, MEMORY)]), atol=1e-5)
    assert colour_cost(seen, coat) < 0 < colour_cost(seen[::-1].copy(), coat)
