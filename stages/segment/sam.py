"""SAM 2.1's parts, driven one frame at a time, so that each frame has its own crop and old ones are forgotten."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor
from torch.nn.functional import interpolate

from ...formats.models import load_model
from ...schemas.settings.segment import SegmentSettings
from .crop import Crop
from .decoder import Decoder
from .encoder import Encoder

_MEAN, _DEVIATION = np.array([0.485, 0.456, 0.406]) * 255, np.array([0.229, 0.224, 0.225]) * 255


@dataclass(frozen=True)
class View:
    """A crop of one frame, encoded."""

    crop: Crop
    fine: list[Tensor]
    coarse: Float[Tensor, "1 channel side side"]


@dataclass(frozen=True)
class Guess:
    logits: Float[np.ndarray, "side side"]
    quality: float
    """SAM's estimate of its overlap with the true mask."""
    token: Float[Tensor, "channel"]


@dataclass(frozen=True)
class Memory:
    features: Float[Tensor, "token 1 channel"]
    position: Float[Tensor, "token 1 channel"]
    pointer: Float[Tensor, "part 1 channel"]


@dataclass(frozen=True)
class Recalled:
    features: Float[Tensor, "1 channel side side"]
    """The view's, in the light of the memories."""
    guesses: list[Guess]


class Sam:
    def __init__(self, settings: SegmentSettings, size: int | None = None) -> None:
        """With another `size` than the settings' it shares the model, and can only look and be prompted."""
        self.size = size or settings.size
        self.model = load_model("Sam2VideoModel", settings.model, settings.revision, _resize, settings.size)
        self._encoder, self._decoder = Encoder(self.model, self.size), Decoder(self.model, self.size)
        shape = torch.Size((1, 1, self.size // 16, self.size // 16))
        self._position = _tokens(
            self.model.vision_encoder.neck.position_encoding(shape, self.model.device, torch.float32)
        )

    def look(self, picture: np.ndarray, crop: Crop) -> View:
        pixels = self._tensor((crop.cut(picture, self.size) - _MEAN) / _DEVIATION).permute(2, 0, 1)[None]
        *fine, coarse = self._encoder(pixels)
        return View(crop, fine, coarse)

    def prompt(
        self,
        view: View,
        points: Float[np.ndarray, "prompt point xy"],
        labels: Sequence[int],
        recalled: Recalled | None = None,
    ) -> list[Guess]:
        """Three guesses for each prompt. Points are in the frame's pixels, and 0 outside, 1 inside, or 2, 3 a box."""
        features = recalled.features if recalled else view.coarse + self.model.no_memory_embedding.view(1, -1, 1, 1)
        return self._decode(view, features, view.crop.fractions(points), labels)[0]

    def recall(self, view: View, first: Memory, recent: Sequence[Memory], frames: int) -> Recalled | None:
        """The remembered subject, if it is in view. `recent` is newest first; only `frames` of it are seen in full."""
        model = self.model
        seen = [(first, -1), *((memory, age) for age, memory in enumerate(recent[:frames]))]
        pointers = torch.cat([memory.pointer for memory in (*recent, first)])
        ages = self._age_code(len(recent) + 1).repeat_interleave(len(first.pointer), dim=0)
        features = model.memory_attention(
            _tokens(view.coarse),
            torch.cat([*(memory.features for memory, _ in seen), pointers]),
            self._position,
            torch.cat([*(m.position + model.memory_temporal_positional_encoding[age] for m, age in seen), ages]),
            len(pointers),
        )
        features = features.flatten(0, 2).T.reshape(view.coarse.shape)
        guesses, present = self._decode(view, features, np.zeros((1, 1, 2)), [-1])
        return Recalled(features, guesses) if present else None

    def remember(self, view: View, guess: Guess) -> Memory:
        model = self.model
        mask = interpolate(self._tensor(guess.logits)[None, None], self.size, mode="bilinear") > 0
        levels = mask * model.config.sigmoid_scale_for_mem_enc + model.config.sigmoid_bias_for_mem_enc
        features, position = model.memory_encoder(view.coarse, levels)
        pointer = model.object_pointer_proj(guess.token).view(-1, 1, model.mem_dim)
        return Memory(_tokens(features), _tokens(position), pointer)

    def _decode(
        self, view: View, features: Tensor, points: Float[np.ndarray, "prompt point xy"], labels: Sequence[int]
    ) -> tuple[list[Guess], bool]:
        kinds = torch.tensor(labels, device=self.model.device).expand(points.shape[:2])
        logits, quality, tokens, presence = self._decoder(features, view.fine, self._tensor(points), kinds)
        parts = logits.flatten(0, 1).cpu().numpy(), quality.flatten().tolist(), tokens.flatten(0, 1)
        return [Guess(*each) for each in zip(*parts, strict=True)], bool(presence.max() > 0)

    def _age_code(self, count: int) -> Float[Tensor, "age 1 channel"]:
        """SAM's sinusoidal code for pointers that are 1 to `count` frames old."""
        half = self.model.hidden_dim // 2
        ages = np.arange(1, count + 1) / (self.model.config.max_object_pointers_in_encoder - 1)
        angles = ages[:, None] / 10_000 ** (np.arange(half) // 2 * 2 / half)
        code = self._tensor(np.hstack([np.sin(angles), np.cos(angles)]))
        return self.model.temporal_positional_encoding_projection_layer(code)[:, None]

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.as_tensor(array, dtype=torch.float32, device=self.model.device)


def _resize(config: Any, size: int) -> None:
    """The weights were trained at 1024 pixels, but fit any size."""
    config.image_size = config.prompt_encoder_config.image_size = size
    config.vision_config.backbone_feature_sizes = [[size // stride] * 2 for stride in (4, 8, 16)]
    config.memory_attention_rope_feat_sizes = [size // 16] * 2


def _tokens(features: Float[Tensor, "1 channel side side"]) -> Float[Tensor, "token 1 channel"]:
    return features.flatten(2).permute(2, 0, 1)
