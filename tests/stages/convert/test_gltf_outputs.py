import json
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from rotorig.flows.demo import Build, creature_rig, walk
from rotorig.formats.gltf import read_rig
from rotorig.formats.gltf.document import Document
from rotorig.formats.timing import frames_of, sampled
from rotorig.schemas.errors import InputError


def test_a_gltf_is_one_file_and_fed_back_gains_a_clip(write):
    rig, clip = creature_rig(), walk(Build())
    file = write(read_rig(write(rig, "a.gltf", clip)), "b.GLTF", clip)
    assert [buffer["uri"][:5] for buffer in json.loads(file.read_text())["buffers"]] == ["data:"]
    back = read_rig(file)
    assert [each.name for each in back.clips] == ["walk", "walk.001"]
    assert_allclose(back.skeleton.world(back.clips[1]), rig.skeleton.world(clip), atol=1e-5)


def test_of_several_clips_each_puts_back_what_the_others_move(write):
    rig, clip = creature_rig(), walk(Build())
    still = replace(clip, rotation_xyzw=np.broadcast_to(rig.skeleton.rotation_xyzw, clip.rotation_xyzw.shape))
    first, second = Document.parse(write(rig, "a.glb", still, clip).read_bytes()).json["animations"]
    assert (first["name"], second["name"]) == ("walk", "walk.001")
    assert [c["target"] for c in first["channels"]] == [c["target"] for c in second["channels"]]


@pytest.mark.parametrize(
    ("name", "count", "expected"), [("a.bvh", 2, "of 2 clips"), ("a.obj", 1, "no format"), ("a.vrma", 1, "VRM avatar")]
)
def test_what_cannot_be_written_is_named(write, name, count, expected):
    with pytest.raises(InputError, match=expected):
        write(creature_rig(), name, *[walk(Build())] * count)


def test_real_rigs_stay_valid_and_play_alike_in_three_and_blender(shared, node, blender, benchmark, tmp_path):
    rigs = [shared / "data/rigs" / name for name in ("raptor.glb", "robot-quantized.glb", "fox-external/Fox.gltf")]
    table = benchmark("outputs").sweep(rigs, ["validator", "three", "blender"], tmp_path)
    assert all(table["unchanged"]) and not any(table["errors added"])
    assert max(table["three"] + table["blender"]) < 1e-4


@pytest.mark.parametrize(("needs", "player"), [("node", "in_three"), ("blender", "in_blender")])
def test_thinned_keys_stay_within_the_tolerance_in_other_players(request, players, write, needs, player):
    request.getfixturevalue(needs)
    build = Build(ik_feet=True)
    rig, clip = creature_rig(build), walk(build, 96, rate=96)
    full, thin = write(rig, "full.glb", clip), write(rig, "thin.glb", clip, tolerance=0.004)
    shown = frames_of(clip, slice(0, -1, 5))
    exact, rough = getattr(players, player)([players.Showing(file, "walk", shown.seconds) for file in (full, thin)])
    assert players.gap(rig, shown, exact) < 1e-4 < players.gap(rig, shown, rough) < 0.004
    assert players.gap(rig, sampled(clip, shown.seconds + 1 / 24), exact) > 1e-2  # the measure notices a delay
