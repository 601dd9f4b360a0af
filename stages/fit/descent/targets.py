"""The footage as the descent compares with it: small crops about the subject, and their cameras."""

from dataclasses import dataclass

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor

from ....schemas.correspondence import Correspondence
from ....schemas.footage import Footage, Masks
from ....splatting.crops import follow
from ..solution import Solution

CONFIDENT = 0.25


@dataclass(frozen=True)
class Targets:
    rgb: Float[Tensor, "frame side side 3"]
    mask: Float[Tensor, "frame side side"]
    known: Float[Tensor, "frame side side"]
    """0 past the footage's edge, and in a frame without the subject."""
    K: Float[Tensor, "frame 3 3"]
    match_points: Int[Tensor, "frame match"]
    match_pixels: Float[Tensor, "frame match 2"]
    match_weights: Float[Tensor, "frame match"]

    def __getitem__(self, frames: Int[Tensor, "batch"]) -> "Targets":
        return Targets(*(values[frames] for values in vars(self).values()))


def make_targets(
    footage: Footage, masks: Masks, found: Correspondence, K: np.ndarray, side: int, device: torch.device
) -> Targets:
    crops, frames = follow(masks.subject, side, 0.15), range(len(masks.subject))
    rgb = np.array([crops.cut(frame, footage.frames[frame]) for frame in frames]) / 255
    mask = np.array([crops.cut(frame, masks.subject[frame] * np.uint8(255)) for frame in frames]) / 255
    at = crops.corner[:, None] + (np.arange(side)[:, None] + 0.5) / crops.zoom[:, None, None]
    inside = (at > 0) & (at < masks.subject.shape[:0:-1])
    known = inside[:, :, None, 1] & inside[:, None, :, 0] & mask.any((1, 2), keepdims=True)
    K_crop = np.tile(K, (len(frames), 1, 1))
    K_crop[:, :2, 2] -= crops.corner
    K_crop[:, :2] *= crops.zoom[:, None, None]

    def in_every_frame(values: np.ndarray) -> np.ndarray:
        spread = np.zeros((len(frames), *values.shape[1:]))
        spread[found.appearance.frames] = values
        return spread

    confidence = found.matches.confidence * (found.matches.confidence > CONFIDENT) * (found.appearance.cover > 0)
    pixels = crops.to_crop(in_every_frame(found.appearance.pixels))

    def tensor(values: np.ndarray) -> Tensor:
        return torch.tensor(values, dtype=torch.float32, device=device)

    return Targets(
        tensor(rgb),
        tensor(mask * known),
        tensor(known),
        tensor(K_crop),
        tensor(in_every_frame(found.matches.point)).long(),
        tensor(pixels),
        tensor(in_every_frame(confidence)),
    )


def filmed_colours(footage: Footage, masks: Masks, solution: Solution, K: np.ndarray) -> Float[np.ndarray, "point rgb"]:
    """The mean colour of the subject under each point, for the Gaussians to start from."""
    total, weight = 0.0, 0.0
    for picture, mask, pixels in zip(footage.frames, masks.subject, solution.project(K)[0], strict=True):
        column, row = np.clip(pixels, 0, np.array(mask.shape[::-1]) - 1).astype(int).T
        on_subject = mask[row, column, None] + 1e-3
        total, weight = total + picture[row, column] / 255 * on_subject, weight + on_subject
    return np.asarray(total / weight)
