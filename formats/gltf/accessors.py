"""Typed arrays in a glTF's buffers."""

import numpy as np

from .document import Document, Json, Unusable

COMPONENTS = {5120: "<i1", 5121: "<u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
MAX_NUMBERS = 40_000_000


def read_stored(document: Document, index: int, *kinds: str) -> np.ndarray:
    """An accessor of one of `kinds`, as [count, width] in the type that the file stores."""
    accessor = document.entry("accessors", index)
    if accessor["type"] not in kinds:
        raise Unusable(f"accessors[{index}] is {accessor['type']!r} where {' or '.join(kinds)} is needed")
    count, width = accessor["count"], WIDTHS[accessor["type"]]
    dtype = np.dtype(COMPONENTS[accessor["componentType"]])
    if not 0 < count <= MAX_NUMBERS // width:
        raise Unusable(f"accessors[{index}] declares {count:,} elements, outside 1 to {MAX_NUMBERS // width:,}")
    if "bufferView" not in accessor and count > document.size:
        raise Unusable(f"accessors[{index}] declares {count:,} elements, more than the file has bytes")

    def rows(place: Json, count: int, width: int, dtype: np.dtype) -> np.ndarray:
        data, start, size = document.view(place["bufferView"]), place.get("byteOffset", 0), width * dtype.itemsize
        stride = document.entry("bufferViews", place["bufferView"]).get("byteStride") or size
        if start < 0 or stride < size or start + stride * (count - 1) + size > len(data):
            raise Unusable(f"accessors[{index}] does not fit in its buffer view")
        document.spend(count * width)
        return np.ndarray((count, width), dtype, data, start, (stride, dtype.itemsize)).copy()

    if "bufferView" in accessor:
        values = rows(accessor, count, width, dtype)
    else:
        document.spend(count)
        values = np.zeros((count, width), dtype)
    if sparse := accessor.get("sparse"):
        index_type = np.dtype(COMPONENTS[sparse["indices"]["componentType"]])
        where = rows(sparse["indices"], sparse["count"], 1, index_type)[:, 0]
        values[where] = rows(sparse["values"], sparse["count"], width, dtype)
    return values


def read_floats(document: Document, index: int, *kinds: str, finite: bool = True) -> np.ndarray:
    """Normalised integers become max(value / largest value of the type, -1)."""
    stored = read_stored(document, index, *kinds)
    if stored.dtype.kind != "f" and document.entry("accessors", index).get("normalized"):
        return np.maximum(stored / np.iinfo(stored.dtype).max, -1)
    if finite and not np.isfinite(stored).all():
        raise Unusable(f"accessors[{index}] holds NaN or infinite numbers")
    return stored.astype(float)


def read_integers(document: Document, index: int, kind: str) -> np.ndarray:
    stored = read_stored(document, index, kind)
    if stored.dtype.kind != "u":
        raise Unusable(f"accessors[{index}] holds indices that are not unsigned integers")
    return stored.astype(np.int64)


def append_accessor(document: Document, values: np.ndarray, bounds: bool = False) -> int:
    """Stores [count] or [count, width] values; floats as 32 bits. Key times and positions need `bounds`."""
    stored = values.reshape(len(values), -1).astype("<f4" if values.dtype.kind == "f" else values.dtype)
    accessor = {
        "bufferView": document.append_view(stored.tobytes()),
        "componentType": next(code for code, dtype in COMPONENTS.items() if stored.dtype == dtype),
        "type": next(kind for kind, width in WIDTHS.items() if stored.shape[1] == width),
        "count": len(stored),
    }
    if bounds:
        accessor |= {"min": stored.min(axis=0).tolist(), "max": stored.max(axis=0).tolist()}
    return document.append("accessors", accessor)
