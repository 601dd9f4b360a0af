import numpy as np
import pytest

from rotorig.flows.demo import CHARACTER, creature_rig
from rotorig.formats.hints import read_hints
from rotorig.schemas.errors import InputError
from rotorig.schemas.footage import Footage
from rotorig.schemas.settings.ingest import IngestSettings
from rotorig.stages.hints import corrections
from rotorig.stages.ingest.anatomy import analyse

# Frames 100 to 119 of a video that a player shows at 200 x 120.
FOOTAGE = Footage(np.zeros((20, 60, 100, 3), np.uint8), np.arange(20) / 24, scale=0.5, first_frame=100)
EVERY_KIND = """
[[pin]]
bone = "foot_hind.L"
frame = 104
pixel = [150, 99]

[[swap]]
bones = ["foot_front.L"]
frames = [110, 500]

[lock]
bones = ["neck"]

[[contact]]
bone = "foot_hind.R"
frames = [100, 102]
down = false
"""


@pytest.fixture(scope="module")
def character():
    return analyse(creature_rig(CHARACTER), IngestSettings(points=300))


@pytest.mark.parametrize("saved", [EVERY_KIND, "\ufeff" + EVERY_KIND.replace("\n", "\r\n")], ids=["clean", "Notepad"])
def test_frames_and_pixels_are_those_of_the_whole_video(tmp_path, character, saved):
    (tmp_path / "hints.toml").write_bytes(saved.encode())
    body, told = character.body.with_tips(), corrections(FOOTAGE, character, read_hints(tmp_path / "hints.toml"))
    assert (told.pin_frames.tolist(), body.names[told.pin_bones[0]]) == ([4], "foot_hind.L")
    np.testing.assert_allclose(told.pin_pixels, [[75.25, 49.75]])
    assert np.flatnonzero(told.swapped.any(1)).tolist() == list(range(10, 20))
    assert {name for name, on in zip(body.names, told.swapped[-1], strict=True) if on} == {
        name for name in body.names if "front" in name
    }
    assert (told.locked == body.below[body.names.index("neck")]).all()
    assert np.argwhere(told.contacts == -1).tolist() == [
        [f, body.limb[body.names.index("foot_hind.R")]] for f in range(3)
    ]


def test_a_role_stands_for_its_bone(tmp_path, character):
    (tmp_path / "hints.toml").write_text('[[pin]]\nbone = "left_foot"\nframe = 104\npixel = [1, 1]')
    told = corrections(FOOTAGE, character, read_hints(tmp_path / "hints.toml"))
    assert character.body.names[told.pin_bones[0]] == "foot_hind.L"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[[pins]]\nbone = "neck"', "unknown key 'pins'; the nearest is pin"),
        ('[[lock]]\nbone = ["neck"]', "lock number 1: unknown key 'bone'; the nearest is bones"),
        ("[[swap]]\nframes = [9, 3]", "the first frame comes after the last"),
        ('[[pin]]\nbone = "neck"\nframe = 101', "pixel: field required"),
        ('[[pin]]\nbone = "neck"\nframe = 101\npixel = [nan, 1]', "pixel"),
        ('[[pin]]\nbone = "neck"\nframe = 101\npixel = [1, 1]\nframes = [3, 4]', "frames: they do not include the pin"),
        ('[[depth]]\nbone = "neck"\nnearer = 20', "nearer: input should be less than or equal to 1"),
        ("[[mask]]\nframe = 104\npixel = [201, 1]", "mask: pixel .* is outside the picture"),
        ('[[turn]]\nbone = "neck"', "turn number 1: degrees: field required"),
        ('[[turn]]\nbone = "neck"\ndegrees = inf\nspin = true', "degrees: input should be a finite number"),
        ('[[turn]]\nbone = "neck"\ndegrees = 360', "degrees: a turn is at most 180 .* add spin = true"),
        ('[[turn]]\nbone = "neck"\ndegrees = -720\nspin = true\nframes = [101, 104]', "give it more frames"),
        ('[[turn]]\nbone = "neck"\ndegrees = 9\nframes = [1, 4]', "frames 1 to 4 are not among the frames in use"),
        ("swap = 3", "swap"),
        ("[[swap]", "not valid TOML"),
        ('[[lock]]\nbones = ["Nek"]', "no bone named 'Nek' is fitted; the nearest are 'neck'"),
        ('[[swap]]\nbones = ["neck"]', "no twin"),
        ('[[contact]]\nbone = "neck"', "no part of a leg"),
        ('[[pin]]\nbone = "neck"\nframe = 4\npixel = [1, 1]', "frame 4 is not among the frames in use, 100 to 119"),
        ('[[pin]]\nbone = "neck"\nframe = 104\npixel = [1, 130]', "outside the picture, 200 x 120"),
    ],
)
def test_a_bad_hint_is_refused_with_its_cause(tmp_path, character, text, cause):
    (tmp_path / "hints.toml").write_text(text)
    with pytest.raises(InputError, match=cause):
        corrections(FOOTAGE, character, read_hints(tmp_path / "hints.toml"))
