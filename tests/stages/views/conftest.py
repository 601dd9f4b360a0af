import numpy as np
import pytest
import torch
from safetensors.torch import save_file

from rotorig.schemas.footage import Footage, Masks
from rotorig.schemas.settings.views import ViewsSettings


@pytest.fixture(scope="session")
def tiny_zero123(tmp_path_factory):
    """Zero123's networks and folder layout with few channels and random weights."""
    from diffusers import AutoencoderKL, DDIMScheduler, UNet2DConditionModel
    from transformers import CLIPVisionConfig, CLIPVisionModelWithProjection

    folder = tmp_path_factory.mktemp("zero123")
    with torch.random.fork_rng(), torch.no_grad():
        torch.manual_seed(0)
        UNet2DConditionModel(
            sample_size=32,
            in_channels=8,
            down_block_types=("DownBlock2D", "CrossAttnDownBlock2D"),
            up_block_types=("CrossAttnUpBlock2D", "UpBlock2D"),
            block_out_channels=(8, 8),
            layers_per_block=1,
            cross_attention_dim=12,
            attention_head_dim=1,
            norm_num_groups=2,
        ).save_pretrained(folder / "unet")
        vae = AutoencoderKL(
            down_block_types=("DownEncoderBlock2D",) * 4,
            up_block_types=("UpDecoderBlock2D",) * 4,
            block_out_channels=(4,) * 4,
            norm_num_groups=1,
        )
        # So that it paints dark blots on white, which can be cut out.
        last = vae.decoder.conv_out
        last.weight.zero_()[:, 0] = -1
        last.bias.fill_(4)
        vae.save_pretrained(folder / "vae")
        sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
        clip = CLIPVisionModelWithProjection(CLIPVisionConfig(projection_dim=12, patch_size=32, **sizes))
        clip.save_pretrained(folder / "image_encoder")
        (folder / "clip_camera_projection").mkdir()
        projection = torch.nn.Linear(16, 12).state_dict(prefix="proj.")
        save_file(projection, folder / "clip_camera_projection/diffusion_pytorch_model.safetensors")
    betas = {"beta_start": 0.00085, "beta_end": 0.012, "beta_schedule": "scaled_linear"}
    DDIMScheduler(clip_sample=False, set_alpha_to_one=False, steps_offset=1, **betas).save_pretrained(
        folder / "scheduler"
    )
    return folder


@pytest.fixture
def diffusion(tiny_zero123):
    def settings(**changes):
        return ViewsSettings(**{"diffusion": True, "model": str(tiny_zero123), "steps": 2, "azimuths": [60]} | changes)

    return settings


@pytest.fixture
def crossing():
    """A red block, 40 x 24 and 32 x 24 by turns, that crosses a grey picture in half a second."""
    masks = np.zeros((12, 90, 320), bool)
    for frame, mask in enumerate(masks):
        middle, half = 40 + 20 * frame, 20 - 4 * (frame // 4 % 2)
        mask[30:54, middle - half : middle + half] = True
    pictures = np.where(masks[..., None], np.uint8([200, 30, 30]), np.uint8(90))
    return Footage(pictures, np.arange(12) / 24), Masks(masks)
