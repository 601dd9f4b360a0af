from dataclasses import replace

import cv2
import numpy as np
import pytest

from rotorig.schemas.footage import Footage
from rotorig.stages.segment.plain import plain_masks

PATH = [110, 130, 150, 170]


def on(ground, masks, blur=0):
    """A brown creature with a pale head and a white eye."""
    frames = np.where(masks[..., None], (110, 70, 40), ground).astype(np.uint8)
    for frame, x in zip(frames, PATH, strict=True):
        cv2.circle(frame, (x + 46, 88), 15, (236, 234, 230), -1)
        cv2.circle(frame, (x + 48, 86), 4, (252, 252, 252), -1)
    if blur:
        frames = np.array([cv2.GaussianBlur(frame, (0, 0), blur) for frame in frames])
    return Footage(frames, np.arange(len(frames)) / 12)


@pytest.mark.parametrize("blur", [0, 1.5])
def test_a_subject_on_white_keeps_its_pale_parts_and_its_gaps(film, blur):
    true = film(PATH)[1]
    true[:, 150:153, 80:200] = True
    found = plain_masks(on((254, 254, 254), true, blur)).subject[:]
    assert (found & true).sum() / (found | true).sum() > 0.88
    assert found[1, 80:96, 170:182].all()
    assert not found[1, 138:146, 126:134].any()


def test_a_shadow_a_floor_shading_or_a_second_thing_leave_it_to_sam(film):
    true = film(PATH)[1]
    shadow, floor, shaded, poster = (np.full((240, 320, 3), 250, np.uint8) for _ in range(4))
    shadow = cv2.GaussianBlur(cv2.ellipse(shadow, (140, 180), (70, 12), 0, 0, 360, (190,) * 3, -1), (0, 0), 8)
    floor[170:173] = 120
    shaded -= np.linspace(0, 30, 320).astype(np.uint8)[:, None]
    poster[20:60, 250:290] = 60
    assert [plain_masks(on(wall, true)) for wall in (shadow, floor, shaded, poster, (225, 225, 225))] == [None] * 5


def test_clear_bars_and_corners_are_no_mask(film):
    footage, true = film(PATH)
    bars, corners = np.ones_like(true), np.ones_like(true)
    bars[:, :70] = bars[:, -70:] = corners[:, :9, :9] = False
    assert [plain_masks(replace(footage, opaque=opaque)) for opaque in (bars, corners)] == [None] * 2
