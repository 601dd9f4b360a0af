from copy import copy
from dataclasses import replace

import numpy as np
import pytest

from rotorig.schemas.footage import Footage, Masks
from rotorig.schemas.settings import Settings, load_settings
from rotorig.stages.camera import camera
from rotorig.stages.correspond import correspond
from rotorig.stages.fit import finish, fit
from rotorig.stages.fit.body.parts import searched_parts
from rotorig.stages.fit.body.pose import HEADING, PITCH, rotvecs
from rotorig.stages.fit.problem import Attempt
from rotorig.stages.fit.proposals.knockout import Entrant, _turned_round, leaders
from rotorig.stages.fit.proposals.mirroring import mirrored_in_depth
from rotorig.stages.fit.proposals.sweep import swept
from rotorig.stages.fit.solver.build import polish
from rotorig.stages.fit.terms.gait import favouritism

QUICK = load_settings(assignments=["fit.iterations=10", "fit.search.rounds=2", "correspond.patches=150"])


def fit_quickly(footage, masks, character):
    found = correspond(footage, masks, character, None, QUICK.correspond)
    return fit(footage, masks, character, camera(footage, masks, None, None), None, found, None, QUICK.fit)


@pytest.fixture(scope="module")
def fitted(scene, searched):
    return finish(scene.footage, scene.masks, searched, Settings().fit)


def test_the_walk_is_captured_and_travels_as_far_as_it_should(scene, fitted):
    assert scene.captured(fitted.poses) > 0.75
    travel, wanted = (np.linalg.norm(poses.root[-1] - poses.root[0]) for poses in (fitted.poses, scene.truth))
    assert fitted.travel_seen
    assert travel == pytest.approx(wanted, rel=0.3)
    assert fitted.doubts == ()
    assert fitted.confidence.mean() > 0.6


def test_the_camera_is_found_on_the_creatures_right_and_a_little_above(searched):
    pose = searched.poses.mean(0)
    assert np.degrees(pose[HEADING]) % 360 == pytest.approx(90, abs=12)
    assert np.degrees(pose[PITCH]) == pytest.approx(14, abs=8)


def test_the_overlay_lies_on_the_subject(scene, fitted):
    column, row = np.moveaxis(fitted.overlay.pixels.astype(int), -1, 0)
    assert scene.masks.subject[np.arange(len(row))[:, None], row, column].mean() > 0.85


def test_the_near_legs_are_better_seen_than_the_far_ones(scene, fitted):
    names = scene.character.body.names
    near, far = (fitted.seen[:, [names.index(f"upper_{end}.{side}") for end in ("front", "hind")]] for side in "RL")
    assert near.mean() > far.mean()


@pytest.mark.parametrize("frames", [slice(14, None), slice(None)], ids=["bounced", "swapped throughout"])
def test_a_sweep_mends_exchanged_legs(scene, searched, frames):
    body, poses = scene.character.body, searched.poses.copy()
    legs = np.isin(body.limb, body.legs)
    rotvecs(poses)[frames, legs] = body.mirrored(rotvecs(poses))[frames, legs]
    wrong = replace(searched, poses=poses)
    mended = swept(wrong, False, 3, np.random.default_rng(0))
    assert scene.captured(wrong.solution().poses) < 0.3
    assert scene.captured(mended.solution().poses) > 0.7


def test_the_mirror_image_in_depth_loses(searched):
    rival = polish(mirrored_in_depth(searched), 2)
    assert leaders([Entrant.of(rival), Entrant.of(searched)], 1, 0)[0].attempt is searched


def test_each_pair_of_legs_is_searched_as_one(scene):
    body = scene.character.body
    pairs = [set(body.limb[bones]) for bones in searched_parts(body) if np.isin(body.limb[bones], body.legs).all()]
    assert sorted(map(len, pairs)) == [2, 2]


def test_favour_for_one_leg_is_told_from_evidence():
    moves = np.sin(np.linspace(0, 4 * np.pi, 40))
    assert favouritism(20 * np.abs(moves), moves) == pytest.approx(0, abs=0.5)
    assert favouritism(20 * np.abs(moves) + 8 * moves, moves) == 0
    assert favouritism(5 * np.abs(moves) + 8 * moves, moves) == pytest.approx(8, abs=0.5)
    assert favouritism(8 * np.abs(moves), np.abs(moves)) == pytest.approx(8, abs=0.5)


def test_the_published_recipe_lowers_its_losses_without_the_search(scene, searched):
    settings = load_settings(assignments=["fit.iterations=150"], preset="published").fit
    result = fit(
        scene.footage,
        scene.masks,
        scene.character,
        searched.problem.setup.camera,
        None,
        scene.found,
        None,
        settings,
    )
    for name in ("mask", "keypoints"):
        curve = result.losses[:, result.loss_names.index(name)]
        curve = curve[curve > 0]  # A batch may hold no frame with matches.
        assert curve[-20:].mean() < 0.9 * curve[:5].mean()


def test_frames_without_the_subject_are_bridged_and_not_trusted(scene):
    subject = scene.masks.subject[:14].copy()
    subject[[0, 1, 6, 7, 8]] = False
    result = fit_quickly(
        Footage(scene.footage.frames[:14], scene.footage.seconds[:14]), Masks(subject), scene.character
    )
    assert np.abs(np.diff(result.poses.root, axis=0)).max() < 0.15
    assert not result.confidence[[0, 7]].any()
    assert result.confidence[11].min() > 0
    assert any("missing" in doubt for doubt in result.doubts)


def test_the_shortest_video_and_a_cut_off_subject(scene):
    footage = Footage(scene.footage.frames[:3, :, 260:].copy(), np.array([0, 0.02, 0.2]))
    result = fit_quickly(footage, Masks(scene.masks.subject[:3, :, 260:].copy()), scene.character)
    assert np.isfinite(result.poses.rotvecs).all()
    assert any("cut off" in doubt for doubt in result.doubts)


def test_a_leader_that_stands_head_on_is_also_tried_turned_round(searched):
    assert not _turned_round(searched)
    poses = searched.poses[[0] * len(searched.poses)]
    poses[:, HEADING] = 0.2
    setup = copy(searched.problem.setup)
    setup.camera = replace(setup.camera, handling="still")
    (rival,) = _turned_round(Attempt(replace(searched.problem, setup=setup), poses))
    assert np.cos(rival.attempt.poses[:, HEADING]).max() < 0
