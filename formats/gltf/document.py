"""A glTF file as its plain JSON and its buffers, so that keys we do not know survive."""

import base64
import json
import math
import struct
from dataclasses import dataclass
from typing import Any

from ..rig_folder import Unusable

Json = dict[str, Any]

MAGIC = b"glTF"
HEADER = struct.Struct("<4sII")
CHUNK = struct.Struct("<I4s")
SPARE_NUMBERS = 30_000_000
"""A file may make us read this many numbers more than it has bytes, by using its accessors again and again."""


@dataclass
class Document:
    json: Json
    binary: bytearray
    """The first buffer. Any others are data URIs in the JSON."""

    def __post_init__(self) -> None:
        self._decoded: dict[int, bytes] = {}
        self._spent = 0

    @property
    def size(self) -> int:
        """The bytes of the buffers that have been looked into."""
        return len(self.binary) + sum(map(len, self._decoded.values()))

    def spend(self, numbers: int) -> None:
        self._spent += numbers
        if self._spent > SPARE_NUMBERS + self.size:
            raise Unusable(f"it uses the same data over and over, past the limit of {SPARE_NUMBERS:,} numbers")

    @classmethod
    def parse(cls, raw: bytes) -> "Document":
        """From the bytes of a .glb or a .gltf."""
        text, binary = split_chunks(raw) if raw.startswith(MAGIC) else (raw, b"")
        try:
            content = json.loads(text, parse_float=finite_float, parse_constant=finite_float)
        except ValueError as error:
            raise Unusable(f"it is not glTF or GLB, or is damaged ({error})") from error
        if not isinstance(content, dict) or not str(content.get("asset", {}).get("version")).startswith("2."):
            raise Unusable("it is not glTF 2")
        return cls(content, bytearray(binary))

    def to_glb(self) -> bytes:
        text = json.dumps(self.json, separators=(",", ":"), allow_nan=False).encode()
        text += b" " * (-len(text) % 4)
        binary = self.binary + bytes(-len(self.binary) % 4)
        chunks = b"".join([CHUNK.pack(len(text), b"JSON"), text, CHUNK.pack(len(binary), b"BIN\0"), binary])
        return HEADER.pack(MAGIC, 2, HEADER.size + len(chunks)) + chunks

    def entry(self, kind: str, index: int) -> Json:
        """An item of one of the file's lists. Unlike plain indexing, it refuses negative numbers."""
        items = self.json.get(kind, [])
        if type(index) is not int or not 0 <= index < len(items):
            raise Unusable(f"it refers to {kind}[{index!r}], which does not exist")
        return items[index]

    def view(self, index: int) -> memoryview:
        view = self.entry("bufferViews", index)
        data = self.buffer(view["buffer"])
        start, length = view.get("byteOffset", 0), view["byteLength"]
        if start < 0 or length < 0 or start + length > len(data):
            raise Unusable(f"bufferViews[{index}] lies outside its buffer")
        return memoryview(data)[start : start + length]

    def buffer(self, index: int) -> bytes | bytearray:
        buffer = self.entry("buffers", index)
        if index == 0:
            return self.binary
        if index not in self._decoded:
            self._decoded[index] = from_data_uri(buffer["uri"])
        return self._decoded[index]

    def append(self, kind: str, item: Json) -> int:
        self.json.setdefault(kind, []).append(item)
        return len(self.json[kind]) - 1

    def append_view(self, data: bytes) -> int:
        """Adds `data` after all that the first buffer holds."""
        self.binary += bytes(-len(self.binary) % 4)
        view = {"buffer": 0, "byteOffset": len(self.binary), "byteLength": len(data)}
        self.binary += data
        self.json.setdefault("buffers", [{}])[0]["byteLength"] = len(self.binary)
        return self.append("bufferViews", view)


def split_chunks(raw: bytes) -> tuple[bytes, bytes]:
    """The JSON chunk and the binary chunk of a GLB."""
    if len(raw) < HEADER.size + CHUNK.size:
        raise Unusable("it is cut short")
    _, version, length = HEADER.unpack_from(raw)
    if version != 2:
        raise Unusable(f"it is GLB version {version}, not 2")
    if length > len(raw):
        raise Unusable(f"it is cut short: {len(raw):,} bytes of {length:,}")
    chunks, start = {}, HEADER.size
    for _ in range(2):
        if start + CHUNK.size <= length:
            size, kind = CHUNK.unpack_from(raw, start)
            start += CHUNK.size + size
            if start > length:
                raise Unusable("a chunk runs past the end of the file")
            chunks[kind] = raw[start - size : start]
    return chunks.get(b"JSON", b""), chunks.get(b"BIN\0", b"")


def finite_float(text: str) -> float:
    if not math.isfinite(value := float(text)):
        raise Unusable("its JSON holds a NaN or an infinite number")
    return value


def from_data_uri(uri: str) -> bytes:
    return base64.b64decode(uri.partition(",")[2])


def unused_name(name: str, taken: set[str]) -> str:
    """`name`, or the first of name.001, name.002 and so on that is free."""
    candidate, number = name, 0
    while candidate in taken:
        number += 1
        candidate = f"{name}.{number:03}"
    return candidate


def distinct_names(items: list[Json], indices: list[int], kind: str) -> tuple[str, ...]:
    """A name for each item. One that is missing or repeated is made from the item's place in the file."""
    given = [str(items[index].get("name") or "") for index in indices]
    taken, used, names = set(given), {""}, []
    for index, name in zip(indices, given, strict=True):
        if name in used:
            name = unused_name(f"{name}.{index}" if name else f"{kind}{index}", taken)
        taken.add(name)
        used.add(name)
        names.append(name)
    return tuple(names)
