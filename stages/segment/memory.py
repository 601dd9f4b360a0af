"""SAM 2.1's memory: what it keeps of a frame's mask, and how a new frame attends to that."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from jaxtyping import Bool, Float
from torch import Tensor
from torch.nn.functional import conv2d, gelu

from ...formats.models import Weights, attention
from .decoder import EPSILON, perceptron
from .encoder import Grid

CHANNELS, KEPT_CHANNELS = 256, 64
MASK_LEVEL = 10.0
OLDEST_POINTER = 15
"""In frames, as in training."""
PLACE_SHARE = 0.1


@dataclass(frozen=True)
class Memory:
    features: Float[Tensor, "cell channel"]
    pointer: Float[Tensor, "part channel"]
    """To the subject, whatever its place."""


class Recall:
    def __init__(self, weights: Weights, size: int) -> None:
        self._weights, side = weights, size // 16
        steps = torch.arange(side, device=weights.no_memory_embedding.device)
        cells = torch.cartesian_prod(steps, steps)
        around = 2 * math.pi * (cells + 1) / side
        self._places, self._kept_places = (_waves(around, count // 4).flatten(1) for count in (CHANNELS, KEPT_CHANNELS))
        # Attention knows how far apart two cells are by how far each has turned its pairs of channels.
        self._turns = torch.view_as_complex(_waves(cells.flip(1), CHANNELS // 4).flatten(1, 2).flip(2))

    def keep(self, coarse: Grid, mask: Bool[Tensor, "side side"], token: Float[Tensor, "channel"]) -> Memory:
        parts, grid = self._weights.memory_encoder, torch.where(mask, MASK_LEVEL, -MASK_LEVEL)[..., None]
        for layer in parts.mask_downsampler.layers:
            grid = gelu(layer.layer_norm.norm(_convolved(layer.conv, grid, stride=2)))
        grid = parts.mask_downsampler.final_conv(grid) + parts.feature_projection(coarse)
        for layer in parts.memory_fuser.layers:
            mixed = layer.layer_norm.norm(_convolved(layer.depthwise_conv, grid))
            grid = grid + layer.scale * layer.pointwise_conv2(gelu(layer.pointwise_conv1(mixed)))
        pointer = perceptron(self._weights.object_pointer_proj, token).view(-1, KEPT_CHANNELS)
        return Memory(parts.projection(grid).flatten(0, 1), pointer)

    def __call__(self, coarse: Grid, first: Memory, recent: Sequence[Memory], frames: int) -> Grid:
        """`recent` is newest first. Of all but `frames` of it, only the pointers are seen."""
        weights = self._weights
        seen = [(first, -1), *((memory, age) for age, memory in enumerate(recent[:frames]))]
        ages = torch.arange(1, len(recent) + 2, device=coarse.device) / OLDEST_POINTER
        ages = weights.temporal_positional_encoding_projection_layer(_waves(ages, CHANNELS // 2, 2).mT.flatten(1))
        values = torch.cat([*(memory.features for memory, _ in seen), *(memory.pointer for memory in (*recent, first))])
        places = [self._kept_places + weights.memory_temporal_positional_encoding[age, 0] for _, age in seen]
        keys = values + torch.cat([*places, ages.repeat_interleave(len(first.pointer), dim=0)])

        cells = coarse.flatten(0, 1) + PLACE_SHARE * self._places
        for layer in weights.memory_attention.layers:
            own, normed = layer.self_attn, layer.layer_norm1.norm(cells, EPSILON)
            query, key = self._turned(own.q_proj(normed)), self._turned(own.k_proj(normed))
            cells += own.o_proj(attention(query, key, own.v_proj(normed)))
            own, normed = layer.cross_attn_image, layer.layer_norm2.norm(cells, EPSILON)
            query, key = self._turned(own.q_proj(normed)), self._turned(own.k_proj(keys), len(seen))
            # The weights sum to one, so the values may be widened after they are mixed, which is less work.
            cells += own.o_proj(own.v_proj(attention(query, key, values)))
            cells += layer.linear2(layer.linear1(layer.layer_norm3.norm(cells, EPSILON)).relu_())
        return weights.memory_attention.layer_norm.norm(cells, EPSILON).view_as(coarse)

    def _turned(self, tokens: Float[Tensor, "token channel"], frames: int = 1) -> Tensor:
        """In place. The tokens after those frames' cells are pointers, which have no place."""
        pairs = tokens[: frames * len(self._turns)].view(frames, *self._turns.shape, 2)
        torch.view_as_complex(pairs).mul_(self._turns)
        return tokens


def _waves(values: Tensor, count: int, repeats: int = 1) -> Float[Tensor, "*value frequency sine_and_cosine"]:
    """At falling frequencies, each of which comes so many times in a row."""
    angles = values[..., None] / 10_000 ** (torch.arange(count, device=values.device) // repeats * repeats / count)
    return torch.stack([angles.sin(), angles.cos()], dim=-1)


def _convolved(conv: Weights, grid: Grid, stride: int = 1) -> Grid:
    groups, reach = grid.shape[-1] // conv.weight.shape[1], conv.weight.shape[-1] // 2
    return conv2d(grid.permute(2, 0, 1)[None], conv.weight, conv.bias, stride, reach, 1, groups)[0].permute(1, 2, 0)
