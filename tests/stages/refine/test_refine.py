from dataclasses import replace

import numpy as np
import pytest

from rotorig.flows.demo import Build, creature_rig, walk
from rotorig.formats.gltf import read_rig
from rotorig.kinematics.rotations import about, exp, log
from rotorig.motion.contacts import leg_length, measure_feet
from rotorig.motion.feet import plant
from rotorig.schemas.body import Poses
from rotorig.schemas.character import headings
from rotorig.schemas.fit import Fit, Morphology
from rotorig.schemas.footage import Footage
from rotorig.schemas.hints import Hints
from rotorig.schemas.settings.ingest import IngestSettings
from rotorig.schemas.settings.refine import RefineSettings
from rotorig.stages.hints import corrections
from rotorig.stages.ingest.anatomy import analyse
from rotorig.stages.refine import refine
from rotorig.stages.refine.calm import flattened, low_pass
from rotorig.stages.refine.echo import echoed
from rotorig.stages.refine.posture import without_build

FRAMES, BUILD = 60, Build(ik_feet=True)
SECONDS = np.arange(FRAMES) / 24


@pytest.fixture(scope="module")
def character():
    return analyse(creature_rig(BUILD), IngestSettings(points=400))


@pytest.fixture(scope="module")
def truth(character):
    return character.poses(walk(BUILD, FRAMES))


def refined(character, poses, travel_seen=True, seen=1.0, hints=None, on_feet=True, **settings):
    body = character.body
    fit = Fit(
        seconds=SECONDS,
        poses=poses,
        travel_seen=travel_seen,
        morphology=Morphology(body.joints, body.surface.points),
        T_camera_world=np.tile(np.eye(4), (FRAMES, 1, 1)),
        K=np.eye(3),
        overlay=None,
        seen=np.full((FRAMES, len(body.names)), seen),
        confidence=np.ones((FRAMES, len(body.limb_roots))),
        doubts=(),
        on_feet=on_feet,
        loss_names=(),
        losses=np.zeros((0, 0)),
    )
    told = hints and corrections(Footage(np.zeros((FRAMES, 9, 9, 3)), SECONDS), character, Hints(**hints))
    motion = refine(character, fit, told, RefineSettings(**settings))
    return motion, character.poses(motion.clip)


def travel(poses):
    return poses.root[-1, 2] - poses.root[0, 2]


def skating(body, poses, standing):
    return np.linalg.norm(measure_feet(body, poses).steps, axis=-1)[standing[1:] & standing[:-1]].mean() * 24


def test_skating_and_sinking_feet_are_planted(character, truth):
    body = character.body
    sloppy = Poses(truth.rotvecs, truth.root * [1, 1, 1.2] + np.outer(np.sin(3 * SECONDS), [0.01, 0.01, 0]))
    motion, poses = refined(character, sloppy)
    standing = motion.contacts[:, body.legs]
    assert 0.5 < standing.mean() < 0.9
    assert skating(body, poses, standing) < 0.15 * skating(body, sloppy, standing)
    heights = measure_feet(body, poses).heights
    assert np.abs(heights[standing]).mean() < 0.002
    assert heights.min() > -0.006


def test_feet_that_skim_the_floor_do_not_cancel_the_travel(character, truth):
    stiff = truth.rotvecs.copy()
    stiff[:, [name.startswith(("lower", "foot")) for name in character.body.names]] = 0
    assert 0.8 < travel(plant(character.body, Poses(stiff, truth.root), SECONDS)[0]) / travel(truth) < 1.4


def test_a_foot_that_drags_through_its_swing_is_lifted(character, truth):
    body, stiff = character.body, truth.rotvecs.copy()
    stiff[:, [name.startswith(("lower", "foot")) for name in body.names]] = 0
    dragging, lifted = (
        measure_feet(body, plant(body, Poses(stiff, truth.root), SECONDS, lift=lift)[0]) for lift in (False, True)
    )
    speeds = np.linalg.norm(dragging.steps, axis=-1)
    swinging = np.minimum(speeds[1:], speeds[:-1]) > np.quantile(speeds, 0.7)
    before, after = (np.mean(feet.heights[1:-1][swinging] < 0.005) for feet in (dragging, lifted))
    assert before > 0.3
    assert after < 0.1


def test_an_upright_bodys_lean_is_acting_where_a_long_ones_is_build(character):
    body = character.body
    tall = replace(body, surface=replace(body.surface, points=body.surface.points * [1, 4, 1]))
    leaning = Poses(np.zeros((FRAMES, len(body.names), 3)), np.zeros((FRAMES, 3)))
    leaning.rotvecs[:, 0, 0] = 0.3
    assert without_build(tall, leaning, 1).rotvecs[0, 0, 0] > 0.22
    assert without_build(body, leaning, 1).rotvecs[0, 0, 0] < 0.1


def test_it_starts_where_the_rest_pose_stands_and_faces_and_turns_as_filmed(character, truth):
    rotvecs = truth.rotvecs.copy()
    rotvecs[:, 0] = log(about(1, 2.5 + 0.2 * SECONDS) @ exp(rotvecs[:, 0]))
    poses = refined(character, Poses(rotvecs, truth.root @ about(1, 2.7).T + np.array([3, 0.2, -1])))[1]
    np.testing.assert_allclose(poses.root[0], character.body.joints[0], atol=0.03)
    assert headings(poses)[0] == pytest.approx(0, abs=0.08)
    assert np.ptp(headings(poses)) == pytest.approx(0.2 * SECONDS[-1], abs=0.1)


def test_unseen_travel_comes_from_the_feet_but_a_treadmill_stays_put(character, truth):
    on_the_spot = Poses(truth.rotvecs, truth.root * [1, 1, 0])
    assert travel(refined(character, on_the_spot, travel_seen=False)[1]) == pytest.approx(travel(truth), rel=0.15)
    motion, poses = refined(character, on_the_spot)
    assert abs(travel(poses)) < 0.05
    assert motion.contacts[:, character.body.legs].mean() < 0.3


def test_feet_that_never_rest_in_the_footage_still_stand(character, truth):
    body = character.body
    rotvecs = np.zeros_like(truth.rotvecs)
    rotvecs[:, body.limb_roots[body.legs], 0] = (0.25 * np.sin(20 * SECONDS))[:, None] * [1, -1, -1, 1]
    before = Poses(rotvecs, body.joints[0] + np.outer(np.sin(9 * SECONDS).clip(0), [0, 0.1, 0]))
    after, contacts = plant(body, before, SECONDS)
    standing = contacts[:, body.legs]
    assert standing.any(1).mean() > 0.2
    assert skating(body, after, standing) < 0.25 * skating(body, before, standing)


def test_a_locked_bone_and_those_below_it_keep_the_neutral_pose(character, truth):
    body = character.body
    thigh = body.limb_roots[1]
    poses = refined(character, truth, hints={"lock": [{"bones": [body.names[thigh]], "frames": [20, 39]}]})[1]
    np.testing.assert_allclose(poses.rotvecs[20:40, body.below[thigh]], 0, atol=1e-6)
    assert np.ptp(poses.rotvecs[:15, thigh, 0]) > 0.2
    assert np.abs(np.diff(poses.rotvecs[:, thigh], axis=0)).max() < 0.2


def test_a_hanging_head_is_build_but_grazing_is_acting(character, truth):
    neck = character.body.names.index("neck")
    kept = []
    for bend in (0.15, 1.2):
        rotvecs = truth.rotvecs.copy()
        rotvecs[:, neck, 0] += bend - np.median(rotvecs[:, neck, 0])
        kept.append(refined(character, Poses(rotvecs, truth.root))[1].rotvecs[:, neck, 0].mean() / bend)
    assert kept[0] < 0.5
    assert kept[1] > 0.75


def test_a_body_with_its_legs_drawn_up_is_left_aloft(character, truth):
    rotvecs = truth.rotvecs.copy()
    rotvecs[:, character.body.limb_roots[character.body.legs], 0] = 2.0
    bobbing = truth.root + np.outer(np.sin(4 * SECONDS), [0, 0.1, 0])
    motion, poses = refined(character, Poses(rotvecs, bobbing))
    assert not motion.contacts.any()
    assert np.ptp(poses.root[:, 1]) == pytest.approx(np.ptp(bobbing[:, 1]), rel=0.1)


def test_hidden_bones_are_calmer_than_seen_ones(character, truth):
    noisy = Poses(truth.rotvecs + np.random.default_rng(0).normal(0, 0.015, truth.rotvecs.shape), truth.root)
    seen, hidden = (refined(character, noisy, seen=seen, plant_feet=False)[1] for seen in (1.0, 0.0))
    roughness = [np.abs(np.diff(poses.rotvecs, 4, axis=0)).mean() for poses in (noisy, seen, hidden)]
    assert roughness[0] > 1.5 * roughness[1] > 4 * roughness[2]


def test_a_hidden_leg_echoes_its_twin(character, truth):
    body, rotvecs = character.body, truth.rotvecs.copy()
    hidden = body.below[body.names.index("upper_front.L")]
    rotvecs[:, hidden] = body.mirrored(rotvecs)[:, hidden]
    mended = echoed(body, Poses(rotvecs, truth.root), SECONDS, np.tile(1.0 - hidden, (FRAMES, 1)))
    assert np.abs(mended.rotvecs - truth.rotvecs).mean() < 0.15 * np.abs(rotvecs - truth.rotvecs).mean()


def test_a_walk_filmed_on_a_slope_has_all_four_feet_on_the_floor(character, truth):
    rotvecs = truth.rotvecs.copy()
    rotvecs[:, 0, 0] -= 0.15
    motion = refined(character, Poses(rotvecs, truth.root), own_posture=0)[0]
    assert motion.contacts[:, character.body.legs].mean(0).min() > 0.4


@pytest.mark.parametrize(("azimuth", "kept"), [(90, 0.34), (0, 1)])
def test_sideways_sway_is_doubted_only_from_the_side(character, truth, azimuth, kept):
    spine, rotvecs = character.body.names.index("spine"), truth.rotvecs.copy()
    rotvecs[:, spine] = 0.1 * np.sin(5 * SECONDS)[:, None]
    calm = flattened(character.body, Poses(rotvecs, truth.root), about(1, np.full(FRAMES, np.radians(azimuth))))
    np.testing.assert_allclose(np.ptp(calm.rotvecs[:, spine], axis=0), [0.2, 0.2 * kept, 0.2 * kept], atol=0.01)


def test_a_climb_is_brought_to_the_floor_but_a_leap_is_not(character, truth):
    leap = 0.2 * np.exp(-(((SECONDS - 1.2) / 0.15) ** 2))
    poses = refined(character, Poses(truth.rotvecs, truth.root + np.outer(0.1 * SECONDS + leap, [0, 1, 0])))[1]
    lowest = measure_feet(character.body, poses).heights.min(1)
    assert np.abs(lowest[np.abs(SECONDS - 1.2) > 0.6]).max() < 0.015
    assert lowest.max() > 0.14


def test_a_climb_too_high_to_be_a_misjudged_floor_is_kept(character, truth):
    rise = np.interp(SECONDS, [0.3, 1.5], [0, 0.6])
    _, poses = refined(character, Poses(truth.rotvecs, truth.root + np.outer(rise, [0, 1, 0])))
    assert poses.root[-1, 1] - poses.root[0, 1] == pytest.approx(0.6, abs=0.12)


def test_a_body_that_lies_down_rests_on_the_floor_and_does_not_creep(character, truth):
    body, rotvecs = character.body, np.zeros_like(truth.rotvecs)
    rotvecs[:, 0, 2] = np.interp(SECONDS, [0.3, 0.8], [0, 1.7])
    root = body.joints[0] + np.outer(SECONDS, [0.05, 0, 0])
    root[:, 1] += 0.03 * SECONDS - body.points(Poses(rotvecs, root))[..., 1].min(1)
    _, poses = refined(character, Poses(rotvecs, root), on_feet=False)
    lying = SECONDS > 1.2
    assert np.abs(body.points(poses)[lying, :, 1].min(1)).max() < 0.02
    assert np.ptp(poses.root[lying, 0]) < 0.01
    assert np.abs(poses.rotvecs[0, ~np.isin(body.limb, body.legs)]).max() < 0.1  # the lying is not taken for its build


def test_a_head_that_is_lowered_for_most_of_the_clip_does_not_start_thrown_back(character, truth):
    neck, rotvecs = character.body.names.index("neck"), truth.rotvecs.copy()
    rotvecs[:, neck, 0] = np.interp(SECONDS, [0.3, 0.8], [0, 0.4])
    bend = refined(character, Poses(rotvecs, truth.root))[1].rotvecs[:, neck, 0]
    assert bend[0] == pytest.approx(0, abs=0.05)


def test_the_low_pass_halves_its_cutoff():
    wave = np.sin(2 * np.pi * 0.125 * np.arange(200))
    assert np.abs(low_pass(wave, 0.125)[50:150]).max() == pytest.approx(0.5, abs=0.01)


def test_a_pair_of_legs_that_is_hidden_for_a_stride_goes_on_with_its_gait(character, truth):
    body, seen = character.body, np.ones(truth.rotvecs.shape[:2])
    seen[24:, body.below[[body.names.index(f"upper_front.{side}") for side in "LR"]].any(0)] = 0
    frozen = Poses(truth.rotvecs * seen[..., None], truth.root)
    errors = [np.abs(one.rotvecs - truth.rotvecs)[28:].mean() for one in (frozen, echoed(body, frozen, SECONDS, seen))]
    assert errors[1] < 0.4 * errors[0]


def test_a_wide_swing_towards_the_camera_is_believed(character, truth):
    leg, rotvecs = character.body.names.index("upper_hind.L"), truth.rotvecs.copy()
    rotvecs[:, leg, 2] = 0.7 * np.sin(5 * SECONDS)
    calm = flattened(character.body, Poses(rotvecs, truth.root), about(1, np.full(FRAMES, np.pi / 2)))
    assert np.ptp(calm.rotvecs[:, leg, 2]) > 1.3


def test_travel_that_was_measured_is_kept_although_the_feet_step_less_far(character, truth):
    far = Poses(truth.rotvecs, truth.root * [1, 1, 1.15])
    by_steps, kept = (plant(character.body, far, SECONDS, keep_travel=keep)[0] for keep in (False, True))
    assert travel(kept) == pytest.approx(travel(far), rel=0.03)
    assert travel(by_steps) < 0.95 * travel(far)


def test_a_head_that_is_down_at_the_floor_throughout_stays_down(character, truth):
    body, poses = character.body, Poses(truth.rotvecs.copy(), truth.root)
    muzzle = body.surface.points[:, 2].argmax()
    neck = body.below[:, body.surface.bones[muzzle, 0]] & ~body.below[:, body.limb_roots[1:]].any(1)

    def height(poses):
        return body.points(poses)[:, muzzle, 1].mean() / leg_length(body)

    poses.rotvecs[:, neck.argmax(), 0] += 0.2
    assert height(without_build(body, poses, 1)) > height(poses) + 0.1
    poses.rotvecs[:, neck.argmax(), 0] += 1.5
    assert height(without_build(body, poses, 1)) == pytest.approx(height(poses), abs=0.03)


def test_straight_legs_that_are_lifted_clear_of_the_floor_fold_more_evenly_than_frame_by_frame(
    character, truth, monkeypatch
):
    body, rotvecs = character.body, truth.rotvecs.copy()
    below_the_hips = np.isin(body.limb, body.legs) & ~np.isin(np.arange(len(body.limb)), body.limb_roots)
    rotvecs[:, below_the_hips] = 0.002 * np.random.default_rng(0).normal(size=rotvecs[:, below_the_hips].shape)

    def snap():
        planted = plant(body, Poses(rotvecs, truth.root), SECONDS, lift=True)[0]
        return np.abs(np.diff(planted.rotvecs - rotvecs, 2, axis=0)).max()

    agreed = snap()
    monkeypatch.setattr("rotorig.motion.feet.AGREEING_SECONDS", 1e-6)
    assert agreed < 0.85 * snap()


def test_sprawled_legs_keep_their_whole_stride_when_seen_from_the_side(shared):
    spider = analyse(read_rig(shared / "data" / "rigs" / "spider.glb"), IngestSettings(points=400)).body
    feet = np.array([spider.soles[spider.sole_limb == leg].mean(0) for leg in spider.legs])
    hip = spider.limb_roots[spider.legs[np.abs(feet[:, 0]).argmax()]]
    poses = Poses(np.zeros((FRAMES, *spider.joints.shape)), np.zeros((FRAMES, 3)))
    poses.rotvecs[:, hip, 1] = 0.15 * np.sin(5 * SECONDS)
    calm = flattened(spider, poses, about(1, np.full(FRAMES, np.pi / 2)))
    np.testing.assert_allclose(calm.rotvecs, poses.rotvecs, atol=0.01)
