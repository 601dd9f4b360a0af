"""The fitted surface, as discs over the footage."""

import cv2
import numba
import numpy as np
from jaxtyping import Float, UInt8

OPACITY = 0.6
SMALLEST_RADIUS = 0.75
"""Any disc this large holds a pixel's centre."""


def draw_discs(
    picture: UInt8[np.ndarray, "height width rgb"],
    pixels: Float[np.ndarray, "point xy"],
    depths: Float[np.ndarray, "point"],
    radii: Float[np.ndarray, "point"],
    colours: Float[np.ndarray, "point rgb"],
) -> UInt8[np.ndarray, "height width rgb"]:
    """Near discs hide far ones and are brighter. They are blended in as one layer, so the subject shows through."""
    shown = np.flatnonzero(np.isfinite(pixels.sum(axis=1) + depths + radii))
    if not len(shown):
        return picture
    order = shown[np.argsort(-depths[shown])]
    nearness = (depths[order[0]] - depths[order]) / max(np.ptp(depths[order]), 1e-30)
    lit = 255.0 * colours[order].clip(0, 1) * (0.6 + 0.4 * nearness[:, None])
    layer = picture.copy()
    discs = np.column_stack([pixels[order], radii[order].clip(SMALLEST_RADIUS)])
    _paint(discs.astype(float), lit.astype(float), layer)
    return cv2.addWeighted(layer, OPACITY, picture, 1 - OPACITY, 0).astype(np.uint8)


@numba.njit(cache=True, nogil=True)
def _paint(discs: np.ndarray, colours: np.ndarray, layer: np.ndarray) -> None:
    """Paints discs (x, y, radius) in order, each darker towards its rim."""
    height, width = layer.shape[:2]
    for disc in range(len(discs)):
        x, y, radius = discs[disc, 0], discs[disc, 1], discs[disc, 2]
        left, right = int(min(max(x - radius, 0.0), width)), int(min(max(x + radius + 1, 0.0), width))
        top, bottom = int(min(max(y - radius, 0.0), height)), int(min(max(y + radius + 1, 0.0), height))
        for row in range(top, bottom):
            for column in range(left, right):
                reach = ((column + 0.5 - x) ** 2 + (row + 0.5 - y) ** 2) / radius**2
                if reach <= 1:
                    for channel in range(3):
                        layer[row, column, channel] = colours[disc, channel] * (1 - 0.15 * reach)
