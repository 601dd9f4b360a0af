"""Loads pretrained models, quietly and without telemetry or remote code."""

import os
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

# The hub reads this when it is imported.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
# Torch's allocator on ARM and Windows reads this. Otherwise each layer asks the system anew for the last one's memory.
os.environ.setdefault("MIMALLOC_PURGE_DELAY", "1000")

import torch
import transformers
from transformers.utils import logging

from ..schemas.errors import InputError
from .device import choose_device


@lru_cache(maxsize=4)
def load_model(
    architecture: str, name: str, revision: str, adapt: Callable[..., None] | None = None, *options: Hashable
) -> Any:
    """From the hub's local cache where it is there, so that no run but the first needs a network.

    `adapt(config, *options)` may change the configuration. A model stays loaded, and is shared: do not change it.
    """
    kind, device = getattr(transformers, architecture), choose_device()

    def load(offline: bool) -> tuple[Any, Any]:
        source: dict[str, Any] = {"revision": revision, "local_files_only": offline}
        config = kind.config_class.from_pretrained(name, **source)
        if adapt:
            adapt(config, *options)
        # The fused attention kernel is the slower one on a CPU, several times so with bfloat16 products.
        source["attn_implementation"] = "sdpa" if device.type == "cuda" else "eager"
        return kind.from_pretrained(name, config=config, use_safetensors=True, output_loading_info=True, **source)

    with _quiet():
        try:
            model, report = load(offline=True)
        except (OSError, ValueError):
            try:
                model, report = load(offline=False)
            except (OSError, ValueError) as error:
                raise InputError(
                    f"{name}: cannot get the weights at revision {revision}; go online once, "
                    "or set the stage's `model` to a folder that holds them"
                ) from error
    if report["missing_keys"]:
        raise InputError(f"{name}: these are not the weights of a {architecture}")
    return model.to(device).eval().requires_grad_(False)


@contextmanager
def fast_inference() -> Iterator[None]:
    """Lets a CPU that has bfloat16 instructions use them inside matrix products; others stay with float32."""
    matmul = torch.backends.mkldnn.matmul  # pyright: ignore[reportAttributeAccessIssue]
    before, matmul.fp32_precision = matmul.fp32_precision, "bf16"
    try:
        with torch.inference_mode():
            yield
    finally:
        matmul.fp32_precision = before


@contextmanager
def _quiet() -> Iterator[None]:
    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()
