"""SAM 2.1's prompt encoder and mask decoder, at any size."""

import math
from typing import NamedTuple

import torch
from jaxtyping import Float, Int
from torch import Tensor
from torch.nn.functional import gelu, linear, pad

from ...formats.models import Weights, attention
from .encoder import Grid

HEADS = 8
EPSILON = 1e-5


class Decoded(NamedTuple):
    logits: Float[Tensor, "prompt guess side side"]
    quality: Float[Tensor, "prompt guess"]
    tokens: Float[Tensor, "prompt guess channel"]
    presence: Float[Tensor, "prompt 1"]


class Decoder:
    def __init__(self, weights: Weights, size: int) -> None:
        self._prompts, self._parts, side = weights.prompt_encoder, weights.mask_decoder, size // 16
        self._frequencies = 2 * math.pi * weights.shared_image_embedding.positional_embedding
        middles = (torch.arange(side, device=self._frequencies.device) + 0.5) / side
        self._places = self._code(torch.stack(torch.meshgrid(middles, middles, indexing="xy"), dim=-1).flatten(0, 1))
        # Each of these makes four cells of one and no more, so it is a linear map.
        self._enlargements = [
            (conv.weight.permute(2, 3, 1, 0).flatten(0, 2).contiguous(), conv.bias.repeat(4))
            for conv in (self._parts.upscale_conv1, self._parts.upscale_conv2)
        ]

    def __call__(
        self,
        coarse: Grid,
        fine: list[Grid],
        points: Float[Tensor, "prompt point xy"],
        labels: Int[Tensor, "prompt point"],
    ) -> Decoded:
        """Points are from 0 to 1 across the picture. One with the label -1 is no point."""
        parts, prompts = self._parts, self._prompts
        points, labels = pad(points, (0, 0, 0, 1)), pad(labels, (0, 1), value=-1)
        asked = self._code(points) + prompts.point_embed.weight[labels]
        asked = torch.where(labels[..., None] < 0, prompts.not_a_point_embed.weight, asked)
        own = torch.cat([parts.obj_score_token.weight, parts.iou_token.weight, parts.mask_tokens.weight])
        tokens, cells = self._exchange(
            torch.cat([own.expand(len(points), -1, -1), asked], dim=1),
            coarse.flatten(0, 1) + prompts.no_mask_embed.weight,
        )
        guesses = tokens[:, 3 : len(own)]  # The first mask token is for a prompt that can mean only one thing.
        networks = list(parts.output_hypernetworks_mlps)[1:]
        weights = [perceptron(network, guesses[:, index]) for index, network in enumerate(networks)]
        logits = self._logits(cells, fine, torch.stack(weights, dim=-1))
        quality = perceptron(parts.iou_prediction_head, tokens[:, 1]).sigmoid()[:, 1:]
        return Decoded(logits, quality, guesses, perceptron(parts.pred_obj_score_head, tokens[:, 0]))

    def _code(self, points: Float[Tensor, "*point xy"]) -> Float[Tensor, "*point channel"]:
        angles = ((2 * points[..., None] - 1) * self._frequencies).sum(-2)  # A matrix product would round them.
        return torch.cat([angles.sin(), angles.cos()], dim=-1)

    def _exchange(
        self, asked: Float[Tensor, "prompt token channel"], cells: Float[Tensor, "cell channel"]
    ) -> tuple[Tensor, Tensor]:
        """Tokens and cells attend to each other in turn. All prompts share the cells until these have done so."""
        transformer, tokens, cells = self._parts.transformer, asked, cells[None]
        for index, layer in enumerate(transformer.layers):
            placed = tokens + asked if index else tokens
            tokens = _attend(layer.self_attn, placed, placed, tokens) + (tokens if index else 0)
            tokens, placed = layer.layer_norm1.norm(tokens, EPSILON), cells + self._places
            tokens = tokens + _attend(layer.cross_attn_token_to_image, tokens + asked, placed, cells)
            tokens = layer.layer_norm2.norm(tokens, EPSILON)
            tokens = layer.layer_norm3.norm(tokens + perceptron(layer.mlp, tokens), EPSILON)
            cells = _attend(layer.cross_attn_image_to_token, placed, tokens + asked, tokens).add_(cells)
            cells = layer.layer_norm4.norm(cells, EPSILON)
        tokens = tokens + _attend(transformer.final_attn_token_to_image, tokens + asked, cells + self._places, cells)
        return transformer.layer_norm_final_attn.norm(tokens, EPSILON), cells

    def _logits(
        self, cells: Tensor, fine: list[Grid], weights: Float[Tensor, "prompt channel guess"]
    ) -> Float[Tensor, "prompt guess side side"]:
        """A cell's quarters stay together, and only the logits are put in the picture's order."""
        count, side = len(weights), len(fine[1]) // 2
        finest = fine[0].view(side, 2, 2, side, 2, 2, -1).permute(0, 3, 1, 4, 2, 5, 6).flatten(0, -2)
        finer = fine[1].view(side, 2, side, 2, -1).transpose(1, 2).flatten(0, -2)
        cells = linear(cells, *self._enlargements[0]).view(count, *finer.shape).add_(finer)
        cells = gelu(self._parts.upscale_layer_norm.norm(cells))
        cells = gelu(linear(cells, *self._enlargements[1]).view(count, *finest.shape).add_(finest))
        logits = (cells @ weights).view(count, side, side, 2, 2, 2, 2, -1)
        return logits.permute(0, 7, 1, 3, 5, 2, 4, 6).reshape(count, -1, 4 * side, 4 * side)


def perceptron(network: Weights, values: Tensor) -> Tensor:
    for layer in (network.proj_in, *(network.layers if "layers" in network else ())):
        values = layer(values).relu_()
    return network.proj_out(values)


def _attend(layer: Weights, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
    parts, count = (layer.q_proj(query), layer.k_proj(key), layer.v_proj(value)), max(len(query), len(key))
    query, key, value = (part.expand(count, -1, -1) for part in parts)
    return layer.o_proj(attention(query, key, value, HEADS))
