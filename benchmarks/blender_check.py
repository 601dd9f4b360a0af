"""Measures how far Blender's playing of a GLB's clip is from ours.

    python benchmarks/blender_check.py RESULT.glb [--clip NAME]

Prints the largest distance of a vertex, as a share of the character's size, and fails above TOLERANCE.
"""

import argparse
import sys
from pathlib import Path

from players import Showing, gap, in_blender

from rotorig.formats.gltf import read_rig
from rotorig.formats.timing import frames_of

TOLERANCE = 1e-3
FRAMES = 8


def compare(glb: Path, clip_name: str | None = None) -> float:
    """Over about FRAMES frames of the named clip, or of the file's last."""
    rig = read_rig(glb)
    clips = [clip for clip in rig.clips if clip_name in (None, clip.name)]
    if not clips:
        raise SystemExit(f"{glb}: no such clip; it has {[clip.name for clip in rig.clips]}")
    clip = frames_of(clips[-1], slice(0, None, len(clips[-1].seconds) // FRAMES + 1))
    return gap(rig, clip, in_blender([Showing(glb, clip.name, clip.seconds)])[0])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("glb", type=Path)
    parser.add_argument("--clip", help="by default the file's last, which is the one that rotorig added")
    arguments = parser.parse_args()
    distance = compare(arguments.glb, arguments.clip)
    print(f"largest difference from Blender: {distance:.1e} of the character's size")
    sys.exit(int(distance > TOLERANCE))
