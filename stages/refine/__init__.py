"""The refine stage: from the reshaped body's motion to a clip on the untouched character."""

from dataclasses import replace

import numpy as np

from ...kinematics.rotations import nearest_rotation
from ...kinematics.skeleton import descendants
from ...motion.contacts import belt
from ...motion.editing import locked
from ...motion.feet import plant
from ...motion.flight import ballistic
from ...motion.support import rested
from ...schemas.body import Body, Poses
from ...schemas.character import Character
from ...schemas.fit import Fit
from ...schemas.hints import Corrections
from ...schemas.motion import Motion
from ...schemas.rig import Clip
from ...schemas.settings.refine import RefineSettings
from .calm import calmed, flattened
from .echo import echoed
from .enliven import enliven
from .hands import holding_on, holds
from .height import on_own_legs
from .person import on_a_humanoid
from .posture import from_rest, levelled, without_build


def refine(character: Character, fit: Fit, corrections: Corrections | None, settings: RefineSettings) -> Motion:
    body, seconds = character.body, fit.seconds
    reshaped = body.reshaped(fit.morphology.joints, fit.morphology.points)
    if fit.is_person:
        poses = on_a_humanoid(
            body, reshaped, calmed(body, fit.poses, seconds, fit.seen) if settings.calm else fit.poses, fit
        )
    else:
        poses = _on_a_creature(body, reshaped, fit, settings)
    if not fit.travel_seen:
        poses = Poses(poses.rotvecs, poses.root + belt(body, poses, seconds))
    lively = character.clip(poses, seconds)
    if not fit.is_person if settings.use_examples is None else settings.use_examples:
        lively = enliven(character, lively, fit.seen, character.rig.clips, settings.transfer)
        poses = character.poses(lively)
    contacts = np.zeros(fit.confidence.shape, bool)
    if settings.plant_feet:
        held = holds(reshaped, fit)
        poses = ballistic(body, poses if fit.on_feet else rested(body, poses, seconds), seconds, held.max(1))
        # A person's proportions are known, so the footage tells the travel better than the feet's steps do.
        is_measured = fit.is_person and fit.travel_seen
        poses, contacts = plant(body, poses, seconds, lift=True, on_feet=fit.on_feet, keep_travel=is_measured)
        poses = holding_on(body, poses, seconds, held, contacts.max(1))
    locks = corrections.locked[:, : len(body.names)] if corrections else np.zeros(fit.seen.shape, bool)
    if corrections:
        poses = locked(poses, seconds, locks)

    poses, turn = from_rest(body, poses, seconds)
    clip = _with_small_parts(character, character.clip(poses, seconds), lively.rotation_xyzw, ~locks.max(0))
    R_world_fit = nearest_rotation(character.T_world_body[:3, :3]) @ turn
    R_camera_world = fit.T_camera_world[:, :3, :3] @ R_world_fit.T
    return Motion(clip, R_camera_world, body.limb_names, contacts, fit.confidence, fit.doubts)


def _on_a_creature(body: Body, reshaped: Body, fit: Fit, settings: RefineSettings) -> Poses:
    seconds, filmed = fit.seconds, fit.poses
    if settings.echo and fit.on_feet:
        filmed = echoed(body, filmed, seconds, fit.seen)
    if settings.calm:
        filmed = calmed(body, filmed, seconds, fit.seen)
    if settings.calm and fit.on_feet:
        filmed = flattened(body, filmed, fit.T_camera_world[:, :3, :3], fit.depth_seen)
    poses = without_build(body, filmed, settings.own_posture, fit.on_feet)
    if settings.plant_feet and fit.on_feet:
        poses = levelled(body, poses, seconds)
    return on_own_legs(body, poses, reshaped, filmed, fit)


def _with_small_parts(character: Character, clip: Clip, lively_xyzw: np.ndarray, free: np.ndarray) -> Clip:
    """Fingers and ears are no bones of the body, so they keep what the examples gave them, if their bone is `free`."""
    below = descendants(character.rig.skeleton.parents)
    small = ~below[:, character.bone_node].any(1) & np.isin(character.carrier, np.flatnonzero(free))
    return replace(clip, rotation_xyzw=np.where(small[:, None], lively_xyzw, clip.rotation_xyzw))
