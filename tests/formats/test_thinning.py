from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from rotorig.flows.demo import Build, creature_rig, walk
from rotorig.formats.gltf.accessors import read_floats
from rotorig.formats.gltf.clips import FIELDS, read_channel
from rotorig.formats.gltf.writer import with_clips
from rotorig.formats.thinning import choose_keys

RIG = creature_rig(Build(detail=1))
SIZE = np.ptp(RIG.skin.vertices(RIG.skeleton.world()), axis=0).max()


def played(document, clip):
    """The file's last animation at the times of `clip`, and its number of keys."""
    animation, tracks = document.json["animations"][-1], {f: getattr(clip, f).copy() for f in FIELDS.values()}
    for entry in animation["channels"]:
        node, path = list(RIG.skeleton.file_index).index(entry["target"]["node"]), entry["target"]["path"]
        channel = read_channel(document, animation["samplers"][entry["sampler"]], node, path, "")
        tracks[FIELDS[path]][:, node] = channel.at(clip.seconds)
        if path == "rotation":
            assert ((channel.values[1:] * channel.values[:-1]).sum(axis=-1) >= 0).all()
    return replace(clip, **tracks), sum(len(read_floats(document, s["input"], "SCALAR")) for s in animation["samplers"])


def stray(clip, tolerance, whole_poses=False):
    back, count = played(with_clips(RIG, [clip], [choose_keys(RIG, clip, tolerance, whole_poses)]), clip)
    ours, theirs = (RIG.skin.vertices(RIG.skeleton.world(each)) for each in (clip, back))
    return np.linalg.norm(ours - theirs, axis=-1).max() / SIZE, count


@settings(max_examples=12)
@given(st.integers(0, 1000), st.sampled_from([0.001, 0.01, 0.1]), st.sampled_from([1, 2, 30]), st.booleans())
def test_no_vertex_strays_past_the_tolerance(seed, tolerance, frames, whole_poses):
    random, clip = np.random.default_rng(seed), walk(Build(), frames)
    drift = random.normal(0, 0.01, (3, *clip.translation.shape)).cumsum(axis=1)
    clip = replace(
        clip,
        seconds=random.uniform(0.01, 0.1, frames).cumsum(),
        translation=clip.translation + drift[0] / 10,
        rotation_xyzw=(Rotation.from_quat(clip.rotation_xyzw) * Rotation.from_rotvec(drift[1])).as_quat(),
        scale=clip.scale + drift[2] / 5,
    )
    assert stray(clip, tolerance, whole_poses)[0] < tolerance + 1e-6


def test_a_smooth_walk_loses_most_keys_and_uses_the_tolerance():
    clip = walk(Build(), 120, rate=60)
    (exact, every), (distance, kept) = stray(clip, 0), stray(clip, 0.005)
    assert exact < 1e-6 and 0.002 < distance < 0.005 and kept < every / 2


@pytest.mark.parametrize("tolerance", [0.001, 0.1])
def test_a_spin_of_two_turns_survives(tolerance):
    clip = walk(Build(), 40)
    clip.rotation_xyzw[:, 0] = Rotation.from_rotvec(np.linspace(0, [0, 4 * np.pi, 0], 40)).as_quat(canonical=True)
    assert stray(clip, tolerance)[0] < tolerance
