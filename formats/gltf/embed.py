"""Brings the files that a glTF refers to inside it."""

import base64
import mimetypes
from pathlib import Path
from urllib.parse import unquote, urlsplit

from .document import Document, Json, Unusable, from_data_uri

MAX_BYTES = 1 << 30


class Folder:
    """The only place that a glTF may read from."""

    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self.bytes_left = MAX_BYTES

    def fetch(self, uri: str) -> bytes:
        if uri.startswith("data:"):
            return from_data_uri(uri)
        # resolve() follows links, so a link cannot lead out either.
        file = (self.path / unquote(uri)).resolve()
        if urlsplit(uri).scheme or not file.is_relative_to(self.path):
            raise Unusable(f"it refers to {uri!r}, which is outside its folder")
        if not file.is_file():
            raise Unusable(f"it refers to {uri!r}, which is missing")
        return self.read(file)

    def read(self, file: Path) -> bytes:
        self.bytes_left -= file.stat().st_size
        if self.bytes_left < 0:
            raise Unusable(f"with its buffers and images it is over the limit of {MAX_BYTES >> 20} MiB")
        return file.read_bytes()


def embed(document: Document, folder: Folder) -> bool:
    """Makes `document` self-contained, and says whether that changed it. No entry changes its place in a list."""
    changed = False
    for index, buffer in enumerate(document.json.get("buffers", [])):
        if index == 0 and "uri" in buffer:
            document.binary = bytearray(folder.fetch(buffer.pop("uri")))
            if buffer["byteLength"] < len(document.binary):
                del document.binary[buffer["byteLength"] :]
            changed = True
        elif is_external(buffer):
            data = base64.b64encode(folder.fetch(buffer["uri"])).decode()
            buffer["uri"] = f"data:application/octet-stream;base64,{data}"
            changed = True
        if (index == 0 or "uri" in buffer) and len(document.buffer(index)) < buffer["byteLength"]:
            raise Unusable(f"buffers[{index}] is cut short")
    for image in filter(is_external, document.json.get("images", [])):
        uri = image.pop("uri")
        image["bufferView"] = document.append_view(folder.fetch(uri))
        image.setdefault("mimeType", mimetypes.guess_type(uri, strict=False)[0] or "application/octet-stream")
        changed = True
    return changed


def is_external(item: Json) -> bool:
    return not item.get("uri", "data:").startswith("data:")
