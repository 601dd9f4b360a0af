"""Zero123's networks, and DDIM sampling with them of several frames that hold together."""

import math
from pathlib import Path
from typing import Any

import diffusers
import numpy as np
import torch
import transformers
from diffusers.models.attention_processor import Attention, AttnProcessor2_0
from jaxtyping import Float, UInt8
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

from ...formats.device import choose_device
from ...schemas.errors import InputError
from ...schemas.settings.views import ViewsSettings

CLIP_MEAN, CLIP_DEVIATION = (0.48145466, 0.4578275, 0.40821073), (0.26862954, 0.26130258, 0.27577711)


class AnchoredAttention:
    """Self-attention in which a frame also sees the tokens of the first frame of its guidance branch, the anchor.

    The anchor sees its own tokens twice, which changes nothing: it comes out as it would alone.
    """

    def __init__(self) -> None:
        self.attend = AttnProcessor2_0()

    def __call__(
        self, attn: Attention, hidden_states: Tensor, encoder_hidden_states: Tensor | None = None, **_: Any
    ) -> Tensor:
        if encoder_hidden_states is None:
            branches = hidden_states.unflatten(0, (2, -1))
            encoder_hidden_states = torch.cat([branches, branches[:, :1].expand_as(branches)], 2).flatten(0, 1)
        return self.attend(attn, hidden_states, encoder_hidden_states)


def best_place() -> dict[str, Any]:
    device = choose_device()
    return {"device": device, "dtype": torch.float16 if device.type == "cuda" else torch.float32}


class Sampler:
    def __init__(self, folder: Path, projection: Path, settings: ViewsSettings) -> None:
        self.settings, self.place = settings, best_place()
        self.unet = self._network(diffusers, "UNet2DConditionModel", folder / "unet")
        self.unet.set_attn_processor(AnchoredAttention())
        self.vae = self._network(diffusers, "AutoencoderKL", folder / "vae")
        self.vae.enable_slicing()
        self.clip = self._network(transformers, "CLIPVisionModelWithProjection", folder / "image_encoder")
        self.scheduler = _loaded(diffusers, "DDIMScheduler", folder / "scheduler")
        self.projection = {name: values.to(**self.place) for name, values in load_file(projection).items()}
        wanted = (self.unet.config.cross_attention_dim, self.clip.config.projection_dim + 4)
        if set(self.projection) != {"proj.weight", "proj.bias"} or self.projection["proj.weight"].shape != wanted:
            raise InputError(f"{projection}: not Zero123's projection from {wanted[1]} numbers to {wanted[0]}")

    @torch.inference_mode()
    def __call__(
        self, pictures: UInt8[np.ndarray, "frame side side rgb"], azimuth: float, elevation: float
    ) -> UInt8[np.ndarray, "other side side rgb"]:
        """All of `pictures` but the first, which is the anchor, from the moved camera."""
        try:
            colours = torch.tensor(pictures).permute(0, 3, 1, 2).to(self.place["device"]) / 255
            # Unlike the latent that is denoised, this one is not scaled.
            given = self.vae.encode((2 * colours - 1).to(**self.place)).latent_dist.mode()
            latents = self._denoise(given, self._token(colours, azimuth, elevation))
            made = self.vae.decode((latents[1:] / self.vae.config.scaling_factor).to(**self.place)).sample.float()
        except torch.OutOfMemoryError as error:
            raise InputError(f"views.batch: {self.settings.batch} is too many for the GPU's memory") from error
        return (127.5 * (made.clamp(-1, 1) + 1)).round().byte().permute(0, 2, 3, 1).cpu().numpy()

    def _token(self, colours: Tensor, azimuth: float, elevation: float) -> Float[Tensor, "frame 1 feature"]:
        """proj([CLIP(picture), change of polar angle, sin azimuth, cos azimuth, change of radius])."""
        small = functional.interpolate(colours, self.clip.config.image_size, mode="bicubic", align_corners=True)
        mean, deviation = (small.new_tensor(values)[:, None, None] for values in (CLIP_MEAN, CLIP_DEVIATION))
        embedding = self.clip(((small - mean) / deviation).to(**self.place)).image_embeds
        turn = math.radians(azimuth)
        camera = embedding.new_tensor([-math.radians(elevation), math.sin(turn), math.cos(turn), 0])
        joined = torch.cat([embedding, camera.expand(len(embedding), 4)], 1)
        return functional.linear(joined, self.projection["proj.weight"], self.projection["proj.bias"])[:, None]

    def _denoise(self, given: Float[Tensor, "frame 4 height width"], token: Tensor) -> Tensor:
        """noise = free + guidance * (led - free), where the free branch has zeros for both conditions."""
        start = torch.randn(given.shape[1:], generator=torch.Generator().manual_seed(self.settings.seed))
        latents = start.to(given.device).expand(given.shape) * self.scheduler.init_noise_sigma
        given, token = (torch.cat([torch.zeros_like(condition), condition]) for condition in (given, token))
        self.scheduler.set_timesteps(self.settings.steps)
        for time in self.scheduler.timesteps:
            both = torch.cat([latents.repeat(2, 1, 1, 1).to(given.dtype), given], 1)
            free, led = self.unet(both, time.to(given.device), encoder_hidden_states=token).sample.float().chunk(2)
            latents = self.scheduler.step(free + self.settings.guidance * (led - free), time, latents).prev_sample
        return latents

    def _network(self, library: Any, architecture: str, folder: Path) -> Any:
        options = {"use_safetensors": True, "output_loading_info": True}
        options["dtype" if library is transformers else "torch_dtype"] = self.place["dtype"]
        network, report = _loaded(library, architecture, folder, **options)
        if report["missing_keys"]:
            raise InputError(f"{folder}: these are not the weights of a {architecture}")
        return network.to(self.place["device"]).eval()


def _loaded(library: Any, architecture: str, folder: Path, **options: Any) -> Any:
    logging = library.utils.logging
    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        return getattr(library, architecture).from_pretrained(folder, local_files_only=True, **options)
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(f"{folder}: cannot be loaded as a {architecture} ({str(error).splitlines()[0]})") from error
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()
