"""SAM 2.1's picture encoder, at any size."""

import math
from itertools import accumulate
from typing import Any

import torch
from jaxtyping import Float
from torch import Tensor
from torch.nn.functional import conv2d, gelu, interpolate, linear, pad

from ...formats.models import Weights, attention

Grid = Float[Tensor, "row column channel"]


class Encoder:
    def __init__(self, weights: Weights, config: dict[str, Any], size: int) -> None:
        self._hiera, self._neck = weights.vision_encoder.backbone, list(weights.vision_encoder.neck.convs)
        side, tile = size // 4, self._hiera.pos_embed_window
        places = interpolate(self._hiera.pos_embed, side, mode="bicubic") + tile.tile([side // tile.shape[-1]] * 2)
        self._places = places[0].permute(1, 2, 0).contiguous()
        shape = config["vision_config"]["backbone_config"]
        self._stage_ends = [count - 1 for count in accumulate(shape["blocks_per_stage"])]
        self._heads, self._windows = shape["num_attention_heads_per_stage"], _windows(shape, self._stage_ends, size)
        # The finer two levels pass through two linear maps, and the 256 channels between them are never needed.
        narrowings = weights.mask_decoder.conv_s0, weights.mask_decoder.conv_s1
        self._fine = [
            (second.weight.flatten(1) @ first.weight.flatten(1), second(first.bias))
            for first, second in zip(self._neck[::-1], narrowings, strict=False)
        ]

    def __call__(self, picture: Float[Tensor, "side side rgb"]) -> list[Grid]:
        """Features at a quarter and an eighth of the side, as the mask decoder takes them, and at a sixteenth."""
        first, levels = self._hiera.patch_embed.projection, []
        grid = conv2d(picture.permute(2, 0, 1)[None], first.weight, first.bias, stride=4, padding=3)
        grid = self._places + grid[0].permute(1, 2, 0)
        for index, block in enumerate(self._hiera.blocks):
            grid = _block(block, grid, self._windows[index], self._heads[len(levels)])
            if index in self._stage_ends:
                levels.append(grid)
        top, coarse = self._neck[0](levels[3]), self._neck[1](levels[2])
        coarse += top.repeat_interleave(2, dim=0).repeat_interleave(2, dim=1)
        return [*(linear(level, *weights) for level, weights in zip(levels, self._fine, strict=False)), coarse]


def _windows(shape: dict[str, Any], stage_ends: list[int], size: int) -> list[int]:
    """Each block's, or 0 for the whole picture. They tile it, as one that hangs over its edge is computed in full."""
    trained, side = shape["window_size_per_stage"], size // 32
    last = math.ceil(side / math.ceil(side / trained[3]))
    by_stage, windows = [*trained[:2], 2 * last, last], []
    for index in range(stage_ends[-1] + 1):
        stage = sum(index > end + 1 for end in stage_ends)  # A stage's first block has the window before it.
        windows.append(0 if index in shape["global_attention_blocks"] else by_stage[stage])
    return windows


def _block(block: Weights, grid: Grid, window: int, heads: int) -> Grid:
    normed, window, halves = block.layer_norm1.norm(grid), window or len(grid), "proj" in block
    if halves:
        grid = _halved(block.proj(normed))
    count = math.ceil(len(normed) / window)
    if spare := count * window - len(normed):
        normed = pad(normed, (0, 0, 0, spare, 0, spare))
    windows = normed.view(count, window, count, window, -1).transpose(1, 2).flatten(0, 1)
    query, key, value = block.attn.qkv(windows).chunk(3, dim=-1)
    if halves:
        query, window = _halved(query), window // 2
    mixed = attention(query.flatten(1, 2), key.flatten(1, 2), value.flatten(1, 2), heads)
    mixed = mixed.view(count, count, window, window, -1).transpose(1, 2).reshape(count * window, count * window, -1)
    grid = block.attn.proj(mixed[: len(grid), : len(grid)]).add_(grid)
    return block.mlp.proj_out(gelu(block.mlp.proj_in(block.layer_norm2.norm(grid)))).add_(grid)


def _halved(grid: Float[Tensor, "*window row column channel"]) -> Tensor:
    rows = torch.maximum(grid[..., ::2, :, :], grid[..., 1::2, :, :])
    return torch.maximum(rows[..., ::2, :], rows[..., 1::2, :])
