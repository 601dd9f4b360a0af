from dataclasses import replace

import cv2
import numpy as np
import pytest

from rotorig.formats.blazepose import BlazePose
from rotorig.formats.pose_model import pose_model
from rotorig.schemas.footage import Expected, Footage, Masks
from rotorig.schemas.settings.decode import DecodeSettings
from rotorig.schemas.settings.landmarks import LandmarksSettings
from rotorig.schemas.settings.segment import SegmentSettings
from rotorig.stages.decode import decode
from rotorig.stages.landmarks import landmarks
from rotorig.stages.segment import masks_from_folder, segment
from rotorig.stages.segment.crop import box_of
from rotorig.stages.segment.motion import find_motion
from rotorig.stages.segment.person import Person, find_person, restore_limbs
from rotorig.storage import load, save

from ..fit import acting


def overlap(found, true):
    return (found & true).sum(axis=(1, 2)) / (found | true).sum(axis=(1, 2))


@pytest.fixture(scope="module")
def player(shared):
    folder = shared / "data/videos/tennis"
    footage = decode(folder / "video.mp4", DecodeSettings(end=0.25))
    return Footage(footage.frames[:], footage.seconds), masks_from_folder(footage, folder / "masks").subject[:]


@pytest.fixture
def expected(pose_weights):
    return Expected(True, pose_weights)


def test_a_person_needs_no_sam_and_the_joints_are_found_once(player, expected, tmp_path, monkeypatch):
    footage, true = player
    save(tmp_path / "masks", segment(footage, SegmentSettings(model="none"), expected))
    masks = load(tmp_path / "masks", Masks)
    assert overlap(masks.subject[:], true).min() > 0.85

    settings, rig = LandmarksSettings(model=expected.model, looks=1), acting.figure()
    afresh = landmarks(footage, Masks(true), rig, None, settings).views[0]
    looks, look = [], BlazePose.look
    monkeypatch.setattr(BlazePose, "look", lambda *given: looks.append(1) or look(*given))
    found = landmarks(footage, masks, rig, None, settings).views[0]
    assert np.median(np.linalg.norm(found.pixels - afresh.pixels, axis=-1)) < 4
    assert not looks


def test_sam_goes_on_where_the_person_is_lost(player, expected):
    footage, true = player
    frames, true = footage.frames.copy(), true.copy()
    left, top, right, bottom = box_of(true[-1]).astype(int)
    hidden = np.s_[top - 20 : (top + 2 * bottom) // 3, left - 20 : right + 20]
    frames[-1][hidden], true[-1][hidden] = (90, 130, 70), False
    masks = segment(replace(footage, frames=frames), SegmentSettings(size=256), expected)
    assert masks.person.frames.tolist() == list(range(len(true) - 1))
    assert overlap(masks.subject[:], true).min() > 0.6


def test_legs_that_sam_has_lost_are_put_back_and_other_masks_stay(player, pose_weights):
    footage, true = player
    model = BlazePose(pose_model(pose_weights))
    first = find_person(model, footage, find_motion(footage)).detections[0]
    masks, (_, top, _, bottom) = true.copy(), box_of(true[2]).astype(int)
    masks[2:4, (top + bottom) // 2 :] = False
    masks[4] = elsewhere = np.roll(true[4], 300, axis=1)
    restore_limbs(model, footage, range(1, len(true)), Person(masks, {0: first}))
    assert overlap(masks[2:4], true[2:4]).min() > 0.85
    assert (masks[1] == true[1]).all() and (masks[4] == elsewhere).all()


def test_a_box_rules(player, expected):
    footage, _ = player
    short = Footage(footage.frames[:3], footage.seconds[:3])
    masks = segment(short, SegmentSettings(size=224, box=(10, 10, 150, 100)), expected)
    assert masks.person is None


def test_an_animal_is_no_person_and_nor_is_one_beside_it_sure_to_be_the_subject(film, player, pose_weights):
    model, (animal, shapes) = BlazePose(pose_model(pose_weights)), film(range(90, 210, 20))
    assert find_person(model, animal, find_motion(animal)) is None

    both = replace(player[0], frames=player[0].frames.copy())
    for picture, shape, source in zip(both.frames, shapes, animal.frames, strict=True):
        larger = cv2.resize(shape.view(np.uint8), (480, 360)) > 0
        picture[60:420, -480:][larger] = cv2.resize(source, (480, 360))[larger] // 2 + np.uint8([0, 120, 0])
    assert find_person(model, both, find_motion(both)) is None
