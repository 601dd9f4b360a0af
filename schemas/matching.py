"""Dense 2D-3D matches from the features in an `Appearance`."""

import numpy as np
from jaxtyping import Float, Int

from ..kinematics.rotations import unit
from .correspondence import Appearance

SHARPNESS = 20.0
NEIGHBOURHOOD = 0.08


def pooled_features(
    appearance: Appearance, towards: Float[np.ndarray, "xyz"] | None = None
) -> Float[np.ndarray, "point feature"]:
    """Each point's feature over the views that see it: all alike, or mostly those near the direction `towards`."""
    nearness = np.ones(len(appearance.view_directions))
    if towards is not None:
        nearness = np.exp(8 * (appearance.view_directions @ towards - 1))
    weights = (appearance.view_sees * nearness[:, None]).astype(np.float32)
    return unit((weights.T[:, None] @ appearance.view_features.swapaxes(0, 1).astype(np.float32))[:, 0])


def best_matches(
    patches: Float[np.ndarray, "patch feature"],
    features: Float[np.ndarray, "point feature"],
    points: Float[np.ndarray, "point xyz"],
) -> tuple[Int[np.ndarray, "patch"], Float[np.ndarray, "patch"]]:
    """The most alike point by cosine, and a confidence that is high where only its neighbours come close.

    Left and right look alike, so a point's mirror image counts as a neighbour.
    """
    likeness = patches.astype(np.float32) @ features.T
    best, top = likeness.argmax(1), likeness.max(1)
    belief = np.exp(SHARPNESS * (likeness - top[:, None]))
    folded = np.column_stack([np.abs(points[:, 0]), points[:, 1:]]).astype(np.float32)
    squares = (folded**2).sum(1)
    near = squares[best, None] + squares - 2 * folded[best] @ folded.T < NEIGHBOURHOOD**2
    return best, np.clip(top, 0, 1) * (belief * near).sum(1) / belief.sum(1)
