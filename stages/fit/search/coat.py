"""The subject's own colours, as they fall on the body. The rig's colours play no part."""

import cv2
import numpy as np
from jaxtyping import Float, Int

from ....schemas.frames import Frames
from ....splatting.crops import Crops
from ..kernels.appearance import draw_front
from ..kernels.colours import colour_cost, seen_colours
from ..kernels.data import COLOUR_STEP
from ..kernels.frame import Problem, no_backdrop
from ..kernels.posing import new_placed, place

TOLERANCE = np.array([8, 5, 5], np.float32)
"""In Lab: as a point turns, its lightness changes more than its hue."""
MOST_FRAMES = 48


def film_colours(pictures: Frames, masks: Frames, crops: Crops) -> Int[np.ndarray, "frame row column 3"]:
    """Spread a little past the outline, so that none of the background gets in."""
    colours = np.zeros((len(masks), crops.side // 2, crops.side // 2, 3), np.int8)
    for frame, mask in enumerate(masks):
        lab = cv2.cvtColor(crops.cut(frame, pictures[frame]).astype(np.float32) / 255, cv2.COLOR_RGB2Lab)
        inside = (crops.cut(frame, mask.view(np.uint8) * np.uint8(255)) / np.float32(255))[..., None] ** 4
        layers = cv2.resize(np.dstack([lab * inside, inside]), colours.shape[1:3], interpolation=cv2.INTER_AREA)
        layers = layers + 0.1 * cv2.GaussianBlur(layers, (0, 0), 1.5)
        colours[frame] = np.round(layers[..., :3] / (layers[..., 3:] + 1e-6) / TOLERANCE / COLOUR_STEP).clip(-127, 127)
    return colours


def fitted_coat(problem: Problem, poses: Float[np.ndarray, "frame dof"]) -> Float[np.ndarray, "point 4"]:
    return _robust_mean(_sightings(problem, poses, slice(None)))


def patchiness(problem: Problem, poses: Float[np.ndarray, "frame dof"], window: slice = slice(None)) -> float:
    """The cost, in a mean frame, of the points changing their colours."""
    sightings = _sightings(problem, poses, window)
    coat = _robust_mean(sightings)
    return problem.weights.colours * float(np.mean([colour_cost(seen, coat) for seen in sightings]))


def _sightings(problem: Problem, poses: np.ndarray, window: slice) -> Float[np.ndarray, "frame point 4"]:
    model, evidence, frames, sightings = problem.model, problem.evidence, range(len(poses))[window], []
    placed, points = new_placed(model), np.arange(model.surface_count)
    for frame in frames[:: 1 + (len(frames) - 1) // MOST_FRAMES]:
        _, front, depth = no_backdrop(problem)
        place(model, evidence, frame, poses[frame], points, placed)
        draw_front(model, evidence, frame, placed, points, front, depth)
        sightings.append(seen_colours(evidence, frame, placed.seen.pixels, front))
    return np.array(sightings)


def _robust_mean(sightings: Float[np.ndarray, "frame point 4"]) -> Float[np.ndarray, "point 4"]:
    colours, shown = sightings[..., :3], (sightings[..., 3:] > 0).astype(np.float32)
    mean = (colours * shown).sum(0) / (shown.sum(0) + 1e-6)
    for _ in range(2):
        weights = shown / (1 + ((colours - mean) ** 2).sum(-1, keepdims=True))
        mean = (colours * weights).sum(0) / (weights.sum(0) + 1e-6)
    return np.hstack([mean, shown.sum(0)])
