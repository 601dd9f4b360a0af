"""The hints stage: looks a user's bone names and frame numbers up, and refuses wrong ones before any slow work."""

import json
from dataclasses import replace
from difflib import get_close_matches

import numpy as np
from jaxtyping import Bool

from ..schemas.body import TRUNK
from ..schemas.character import Character
from ..schemas.errors import InputError
from ..schemas.footage import Footage
from ..schemas.hints import Corrections, Hints, Pixel


def corrections(footage: Footage, character: Character, hints: Hints) -> Corrections:
    skinned = len(character.body.names)
    character = replace(character, body=character.body.with_tips())
    body, count = character.body, len(footage.seconds)
    swapped, locked, held = np.zeros((3, count, len(body.names)), bool)
    contacts = np.zeros((count, len(body.limb_roots)), np.int8)
    for swap in hints.swap:
        limbs = [_paired_limb(character, name) for name in swap.bones]
        chosen = np.isin(body.limb, limbs) if limbs else body.limb != TRUNK
        swapped[_frames(footage, swap.frames)] ^= chosen | chosen[body.mirror]
    for lock in hints.lock:
        locked[_frames(footage, lock.frames)] |= body.below[[_bone(character, name) for name in lock.bones]].any(0)
    locked[:, 0] = False  # The root's turn is the whole body's.
    for contact in hints.contact:
        if (limb := body.limb[_bone(character, contact.bone)]) not in body.legs:
            legs = ", ".join(repr(body.limb_names[leg]) for leg in body.legs) or "none"
            raise InputError(f"contact: {contact.bone!r} is no part of a leg; the legs are: {legs}")
        contacts[_frames(footage, contact.frames), limb] = 1 if contact.down else -1
    nearer, (turned, looking) = np.zeros(held.shape), np.zeros((2, count), bool)
    for depth in hints.depth:
        nearer[_frames(footage, depth.frames), _bone(character, depth.bone)] += depth.nearer
    for hold in hints.hold:
        held[_frames(footage, hold.frames), _bone(character, hold.bone)] = True
    for facing in hints.facing:
        turned ^= _frames(footage, facing.frames)
    look_pixels, look_nearer = np.full((count, 2), np.nan), np.zeros(count)
    for look in hints.look:
        if body.bone("head") is None:
            raise InputError("look: the rig has no head that was recognised; name it in ingest.roles")
        looking[frames := _frames(footage, look.frames)] = True
        look_pixels[frames] = _pixel(footage, "look", look.pixel) if look.pixel else np.nan
        look_nearer[frames] = look.nearer or 0
    spans = [_frames(footage, pin.frames) & bool(pin.frames) for pin in hints.pin]
    turning = np.array([_bone(character, turn.bone) for turn in hints.turn], int)
    for dab in hints.mask:
        _frames(footage, (dab.frame, dab.frame))
        _pixel(footage, "mask", dab.pixel)
    return Corrections(
        pin_frames=np.array([_frames(footage, (pin.frame, pin.frame)).argmax() for pin in hints.pin], int),
        pin_bones=np.array([_bone(character, pin.bone) for pin in hints.pin], int),
        pin_pixels=np.array([_pixel(footage, "pin", pin.pixel) for pin in hints.pin]).reshape(-1, 2),
        pin_spans=np.array(spans, bool).reshape(-1, count),
        swapped=swapped,
        locked=locked,
        contacts=contacts,
        nearer=nearer,
        held=held,
        turned=turned,
        looking=looking,
        look_pixels=look_pixels,
        look_nearer=look_nearer,
        turn_bones=np.where(turning < skinned, turning, body.parents[turning]),  # A tip stands for its bone.
        turn_ends=np.array([_ends(footage, turn.frames) for turn in hints.turn], float).reshape(-1, 2),
        turn_angles=np.radians([turn.degrees for turn in hints.turn]),
        spins=np.array([turn.spin for turn in hints.turn], bool),
        first_frame=footage.first_frame,
        typed=json.dumps(hints.tables()),
    )


def _bone(character: Character, name: str) -> int:
    """By its name or its role. A humanoid's twist joints and end bones stand for the bone that they are part of."""
    body, skeleton = character.body, character.rig.skeleton
    if name in body.names:
        return body.names.index(name)
    if name and (bone := body.bone(name)) is not None:
        return bone
    if body.is_humanoid and (node := skeleton.find(name)) is not None:
        is_end = (
            skeleton.is_joint[node] and node not in skeleton.parents and skeleton.parents[node] in character.bone_node
        )
        if is_end or any(twist.node == node for twist in character.twists):
            return int(character.carrier[node])
    nearest = ", ".join(map(repr, get_close_matches(name, {*body.names, *filter(None, body.roles)}, 3, 0)))
    raise InputError(f"no bone named {name!r} is fitted; the nearest are {nearest}")


def _paired_limb(character: Character, name: str) -> int:
    body = character.body
    if body.mirror[bone := _bone(character, name)] == bone:
        raise InputError(f"swap: {name!r} has no twin on the other side")
    return int(body.limb[bone])


def _frames(footage: Footage, stretch: tuple[int, int] | None) -> Bool[np.ndarray, "frame"]:
    numbers = footage.first_frame + np.arange(len(footage.seconds))
    first, last = stretch or (0, numbers[-1])
    if first > numbers[-1] or last < numbers[0]:
        wanted = f"frame {first} is" if first == last else f"frames {first} to {last} are"
        raise InputError(f"{wanted} not among the frames in use, {numbers[0]} to {numbers[-1]}")
    return (numbers >= first) & (numbers <= last)


def _ends(footage: Footage, stretch: tuple[int, int] | None) -> list[int]:
    """Not cut to the frames in use, so that a trim does not change a spin's pace."""
    count = len(_frames(footage, stretch))
    return [end - footage.first_frame for end in stretch] if stretch else [0, count - 1]


def _pixel(footage: Footage, kind: str, pixel: Pixel) -> np.ndarray:
    size = np.array(footage.frames.shape[2:0:-1]) / footage.scale
    if (np.array(pixel) > size).any():
        raise InputError(f"{kind}: pixel {list(pixel)} is outside the picture, {size[0]:.0f} x {size[1]:.0f}")
    return (np.array(pixel) + 0.5) * footage.scale
