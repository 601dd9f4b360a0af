"""The parts of a new skinned glTF, for formats that are converted to one."""

import numpy as np
from jaxtyping import Float, Int

from .accessors import append_accessor
from .document import Document

VERTEX_DATA, INDEX_DATA = 34962, 34963


def new_document() -> Document:
    return Document({"asset": {"version": "2.0", "generator": "rotorig"}, "scene": 0}, bytearray())


def append_vertex_data(document: Document, values: np.ndarray, bounds: bool = False) -> int:
    index = append_accessor(document, values, bounds)
    document.json["bufferViews"][-1]["target"] = VERTEX_DATA
    return index


def append_indices(document: Document, faces: Int[np.ndarray, "face 3"]) -> int:
    index = append_accessor(document, faces.ravel().astype(np.uint32))
    document.json["bufferViews"][-1]["target"] = INDEX_DATA
    return index


def append_influences(
    document: Document, joints: Int[np.ndarray, "vertex influence"], weights: Float[np.ndarray, "vertex influence"]
) -> dict[str, int]:
    """A primitive's JOINTS_n and WEIGHTS_n, four influences in each. A place without weight holds joint 0."""
    padding = ((0, 0), (0, -weights.shape[1] % 4))
    joints, weights = np.pad(joints * (weights > 0), padding).astype(np.uint16), np.pad(weights, padding)
    return {
        f"{name}_{start // 4}": append_vertex_data(document, values[:, start : start + 4])
        for start in range(0, weights.shape[1], 4)
        for name, values in (("JOINTS", joints), ("WEIGHTS", weights))
    }
