from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from rotorig.flows.demo import Build, creature_rig, walk
from rotorig.formats.gltf import read_rig
from rotorig.formats.gltf.colours import to_linear
from rotorig.formats.timing import frames_of

Usd = pytest.importorskip("pxr.Usd", reason="needs the usd extra")


def gap(players, rig, file, clip, name=None):
    return players.gap(rig, clip, players.in_usd(players.Showing(file, name or clip.name, clip.seconds)))


@pytest.mark.parametrize(
    ("ending", "start"), [("usd", b"PXR-"), ("usda", b"#usd"), ("usdc", b"PXR-"), ("usdz", b"PK\3\4")]
)
def test_each_kind_poses_as_we_do_and_has_the_colours(players, write, ending, start):
    rig, clip = creature_rig(), replace(walk(Build(), 5), seconds=np.array([0, 0.04, 0.05, 0.2, 0.25]))
    file = write(rig, f"a.{ending}", clip)
    assert file.read_bytes().startswith(start)
    assert gap(players, rig, file, clip) < 1e-5
    stage = Usd.Stage.Open(str(file))
    colours = stage.GetAttributeAtPath("/Character/Mesh.primvars:displayColor").Get()
    assert_allclose(colours, to_linear(rig.skin.face_colours), atol=1e-6)
    assert stage.GetEndTimeCode() / stage.GetTimeCodesPerSecond() == pytest.approx(0.25)


def test_usds_own_validators_find_no_fault(write):
    from pxr import UsdValidation

    stage = Usd.Stage.Open(str(write(creature_rig(), "a.usdz", walk(Build(), 5))))
    validators = UsdValidation.ValidationRegistry().GetOrLoadAllValidators()
    faults = [fault.GetMessage() for fault in UsdValidation.ValidationContext(validators).Validate(stage)]
    assert validators and not faults


def test_odd_scales_and_names_and_a_second_skin_bound_in_another_pose(players, write):
    rig, clip = creature_rig(), walk(Build(), 5)
    skeleton, skin, count = rig.skeleton, rig.skin, len(rig.skin.binding_node)
    scale = np.where(skeleton.parents[:, None] < 0, 39.37, skeleton.scale)
    names = tuple("3 é/" + "." * (node % 3) for node in range(len(scale)))
    other = np.linalg.inv(skeleton.world(clip)[3, skin.binding_node])
    skin = replace(
        skin,
        binding_node=np.tile(skin.binding_node, 2),
        inverse_bind=np.concatenate([skin.inverse_bind, other]),
        binding_skin=np.repeat([0, 1], count),
        bindings=skin.bindings + count * (skin.positions[:, :1] > 0),
    )
    rig = replace(rig, skeleton=replace(skeleton, scale=scale, names=names), skin=skin)
    clip = replace(clip, scale=np.broadcast_to(scale, clip.scale.shape))
    assert gap(players, rig, write(rig, "a.usdc", clip), clip) < 1e-5


def test_a_rig_with_z_up_is_stood_up(players, write):
    rig, clip = replace(creature_rig(), up="z"), walk(Build(), 2)
    theirs = players.in_usd(players.Showing(write(rig, "a.usdc", clip), "walk", clip.seconds))
    assert_allclose(theirs[..., 1], rig.skin.vertices(rig.skeleton.world(clip))[..., 2], atol=1e-5)


def test_several_thinned_clips_are_variants(players, write):
    rig, clips = creature_rig(), [walk(Build(), 60, rate=120), walk(Build(), 9)]
    file = write(rig, "a.usdc", *clips, tolerance=0.005)
    assert 1e-4 < gap(players, rig, file, clips[0]) < 0.005
    assert gap(players, rig, file, clips[1], "walk_1") < 0.005
    stage = Usd.Stage.Open(str(file))
    assert stage.GetAttributeAtPath("/Character/Skeleton/walk.rotations").GetNumTimeSamples() < 30


def test_a_real_rig_with_props_and_two_skins(shared, players, write):
    rig = read_rig(shared / "data/rigs/robot.glb")
    clip = frames_of(rig.clips[0], slice(0, 30, 6))
    assert gap(players, rig, write(rig, "a.usdz", clip), clip) < 1e-4
