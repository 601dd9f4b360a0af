import re
from dataclasses import replace

import numpy as np
import pytest

from rotorig.formats.models import fast_inference
from rotorig.schemas.settings.decode import DecodeSettings
from rotorig.schemas.settings.segment import SegmentSettings
from rotorig.stages.decode import decode
from rotorig.stages.segment import segment
from rotorig.stages.segment.between import carried
from rotorig.stages.segment.completion import completed
from rotorig.stages.segment.crop import Crop, box_of
from rotorig.stages.segment.sam import Sam


def overlap(found, true):
    return (found & true).sum() / (found | true).sum()


@pytest.mark.parametrize(("stride", "trusted"), [(0.15, True), (1.4, False)])
def test_flow_carries_slow_legs_and_owns_up_to_quick_ones(film, stride, trusted):
    footage, true = film([140, 143, 146], pan=2, stride=stride)
    mask, dispute = carried(footage.frames[1], (footage.frames[0], true[0]), (footage.frames[2], true[2]), 0.5, 448)
    assert (dispute <= SegmentSettings().tolerance) == trusted
    assert not trusted or overlap(mask[135:], true[1, 135:]) > 0.85


def test_sam_sees_only_key_frames_of_slow_motion(film, monkeypatch):
    looks, look = [], Sam.look
    monkeypatch.setattr(Sam, "look", lambda *given: looks.append(1) or look(*given))
    footage, true = film(range(140, 158, 2), stride=0.08)
    found = segment(footage, SegmentSettings(size=256, gap=0.35, box=box_of(true[0]).tolist())).subject
    assert min(map(overlap, found, true)) > 0.85
    assert len(looks) == 3


def test_a_twin_is_not_taken_while_the_subject_is_away(film):
    footage, true = film([230, 240, None, None, None, 235, 225])
    twin = film([70, 72, 74, 76, 78, 80, 82])[1]
    footage.frames[twin] = (190, 90, 50)
    footage = replace(footage, seconds=np.arange(7) / 3, first_frame=10)
    masks = segment(footage, SegmentSettings(size=256, box=box_of(true[0]).tolist()))
    assert not (masks.subject[:] & twin).any()
    assert min(overlap(masks.subject[frame], true[frame]) for frame in (0, 1, 5, 6)) > 0.8
    assert masks.notes == ("The subject is not seen in frames 12 to 14.",)


def test_the_note_on_several_subjects_gives_the_options_for_the_other(film):
    footage, first = film([220, 228, 236])
    second = film([80, 72, 64])[1]
    footage.frames[second] = (60, 70, 200)
    footage = replace(footage, scale=0.5, first_frame=30)
    masks = segment(footage, SegmentSettings(size=256))
    box, frame = re.search(r"--box (\S+) --set segment.frame=(\d+)$", masks.notes[1]).groups()
    taken, other = sorted([first, second], key=lambda true: -overlap(masks.subject[:], true))
    assert overlap(masks.subject[:], taken) > 0.85
    np.testing.assert_allclose(np.array(box.split(","), int), 2 * box_of(other[int(frame) - 30]), atol=8)


def test_a_moving_part_that_the_memory_left_out_is_won_back(film):
    footage, true = film([140, 150, 160], stride=1.2)
    sam, box = Sam(SegmentSettings(size=256)), box_of(true[1])
    with fast_inference():
        view = sam.look(footage.frames[1], Crop.about(box, true.shape[1:]))
        whole = max(sam.prompt(view, box.reshape(1, 2, 2), [2, 3]), key=lambda guess: guess.quality)
        head = view.crop.cut(np.tile(np.arange(320, dtype=np.float32), (240, 1)), 64) > 190
        fuller = completed(sam, footage, 1, view, replace(whole, logits=np.where(head, -9, whole.logits)))
        assert completed(sam, footage, 1, view, whole) is None
    assert view.crop.paste(fuller.logits, true.shape[1:])[80:96, 196:204].all()


def test_a_real_cutout_needs_no_model(shared):
    footage = decode(shared / "data/videos/puppeteer-crocodile/video.mp4", DecodeSettings(end=0.2))
    assert 0.03 < segment(footage, SegmentSettings(model="none")).subject[2].mean() < 0.1


def test_the_masks_do_not_depend_on_a_second_thread_filling_the_gaps(film, monkeypatch):
    footage, _ = film(range(110, 200, 10), stride=1.2)
    found = []
    for threads in "12":
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
        found.append(segment(footage, SegmentSettings(size=224)).subject[:])
    assert found[0].any((1, 2)).all()
    np.testing.assert_array_equal(*found)
