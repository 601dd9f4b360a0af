"""Holds a carried clip against its source, and says where it is nonsense."""

import numpy as np
from jaxtyping import Float

from ...formats.timing import frames_of
from ...kinematics.rotations import about, unit
from ...motion.ground import leg_height
from ...schemas.body import Body, Poses
from ...schemas.character import headings
from ...schemas.rig import Clip
from ...schemas.roles import LONG_BONES, SIDES
from .figure import Figure, Pairs
from .performance import USUALLY, joint_paths, performed

ASTRAY = np.radians(25)
"""A limb that usually points this far from the source's does something else."""
NARROWEST, WIDEST = 0.75, 1.25
"""The shoulders' usual width, over that in the neutral pose, and over what the source makes of its own."""
OFF_FLOOR = 0.15
"""In leg heights."""
MOST_FRAMES = 1000
"""Each check is of what a clip usually does, which so many of its frames tell."""


def doubts(source: Figure, clip: Clip, target: Figure, result: Clip, pairs: Pairs) -> tuple[str, ...]:
    """One line for each fault, naming the bones."""
    frames = slice(None, None, -(-len(clip.seconds) // MOST_FRAMES))
    clip, result = frames_of(clip, frames), frames_of(result, frames)
    theirs, own = performed(source, clip), target.character.poses(result)
    found = _floor(source.body, theirs, target.body, own)
    if source.body.is_humanoid and target.body.is_humanoid:
        paths, own_paths = joint_paths(source.character, clip), joint_paths(target.character, result)
        # The result starts facing its own way.
        own_paths = own_paths @ about(1, np.angle(np.exp(1j * (headings(own) - headings(theirs))).mean()))
        found += _limbs(source.body, paths, target.body, own_paths, pairs)
        found += _shoulders(source.body, paths, target.body, own_paths)
        found += _upside_down(source.body, paths)
    return tuple(f"the retargeting has probably failed: {fault}" for fault in found)


def _limbs(source: Body, paths: np.ndarray, target: Body, own_paths: np.ndarray, pairs: Pairs) -> list[str]:
    astray = []
    for role, following in LONG_BONES.items():
        bone, own, end, own_end = (
            source.roles.index(role),
            target.roles.index(role),
            source.bone(following),
            target.bone(following),
        )
        if own in pairs and end is not None and own_end is not None:
            cosines = (unit(paths[:, end] - paths[:, bone]) * unit(own_paths[:, own_end] - own_paths[:, own])).sum(1)
            if (angle := np.arccos(np.clip(np.median(cosines), -1, 1))) > ASTRAY:
                astray.append(
                    f"{target.names[own]!r} points {np.degrees(angle):.0f} degrees from {source.names[bone]!r}"
                )
    return [f"{', '.join(astray)}; see the pairs, and `rotorig roles`"] if astray else []


def _shoulders(source: Body, paths: np.ndarray, target: Body, own_paths: np.ndarray) -> list[str]:
    share = _shoulder_width(target, own_paths)
    if NARROWEST < share < WIDEST or NARROWEST < share / _shoulder_width(source, paths) < WIDEST:
        return []
    left, right = (target.names[target.roles.index(f"{side}_upper_arm")] for side in SIDES)
    return [f"{left!r} and {right!r} are {share:.2f} times as far apart as at rest; see the collar bones' pairs"]


def _shoulder_width(body: Body, paths: Float[np.ndarray, "frame bone 3"]) -> float:
    left, right = (body.roles.index(f"{side}_upper_arm") for side in SIDES)
    width = np.median(np.linalg.norm(paths[:, left] - paths[:, right], axis=1))
    return float(width / np.linalg.norm(body.joints[left] - body.joints[right]))


def _upside_down(source: Body, paths: Float[np.ndarray, "frame bone 3"]) -> list[str]:
    arm, thigh = source.roles.index("left_upper_arm"), source.roles.index("left_thigh")
    if unit(paths[:, arm] - paths[:, thigh])[:, 1].max() > -0.5:
        return []
    return [f"the source's {source.names[arm]!r} is below its {source.names[thigh]!r} throughout; set ingest.source_up"]


def _floor(source: Body, theirs: Poses, target: Body, own: Poses) -> list[str]:
    if not len(source.legs) or not len(target.legs):
        return []
    heights, own_heights = (
        body.sole_points(poses)[..., 1] / leg_height(body) for body, poses in ((source, theirs), (target, own))
    )
    wanted, got = np.quantile(heights.min(1), USUALLY), np.quantile(own_heights.min(1), USUALLY)
    if abs(wanted) > OFF_FLOOR or abs(got - wanted) < OFF_FLOOR:
        return []
    foot = target.names[target.sole_bones[own_heights.min(0).argmin(), 0]]
    return [f"{foot!r} stays {abs(got):.2f} leg lengths {'above' if got > 0 else 'below'} the floor"]
