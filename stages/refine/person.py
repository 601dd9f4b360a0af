"""Puts a person's motion on a humanoid of other proportions."""

import numpy as np
from jaxtyping import Float
from scipy.ndimage import gaussian_filter1d

from ...kinematics.rotations import about, log
from ...motion.contacts import leg_length
from ...schemas.body import Body, Poses
from ...schemas.character import headings
from ...schemas.fit import Fit
from ...schemas.roles import SIDES
from .hands import with_hands_meeting
from .height import as_high, bottom

EASE_SECONDS = 0.25


def on_a_humanoid(body: Body, reshaped: Body, poses: Poses, fit: Fit) -> Poses:
    poses = _standing_where_unseen(body, poses, fit.seconds, _legs_out_of_picture(reshaped, fit))
    poses = with_hands_meeting(body, reshaped, poses)
    scale = leg_length(body) / leg_length(reshaped)
    hips = [body.roles.index(f"{side}_thigh") for side in SIDES]
    filmed, own = (one.joint_points(poses)[:, hips].mean(1) for one in (reshaped, body))
    root = poses.root + scale * filmed - own
    return as_high(body, Poses(poses.rotvecs, root), scale * bottom(reshaped, poses, fit), fit)


def _legs_out_of_picture(reshaped: Body, fit: Fit) -> Float[np.ndarray, "frame"]:
    """From 0 to 1, by the knees."""
    knees = reshaped.joint_points(fit.poses)[:, [reshaped.roles.index(f"{side}_shin") for side in SIDES]]
    seen = (knees @ fit.T_camera_world[:, :3, :3].swapaxes(1, 2) + fit.T_camera_world[:, None, :3, 3]) @ fit.K.T
    below = (seen[..., 1] > 2 * fit.K[1, 2] * seen[..., 2]).all(1)
    return gaussian_filter1d(below.astype(float), EASE_SECONDS / np.median(np.diff(fit.seconds)), mode="nearest")


def _standing_where_unseen(body: Body, poses: Poses, seconds: np.ndarray, unseen: Float[np.ndarray, "frame"]) -> Poses:
    """Legs that are out of the picture hang straight down from the hips, and turn only slowly."""
    if unseen.max() < 0.01:
        return poses
    heading = gaussian_filter1d(headings(poses), 2 * EASE_SECONDS / np.median(np.diff(seconds)), mode="nearest")
    R_world_bone, standing = body.matrices(poses)[..., :3, :3], poses.rotvecs.copy()
    for side in SIDES:
        thigh = body.roles.index(f"{side}_thigh")
        standing[:, body.below[thigh]] = 0
        standing[:, thigh] = log(R_world_bone[:, body.parents[thigh]].swapaxes(1, 2) @ about(1, heading))
    return Poses(poses.rotvecs + unseen[:, None, None] * (standing - poses.rotvecs), poses.root)
