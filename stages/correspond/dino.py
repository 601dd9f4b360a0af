"""DINOv2's features of a cut-out subject."""

from dataclasses import dataclass

import cv2
import numpy as np
import torch
from jaxtyping import Bool, Float, UInt8

from ...formats.models import fast_inference, load_model
from ...schemas.settings.correspond import CorrespondSettings
from ...splatting.crops import resample

PATCH = 14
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
        self.model = load_model("Dinov2Model", settings.model, settings.revision)
        self.patches = settings.patches
        self.basis = None if basis is None else torch.tensor(basis, device=self.model.device)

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
        batch = torch.from_numpy((crop[..., :3] - MEAN) / DEVIATION).permute(2, 0, 1)[None]
        with fast_inference():
            tokens = self.model(batch.to(self.model.device)).last_hidden_state[0, 1:]
        # Not by NumPy, whose threads would go on spinning beside torch's.
        tokens = (tokens if self.basis is None else tokens @ self.basis).cpu().numpy()

        def patch_mean(values: np.ndarray) -> np.ndarray:
            return values.reshape(rows, PATCH, columns, PATCH).mean((1, 3))

        cover, grid = patch_mean(crop[..., 3]), np.indices(crop.shape[:2])[::-1] + 0.5
        middles = np.stack([patch_mean(axis * crop[..., 3]) for axis in grid], -1) / np.maximum(cover, 1e-6)[..., None]
        return FeatureMap(tokens.reshape(rows, columns, -1), cover, corner + middles / zoom, corner, float(step))
