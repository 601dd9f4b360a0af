from dataclasses import replace

import cv2
import numpy as np
import pytest

from rotorig.schemas.settings.segment import SegmentSettings
from rotorig.stages.segment import segment
from rotorig.stages.segment.crop import box_of
from rotorig.stages.segment.lookalikes import came_in_opposite, intruder_in, parted
from rotorig.stages.segment.motion import find_motion
from rotorig.stages.segment.pieces import shared


@pytest.fixture
def herd(film):
    """Films creatures of one coat, the first in front. A second is a little higher and darker, and faces it."""

    def herd(*paths):
        footage, shown = film([None] * len(paths[0]))[0], []
        noise = cv2.resize(np.random.default_rng(0).normal(size=(30, 40)), (320, 240), interpolation=cv2.INTER_CUBIC)
        coat = np.clip((190, 90, 50) + 10 * noise[..., None], 0, 255).astype(np.uint8)
        for place, path in reversed(list(enumerate(paths))):
            masks = film([x and 320 - x for x in path] if place else path, stride=0.3)[1]
            masks = np.roll(masks[..., ::-1], -24, axis=1) if place else masks
            for picture, mask, x in zip(footage.frames, masks, path, strict=True):
                picture[mask] = np.roll(coat, x or 0, axis=1)[mask] * (1 - 0.15 * place)
            shown = [masks, *(each & ~masks for each in shown)]
        return footage, *shown

    return herd


def test_a_lookalike_that_passes_behind_stays_out(herd):
    footage, subject, other = herd(range(110, 140, 6), range(245, 170, -15))
    found = segment(footage, SegmentSettings(size=256, box=box_of(subject[0]).tolist())).subject[:]
    assert shared(other, found) < 0.1
    assert shared(subject, found) > 0.85


def test_another_body_in_the_mask_is_an_intruder_but_a_part_that_was_missed_is_not(herd):
    footage, subject, other = herd([120, 126], [225, 210])
    now, earlier = footage.frames[1], footage.frames[0]
    intruder = intruder_in(now, subject[1] | other[1], earlier, subject[0])
    column, row = intruder.points.astype(int).T
    assert other[1][row, column].tolist() == [label == 0 for label in intruder.labels]
    assert intruder_in(now, subject[1], earlier, subject[0] & (np.arange(320) < 140)) is None


def test_two_that_part_are_a_pair_but_not_the_halves_of_one_behind_a_tree(herd):
    footage, subject, other = herd(range(130, 80, -10), range(180, 255, 15))
    pair = parted(footage, subject | other, find_motion(footage))
    assert sorted(round(shared(each.mask, subject[each.frame])) for each in pair) == [0, 1]

    footage, subject = herd(range(140, 165, 5))
    footage.frames[:, :, 145:165], subject[:, :, 145:165] = (70, 60, 40), False
    assert parted(footage, subject, find_motion(footage)) == []


def test_a_lookalike_that_enters_after_the_subject_has_left_is_not_taken(herd):
    footage, subject, _ = herd([250, 320, None, None], [None, None, None, 50])
    footage = replace(footage, seconds=np.arange(4) / 3)
    masks = segment(footage, SegmentSettings(size=256, box=box_of(subject[0]).tolist()))
    assert masks.notes == ("The subject is not seen in frames 2 to 3.",)


@pytest.mark.parametrize(
    ("columns", "entry", "is_other"),
    [((90, 100), (0, 30), True), ((90, 100), (75, 100), False), ((40, 50), (0, 30), False)],
)
def test_a_subject_may_come_back_where_it_left_or_from_hiding(columns, entry, is_other):
    leaving = np.zeros((100, 100), bool)
    leaving[60:, slice(*columns)] = True
    assert came_in_opposite(np.array([entry[0], 60, entry[1], 100]), leaving) == is_other
