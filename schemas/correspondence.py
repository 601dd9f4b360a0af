"""What renders and correspond make. Positions are in the footage's pixels, the first one's centre at (0.5, 0.5)."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Bool, Float, Int


@dataclass(frozen=True)
class Tracks:
    """Where points of each frame are in the next frame (way 0) and in the one before (way 1)."""

    pixels: Float[np.ndarray, "frame sample xy"]
    valid: Bool[np.ndarray, "frame sample"]
    """False for the padding."""
    flow: Float[np.ndarray, "frame way sample xy"]
    trust: Float[np.ndarray, "frame way sample"]
    """From 0 to 1."""

    @classmethod
    def empty(cls, frames: int, samples: int) -> "Tracks":
        shapes = (frames, samples, 2), (frames, 2, samples, 2), (frames, 2, samples)
        pixels, flow, trust = (np.zeros(shape, np.float32) for shape in shapes)
        return cls(pixels, np.zeros((frames, samples), bool), flow, trust)


@dataclass(frozen=True)
class Renders:
    """The rig's half of an `Appearance`, which no video has a part in."""

    basis: Float[np.ndarray, "model_feature feature"]
    """The directions in which the renders' features vary most."""
    directions: Float[np.ndarray, "view xyz"]
    features: Float[np.ndarray, "view point feature"]
    sees: Bool[np.ndarray, "view point"]


@dataclass(frozen=True)
class Appearance:
    """Image features of the subject and of renders of the rig, of unit length and in one space."""

    frames: Int[np.ndarray, "key"]
    pixels: Float[np.ndarray, "key patch xy"]
    cover: Float[np.ndarray, "key patch"]
    """The subject's share of each patch; 0 for the padding."""
    features: Float[np.ndarray, "key patch feature"]
    view_directions: Float[np.ndarray, "view xyz"]
    """From the body towards each render's camera."""
    view_features: Float[np.ndarray, "view point feature"]
    view_sees: Bool[np.ndarray, "view point"]

    @classmethod
    def blank(cls, points: int) -> "Appearance":
        """One patch and one render, which are like nothing."""
        patch = np.zeros((1, 1, 2), np.float32), np.ones((1, 1), np.float32), np.zeros((1, 1, 1), np.float16)
        render = np.array([[0.0, 0, 1]]), np.zeros((1, points, 1), np.float16), np.ones((1, points), bool)
        return cls(np.zeros(1, int), *patch, *render)

    def nearest_key(self, frame: int) -> int:
        return int(np.abs(self.frames - frame).argmin())


@dataclass(frozen=True)
class Matches:
    """The surface point that each patch of `Appearance` looks most like, on the rig as seen from each side.

    The first side is all of them at once, and the others are `matching.SIDES`.
    """

    point: Int[np.ndarray, "side key patch"]
    confidence: Float[np.ndarray, "side key patch"]
    """From 0 to 1."""


@dataclass(frozen=True)
class Correspondence:
    appearance: Appearance
    matches: Matches
    subject: Tracks
