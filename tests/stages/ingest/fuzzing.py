"""Spoils small rigs at random and ingests them under a memory cap: python fuzzing.py KIND FOLDER COUNT [SEED]."""

import faulthandler
import json
import random
import resource
import struct
import sys
from pathlib import Path

import DracoPy
import numpy as np

from rotorig.formats.gltf import add_clip, parse_rig
from rotorig.formats.gltf.document import Document
from rotorig.formats.gltf.draco import DRACO
from rotorig.formats.rigs import read_any_rig, rig_files
from rotorig.schemas.body import Poses
from rotorig.schemas.errors import InputError
from rotorig.schemas.settings.ingest import IngestSettings
from rotorig.stages.ingest import ingest

SETTINGS = IngestSettings(points=200)
SPARE_BYTES, HANG_SECONDS = 1 << 30, 120
WORDS = ["nan", "inf", "-1", "0", "1e11", "1e-30", "999999999", "1,5", "{", "}", "", "hip", "\0", "JOINT", "\n"]
VALUES = [-1, 0, 1, 2, 0.5, 10**9, 1e30, 1e-30, None, "", [], {}, [0, 0, 0], [1e12, 1, 1], [-1, 1, 1]]
TURNS = "CHANNELS 3 Zrotation Xrotation Yrotation"
BVH = f"""HIERARCHY
ROOT hip
{{ OFFSET 0 0 0 CHANNELS 3 Xposition Yposition Zposition
JOINT left
{{ OFFSET 1 -1 0 {TURNS} End Site {{ OFFSET 0 -4 1 }} }}
JOINT right
{{ OFFSET -1 -1 0 {TURNS} End Site {{ OFFSET 0 -4 1 }} }}
JOINT head
{{ OFFSET 0 3 0 {TURNS} End Site {{ OFFSET 0 2 0 }} }}
}}
MOTION
Frames: 2
Frame Time: 0.04
0 5 0 0 0 0 0 0 0 0 0 0
0 5 1 0 20 0 0 -20 0 0 5 0
"""


def sound_files(kind, folder):
    """The file to ingest comes first."""
    (folder / "rig.bvh").write_text(BVH)
    rig = read_any_rig(folder / "rig.bvh")
    skin, skeleton = rig.skin, rig.skeleton
    if kind == "rignet":
        names, places = skeleton.names, skeleton.world()[:, :3, 3]
        obj = [f"v {x:.3f} {y:.3f} {z:.3f}" for x, y, z in skin.positions]
        obj += [f"f {a} {b} {c}" for a, b, c in skin.faces + 1]
        text = ["joints {} {} {} {}".format(names[node], *places[node]) for node in skin.binding_node]
        text += ["root hip", "hier hip left", "hier hip right", "hier hip head"]
        text += [f"skin {vertex} {names[node]} 1" for vertex, node in enumerate(skin.binding_node[skin.bindings[:, 0]])]
        return {"rig.obj": "\n".join(obj).encode(), "rig.txt": "\n".join(text).encode()}
    document = Document.parse(rig.glb.tobytes())
    if kind == "draco":
        joints, weights = np.uint16(skin.bindings * [1, 0, 0, 0]), np.float32(skin.weights * [1, 0, 0, 0])
        data = DracoPy.encode(skin.positions, skin.faces, generic_attributes={5: joints, 6: weights})
        position = DracoPy.decode(data).get_attribute_by_type(DracoPy.AttributeType.POSITION)["unique_id"]
        attributes = {"POSITION": position, "JOINTS_0": 5, "WEIGHTS_0": 6}
        extension = {"bufferView": document.append_view(data), "attributes": attributes}
        document.json["meshes"][0]["primitives"][0]["extensions"] = {DRACO: extension}
    return {"rig.bvh": BVH.encode()} if kind == "bvh" else {"rig.glb": document.to_glb()}


def places(value):
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else []
    return [place for key in keys for place in [(value, key), *places(value[key])]]


def spoil_glb(data, chance):
    document = Document.parse(data)
    if chance.random() < 0.7:
        holder, key = chance.choice(places(document.json))
        holder[key] = chance.choice(VALUES)
    else:
        view = chance.choice(document.json["bufferViews"])
        start = view["byteOffset"] + 4 * chance.randrange(view["byteLength"] // 4)
        struct.pack_into("<f", document.binary, start, chance.choice([np.nan, np.inf, 3e38, 1e12, 1e5, -1, 0]))
    return document.to_glb()


def spoil_draco(data, chance):
    document = Document.parse(data)
    view = document.json["bufferViews"][-1]
    for _ in range(chance.randint(1, 4)):
        document.binary[view["byteOffset"] + int(chance.random() ** 3 * view["byteLength"])] = chance.randrange(256)
    return document.to_glb()


def spoil_text(data, chance):
    lines = [line.split() for line in data.decode().splitlines()]
    line = lines[int(chance.random() ** 2 * len(lines))]
    if chance.random() < 0.7:
        line[chance.randrange(len(line))] = chance.choice(WORDS)
    else:
        line[:] = chance.choice([[], *lines])
    return "\n".join(map(" ".join, lines)).encode()


def check(path):
    """Whether it was accepted, in which case it must also take a clip."""
    try:
        rig_files(path, SETTINGS)
        character = ingest(path, SETTINGS)
    except InputError as error:
        assert "\n" not in str(error) and "rig." in str(error) and "memory" not in str(error), error
        return False
    body = character.body
    poses = Poses(np.full((2, len(body.names), 3), 0.1), np.tile(body.joints[0], (2, 1)))
    assert np.isfinite(body.points(poses)).all() and np.isfinite(body.tips).all()
    written = parse_rig(add_clip(character.rig, character.clip(poses, np.arange(2) / 24)))
    assert np.isfinite(written.skin.vertices(written.skeleton.world(written.clips[-1]))).all()
    return True


def main(kind, folder, count, seed=0):
    folder, accepted = Path(folder), 0
    files, spoil = sound_files(kind, folder), {"gltf": spoil_glb, "draco": spoil_draco}.get(kind, spoil_text)
    for case in range(-1, int(count)):
        chance, spoiled = random.Random(f"{seed} {case}"), dict(files)
        if case >= 0:
            data = files[name := chance.choice(list(files))]
            spoiled[name] = data[: chance.randrange(len(data))] if chance.random() < 0.1 else spoil(data, chance)
        for name, data in spoiled.items():
            (folder / name).write_bytes(data)
        faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
        print(f"case {case}", file=sys.stderr)
        accepted += check(folder / next(iter(files)))
        if case < 0:  # The sound file has loaded every library.
            assert accepted
            cap = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize() + SPARE_BYTES
            resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
    print(json.dumps(accepted - 1))


if __name__ == "__main__":
    main(*sys.argv[1:])
