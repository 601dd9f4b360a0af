import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from rotorig.splatting.triangles import draw, project, rasterise

K = np.array([[20.0, 0, 12], [0, 20, 8], [0, 0, 1]])
SQUARE = np.array([[0, 1, 2], [2, 1, 3]])


@given(st.integers(0, 1000))
def test_it_agrees_with_casting_rays(seed):
    vertices = np.random.default_rng(seed).uniform([-2, -2, 1], [2, 2, 5], (18, 3))
    faces = np.arange(18).reshape(6, 3)
    face_index, depth = rasterise(project(vertices, K), vertices[:, 2], faces, 24, 16)
    rows, columns = np.mgrid[:16, :24] + 0.5
    rays = np.stack([columns, rows, np.ones_like(rows)], axis=-1) @ np.linalg.inv(K).T
    mix = np.einsum("fab,hwb->hwfa", np.linalg.inv(vertices[faces].mT), rays)
    hits = np.where((mix >= 0).all(axis=-1), 1 / mix.sum(axis=-1), np.inf)
    assert_allclose(depth, hits.min(axis=-1))
    assert (face_index == np.where(np.isfinite(depth), hits.argmin(axis=-1), -1)).all()


def test_no_pixel_falls_between_two_faces():
    pixels = np.array([[0, 0], [9, 0], [0, 9], [9, 9]]) * 1.1 - 0.45
    assert (rasterise(pixels, np.ones(4), SQUARE, 9, 9)[0] >= 0).all()


def test_faces_that_cannot_be_drawn_are_left_out():
    pixels = np.array([[0, 0], [9, 0], [0, 9], [np.nan, 0], [np.inf, 3], [9, 9], [1e30, 1e30], [2e30, 1e30], [1e30, 0]])
    depths = np.array([1, 1, 1, 1, 1, -1, 1, 1, 1.0])
    faces = np.array([[0, 1, 3], [0, 1, 4], [0, 1, 5], [0, 1, 1], [6, 7, 8]])
    assert (rasterise(pixels, depths, faces, 9, 9)[0] == -1).all()


def test_drawing_blends_edges_over_an_untouched_background():
    vertices = np.array([[x, y, 20.0] for y in (-4, 4) for x in (-6, 6.25)])
    background = np.full((16, 24, 3), (0, 0, 200), np.uint8)
    rgb, mask = draw(vertices, SQUARE, np.array([[1.0, 0, 0]] * 2), K, 24, 16, background, supersample=4)
    assert mask[4:12, 6:18].all() and mask.sum() == 8 * 12
    assert rgb[8, 12, 0] > 150 and rgb[8, 12, 2] < 20
    assert_allclose(rgb[8, 18], 0.25 * rgb[8, 17] + 0.75 * background[0, 0], atol=1)
    assert (rgb[:4] == (0, 0, 200)).all() and (background == (0, 0, 200)).all()
