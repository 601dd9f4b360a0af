"""Brings the files that a glTF refers to inside it."""

import base64
import mimetypes
from urllib.parse import unquote

from ..rig_folder import Folder
from .document import Document, Json, Unusable, from_data_uri


def embed(document: Document, folder: Folder) -> bool:
    """Makes `document` self-contained, and says whether that changed it. No entry changes its place in a list."""

    def fetch(uri: str) -> bytes:
        return from_data_uri(uri) if uri.startswith("data:") else folder.read(folder.locate(unquote(uri)))

    changed = False
    for index, buffer in enumerate(document.json.get("buffers", [])):
        if index == 0 and "uri" in buffer:
            document.binary = bytearray(fetch(buffer.pop("uri")))
            if buffer["byteLength"] < len(document.binary):
                del document.binary[buffer["byteLength"] :]
            changed = True
        elif is_external(buffer):
            data = base64.b64encode(fetch(buffer["uri"])).decode()
            buffer["uri"] = f"data:application/octet-stream;base64,{data}"
            changed = True
        if (index == 0 or "uri" in buffer) and len(document.buffer(index)) < buffer["byteLength"]:
            raise Unusable(f"buffers[{index}] is cut short")
    for image in filter(is_external, document.json.get("images", [])):
        uri = image.pop("uri")
        image["bufferView"] = document.append_view(fetch(uri))
        image.setdefault("mimeType", mimetypes.guess_type(uri, strict=False)[0] or "application/octet-stream")
        changed = True
    return changed


def is_external(item: Json) -> bool:
    return not item.get("uri", "data:").startswith("data:")
