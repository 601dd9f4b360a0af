"""SAM 2.1's parts, driven one frame at a time, so that each frame has its own crop and old ones are forgotten."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor

from ...formats.models import load_model
from ...schemas.settings.segment import SegmentSettings
from .crop import Crop
from .decoder import Decoder
from .encoder import Encoder, Grid
from .memory import Memory, Recall

_MEAN, _DEVIATION = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32) * 255


@dataclass(frozen=True)
class View:
    """A crop of one frame, encoded."""

    crop: Crop
    fine: list[Grid]
    coarse: Grid


@dataclass(frozen=True)
class Guess:
    logits: Float[np.ndarray, "side side"]
    quality: float
    """SAM's estimate of its overlap with the true mask."""
    token: Float[Tensor, "channel"]


@dataclass(frozen=True)
class Recalled:
    features: Grid
    """The view's, in the light of the memories."""
    guesses: list[Guess]


class Sam:
    def __init__(self, settings: SegmentSettings, size: int | None = None) -> None:
        """The weights were trained at 1024 pixels, but fit any `size`. By default it is the settings'."""
        self.size = size = size or settings.size
        weights, config = load_model("sam2_video", settings.model, settings.revision)
        self._encoder, self._decoder = Encoder(weights, config, size), Decoder(weights, size)
        self._recall, self._no_memory = Recall(weights, size), weights.no_memory_embedding

    def look(self, picture: np.ndarray, crop: Crop) -> View:
        *fine, coarse = self._encoder(self._tensor((crop.cut(picture, self.size) - _MEAN) / _DEVIATION))
        return View(crop, fine, coarse)

    def prompt(
        self,
        view: View,
        points: Float[np.ndarray, "prompt point xy"],
        labels: Sequence[int],
        recalled: Recalled | None = None,
    ) -> list[Guess]:
        """Three guesses for each prompt. Points are in the frame's pixels, and 0 outside, 1 inside, or 2, 3 a box."""
        features = recalled.features if recalled else view.coarse + self._no_memory
        return self._decode(view, features, view.crop.fractions(points), labels)[0]

    def recall(self, view: View, first: Memory, recent: Sequence[Memory], frames: int) -> Recalled | None:
        """The remembered subject, if it is in view. `recent` is newest first; only `frames` of it are seen in full."""
        features = self._recall(view.coarse, first, recent, frames)
        guesses, present = self._decode(view, features, np.zeros((1, 1, 2)), [-1])
        return Recalled(features, guesses) if present else None

    def remember(self, view: View, guess: Guess) -> Memory:
        return self._recall.keep(view.coarse, self._tensor(cv2.resize(guess.logits, (self.size,) * 2)) > 0, guess.token)

    def _decode(
        self, view: View, features: Grid, points: Float[np.ndarray, "prompt point xy"], labels: Sequence[int]
    ) -> tuple[list[Guess], bool]:
        kinds = torch.tensor(labels, device=features.device).expand(points.shape[:2])
        logits, quality, tokens, presence = self._decoder(features, view.fine, self._tensor(points), kinds)
        parts = logits.flatten(0, 1).cpu().numpy(), quality.flatten().tolist(), tokens.flatten(0, 1)
        return [Guess(*each) for each in zip(*parts, strict=True)], bool(presence.max() > 0)

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.as_tensor(array, dtype=torch.float32, device=self._no_memory.device)
