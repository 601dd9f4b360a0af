"""When the feet of a finished clip are down, whether it travels or steps on the spot."""

import numpy as np
from jaxtyping import Bool, Float

from ..schemas.body import Body, Poses
from ..schemas.motion import Footfall
from .contacts import belt, find_contacts, is_aloft, leg_length, measure_feet
from .path import find_path, length_of

BLIP_SECONDS = (0.09, 0.2)
"""A foot that lifts for less than the first has taken no step; nor for less than the second, if its steps are slow."""
SLOWEST_BELT = 0.25
"""Leg lengths a second."""


def treadmill(body: Body, poses: Poses, seconds: Float[np.ndarray, "frame"]) -> Float[np.ndarray, "frame xyz"]:
    """The travel that a gait on the spot stands for. It is nil for a body that travels by itself, or stands."""
    if len(seconds) < 3 or is_aloft(body, poses):
        return np.zeros_like(poses.root)
    travel = belt(body, poses, seconds)
    length = np.linalg.norm(np.diff(travel, axis=0), axis=1).sum()
    is_quick = length > SLOWEST_BELT * leg_length(body) * np.ptp(seconds)
    return travel * (is_quick and length > 2 * length_of(find_path(body, poses, seconds)))


def contacts_of(body: Body, poses: Poses, seconds: Float[np.ndarray, "frame"]) -> Bool[np.ndarray, "frame limb"]:
    contacts = np.zeros((len(seconds), len(body.limb_roots)), bool)
    if len(seconds) > 1 and not is_aloft(body, poses):
        poses = Poses(poses.rotvecs, poses.root + treadmill(body, poses, seconds))
        contacts[:, body.legs] = find_contacts(measure_feet(body, poses), poses, seconds, leg_length(body))
    return contacts


def footfalls(
    body: Body, contacts: Bool[np.ndarray, "frame limb"], seconds: Float[np.ndarray, "frame"], loop: bool
) -> tuple[Footfall, ...]:
    """In the order of landing. In a loop, a foot that is down over the seam lifts before it lands."""
    found = []
    for leg in body.legs:
        foot = body.names[np.bincount(body.sole_bones[body.sole_limb == leg, 0]).argmax()]
        edges = np.flatnonzero(np.diff(contacts[:, leg], prepend=False, append=False))
        downs, ups = seconds[edges[::2]], seconds[edges[1::2] - 1]
        lifted = (np.append(downs[1:], downs[:1] + seconds[-1]) - ups)[: len(ups) - (not loop)]
        is_step = lifted >= np.clip(0.4 * lifted.max(initial=0), *BLIP_SECONDS)
        if loop and is_step.any():
            downs, ups = np.roll(downs, -1)[is_step], np.roll(ups[is_step], -1)
        elif len(ups):
            is_step = is_step[: len(ups) - 1]
            downs, ups = downs[np.append(True, is_step)], ups[np.append(is_step, True)]
        found += [Footfall(foot, down, up) for down, up in zip(downs.tolist(), ups.tolist(), strict=True) if down != up]
    return tuple(sorted(found, key=lambda footfall: footfall.down))
