"""The image features that each surface point should have, by the rig's renders, as the compiled code takes them."""

from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Shaped
from scipy.spatial import KDTree

from ....kinematics.rotations import MIRROR_POINT, unit
from ....schemas.body import TRUNK, Body
from ....schemas.correspondence import Correspondence
from ....schemas.matching import nearest_side, pooled_features
from ....splatting.crops import Crops
from .outlines import discount
from .paging import per_frame

FAMILIAR = 0.25
"""A point this much less like a patch than the best point is still a fair match for it."""
SHIN_HEIGHT = 0.6
"""The share of the hips' height up to which a leg counts as shin."""
SHIN_LIKENESS = 0.75
"""What a patch needs to be a shin."""
FOREIGN = (0.7, 0.9)
"""Between these shares of the outline's usual likeness to the rig, a piece goes from LEAST_SHARE to its full weight."""
LEAST_SHARE = 0.1
COMPARED = 400
"""Points of the rig."""
MATCH = np.dtype([("point", np.uint32), ("twin", np.uint32), *((name, np.float32) for name in ("x", "y", "weight"))])
"""A pixel on which the point, or its mirror image, should lie."""


class Features(NamedTuple):
    rendered: Float[np.ndarray, "point feature"]
    usual: Float[np.ndarray, "point feature"]
    """For feet and shins, as they look in this footage; elsewhere as rendered."""
    least: Float[np.ndarray, "point"]
    """A patch that is less like a point's usual features than this is strange to it."""
    patches: Float[np.ndarray, "patch feature"]
    least_on_patch: Float[np.ndarray, "patch"]
    """The same for each patch and any point."""
    matches: Shaped[np.ndarray, "frame match"]
    side: int
    """Which of the stored sets of matches these are."""


class FeatureSource:
    """Gives the features of the rig as seen from one side."""

    def __init__(self, found: Correspondence, body: Body, count: int, crops: Crops) -> None:
        self.found, self.count = found, count
        points = body.surface.points
        hips = body.joints[body.limb_roots[body.legs], 1].mean() if len(body.legs) else 0
        self.on_trunk = body.point_limb == TRUNK
        self.on_shin = (np.isin(body.point_limb, body.legs) & (points[:, 1] < SHIN_HEIGHT * hips))[:count]
        # A match may be to a point that the search does without.
        nearest = KDTree(points[:count])
        self.stand_in, self.twin = (np.asarray(nearest.query(side)[1]) for side in (points, points * MIRROR_POINT))
        features = found.appearance.features
        self._frames = per_frame(len(features), features.shape[1:], np.float32, features)
        self.patches = self._frames.reshape(-1, self._frames.shape[-1])
        self._present = found.subject.valid.any(1)
        self._nearest_key = [*map(found.appearance.nearest_key, range(len(crops.zoom)))]
        self._pixels = np.array([_carried(found, *each, crops) for each in enumerate(self._nearest_key)], np.float32)

    def seen_from(self, towards: Float[np.ndarray, "xyz"], learn_shins: bool = True) -> Features:
        appearance = self.found.appearance
        covered = appearance.cover > 0
        rendered = pooled_features(appearance, towards)
        side = nearest_side(towards)
        best, confidence = self.found.matches.point[side], self.found.matches.confidence[side]
        likeness = np.array([(own * rendered[points]).sum(1) for own, points in zip(self._frames, best, strict=True)])

        matches, key = np.zeros(self._pixels.shape[:2], MATCH), self._nearest_key
        matches["point"], matches["twin"] = self.stand_in[best][key], self.twin[best][key]
        matches["x"], matches["y"] = np.moveaxis(self._pixels, -1, 0)
        matches["weight"] = (confidence * covered / covered.sum(1, keepdims=True))[key]
        matches["weight"][~self._present] = 0

        rendered = np.ascontiguousarray(rendered[: self.count])
        shin = self.on_shin & learn_shins
        return Features(
            rendered=rendered,
            usual=self._with_filmed_shins(rendered, shin),
            least=np.where(shin, SHIN_LIKENESS, -1.0),
            patches=self.patches,
            least_on_patch=np.where(self.on_trunk[best.ravel()], likeness.ravel() - FAMILIAR, -1).astype(np.float32),
            matches=matches,
            side=side,
        )

    def discount_foreign_parts(self, pieces: Shaped[np.ndarray, "frame piece"]) -> None:
        """The outline counts little where it looks like no part of the rig: plates, a saddle, a bell."""
        appearance = self.found.appearance
        rendered = appearance.view_features[:, :COMPARED][appearance.view_sees[:, :COMPARED]].astype(np.float32)
        likeness = np.concatenate([(patches @ rendered.T).max(1) for patches in self._frames])[pieces["patch"]]
        if (counted := pieces["length"] > 0).any() and (usual := np.quantile(likeness[counted], 0.75)) > 0:
            discount(pieces, np.interp(likeness / usual, FOREIGN, (LEAST_SHARE, 1)))

    def _with_filmed_shins(self, rendered: np.ndarray, shin: np.ndarray) -> np.ndarray:
        """A shin's features are the mean over the frames of the patch that is most like it in each.

        A tail can resemble a rendered leg as well as the real legs do, but it does not resemble the real legs.
        """
        usual = rendered.copy()
        likest = (patches[(patches @ rendered[shin].T).argmax(0)] for patches in self._frames)
        usual[shin] = unit(sum(likest, np.zeros_like(usual[shin])))
        return usual


def _carried(found: Correspondence, frame: int, key: int, crops: Crops) -> Float[np.ndarray, "patch xy"]:
    """Where the flow takes the key frame's patches, in this frame's crop. So all frames cost alike."""
    tracks, start, pixels = found.subject, found.appearance.frames[key], found.appearance.pixels[key]
    if frame != start and (valid := tracks.valid[start]).any():
        nearest = KDTree(tracks.pixels[start, valid]).query(pixels)[1]
        pixels = pixels + abs(frame - start) * tracks.flow[start, int(frame < start), valid][nearest]
    return (pixels - crops.corner[frame]) * crops.zoom[frame]
