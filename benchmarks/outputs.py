"""Adds a clip to each rig, and measures how far other programs' playing of the result is from ours.

    python benchmarks/outputs.py RIG... [--only validator three blender usd fbx vrma] [--mend-weights]

Distances are the largest of any vertex in five frames, as a share of the character's size. See players.py for set-up.
"""

import argparse
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
from players import Showing, gap, in_blender, in_three, in_usd, validator_errors

from rotorig.formats.gltf.document import Document
from rotorig.formats.rigs import read_any_rig
from rotorig.formats.timing import frames_of
from rotorig.schemas.body import Poses
from rotorig.schemas.motion import Export
from rotorig.schemas.rig import Clip, Rig
from rotorig.schemas.settings.ingest import IngestSettings
from rotorig.stages.convert import convert
from rotorig.stages.ingest.anatomy import analyse

CHECKS = ("validator", "three", "blender", "usd", "fbx", "vrma")
GLTF = (".glb", ".gltf", ".vrm")
SHOWN = slice(0, None, 6)


def dance(rig: Rig) -> Clip:
    """A second in which every fitted bone swings and the character travels, keyed as a fit's result is."""
    character, seconds = analyse(rig, IngestSettings(points=300)), np.arange(25) / 25
    phases = np.random.default_rng(0).uniform(0, 2 * np.pi, character.body.joints.shape)
    rotvecs = 0.25 * np.sin(2 * np.pi * seconds[:, None, None] + phases)
    return character.clip(Poses(rotvecs, character.body.joints[0] + np.outer(seconds, [0.2, 0, 1])), seconds, "dance")


def only_added_to(original: bytes, result: bytes) -> bool:
    """Whether all of the JSON and the buffer is as it was. A moving node's matrix may have been split up."""
    before, after = Document.parse(original), Document.parse(result)
    after.json["buffers"][0]["byteLength"] = before.json["buffers"][0]["byteLength"]
    for key in {"accessors", "bufferViews", "animations"} & before.json.keys():
        del after.json[key][len(before.json[key]) :]
    for old, new in zip(before.json["nodes"], after.json["nodes"], strict=True):
        if "matrix" in old and "matrix" not in new:
            del old["matrix"], new["translation"], new["rotation"], new["scale"]
    return after.binary.startswith(before.binary) and all(after.json[key] == old for key, old in before.json.items())


def sweep(paths: list[Path], checks: list[str], folder: Path, mend_weights: bool = False) -> dict[str, list]:
    """A column for each check, with a row for each rig."""
    rigs = [read_any_rig(path, IngestSettings(mend_weights=mend_weights)) for path in paths]
    clips, everyone = [dance(rig) for rig in rigs], range(len(rigs))

    def written(row: int, ending: str) -> Showing:
        file = folder / f"{row}{ending}"
        if not file.exists():
            convert(rigs[row], ending, Export(clips[row], 0, np.zeros(0, np.uint8))).content.tofile(file)
        return Showing(file, "dance", clips[row].seconds[SHOWN])

    def gaps(played: dict[int, np.ndarray]) -> list:
        return [gap(rigs[row], frames_of(clips[row], SHOWN), played[row]) if row in played else "" for row in everyone]

    glbs, originals = [written(row, ".glb") for row in everyone], [folder / f"{row}.in.glb" for row in everyone]
    for rig, original in zip(rigs, originals, strict=True):
        rig.glb.tofile(original)
    table: dict[str, list] = {
        "unchanged": [only_added_to(a.read_bytes(), b.file.read_bytes()) for a, b in zip(originals, glbs, strict=True)]
    }
    if "validator" in checks:
        inputs = [paths[row] if paths[row].suffix in GLTF else originals[row] for row in everyone]
        files = [(inputs[row], glbs[row].file, written(row, ".gltf").file) for row in everyone]
        found = [Counter(errors) for errors in validator_errors([file for three in files for file in three])]
        table["errors before"] = [before.total() for before in found[::3]]
        table["errors added"] = [((found[3 * i + 1] | found[3 * i + 2]) - found[3 * i]).total() for i in everyone]
    if "three" in checks:
        table["three"] = gaps(dict(enumerate(in_three(glbs))))
    if "blender" in checks:
        table["blender"] = gaps(dict(enumerate(in_blender(glbs))))
    if "usd" in checks:
        table["usd"] = gaps({row: in_usd(written(row, ".usdz")) @ rigs[row].R_level_world for row in everyone})
    if "fbx" in checks:
        table["fbx"] = gaps(dict(enumerate(in_blender([written(row, ".fbx") for row in everyone]))))
    if "vrma" in checks and (avatars := [row for row in everyone if paths[row].suffix == ".vrm"]):
        showings = [replace(written(row, ".vrma"), avatar=originals[row]) for row in avatars]
        table["vrma"] = gaps(dict(zip(avatars, in_three(showings), strict=True)))
    return table


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("rigs", type=Path, nargs="+")
    parser.add_argument("--only", nargs="+", choices=CHECKS, default=CHECKS)
    parser.add_argument("--mend-weights", action="store_true", help="as the setting ingest.mend_weights")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        measured = sweep(arguments.rigs, arguments.only, Path(scratch), arguments.mend_weights)
    columns = {"rig": [path.name for path in arguments.rigs]} | measured
    for cells in (columns, ["---"] * len(columns), *zip(*columns.values(), strict=True)):
        print("|", " | ".join(f"{cell:.1e}" if isinstance(cell, float) else str(cell) for cell in cells), "|")
