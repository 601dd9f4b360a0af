"""Dense 2D-3D matches."""

from dataclasses import replace

import cv2
import numpy as np
from jaxtyping import Float

from ...schemas.correspondence import Appearance, Matches
from ...schemas.matching import SIDES, pooled_features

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
    near = np.linalg.norm(folded[:, None] - folded, axis=-1) < NEIGHBOURHOOD
    shape = (1 + len(SIDES), *appearance.cover.shape)
    found = Matches(np.zeros(shape, np.int16), np.zeros(shape, np.float32))
    matched = replace(
        appearance,
        view_features=appearance.view_features[:, :MATCHED_POINTS].astype(np.float32),
        view_sees=appearance.view_sees[:, :MATCHED_POINTS],
    )
    for side, towards in enumerate([np.zeros(3), *SIDES]):
        features = pooled_features(matched, towards)
        for key, patches in enumerate(appearance.features):
            likeness = patches.astype(np.float32) @ features.T
            best, top = likeness.argmax(1), likeness.max(1)
            belief = cv2.exp(SHARPNESS * (likeness - top[:, None]))
            found.point[side, key] = best
            found.confidence[side, key] = np.clip(top, 0, 1) * (belief * near[best]).sum(1) / belief.sum(1)
    return found
