"""Hangs a body from the middle of its trunk. Hung from its head, as a snake's rig is, a nod would swing all of it."""

from dataclasses import replace

import numpy as np

from ...schemas.body import TRUNK
from ...schemas.character import Character

OFF_CENTRE = 0.33
"""Body sizes between the root's skin and the body's middle."""


def rooted_in_the_middle(character: Character) -> Character:
    """Each bone on the way to the old root then turns about its other end. The poses that it can take are the same."""
    body, surface = character.body, character.body.surface
    owns = surface.bones[:, :1] == np.arange(len(body.parents))
    centres = owns.T @ surface.points / np.maximum(owns.sum(0), 1)[:, None]
    away = np.linalg.norm(centres - body.joints[0], axis=1)
    central = owns.any(0) & (body.limb == TRUNK) & (body.mirror == np.arange(len(away)))
    if not central[0] or away[0] < OFF_CENTRE:
        return character
    way = np.flatnonzero(body.below[:, np.where(central, away, np.inf).argmin()])
    parents, joints, tips = body.parents.copy(), body.joints.copy(), body.tips.copy()
    parents[way], joints[way], tips[way[:-1]] = np.r_[way[1:], -1], joints[np.roll(way, -1)], joints[way[:-1]]
    if len(way) > 1:
        tips[0] = 2 * centres[0] - joints[0]

    order = np.r_[way[::-1], np.setdiff1d(np.arange(len(parents)), way)]
    # Negative numbers, which are no bones, stay as they are.
    number = np.r_[order.argsort(), -2, -1]
    body = replace(
        body,
        names=tuple(body.names[bone] for bone in order),
        parents=number[parents[order]],
        joints=joints[order],
        tips=tips[order],
        mirror=number[body.mirror[order]],
        limb=body.limb[order],
        surface=replace(surface, bones=number[surface.bones].astype(surface.bones.dtype)),
        sole_bones=number[body.sole_bones].astype(body.sole_bones.dtype),
        roles=tuple(body.roles[bone] for bone in order),
    )
    return replace(character, body=body, bone_node=character.bone_node[order], carrier=number[character.carrier])
