import base64
import importlib.util
import json
import sys

import numpy as np
import pytest

from rotorig.formats.gltf import read_rig

TYPES = {"int8": 5120, "uint8": 5121, "int16": 5122, "uint16": 5123, "uint32": 5125, "float32": 5126}


class Sample:
    """A square on two joints, written without the product's code, for tests to alter."""

    def __init__(self, folder):
        self.path, self.data = folder / "sample.gltf", b""
        self.json = {"asset": {"version": "2.0"}, "accessors": [], "bufferViews": [], "scenes": [{"nodes": [0, 2]}]}
        self.points = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 1, 0]], float)
        self.attributes = {
            "POSITION": self.add(self.points),
            "JOINTS_0": self.add([[0, 0, 0, 0]] * 2 + [[1, 0, 0, 0]] * 2, "uint8"),
            "WEIGHTS_0": self.add([[1, 0, 0, 0]] * 4),
        }
        self.primitive = {"attributes": self.attributes, "indices": self.add([0, 1, 2, 1, 3, 2], "uint16")}
        self.nodes = [{"name": "base", "children": [1]}, {"name": "tip"}, {"mesh": 0, "skin": 0}]
        self.json |= {"nodes": self.nodes, "meshes": [{"primitives": [self.primitive]}], "skins": [{"joints": [0, 1]}]}

    def view(self, data, **keys):
        self.data += bytes(-len(self.data) % 4)
        self.json["bufferViews"].append({"buffer": 0, "byteOffset": len(self.data), "byteLength": len(data), **keys})
        self.data += data
        return len(self.json["bufferViews"]) - 1

    def add(self, values, dtype="float32", **keys):
        values = np.array(values, dtype).reshape(len(values), -1)
        kind = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}[values.shape[1]]
        accessor = {"bufferView": self.view(values.tobytes()), "componentType": TYPES[dtype], "type": kind}
        self.json["accessors"].append(accessor | {"count": len(values)} | keys)
        return len(self.json["accessors"]) - 1

    def animate(self, keys, values, path="translation", interpolation="LINEAR", node=1, **more):
        sampler = {"input": self.add(keys), "output": self.add(values), "interpolation": interpolation}
        channel = {"sampler": 0, "target": {"node": node, "path": path}}
        self.json.setdefault("animations", []).append({"samplers": [sampler], "channels": [channel], **more})

    def write(self, uri=None):
        uri = uri or "data:application/octet-stream;base64," + base64.b64encode(self.data).decode()
        buffers = [{"uri": uri, "byteLength": len(self.data)}, *self.json.get("buffers", [])]
        self.path.write_text(json.dumps(self.json | {"buffers": buffers}))
        return self.path

    def read(self, uri=None):
        return read_rig(self.write(uri))


@pytest.fixture
def sample(tmp_path):
    (tmp_path / "rig").mkdir()
    return Sample(tmp_path / "rig")


@pytest.fixture
def load_script(monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def load(path):
        spec = importlib.util.spec_from_file_location(path.stem, path)
        module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return module

    return load
