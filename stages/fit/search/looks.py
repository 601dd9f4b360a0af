"""What each surface point should look like: by the features of the rig's renders."""

from collections import Counter

import numpy as np
from jaxtyping import Float, Int
from scipy.spatial import KDTree

from ....kinematics.rotations import MIRROR_POINT, unit
from ....schemas.body import TRUNK, Body
from ....schemas.correspondence import Appearance
from ....schemas.hints import Corrections
from ....schemas.matching import best_matches, pooled_features
from ....splatting.crops import Crops
from ..kernels.data import Looks, Model

MATCHED_POINTS = 700
FAMILIAR = 0.25
"""A point this much less like a patch than the best point is still a fair match for it."""
SHIN, LIKE_A_SHIN = 0.6, 0.75
"""The share of the hips' height up to which a leg counts as shin, and the likeness that a patch needs to it."""
PIN = 30
"""A pin counts as this many frames' worth of sure matches."""


class Matcher:
    """Matches the footage against the rig as seen from one side. A user's pin is one more, very sure, match."""

    def __init__(
        self,
        appearance: Appearance,
        model: Model,
        body: Body,
        crops: Crops,
        corrections: Corrections | None,
    ) -> None:
        self.appearance, self.crops, self.on_trunk = appearance, crops, body.point_limb == TRUNK
        hips = body.joints[body.limb_roots[body.legs], 1].mean() if len(body.legs) else 0
        self.on_shin = (np.isin(body.point_limb, body.legs) & (body.surface.points[:, 1] < SHIN * hips))[
            : model.surface_count
        ]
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
        return Looks(
            features, *self._usual(features, keys is None), self.patch_features, likeliest.ravel(), pairs, matches
        )

    def _usual(self, features: np.ndarray, learn: bool) -> tuple[np.ndarray, np.ndarray]:
        """A shin's look is the mean over the frames of the patch that is most like it in each.

        A tail can resemble a rendered leg as well as the real legs do, but it does not resemble the real legs.
        """
        usual, shin = features.copy(), self.on_shin & learn
        frames = self.patch_features.reshape(self.appearance.features.shape)
        usual[shin] = unit(sum(patches[(patches @ features[shin].T).argmax(0)] for patches in frames))  # pyright: ignore
        return usual, np.where(shin, LIKE_A_SHIN, -1.0)

    @property
    def frames_a_key(self) -> float:
        """Not counting the stretches without the subject."""
        gaps = np.diff(self.appearance.frames)
        return float(gaps[gaps <= 2 * np.median(gaps)].mean()) if len(gaps) else 1.0
