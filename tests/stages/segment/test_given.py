import cv2
import numpy as np
import pytest

from rotorig.schemas.errors import InputError
from rotorig.schemas.footage import Footage
from rotorig.stages.segment import masks_from_folder

FOOTAGE = Footage(np.zeros((3, 24, 32, 3), np.uint8), np.arange(3) / 24)


def save(folder, masks):
    for index, mask in enumerate(masks):
        cv2.imwrite(str(folder / f"{index + 9}.png"), mask.astype(np.uint8))
    return folder


@pytest.mark.parametrize("scale", [0.5, 1, 3])
def test_masks_come_in_order_at_the_size_of_the_footage(tmp_path, scale):
    true = np.zeros((3, 24, 32), np.uint8)
    true[0, :, 4:8] = true[1, 10:16] = 1
    resized = [cv2.resize(mask, None, fx=scale, fy=scale, interpolation=cv2.INTER_NEAREST) for mask in true]
    np.testing.assert_array_equal(masks_from_folder(FOOTAGE, save(tmp_path, resized)).subject, true)


@pytest.mark.parametrize(
    ("masks", "cause"),
    [
        (np.ones((2, 24, 32)), "2 mask pictures, but the video has 3 frames"),
        (np.ones((3, 32, 24)), "another shape"),
        (np.zeros((3, 24, 32)), "empty"),
        (np.ones((3, 24, 32)), "whole frame"),
    ],
)
def test_unusable_masks_are_refused(tmp_path, masks, cause):
    with pytest.raises(InputError, match=cause):
        masks_from_folder(FOOTAGE, save(tmp_path, masks))


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(InputError, match="nowhere"):
        masks_from_folder(FOOTAGE, tmp_path / "nowhere")
