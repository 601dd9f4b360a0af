from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from rotorig.stages.fit.body.pose import rotvecs
from rotorig.stages.fit.proposals.mirroring import mirrored_in_depth, swapped
from rotorig.stages.fit.verdict.doubts import SLIDING, UNSETTLED, doubts, weakest_stretch
from rotorig.stages.fit.verdict.signs import read_signs

FRAMES = 24
MASKS = np.zeros((FRAMES, 480, 640), bool)
MASKS[:, 200:280, 280:360] = True


def signs(unexplained=0, hidden=0, unsettled=0, sliding=0, is_still=False):
    in_frames = {"unexplained": np.full(FRAMES, unexplained), "hidden": np.full(FRAMES, hidden)}
    return SimpleNamespace(**in_frames, unsettled=unsettled, sliding=sliding, is_still=is_still)


@pytest.mark.parametrize(
    ("masks", "unexplained", "confidence", "expected"),
    [
        (MASKS, 0, 0.8, []),
        (MASKS[:, ::4, ::4], 0, 0.8, ["too small"]),
        (MASKS[:, :240], 0, 0.15, ["failed", "cut off"]),
        (MASKS, 0.3, 0.15, ["failed", "other limbs"]),
        (MASKS, 0.3, 0.6, ["failed", "curls up"]),
        (MASKS, 0.12, 0.6, ["other limbs"]),
        (MASKS, 0, 0.15, ["failed"]),
    ],
)
def test_doubts_name_their_causes(masks, unexplained, confidence, expected):
    lines = doubts(masks, signs(unexplained), np.full((FRAMES, 3), confidence), {}, False, "a leg", 0)
    assert len(lines) == len(expected)
    assert all(cause in line for cause, line in zip(expected, lines, strict=True))


@pytest.mark.parametrize(("colours", "failed"), [(0.1, True), (-0.2, False)])
def test_a_poor_outline_is_a_failure_only_if_the_colours_slide_too(colours, failed):
    confidence = np.full((FRAMES, 2), 0.7)
    confidence[5:9, 1] = 0.2
    weakest = weakest_stretch(confidence, ("trunk", "leg.L"), 100)
    lines = doubts(MASKS, signs(), confidence, {"outline": 12, "colours": colours}, False, weakest, 100)
    assert len(lines) == failed
    assert all("probably failed" in line and "'leg.L' in frames 105 to 108" in line for line in lines)


def test_occlusion_is_named_with_its_frames_and_is_no_failure():
    hidden = 0.1 * (np.arange(FRAMES) // 6 == 1)
    (line,) = doubts(MASKS, signs(hidden=hidden), np.full((FRAMES, 2), 0.7), {}, False, "a leg", 100)
    assert line.startswith("occlusion") and "from 106 to 111" in line


def test_a_search_that_changed_its_mind_about_the_legs_has_probably_failed(searched):
    body = searched.problem.setup.body
    other = swapped(searched, np.tile(np.isin(body.limb, body.legs), (len(searched.poses), 1)))
    steady, wavering = read_signs(searched), read_signs(replace(searched, earlier=other))
    assert steady.unsettled < UNSETTLED < wavering.unsettled
    assert wavering.wavering.mean(0).argmax() in body.legs
    (line,) = doubts(MASKS, signs(unsettled=wavering.unsettled), np.full((FRAMES, 2), 0.7), {}, False, "a leg", 0)
    assert "probably failed" in line and "--views" in line


def test_a_rival_camera_that_tied_unsettles_the_result_only_if_it_moves_otherwise(searched):
    assert read_signs(replace(searched, rival=searched)).unsettled < UNSETTLED
    assert read_signs(replace(searched, rival=mirrored_in_depth(searched))).unsettled > UNSETTLED


def test_parts_that_move_in_the_footage_and_not_in_the_fit_are_a_failure(searched):
    poses = searched.poses.copy()
    rotvecs(poses)[:] = rotvecs(poses).mean(0)
    following, frozen = read_signs(searched), read_signs(replace(searched, poses=poses))
    assert following.sliding < SLIDING / 2 and frozen.sliding > SLIDING
    (line,) = doubts(MASKS, signs(sliding=frozen.sliding), np.full((FRAMES, 2), 0.7), {}, False, "a leg", 0)
    assert "probably failed" in line and "does not follow" in line


def test_a_creature_that_moves_less_than_a_fit_errs_has_probably_failed(searched):
    poses = searched.poses[0] + 0.02 * (searched.poses - searched.poses[0])
    assert read_signs(replace(searched, poses=poses)).is_still
    assert not read_signs(searched).is_still
    creature, person = (
        doubts(MASKS, signs(is_still=True), np.full((FRAMES, 2), 0.7), {}, is_person, "a leg", 0)
        for is_person in (False, True)
    )
    assert "probably failed" in creature[0] and "--start" in creature[0]
    assert not person
