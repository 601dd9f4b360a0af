"""Rigs and clips in any format that we know, chosen by the file's ending."""

from pathlib import Path

from ..schemas.rig import Rig
from . import gltf
from .bvh import read_bvh


def read_any_rig(path: Path) -> Rig:
    return read_bvh(path) if path.suffix.lower() == ".bvh" else gltf.read_rig(path)
