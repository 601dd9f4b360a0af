"""A stand-in for a dense skin, so that no later step costs more for it."""

from dataclasses import replace

import numpy as np
from jaxtyping import Float, Int

from ...schemas.rig import Skin

MAX_FACES = 20_000


def simplify(skin: Skin, vertices: Float[np.ndarray, "vertex 3"], most: int = MAX_FACES) -> Skin:
    """Vertex clustering: those in one cell of a grid that follow the same bone most become one of their number.

    So legs that touch stay apart, and each vertex that is kept moves exactly as in the full skin. A surface of area A
    has about 3 A / cell^2 triangles on a grid, which gives the first cell's size.
    """
    some = np.random.default_rng(0).integers(len(skin.faces), size=most)
    a, b, c = vertices[skin.faces[some].T]
    area = np.linalg.norm(np.cross(b - a, c - a), axis=1).mean() / 2 * len(skin.faces)
    places = vertices - vertices.min(0)
    cell = max(np.sqrt(3 * area / most), places.max() / 2000)
    while True:
        cluster = _clusters(places, skin.bindings[:, 0], cell)
        kept = _distinct_faces(cluster[skin.faces])
        if len(kept) <= most:
            break
        cell *= 1.03 * np.sqrt(len(kept) / most)
    if not len(kept):  # dust: no triangle is as large as a cell
        return replace(skin, faces=skin.faces[some], face_colours=skin.face_colours[some])
    used, faces = np.unique(_representatives(places, cluster)[cluster[skin.faces[kept]]], return_inverse=True)
    return replace(
        skin,
        positions=skin.positions[used],
        bindings=skin.bindings[used],
        weights=skin.weights[used],
        faces=faces.reshape(-1, 3),
        face_colours=skin.face_colours[kept],
    )


def _clusters(places: np.ndarray, bones: np.ndarray, cell: float) -> Int[np.ndarray, "vertex"]:
    # A cell larger than the whole skin no longer parts the bones, so that the search always ends.
    keys = np.vstack([(places / cell).astype(int).T, bones * (cell < places.max())])
    return np.unique(np.ravel_multi_index(tuple(keys), keys.max(1) + 1), return_inverse=True)[1]


def _distinct_faces(corners: Int[np.ndarray, "face 3"]) -> Int[np.ndarray, "kept"]:
    a, b, c = corners.T
    whole = np.flatnonzero((a != b) & (b != c) & (c != a))
    return whole[np.unique(np.sort(corners[whole]), axis=0, return_index=True)[1]]


def _representatives(places: np.ndarray, cluster: np.ndarray) -> Int[np.ndarray, "cluster"]:
    """The vertex nearest to each cluster's middle, or one that bounds the skin: the floor must stay where it is."""
    middles = np.stack([np.bincount(cluster, along) for along in places.T], 1) / np.bincount(cluster)[:, None]
    gaps = np.linalg.norm(places - middles[cluster], axis=1)
    gaps[[*places.argmin(0), *places.argmax(0)]] = 0
    least = np.full(len(middles), np.inf)
    np.minimum.at(least, cluster, gaps)
    chosen, best = np.zeros(len(middles), int), np.flatnonzero(gaps == least[cluster])
    chosen[cluster[best]] = best
    return chosen
