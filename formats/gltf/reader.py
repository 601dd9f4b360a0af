"""From a path to a rig, or to one line that says why not."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np

from ...schemas.errors import InputError
from ...schemas.rig import Rig
from .clips import read_clips
from .document import MAGIC, Document, Unusable
from .embed import Folder, embed
from .meshes import read_skin
from .nodes import read_skeleton

SUPPORTED = ("KHR_mesh_quantization", "KHR_materials_", "KHR_texture_", "EXT_texture_", "KHR_lights_punctual", "VRM")
"""How the names of required extensions may begin: we read these, or they leave the geometry alone."""


def read_glb(path: Path) -> bytes:
    """The file with its buffers and images as one GLB; byte for byte where it is one already."""
    with blaming(path):
        if not path.is_file():
            raise Unusable("it is not a file" if path.exists() else "no such file")
        folder = Folder(path.parent)
        raw = folder.read(path)
        document = Document.parse(raw)
        for extension in document.json.get("extensionsRequired", []):
            if not extension.startswith(SUPPORTED):
                raise Unusable(f"it needs the extension {extension!r}, which is not supported; export it without")
        return document.to_glb() if embed(document, folder) or not raw.startswith(MAGIC) else raw


def read_rig(path: Path) -> Rig:
    """Reads a skinned .gltf, .glb or .vrm."""
    return parse_rig(read_glb(path), str(path))


def parse_rig(glb: bytes, name: str = "the rig") -> Rig:
    """From a self-contained GLB, such as `read_glb` and `add_clip` return. `name` stands in errors."""
    with blaming(name), np.errstate(all="ignore"):
        document = Document.parse(glb)
        skeleton = read_skeleton(document)
        skin = read_skin(document, skeleton)
        vertices = skin.vertices(skeleton.world())
        size = np.ptp(vertices, axis=0).max()
        if not 0 < size < 1e38:
            raise Unusable(f"in its rest pose the character's size is {size:g}")
        a, b, c = vertices[skin.faces.T]
        if not np.cross(b - a, c - a).any():
            raise Unusable("none of its triangles has any area")
        return Rig(skeleton, skin, read_clips(document, skeleton), np.frombuffer(glb, np.uint8))


@contextmanager
def blaming(path: Path | str) -> Iterator[None]:
    try:
        yield
    except Unusable as error:
        raise InputError(f"{path}: {error}") from error
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    # JSON of the wrong shape can surface at any key. RuntimeError covers endless nesting and loops of links.
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError, RuntimeError, cv2.error) as error:
        detail = f"no {error}" if isinstance(error, KeyError) else " ".join(str(error).split())
        raise InputError(f"{path}: it is malformed glTF ({detail[:120]})") from error
