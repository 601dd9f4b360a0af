"""The search for good windows and the merging of their answers, with a stand-in for the model."""

import cv2
import numpy as np
import pytest

from rotorig.schemas.detection import Detection, Window
from rotorig.schemas.landmarks import PERSON
from rotorig.schemas.settings.landmarks import LandmarksSettings
from rotorig.stages.landmarks.merging import merge
from rotorig.stages.landmarks.search import Try, search

LEFT = {"shoulder": (0.18, -0.52), "elbow": (0.32, -0.28), "wrist": (0.42, -0.05), "hip": (0.1, 0)}
LEFT |= {"knee": (0.16, 0.42), "ankle": (0.22, 0.82), "heel": (0.21, 0.86), "toe": (0.27, 0.9), "eye": (0.03, -0.74)}
LEFT |= {"ear": (0.07, -0.72), "index": (0.45, 0.04), "pinky": (0.47, 0.02), "thumb": (0.42, 0.01), "nose": (0, -0.7)}
METRES = np.array([np.multiply(LEFT[name.split("_")[-1]], [-1 if "right" in name else 1, 1]) for name in PERSON])
"""From the hips, facing the camera."""
EXCHANGED = np.r_[0, np.arange(1, len(PERSON)).reshape(-1, 2)[:, ::-1].ravel()]
SCALE, SIDE, FIRST_RED = 60, 160, 200


def figure(hips, angle, confidence=1.0):
    metres = METRES @ Window(hips, 1, angle).axes.T
    return Detection(hips + SCALE * metres, np.full(len(PERSON), confidence), np.pad(metres, ((0, 0), (0, 1))), SCALE)


class Cartwheel:
    """A film of a figure at these angles, and a detector that is right only in a window about as the figure lies."""

    def __init__(self, angles):
        self.angles, self.hips = angles, np.linspace([70, 80], [90, 78], len(angles))
        self.truth = np.array([figure(*one).pixels for one in zip(self.hips, angles, strict=True)])
        self.masks = np.zeros((len(angles), SIDE, SIDE), bool)
        self.pictures = np.zeros((*self.masks.shape, 3), np.uint8)
        chain = ["ear", "shoulder", "elbow", "wrist", "elbow", "shoulder", "hip", "knee", "ankle", "toe"]
        for frame, (mask, pixels) in enumerate(
            zip(self.masks.view(np.uint8), self.truth.astype(np.int32), strict=True)
        ):
            for side in ("left", "right"):
                cv2.polylines(mask, [pixels[[PERSON.index(f"{side}_{name}") for name in chain]]], False, 1, 7)
            trunk = [PERSON.index(name) for name in ("left_shoulder", "right_shoulder", "right_hip", "left_hip")]
            cv2.fillConvexPoly(mask, pixels[trunk], 1)
            self.pictures[frame, mask > 0, 0] = FIRST_RED + frame

    def __call__(self, picture, window):
        frame = picture[..., 0].max() - FIRST_RED
        hips, angle = self.hips[frame], self.angles[frame]
        if np.linalg.norm(window.centre - hips) < 0.3 * SCALE and np.cos(window.angle - angle) > np.cos(0.3):
            return figure(hips, angle)
        return figure(window.centre, window.angle, 0.3)

    def found(self, tries):
        points = merge(search(self, self.pictures, self.masks, {}, LandmarksSettings(tries=tries)))
        return np.linalg.norm(points.pixels - self.truth, axis=-1).max(1), points.confidence.mean(1)


def test_a_cartwheel_is_followed_from_frame_to_frame():
    errors, confidence = Cartwheel(np.linspace(0, 2 * np.pi, 25)).found(0)
    assert errors.max() < 0.5
    assert confidence.min() > 0.9


def test_a_sudden_turn_is_found_by_further_tries_and_without_them_is_unsure():
    film = Cartwheel(0.6 * (np.arange(9) == 3))
    errors, confidence = film.found(0)
    assert errors[3] > 10
    assert confidence[3] < 0.35
    errors, confidence = film.found(30)
    assert errors.max() < 0.5
    assert confidence.min() > 0.9


def test_frames_without_the_subject_have_no_points():
    film = Cartwheel(np.zeros(8))
    film.masks[[0, 4]] = False
    assert (film.found(0)[1] > 0).tolist() == film.masks.any((1, 2)).tolist()


def test_a_subject_that_no_window_suits_is_no_person():
    film = Cartwheel(np.zeros(6))

    def detector(_, window):
        return figure(window.centre, window.angle, 0.3)

    assert not any(search(detector, film.pictures, film.masks, {}, LandmarksSettings()))


def test_a_detection_that_came_with_the_masks_is_sought_again_only_if_it_is_poor():
    film = Cartwheel(np.zeros(6))
    known = {frame: figure(hips, 2.0 * (frame == 3)) for frame, hips in enumerate(film.hips)}
    tries = search(film, film.pictures, film.masks, known, LandmarksSettings(looks=2))
    assert [len(found) > 2 for found in tries] == [frame == 3 for frame in range(6)]
    assert np.linalg.norm(merge(tries).pixels - film.truth, axis=-1).max() < 0.5


def test_of_two_good_tries_the_one_that_agrees_with_its_neighbours_is_taken_and_is_less_sure():
    right = figure(np.full(2, 80.0), 0)
    exchanged = Detection(right.pixels[EXCHANGED], right.confidence, right.guess[EXCHANGED], right.reach)
    tries = [[Try(right, 1.0)], [Try(exchanged, 1.05), Try(right, 1.0)], [Try(right, 1.0)]]
    points, wrist, nose = merge(tries), PERSON.index("left_wrist"), PERSON.index("nose")
    assert points.pixels[1, wrist] == pytest.approx(right.pixels[wrist], abs=0.01)
    assert points.guess[1, wrist] == pytest.approx(right.guess[wrist], abs=0.01)
    assert points.confidence[1, [wrist, nose]] == pytest.approx([0.5, 1], abs=0.01)
    assert merge(tries[1:2]).pixels[0, wrist] == pytest.approx(exchanged.pixels[wrist], abs=0.01)


def test_tries_that_agree_are_averaged():
    tries = [Try(figure(np.array([80.0 + shift, 80]), 0), 1.0) for shift in (-0.5, 0.5)]
    assert merge([tries]).pixels[0] == pytest.approx(figure(np.full(2, 80.0), 0).pixels, abs=0.01)
