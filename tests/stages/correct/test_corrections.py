from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from rotorig.kinematics.rotations import exp, log, unit
from rotorig.motion.contacts import measure_feet
from rotorig.schemas.body import Poses
from rotorig.schemas.character import headings
from rotorig.stages.correct.easing import EASE_SECONDS, eased
from rotorig.stages.correct.reaching import _right_jacobian

from .conftest import FRAMES, SECONDS, Take

FOOT, STRETCH = "foot_hind.L", [44, 50]


def moved(take, result):
    return np.linalg.norm(result.joints - take.plain.joints, axis=-1)


def on_one_leg(take):
    return {
        "pin": [take.pin(FOOT, 47, [15, -20])],
        "depth": [{"bone": FOOT, "frames": STRETCH, "nearer": 0.04}],
        "hold": [{"bone": FOOT, "frames": [46, 50]}],
        "contact": [{"bone": FOOT, "frames": [44, 46]}, {"bone": FOOT, "frames": [47, 50], "down": False}],
        "lock": [{"bones": ["lower_hind.L"], "frames": STRETCH}],
    }


@pytest.mark.parametrize("kind", ["pin", "depth", "hold", "contact", "lock"])
def test_a_hint_moves_only_its_limb_and_only_around_its_frames(animal, kind):
    distances = moved(animal, animal.told(**{kind: on_one_leg(animal)[kind]}))
    own = animal.body.limb == animal.body.limb[animal.bone(FOOT)]
    assert distances[:, own].max() > 0.005
    assert max(distances[:, ~own].max(), distances[:21].max(), distances[74:].max()) < 1e-6


@settings(max_examples=8)
@given(st.sampled_from([FOOT, "foot_front.R", "head", "tail3"]), st.integers(0, FRAMES - 1), st.floats(0, 1))
def test_a_pin_is_met_by_the_fit_and_by_the_character(animal, name, frame, share):
    """It is put where the joint is at another time, and a little towards its limb's root."""
    body, bone, rotvecs = animal.body, animal.bone(name), animal.fit.poses.rotvecs.copy()
    parent = body.parents[bone]
    rotvecs[:, parent, 0] += 0.2 + 0.3 * share
    pixel = animal.pixel(name, frame, replace(animal.fit, poses=Poses(rotvecs, animal.fit.poses.root)))
    result = animal.told(pin=[{"bone": name, "frame": frame, "pixel": pixel.tolist()}])
    assert_allclose(animal.pixel(name, frame, result.fit), pixel, atol=0.5)
    shift = (result.joints - animal.plain.joints)[frame, bone] @ animal.R_camera_world.T
    assert_allclose(shift[:2] * 300, pixel - animal.pixel(name, frame), atol=3)
    assert result.motion.doubts == () and (result.fit.overlay.pixels[frame] != animal.fit.overlay.pixels[frame]).any()


def test_a_pin_fades_over_its_own_frames(animal):
    for frames in ([46, 49], [10, 80]):
        result = animal.told(pin=[animal.pin("tail3", 47, [0, -15]) | {"frames": frames}])
        assert np.flatnonzero(moved(animal, result).max(1) > 1e-7)[[0, -1]].tolist() == frames


def test_the_order_of_hints_does_not_count(animal):
    pins = [animal.pin(FOOT, 40, [9, -12]), animal.pin(FOOT, 44, [-9, -20]), animal.pin("head", 44, [0, 9])]
    contacts = [{"bone": FOOT, "frames": [10, 30], "down": False}, {"bone": FOOT, "frames": [14, 17]}]
    one, other = (animal.told(pin=pins[::way], contact=contacts[::way]).motion for way in (1, -1))
    assert (one.clip.rotation_xyzw == other.clip.rotation_xyzw).all()
    assert (np.flatnonzero(one.contacts[10:31, animal.body.limb[animal.bone(FOOT)]]) + 10).tolist() == [14, 15, 16, 17]


def test_a_swap_mends_legs_that_the_fit_exchanged(animal):
    body, rotvecs = animal.body, animal.fit.poses.rotvecs.copy()
    hind = np.array(["hind" in name for name in body.names])
    rotvecs[40:60, hind] = body.mirrored(rotvecs)[40:60, hind]
    wrong = Take(animal.character, Poses(rotvecs, animal.fit.poses.root), animal.R_camera_world)
    result = wrong.told(swap=[{"bones": [FOOT], "frames": [40, 59]}])
    before, after = (
        np.linalg.norm(one.joints - one.joints[:, :1] - animal.plain.joints + animal.plain.joints[:, :1], axis=-1)
        for one in (wrong.plain, result)
    )
    assert after[40:60, hind].mean() < 0.2 * before[40:60, hind].mean()
    assert moved(wrong, result)[:, ~hind].max() < 1e-6 and moved(wrong, result)[:16].max() < 1e-6
    assert_allclose(result.fit.poses.rotvecs, animal.fit.poses.rotvecs, atol=0.1)


def test_a_told_contact_stands_on_the_floor_without_sliding(animal):
    leg = animal.body.limb[animal.bone(FOOT)]
    first = 30 + np.flatnonzero(np.diff(animal.plain.motion.contacts[30:, leg].astype(int)) > 0)[0] - 2
    result = animal.told(contact=[{"bone": FOOT, "frames": [first, first + 5]}])
    before, feet = (measure_feet(animal.body, one.poses) for one in (animal.plain, result))
    number, frames = animal.body.legs.tolist().index(leg), slice(first, first + 5)
    assert result.motion.contacts[frames, leg].all() and result.motion.doubts == ()
    assert np.abs(feet.heights[frames, number]).max() < 0.008 < before.heights[frames, number].max()
    assert np.abs(feet.steps[frames, number]).max() < 0.2 * np.abs(before.steps[frames, number]).max()


def test_what_cannot_be_met_is_said(animal):
    result = animal.told(
        pin=[animal.pin("tail3", 5, [0, 200])],
        contact=[{"bone": "foot_front.R", "frames": [10, 90]}],
        hold=[{"bone": "head", "frames": [10, 90]}],
        depth=[{"bone": FOOT, "frames": [20, 20], "nearer": 0.9}],
    )
    starts = [
        "pin hint on 'tail3'",
        "depth hint on 'foot_hind.L'",
        "hold hint on 'head'",
        "contact hint on 'upper_front.R'",
    ]
    assert [line.split(" cannot be met")[0] for line in result.motion.doubts] == [f"the {start}" for start in starts]
    assert "in frame 5: it is " in result.motion.doubts[0] and np.isfinite(result.joints).all()


def test_a_lock_outlasts_the_other_hints(animal):
    thigh = animal.bone("upper_hind.L")
    result = animal.told(lock=[{"bones": ["upper_hind.L"]}], swap=[{}], pin=[animal.pin(FOOT, 9, [60, -40])])
    assert_allclose(result.poses.rotvecs[:, animal.body.below[thigh]], 0, atol=1e-6)
    assert np.ptp(result.poses.rotvecs[:, animal.body.mirror[thigh], 0]) > 0.3
    assert "the pin hint" in result.motion.doubts[0]


def test_a_hand_comes_nearer_at_its_pixel_and_holds_still_where_it_is_pinned(person):
    hand, frames = person.bone("left_hand"), slice(30, 61)
    result = person.told(depth=[{"bone": "left_hand", "frames": [30, 60], "nearer": 0.08}])
    assert_allclose((result.joints - person.plain.joints)[frames, hand, 2], 0.08, atol=0.015)
    assert_allclose(person.pixel("left_hand", 45, result.fit), person.pixel("left_hand", 45), atol=1)

    pin = person.pin("left_hand", 40, [10, -50])
    result = person.told(hold=[{"bone": "left_hand", "frames": [30, 60]}], pin=[pin])
    assert np.ptp(result.joints[frames, hand], axis=0).max() < 0.005 < np.ptp(person.plain.joints[frames, hand, 2])
    assert_allclose(person.pixel("left_hand", 58, result.fit), pin["pixel"], atol=1)
    assert moved(person, result)[:, person.body.limb != person.body.limb[hand]].max() < 1e-6


@pytest.mark.parametrize(("end", "hinge", "way"), [("right_hand", "right_forearm", -1), ("left_foot", "left_shin", 1)])
def test_a_straight_limb_that_is_pushed_in_bends_the_way_that_it_can(person, end, hinge, way):
    result = person.told(pin=[person.pin(end, 40, [0, -40])])
    assert way * result.poses.rotvecs[40, person.bone(hinge), 0] > 0.4 and result.motion.doubts == ()


def test_the_head_looks_at_a_pixel_or_at_the_camera(person, animal):
    def gaze(take, **look):
        result = take.told(look=[{"frames": STRETCH, **look}])
        assert moved(take, result)[:, ~take.body.below[take.body.bone("neck") or take.bone("head")]].max() < 1e-6
        return take.body.matrices(result.poses)[47, take.bone("head"), :3, 2], result.motion.doubts

    assert gaze(person, pixel=(person.pixel("head", 47) + np.array([100, 0])).tolist())[0][0] > 0.98
    aside = (person.pixel("head", 47) + np.array([100, 0])).tolist()
    assert_allclose(gaze(person, pixel=aside, nearer=0.3)[0], [0.7, 0, 0.7], atol=0.1)
    assert gaze(animal)[0][0] < -0.9
    assert "degrees out" in gaze(animal, pixel=[0, 200])[1][0]


def test_one_who_faces_the_other_way_has_the_same_outline(person):
    result, body = person.told(facing=[{"frames": [30, 60]}]), person.body
    assert_allclose(
        np.abs(headings(result.poses)[[10, 45]] - headings(person.plain.poses)[[10, 45]]), [0, np.pi], atol=0.05
    )
    assert_allclose(result.joints[45, body.mirror, :2], person.plain.joints[45, :, :2], atol=0.01)
    assert np.abs(np.diff(headings(result.poses))).max() < 1.5


def test_one_in_profile_who_faces_the_other_way_is_turned_half_round(person):
    aside = Take(person.character, person.fit.poses, person.R_camera_world @ exp(np.array([0, np.pi / 2, 0])))
    result, body = aside.told(facing=[{"frames": [30, 60]}]), person.body
    turns = np.abs(headings(result.poses) - headings(aside.plain.poses))
    assert_allclose(turns[[10, 45]], [0, np.pi], atol=0.05)
    ends = [body.bone(role) for role in ("left_hand", "right_hand", "left_foot", "head")]
    assert_allclose(result.joints[45, body.mirror[ends]], aside.plain.joints[45, ends], atol=0.04)


def test_a_clip_that_is_turned_throughout_still_starts_as_the_rest_pose_and_walks_forwards(animal):
    slanted = Take(animal.character, animal.fit.poses, animal.R_camera_world @ exp(np.array([0, 0.9, 0])))
    result = slanted.told(facing=[{}])
    assert_allclose(result.joints[:, animal.body.mirror] * [-1, 1, 1], slanted.plain.joints, atol=0.01)
    seen, before = (one.motion.R_camera_world[0] @ [0, 0, 1] for one in (result, slanted.plain))
    assert_allclose(seen, before * [1, 1, -1], atol=0.02)


@given(st.dictionaries(st.integers(0, FRAMES - 1), st.floats(-1, 1), min_size=1))
def test_an_eased_curve_passes_its_keys_stays_within_them_and_ends(keys):
    values, keyed = np.ones((FRAMES, 1)), np.zeros((FRAMES, 1), bool)
    values[list(keys), 0], keyed[list(keys)] = np.round(list(keys.values()), 6), True
    curve = eased(values, keyed, SECONDS)
    assert (curve[keyed] == values[keyed]).all() and np.abs(curve).max() <= np.abs(values[keyed]).max() + 1e-12
    assert not curve[np.abs(SECONDS[:, None] - SECONDS[list(keys)]).min(1) > EASE_SECONDS].any()


@given(st.integers(0, 1000))
def test_the_right_jacobian_is_the_derivative_of_exp(seed):
    rotvec, step = np.random.default_rng(seed).normal(size=(2, 3))
    step = 1e-6 * unit(step)
    assert_allclose(log(exp(rotvec).T @ exp(rotvec + step)), _right_jacobian(rotvec) @ step, atol=1e-10)


def test_the_tip_of_a_last_bone_can_be_pinned(animal):
    tip = next(name for name in animal.body.with_tips().names if name.startswith("tail") and name.endswith(" tip"))
    pin = animal.pin(tip, 47, [0, -12])
    result = animal.told(pin=[pin])
    assert_allclose(animal.pixel(tip, 47, result.fit), pin["pixel"], atol=1)
    turned = np.abs(result.poses.rotvecs - animal.plain.poses.rotvecs)[47].max(1) > 1e-4
    assert turned[animal.bone(tip.removesuffix(" tip"))]
    assert {animal.body.roles[bone] for bone in np.flatnonzero(turned)} == {"tail"}
