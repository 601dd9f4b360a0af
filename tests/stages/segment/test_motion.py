import cv2
import numpy as np
import pytest

from rotorig.schemas.footage import Footage
from rotorig.stages.segment.motion import find_motion

CAMERAS = [{}, {"pan": 5}, {"pan": 7, "skyline_pan": 2}]


@pytest.mark.parametrize("camera", CAMERAS)
@pytest.mark.parametrize("speed", [0, 6])
def test_evidence_lies_on_the_subject(film, camera, speed):
    footage, masks = film([140 + speed * index for index in range(5)], **camera)
    motion = max(find_motion(footage), key=lambda motion: motion.evidence.sum())
    near = cv2.dilate(masks[motion.frame].astype(np.uint8), np.ones((15, 15), np.uint8)) > 0
    assert motion.evidence[near].sum() > 0.7 * motion.evidence.sum()


@pytest.mark.parametrize("camera", CAMERAS)
def test_a_camera_move_alone_is_no_motion(film, camera):
    assert find_motion(film([None] * 18, **camera)[0]) == []


def test_a_fade_is_no_motion(film):
    footage, _ = film([160] * 6, stride=0)
    faded = footage.frames * np.linspace(1, 0.5, 6)[:, None, None, None]
    assert find_motion(Footage(faded.astype(np.uint8), footage.seconds)) == []


def test_slow_motion_is_found(film):
    assert find_motion(film([160] * 18, stride=0.03)[0])


@pytest.mark.parametrize("size", [(1, 1), (2, 900), (900, 2), (48, 64)])
def test_blank_frames_of_any_size_are_no_motion(size):
    assert find_motion(Footage(np.zeros((3, *size, 3), np.uint8), np.arange(3) / 24)) == []
