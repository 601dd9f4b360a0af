"""Our DINOv2 against transformers' own."""

import json

import cv2
import numpy as np
import pytest
import torch
from transformers import Dinov2Config, Dinov2ForImageClassification, Dinov2Model

from rotorig.kinematics.rotations import unit
from rotorig.schemas.errors import InputError
from rotorig.schemas.settings.correspond import CorrespondSettings
from rotorig.stages.correspond import dino
from rotorig.stages.correspond.vit import Network

SETTINGS = CorrespondSettings()


def assert_same_features(network, stock):
    picture = torch.randn(70, 98, 3, generator=torch.Generator().manual_seed(0))
    with torch.no_grad():
        wanted = stock.eval()(picture.permute(2, 0, 1)[None]).last_hidden_state[0, 1:]
    found = network(picture.to(network.device), torch.arange(35, device=network.device).view(5, 7))
    torch.testing.assert_close(found.cpu(), wanted, atol=2e-3, rtol=1e-2)


def test_with_a_token_for_each_patch_it_gives_the_same_features():
    stock = Dinov2Model.from_pretrained(SETTINGS.model, revision=SETTINGS.revision)
    assert_same_features(Network(SETTINGS.model, SETTINGS.revision), stock)


def test_a_folder_may_hold_a_gated_model_with_a_classifier(tmp_path):
    torch.manual_seed(0)
    shape = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "initializer_range": 0.2}
    stock = Dinov2ForImageClassification(Dinov2Config(use_swiglu_ffn=True, **shape))
    stock.save_pretrained(tmp_path)
    assert_same_features(Network(str(tmp_path), "main"), stock.dinov2)


@pytest.mark.parametrize(
    ("kind", "weights", "cause"),
    [("vit", b"", "of type vit, not dinov2"), ("dinov2", b"cut short", "cannot get"), ("dinov2", None, "cannot get")],
)
def test_a_folder_of_other_or_damaged_weights_is_named(tmp_path, kind, weights, cause):
    (tmp_path / "config.json").write_text(json.dumps({"model_type": kind}))
    if weights is not None:
        (tmp_path / "model.safetensors").write_bytes(weights)
    with pytest.raises(InputError, match=f"{tmp_path.name}: .*{cause}"):
        Network(str(tmp_path), "main")


def test_blank_patches_that_share_a_token_leave_the_subjects_features_as_they_were(shared, monkeypatch):
    folder = shared / "data" / "videos" / "cows"
    picture = cv2.VideoCapture(str(folder / "video.mp4")).read()[1][..., ::-1]
    mask = cv2.imread(str(min((folder / "masks").iterdir()))).any(-1)
    merged = dino.Describer(SETTINGS)(picture, mask)
    monkeypatch.setattr(dino, "BLANK_BLOCK", 1)
    whole = dino.Describer(SETTINGS)(picture, mask)
    assert len(np.unique(merged.features[..., 0])) < 0.65 * merged.cover.size
    ours, theirs = (unit(one - one.mean(0)) for one in (each.features[each.cover > 0.15] for each in (merged, whole)))
    assert (ours * theirs).sum(1).mean() > 0.98
