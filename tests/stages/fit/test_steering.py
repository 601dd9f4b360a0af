"""Hints, frames without the subject, and clips longer than one window."""

from dataclasses import replace

import numpy as np
import pytest

from rotorig.schemas.footage import Masks
from rotorig.schemas.hints import Hints
from rotorig.schemas.settings.fit import FitSettings
from rotorig.stages.fit import Setup
from rotorig.stages.fit.absence import bridged, only, shown_frames
from rotorig.stages.fit.kernels.data import LIFT, ROLL
from rotorig.stages.fit.kernels.posing import new_placed, place
from rotorig.stages.fit.search import trajectory
from rotorig.stages.fit.search.cameras import camera_direction
from rotorig.stages.fit.search.model import rotvecs, whole
from rotorig.stages.fit.search.moves import swapped, untangle
from rotorig.stages.hints import corrections


def joint_pixels(setup, attempt, frame):
    model, placed = attempt.problem.model, new_placed(attempt.problem.model)
    place(model, attempt.problem.evidence, frame, attempt.poses[frame], whole(model).points, placed)
    return placed.seen.pixels[-len(model.joints) :] / setup.crops.zoom[frame] + setup.crops.corner[frame]


def test_a_pin_overrules_the_footage(scene, searched):
    body = scene.character.body
    pinned, twin = (body.names.index(f"foot_hind.{side}") for side in "LR")
    frame = max(
        range(4, 24), key=lambda f: np.ptp(joint_pixels(searched.setup, searched.attempt, f)[[pinned, twin], 0])
    )
    before = joint_pixels(searched.setup, searched.attempt, frame)
    hints = Hints(pin=[{"bone": body.names[pinned], "frame": frame, "pixel": before[twin].tolist()}])
    setup = Setup(*scene.inputs, corrections(scene.footage, scene.character, hints), FitSettings())
    looks = setup.matcher.looks(camera_direction(searched.attempt.poses[0]))
    attempt = replace(searched.attempt, problem=searched.attempt.problem._replace(looks=looks))
    after = joint_pixels(setup, untangle(setup, attempt, False, 3, np.random.default_rng(0)), frame)
    assert np.linalg.norm(before[pinned] - before[twin]) > 30
    assert np.linalg.norm(after[pinned] - before[twin]) < 6


def test_a_swap_mends_legs_that_were_exchanged_over_its_range(scene, searched):
    setup, body, poses = searched.setup, scene.character.body, searched.attempt.poses.copy()
    legs = np.isin(body.limb, body.legs)
    rotvecs(poses)[8:, legs] = body.mirrored(rotvecs(poses))[8:, legs]
    wrong, hints = replace(searched.attempt, poses=poses), {"bones": ["foot_hind.L", "foot_front.R"], "frames": [8, 99]}
    told = corrections(scene.footage, scene.character, Hints(swap=[hints]))
    assert scene.captured(setup.solution(wrong).poses) < 0.3
    assert scene.captured(setup.solution(swapped(setup, wrong, told.swapped)).poses) > 0.7


def test_windows_take_the_step_of_the_whole_clip_and_share_one_camera(searched, monkeypatch):
    problem, start = searched.attempt.problem, searched.attempt.poses.copy()
    start += 0.02 * np.random.default_rng(0).normal(size=start.shape[1])
    course = searched.setup.course(start)
    at_once, costs = trajectory.settle(problem, start, course, 1), trajectory.frame_costs(problem, start)
    monkeypatch.setattr(trajectory, "WINDOW", 20)
    monkeypatch.setattr(trajectory, "OVERLAP", 10)
    in_windows = trajectory.settle(problem, start, course, 1)
    assert np.abs(in_windows - at_once).mean() < 0.15 * np.abs(at_once - start).mean()
    assert np.ptp(in_windows[:, ROLL : LIFT + 1], axis=0).max() < 1e-3
    assert trajectory.frame_costs(problem, start) == pytest.approx(costs)


def test_a_sliver_of_a_leaving_subject_is_not_fitted_and_the_character_holds(scene):
    subject, seconds = scene.masks.subject.copy(), scene.footage.seconds
    subject[20:24, :, : int(np.median(np.nonzero(subject[22])[1])) + 60] = subject[24:] = False
    shown = shown_frames(Masks(subject), seconds)
    assert shown.tolist() == [True] * 20 + [False] * 8
    masks, found = only(shown, Masks(subject), scene.found)
    assert found.appearance.frames.max() < 20
    assert not masks.subject[21].any()
    held = bridged(scene.truth, seconds, shown)
    np.testing.assert_allclose(
        held.rotvecs[20:], np.broadcast_to(scene.truth.rotvecs[19], held.rotvecs[20:].shape), atol=1e-9
    )
    np.testing.assert_array_equal(held.root[-1], scene.truth.root[19])


def test_shins_are_known_by_the_footages_own_look(searched):
    looks, shin = searched.attempt.problem.looks, searched.setup.matcher.on_shin
    best = (looks.patch_features @ looks.usual[shin].T).max(0), (looks.patch_features @ looks.features[shin].T).max(0)
    assert best[0].mean() > max(best[1].mean(), looks.least[shin].max())
    assert (looks.least[~shin] < 0).all()
