"""Zero123-XL as a generator of views: finds and checks its weights, and loads them at first use."""

import json
import os
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

# The hub reads this when it is imported.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

import numpy as np
from huggingface_hub import hf_hub_download
from safetensors import SafetensorError, safe_open

from ...schemas.errors import InputError
from ...schemas.frames import Frames
from ...schemas.settings.views import ViewsSettings

if TYPE_CHECKING:
    from .sampler import Sampler

PROJECTION = "clip_camera_projection/diffusion_pytorch_model.safetensors"
FILES = (
    "scheduler/scheduler_config.json",
    "unet/config.json",
    "vae/config.json",
    "image_encoder/config.json",
    PROJECTION,
    "vae/diffusion_pytorch_model.safetensors",
    "image_encoder/model.safetensors",
    "unet/diffusion_pytorch_model.safetensors",
)
"""All that is fetched or read. None of it is code or a pickle."""


class Zero123:
    side = 256
    fov = float(np.degrees(2 * np.arctan(16 / 35)))  # It was trained on a 35 mm lens with a 32 mm sensor.

    def __init__(self, settings: ViewsSettings) -> None:
        self.settings, self.folder = settings, _locate(settings.model, settings.revision)
        for name in FILES:
            _check(self.folder / name)

    def __call__(self, keyframes: Frames, azimuth: float, elevation: float) -> Iterator[np.ndarray]:
        """The middle keyframe leads each batch and all attend to it, so batches do not show in the result."""
        anchor, batch = keyframes[len(keyframes) // 2][None], self.settings.batch
        for first in range(0, len(keyframes), batch):
            pictures = np.concatenate([anchor, keyframes[first : first + batch]])
            yield from self._sampler(pictures, azimuth, elevation)

    @cached_property
    def _sampler(self) -> "Sampler":
        from .sampler import Sampler

        return Sampler(self.folder, self.folder / PROJECTION, self.settings)


def _locate(model: str, revision: str) -> Path:
    if (folder := Path(model).expanduser()).is_dir():
        return folder

    def fetch(offline: bool) -> Path:
        files = [hf_hub_download(model, name, revision=revision, local_files_only=offline) for name in FILES]
        return Path(files[0]).parents[1]

    try:
        try:
            return fetch(offline=True)
        except OSError:
            return fetch(offline=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"{model}: views.diffusion is on, but this is no folder, and the hub does not give it at revision "
            f"{revision} ({type(error).__name__}); go online once, or set views.model to a folder with the weights"
        ) from error


def _check(file: Path) -> None:
    """Reads only headers, which is enough to find a file that was cut short or is a Git LFS pointer."""
    if not file.is_file():
        raise InputError(f"{file}: no such file; views.model must be Zero123 in diffusers' layout, as safetensors")
    try:
        if file.suffix == ".json":
            config = json.loads(file.read_bytes())
            if file.parent.name == "unet" and not (isinstance(config, dict) and config.get("in_channels") == 8):
                raise InputError(f"{file}: not Zero123's UNet, which takes 8 channels")
        else:
            with safe_open(file, "np"):
                pass
    except (OSError, ValueError, SafetensorError) as error:
        raise InputError(f"{file}: it is damaged or incomplete ({error})") from error
