from dataclasses import replace

import numpy as np
import pytest

from rotorig.flows.demo import ACTOR, creature_rig, walk
from rotorig.kinematics.rotations import about
from rotorig.schemas.body import Poses
from rotorig.schemas.settings.fit import FitSettings, LossWeights
from rotorig.schemas.views import View, Views
from rotorig.splatting.triangles import draw
from rotorig.stages.fit import finish
from rotorig.stages.fit.body.pose import HEADING
from rotorig.stages.fit.descent import descend_from
from rotorig.stages.fit.objective import term_costs
from rotorig.stages.fit.problem import Attempt
from rotorig.stages.fit.proposals.mirroring import mirrored_in_depth
from rotorig.stages.fit.schedule import PERSON, SEARCH, play
from rotorig.stages.fit.solver.build import polish
from rotorig.stages.fit.terms import NAMES
from rotorig.stages.fit.views.outcome import placed_views
from rotorig.stages.fit.views.search import with_placed_views, with_views
from rotorig.stages.fit.views.trust import agreements

SETTINGS = FitSettings(iterations=0)
K = np.array([[500.0, 0, 160], [0, 500, 120], [0, 0, 1]])


def filmed(scene, azimuth, said, frames=None, played=None):
    """From `azimuth` degrees to the right of the demo's camera, with another lens. It claims to be `said` degrees."""
    rig, count = creature_rig(ACTOR), len(scene.footage.seconds)
    clip, frames = walk(ACTOR, count), np.arange(count) if frames is None else frames
    R_view_world, world = about(0, np.radians(194)) @ about(1, np.radians(90 - azimuth)), rig.skeleton.world(clip)
    centre, shots = rig.skin.vertices(rig.skeleton.world()).mean(0), []
    for frame in frames if played is None else played:
        vertices = (rig.skin.vertices(world[frame]) - centre - clip.translation[frame, 0]) @ R_view_world.T + [0, 0, 4]
        shots.append(draw(vertices, rig.skin.faces, rig.skin.face_colours, K, 320, 240))
    return View(f"{azimuth}.mp4", said, 0, frames, *map(np.array, zip(*shots, strict=True)))


def from_the_views_on(phases):
    return phases[[phase.move for phase in phases].index(with_views) :]


def fitted(scene, start, *views):
    """The result, and the attempt after each phase of the search from the views on."""
    attempts = [Attempt(replace(start.problem, setup=scene.setup(views=Views(views))), start.poses)]
    for phase in from_the_views_on(SEARCH):
        attempts.append(play(phase, attempts[-1]))
    return finish(scene.footage, scene.masks, attempts[-1], SETTINGS), attempts[1:]


@pytest.fixture(scope="module")
def alone(scene, searched):
    return fitted(scene, searched)[0]


@pytest.fixture(scope="module")
def shuffled(scene):
    return filmed(scene, 120, 120, played=np.random.default_rng(0).permutation(len(scene.footage.seconds)))


@pytest.fixture(scope="module")
def three(scene, searched, shuffled):
    """One whose angle is 15 degrees off and whose picture 10 is another's, one of keyframes, and a wrong one."""
    played = np.arange(len(scene.footage.seconds))
    off = filmed(scene, 55, 40, played=played)
    off.masks[10] = np.roll(off.masks[17][:, ::-1], 20, 0)
    return fitted(scene, searched, off, filmed(scene, 230, 230, played[::3]), shuffled)


def test_views_improve_the_motion_and_show_the_far_legs(scene, alone, three):
    assert scene.captured(three[0].poses) > scene.captured(alone.poses)
    assert three[0].seen.mean() > alone.seen.mean()
    assert three[0].depth_seen > alone.depth_seen == 0


def test_a_wrong_angle_is_mended(three):
    assert [view.azimuth for view in three[0].views[:2]] == pytest.approx([55, 230], abs=6)


def test_a_bad_picture_counts_for_little_and_a_view_of_something_else_for_nothing(three):
    good, sparse, wrong = (view.weights for view in three[0].views)
    assert good[10] < 0.2 * np.median(good)
    assert np.median(sparse) > 0.2
    assert not wrong.any()
    assert [doubt for doubt in three[0].doubts if "120.mp4" in doubt]


def test_a_wrong_view_alone_changes_nothing(scene, searched, alone, shuffled):
    result = fitted(scene, searched, shuffled)[0]
    np.testing.assert_array_equal(result.poses.rotvecs, alone.poses.rotvecs)
    np.testing.assert_array_equal(result.seen, alone.seen)


def test_a_walk_that_is_played_backwards_or_out_of_step_agrees_with_nothing(scene, searched):
    frames = np.arange(len(scene.footage.seconds))
    views = [filmed(scene, 170, 170, played=played) for played in (frames, frames[::-1], np.roll(frames, 4))]
    start = Attempt(replace(searched.problem, setup=scene.setup(views=Views(tuple(views)))), searched.poses)
    assert (agreements(with_placed_views(start)) > SETTINGS.search.agreement).tolist() == [True, False, False]


def test_views_that_agree_only_with_the_mirror_image_are_outvoted(scene, searched, monkeypatch):
    """As a run that is played backwards does."""
    views = Views(tuple(filmed(scene, angle, angle) for angle in (55, 230, 170)))
    start = Attempt(replace(searched.problem, setup=scene.setup(views=views)), searched.poses)

    def scripted(attempt):
        is_mirrored = np.cos(attempt.poses[:, HEADING] - searched.poses[:, HEADING]).mean() < 0.9
        return np.array([0, 0, 0.4] if is_mirrored else [0.6, 0.4, 0])

    monkeypatch.setattr("rotorig.stages.fit.views.search.agreements", scripted)
    assert [placed.weights.any() for placed in placed_views(with_views(start))] == [True, True, False]


def test_the_overlay_lies_on_each_view(three):
    view, found = placed_views(three[1][-1])[1].view, three[0].views[1]
    column, row = np.moveaxis(found.overlay.pixels.astype(int), -1, 0)
    assert view.masks[np.arange(len(row))[:, None], row, column].mean() > 0.75


def test_a_fit_with_views_gets_the_colour_polish(three):
    assert all(any(phase.pulls.get("colours") for phase in from_the_views_on(order)) for order in (SEARCH, PERSON))
    with_the_views, *_, polished = three[1]
    unpulled = play(from_the_views_on(SEARCH)[1]._replace(pulls={}), with_the_views)
    own, other = (term_costs(attempt)[:, NAMES.index("colours")].mean() for attempt in (polished, unpulled))
    assert own < other


@pytest.fixture(scope="module")
def turned(scene, searched, biped):
    """A fit that is mirrored in depth and has a supple biped's prior, and what one view makes of it."""
    wrong = polish(mirrored_in_depth(searched), 2)
    wrong = Attempt(replace(wrong.problem, prior=biped.prior(supple=True)), wrong.poses)
    return wrong, *fitted(scene, wrong, filmed(scene, 55, 55))


def test_a_view_turns_a_fit_that_is_mirrored_in_depth(scene, turned):
    assert scene.captured(turned[0].solution().poses) < 0.3
    assert scene.captured(turned[1].poses) > 0.75


def test_views_widen_the_supple_prior_and_do_not_replace_it(turned, biped):
    kept = np.diag(turned[2][-1].problem.prior.precision)[3:]
    supple, stiff = (kept / np.diag(biped.prior(supple).precision)[3:] for supple in (True, False))
    assert np.ptp(supple) < 1e-9 < np.ptp(stiff)
    assert supple[0] < 1


def test_the_descents_loss_on_the_views_sees_depth(scene, three):
    attempt = three[1][-1]
    start, side, lens = attempt.solution(), attempt.problem.features.side, attempt.problem.setup.camera.K
    shifted = replace(start, poses=Poses(start.poses.rotvecs, start.poses.root + np.array([0.04, 0, 0])))
    settings = FitSettings(iterations=40, resolution=64, weights=LossWeights(anchor=0, keypoints=0, views=1))
    end = descend_from(shifted, scene.footage, scene.masks, scene.found, side, lens, placed_views(attempt), settings)[0]
    assert abs((end.poses.root - start.poses.root)[:, 0].mean()) < 0.028
