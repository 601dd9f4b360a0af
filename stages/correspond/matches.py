"""Dense 2D-3D matches."""

from dataclasses import replace

import cv2
import numpy as np
from jaxtyping import Float
from scipy.spatial.distance import cdist
from threadpoolctl import threadpool_limits

from ...schemas.correspondence import Appearance, Matches
from ...schemas.matching import SIDES, pooled_features
from ...schemas.threads import threaded_map

MATCHED_POINTS = 700
"""The surface's first, which are evenly spread by themselves."""
SHARPNESS = 20.0
NEIGHBOURHOOD = 0.08
"""Body sizes."""


def match(appearance: Appearance, points: Float[np.ndarray, "point xyz"]) -> Matches:
    """The most alike point by cosine, and a confidence that is high where only its neighbours come close.

    Left and right look alike, so a point's mirror image counts as a neighbour.
    """
    folded = np.column_stack([np.abs(points[:, 0]), points[:, 1:]])[:MATCHED_POINTS]
    near = (cdist(folded, folded) < NEIGHBOURHOOD).astype(np.float32)
    shape = (1 + len(SIDES), *appearance.cover.shape)
    found = Matches(np.zeros(shape, np.int16), np.zeros(shape, np.float32))
    matched = replace(
        appearance,
        view_features=appearance.view_features[:, :MATCHED_POINTS].astype(np.float32),
        view_sees=appearance.view_sees[:, :MATCHED_POINTS],
    )
    sides = [SHARPNESS * pooled_features(matched, towards) for towards in (np.zeros(3), *SIDES)]

    def match_frame(key: int) -> None:
        used = appearance.cover[key] > 0
        patches = appearance.features[key, used].astype(np.float32)
        for side, features in enumerate(sides):
            likeness = patches @ features.T
            found.point[side, key, used] = best = likeness.argmax(1)
            top, belief = likeness[np.arange(len(best)), best] / SHARPNESS, cv2.exp(likeness)
            close = np.einsum("pk,pk->p", belief, near[best])
            found.confidence[side, key, used] = np.clip(top, 0, 1) * close / np.einsum("pk->p", belief)

    with threadpool_limits(1, "blas"):
        list(threaded_map(match_frame, range(len(appearance.frames))))
    return found
