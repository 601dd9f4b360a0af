from copy import deepcopy
from dataclasses import replace

import numpy as np
import pytest

from rotorig.schemas.camera import Camera
from rotorig.schemas.correspondence import Tracks
from rotorig.schemas.footage import Footage
from rotorig.stages.fit.observations.occlusion import find_occlusion
from rotorig.stages.fit.observations.outlines import allow_behind, trace, xy

FRAMES, STEP = 60, 4
ROCK, POST = np.s_[:, 112:170, 150:230], np.s_[:, :, 180:190]


def passing(in_front=None, colour=(130, 125, 120), lifted=0):
    """A box on two swinging legs goes to the right, with its shadow, before a still camera."""
    pictures = np.random.default_rng(0).normal((70, 130, 60), 4, (FRAMES, 200, 400, 3)).astype(np.uint8)
    masks = np.zeros(pictures.shape[:3], bool)
    for frame, mask in enumerate(masks):
        left, swing = 20 + STEP * frame, int(10 * np.sin(frame / 2))
        pictures[frame, 135:160, left : left + 100] //= 2
        mask[60:105, left : left + 100] = True
        for leg in (left + 12 + swing, left + 72 - swing):
            mask[105 : 150 - lifted * (frame // 8 % 2), leg : leg + 16] = True
    pictures[masks] = 150, 80, 40
    if in_front:
        pictures[in_front], masks[in_front] = colour, False
    still = Tracks.empty(FRAMES, 1)
    moving = replace(still, flow=still.flow + np.float32([STEP, 0]), trust=still.trust + 1)
    camera = Camera(500, np.array([200, 100]), np.tile(np.eye(3), (FRAMES, 1, 1)), "still", still, 0, 1)
    traced = trace(masks)
    return traced, find_occlusion(Footage(pictures, np.arange(FRAMES) / 24), masks, traced.crops, moving, camera, False)


def in_crop(traced, frame, *pixel):
    return (np.array([pixel]) - traced.crops.corner[frame]) * traced.crops.zoom[frame]


@pytest.mark.parametrize("lifted", [0, 35])
def test_neither_a_shadow_nor_legs_that_are_drawn_up_are_taken_for_something_in_front(lifted):
    assert not passing(lifted=lifted)[1].hidden.any()


def test_legs_may_lie_behind_a_rock_and_its_edge_is_no_outline():
    traced, occlusion = passing(ROCK)
    behind, beside = in_crop(traced, 30, 190, 135), in_crop(traced, 30, 190, 45)
    assert occlusion.hides(30, np.vstack([behind, beside])).tolist() == [True, False]
    freed, (column, row) = deepcopy(traced), behind[0].astype(int)
    allow_behind(freed, occlusion.hidden)
    assert traced.outside[30, row, column] > 0 == freed.outside[30, row, column]
    x, y = (xy(freed.pieces[30]) / traced.crops.zoom[30] + traced.crops.corner[30]).T
    assert not freed.pieces["length"][30][(y > 111) & (x > 152) & (x < 228)].any()
    assert freed.pieces["length"][30][y < 62].all()


def test_a_post_of_the_grounds_own_colour_is_found_by_the_gap_that_it_leaves():
    traced, occlusion = passing(POST, (70, 130, 60))
    assert occlusion.hides(30, in_crop(traced, 30, 185, 80)).all()
    assert not occlusion.hidden[0].any()
