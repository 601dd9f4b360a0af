"""What each surface point should look like: features from the rig's renders, colours from the footage itself."""

import numpy as np
from jaxtyping import Bool, Float, Int
from scipy.spatial import KDTree

from ....kinematics.rotations import MIRROR_POINT
from ....schemas.correspondence import Correspondence
from ....schemas.matching import best_matches, pooled_features
from ....splatting.crops import Crops
from ..kernels.data import Evidence, Looks, Model

MATCHED_POINTS = 700
FAMILIAR = 0.25
"""A point this much less like a patch than the best point is still a fair match for it."""


def sample_patches(found: Correspondence) -> tuple[Int[np.ndarray, "frame 1"], Int[np.ndarray, "frame sample"]]:
    """The nearest described frame, and the patch there that the flow takes each sample to."""
    appearance, tracks = found.appearance, found.subject
    ahead = appearance.frames - np.arange(len(tracks.pixels))[:, None]
    keys, patches = np.abs(ahead).argmin(1), np.zeros(tracks.valid.shape, int)
    for frame, key in enumerate(keys):
        at = tracks.pixels[frame] + abs(ahead[frame, key]) * tracks.flow[frame, int(ahead[frame, key] < 0)]
        patches[frame] = KDTree(appearance.pixels[key, appearance.cover[key] > 0]).query(at)[1]
    return keys[:, None], patches


class Matcher:
    """Matches the footage against the rig as seen from one side."""

    def __init__(self, found: Correspondence, model: Model, on_trunk: Bool[np.ndarray, "point"], crops: Crops) -> None:
        self.appearance, self.crops, self.patches = found.appearance, crops, sample_patches(found)
        self.on_trunk = on_trunk
        self.points = model.points[: model.surface_count]
        self.mirror = np.asarray(KDTree(self.points).query(self.points * MIRROR_POINT)[1])

    def looks(self, towards: Float[np.ndarray, "xyz"], keys: Int[np.ndarray, "chosen"] | None = None) -> Looks:
        """With matches in the described frames numbered `keys`, or in all of them."""
        appearance, count = self.appearance, len(self.crops.zoom)
        features = np.ascontiguousarray(pooled_features(appearance, towards)[: len(self.points)])
        shape = (count, appearance.cover.shape[1])
        pairs, matches = np.zeros((*shape, 2), np.int64), np.zeros((*shape, 3))
        likeliest = np.zeros(appearance.cover.shape)
        for key in range(len(appearance.frames)) if keys is None else keys:
            frame, cover = appearance.frames[key], appearance.cover[key]
            best, confidence = best_matches(
                appearance.features[key], features[:MATCHED_POINTS], self.points[:MATCHED_POINTS]
            )
            likeliest[key] = np.where(
                self.on_trunk[best], (appearance.features[key] * features[best]).sum(1) - FAMILIAR, -1
            )
            pairs[frame] = np.column_stack([best, self.mirror[best]])
            matches[frame, :, :2] = (appearance.pixels[key] - self.crops.corner[frame]) * self.crops.zoom[frame]
            matches[frame, :, 2] = confidence * (cover > 0) / (cover > 0).sum() * count / len(appearance.frames)
        return Looks(np.zeros((len(self.points), 3)), features, likeliest[self.patches], pairs, matches)

    def with_colours(self, looks: Looks, evidence: Evidence, fronts: Int[np.ndarray, "frame sample"]) -> Looks:
        """Each point takes the usual colour of the samples that it, its mirror image and its neighbours have covered.

        Both sides share their colours, so that a wrong guess of left and right cannot confirm itself.
        """
        seen = (fronts >= 0) & (evidence.samples[..., 2] > 0)
        if not seen.any():
            return looks
        folded = np.column_stack([np.abs(self.points[:, 0]), self.points[:, 1:]])
        near = KDTree(folded[fronts[seen]]).query(folded, min(24, int(seen.sum())))[1].reshape(len(folded), -1)
        return looks._replace(colours=np.median(evidence.colours[seen][near], axis=1))
