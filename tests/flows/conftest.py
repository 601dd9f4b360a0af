import json
import os
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import cv2
import numpy as np
import pytest

from rotorig.flows.server import prefect_server
from rotorig.flows.table import STAGES
from rotorig.formats.video import encode_video


@pytest.fixture(scope="session")
def cache(tmp_path_factory):
    """Keeps the tests' runs out of the user's own Prefect database."""
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(scope="module")
def server(cache):
    """One start for all the tests of a module, which use it as a server that the user has named."""
    with patch.dict(os.environ, XDG_CACHE_HOME=str(cache)):
        os.environ.pop("PREFECT_API_URL", None)
        with prefect_server() as connect, connect() as url:
            os.environ["PREFECT_API_URL"] = url
            yield url


@pytest.fixture
def toys(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parent)
    import toy_stages

    with patch.dict(STAGES, toy_stages.table()):
        yield toy_stages


@pytest.fixture
def files(tmp_path):
    """A bright square that moves, its masks, and a one-triangle rig with its buffer in a file of its own."""

    def film(brightness=255):
        frames = np.zeros((4, 64, 64, 3), np.uint8)
        for index, frame in enumerate(frames):
            frame[16:40, 8 + 4 * index : 32 + 4 * index] = brightness
            cv2.imwrite(str(tmp_path / "masks" / f"{index}.png"), frame)
        (tmp_path / "video.mp4").write_bytes(encode_video(frames, np.arange(4) / 24))

    def model(size=1):
        parts = [np.eye(3, dtype="f4") * size, np.float32([[1, 0, 0, 0]] * 3), np.zeros((3, 4), "u1")]
        (tmp_path / "rig.bin").write_bytes(b"".join(part.tobytes() for part in parts))

    views = [(0, 36, 5126, "VEC3"), (36, 48, 5126, "VEC4"), (84, 12, 5121, "VEC4")]
    document = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0, 1]}],
        "nodes": [{"mesh": 0, "skin": 0}, {"name": "bone"}],
        "skins": [{"joints": [1]}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "WEIGHTS_0": 1, "JOINTS_0": 2}}]}],
        "buffers": [{"uri": "rig.bin", "byteLength": 96}],
        "bufferViews": [{"buffer": 0, "byteOffset": view[0], "byteLength": view[1]} for view in views],
        "accessors": [{"bufferView": i, "componentType": v[2], "type": v[3], "count": 3} for i, v in enumerate(views)],
    }
    (tmp_path / "rig.gltf").write_text(json.dumps(document))
    (tmp_path / "masks").mkdir()
    film()
    model()
    names = {"video": "video.mp4", "rig": "rig.gltf", "masks": "masks", "output": "out/a.glb", "workspace": "work"}
    return SimpleNamespace(film=film, model=model, **{role: tmp_path / name for role, name in names.items()})
