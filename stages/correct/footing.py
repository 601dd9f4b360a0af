"""Plants the feet that hints have moved or named. Only those legs bend: the body stays where it is."""

import numpy as np
from jaxtyping import Bool, Float
from scipy import sparse

from ...kinematics.differences import difference, solve
from ...motion.contacts import LOW, find_contacts, is_aloft, leg_length, measure_feet
from ...motion.feet import HOLD, shift_cost, with_feet_shifted
from ...schemas.body import Body, Poses
from ...schemas.hints import Corrections
from .easing import Seconds, eased, seconds_from
from .holding import pinned

MARGIN_SECONDS = 0.4
"""So far around its moved frames a leg may bend. With the hints' own ease, that is under a second."""
FIXED, ROUNDS = 1e5, 3
Legs = Bool[np.ndarray, "frame leg"]


def moved_feet(body: Body, before: Poses, after: Poses) -> Legs:
    moved = np.linalg.norm(body.sole_points(after) - body.sole_points(before), axis=-1) > 1e-4
    return moved @ (body.sole_limb[:, None] == body.legs)


def standing_now(body: Body, poses: Poses, seconds: Seconds, stood: Legs) -> Legs:
    """A foot that stood does so still unless it has been lifted, and one that has come to rest does too."""
    if len(seconds) < 3 or is_aloft(body, poses):
        return stood
    feet, length = measure_feet(body, poses), leg_length(body)
    return find_contacts(feet, poses, seconds, length) | (stood & (feet.heights < LOW * length))


def replanted(body: Body, poses: Poses, seconds: Seconds, standing: Legs, moved: Legs, told: Corrections) -> Poses:
    """A foot stays where a hint has put it, and the rest of its step comes to it."""
    count, rate, down = len(seconds), 1 / (24 * np.median(np.diff(seconds))), told.contacts[:, body.legs] > 0
    in_leg = body.limb[:, None] == body.legs
    put = (pinned(told) | told.held | (told.nearer != 0)) @ in_leg | (told.contacts[:, body.legs] < 0)
    near = np.column_stack([seconds_from(own, seconds) < MARGIN_SECONDS for own in (moved | down).T])
    loose, frames = (1 - eased(put.astype(float), put, seconds)) ** 4, near.any(1)
    step, calm = difference(count), shift_cost(count, rate)
    rotvecs = poses.rotvecs.copy()
    for _ in range(ROUNDS):
        feet, shifts = measure_feet(body, Poses(rotvecs, poses.root)), np.zeros((count, len(body.legs), 3))
        for leg in np.flatnonzero(near.any(0)):
            stands, heights = standing[:, leg], feet.heights[:, leg]
            held = step.T @ sparse.diags_array(HOLD * rate**2 * (stands[1:] & stands[:-1]))
            fixed = sparse.diags_array(FIXED * (put[:, leg] | ~near[:, leg]))
            shifts[:, leg, ::2] = solve(calm + held @ step + fixed, -held @ feet.steps[:, leg])
            grounded = 0.2 * HOLD * np.maximum((stands | (heights < 0)) * loose[:, leg], down[:, leg])
            fixed = sparse.diags_array(FIXED * ((put[:, leg] & ~down[:, leg]) | ~near[:, leg]) + grounded)
            shifts[:, leg, 1] = solve(calm + fixed, -grounded * heights)
        some = Poses(rotvecs[frames], poses.root[frames])
        rotvecs[frames] = with_feet_shifted(body, some, (shifts * near[..., None])[frames]).rotvecs
    return Poses(np.where((near @ in_leg.T)[..., None], rotvecs, poses.rotvecs), poses.root)


def contact_misses(body: Body, poses: Poses, down: Legs) -> Float[np.ndarray, "frame leg"]:
    """How far each foot that should stand is from the floor, or slides in a frame."""
    feet = measure_feet(body, poses)
    slides = np.pad(np.linalg.norm(feet.steps, axis=-1) * (down[1:] & down[:-1]), ((1, 0), (0, 0)))
    return np.maximum(np.abs(feet.heights) * down, slides)
