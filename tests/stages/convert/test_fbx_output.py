from dataclasses import replace

import numpy as np

from rotorig.flows.demo import Build, creature_rig, walk
from rotorig.formats.gltf import add_clip, parse_rig, read_rig
from rotorig.formats.gltf.document import Document
from rotorig.formats.rigs import read_any_rig
from rotorig.formats.timing import frames_of


def test_own_and_new_clips_become_takes_that_pose_as_we_do(blender, players, write):
    own, rig = walk(Build(), 9), creature_rig()
    # The holder above the bones is another object in Blender, which only this clip moves.
    document = Document.parse(rig.glb.tobytes())
    scene = document.json["scenes"][0]
    scene["nodes"] = [document.append("nodes", {"name": "Holder", "children": scene["nodes"]})]
    rig = parse_rig(document.to_glb())
    rests = (rig.skeleton.translation, rig.skeleton.rotation_xyzw, rig.skeleton.scale)
    tracks = zip(rests, (own.translation, own.rotation_xyzw, own.scale), strict=True)
    translation, rotation, scale = (np.hstack([np.tile(rest[:1], (9, 1, 1)), values]) for rest, values in tracks)
    new = replace(own, seconds=np.arange(9) / 12, translation=translation, rotation_xyzw=rotation, scale=scale)
    own = replace(
        new,
        seconds=own.seconds,
        translation=translation + np.eye(len(rests[0]), 3) * own.seconds[:, None, None] * [1, 0, 0],
    )
    rig = parse_rig(add_clip(rig, own))

    file = write(rig, "a.fbx", new)
    takes = {"walk": own, "walk.001": new}
    played = players.in_blender([players.Showing(file, name, clip.seconds) for name, clip in takes.items()])
    assert max(players.gap(rig, clip, theirs) for clip, theirs in zip(takes.values(), played, strict=True)) < 1e-4


def test_a_real_rig_keeps_its_texture_bones_and_timing_and_can_be_fed_back(shared, blender, write):
    rig = read_rig(shared / "data/rigs/khronos-fox.glb")
    clip = replace(frames_of(rig.clips[0], slice(0, 31)), name="new", seconds=np.arange(31) / 29.97)
    back = read_any_rig(write(rig, "a.fbx", clip))
    assert np.abs(back.skin.face_colours.mean(axis=0) - rig.skin.face_colours.mean(axis=0)).max() < 0.01
    names = [set(np.array(each.skeleton.names)[each.skeleton.is_joint]) for each in (rig, back)]
    assert names[0] == names[1]
    assert sorted(each.name for each in back.clips) == sorted(each.name for each in (*rig.clips, clip))
    assert abs(np.ptp(next(each for each in back.clips if each.name == "new").seconds) - 1) < 0.01
