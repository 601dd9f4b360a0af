"""Our encoder and decoder, on a model of another size, against transformers' own on one of theirs."""

import pytest
import torch

from rotorig.formats.models import load_model
from rotorig.schemas.settings.segment import SegmentSettings
from rotorig.stages.segment.decoder import Decoder
from rotorig.stages.segment.encoder import Encoder
from rotorig.stages.segment.sam import Sam

SETTINGS = SegmentSettings(size=224)


def resize(config, size, window):
    config.image_size = config.prompt_encoder_config.image_size = size
    config.vision_config.backbone_feature_sizes = [[size // stride] * 2 for stride in (4, 8, 16)]
    config.vision_config.backbone_config.window_size_per_stage = [8, 4, 2 * window, window]


@pytest.mark.parametrize(("size", "window"), [(256, 4), (288, 5)])
def test_they_give_what_the_models_own_give_whether_or_not_the_windows_tile_the_picture(size, window):
    model, stock = (
        Sam(SETTINGS).model,
        load_model("Sam2VideoModel", SETTINGS.model, SETTINGS.revision, resize, size, window),
    )
    random = torch.Generator().manual_seed(0)
    pixels = torch.randn(1, 3, size, size, generator=random).to(model.device)
    finest, finer, coarse = stock.vision_encoder(pixels).fpn_hidden_states
    fine = [stock.mask_decoder.conv_s0(finest), stock.mask_decoder.conv_s1(finer)]
    torch.testing.assert_close(Encoder(model, size)(pixels), [*fine, coarse], atol=1e-3, rtol=1e-2)

    points = torch.rand(3, 2, 2, generator=random).to(model.device)
    labels = torch.tensor([[2, 3], [1, 0], [1, -1]], device=model.device)
    prompts = stock.prompt_encoder(points[None] * size - 0.5, labels[None], None, None)
    wanted = stock.mask_decoder(coarse, stock.get_image_wide_positional_embeddings(), *prompts, True, fine)
    found = Decoder(model, size)(coarse, fine, points, labels)
    torch.testing.assert_close(list(found), [each[0] for each in wanted], atol=1e-3, rtol=1e-2)
