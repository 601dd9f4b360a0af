import av
import cv2
import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose

from rotorig.flows.demo import ACTOR, Build, creature_rig, make_demo, walk
from rotorig.formats.gltf import read_rig


def test_the_demo_is_a_video_its_masks_and_a_rig_with_no_clips(tmp_path):
    make_demo(tmp_path, frames=4)
    video, rig = make_demo(tmp_path, frames=3)
    assert read_rig(rig).clips == ()
    with av.open(str(video)) as container:
        frames = list(container.decode(video=0))
    assert_allclose([frame.time for frame in frames], np.arange(3) / 24, atol=1e-4)
    for frame, path in zip(frames, sorted((tmp_path / "masks").iterdir()), strict=True):
        picture, mask = frame.to_ndarray(format="rgb24"), cv2.imread(str(path), cv2.IMREAD_GRAYSCALE) > 0
        coat = picture[..., 0] > picture[..., 1]  # the meadow is green
        assert (coat & mask).sum() / (coat | mask).sum() > 0.9
        assert not mask[[0, -1]].any() and not mask[:, [0, -1]].any()


def test_the_creature_is_closed_stands_on_the_floor_and_faces_ahead():
    rig = creature_rig()
    rest = rig.skin.vertices(rig.skeleton.world())
    assert_allclose(rest, rig.skin.positions, atol=1e-6)
    assert abs(rest[:, 1].min()) < 1e-6 and rest[rest[:, 1].argmax(), 2] > 0
    mesh = trimesh.Trimesh(rest, rig.skin.faces, process=False)
    assert mesh.is_volume


@pytest.mark.parametrize("build", [Build(), Build(leg_length=0.3, body_length=0.9), ACTOR])
def test_the_walk_has_four_beats_planted_feet_and_rigid_bones(build):
    rig, clip = creature_rig(build), walk(build, frames=41, rate=40)
    names = rig.skeleton.names
    feet = [names.index(f"foot_{leg}") for leg in ("hind.L", "front.L", "hind.R", "front.R")]
    paths = rig.skeleton.world(clip)[:, feet][..., :3, 3]
    down = paths[..., 1] < rig.skeleton.world()[feet, 1, 3] + 1e-6
    assert down.sum(axis=1).min() == 2
    assert np.abs(np.diff(paths, axis=0)[down[1:] & down[:-1]]).max() < 1e-6
    assert ((down[1:] & ~down[:-1]).argmax(axis=0) + 1).tolist() == [40, 10, 20, 30]
    below_hips = slice(names.index("hips") + 1, None)
    assert np.abs(clip.translation - rig.skeleton.translation)[:, below_hips].max() < 1e-6
    assert rig.skin.vertices(rig.skeleton.world(clip)[::4])[..., 1].min() > -0.01 * build.leg_length


def test_ik_feet_hang_from_the_root_and_walk_the_same():
    plain, controls = creature_rig(Build(own_walk=True)), creature_rig(Build(own_walk=True, ik_feet=True))
    skeleton = controls.skeleton
    assert skeleton.names[skeleton.parents[skeleton.names.index("foot_hind.L")]] == "root"
    first, second = (rig.skin.vertices(rig.skeleton.world(rig.clips[0])) for rig in (plain, controls))
    assert_allclose(first, second, atol=1e-5)
    assert first[-1, :, 2].mean() - first[0, :, 2].mean() > 0.5
