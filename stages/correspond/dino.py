"""DINOv2's features of a cut-out subject."""

from dataclasses import dataclass

import cv2
import numpy as np
import torch
from jaxtyping import Bool, Float, Int, UInt8

from ...formats.models import fast_inference
from ...schemas.settings.correspond import CorrespondSettings
from ...splatting.crops import resample
from .vit import PATCH, Network

BLANK_BLOCK = 4
"""In a square of so many patches a side, those without the subject share one token. That halves the work, and keeps the
subject's features to a cosine of 0.99."""
MEAN, DEVIATION = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32)


@dataclass(frozen=True)
class FeatureMap:
    features: Float[np.ndarray, "row column feature"]
    cover: Float[np.ndarray, "row column"]
    pixels: Float[np.ndarray, "row column xy"]
    """The middle of the subject's part of each patch, in the picture that was described."""
    corner: Float[np.ndarray, "xy"]
    step: float


class Describer:
    def __init__(
        self, settings: CorrespondSettings, basis: Float[np.ndarray, "model_feature feature"] | None = None
    ) -> None:
        """With a `basis`, it gives the features in that."""
        self.network = Network(settings.model, settings.revision)
        self.patches = settings.patches
        self.basis = None if basis is None else torch.tensor(basis, device=self.network.device)

    def __call__(
        self, picture: UInt8[np.ndarray, "height width rgb"], mask: Bool[np.ndarray, "height width"]
    ) -> FeatureMap:
        left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
        spare = 0.12 * max(width, height)
        step = np.sqrt((width + spare) * (height + spare) / self.patches)
        columns, rows = (int(np.ceil((length + spare) / step)) for length in (width, height))
        corner = np.array([left + (width - columns * step) / 2, top + (height - rows * step) / 2])

        zoom = PATCH / step
        layers = np.dstack([np.where(mask[..., None], picture, 235), mask * np.uint8(255)])
        crop = resample(layers, corner, np.eye(2) / zoom, (columns * PATCH, rows * PATCH), (235, 235, 235, 0))
        crop = crop.astype(np.float32) / 255

        def patch_mean(values: np.ndarray) -> np.ndarray:
            return values.reshape(rows, PATCH, columns, PATCH).mean((1, 3))

        cover, grid = patch_mean(crop[..., 3]), np.indices(crop.shape[:2])[::-1] + 0.5
        middles = np.stack([patch_mean(axis * crop[..., 3]) for axis in grid], -1) / np.maximum(cover, 1e-6)[..., None]
        tokens, normed = _tokens(cover > 0), (crop[..., :3] - MEAN) / DEVIATION
        with fast_inference():
            features = self.network(*(torch.from_numpy(each).to(self.network.device) for each in (normed, tokens)))
            # Not by NumPy, whose threads would go on spinning beside torch's.
            features = (features if self.basis is None else features @ self.basis).cpu().numpy()
        return FeatureMap(features[tokens], cover, corner + middles / zoom, corner, float(step))


def _tokens(on_subject: Bool[np.ndarray, "row column"]) -> Int[np.ndarray, "row column"]:
    own = np.arange(on_subject.size).reshape(on_subject.shape)
    block = own[*(np.indices(own.shape) // BLANK_BLOCK)] + own.size
    return np.unique_inverse(np.where(on_subject, own, block)).inverse_indices
