"""Brings the subject's features and the renders' into one small space."""

import cv2
import numpy as np
from jaxtyping import Float

from ...kinematics.rotations import unit
from ...schemas.character import Character
from ...schemas.correspondence import Appearance, Renders
from ...schemas.footage import Footage, Masks
from ...schemas.frames import areas
from ...schemas.progress import track
from ...schemas.settings.correspond import CorrespondSettings
from ...schemas.threads import threaded_map
from .dino import Describer, FeatureMap
from .renders import render_views

FEATURES = 64
LEAST_COVER = 0.15
AT_ONCE = 2
"""Pictures. Torch shares each among all cores, but leaves gaps that a second fills."""


def describe_rig(character: Character, settings: CorrespondSettings) -> Renders:
    """The renders stage."""
    describer, renders = Describer(settings), render_views(character, settings.renders)
    described = track(renders, "Describing the rig")
    drawn = list(threaded_map(lambda render: describer(render.picture, render.mask), described, AT_ONCE))
    # Taking away each side's own mean leaves what tells parts apart, and drops what tells a cow from a horse.
    drawn_patches = np.concatenate([found.features[found.cover > LEAST_COVER] for found in drawn])
    drawn_mean = drawn_patches.mean(0)
    basis = np.linalg.eigh(np.cov(drawn_patches.T))[1][:, ::-1][:, :FEATURES].astype(np.float32)
    view_features = [
        _at(found, render.pixels, basis) - drawn_mean @ basis for found, render in zip(drawn, renders, strict=True)
    ]
    directions, sees = np.array([render.direction for render in renders]), np.array([render.sees for render in renders])
    return Renders(basis, directions, unit(np.array(view_features)).astype(np.float16), sees)


def describe(footage: Footage, masks: Masks, renders: Renders, settings: CorrespondSettings) -> Appearance:
    describer, present = Describer(settings, renders.basis), np.flatnonzero(areas(masks.subject))
    frames = present[np.unique(np.floor(footage.seconds[present] * settings.rate + 0.01), return_index=True)[1]]

    def rows_of(frame: int) -> np.ndarray:
        found = describer(footage.frames[frame], masks.subject[frame])
        kept = found.cover >= min(LEAST_COVER, found.cover.max())
        columns = found.pixels[kept], found.cover[kept, None], found.features[kept]
        return np.concatenate(columns, axis=1, dtype=np.float32)

    filmed = list(threaded_map(rows_of, track(frames.tolist(), "Describing the subject"), AT_ONCE))
    mean = sum(rows[:, 3:].sum(0, float) for rows in filmed) / sum(map(len, filmed))
    shape = len(filmed), max(map(len, filmed))
    places, features = np.zeros((*shape, 3), np.float32), np.zeros((*shape, renders.basis.shape[1]), np.float16)
    for key, rows in enumerate(filmed):
        places[key, : len(rows)], features[key, : len(rows)] = rows[:, :3], unit(rows[:, 3:] - mean)
    of_rig = renders.directions, renders.features, renders.sees
    return Appearance(frames, places[..., :2], places[..., 2], features, *of_rig)


def _at(
    found: FeatureMap, pixels: Float[np.ndarray, "point xy"], basis: np.ndarray
) -> Float[np.ndarray, "point feature"]:
    """Bilinear between patches, with the empty ones left out."""
    weight = np.minimum(found.cover / LEAST_COVER, 1)[..., None] + 1e-3
    layers = np.concatenate([found.features @ basis * weight, weight], axis=-1).astype(np.float32)
    where = ((pixels - found.corner) / found.step - 0.5).astype(np.float32)
    read = cv2.remap(layers, where[:, :1], where[:, 1:], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)[:, 0]
    return read[:, :-1] / read[:, -1:]
