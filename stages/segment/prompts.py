"""Points and boxes to ask SAM about."""

import cv2
import numpy as np
from jaxtyping import Float

from .crop import Box, box_of
from .motion import Map

_POINTS = 5
_BLOBS = 2


def moving_points(evidence: Map) -> Float[np.ndarray, "point xy"]:
    """Spread over the evidence: each is where it is densest and the earlier ones are far."""
    density = cv2.GaussianBlur(evidence, (0, 0), 3)
    rows, columns = np.nonzero(density > 0.3 * density.max())
    pixels, weight = np.stack([columns, rows], axis=1), density[rows, columns] ** 2
    chosen, distance = [], np.full(len(pixels), np.inf)
    for _ in range(_POINTS):
        chosen.append(pixels[np.argmax(weight * np.minimum(distance, 40))])
        distance = np.minimum(distance, np.linalg.norm(pixels - chosen[-1], axis=1))
    return np.unique(chosen, axis=0) + 0.5


def moving_boxes(evidence: Map) -> list[Box]:
    """About the strongest patches of evidence, and about all of it, as a still body may part its moving limbs."""
    moving = evidence > 0.25 * evidence.max()
    _, patches = cv2.connectedComponents(cv2.dilate(moving.astype(np.uint8), np.ones((7, 7), np.uint8)))
    strength = np.bincount(patches[moving], evidence[moving])
    strong = [patch for patch in np.argsort(-strength) if strength[patch] > 0.05 * strength.max()]
    groups = [*([patch] for patch in strong[:_BLOBS]), strong]
    return list(np.unique([box_of(moving & np.isin(patches, group)) for group in groups], axis=0))


def wider_boxes(box: Box) -> list[Box]:
    """Where the rest of the body may be if this box holds only a part: all round it, or to one side."""
    reach = (box[2:] - box[:2]).max() * np.array([-1, -1, 1, 1])
    return [box + 0.15 * reach, *(box + reach * (0.05 + 0.6 * side) for side in np.eye(4))]
