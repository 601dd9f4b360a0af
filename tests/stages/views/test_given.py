from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rotorig.formats.views import ViewEntry
from rotorig.schemas.errors import InputError
from rotorig.schemas.footage import Footage, Masks
from rotorig.schemas.settings.views import ViewsSettings
from rotorig.stages.views import views


def video(count, rate, start=0, end=np.inf):
    """As decode gives it. Each picture holds its number in the whole video."""
    numbers = np.array([number for number in range(count) if start <= number / rate < end])
    pictures = np.broadcast_to(numbers.astype(np.uint8)[:, None, None, None], (len(numbers), 2, 2, 3))
    first = int(numbers[0])
    footage = Footage(pictures, (numbers - first) / rate, first_frame=first, start=first / rate, whole_frames=count)
    return footage, Masks(np.ones(pictures.shape[:3], bool))


def stage(main, other, **keys):
    return views(*main, [ViewEntry(video=Path("views/side.mp4"), azimuth=90, **keys)], *other, ViewsSettings())


def pairs(main, other, **keys):
    """Each main frame's number in the whole video, and its picture's."""
    (view,) = stage(main, other, **keys).views
    return dict(zip((main[0].first_frame + view.frames).tolist(), view.pictures[:][:, 0, 0, 0].tolist(), strict=True))


@pytest.mark.parametrize(
    ("main", "other", "keys", "frames", "shots"),
    [
        ((48, 24), (48, 24), {}, range(48), range(48)),
        ((48, 24), (47, 24), {}, range(47), range(47)),
        ((48, 30), (90, 29.97), {}, range(48), range(48)),
        ((48, 30), (97, 60), {}, range(48), range(0, 96, 2)),
        ((48, 30), (200, 60), {}, range(48), range(0, 96, 2)),
        ((48, 24), (24, 12), {}, range(0, 48, 2), range(24)),
        ((42, 24), (21, 12), {}, range(0, 42, 2), range(21)),
        ((48, 24), (48, 24), {"offset": 0.5}, range(12, 48), range(36)),
        ((48, 24), (48, 24), {"offset": -0.5}, range(36), range(12, 48)),
        ((48, 30), (48, 60), {"sync": "time"}, range(24), range(0, 48, 2)),
        ((90, 30, 1, 2), (180, 60, 1, 2), {}, range(30, 60), range(60, 120, 2)),
        # Generators. The first one's 21 frames last as long as the main video, by chance.
        ((48, 24), (21, 10), {}, range(21), range(21)),
        ((90, 30), (21, 7), {"sync": "frames"}, range(21), range(21)),
        ((90, 30), (21, 12), {}, range(21), range(21)),
        ((48, 24), (48, 10), {}, range(48), range(48)),
        ((48, 24), (49, 16), {}, range(48), range(48)),
        ((63, 24), (21, 10), {"rate": 8}, range(0, 63, 3), range(21)),
        ((48, 24, 0, 1), (48, 10, 0, 1), {}, range(10), range(10)),
        ((48, 24, 0.5), (21, 10, 0.5), {}, range(12, 21), range(12, 21)),
    ],
)
def test_a_view_is_put_in_step(main, other, keys, frames, shots):
    assert pairs(video(*main), video(*other), **keys) == dict(zip(frames, shots, strict=True))


@given(st.floats(8, 60), st.floats(8, 60), st.floats(-0.5, 0.5))
def test_by_time_no_picture_is_half_a_frame_out_and_few_are_lost(rate, other_rate, offset):
    found = pairs(video(int(3 * rate), rate), video(int(3 * other_rate), other_rate), offset=offset)
    late = [shot / other_rate + offset - frame / rate for frame, shot in found.items()]
    assert np.abs(late).max() <= 0.502 / max(rate, other_rate)
    assert len(found) >= 2.5 * min(rate, other_rate) - 3


def test_a_view_that_cannot_be_in_step_is_refused():
    with pytest.raises(InputError, match=r'side.mp4: it has 30 frames in 3.00 s .* 48 in 2.00 s.*"sync"'):
        stage(video(48, 24), video(30, 10))
    with pytest.raises(InputError, match=r"side.mp4: .*does not overlap"):
        stage(video(48, 24), video(48, 24), offset=5)


def test_guesses_and_gaps_are_told():
    assert stage(video(48, 24), video(47, 24)).notes == stage(video(48, 24), video(8, 4)).notes == ()
    guess, gap = stage(video(48, 24), video(21, 10)).notes
    assert "frame for frame" in guess
    assert "only frames 0 to 20" in gap


def test_frames_without_the_subject_are_left_out():
    footage, masks = video(6, 24)
    masks.subject[2:4] = False
    assert pairs(video(6, 24), (footage, masks)) == {0: 0, 1: 1, 4: 4, 5: 5}
    empty = stage(video(6, 24), (footage, Masks(masks.subject & False)))
    assert empty.views == ()
    assert "no subject" in empty.notes[0]


def test_each_entry_gets_its_own_video_and_camera():
    entries = [ViewEntry(video=Path(f"{n}.mp4"), azimuth=n, elevation=-n, fov=10 * n) for n in (4, 5)]
    made = views(*video(6, 24), entries, *video(4, 24), *video(5, 24), ViewsSettings()).views
    found = [(view.name, view.azimuth, view.elevation, view.fov, len(view.masks)) for view in made]
    assert found == [("4.mp4", 4, -4, 40, 4), ("5.mp4", 5, -5, 50, 5)]
