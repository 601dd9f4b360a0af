"""Makes the paired bones do what the source's do. This is the guide that examples are matched against."""

import numpy as np
from jaxtyping import Float

from ...kinematics.ik import reach
from ...kinematics.rotations import about, exp, log
from ...motion.ground import leg_height
from ...motion.signals import world_turns
from ...schemas.body import Body, Poses
from ...schemas.character import headings
from ...schemas.roles import LONG_BONES, SIDES
from .figure import Figure, Pairs
from .height import at_height
from .limbless import middle
from .stance import aligned_stances

FREEDOM = 25.0
"""Radians of turn in a leg's bone that are worth a body size of miss at its foot."""


def copy_pairs(source: Figure, poses: Poses, target: Figure, pairs: Pairs) -> Poses:
    """A paired bone turns in the world as its partner does: W_t = W_s S_s^-1 S_t, with S the aligned stances.

    Other bones keep their stance on their parents. The hips go where the source's do, scaled to the legs.
    """
    body, (stance, own_stance) = target.body, aligned_stances(source, target, pairs)
    moves = world_turns(source.body.parents, exp(poses.rotvecs))
    moves = moves @ world_turns(source.body.parents, exp(stance.rotvecs)).mT
    local = np.repeat(exp(own_stance.rotvecs), len(moves), axis=0)
    standing, world = world_turns(body.parents, local[:1]), local.copy()
    for bone, parent in enumerate(body.parents):
        above = world[:, parent] if parent >= 0 else np.eye(3)
        world[:, bone] = moves[:, pairs[bone]] @ standing[:, bone] if bone in pairs else above @ local[:, bone]
        local[:, bone] = above.mT @ world[:, bone]

    copied = Poses(log(local), np.zeros_like(poses.root))
    hips = _carried(
        source, target, copied, *(_hips(*of) for of in ((source, poses), (source, stance), (target, own_stance)))
    )
    if len(body.legs) and not len(source.body.legs):
        hips[:, 1] = _hips(target, own_stance)[0, 1]
    return Poses(copied.rotvecs, hips - _hips(target, copied))


def place_feet(source: Figure, poses: Poses, target: Figure, pairs: Pairs, copied: Poses) -> Poses:
    """Legs of another build that copy angles miss the ground, so each paired foot goes where its partner does.

    Where no bone of any leg is paired, the feet stay under the body. Two humanoids' legs keep their angles.
    """
    body, theirs = target.body, source.body
    if body.is_humanoid and theirs.is_humanoid and all(body.roles.index(f"{side}_shin") in pairs for side in SIDES):
        return at_height(theirs, poses, body, copied, travel_scale(theirs, body))
    stance, own_stance = aligned_stances(source, target, pairs)
    rotvecs, matrices = copied.rotvecs.copy(), body.matrices(copied)
    steps = any(target.is_leg(bone) for bone in pairs)
    soles, their_soles = body.sole_points(copied), theirs.sole_points(poses)
    for leg in body.legs:
        own = body.sole_limb == leg
        foot, standing = body.sole_bones[own, 0].max(), _underside(body.sole_points(own_stance)[:, own])
        if foot in pairs and source.is_leg(pairs[foot]):
            other = theirs.sole_limb == theirs.limb[pairs[foot]]
            rests = _underside(theirs.sole_points(stance)[:, other])
            goal = _carried(source, target, copied, _underside(their_soles[:, other]), rests, standing)
        elif not steps:
            hips, rests = _hips(target, copied), _hips(target, own_stance)
            if np.ptp(hips[:, ::2], axis=0).max() < 0.6 * leg_height(body):  # It leans, and goes nowhere.
                hips[:, ::2] = hips[:, ::2].mean(0)
            goal = _carried(target, target, copied, hips, rests, standing)
            goal[:, 1] = np.maximum(goal[:, 1], standing[0, 1])
        else:
            continue
        chain = np.flatnonzero(body.below[:, foot] & (body.limb == leg))
        shifts = (goal - _underside(soles[:, own]))[:, None] @ matrices[:, body.parents[chain[0]], :3, :3]
        # Three points of the foot move alike, so that it keeps its angle.
        points = body.soles[own].mean(0) + 0.15 * leg_height(body) * (np.eye(3) - 1 / 3)
        links, freedom = np.arange(len(chain)) - 1, np.full((len(chain), 3), FREEDOM)
        ends = np.full(3, len(chain) - 1)
        rotvecs[:, chain] = reach(links, body.joints[chain], rotvecs[:, chain], points, ends, shifts, freedom, steps=8)
    return Poses(rotvecs, copied.root)


def travel_scale(source: Body, target: Body) -> float:
    """By the legs' length along their bones, since a crouched leg steps further than its height says."""

    def length(body: Body, leg: int) -> float:
        own = body.sole_limb == leg
        if source.is_humanoid and target.is_humanoid:  # A foot's height adds nothing to a stride.
            long_bones = (body.limb == leg) & np.array([role in LONG_BONES for role in body.roles])
            return float(np.linalg.norm(body.tips - body.joints, axis=1) @ long_bones)
        chain = body.joints[body.below[:, body.sole_bones[own, 0].max()] & (body.limb == leg)]
        return float(np.linalg.norm(np.diff(chain, axis=0), axis=1).sum() + chain[-1, 1] - body.soles[own, 1].min())

    if not len(source.legs) or not len(target.legs):
        return 1.0
    theirs, own = (np.median([length(body, leg) for leg in body.legs]) for body in (source, target))
    return float(own / theirs)


def _underside(soles: Float[np.ndarray, "frame sole 3"]) -> Float[np.ndarray, "frame 3"]:
    """Under the middle of a foot, as low as its lowest point, so that long toes clear the floor."""
    return np.where([False, True, False], soles.min(1), soles.mean(1))


def _carried(
    source: Figure, target: Figure, copied: Poses, path: np.ndarray, rests: np.ndarray, own_rests: np.ndarray
) -> Float[np.ndarray, "frame 3"]:
    """The target's point that goes with the source's `path`: k path + heading (own rest - k its rest)."""
    scale = travel_scale(source.body, target.body)
    return scale * path + about(1, headings(copied)) @ (own_rests - scale * rests)[0]


def _hips(figure: Figure, poses: Poses) -> Float[np.ndarray, "frame 3"]:
    """The middle of where the legs start, or without legs that of the skin."""
    body = figure.body
    if not len(body.legs):
        return middle(figure, poses)
    return body.joint_points(poses)[:, body.limb_roots[body.legs]].mean(1)
