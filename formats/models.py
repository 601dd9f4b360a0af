"""Loads pretrained weights without telemetry, remote code or transformers, which takes seconds to import."""

import json
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

# The hub reads this when it is imported.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
# Torch's allocator on ARM and Windows reads this. Otherwise each layer asks the system anew for the last one's memory.
os.environ.setdefault("MIMALLOC_PURGE_DELAY", "1000")

import torch
from huggingface_hub import hf_hub_download
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor
from torch.nn.functional import layer_norm, linear, scaled_dot_product_attention

from ..schemas.errors import InputError
from .device import choose_device

_precisions: list[str] = []
_switching = threading.Lock()


class Weights:
    """A part of a model. Its own parts and tensors are attributes, named as in the file."""

    def __init__(self, tensors: dict[str, Tensor], model: str) -> None:
        self._model, parts = model, {}
        for name, tensor in tensors.items():
            first, _, rest = name.partition(".")
            parts.setdefault(first, {})[rest] = tensor
        vars(self).update({name: part[""] if "" in part else Weights(part, model) for name, part in parts.items()})

    def __getattr__(self, name: str) -> Any:
        raise InputError(f"{self._model}: its weights lack {name!r}")

    def __contains__(self, name: str) -> bool:
        return name in vars(self)

    def __iter__(self) -> Iterator["Weights"]:
        """Its numbered parts."""
        return (vars(self)[name] for name in sorted(filter(str.isdigit, vars(self)), key=int))

    def __call__(self, values: Tensor) -> Tensor:
        """As a linear layer, or a convolution of one pixel, on the last axis."""
        return linear(values, self.weight.flatten(1), self.bias)

    def norm(self, values: Tensor, epsilon: float = 1e-6) -> Tensor:
        return layer_norm(values, self.weight.shape, self.weight, self.bias, epsilon)


@lru_cache(maxsize=4)
def load_model(kind: str, name: str, revision: str) -> tuple[Weights, dict[str, Any]]:
    """The weights and the configuration in a folder or on the hub. They stay loaded, and are shared."""
    try:
        config = json.loads(_file(name, revision, "config.json").read_bytes())
        if config.get("model_type") != kind:
            raise InputError(f"{name}: it is a model of type {config.get('model_type')}, not {kind}")
        tensors = load_file(_file(name, revision, "model.safetensors"), str(choose_device()))
    except (OSError, ValueError, SafetensorError) as error:
        raise InputError(
            f"{name}: cannot get the weights at revision {revision}; go online once, "
            "or set the stage's `model` to a folder that holds them"
        ) from error
    return Weights({key.removeprefix(f"{kind}."): tensor.float() for key, tensor in tensors.items()}, name), config


def _file(name: str, revision: str, file: str) -> Path:
    """From the hub's local cache where it is there, so that no run but the first needs a network."""
    if Path(name).is_dir():
        return Path(name, file)
    try:
        return Path(hf_hub_download(name, file, revision=revision, local_files_only=True))
    except OSError:
        return Path(hf_hub_download(name, file, revision=revision))


def attention(query: Tensor, key: Tensor, value: Tensor, heads: int = 1, bias: Tensor | None = None) -> Tensor:
    """Each is (..., token, channel). The bias is added to each key's scores."""
    query, key, value = (each.unflatten(-1, (heads, -1)).transpose(-2, -3) for each in (query, key, value))
    if query.is_cuda:
        mixed = scaled_dot_product_attention(query, key, value, bias if bias is None else bias[None])
    else:  # The fused kernel is the slower one on a CPU, several times so with bfloat16 products.
        scores = query * query.shape[-1] ** -0.5 @ key.mT
        mixed = torch.softmax(scores if bias is None else scores.add_(bias), dim=-1) @ value
    return mixed.transpose(-2, -3).flatten(-2)


@contextmanager
def fast_inference() -> Iterator[None]:
    """Lets a CPU that has bfloat16 instructions use them inside matrix products; others stay with float32.

    The switch is one for all threads, so the last to leave sets it back, and a stage makes no product outside this.
    """
    matmul = torch.backends.mkldnn.matmul  # pyright: ignore[reportAttributeAccessIssue]
    with _switching:
        _precisions.append(matmul.fp32_precision)
        matmul.fp32_precision = "bf16"
    try:
        with torch.inference_mode():
            yield
    finally:
        with _switching:
            matmul.fp32_precision = _precisions.pop()
