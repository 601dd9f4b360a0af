"""Measures how far Blender's playing of a GLB's clip is from ours.

    python benchmarks/blender_check.py RESULT.glb [--clip NAME]

Prints the largest distance of a vertex, as a share of the character's size, and fails above TOLERANCE.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from scipy.spatial import KDTree

from rotorig.formats.gltf import read_rig

TOLERANCE = 1e-3
FRAMES = 8

INSIDE_BLENDER = """
import json, sys
import bpy, numpy as np

np.bool = bool  # Blender 3.4's importer still uses this name
path, clip, seconds, out = json.loads(sys.argv[-1])
bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.ops.import_scene.gltf(filepath=path)
scene = bpy.context.scene
for owner in [*bpy.data.objects, *bpy.data.shape_keys]:
    if data := owner.animation_data:
        track = data.nla_tracks.get(clip)
        data.action = track.strips[0].action if track else None
armatures = [item for item in scene.objects if item.type == "ARMATURE"]
widgets = {bone.custom_shape for armature in armatures for bone in armature.pose.bones}
frames = []
for second in seconds:
    frame, subframe = divmod(second * scene.render.fps, 1)
    scene.frame_set(int(frame), subframe=subframe)
    graph = bpy.context.evaluated_depsgraph_get()
    meshes = [item.evaluated_get(graph) for item in scene.objects if item.type == "MESH" and item not in widgets]
    frames.append([(mesh.matrix_world @ vertex.co)[:] for mesh in meshes for vertex in mesh.data.vertices])
np.save(out, np.array(frames)[..., [0, 2, 1]] * [1, 1, -1])  # Blender's +Z is glTF's +Y
"""


def blender_vertices(glb: Path, clip: str, seconds: np.ndarray) -> np.ndarray:
    """[frame, vertex, xyz], with the vertices in Blender's own order."""
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder) / "vertices.npy"
        job = json.dumps([str(glb.absolute()), clip, seconds.tolist(), str(out)])
        command = ["blender", "-b", "--factory-startup", "--python-exit-code", "1", "--python-expr", INSIDE_BLENDER]
        done = subprocess.run([*command, "--", job], capture_output=True, text=True, timeout=300)
        if done.returncode:
            raise RuntimeError(f"Blender failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
        return np.load(out)


def difference(ours: np.ndarray, theirs: np.ndarray) -> float:
    """The largest distance in any frame, with each vertex of either paired to the nearest whole path of the other."""

    def one_way(these: np.ndarray, those: np.ndarray) -> float:
        these_paths, those_paths = (np.hstack(list(frames)) for frames in (these, those))
        nearest = KDTree(those_paths).query(these_paths)[1]
        return float(np.linalg.norm(these - those[:, nearest], axis=-1).max())

    return max(one_way(ours, theirs), one_way(theirs, ours))


def compare(glb: Path, clip_name: str | None = None) -> float:
    """Over FRAMES frames of the named clip, or of the file's last, in the longest side of the rest pose's box."""
    rig = read_rig(glb)
    clips = [clip for clip in rig.clips if clip_name in (None, clip.name)]
    if not clips:
        raise SystemExit(f"{glb}: no such clip; it has {[clip.name for clip in rig.clips]}")
    clip = clips[-1]
    frames = np.unique(np.linspace(0, len(clip.seconds) - 1, FRAMES).round().astype(int))
    ours = rig.skin.vertices(rig.skeleton.world(clip)[frames])[:, np.unique(rig.skin.faces)]
    size = np.ptp(rig.skin.vertices(rig.skeleton.world()), axis=0).max()
    return difference(ours, blender_vertices(glb, clip.name, clip.seconds[frames])) / float(size)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("glb", type=Path)
    parser.add_argument("--clip", help="by default the file's last, which is the one that rotorig added")
    arguments = parser.parse_args()
    gap = compare(arguments.glb, arguments.clip)
    print(f"largest difference from Blender: {gap:.1e} of the character's size")
    sys.exit(int(gap > TOLERANCE))
