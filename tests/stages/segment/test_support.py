import numpy as np

from rotorig.stages.segment.motion import Motion
from rotorig.stages.segment.support import motion_support, own_area

PICTURE = np.zeros((180, 320, 3), np.uint8)


def block(left, top, right, bottom):
    mask = np.zeros(PICTURE.shape[:2], bool)
    mask[top:bottom, left:right] = True
    return mask


def supports(moving, *masks):
    motions = [Motion(frame, mask.astype(np.float32), 0) for frame, mask in enumerate(moving)]
    return map(motion_support(PICTURE, motions[0], motions), masks)


def test_a_wall_that_the_subject_passes_has_less_support():
    walker = [block(left, 80, left + 12, 130) for left in (50, 140, 190, 240, 290)]
    subject, wall = supports(walker, walker[0], block(20, 60, 100, 140))
    assert wall < 0.5 * subject


def test_a_still_body_has_the_support_of_its_waving_arm():
    arm = block(170, 40, 180, 70)
    part, whole = supports([arm] * 5, arm, arm | block(140, 40, 170, 160))
    assert whole > 0.99 * part > 0


def test_scenery_in_a_mask_counts_against_it():
    ground = np.random.default_rng(0).integers(0, 255, (60, 120, 3), np.uint8)
    pictures, masks = np.array([ground, ground]), np.zeros((2, 60, 120), bool)
    masks[0, 10:50, 20:40] = masks[1, 10:50, 80:100] = True
    pictures[masks] = 200, 30, 30
    masks[0, 10:30, 40:55] = True
    sightings = list(zip(pictures, masks, strict=True))
    assert own_area(*sightings[0], sightings) < own_area(*sightings[1], sightings) == 800
