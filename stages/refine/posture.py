"""Puts the reshaped body's motion on the character's own body, where its rest pose stands."""

import numpy as np
from jaxtyping import Float
from scipy.ndimage import gaussian_filter1d, minimum_filter1d

from ...kinematics.rotations import about, exp, log
from ...motion.contacts import is_aloft, leg_length, measure_feet
from ...schemas.body import TRUNK, Body, Poses
from ...schemas.character import headings

STRIDE_SECONDS = 1.0
SWAY = 0.04
UPRIGHT = 0.25
"""Radians by which a body that stands may lean."""
TRUNK_BUILD, UPRIGHT_BUILD, LIMB_BUILD = 0.3, 0.07, 0.04
"""The radians of constant bend in a bone that a difference of build can account for. A runner's lean is acting."""
GRAZING = (0.5, 0.72)
"""Shares of the muzzle's own height, between which a lowered head goes from all acting to build."""


def without_build(body: Body, poses: Poses, share: float, on_feet: bool = True) -> Poses:
    """A cow carries its head lower than a horse. A small, constant, symmetric bend is build; a large one is acting."""
    rotvecs, heading = poses.rotvecs.copy(), about(1, headings(poses))
    rotvecs[:, 0] = log(heading.swapaxes(1, 2) @ exp(rotvecs[:, 0]))
    tilts = np.linalg.norm(rotvecs[:, 0], axis=1)
    usual = np.median(rotvecs[on_feet | (tilts <= max(tilts.min(), UPRIGHT))], axis=0)
    # A bend that the subject lets go of at some time is no part of its build.
    least, most = np.quantile(rotvecs[:, 1:], [0.05, 0.95], axis=0)
    usual[1:] = usual[1:].clip(np.minimum(most, 0) - SWAY, np.maximum(least, 0) + SWAY)
    usual[1:] = (usual + body.mirrored(usual))[1:] / 2
    share *= on_feet or len(body.limb_roots) > 1  # A snake that rears is all constant bends.
    limit = np.where(body.limb == TRUNK, UPRIGHT_BUILD if body.is_upright else TRUNK_BUILD, LIMB_BUILD)[:, None]
    build = share * usual / np.sqrt(1 + (usual / limit) ** 2)
    build[1:] *= 1 - _grazing(body, poses)[1:, None] * on_feet
    # Nobody leans sideways all the time: that is the camera's tilt, misjudged.
    build[0, 1:] = 0, usual[0, 2] * (share > 0) * (abs(usual[0, 2]) < TRUNK_BUILD)
    rotvecs -= build
    rotvecs[:, 0] = log(heading @ exp(rotvecs[:, 0]))
    return Poses(rotvecs, poses.root)


def _grazing(body: Body, poses: Poses) -> Float[np.ndarray, "bone"]:
    """From 0 to 1 along the neck, by how near the floor the muzzle is. Each bone's share of that is a small bend."""
    if body.is_upright or not len(body.legs):
        return np.zeros(len(body.parents))
    muzzle = np.where(body.point_limb == TRUNK, body.surface.points[:, 2], -np.inf).argmax()
    head, point = body.surface.bones[muzzle, 0], np.append(body.surface.points[muzzle], 1)
    heights = body.matrices(poses)[:, head, 1] @ point - measure_feet(body, poses).heights.min(1)
    return body.below[:, head] * np.interp(np.median(heights), np.multiply(GRAZING, max(point[1], 1e-3)), [1, 0])


def levelled(body: Body, poses: Poses, seconds: Float[np.ndarray, "frame"]) -> Poses:
    """Tips a body with more than two legs until all of them come down to one floor, as they do not on a slope."""
    if len(body.legs) < 3 or is_aloft(body, poses):
        return poses
    window, heading = STRIDE_SECONDS / np.median(np.diff(seconds)), about(1, headings(poses))
    lowest = minimum_filter1d(measure_feet(body, poses).heights, 2 * int(window) + 1, axis=0, mode="nearest")
    lowest = gaussian_filter1d(lowest - lowest.min(1, keepdims=True), window / 2, axis=0, mode="nearest")
    # A foot that stays well above the others is held up on purpose.
    weights = np.exp(-((lowest / (0.3 * leg_length(body))) ** 4))
    feet = np.array([body.soles[body.sole_limb == leg].mean(0) for leg in body.legs])
    design = np.column_stack([np.ones(len(feet)), feet[:, 2]])
    weighted = design.T * weights[:, None]
    slope = np.linalg.solve(weighted @ design + np.diag([1e-6, 0.01]), weighted @ lowest[..., None])[:, 1, 0]
    rotvecs = poses.rotvecs.copy()
    rotvecs[:, 0] = log(heading @ about(0, np.arctan(slope)) @ heading.swapaxes(1, 2) @ exp(rotvecs[:, 0]))
    return Poses(rotvecs, poses.root)


def from_rest(body: Body, poses: Poses, seconds: Float[np.ndarray, "frame"]) -> tuple[Poses, Float[np.ndarray, "3 3"]]:
    """Starts where the rest pose stands and faces; also the turn that took it there."""
    # Hips swing with each step, so the first frame alone would send a walk off askew.
    turn, rotvecs = about(1, -headings(poses)[seconds < STRIDE_SECONDS / 2].mean()), poses.rotvecs.copy()
    rotvecs[:, 0] = log(turn @ exp(rotvecs[:, 0]))
    root = poses.root @ turn.T
    return Poses(rotvecs, root + (body.joints[0] - root[0]) * [1, 0, 1]), turn
