import shutil
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from rotorig.flows.demo import Build, creature_rig, walk
from rotorig.formats.gltf import read_rig
from rotorig.formats.rigs import read_any_rig
from rotorig.kinematics.rotations import MIRROR_POINT
from rotorig.schemas.body import Poses
from rotorig.schemas.settings.ingest import IngestSettings
from rotorig.stages.ingest.anatomy import analyse

SETTINGS = IngestSettings(points=500)


def parent_of(body, name):
    return body.names[body.parents[body.names.index(name)]]


def vertices(rig, clip=None):
    return rig.skin.vertices(rig.skeleton.world(clip))


@pytest.mark.parametrize("ik_feet", [False, True])
def test_feet_hang_from_their_shins_and_a_clip_comes_back_through_the_body(ik_feet):
    build = Build(ik_feet=ik_feet)
    character, clip = analyse(creature_rig(build), SETTINGS), walk(build, 6)
    body = character.body
    assert parent_of(body, "foot_hind.L") == "lower_hind.L"
    assert body.names[body.mirror[body.names.index("upper_front.L")]] == "upper_front.R"
    assert len(body.legs) == 4
    again = character.clip(character.poses(clip), clip.seconds)
    assert np.abs(vertices(character.rig, again) - vertices(character.rig, clip)).max() < 0.01


@pytest.mark.parametrize("degrees", [90, 180, -35])
def test_any_facing_and_scale_give_the_same_body(degrees):
    rig, turn = creature_rig(), Rotation.from_euler("y", degrees, degrees=True)
    top = (rig.skeleton.parents < 0)[:, None]
    skeleton = replace(
        rig.skeleton,
        rotation_xyzw=np.where(top, turn.as_quat(), rig.skeleton.rotation_xyzw),
        scale=np.where(top, 100.0, rig.skeleton.scale),
    )
    character = analyse(replace(rig, skeleton=skeleton), SETTINGS)
    forward = character.T_world_body[:3, 2]
    np.testing.assert_allclose(forward / np.linalg.norm(forward), turn.apply([0, 0, 1]), atol=0.02)
    assert len(character.body.legs) == 4


@pytest.mark.parametrize("axis", range(3))
def test_a_flat_cut_out_has_a_body(axis):
    rig = creature_rig()
    flat = replace(rig.skin, positions=rig.skin.positions * (np.arange(3) != axis))
    body = analyse(replace(rig, skin=flat), SETTINGS).body
    assert np.isfinite(body.surface.points).all()
    assert np.isfinite(body.tips).all()


def test_the_travel_is_in_the_root_and_joints_keep_their_places():
    character = analyse(creature_rig(), SETTINGS)
    body, skeleton = character.body, character.rig.skeleton
    poses = Poses(np.zeros((2, len(body.names), 3)), body.joints[0] + np.array([[0, 0, 0], [0, 0, 1]]))
    moved = np.ptp(character.clip(poses, np.arange(2.0)).translation, axis=0).max(1) > 1e-6
    assert [skeleton.names[node] for node in np.flatnonzero(moved)] == ["root"]


@pytest.mark.parametrize(
    ("name", "legs", "forward"),
    [
        ("horse", 4, (0, 0, 1)),
        ("woman", 2, (0, 0, 1)),
        ("trex", 2, (0, 0, 1)),
        ("panda", 4, (0, 0, 1)),
        ("spider", 8, (0, 0, 1)),
        ("koi", 0, (0, 0, 1)),
        ("robot", 2, (0, 0, 1)),
        ("mech-stan", 2, (0, 0, 1)),
        ("cesium-man", 2, (1, 0, 0)),
    ],
)
def test_artists_rigs(shared, name, legs, forward):
    character = analyse(read_rig(shared / "data" / "rigs" / f"{name}.glb"), SETTINGS)
    body = character.body
    assert len(body.legs) == legs
    np.testing.assert_allclose(
        character.T_world_body[:3, 2] / np.linalg.norm(character.T_world_body[:3, 2]), forward, atol=0.02
    )
    np.testing.assert_allclose(body.joints[body.mirror] * MIRROR_POINT, body.joints, atol=0.03)
    assert abs(body.surface.points[:, 1].min()) < 0.03
    if name in ("horse", "woman", "trex"):
        assert (body.joints[body.limb_roots[body.legs], 1] > 0.15).all(), "a foot was left behind by its leg"


def test_a_t_pose_has_its_arms_let_down(shared):
    body = analyse(read_rig(shared / "data" / "rigs" / "mannequin.glb"), SETTINGS).body
    assert np.ptp(body.surface.points[:, 0]) < 0.5


def test_a_rig_whose_top_node_lies_above_its_hips_is_read_to_the_end(shared):
    if not shutil.which("blender"):
        pytest.skip("needs blender, which is not on PATH")
    body = analyse(read_any_rig(shared / "data/rigs/eagle.fbx"), IngestSettings(points=300)).body
    assert len(body.limb_roots) >= 5


def test_a_rig_that_hangs_from_its_head_is_rooted_in_its_middle_and_keeps_its_clips(shared):
    character = analyse(read_rig(shared / "data" / "rigs" / "snake.glb"), SETTINGS)
    body, clip = character.body, next(clip for clip in character.rig.clips if clip.name == "Dance")
    assert np.linalg.norm(body.surface.points[body.surface.bones[:, 0] == 0].mean(0) - body.joints[0]) < 0.05
    assert (body.parents < np.arange(len(body.parents))).all() and body.bone("head")
    again, size = character.clip(character.poses(clip), clip.seconds), np.ptp(vertices(character.rig), axis=0).max()
    assert np.abs(vertices(character.rig, again) - vertices(character.rig, clip)).mean() < 0.003 * size
