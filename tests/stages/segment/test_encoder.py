import pytest
import torch

from rotorig.schemas.settings.segment import SegmentSettings
from rotorig.stages.segment.encoder import Encoder
from rotorig.stages.segment.sam import Sam


@pytest.mark.parametrize("size", [256, 288])
def test_it_gives_what_the_models_own_gives_whether_or_not_its_windows_tile_the_picture(size):
    model = Sam(SegmentSettings(size=size)).model
    pixels = torch.randn(1, 3, size, size, generator=torch.Generator().manual_seed(0)).to(model.device)
    fine, middle, coarse = model.vision_encoder(pixels).fpn_hidden_states
    wanted = [model.mask_decoder.conv_s0(fine), model.mask_decoder.conv_s1(middle), coarse]
    torch.testing.assert_close(Encoder(model, size)(pixels), wanted, atol=1e-3, rtol=1e-2)
