"""SAM 2.1's picture encoder, on the weights of transformers' own, which does much of its work twice or for nothing."""

import math
from typing import Any

import torch
from jaxtyping import Float
from torch import Tensor
from torch.nn.functional import interpolate, linear, pad, scaled_dot_product_attention

Grid = Float[Tensor, "batch row column channel"]


class Encoder:
    def __init__(self, model: Any, size: int) -> None:
        self._hiera, self._neck = model.vision_encoder.backbone, model.vision_encoder.neck
        side, tile = size // 4, self._hiera.pos_embed_window
        places = interpolate(self._hiera.pos_embed, side, mode="bicubic") + tile.tile([side // tile.shape[-1]] * 2)
        self._places = places.permute(0, 2, 3, 1).contiguous()
        self._windows = _windows(self._hiera, size)
        # The finer two levels pass through two linear maps, and the 256 channels between them are never needed.
        narrowings = model.mask_decoder.conv_s0, model.mask_decoder.conv_s1
        self._fine = [
            (second.weight.flatten(1) @ first.weight.flatten(1), second.weight.flatten(1) @ first.bias + second.bias)
            for first, second in zip(self._neck.convs[::-1], narrowings, strict=False)
        ]

    def __call__(self, pixels: Float[Tensor, "1 rgb side side"]) -> list[Float[Tensor, "1 channel row column"]]:
        """Features at a quarter and an eighth of the side, as the mask decoder takes them, and at a sixteenth."""
        grid, levels = self._hiera.patch_embed(pixels) + self._places, []
        for index, block in enumerate(self._hiera.blocks):
            grid = _block(block, grid, self._windows[index])
            if index in self._hiera.stage_ends:
                levels.append(grid)
        top, coarse = (
            linear(level, conv.weight.flatten(1), conv.bias)
            for level, conv in zip(levels[:1:-1], self._neck.convs, strict=False)
        )
        coarse += top.repeat_interleave(2, dim=1).repeat_interleave(2, dim=2)
        fine = [linear(level, *weights) for level, weights in zip(levels, self._fine, strict=False)]
        return [level.permute(0, 3, 1, 2) for level in (*fine, coarse)]


def _windows(hiera: Any, size: int) -> list[int]:
    """Each block's, or 0 for the whole picture. They tile it, as one that hangs over its edge is computed in full."""
    trained, side = hiera.config.window_size_per_stage, size // 32
    last = math.ceil(side / math.ceil(side / trained[3]))
    by_stage, windows = [*trained[:2], 2 * last, last], []
    for index, block in enumerate(hiera.blocks):
        stage = sum(index > end + 1 for end in hiera.stage_ends)  # A stage's first block has the window before it.
        windows.append(by_stage[stage] if block.window_size else 0)
    return windows


def _block(block: Any, grid: Grid, window: int) -> Grid:
    normed, window = block.layer_norm1(grid), window or grid.shape[1]
    if block.query_stride:
        grid = _halved(block.proj(normed))
    count = math.ceil(normed.shape[1] / window)
    if spare := count * window - normed.shape[1]:
        normed = pad(normed, (0, 0, 0, spare, 0, spare))
    windows = normed.view(count, window, count, window, -1).transpose(1, 2).flatten(0, 1)
    query, key, value = block.attn.qkv(windows).chunk(3, dim=-1)
    if block.query_stride:
        query, window = _halved(query), window // 2
    heads = (each.flatten(1, 2).unflatten(2, (block.attn.num_attention_heads, -1)) for each in (query, key, value))
    mixed = _attention(*(each.transpose(1, 2) for each in heads)).unflatten(2, (window, window))
    mixed = mixed.unflatten(0, (count, count)).permute(0, 3, 1, 4, 2, 5).reshape(1, count * window, count * window, -1)
    grid = block.attn.proj(mixed[:, : grid.shape[1], : grid.shape[2]]).add_(grid)
    return block.mlp(block.layer_norm2(grid)).add_(grid)


def _attention(query: Tensor, key: Tensor, value: Tensor) -> Tensor:
    """The fused kernel is the slower one on a CPU."""
    if query.is_cuda:
        return scaled_dot_product_attention(query, key, value)
    return torch.softmax(query * query.shape[-1] ** -0.5 @ key.mT, dim=-1) @ value


def _halved(grid: Grid) -> Grid:
    rows = torch.maximum(grid[:, ::2], grid[:, 1::2])
    return torch.maximum(rows[:, :, ::2], rows[:, :, 1::2])
