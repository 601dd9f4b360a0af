from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from rotorig.formats.gltf import parse_rig, read_rig
from rotorig.formats.gltf.document import Document
from rotorig.formats.vrma import humanoid_bones
from rotorig.schemas.rig import Clip


def as_version_1(rig):
    """The same avatar turned to face +z, with the extension of VRM 1.0."""
    document = Document.parse(rig.glb.tobytes())
    bones = {name: {"node": int(rig.skeleton.file_index[node])} for node, name in humanoid_bones(rig)[0].items()}
    meta = {"name": "test", "authors": ["test"], "licenseUrl": "https://vrm.dev/licenses/1.0/"}
    document.json["extensions"] = {"VRMC_vrm": {"specVersion": "1.0", "meta": meta, "humanoid": {"humanBones": bones}}}
    document.json["extensionsUsed"] = [name.replace("VRM", "VRMC_vrm") for name in document.json["extensionsUsed"]]
    document.json["nodes"][0]["rotation"] = [0, 1, 0, 0]
    return parse_rig(document.to_glb())


def wave(rig):
    """Turns every humanoid bone, and moves the hips."""
    rest, nodes, seconds = rig.skeleton, list(humanoid_bones(rig)[0]), np.arange(4) / 30
    clip = Clip("wave", seconds, *(np.tile(x, (4, 1, 1)) for x in (rest.translation, rest.rotation_xyzw, rest.scale)))
    turns = Rotation.from_rotvec(np.random.default_rng(0).normal(0, 0.3, (4, len(nodes), 3)))
    clip.rotation_xyzw[:, nodes] = turns.as_quat()
    clip.translation[:, nodes[0]] += np.outer(seconds, [3, 1, 5])
    return clip


@pytest.fixture
def avatar(shared):
    return read_rig(shared / "data/rigs/avatar.vrm")


def test_it_plays_on_avatars_of_both_versions_in_three_vrm(avatar, node, players, write):
    rigs, showings = [avatar, as_version_1(avatar)], []
    for number, rig in enumerate(rigs):
        file, vrm = (write(rig, f"{number}.{ending}", wave(rig)) for ending in ("vrma", "vrm"))
        showings.append(players.Showing(file, "wave", wave(rig).seconds, vrm))
    for rig, theirs in zip(rigs, players.in_three(showings), strict=True):
        assert players.gap(rig, wave(rig), theirs) < 1e-4
    assert players.validator_errors([showing.file for showing in showings]) == [[], []]


def test_it_keeps_the_rules_of_the_format(avatar, write):
    document = Document.parse(avatar.glb.tobytes())
    listed, nodes = document.json["extensions"]["VRM"]["humanoid"]["humanBones"], document.json["nodes"]
    listed[:] = [bone for bone in listed if "Thumb" not in bone["bone"] and "Eye" not in bone["bone"]]
    for name, holder in (("leftThumbProximal", "leftHand"), ("leftEye", "head")):
        listed.append({"bone": name, "node": document.append("nodes", {"translation": [0, 0, -0.01]})})
        parent = next(bone["node"] for bone in listed if bone["bone"] == holder)
        nodes[parent].setdefault("children", []).append(len(nodes) - 1)
    clip = wave(avatar := parse_rig(document.to_glb()))
    clip = replace(clip, translation=clip.translation * 1.1, scale=clip.scale * 1.1)
    content = Document.parse(write(avatar, "a.vrma", clip, tolerance=0.01).read_bytes()).json
    bones = content["extensions"]["VRMC_vrm_animation"]["humanoid"]["humanBones"]
    targets = {
        (channel["target"]["node"], channel["target"]["path"]) for channel in content["animations"][0]["channels"]
    }
    assert targets == {(bone["node"], "rotation") for bone in bones.values()} | {(bones["hips"]["node"], "translation")}
    assert "leftThumbMetacarpal" in bones and not {"leftThumbProximal", "leftEye"} & bones.keys()
    assert content["nodes"][bones["leftHand"]["node"]]["translation"][0] > 0  # it faces +z
