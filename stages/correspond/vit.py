"""DINOv2's network, in which several patches may share one token."""

import torch
from jaxtyping import Float, Int
from torch import Tensor
from torch.nn.functional import gelu, interpolate, silu

from ...formats.models import Weights, attention, load_model

PATCH = 14


class Network:
    def __init__(self, name: str, revision: str) -> None:
        self._weights, config = load_model("dinov2", name, revision)
        self._heads, self._embeddings = config["num_attention_heads"], self._weights.embeddings
        self.device = self._embeddings.cls_token.device

    def __call__(
        self, picture: Float[Tensor, "height width rgb"], tokens: Int[Tensor, "row column"]
    ) -> Float[Tensor, "token feature"]:
        """`tokens` gives each patch's. A token draws as much attention as its patches would (Bolya et al., 2023)."""
        (rows, columns), embeddings = tokens.shape, self._embeddings
        patches = picture.view(rows, PATCH, columns, PATCH, 3).permute(0, 2, 4, 1, 3).reshape(rows * columns, -1)
        first, places = embeddings.position_embeddings[0, :1], embeddings.position_embeddings[0, 1:]
        places = places.unflatten(0, (round(len(places) ** 0.5), -1)).permute(2, 0, 1)[None]
        places = interpolate(places, (rows, columns), mode="bicubic")[0].flatten(1).T
        patches = embeddings.patch_embeddings.projection(patches) + places
        members = (torch.arange(int(tokens.max()) + 1, device=self.device)[:, None] == tokens.flatten()).float()
        sizes = members.sum(1)
        state = torch.cat([members @ patches / sizes[:, None], embeddings.cls_token[0] + first])
        bias = torch.cat([sizes.log(), sizes.new_zeros(1)])
        for layer in self._weights.encoder.layer:
            own, normed = layer.attention.attention, layer.norm1.norm(state)
            mixed = attention(own.query(normed), own.key(normed), own.value(normed), self._heads, bias)
            state.addcmul_(layer.attention.output.dense(mixed), layer.layer_scale1.lambda1)
            state.addcmul_(_perceptron(layer.mlp, layer.norm2.norm(state)), layer.layer_scale2.lambda1)
        return self._weights.layernorm.norm(state[:-1])


def _perceptron(layers: Weights, state: Tensor) -> Tensor:
    """The giant model's is gated."""
    if "fc1" in layers:
        return layers.fc2(gelu(layers.fc1(state)))
    gate, values = layers.weights_in(state).chunk(2, dim=-1)
    return layers.weights_out(silu(gate) * values)
