from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from rotorig.formats.gltf import add_clip, parse_rig, read_rig
from rotorig.formats.gltf.accessors import read_floats
from rotorig.formats.gltf.document import Document
from rotorig.schemas.rig import Clip


def still(rig, frames=12):
    rest = rig.skeleton
    pose = (np.tile(values, (frames, 1, 1)) for values in (rest.translation, rest.rotation_xyzw, rest.scale))
    return Clip("new", np.arange(frames) / 24, *pose)


def tracks(glb):
    document = Document.parse(glb)
    animation = document.json["animations"][-1]
    outputs = [read_floats(document, s["output"], "SCALAR", "VEC3", "VEC4") for s in animation["samplers"]]
    return {(c["target"]["node"], c["target"]["path"]): outputs[c["sampler"]] for c in animation["channels"]}


def assert_only_added_to(original, result):
    before, after = Document.parse(original), Document.parse(result)
    assert after.binary.startswith(before.binary)
    assert len(after.json["animations"]) == len(before.json.get("animations", [])) + 1
    after.json["buffers"][0]["byteLength"] = before.json["buffers"][0]["byteLength"]
    for key, value in before.json.items():
        grows = key in ("accessors", "bufferViews", "animations")
        assert (after.json[key][: len(value)] if grows else after.json[key]) == value


def test_unknown_keys_survive_and_only_what_moves_is_keyed(sample):
    sample.json |= {"extras": {}, "extensions": {"X_unknown": {"näme": [None, 0.1]}}}
    rig = sample.read()
    clip = still(rig)
    clip.translation[:, 1, 0] = clip.seconds
    glb = add_clip(rig, clip)
    assert_only_added_to(rig.glb.tobytes(), glb)
    content = Document.parse(glb).json
    assert (content["extras"], content["extensions"]) == ({}, sample.json["extensions"])
    assert list(tracks(glb)) == [(1, "translation")]
    times = content["accessors"][content["animations"][0]["samplers"][0]["input"]]
    assert (times["min"], times["max"]) == ([0], [float(np.float32(11 / 24))])
    assert_allclose(parse_rig(glb).clips[0].translation, clip.translation, atol=1e-7)


@pytest.mark.parametrize("name", ["horse.glb", "robot-quantized.glb", "avatar.vrm", "wasp.glb", "cesium-man.glb"])
def test_real_rigs_come_back_whole_and_play_in_the_judges_player(shared, load_script, tmp_path, name):
    path = shared / "data/rigs" / name
    rig = read_rig(path)
    clip, joints = still(rig, 3), rig.skeleton.is_joint
    clip.rotation_xyzw[:, joints] += np.random.default_rng(0).normal(0, 0.1, (3, joints.sum(), 4))
    (tmp_path / name).write_bytes(add_clip(rig, clip))
    assert_only_added_to(path.read_bytes(), (tmp_path / name).read_bytes())
    judge = load_script(shared / "bench/gltf.py").Gltf(tmp_path / name)
    ours, theirs = rig.skin.vertices(rig.skeleton.world(clip)), judge.vertices(judge.pose("new", clip.seconds))
    assert np.nanmax(np.abs(ours - theirs)) < 1e-5 * np.ptp(ours)


def test_a_result_fed_back_gains_a_clip_under_a_new_name(sample):
    rig = sample.read()
    for frames in (1, 2, 3):
        rig = parse_rig(add_clip(rig, still(rig, frames)))
    assert [clip.name for clip in rig.clips] == ["new", "new.001", "new.002"]


def test_what_other_clips_set_is_put_back(sample):
    sample.primitive["targets"], sample.json["meshes"][0]["weights"] = [{"POSITION": 0}], [0.25]
    sample.animate([0, 1], [[2, 2, 2]] * 2, "scale")
    sample.animate([0, 1], [1, 0], "weights", node=2)
    rig = sample.read()
    written = tracks(add_clip(rig, still(rig)))
    assert_allclose(written[1, "scale"], np.ones((2, 3)))
    assert_allclose(written[2, "weights"], [[0.25]] * 2)


def test_quaternions_never_flip(sample):
    rig = sample.read()
    clip = still(rig)
    turns = Rotation.from_rotvec(np.outer(np.arange(12), [0, 1, 0]))
    clip.rotation_xyzw[:, 1] = -turns.as_quat(canonical=True)
    clip.rotation_xyzw[::2, 0] *= -1
    ((target, written),) = tracks(add_clip(rig, clip)).items()
    assert target == (1, "rotation") and written[0, 3] == 1
    assert ((written[1:] * written[:-1]).sum(axis=1) > 0).all()
    assert Rotation.from_quat(written).approx_equal(turns, atol=1e-6).all()


def test_a_matrix_gives_way_only_where_the_node_moves(sample):
    matrix = [0, 2, 0, 0, 3, 0, 0, 0, 0, 0, 4, 0, 5, 6, 7, 1]
    sample.nodes[0]["matrix"] = sample.nodes[1]["matrix"] = matrix
    rig = sample.read()
    clip = still(rig)
    clip.translation[:, 1, 2] += clip.seconds
    glb = add_clip(rig, clip)
    assert [node.get("matrix") for node in Document.parse(glb).json["nodes"]] == [matrix, None, None]
    assert_allclose(parse_rig(glb).skeleton.world(), rig.skeleton.world(), atol=1e-12)


def test_a_broken_clip_is_never_written(sample):
    rig = sample.read()
    clip = still(rig)
    with pytest.raises(ValueError, match="NaN"):
        add_clip(rig, replace(clip, scale=clip.scale * np.nan))
    with pytest.raises(ValueError, match="rise"):
        add_clip(rig, replace(clip, seconds=clip.seconds * 0))
