import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from rotorig.stages.segment.colours import outline
from rotorig.stages.segment.crop import Crop, box_of

spans = st.lists(st.integers(0, 300), min_size=2, max_size=2, unique=True).map(sorted)


@given(spans, spans)
def test_a_crop_holds_its_box_and_maps_it_back(rows, columns):
    mask = np.zeros((300, 400), bool)
    mask[slice(*rows), slice(*columns)] = True
    crop = Crop.about(box_of(mask), mask.shape)
    assert mask[crop.window].shape == (crop.height, crop.width)
    assert not crop.cuts_off(mask)
    np.testing.assert_array_equal(crop.paste(crop.cut(mask - np.float32(0.5), 1024), mask.shape), mask)


def test_only_an_edge_inside_the_frame_cuts_off():
    mask = np.zeros((100, 100), bool)
    mask[40:60, :50] = True
    assert Crop(0, 0, 50, 100).cuts_off(mask)
    assert not Crop(0, 0, 70, 100).cuts_off(mask)


def test_colour_opens_the_gap_between_legs_and_specks_go():
    true = np.zeros((128, 128), bool)
    true[16:64, 32:96] = true[64:112, 56:62] = true[64:112, 66:72] = True
    picture = np.where(true[..., None], (200, 60, 40), (60, 140, 60)).astype(np.uint8)
    logits = np.full((32, 32), -6, np.float32)
    logits[4:16, 8:24], logits[16:28, 14:18], logits[30, 2] = 6, 1, 5
    mask = outline(picture, Crop.whole(picture.shape), logits)
    assert not mask[70:108, 63:65].any()
    assert mask[70:108, 59:61].all()
    assert not mask[:, :20].any()
