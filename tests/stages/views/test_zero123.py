import shutil
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file

from rotorig.schemas.errors import InputError
from rotorig.schemas.settings.views import ViewsSettings
from rotorig.schemas.views import Views
from rotorig.stages.views import require_model, sampler, views
from rotorig.stages.views.zero123 import PROJECTION
from rotorig.storage import Provenance, Workspace


@pytest.fixture
def keyframes():
    pictures = np.full((3, 256, 256, 3), 255, np.uint8)
    for frame, picture in enumerate(pictures):
        picture[60 + 30 * frame : 200, 40:210] = np.roll([220, 60, 10], frame)
    return pictures


@pytest.fixture
def offline_hub(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    return tmp_path / "hub"


@pytest.fixture(autouse=True)
def single_precision(monkeypatch):
    monkeypatch.setattr(sampler, "best_place", lambda: {"device": "cpu", "dtype": torch.float32})


def calls_of(module):
    calls = []

    def record(_, args, kwargs, output):
        calls.append(SimpleNamespace(args=args, kwargs=kwargs, output=output))

    module.register_forward_hook(record, with_kwargs=True)
    return calls


def test_the_unet_gets_zero123s_conditioning(diffusion, keyframes, tiny_zero123):
    model = require_model(diffusion(guidance=4))
    networks = model._sampler
    unet, clip, decoder = calls_of(networks.unet), calls_of(networks.clip), calls_of(networks.vae.post_quant_conv)
    assert np.array(list(model(keyframes, 30, 20))).shape == keyframes.shape

    first, second = unet
    (free, led), (no_token, token) = first.args[0].chunk(2), first.kwargs["encoder_hidden_states"].chunk(2)
    with torch.inference_mode():
        pictures = torch.tensor(keyframes[[1, 0, 1, 2]]).permute(0, 3, 1, 2) / 127.5 - 1
        torch.testing.assert_close(led[:, 4:], networks.vae.encode(pictures).latent_dist.mean, atol=1e-4, rtol=0)
    assert not free[:, 4:].any()
    assert not no_token.any()
    assert (first.args[0][:, :4] == led[0, :4]).all(), "all frames start from one noise"
    assert led[0, :4].std() == pytest.approx(1, abs=0.05)

    assert clip[0].args[0].shape == (4, 3, 224, 224)
    assert clip[0].args[0][0, :, 0, 0].tolist() == pytest.approx([1.9303, 2.0749, 2.1459], abs=1e-3), "CLIP's white"
    proj, camera = load_file(tiny_zero123 / PROJECTION), torch.tensor([-0.349066, 0.5, 0.866025, 0])
    joined = torch.cat([clip[0].output.image_embeds, camera.expand(4, 4)], 1)
    torch.testing.assert_close(token[:, 0], joined @ proj["proj.weight"].T + proj["proj.bias"])

    def stepped(call):
        free, led = call.output.sample.chunk(2)
        return networks.scheduler.step(free + 4 * (led - free), call.args[1], call.args[0][:4, :4]).prev_sample

    torch.testing.assert_close(second.args[0][:4, :4], stepped(first))
    torch.testing.assert_close(decoder[0].args[0][0], stepped(second)[1] / 0.18215)


def test_frames_attend_to_the_middle_one_whatever_the_batch(diffusion, keyframes):
    def made(pictures, **settings):
        return np.array(list(require_model(diffusion(**settings))(pictures, 90, 0)), int)

    together, alone = made(keyframes), [made(keyframes[frame : frame + 1])[0] for frame in (0, 1)]
    batching = np.abs(made(keyframes, batch=2) - together).mean()
    assert batching < 0.002
    assert np.abs(together[1] - alone[1]).mean() < 0.002
    assert np.abs(together[0] - alone[0]).mean() > 0.02


def test_half_precision_gives_nearly_the_same_pictures(diffusion, keyframes, monkeypatch):
    (single,) = require_model(diffusion())(keyframes[:1], 90, 0)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    monkeypatch.setattr(sampler, "best_place", lambda: {"device": device, "dtype": torch.float16})
    (half,) = require_model(diffusion())(keyframes[:1], 90, 0)
    assert 0 < np.abs(half.astype(int) - single).mean() < 1


def test_weights_by_pinned_name_become_stored_views(tiny_zero123, offline_hub, crossing, tmp_path):
    settings = ViewsSettings(diffusion=True, steps=2, azimuths=(60, 240))
    cached = offline_hub / "models--ashawkey--zero123-xl-diffusers/snapshots" / settings.revision
    shutil.copytree(tiny_zero123, cached)
    (cached / "zero123.py").write_text("raise SystemExit('the code beside the weights was run')")

    workspace, recipe = Workspace(tmp_path / "workspace"), Provenance("views", 1, {}, {})
    workspace.write(workspace.key(recipe), views(*crossing, (), settings), recipe)
    one, other = workspace.read(workspace.key(recipe), Views).views
    assert (one.azimuth, other.azimuth, round(one.fov, 1), one.frames.tolist()) == (60, 240, 49.1, [0, 4, 8])
    assert one.pictures.shape == (3, 256, 256, 3)
    assert 0 < one.masks[0].mean() < 0.5
    assert (one.pictures[0][~one.masks[0]] == 255).all()
    assert (one.pictures[0] != other.pictures[0]).any()


@pytest.mark.parametrize("model", ["ashawkey/zero123-xl-diffusers", "./no/such/folder"])
def test_absent_weights_fail_only_when_asked_for(offline_hub, model):
    assert require_model(ViewsSettings(model=model)) is None
    with pytest.raises(InputError, match=rf"^{model}: views.diffusion is on, but this is no folder"):
        require_model(ViewsSettings(diffusion=True, model=model))


@pytest.mark.parametrize(
    ("name", "spoil", "cause"),
    [
        ("image_encoder/model.safetensors", lambda file: file.rename(file.with_suffix(".bin")), "as safetensors"),
        (PROJECTION, lambda file: file.write_bytes(file.read_bytes()[:-9]), "incomplete"),
        ("vae/config.json", lambda file: file.write_text("<html>"), "damaged"),
        ("unet/config.json", lambda file: file.write_text('{"in_channels": 4}'), "8 channels"),
    ],
)
def test_a_bad_folder_is_refused_before_loading(tiny_zero123, diffusion, tmp_path, name, spoil, cause):
    spoil(shutil.copytree(tiny_zero123, tmp_path / "copy") / name)
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        require_model(diffusion(model=str(tmp_path / "copy")))


@pytest.mark.parametrize("name", [PROJECTION, "unet/diffusion_pytorch_model.safetensors"])
def test_other_weights_are_never_filled_up_with_random_ones(tiny_zero123, diffusion, crossing, tmp_path, name):
    save_file({"other": torch.ones(1)}, shutil.copytree(tiny_zero123, tmp_path / "copy") / name)
    with pytest.raises(InputError, match=name.split("/")[0]):
        views(*crossing, (), diffusion(model=str(tmp_path / "copy")))
