"""Our SAM against transformers' own."""

import pytest
import torch
from transformers import Sam2VideoConfig, Sam2VideoModel

from rotorig.formats.models import load_model
from rotorig.schemas.settings.segment import SegmentSettings
from rotorig.stages.segment.decoder import Decoder
from rotorig.stages.segment.encoder import Encoder
from rotorig.stages.segment.memory import Memory, Recall

NAME, REVISION = SegmentSettings().model, SegmentSettings().revision


def both(size, window):
    weights, ours = load_model("sam2_video", NAME, REVISION)
    config = Sam2VideoConfig.from_dict(ours)
    config.image_size = config.prompt_encoder_config.image_size = size
    config.vision_config.backbone_feature_sizes = [[size // stride] * 2 for stride in (4, 8, 16)]
    config.vision_config.backbone_config.window_size_per_stage = [8, 4, 2 * window, window]
    config.memory_attention_rope_feat_sizes = [size // 16] * 2
    stock = Sam2VideoModel.from_pretrained(NAME, revision=REVISION, config=config).eval().requires_grad_(False)
    torch.manual_seed(0)
    return weights, ours, stock.to(weights.no_memory_embedding.device)


def grid(features):
    return features[0].permute(1, 2, 0).contiguous()


def assert_close(found, wanted):
    torch.testing.assert_close(found, wanted, atol=1e-3, rtol=1e-2)


@pytest.mark.parametrize(("size", "window"), [(256, 4), (288, 5)])
def test_pictures_and_prompts_give_the_same_masks_whether_or_not_the_windows_tile_the_picture(size, window):
    weights, config, stock = both(size, window)
    pixels = torch.randn(1, 3, size, size, device=stock.device)
    finest, finer, coarse = stock.vision_encoder(pixels).fpn_hidden_states
    fine = [stock.mask_decoder.conv_s0(finest), stock.mask_decoder.conv_s1(finer)]
    assert_close(Encoder(weights, config, size)(grid(pixels)), [*map(grid, fine), grid(coarse)])

    points = torch.rand(3, 2, 2, device=stock.device)
    labels = torch.tensor([[2, 3], [1, 0], [1, -1]], device=stock.device)
    prompts = stock.prompt_encoder(points[None] * size - 0.5, labels[None], None, None)
    wanted = stock.mask_decoder(coarse, stock.get_image_wide_positional_embeddings(), *prompts, True, fine)
    found = Decoder(weights, size)(grid(coarse), [*map(grid, fine)], points, labels)
    assert_close(list(found), [each[0] for each in wanted])


def test_a_mask_is_remembered_and_recalled_the_same():
    weights, _, stock = both(256, 4)
    recall, device = Recall(weights, 256), stock.device
    coarse, token = torch.randn(1, 256, 16, 16, device=device), torch.randn(256, device=device)
    mask = torch.rand(256, 256, device=device) > 0.5
    features, places = stock.memory_encoder(coarse, 20.0 * mask[None, None] - 10)
    first = recall.keep(grid(coarse), mask, token)
    assert_close(first.features, grid(features).flatten(0, 1))
    assert_close(first.pointer.flatten(), stock.object_pointer_proj(token))

    recent = [Memory(torch.randn_like(first.features), torch.randn_like(first.pointer)) for _ in range(2)]
    angles = torch.arange(1, 4, device=device)[:, None] / 15 / 1e4 ** (torch.arange(128, device=device) // 2 / 64)
    ages = stock.temporal_positional_encoding_projection_layer(torch.cat([angles.sin(), angles.cos()], dim=1))
    places = [grid(places).flatten(0, 1) + stock.memory_temporal_positional_encoding[age, 0] for age in (-1, 0)]
    wanted = stock.memory_attention(
        grid(coarse).view(-1, 1, 256),
        torch.cat([first.features, recent[0].features, *(memory.pointer for memory in (*recent, first))])[:, None],
        grid(stock.vision_encoder.neck.position_encoding(coarse.shape, device, coarse.dtype)).view(-1, 1, 256),
        torch.cat([*places, ages.repeat_interleave(4, dim=0)])[:, None],
        12,
    )
    assert_close(recall(grid(coarse), first, recent, 1).flatten(), wanted.flatten())
