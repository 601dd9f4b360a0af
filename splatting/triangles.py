"""A z-buffer for triangles, for pictures that need no gradient. Camera axes are x right, y down, z forward."""

import numba
import numpy as np
from jaxtyping import Bool, Float, Int, UInt8

KEY_LIGHT = np.array([-0.35, -0.75, -0.56])
"""Towards the light: above the camera and to its left."""


def rasterise(
    pixels: Float[np.ndarray, "vertex xy"],
    depths: Float[np.ndarray, "vertex"],
    faces: Int[np.ndarray, "face corner"],
    width: int,
    height: int,
) -> tuple[Int[np.ndarray, "height width"], Float[np.ndarray, "height width"]]:
    """The nearest face at each pixel's centre, (column + 0.5, row + 0.5), and its camera z; -1 and inf for none.

    Both sides of a face show. A face with a corner that is not finite, or not in front of the camera, is left out.
    """
    face_index, nearness = _nearest(pixels, depths, faces, width, height)
    with np.errstate(divide="ignore"):
        return face_index, 1 / nearness


def _nearest(pixels: np.ndarray, depths: np.ndarray, faces: np.ndarray, width: int, height: int) -> tuple:
    face_index, nearness = np.full((height, width), -1, np.int32), np.zeros((height, width))
    _fill(np.asarray(pixels, float)[faces], np.asarray(depths, float)[faces], face_index, nearness)
    return face_index, nearness


@numba.njit(cache=True, nogil=True)
def _fill(corners: np.ndarray, depths: np.ndarray, face_index: np.ndarray, nearness: np.ndarray) -> None:
    """1 / z is linear in the picture: 1 / z = sum_i b_i / z_i for barycentric coordinates b."""
    height, width = face_index.shape
    for face in range(len(corners)):
        ax, ay, az = corners[face, 0, 0], corners[face, 0, 1], depths[face, 0]
        bx, by, bz = corners[face, 1, 0], corners[face, 1, 1], depths[face, 1]
        cx, cy, cz = corners[face, 2, 0], corners[face, 2, 1], depths[face, 2]
        area = (bx - ax) * (cy - ay) - (by - ay) * (cx - ax)
        if not (az > 0 and bz > 0 and cz > 0 and 0 < abs(area) < np.inf):
            continue
        # Clamped as floats, since a far corner may not fit an integer.
        left, right = int(min(max(min(ax, bx, cx), 0.0), width)), int(min(max(max(ax, bx, cx) + 1, 0.0), width))
        top, bottom = int(min(max(min(ay, by, cy), 0.0), height)), int(min(max(max(ay, by, cy) + 1, 0.0), height))
        sign, to_a, to_b, to_c = np.sign(area), 1 / area / az, 1 / area / bz, 1 / area / cz
        for row in range(top, bottom):
            y, first, last = row + 0.5, np.inf, -np.inf
            for px, py, qx, qy in (ax, ay, bx, by), (bx, by, cx, cy), (cx, cy, ax, ay):
                if min(py, qy) <= y <= max(py, qy) and py != qy:
                    crossing = px + (y - py) / (qy - py) * (qx - px)
                    first, last = min(first, crossing), max(last, crossing)
            for column in range(int(min(max(first - 0.6, left), right)), int(min(max(last + 0.6, left), right))):
                x = column + 0.5
                # Two faces get the same products for the edge that they share, so no pixel falls between them.
                a = (bx - x) * (cy - y) - (by - y) * (cx - x)
                b = (cx - x) * (ay - y) - (cy - y) * (ax - x)
                c = (ax - x) * (by - y) - (ay - y) * (bx - x)
                if a * sign >= 0 and b * sign >= 0 and c * sign >= 0:
                    near = a * to_a + b * to_b + c * to_c
                    if near > nearness[row, column]:
                        nearness[row, column] = near
                        face_index[row, column] = face


def project(
    vertices_camera: Float[np.ndarray, "*batch xyz"], K: Float[np.ndarray, "3 3"]
) -> Float[np.ndarray, "*batch xy"]:
    """(K x)_xy / z."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return vertices_camera @ K[:2].T / vertices_camera[..., 2:]


def shade(
    vertices_camera: Float[np.ndarray, "vertex xyz"],
    faces: Int[np.ndarray, "face corner"],
    face_colours: Float[np.ndarray, "face rgb"],
) -> Float[np.ndarray, "face rgb"]:
    """colour * (0.42 + 0.48 max(n . light, 0) + 0.2 n . view) and a little sheen, which shows a black coat's form."""
    a, b, c = vertices_camera[faces.T]
    normals = np.cross(b - a, c - a)
    normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-300)
    facing = -(normals * a).sum(axis=1) / np.maximum(np.linalg.norm(a, axis=1), 1e-300)
    key = (np.sign(facing) * (normals @ KEY_LIGHT)).clip(0)[:, None]
    return (face_colours * (0.42 + 0.48 * key + 0.2 * np.abs(facing)[:, None]) + 0.07 * key**3).clip(0, 1)


def draw(
    vertices_camera: Float[np.ndarray, "vertex xyz"],
    faces: Int[np.ndarray, "face corner"],
    face_colours: Float[np.ndarray, "face rgb"],
    K: Float[np.ndarray, "3 3"],
    width: int,
    height: int,
    background: tuple[int, int, int] | UInt8[np.ndarray, "height width rgb"] = (255, 255, 255),
    supersample: int = 1,
) -> tuple[UInt8[np.ndarray, "height width rgb"], Bool[np.ndarray, "height width"]]:
    """A flat-shaded picture, and the pixels that the mesh covers at least half of.

    `face_colours` run from 0 to 1 and `background` from 0 to 255. Each pixel is the mean of `supersample`^2 samples.
    """
    pixels = project(vertices_camera, K) * supersample
    face_index, _ = _nearest(pixels, vertices_camera[:, 2], faces, width * supersample, height * supersample)
    rgb, mask = np.empty((height, width, 3), np.uint8), np.zeros((height, width), bool)
    rgb[:] = background
    _resolve(face_index, 255.0 * np.nan_to_num(shade(vertices_camera, faces, face_colours)), supersample, rgb, mask)
    return rgb, mask


@numba.njit(cache=True, nogil=True)
def _resolve(face_index: np.ndarray, colours: np.ndarray, side: int, rgb: np.ndarray, mask: np.ndarray) -> None:
    """Lays the mean of each pixel's samples over `rgb`."""
    samples = side * side
    for row in range(rgb.shape[0]):
        for column in range(rgb.shape[1]):
            hits, red, green, blue = 0, 0.0, 0.0, 0.0
            for y in range(row * side, (row + 1) * side):
                for x in range(column * side, (column + 1) * side):
                    face = face_index[y, x]
                    if face >= 0:
                        hits += 1
                        red, green, blue = red + colours[face, 0], green + colours[face, 1], blue + colours[face, 2]
            if hits:
                mask[row, column] = 2 * hits >= samples
                for channel, total in enumerate((red, green, blue)):
                    rgb[row, column, channel] = (total + (samples - hits) * rgb[row, column, channel]) / samples + 0.5
