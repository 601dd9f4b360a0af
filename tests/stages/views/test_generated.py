import sys
from dataclasses import replace
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from rotorig.schemas.errors import InputError
from rotorig.schemas.footage import Masks
from rotorig.schemas.settings.views import ViewsSettings
from rotorig.stages.views import require_model, views
from rotorig.stages.views.cutout import cut_out
from rotorig.stages.views.generated import keyframes


@pytest.fixture
def plugged(monkeypatch):
    """Settings that name a user's own generator, which passes the keyframes through `change`."""

    def settings(change, side=128):
        class Own:
            def __init__(self, settings):
                self.side, self.fov = side, 30

            def __call__(self, keyframes, azimuth, elevation):
                return change(keyframes[:])

        monkeypatch.setitem(sys.modules, "own_generator", SimpleNamespace(Own=Own))
        return ViewsSettings(diffusion=True, backend="own_generator:Own", azimuths=(90,))

    return settings


@pytest.mark.parametrize("side", [32, 128])
def test_a_travelling_subject_fills_one_steady_window_whose_place_is_told(crossing, plugged, side):
    (view,) = views(*crossing, (), plugged(lambda pictures: pictures, side)).views
    assert (view.frames.tolist(), view.fov) == ([0, 4, 8], 30)
    assert np.ptp(view.spans) < 0.01
    assert view.masks[0].any(0).mean() == pytest.approx(0.78, abs=0.06)
    for shot, frame in enumerate(view.frames):
        shown, filmed = (np.argwhere(mask)[:, ::-1] + 0.5 for mask in (view.masks[shot], crossing[1].subject[frame]))
        in_footage = view.pivots[shot] + (shown / side - 0.5) * view.spans[shot]
        np.testing.assert_allclose(in_footage.mean(0), filmed.mean(0), atol=0.2)
        np.testing.assert_allclose(in_footage.std(0), filmed.std(0), rtol=0.13)


def test_a_subject_at_the_edge_is_not_smeared(crossing, plugged):
    footage, masks = replace(crossing[0], frames=crossing[0].frames[:, :50]), Masks(crossing[1].subject[:, :50])
    (view,) = views(footage, masks, (), plugged(lambda pictures: pictures)).views
    assert view.masks[0].any(1).mean() * view.spans[0] == pytest.approx(20, abs=1.5)


def test_pictures_without_a_subject_are_left_out_and_told(crossing, plugged):
    made = views(*crossing, (), plugged(lambda pictures: [pictures[0], pictures[1] | 255, pictures[2]]))
    (view,) = made.views
    assert view.frames.tolist() == [0, 8]
    assert len(view.pictures) == len(view.masks) == len(view.pivots) == len(view.spans) == 2
    assert "1 of 3" in made.notes[0]
    assert views(*crossing, (), plugged(lambda pictures: pictures | 255)).views == ()
    assert "no frame" in views(crossing[0], Masks(crossing[1].subject & False), (), plugged(list)).notes[0]


@pytest.mark.parametrize("change", [lambda made: made[:2], lambda made: made / 255, lambda made: made[:, :64]])
def test_a_generator_that_breaks_the_interface_is_named(crossing, plugged, change):
    with pytest.raises(InputError, match="own_generator:Own' must give"):
        views(*crossing, (), plugged(change))


@pytest.mark.parametrize("backend", ["absent_module:Model", "math:Model", "math:pi", "builtins:repr", "not a path"])
def test_a_wrong_backend_fails_at_once(backend):
    with pytest.raises(InputError, match=f"^views.backend: .*{backend}"):
        require_model(ViewsSettings(diffusion=True, backend=backend))


def test_keyframes_keep_to_the_rate_and_step_over_empty_masks():
    seconds = np.round(np.arange(20) / 30, 3)
    assert keyframes(seconds, np.arange(20) != 10, 6).tolist() == [0, 5, 11, 15]
    assert len(keyframes(seconds, seconds >= 0, 60)) == 20


def test_the_cut_keeps_pale_parts_and_drops_gaps_and_specks():
    picture, wanted = np.full((128, 128, 3), (246, 248, 250), np.uint8), np.zeros((128, 128), bool)
    picture[20:110, 20:110], wanted[20:110, 20:110] = 70, True
    picture[30:50, 30:50] = 238
    picture[70:100, 50:80], wanted[70:100, 50:80] = picture[0, 0], False
    picture[5:8, 5:8] = 0
    rng = np.random.default_rng(0)
    assert (cut_out(cv2.add(picture, rng.integers(0, 4, picture.shape, np.uint8))) == wanted).all()
    assert (cut_out(np.dstack([picture, ~wanted * np.uint8(255)])) == ~wanted).all()
    assert not cut_out(rng.integers(0, 256, picture.shape, np.uint8)).any()
