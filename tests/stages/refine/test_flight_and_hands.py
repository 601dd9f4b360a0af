from types import SimpleNamespace

import numpy as np
import pytest

from rotorig.motion.flight import ballistic
from rotorig.schemas.body import Poses
from rotorig.stages.refine.hands import holding_on, holds

from ..fit.acting import figure, joints, standing

SECONDS = np.arange(48) / 24
LEAP, NEVER = slice(13, 29), np.zeros(48, bool)


@pytest.fixture(scope="module")
def body():
    return figure().body


def risen(body, heights):
    poses = standing(body, len(SECONDS))
    poses.root[:] += np.column_stack([0.05 * np.sin(9 * SECONDS), heights, SECONDS])
    return poses


def test_a_leap_has_one_acceleration_which_is_down_and_keeps_its_ends(body):
    poses = risen(body, np.interp(SECONDS, [0.5, 0.7, 1, 1.2], [0, 0.24, 0.26, 0]))
    root = ballistic(body, poses, SECONDS, NEVER).root
    pulls = np.diff(root[LEAP], 2, axis=0)
    assert np.ptp(pulls, axis=0).max() < 1e-9 and np.abs(pulls[0, ::2]).max() < 1e-9 and pulls[0, 1] < 0
    assert np.abs(root - poses.root)[np.r_[:12, 30:48]].max() == 0
    assert root[:, 1].max() == pytest.approx(poses.root[:, 1].max(), abs=0.04)


def test_a_hover_and_a_swing_from_the_hands_are_no_leaps(body):
    hover = risen(body, np.interp(SECONDS, [0.5, 0.55, 1.4, 1.45], [0, 0.3, 0.3, 0]))
    swing = risen(body, np.interp(SECONDS, [0.5, 0.7, 1, 1.2], [0, 0.24, 0.26, 0]))
    assert (ballistic(body, hover, SECONDS, NEVER).root == hover.root).all()
    assert (ballistic(body, swing, SECONDS, ~NEVER).root == swing.root).all()


def pulling_up(body):
    """With its wrists at one place."""
    poses, bend = standing(body, len(SECONDS)), np.interp(SECONDS, [0, 2], [0.1, 1.9])
    for side in ("left", "right"):
        poses.rotvecs[:, body.bone(f"{side}_upper_arm"), 0] = bend / 2 - 2.8
        poses.rotvecs[:, body.bone(f"{side}_forearm"), 0] = -bend
    return Poses(
        poses.rotvecs, poses.root + np.array([0, 1.3, 0]) - joints(body, poses, "left_hand", "right_hand").mean(1)
    )


def as_fit(poses):
    T = np.tile(np.eye(4), (len(SECONDS), 1, 1))
    T[:, :3, :3] = [[0, 0, 1], [0, -1, 0], [1, 0, 0]]
    return SimpleNamespace(seconds=SECONDS, poses=poses, is_person=True, travel_seen=True, T_camera_world=T)


def test_hands_hold_on_if_they_stay_while_the_body_moves(body):
    poses = pulling_up(body)
    quick = as_fit(poses)
    quick.seconds = SECONDS / 3
    assert holds(body, quick).all()
    assert not holds(body, as_fit(standing(body, len(SECONDS)))).any()


@pytest.mark.parametrize("stands", [False, True])
def test_hands_that_hold_on_do_not_slide(body, stands):
    poses = pulling_up(body)
    poses.root[:, 2] += 0.03 * np.sin(5 * SECONDS)
    held = holding_on(body, poses, SECONDS, np.ones((len(SECONDS), 2), bool), NEVER | stands)
    assert np.ptp(joints(body, held, "left_hand"), axis=0).max() < 0.02
    assert (held.root == poses.root).all() == stands
