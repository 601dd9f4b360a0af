"""What each surface point should look like: by the features of the rig's renders."""

from collections import Counter

import numpy as np
from jaxtyping import Bool, Float, Int
from scipy.spatial import KDTree

from ....kinematics.rotations import MIRROR_POINT
from ....schemas.correspondence import Appearance
from ....schemas.hints import Corrections
from ....schemas.matching import best_matches, pooled_features
from ....splatting.crops import Crops
from ..kernels.data import Looks, Model

MATCHED_POINTS = 700
FAMILIAR = 0.25
"""A point this much less like a patch than the best point is still a fair match for it."""
PIN = 30
"""A pin counts as this many frames' worth of sure matches."""


class Matcher:
    """Matches the footage against the rig as seen from one side. A user's pin is one more match, and a very sure one."""

    def __init__(
        self,
        appearance: Appearance,
        model: Model,
        on_trunk: Bool[np.ndarray, "point"],
        crops: Crops,
        corrections: Corrections | None,
    ) -> None:
        self.appearance, self.crops, self.on_trunk = appearance, crops, on_trunk
        self.points = model.points[: model.surface_count]
        self.mirror = np.asarray(KDTree(self.points).query(self.points * MIRROR_POINT)[1])
        self.patch_features = appearance.features.reshape(-1, appearance.features.shape[-1]).astype(np.float32)
        self.pins: list[tuple[int, int, np.ndarray]] = []
        if corrections:
            joints = len(model.points) - len(model.joints) + corrections.pin_bones
            self.pins += zip(corrections.pin_frames, joints, corrections.pin_pixels, strict=True)

    def looks(self, towards: Float[np.ndarray, "xyz"], keys: Int[np.ndarray, "chosen"] | None = None) -> Looks:
        """With matches in the described frames numbered `keys`, or in all of them."""
        appearance, crops, count = self.appearance, self.crops, len(self.crops.zoom)
        features = np.ascontiguousarray(pooled_features(appearance, towards)[: len(self.points)])
        patches, pinned = appearance.cover.shape[1], Counter(frame for frame, *_ in self.pins)
        shape = (count, patches + max(pinned.values(), default=0))
        pairs, matches = np.zeros((*shape, 2), np.int32), np.zeros((*shape, 3), np.float32)
        likeliest = np.zeros(appearance.cover.shape)
        for key in range(len(appearance.frames)) if keys is None else keys:
            frame, cover = appearance.frames[key], appearance.cover[key]
            best, confidence = best_matches(
                appearance.features[key], features[:MATCHED_POINTS], self.points[:MATCHED_POINTS]
            )
            likeliest[key] = np.where(
                self.on_trunk[best], (appearance.features[key] * features[best]).sum(1) - FAMILIAR, -1
            )
            pairs[frame, :patches] = np.column_stack([best, self.mirror[best]])
            matches[frame, :patches, :2] = (appearance.pixels[key] - crops.corner[frame]) * crops.zoom[frame]
            matches[frame, :patches, 2] = confidence * (cover > 0) / (cover > 0).sum() * self.frames_a_key
        for frame, point, pixel in self.pins:
            slot, pinned[frame] = -pinned[frame], pinned[frame] - 1
            pairs[frame, slot], matches[frame, slot] = point, (*(pixel - crops.corner[frame]) * crops.zoom[frame], PIN)
        return Looks(features, self.patch_features, likeliest.ravel(), pairs, matches)

    @property
    def frames_a_key(self) -> float:
        """Not counting the stretches without the subject."""
        gaps = np.diff(self.appearance.frames)
        return float(gaps[gaps <= 2 * np.median(gaps)].mean()) if len(gaps) else 1.0
