"""An MTL file's diffuse colours and textures, as glTF's materials."""

from pathlib import Path, PureWindowsPath

import cv2
import numpy as np

from ..gltf.document import Document, Json
from ..gltf.pictures import decode_picture
from ..rig_folder import Folder

GLTF_PICTURES = {b"\x89PN": "image/png", b"\xff\xd8\xff": "image/jpeg"}


class Materials:
    """Adds each material and picture once. Their faults only cost colour, so they become notes."""

    def __init__(self, document: Document, stated: dict[str, dict[str, str]], folder: Folder) -> None:
        self.document, self.stated, self.folder = document, stated, folder
        self.textures: dict[Path, int | None] = {}
        self.notes: list[str] = []

    def add(self, name: str, has_uvs: bool) -> int:
        if name and name not in self.stated:
            self.notes.append(f"no MTL file beside it has its material {name!r}, so that is white")
        entries = self.stated.get(name, {})
        surface: Json = {"metallicFactor": 0}
        if has_uvs and "map_kd" in entries and (texture := self._texture(entries["map_kd"])) is not None:
            surface["baseColorTexture"] = {"index": texture}
        elif "kd" in entries:
            surface["baseColorFactor"] = [*self._colour(entries["kd"], name), 1]
        material = {"name": name or "plain", "pbrMetallicRoughness": surface, "doubleSided": True}
        return self.document.append("materials", material)

    def _colour(self, text: str, name: str) -> list[float]:
        try:
            colour = np.broadcast_to(np.array(text.split()[:3], float), 3)
        except ValueError:
            self.notes.append(f"the Kd of its material {name!r} is not three numbers, so that is white")
            return [1, 1, 1]
        return np.nan_to_num(colour).clip(0, 1).tolist()

    def _texture(self, name: str) -> int | None:
        file = self.folder.search(name)
        if file and file not in self.textures:
            self.textures[file] = self._embed(self.folder.read(file))
        if not file or self.textures[file] is None:
            self.notes.append(f"its texture {PureWindowsPath(name).name!r} is missing or unreadable, and is left out")
        return self.textures[file] if file else None

    def _embed(self, data: bytes) -> int | None:
        if (picture := decode_picture(data)) is None:
            return None
        if data[:3] not in GLTF_PICTURES:
            data = cv2.imencode(".png", picture[..., ::-1])[1].tobytes()
        image = {"bufferView": self.document.append_view(data), "mimeType": GLTF_PICTURES[data[:3]]}
        return self.document.append("textures", {"source": self.document.append("images", image)})
