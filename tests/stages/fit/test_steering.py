"""Frames without the subject, and clips longer than one window."""

from dataclasses import replace

import numpy as np
import pytest

from rotorig.schemas.footage import Masks
from rotorig.stages.fit.absence import bridged, only, shown_frames
from rotorig.stages.fit.body.pose import CAMERA
from rotorig.stages.fit.objective import term_costs
from rotorig.stages.fit.solver import trajectory
from rotorig.stages.fit.terms import NAMES, TERMS


def test_windows_take_the_step_of_the_whole_clip_and_share_one_camera(searched, monkeypatch):
    start = replace(
        searched, poses=searched.poses + 0.02 * np.random.default_rng(0).normal(size=searched.poses.shape[1])
    )
    at_once = trajectory.solve(start, 1).poses
    monkeypatch.setattr(trajectory, "WINDOW_FRAMES", 20)
    monkeypatch.setattr(trajectory, "OVERLAP_FRAMES", 10)
    in_windows = trajectory.solve(start, 1).poses
    assert np.abs(in_windows - at_once).mean() < 0.15 * np.abs(at_once - start.poses).mean()
    assert np.ptp(in_windows[:, CAMERA], axis=0).max() < 1e-3


def test_a_frames_costs_do_not_depend_on_its_window(searched):
    local = [term.name != "colours" for term in TERMS]  # They are learnt from the whole stretch.
    in_windows = term_costs(searched, [slice(0, 9), slice(9, 20), slice(20, 28)])
    assert in_windows[:, local] == pytest.approx(term_costs(searched)[:, local])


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


def test_shins_are_known_by_their_features_in_the_footage(searched):
    features, shin = searched.problem.features, searched.problem.setup.features.on_shin
    filmed, rendered = ((features.patches @ own[shin].T).max(0) for own in (features.usual, features.rendered))
    assert filmed.mean() > max(rendered.mean(), features.least[shin].max())
    assert (features.least[~shin] < 0).all()


def test_every_frame_has_matches_so_that_frames_can_be_compared(searched):
    costs = term_costs(searched)[:, NAMES.index("matches")]
    assert len(searched.problem.setup.key_frames) < len(costs) / 2
    assert costs.min() > 0.6 * costs.max()
