"""The correct stage: carries what repose changed over to the refined clip.

It comes after refine, whose smoothing, floor and planted feet would spread a correction, and undo part of it.
"""

from dataclasses import replace

import numpy as np
from jaxtyping import Float
from scipy.spatial.transform import Rotation

from ...kinematics.rotations import about, exp, log, nearest_rotation
from ...motion.editing import locked
from ...schemas.body import Body, Poses
from ...schemas.character import Character, headings
from ...schemas.fit import Fit
from ...schemas.hints import Corrections
from ...schemas.motion import Motion
from ...schemas.rig import Clip
from ...schemas.settings.refine import RefineSettings
from .easing import Seconds, around, change_between, changed, eased
from .footing import contact_misses, moved_feet, replanted, standing_now
from .freedom import chains
from .holding import hold_goals, pin_spans, pinned
from .reaching import reached
from .sides import contacts_with_sides, depth_mirror, from_twin, turns_in_profile, with_sides
from .turning import pivoting, turn_angles
from .unmet import unmet

START_SECONDS = 0.5


def correct(
    character: Character, fit: Fit, reposed: Fit, motion: Motion, corrections: Corrections, settings: RefineSettings
) -> Motion:
    body, seconds, told = character.body.with_tips(), fit.seconds, corrections
    if len(motion.clip.seconds) != len(seconds):
        return replace(motion, doubts=(*motion.doubts, "the hints are not followed: refine has left frames out"))
    R_world_body, refined = nearest_rotation(character.T_world_body[:3, :3]), character.poses(motion.clip).on(body)
    fit, reposed = (replace(one, poses=one.poses.on(body)) for one in (fit, reposed))
    R_camera_body = motion.R_camera_world @ R_world_body
    poses = _carried(body, fit, reposed, refined, R_camera_body, told)
    holds = hold_goals(body, poses, told)
    poses = reached(body, poses, seconds, holds, told.locked)

    contacts, named = motion.contacts.copy(), told.contacts[:, body.legs]
    if len(body.legs) and len(seconds) > 2:
        stood = contacts_with_sides(body, contacts, seconds, told)[:, body.legs]
        moved = moved_feet(body, refined, poses) & settings.plant_feet
        standing = np.where(moved, standing_now(body, poses, seconds, stood), stood)
        standing = np.where(named, named > 0, standing & ~pivoting(body, turn_angles(told, seconds)))
        contacts[:, body.legs] = standing
        if moved.any() or (named > 0).any():
            poses = replanted(body, poses, seconds, standing, moved, told)
    change = change_between(refined, poses)
    change[:, :-1] = locked(Poses(change[:, :-1], poses.root), seconds, told.locked).rotvecs
    poses = changed(refined, change)

    doubts = [*reposed.doubts[len(fit.doubts) :]]
    doubts += unmet(told, "hold", body.names, np.linalg.norm(holds.misses(body.joint_points(poses)), axis=-1))
    if (named > 0).any():
        legs = [body.limb_names[leg] for leg in body.legs]
        doubts += unmet(told, "contact", legs, contact_misses(body, poses, named > 0))
    poses, turn = _starting_as(poses, refined, seconds, told)
    return replace(
        motion,
        clip=_with_change(motion.clip, *(character.clip(one.on(character.body), seconds) for one in (refined, poses))),
        R_camera_world=R_camera_body @ turn.T @ R_world_body.T,
        contacts=contacts,
        doubts=(*motion.doubts, *doubts),
    )


def _carried(
    body: Body, fit: Fit, reposed: Fit, refined: Poses, R_camera_body: Float[np.ndarray, "frame 3 3"], told: Corrections
) -> Poses:
    seconds, R_camera_fit = fit.seconds, fit.T_camera_world[:, :3, :3]
    # A locked bone has lost the turn that its twin is to take.
    rotvecs = np.where((told.locked & from_twin(body, told))[..., None], fit.poses.rotvecs, refined.rotvecs)
    in_profile = turns_in_profile(body, fit, told)
    root = refined.root if in_profile else _travel(refined, R_camera_body, told)
    poses = with_sides(body, Poses(rotvecs, root), seconds, R_camera_body, told, in_profile)
    change = change_between(with_sides(body, fit.poses, seconds, R_camera_fit, told, in_profile), reposed.poses)
    change[:, -1] = (R_camera_body.mT @ R_camera_fit @ change[:, -1, :, None])[..., 0]
    poses = changed(poses, change)

    # Refine may have put a limb elsewhere. At a pin, and where a foot is told to be up, it is as in the fit, but for
    # the difference in posture that it has throughout.
    up = np.pad(told.contacts[:, body.limb] < 0, ((0, 0), (0, 1)))
    keyed = pinned(told) @ chains(body) | up
    spans = pin_spans(told, seconds) @ chains(body) | np.column_stack([around(own, seconds) for own in up.T])
    keyed[:, [0, -1]] = False
    posture = np.median(refined.rotvecs - fit.poses.rotvecs, axis=0)
    filmed = Poses(reposed.poses.rotvecs + (posture + body.mirrored(posture)) / 2, poses.root)
    return changed(poses, eased(change_between(poses, filmed), keyed, seconds, spans))


def _travel(poses: Poses, R_camera_body: np.ndarray, told: Corrections) -> Float[np.ndarray, "frame 3"]:
    """One who faces the other way throughout goes the other way too. Over a stretch, that would move later frames."""
    if not told.turned.all():
        return poses.root
    steps = (depth_mirror(R_camera_body)[1:] @ np.diff(poses.root, axis=0)[..., None])[..., 0]
    return np.vstack([poses.root[0], steps]).cumsum(0)


def _starting_as(poses: Poses, refined: Poses, seconds: Seconds, told: Corrections) -> tuple[Poses, np.ndarray]:
    """A clip starts facing as the rest pose does, also if its start was turned round. Gives the turn of the whole."""
    frames, steady = np.arange(len(seconds))[:, None], told.turn_ends[(told.turn_bones == 0) & ~told.spins]
    turned = told.turned | ((steady[:, 0] <= frames) & (frames <= steady[:, 1])).any(1)
    if not turned[0]:
        return poses, np.eye(3)
    start = turned & (seconds < seconds[0] + START_SECONDS)
    turn, rotvecs = about(1, (headings(refined) - headings(poses))[start].mean()), poses.rotvecs.copy()
    rotvecs[:, 0] = log(turn @ exp(rotvecs[:, 0]))
    return Poses(rotvecs, poses.root[0] + (poses.root - poses.root[0]) @ turn.T), turn


def _with_change(clip: Clip, before: Clip, after: Clip) -> Clip:
    """The clip holds more than the body's bones can, such as fingers, so it takes only the difference."""
    own, old, new = (Rotation.from_quat(one.rotation_xyzw) for one in (clip, before, after))
    translation = clip.translation + (after.translation - before.translation)
    return replace(clip, translation=translation, rotation_xyzw=(new * old.inv() * own).as_quat())
