import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from pydantic import ValidationError

from rotorig.schemas.errors import InputError
from rotorig.schemas.settings.segment import SegmentSettings
from rotorig.stages.segment import segment


def overlap(found, true):
    return (found & true).sum(axis=(1, 2)) / (found | true).sum(axis=(1, 2))


def test_the_moving_creature_is_taken_and_not_the_still_one(film, capfd):
    footage, true = film([200, 210, 220, 230], statue=70)
    assert overlap(segment(footage, SegmentSettings(size=256)).subject[:], true).min() > 0.85
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("prompt", [{"point": (140, 220)}, {"box": (50, 140, 270, 364)}])
def test_a_prompt_in_the_pixels_of_the_video_overrides_the_choice(film, prompt):
    footage, _ = film([200, 215, 230], statue=70)
    statue = (footage.frames[..., 2] > 170) & (footage.frames[..., 0] < 90)
    masks = segment(replace(footage, scale=0.5), SegmentSettings(size=256, frame=1, **prompt))
    assert overlap(masks.subject[:], statue).min() > 0.85


def test_a_subject_that_jumps_leaves_and_returns_is_kept(film):
    footage, true = film([70, 130, None, 240])
    found = segment(footage, SegmentSettings(size=256, point=(70, 110))).subject[:]
    assert not found[2].any()
    assert overlap(found[[0, 1, 3]], true[[0, 1, 3]]).min() > 0.85


def test_a_still_video_is_refused_without_importing_torch():
    program = """
import sys, numpy as np
from rotorig.schemas.errors import InputError
from rotorig.schemas.footage import Footage
from rotorig.schemas.settings.segment import SegmentSettings
from rotorig.stages.segment import segment
try:
    segment(Footage(np.zeros((4, 48, 64, 3), np.uint8), np.arange(4) / 24), SegmentSettings())
except InputError as error:
    print(error, "torch" in sys.modules)
"""
    said = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout
    assert said.startswith("no moving subject")
    assert said.endswith("False\n")


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"point": (320, 5)}, "segment.point.*320 x 240"),
        ({"box": (0, 250, 50, 300)}, "segment.box.*320 x 240"),
        ({"point": (5, 5), "frame": 3}, "segment.frame"),
    ],
)
def test_a_prompt_outside_the_video_is_refused(film, given, cause):
    with pytest.raises(InputError, match=cause):
        segment(film([160] * 3)[0], SegmentSettings(**given))


def test_a_box_must_have_area():
    with pytest.raises(ValidationError, match="left < right"):
        SegmentSettings(box=(50, 10, 20, 40))


@pytest.mark.parametrize("config", [None, "{", "{}"])
def test_missing_weights_are_named(film, tmp_path, config):
    if config:
        (tmp_path / "config.json").write_text(config)
    with pytest.raises(InputError, match=tmp_path.name):
        segment(film([160] * 3)[0], SegmentSettings(point=(160, 110), model=str(tmp_path)))


def test_the_precision_of_other_stages_is_left_alone():
    import torch

    from rotorig.formats.models import fast_inference

    matrix = torch.as_tensor(np.random.default_rng(0).normal(size=(256, 256)))
    with pytest.raises(InputError), fast_inference():
        raise InputError
    assert (matrix.float() @ matrix.float() - matrix @ matrix).abs().max() < 1e-3
