"""A four-beat walk with planted feet, for any build."""

import numpy as np
from jaxtyping import Float
from scipy.spatial.transform import Rotation

from ...schemas.rig import Clip
from .build import LEGS, Build, joints, skeleton_of

CYCLE_SECONDS = 1.0
STANCE = 0.65
"""The share of the cycle for which a foot is down."""
STRIDE, LIFT, CROUCH = 0.85, 0.13, 0.045
"""As shares of the leg's length."""


def walk(build: Build, frames: int = 32, rate: float = 24) -> Clip:
    """Straight along +Z from the origin, on the nodes of `creature_rig(build)`."""
    skeleton, tree = skeleton_of(build), joints(build)
    seconds = np.arange(frames) / rate
    cycle = seconds / CYCLE_SECONDS
    once, twice, still = 2 * np.pi * cycle, 4 * np.pi * cycle, np.zeros(frames)

    # Each joint's turn and place in the world.
    turn = {name: pitch(still) for name in skeleton.names}
    turn["neck"], turn["head"] = pitch(0.08 + 0.07 * np.sin(twice)), pitch(0.05 + 0.05 * np.sin(twice - 0.8))
    for link in (1, 2, 3):
        turn[f"tail{link}"] = Rotation.from_rotvec(np.outer(0.14 * link * np.sin(once - 0.7 * link), (0, 1, 0)))
    place = {"creature": np.zeros((frames, 3)), "root": np.outer(cycle * STRIDE * build.leg_length, (0, 0, 1))}
    for name, (parent, rest) in tree.items():
        if parent:
            place[name] = place[parent] + turn[parent].apply(rest - tree[parent][1])
        if name == "hips":
            place[name][:, 1] += build.leg_length * (0.008 * np.sin(twice) - CROUCH)

    for beat, leg in enumerate(LEGS):
        upper, lower, foot = (f"{bone}_{leg}" for bone in ("upper", "lower", "foot"))
        offset, curl = step(cycle, beat / 4)
        place[foot], turn[foot] = tree[foot][1] + build.leg_length * offset, pitch(curl)
        thigh, shin = tree[lower][1] - tree[upper][1], tree[foot][1] - tree[lower][1]
        place[lower] = place[upper] + knee(place[foot] - place[upper], thigh, shin)
        turn[upper] = pitch(heading(place[lower] - place[upper]) - heading(thigh))
        turn[lower] = pitch(heading(place[foot] - place[lower]) - heading(shin))

    translations, rotations = [], []
    for name, parent in zip(skeleton.names, skeleton.parents, strict=True):
        above = skeleton.names[parent] if parent >= 0 else "creature"  # which stays at the origin
        translations.append(turn[above].inv().apply(place[name] - place[above]))
        rotations.append((turn[above].inv() * turn[name]).as_quat())
    translation = np.stack(translations, axis=1)
    return Clip("walk", seconds, translation, np.stack(rotations, axis=1), np.ones_like(translation))


def step(cycle: Float[np.ndarray, "frame"], lands: float) -> tuple[np.ndarray, np.ndarray]:
    """A foot's offset from rest in leg lengths, and its pitch. At mid-stance it is under its hip."""
    count, phase = np.divmod(cycle - lands, 1)
    swing = ((phase - STANCE) / (1 - STANCE)).clip(0)
    forward = STRIDE * (count + lands + STANCE / 2 + swing**2 * (3 - 2 * swing))
    arc = np.sin(np.pi * swing)
    return np.stack([0 * arc, LIFT * arc, forward], axis=1), 0.8 * arc**2


def knee(reach: Float[np.ndarray, "frame 3"], thigh: np.ndarray, shin: np.ndarray) -> Float[np.ndarray, "frame 3"]:
    """From hip to knee, bent the way that it is at rest: cos(angle at the hip) = (a^2 + d^2 - b^2) / (2 a d)."""
    a, b, d = np.linalg.norm(thigh), np.linalg.norm(shin), np.linalg.norm(reach, axis=1)
    angle = np.arccos(((a**2 + d**2 - b**2) / (2 * a * d)).clip(-1, 1))
    return pitch(-np.sign(thigh[2]) * angle).apply(reach * (a / d)[:, None])


def pitch(radians: Float[np.ndarray, "frame"]) -> Rotation:
    """About +X: a nose goes down, and a hanging leg goes back."""
    return Rotation.from_rotvec(np.outer(radians, (1, 0, 0)))


def heading(bone: Float[np.ndarray, "*frame 3"]) -> np.ndarray:
    """The pitch that takes straight down to `bone`."""
    return np.arctan2(-bone[..., 2], -bone[..., 1])
