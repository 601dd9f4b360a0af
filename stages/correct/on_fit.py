"""The repose stage: the fit as it is, but where the hints say otherwise."""

from dataclasses import replace

import numpy as np
from jaxtyping import Float

from ...kinematics.rotations import unit
from ...schemas.body import Body, Poses
from ...schemas.character import Character
from ...schemas.fit import Fit
from ...schemas.hints import Corrections
from ...schemas.motion import Overlay
from .freedom import carries_limbs
from .holding import hold_goals, pin_spans, pinned
from .looking import looking, turn_to
from .reaching import Goals, reached
from .sides import turns_in_profile, with_sides
from .turning import turn_angles, turned
from .unmet import unmet

TOLERANCE_DEGREES = 15
AT_ONCE = 64
"""Frames."""


def repose(character: Character, fit: Fit, corrections: Corrections) -> Fit:
    reshaped, told = character.body.reshaped(fit.morphology.joints, fit.morphology.points), corrections
    body, seconds = reshaped.with_tips(), fit.seconds
    eyes = np.linalg.inv(fit.T_camera_world)[:, :3, 3]
    pins, targets = _pin_goals(fit, eyes, told), None
    in_profile = turns_in_profile(body, fit, told)
    poses = with_sides(body, fit.poses.on(body), seconds, fit.T_camera_world[:, :3, :3], told, in_profile)
    # The trunk turns before the limbs reach from it, and limbs after, as a twisted elbow would bend the wrong way.
    angles, in_trunk = turn_angles(told, seconds), carries_limbs(body)
    poses = turned(body, poses, angles * (in_trunk & ~told.locked))
    poses = reached(body, poses, seconds, pins, told.locked)

    joints = body.joint_points(poses)
    depths = Goals(told.nearer != 0, joints + told.nearer[..., None] * unit(eyes[:, None] - joints), 0 * joints)
    poses = reached(body, poses, seconds, depths, told.locked)
    poses = reached(body, poses, seconds, hold_goals(body, poses, told), told.locked)
    if told.looking.any():
        targets = _look_targets(fit, eyes, body.joint_points(poses)[:, body.roles.index("head")], told)
        poses = looking(body, poses, seconds, targets, told)
    poses = turned(body, poses, angles * ~(in_trunk | told.locked))
    # Pins have the last word, where the other hints have moved them.
    moved = np.linalg.norm(pins.misses(body.joint_points(poses)) - pins.misses(joints), axis=-1) > 1e-6
    poses = reached(body, poses, seconds, replace(pins, wanted=pins.wanted & moved.any(1)[:, None]), told.locked)

    joints = body.joint_points(poses)
    doubts = [*unmet(told, "pin", body.names, _pin_misses(fit, eyes, joints, told))]
    doubts += unmet(told, "depth", body.names, np.linalg.norm(depths.misses(joints), axis=-1))
    if targets is not None:
        aside = np.degrees(np.linalg.norm(turn_to(body, poses, targets), axis=1)) * told.looking
        doubts += unmet(told, "look", ["head"], aside[:, None], "it is {:.0f} degrees out", TOLERANCE_DEGREES)
    overruled = np.degrees(np.arccos(np.cos(angles))) * told.locked
    doubts += unmet(told, "turn", body.names, overruled, "the bone is locked", TOLERANCE_DEGREES)
    poses = poses.on(reshaped)
    return replace(fit, poses=poses, overlay=_overlay(reshaped, fit, poses), doubts=(*fit.doubts, *doubts))


def _rays(fit: Fit, frames: np.ndarray, pixels: Float[np.ndarray, "n xy"]) -> Float[np.ndarray, "n 3"]:
    seen = np.insert(pixels, 2, 1, axis=1) @ np.linalg.inv(fit.K).T
    return unit((seen[:, None] @ fit.T_camera_world[frames, :3, :3])[:, 0])


def _pin_goals(fit: Fit, eyes: Float[np.ndarray, "frame 3"], told: Corrections) -> Goals:
    """Anywhere on the pixel's ray. Two pins on one joint meet half way."""
    rays = np.zeros((*told.held.shape, 3))
    np.add.at(rays, (told.pin_frames, told.pin_bones), _rays(fit, told.pin_frames, told.pin_pixels))
    return Goals(pinned(told), np.broadcast_to(eyes[:, None], rays.shape), unit(rays), pin_spans(told, fit.seconds))


def _pin_misses(fit: Fit, eyes: np.ndarray, joints: np.ndarray, told: Corrections) -> Float[np.ndarray, "frame bone"]:
    frames, misses = told.pin_frames, np.zeros(told.held.shape)
    aside = np.cross(joints[frames, told.pin_bones] - eyes[frames], _rays(fit, frames, told.pin_pixels))
    np.maximum.at(misses, (frames, told.pin_bones), np.linalg.norm(aside, axis=1))
    return misses


def _look_targets(fit: Fit, eyes: np.ndarray, heads: np.ndarray, told: Corrections) -> Float[np.ndarray, "frame 3"]:
    """What a pixel shows is taken to be as far from the camera as the head is, unless the hint says otherwise."""
    rays = _rays(fit, np.arange(len(eyes)), told.look_pixels)
    return eyes + np.nan_to_num(rays) * (np.linalg.norm(heads - eyes, axis=1) - told.look_nearer)[:, None]


def _overlay(body: Body, fit: Fit, poses: Poses) -> Overlay:
    old = fit.overlay
    pixels, depths = old.pixels.copy(), old.depths.copy()
    moved = np.flatnonzero((poses.rotvecs != fit.poses.rotvecs).any((1, 2)) | (poses.root != fit.poses.root).any(1))
    for frames in (moved[first : first + AT_ONCE] for first in range(0, len(moved), AT_ONCE)):
        T = fit.T_camera_world[frames]
        seen = body.points(Poses(poses.rotvecs[frames], poses.root[frames])) @ T[:, :3, :3].mT + T[:, None, :3, 3]
        depths[frames] = np.maximum(seen[..., 2], 0.05)
        pixels[frames] = seen[..., :2] / depths[frames, :, None] * fit.K[0, 0] + fit.K[:2, 2]
    return Overlay(pixels, depths, old.radii * (old.depths / depths), old.colours)
