import numpy as np
import pytest
from numpy.testing import assert_allclose

from rotorig.kinematics.rotations import exp, log, unit
from rotorig.schemas.character import headings

from .conftest import FRAMES


def degrees(take, result, name, axis=(0, 1, 0)):
    """How far the hints have turned that bone, which must be about that axis."""
    before, after = (exp(one.poses.rotvecs[:, take.bone(name)]) for one in (take.plain, result))
    turns = log(before.mT @ after)
    assert_allclose(np.cross(turns, axis), 0, atol=1e-5)
    return np.degrees(np.unwrap(turns @ axis))


def spin(bone, degrees, frames=(30, 50)):
    return {"bone": bone, "frames": frames, "degrees": degrees, "spin": True}


def test_a_head_spins_at_an_even_pace_and_nothing_else_moves(person):
    result = person.told(turn=[spin("head", -720)])
    angles = degrees(person, result, "head")
    assert_allclose(angles[[0, 30, 40, 50, -1]], [0, 0, -360, -720, -720], atol=1e-3)
    paces = -np.diff(angles[30:51])
    assert np.ptp(paces[4:-4]) < 1e-3 and max(paces[0], paces[-1]) < 0.2 * paces[10]
    assert_allclose(result.joints, person.plain.joints, atol=1e-6)
    assert (result.fit.overlay.pixels[35] != person.fit.overlay.pixels[35]).any() and result.motion.doubts == ()


@pytest.mark.parametrize(("asked", "whole"), [(90, 0), (300, 360), (-400, -360)])
def test_a_spin_of_no_whole_turn_ends_on_the_nearest(person, asked, whole):
    angles = degrees(person, person.told(turn=[spin("head", asked)]), "head")
    assert_allclose(angles[50], asked, atol=1e-3)
    assert_allclose(angles[60:], whole, atol=1e-3)
    assert np.abs(np.diff(angles[50:])).max() < 15


def test_a_spin_keeps_its_pace_where_the_footage_ends_first(person):
    angles = degrees(person, person.told(turn=[spin("head", 360, (FRAMES - 21, FRAMES + 19))]), "head")
    assert_allclose(angles[-1], 180, atol=1e-3)


def test_turns_add_up_in_any_order_and_two_in_a_row_are_as_one(person):
    stretches = ((20, 40), 40), ((41, 80), 40), ((55, 58), -70)
    turns = [{"bone": "head", "frames": frames, "degrees": angle} for frames, angle in stretches]
    one, other = (person.told(turn=turns[::way]) for way in (1, -1))
    assert (one.motion.clip.rotation_xyzw == other.motion.clip.rotation_xyzw).all()
    angles = degrees(person, one, "head")
    assert_allclose(angles[[10, 20, 39, 42, 55, 58, 80, 90]], [0, 40, 40, 40, -30, -30, 40, 0], atol=1e-3)
    assert np.abs(np.diff(angles)).max() < 12


def test_a_forearm_twists_under_a_pinned_hand_without_moving_it(person):
    body, bone, pins = person.body, person.bone("left_forearm"), [person.pin("left_hand", 40, [5, -20])]
    turn = {"bone": "left_forearm", "frames": [30, 50], "degrees": 170}
    alone = degrees(person, person.told(turn=[turn]), "left_forearm", unit(body.tips[bone] - body.joints[bone]))
    assert_allclose(alone[30:51], 170, atol=1e-3)
    assert_allclose(person.told(turn=[turn], pin=pins).joints[40], person.told(pin=pins).joints[40], atol=0.003)


def test_a_hand_stays_at_its_pin_on_a_trunk_that_turns(person):
    pin = person.pin("left_hand", 40, [0, 0])
    result = person.told(turn=[{"bone": "spine", "frames": [30, 50], "degrees": 25}], pin=[pin])
    assert_allclose(degrees(person, result, "spine")[40], 25, atol=1e-3)
    assert_allclose(person.pixel("left_hand", 40, result.fit), pin["pixel"], atol=1)


def test_a_body_that_spins_lets_its_feet_go_round_with_it(person):
    result, legs = person.told(turn=[spin("hips", 360)]), person.body.legs
    assert_allclose(
        np.degrees(headings(result.poses) - headings(person.plain.poses))[[30, 40, 50]], [0, 180, 360], atol=0.1
    )
    assert_allclose(result.poses.rotvecs[:, 1:], person.plain.poses.rotvecs[:, 1:], atol=0.03)
    assert not result.motion.contacts[30:51, legs].any() and result.motion.contacts[[25, 55]][:, legs].all()


def test_a_body_that_is_turned_from_the_start_still_starts_as_the_rest_pose(person):
    result = person.told(turn=[{"bone": "hips", "frames": [0, 30], "degrees": 60}])
    assert_allclose(np.degrees(headings(result.poses) - headings(person.plain.poses))[[0, -1]], [0, -60], atol=0.1)


def test_a_tip_stands_for_its_bone_and_a_lock_overrules_a_turn(animal):
    tip = next(name for name in animal.body.with_tips().names if name.startswith("tail") and name.endswith(" tip"))
    name = tip.removesuffix(" tip")
    by_tip, by_bone = (animal.told(turn=[{"bone": one, "degrees": 50}]).poses.rotvecs for one in (tip, name))
    assert (by_tip == by_bone).all() and np.abs(by_tip - animal.plain.poses.rotvecs).max() > 0.5
    result = animal.told(turn=[{"bone": name, "degrees": 50}], lock=[{"bones": [name]}])
    assert_allclose(result.poses.rotvecs[:, animal.bone(name)], 0, atol=1e-6)
    assert result.motion.doubts == (f"the turn hint on {name!r} cannot be met in frames 0 to 95: the bone is locked",)
