"""What correspond and fit found, to be drawn over the footage."""

import cv2
import numpy as np
from jaxtyping import Float, Int

from ..schemas.body import TRUNK, Body, Poses
from ..schemas.correspondence import Correspondence
from ..schemas.fit import Fit
from .packing import Data, packed, packed_pixels, packed_shares

MOST_MATCHES = 600
"""In one frame."""


def joint_pixels(body: Body, fit: Fit, shown: Int[np.ndarray, "shown"]) -> Float[np.ndarray, "shown bone xy"]:
    """Where the fit has each bone's joint in the footage: the point that a hint pins."""
    body = body.reshaped(fit.morphology.joints, fit.morphology.points).with_tips()
    joints, matrices = body.joints, body.matrices(Poses(fit.poses.rotvecs[shown], fit.poses.root[shown]).on(body))
    seen = (fit.T_camera_world[shown, None] @ matrices @ np.insert(joints, 3, 1, axis=1)[..., None])[..., :3, 0]
    return seen[..., :2] / np.maximum(seen[..., 2:], 0.05) * np.diag(fit.K)[:2] + fit.K[:2, 2]


def bones(body: Body, fit: Fit, shown: Int[np.ndarray, "shown"]) -> Data:
    joints = packed_pixels(joint_pixels(body, fit, shown))
    return {"parents": body.with_tips().parents.tolist(), "joints": joints}


def limbs(body: Body, fit: Fit | None) -> list[Data]:
    """The bones of each limb, with its side and its colour in the overlay."""
    found = []
    for limb in np.unique(body.limb):
        members, points = np.flatnonzero(body.limb == limb), np.flatnonzero(body.point_limb == limb)
        side = "trunk" if limb == TRUNK else "left" if body.tips[members, 0].mean() > 0 else "right"
        colour = fit.overlay.colours[points[0]] if fit and len(points) else np.full(3, 0.5)
        code = bytes(np.round(255 * colour.clip(0, 1)).astype(np.uint8)).hex()
        found.append({"side": side, "colour": f"#{code}", "bones": [(int(b), body.names[b]) for b in members]})
    return found


def matches(body: Body, found: Correspondence, side: int, shown: Int[np.ndarray, "shown"]) -> Data | None:
    """For those of the shown frames that were matched. A patch takes the colour of its point of the body."""
    appearance, frames = found.appearance, []
    # Earlier releases stored one side only.
    point, confidence = (values.reshape(-1, *appearance.cover.shape)[side] for values in vars(found.matches).values())
    for key in np.flatnonzero(np.isin(appearance.frames, shown)):
        patches = np.flatnonzero(appearance.cover[key] > 0)
        patches = patches[:: len(patches) // MOST_MATCHES + 1]
        frames.append(
            {
                "index": int(np.searchsorted(shown, appearance.frames[key])),
                "pixels": packed_pixels(appearance.pixels[key, patches]),
                "points": packed(point[key, patches], np.uint16),
                "confidence": packed_shares(confidence[key, patches]),
            }
        )
    if not frames:
        return None
    points = body.surface.points
    across = 2 if np.ptp(points[:, 2]) > 0.6 * np.ptp(points[:, 0]) else 0
    flat = points[:, [across, 1]] - (points.min(axis=0) + points.max(axis=0))[[across, 1]] / 2
    flat /= np.abs(flat).max() + 1e-9
    return {"frames": frames, "body": packed(flat, np.float32), "colours": packed_shares(_colours(points))}


def _colours(points: Float[np.ndarray, "point xyz"]) -> Float[np.ndarray, "point rgb"]:
    """A rainbow along the body's longer way, paler along the other. Left and right are alike, as to the matcher."""
    sides = points[:, 1:] - points[:, 1:].min(axis=0)
    short, long = (sides / (sides.max(axis=0) + 1e-9))[:, np.argsort(sides.max(axis=0))].T
    hsv = np.stack([300 * long, 1 - 0.6 * short, np.ones(len(points))], axis=-1)
    return cv2.cvtColor(hsv[None].astype(np.float32), cv2.COLOR_HSV2RGB)[0]
