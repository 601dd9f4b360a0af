"""SAM 2.1's mask decoder, on the weights of transformers' own, which is tied to one size and slow to enlarge."""

from typing import Any, NamedTuple

import torch
from jaxtyping import Float, Int
from torch import Tensor
from torch.nn.functional import gelu, layer_norm, linear

Features = Float[Tensor, "1 channel row column"]


class Decoded(NamedTuple):
    logits: Float[Tensor, "prompt guess side side"]
    quality: Float[Tensor, "prompt guess"]
    tokens: Float[Tensor, "prompt guess channel"]
    presence: Float[Tensor, "prompt 1"]


class Decoder:
    def __init__(self, model: Any, size: int) -> None:
        self._prompts, self._parts, side = model.prompt_encoder, model.mask_decoder, size // 16
        middles = (torch.arange(side, device=model.device) + 0.5) / side
        places = torch.stack(torch.meshgrid(middles, middles, indexing="xy"), dim=-1)
        self._places = model.shared_image_embedding(places).permute(2, 0, 1)[None]
        # Each of these makes four cells of one and no more, so it is a linear map.
        self._enlargements = [
            (conv.weight.permute(2, 3, 1, 0).flatten(0, 2).contiguous(), conv.bias.repeat(4))
            for conv in (self._parts.upscale_conv1, self._parts.upscale_conv2)
        ]

    def __call__(
        self,
        coarse: Features,
        fine: list[Features],
        points: Float[Tensor, "prompt point xy"],
        labels: Int[Tensor, "prompt point"],
    ) -> Decoded:
        """Points are from 0 to 1 across the picture."""
        parts, count = self._parts, len(points)
        asked = self._prompts(points[None] * self._prompts.input_image_size - 0.5, labels[None], None, None)[0]
        own = torch.cat([parts.obj_score_token.weight, parts.iou_token.weight, parts.mask_tokens.weight])
        tokens, cells = parts.transformer(
            torch.cat([own.expand(1, count, -1, -1), asked], dim=2),
            (coarse + self._prompts.no_mask_embed.weight.view(1, -1, 1, 1)).expand(count, -1, -1, -1),
            self._places.expand(count, -1, -1, -1),
            None,
        )
        guesses = tokens[0, :, 3 : len(own)]  # The first mask token is for a prompt that can mean only one thing.
        weights = [network(guesses[:, index]) for index, network in enumerate(parts.output_hypernetworks_mlps[1:])]
        logits = self._logits(cells, fine, torch.stack(weights, dim=-1))
        quality = parts.iou_prediction_head(tokens[0, :, 1])[:, 1:]
        return Decoded(logits, quality, guesses, parts.pred_obj_score_head(tokens[0, :, 0]))

    def _logits(
        self, cells: Tensor, fine: list[Features], weights: Float[Tensor, "prompt channel guess"]
    ) -> Float[Tensor, "prompt guess side side"]:
        """A cell's quarters stay together, and only the logits are put in the picture's order."""
        count, side, norm = len(weights), self._places.shape[-1], self._parts.upscale_layer_norm
        finest = fine[0].view(-1, side, 2, 2, side, 2, 2).permute(1, 4, 2, 5, 3, 6, 0).flatten(0, -2)
        finer = fine[1].view(-1, side, 2, side, 2).permute(1, 3, 2, 4, 0).flatten(0, -2)
        cells = linear(cells, *self._enlargements[0]).view(count, *finer.shape).add_(finer)
        cells = gelu(layer_norm(cells, norm.normalized_shape, norm.weight, norm.bias, norm.eps))
        cells = gelu(linear(cells, *self._enlargements[1]).view(count, *finest.shape).add_(finest))
        logits = (cells @ weights).view(count, side, side, 2, 2, 2, 2, -1)
        return logits.permute(0, 7, 1, 3, 5, 2, 4, 6).reshape(count, -1, 4 * side, 4 * side)
