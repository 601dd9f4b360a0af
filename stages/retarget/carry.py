"""Carries a clip from one skeleton to another."""

from collections.abc import Sequence

import numpy as np
from jaxtyping import Bool, Float

from ...kinematics.rotations import about, exp, log
from ...motion.ground import lifts, pace, settle
from ...motion.matching.borrow import Gait, borrow, mix
from ...motion.signals import even_times, ramp, resample_poses
from ...schemas.body import Body, Poses
from ...schemas.character import headings
from ...schemas.rig import Clip
from ...schemas.roles import LONG_BONES
from ...schemas.settings.transfer import TransferSettings
from .copying import copy_pairs, place_feet
from .figure import Figure, Pairs
from .height import planted_while_standing
from .limbless import straightened, wave_pace
from .performance import performed

AKIN = (0.3, 0.75)
"""Between these rhythms, unpaired bones go over to the examples."""
SAME = (0.6, 0.85)
"""Between these likenesses, so do the paired ones."""
ASKEW = np.radians(45)


def carry(
    source: Figure,
    clip: Clip,
    target: Figure,
    pairs: Pairs,
    examples: Sequence[Clip],
    settings: TransferSettings,
    keys: Bool[np.ndarray, "frame"] | None = None,
    plant: bool = True,
) -> Clip:
    """`pairs` include the target's root. With `keys`, only those frames of `clip` count and examples fill the gaps."""
    seconds, poses = clip.seconds - clip.seconds[0], performed(source, clip)
    if keys is not None:
        poses = resample_poses(Poses(poses.rotvecs[keys], poses.root[keys]), seconds[keys], seconds)
    poses = _from_start(source, poses, seconds)
    shown = straightened(source, poses, seconds) if len(target.body.legs) and not len(source.body.legs) else poses
    result = place_feet(source, shown, target, pairs, copy_pairs(source, shown, target, pairs))
    if examples and len(seconds) > 1:
        gait = _gait(source, resample_poses(poses, seconds, even_times(seconds)), target, pairs)
        if _is_fully_paired(source.body, target.body, pairs) and settings.guard:
            settings = settings.model_copy(update={"style": 0.0})
        result = _with_examples(target, result, gait, seconds, pairs, examples, settings, keys)
    if plant:
        planted = settle(target.body, result, seconds)
        is_like = _is_fully_paired(source.body, target.body, pairs)
        result = planted_while_standing(source.body, poses, result, planted) if is_like else planted
    return target.character.clip(result, seconds, clip.name)


def _is_fully_paired(source: Body, target: Body, pairs: Pairs) -> bool:
    """Then the target can do just what the source does, and an example's manner would only take it off that."""
    return source.is_humanoid and target.is_humanoid and all(target.roles.index(role) in pairs for role in LONG_BONES)


def _gait(source: Figure, poses: Poses, target: Figure, pairs: Pairs) -> Gait:
    theirs, body = source.body, target.body
    partners = {body.limb[own]: theirs.limb[other] for own, other in pairs.items() if source.is_leg(other)}
    drivers = np.array([partners.get(leg, -1) for leg in body.legs])[:, None] == theirs.legs
    speed = pace(theirs, poses) if len(theirs.legs) else wave_pace(source, poses)
    return Gait(speed, lifts(theirs, poses) @ drivers.T, drivers.any(1))


def _with_examples(
    target: Figure,
    guide: Poses,
    gait: Gait,
    seconds: Float[np.ndarray, "frame"],
    pairs: Pairs,
    examples: Sequence[Clip],
    settings: TransferSettings,
    keys: Bool[np.ndarray, "frame"] | None,
) -> Poses:
    body, paired = target.body, np.isin(np.arange(len(target.body.parents)), list(pairs))
    bound = np.outer(np.ones(len(seconds)) if keys is None else keys, paired)
    borrowed = borrow(target.character, guide, seconds, bound, examples, settings, gait)
    akin, same = ramp(np.maximum(borrowed.rhythm, borrowed.keeps_pace), *AKIN), ramp(borrowed.likeness, *SAME)
    if not settings.guard:
        akin = same = np.ones(len(seconds))

    def mixed(given_up: Float[np.ndarray, "frame"]) -> Poses:
        follow, hold = np.where(paired, 1, akin[:, None]), np.outer(1 - given_up, paired)
        root = guide.root + given_up[:, None] * (borrowed.poses.root - guide.root)
        return Poses(mix(body, guide, borrowed.poses, follow, hold), root)

    if keys is None:
        return mixed(settings.style * same)
    # The examples move between the keys, and what they miss at each key is spread over the gaps.
    free, exact = mixed(akin), mixed(np.zeros(len(seconds)))
    missed = Poses(log(exp(free.rotvecs).mT @ exp(exact.rotvecs))[keys], (exact.root - free.root)[keys])
    missed = resample_poses(missed, seconds[keys], seconds)
    return Poses(log(exp(free.rotvecs) @ exp(missed.rotvecs)), free.root + missed.root)


def _from_start(source: Figure, poses: Poses, seconds: Float[np.ndarray, "frame"]) -> Poses:
    """Starts where the rest pose stands, and faces its way unless the clip stays there and is only a little askew.

    A fighter's hips are turned aside while the blow goes straight ahead. A snake faces where its head does.
    """
    body, start = source.body, Poses(poses.rotvecs[seconds <= 0.5], poses.root[seconds <= 0.5])
    leading = body.matrices(start)[:, [0 if len(body.legs) else source.spine[0]], :3, :3]
    heading = float(headings(Poses(log(leading), start.root)).mean())
    away = np.linalg.norm((poses.root - body.joints[0])[:, ::2], axis=1)
    if away.max() < 0.5 and np.cos(heading) > np.cos(ASKEW):
        return poses
    turn, rotvecs = about(1, -heading), poses.rotvecs.copy()
    rotvecs[:, 0] = log(turn @ exp(rotvecs[:, 0]))
    root = poses.root @ turn.T
    return Poses(rotvecs, root + (body.joints[0] - root[0]) * [1, 0, 1])
