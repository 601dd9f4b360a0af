"""From a person's landmarks, through the fit and refine, to a humanoid's clip."""

import numpy as np
import pytest

from rotorig.kinematics.rotations import unit
from rotorig.motion.contacts import leg_length
from rotorig.schemas.character import headings
from rotorig.schemas.landmarks import PERSON
from rotorig.schemas.roles import LONG_BONES, SIDES
from rotorig.schemas.settings import load_settings
from rotorig.stages.fit import fit
from rotorig.stages.refine import refine

from ..humanoids.conftest import LIMBS
from .acting import figure, film, joints, on_the_floor, point_the_arm, standing

SETTINGS = load_settings(assignments=["fit.iterations=0", "fit.search.points=500"])
SECONDS = np.arange(24) / 12


def eased(start, end):
    """From 0 to 1 between those times."""
    return (1 - np.cos(np.pi * np.clip((SECONDS - start) / (end - start), 0, 1))) / 2


def performed(character, filmed):
    fitted = fit(*filmed.inputs(character), None, SETTINGS.fit)
    assert fitted.is_person
    return character.poses(refine(character, fitted, None, SETTINGS.refine).clip)


def long_bones(body, poses):
    return unit(joints(body, poses, *LONG_BONES.values()) - joints(body, poses, *LONG_BONES))


def degrees_between(a, b):
    return np.degrees(np.arccos((a * b).sum(-1).clip(-1, 1)))


def knee_bends(body, poses):
    hip, knee, ankle = (joints(body, poses, f"left_{part}", f"right_{part}") for part in ("thigh", "shin", "foot"))
    return degrees_between(unit(knee - hip), unit(ankle - knee))


def lowest(body, poses):
    return body.sole_points(poses)[..., 1].min(1)


@pytest.fixture(scope="module")
def squat(humanoid):
    """Down and up again with one arm rising, on a character that was modelled with bent knees."""
    body, truth, down = humanoid.body, standing(humanoid.body, len(SECONDS)), eased(0.2, 0.8) - eased(0.9, 1.5)
    for side in SIDES:
        for part, angle in (("thigh", -0.8), ("shin", 1.4), ("foot", -0.6)):
            truth.rotvecs[:, body.bone(f"{side}_{part}"), 0] = angle * down
    truth.rotvecs[:, body.bone("left_upper_arm"), 0] = -1.4 * eased(0.3, 1.6)
    truth.rotvecs[:, body.bone("right_forearm"), 0] = -1.2 * down
    truth.root[:] += body.joints[body.bone("left_foot")] - joints(body, truth, "left_foot")[:, 0]
    character = figure(shin=("thigh", (0.1, 0.51, 0.09)))
    return truth, character.body, performed(character, film(humanoid, truth, SECONDS, azimuth=35))


def test_the_pose_comes_back(humanoid, squat):
    truth, body, poses = squat
    errors = degrees_between(long_bones(body, poses), long_bones(humanoid.body, truth))
    assert errors.mean() < 6
    assert errors.max() < 20
    assert np.abs(lowest(body, poses)).max() < 0.02


def test_knees_that_were_modelled_bent_straighten(squat):
    _, body, poses = squat
    bends = knee_bends(body, poses)
    assert knee_bends(body, standing(body, 1)).min() > 20
    assert bends[-3:].max() < 12
    assert bends.max() == pytest.approx(np.degrees(1.4), abs=12)


@pytest.fixture(scope="module")
def side_step(humanoid):
    """To the left, with the hands together in front, on a character with broad shoulders."""
    body, truth = humanoid.body, standing(humanoid.body, len(SECONDS))
    apart = 0.28 * (eased(0.3, 0.9) - eased(1.0, 1.6))
    for side, sign in zip(SIDES, (1, -1), strict=True):
        truth.rotvecs[:, body.bone(f"{side}_thigh"), 2] = sign * apart
        truth.rotvecs[:, body.bone(f"{side}_foot"), 2] = -sign * apart
        point_the_arm(body, truth, side, np.array([sign * 0.015, 0.68, 0.26]))
    right, left = np.diff(joints(body, truth, "right_foot", "left_foot")[..., 0], axis=0).T
    truth.root[1:, 0] -= np.cumsum(np.where(SECONDS[1:] < 0.95, right, left))
    arm = {part: (parent, (x + 0.12, y, z)) for part, (parent, (x, y, z)) in LIMBS.items() if y == 1.44}
    character = figure(**arm)
    return on_the_floor(body, truth), character.body, performed(character, film(humanoid, truth, SECONDS))


def test_a_side_step_goes_sideways(side_step):
    truth, _, poses = side_step
    (left, _, ahead), wanted = poses.root[-1] - poses.root[0], truth.root[-1, 0] - truth.root[0, 0]
    assert wanted > 0.2
    assert left == pytest.approx(wanted, rel=0.2)
    assert abs(ahead) < 0.25 * wanted
    assert np.degrees(np.abs(headings(poses))).max() < 10


def test_hands_that_meet_meet_on_a_broader_character(humanoid, side_step):
    truth, body, poses = side_step

    def gaps(body, poses, part):
        return np.linalg.norm(np.diff(joints(body, poses, f"left_{part}", f"right_{part}"), axis=1), axis=-1)

    assert gaps(body, poses, "upper_arm").min() > gaps(humanoid.body, truth, "upper_arm").max() + 0.1
    assert gaps(body, poses, "hand") == pytest.approx(gaps(humanoid.body, truth, "hand"), abs=0.04)


def test_a_held_rise_stays_up(humanoid):
    body, truth = humanoid.body, standing(humanoid.body, len(SECONDS))
    for side, sign in zip(SIDES, (1, -1), strict=True):
        point_the_arm(body, truth, side, np.array([sign * 0.3, 1.0, 0.1]))
    truth.root[:, 1] += 0.22 * eased(0.6, 1.0)
    heights = lowest(body, performed(humanoid, film(humanoid, truth, SECONDS, azimuth=20, height=0.65)))
    assert heights[:5] == pytest.approx(0, abs=0.02)
    assert heights[-8:] == pytest.approx(0.22, abs=0.06)


def test_legs_out_of_the_picture_stand_on_the_floor(humanoid):
    body, truth = humanoid.body, standing(humanoid.body, len(SECONDS))
    truth.rotvecs[:, body.bone("right_forearm"), 0] = -1.8 * eased(0.3, 1.2)
    truth.rotvecs[:, body.bone("left_shin"), 0] = 1.0
    filmed = film(humanoid, truth, SECONDS, azimuth=-25, height=0.75, distance=0.8)
    assert not filmed.points.confidence[:, [PERSON.index(f"{side}_knee") for side in SIDES]].any()
    poses = performed(humanoid, filmed)
    feet = body.sole_points(poses)[..., 1]
    for leg in body.legs:
        assert feet[:, body.sole_limb == leg].min(1) == pytest.approx(0, abs=0.04 * leg_length(body))
    assert knee_bends(body, poses).max() < 20
    errors = degrees_between(long_bones(body, poses), long_bones(body, truth))
    assert errors[:, list(LONG_BONES).index("right_forearm")].mean() < 10
