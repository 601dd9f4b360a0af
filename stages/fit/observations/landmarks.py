"""The landmarks of the body's markers."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float

from ....kinematics.rotations import shortest_turn
from ....schemas.camera import rays
from ....schemas.landmarks import GIRTHS, PERSON, Landmarks, Points, stick_figure
from ..body.markers import Markers
from .outlines import Traced, discount, xy

SURENESS_POWER = 2.5
"""A landmark's precision goes as this power of its confidence."""
LOOSE_METRES = 0.11
"""The gap between a limb and the outline at which that counts half."""


@dataclass(frozen=True)
class SeenMarkers:
    pixels: Float[np.ndarray, "shot marker xy"]
    confidence: Float[np.ndarray, "shot marker"]
    guess: Float[np.ndarray, "shot marker xyz"] | None
    """In the camera's axes."""

    @property
    def weights(self) -> Float[np.ndarray, "shot marker"]:
        return self.confidence**SURENESS_POWER


def seen_markers(
    landmarks: Landmarks, points: Points, markers: Markers, focal: float, centre: Float[np.ndarray, "xy"]
) -> SeenMarkers:
    own = [landmarks.names.index(name) for name in markers.names]
    pixels, confidence = points.pixels[:, own], points.confidence[:, own]
    if points.guess is None:
        return SeenMarkers(pixels, confidence, None)
    middles = (confidence[..., None] * (pixels - centre)).sum(1) / (confidence.sum(1, keepdims=True) + 1e-9)
    to_the_subject = shortest_turn(np.array([0.0, 0, 1]), rays(middles, focal))
    return SeenMarkers(pixels, confidence, points.guess[:, own] @ to_the_subject.swapaxes(1, 2))


def discount_clothes(traced: Traced, landmarks: Landmarks) -> None:
    """A piece of the outline that is far from the person's limbs belongs to a skirt or a racket, and counts less."""
    points, pieces = landmarks.views[0], traced.pieces
    own = [landmarks.names.index(name) for name in PERSON]
    assert points.guess is not None
    pixels, guess, found = traced.crops.to_crop(points.pixels[:, own]), points.guess[:, own], points.confidence.any(1)
    pixels_a_metre = np.sqrt(pixels.var(1).sum(1) / (guess[..., :2].var(1).sum(1) + 1e-9))
    for frame in np.flatnonzero(found):
        starts, ends = stick_figure(pixels[frame])
        offsets, spans = xy(pieces[frame])[:, None] - starts, ends - starts
        along = ((offsets * spans).sum(-1) / ((spans**2).sum(-1) + 1e-9)).clip(0, 1)
        gaps = np.linalg.norm(offsets - along[..., None] * spans, axis=-1) / pixels_a_metre[frame] - GIRTHS / 2
        discount(pieces[frame], 1 / (1 + (gaps.min(1).clip(0) / LOOSE_METRES) ** 4))
