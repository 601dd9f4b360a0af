import cv2
import numpy as np
import pytest

from rotorig.splatting.crops import resample

PICTURE = np.random.default_rng(0).integers(0, 256, (30, 40, 3), np.uint8)


def centres(width, height):
    return np.dstack(np.meshgrid(np.arange(width), np.arange(height))).astype(np.float32) + 0.5


def test_a_crop_on_whole_pixels_is_a_slice_or_its_mirror_image():
    part = PICTURE[3:11, 5:17]
    np.testing.assert_array_equal(resample(PICTURE, np.array([5, 3]), np.eye(2), (12, 8)), part)
    np.testing.assert_array_equal(resample(PICTURE, np.array([17, 3]), np.diag([-1, 1]), (12, 8)), part[:, ::-1])


@pytest.mark.parametrize("step", [0.3, 1, 3])
@pytest.mark.parametrize("angle", [0, 0.7, 3])
def test_each_pixel_shows_the_place_that_it_should(step, angle):
    corner, axes = (
        np.array([60.3, 70.8]),
        step * np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]),
    )
    crop = resample(centres(140, 130), corner, axes, (12, 8))
    np.testing.assert_allclose(crop, corner + centres(12, 8) @ axes.T, atol=0.04)


def test_fine_stripes_shrink_to_grey():
    stripes = np.tile(np.uint8([0, 200]), (60, 30))
    np.testing.assert_allclose(resample(stripes, np.array([6, 6]), 3 * np.eye(2), (15, 15)), 100, atol=3)


@pytest.mark.parametrize("ground", [None, (0, 0, 0), (1, 2, 3)])
def test_past_the_edge_is_the_ground_or_else_the_last_pixel(ground):
    crop = resample(PICTURE, np.array([-4, 0]), np.eye(2), (10, 30), ground)
    assert (crop[:, :4] == (ground or PICTURE[:, :1])).all()
    np.testing.assert_array_equal(crop[:, 4:], PICTURE[:, :6])


@pytest.mark.parametrize("ground", [None, (7.0,)])
def test_a_shrunken_crop_is_that_of_the_whole_blurred_picture_wherever_it_lies(ground):
    rng = np.random.default_rng(0)
    picture = rng.random((90, 120), np.float32)
    for _ in range(40):
        corner, step = rng.integers(-60, 150, 2), int(rng.choice([3, 5]))
        blurred = cv2.GaussianBlur(picture, (0, 0), 0.4 * step)
        whole = resample(blurred, corner, np.eye(2), (8 * step, 6 * step), ground)[step // 2 :: step, step // 2 :: step]
        crop = resample(picture, corner, step * np.eye(2), (8, 6), ground)
        edge = np.minimum(*(np.abs(centres(8, 6) * step + corner - side).min(-1) for side in (0, (120, 90))))
        np.testing.assert_allclose(crop[edge > step], whole[edge > step], atol=0.08)
