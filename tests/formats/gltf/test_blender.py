import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from rotorig.flows.demo import Build, creature_rig, walk
from rotorig.formats.gltf import add_clip, read_rig

pytestmark = pytest.mark.skipif(not shutil.which("blender"), reason="needs blender, which is not on PATH")


@pytest.fixture
def check(load_script):
    return load_script(Path(__file__).parents[3] / "benchmarks/blender_check.py")


def test_the_demo_creature(check, tmp_path):
    rig, clip, path = creature_rig(), walk(Build()), tmp_path / "walk.glb"
    path.write_bytes(add_clip(rig, clip))
    ours = rig.skin.vertices(rig.skeleton.world(clip))
    theirs = check.blender_vertices(path, clip.name, clip.seconds[:-1:6])
    assert check.difference(ours[:-1:6], theirs) < 1e-4
    assert check.difference(ours[1::6], theirs) > 1e-2  # the measure notices one frame's delay


def test_a_horse_whose_feet_move_by_translation(check, shared, tmp_path):
    rig = read_rig(shared / "data/rigs/horse.glb")
    own = next(clip for clip in rig.clips if clip.name.endswith("Walk"))
    feet = [node for node, name in enumerate(rig.skeleton.names) if name.startswith("IK")]
    assert len(feet) == 4 and (np.ptp(own.translation[:, feet], axis=0).max(axis=1) > 0).all()
    # Longer steps at another pace, so that none of the file's own clips could pass for it.
    translation = own.translation.copy()
    translation[:, feet] += 0.5 * (translation[:, feet] - rig.skeleton.translation[feet])
    clip = replace(own, name="rotorig", seconds=np.arange(len(own.seconds)) / 25, translation=translation)
    (tmp_path / "horse.glb").write_bytes(add_clip(rig, clip))
    assert check.compare(tmp_path / "horse.glb") < 1e-4
