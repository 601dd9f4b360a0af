"""Every term in TERMS is tested here. A new one fails until the scene below gives it something to pull on."""

from dataclasses import replace

import numpy as np
import pytest

from rotorig.schemas.body import TRUNK
from rotorig.schemas.settings.fit import FitSettings, SearchSettings
from rotorig.schemas.views import View, Views
from rotorig.stages.fit.body.parts import part_of
from rotorig.stages.fit.body.pose import BONES, CAMERA, LIFT, Y, rotvecs
from rotorig.stages.fit.objective import Objective, take_in_rows, term_costs
from rotorig.stages.fit.problem import Attempt, Problem
from rotorig.stages.fit.proposals.person import from_landmarks
from rotorig.stages.fit.setup import Setup
from rotorig.stages.fit.solver.frame import with_backdrop
from rotorig.stages.fit.terms import NAMES, TERMS
from rotorig.stages.fit.terms.term import System
from rotorig.stages.fit.terms.world import world_points
from rotorig.stages.fit.views.cameras import reweighted
from rotorig.stages.fit.views.search import with_placed_views

from .acting import film, point_the_arm, standing

SECONDS = np.array([0, 1, 2, 3.5, 4.5, 5]) / 24
DIRECTIONS = 24
"""Random ones, along which the slopes are compared."""
NO_RESIDUALS = {"features", "facing", "gait", "build"}
LINEAR = {"posture", "limits", "smoothness", "horizon"}
IN_EVERY_VIEW = {"outside", "outline", "landmarks", "directions"}
ROUGH = {"flow": 0.7, "colours": 0.8, "course": 0.9}
"""The least cosine between g and the gradient, where they differ by design. Flow and colours steer with a heavier tail
than their cost, and course with an unsmoothed Jacobian."""


def each(terms):
    return pytest.mark.parametrize("term", terms, ids=lambda term: term.name)


@pytest.fixture(scope="module")
def attempt(humanoid):
    """A person in two views; fitted askew and drifting, with knees bent backwards, legs crossed and an arm behind."""
    body, count, rng = humanoid.body, len(SECONDS), np.random.default_rng(0)
    truth = standing(body, count)
    point_the_arm(body, truth, "left", np.outer(1 + SECONDS, [0.5, 0.5, 0.2]))
    main, aside = (film(humanoid, truth, SECONDS, azimuth) for azimuth in (20, 90))
    view = View("aside", 70, 0, np.arange(count), aside.footage.frames, aside.masks.subject)
    settings = FitSettings(search=SearchSettings(points=600))
    problem = Problem.of(Setup(*main.inputs(humanoid, aside), Views((view,)), settings))
    placed = with_placed_views(from_landmarks(Attempt(problem, np.tile(problem.mean_pose, (count, 1)))))
    poses = placed.poses.copy()
    poses[:, BONES:] += 0.03 * rng.normal(size=poses[0, BONES:].shape) + 0.005 * rng.normal(size=poses[:, BONES:].shape)
    poses[:, :3] += np.outer(SECONDS, [0.2, 0, 0.1])
    poses[:, CAMERA] += 0.01
    rotvecs(poses)[:, [body.bone("left_shin"), body.bone("right_shin")], 0] = -0.2
    rotvecs(poses)[:, body.bone("left_thigh"), 2] -= 0.3
    rotvecs(poses)[:, body.bone("right_upper_arm")] += [1.4, 0, 0.3]
    return Attempt(replace(placed.problem, prior=replace(placed.problem.prior, on_feet=False)), poses)


def alone(term, problem):
    return Objective.of(problem.scaled(**{name: 0 for name in NAMES if name != term.name}))


def directions(shape):
    """The camera's numbers are the same in every frame."""
    ways = np.random.default_rng(1).normal(size=(DIRECTIONS, *shape))
    ways[..., CAMERA] = ways[:, :1, CAMERA]
    return ways


def at_the_same_heights(attempt, ways):
    """Less what raises the root or a sole. Balance steers with fixed weights, which are made of those heights."""
    setup = attempt.problem.setup
    stretch, _ = Objective.of(attempt.problem).pose(setup.travel(attempt.poses), slice(0, len(attempt.poses)))
    soles = setup.layout.markers[setup.markers.ends("heels") + setup.markers.ends("toes")]
    J = np.insert(world_points(stretch, soles)[1][:, :, 1], 0, np.eye(ways.shape[-1])[Y], axis=1)
    return ways - (np.linalg.pinv(J) @ J @ ways[..., None])[..., 0]


def sunk(attempt, share=0.85):
    """By that share of its hips' height, which by default counts as lying."""
    poses = attempt.poses.copy()
    poses[:, [Y, LIFT]] -= share * poses[0, Y]
    return Attempt(attempt.problem, poses)


def linearised(term, attempt):
    """The term's equations over the clip, and its cost after a step, with the same points in front."""
    objective, frames = alone(term, attempt.problem), slice(0, len(attempt.poses))
    travel, system = attempt.problem.setup.travel(attempt.poses), System.empty(*attempt.poses.shape)
    objective.costs(travel, frames, system)
    start, weight = objective.pose(travel, frames)[0], attempt.problem.setting(term.name)

    def cost(step):
        stretch, costs = objective.pose(replace(travel, poses=attempt.poses + step), frames)
        stretch.posed.front[:] = start.posed.front
        return costs.sum() + (term.over_time(weight, stretch, None).sum() if term.over_time else 0)

    return system, cost


def curvature(system, way):
    """way^T H way, for the whole banded matrix."""
    within = np.einsum("fp,fpq,fq", way, system.H, way)
    between = np.einsum("fp,fpq,fq", way[1:], system.next[:-1], way[:-1])
    return within + 2 * between + 2 * (way[2:] * system.next_but_one[:-2] * way[:-2]).sum()


def assert_gradient(term, g, cost, ways):
    """A cost is a sum of w r^2 and g one of w r J, so the gradient is 2 g."""
    assert g.any()
    size = 1e-4 if term.name in ROUGH else 1e-8  # Colours are in single precision.
    slopes = np.array([cost(size * way) - cost(-size * way) for way in ways]) / (2 * size)
    claimed = 2 * np.tensordot(ways, g, g.ndim)
    if term.name in ROUGH:
        assert claimed @ slopes > ROUGH[term.name] * np.linalg.norm(claimed) * np.linalg.norm(slopes)
        assert 1 / 3 < np.linalg.norm(claimed) / np.linalg.norm(slopes) < 6
    else:
        np.testing.assert_allclose(claimed, slopes, atol=5e-3 * np.abs(slopes).max())


def test_each_term_has_a_setting_of_its_own():
    assert len(set(NAMES)) == len(TERMS)
    assert all(SearchSettings.model_fields[name].annotation is float for name in NAMES)
    assert NO_RESIDUALS | LINEAR | IN_EVERY_VIEW | ROUGH.keys() <= set(NAMES)


@each(TERMS)
def test_g_is_the_gradient_of_the_cost_over_a_stretch(attempt, term):
    system, cost = linearised(term, sunk(attempt) if term.name == "gravity" else attempt)
    ways = directions(attempt.poses.shape)
    if term.name == "balance":
        ways = at_the_same_heights(attempt, ways)
    if term.name in NO_RESIDUALS:
        assert not system.g.any()
        assert not system.H.any()
    else:
        assert_gradient(term, system.g, cost, ways)
        np.testing.assert_allclose(system.H, system.H.swapaxes(1, 2), atol=1e-9 * np.abs(system.H).max())
        assert min(curvature(system, way) for way in ways) > 0


@each([term for term in TERMS if term.name in LINEAR])
def test_H_is_the_curvature_of_the_cost_where_the_residuals_are_linear(attempt, term):
    system, cost = linearised(term, attempt)
    for step in 1e-4 * directions(attempt.poses.shape)[:4]:
        assert cost(step) - 2 * cost(0) + cost(-step) == pytest.approx(2 * curvature(system, step), rel=1e-3)


@each([term for term in TERMS if term.in_frame])
def test_g_is_the_gradient_for_a_part_in_one_frame_over_the_rest_of_the_body(attempt, term):
    objective, body, pose = alone(term, attempt.problem), attempt.problem.setup.body, attempt.poses[0]
    limbs = part_of(attempt.problem.model, body.limb != TRUNK)
    frame = objective.evaluate(with_backdrop(objective, objective.new_frame(limbs), 0, pose), 0, pose)
    take_in_rows(frame)

    def cost(step):
        return objective.evaluate(frame, 0, pose + np.bincount(limbs.dofs, step, len(pose))).equations.costs.sum()

    ways = np.random.default_rng(1).normal(size=(DIRECTIONS, len(limbs.dofs)))
    assert_gradient(term, frame.equations.g.copy(), cost, ways)


@each([term for term in TERMS if term.name in IN_EVERY_VIEW])
def test_g_is_the_gradient_in_another_view_alone(attempt, term):
    shots = attempt.problem.shots
    lenses = shots.lenses.copy()
    lenses["weight"][: len(SECONDS)] = 0
    system, cost = linearised(
        term, Attempt(replace(attempt.problem, shots=shots._replace(lenses=lenses)), attempt.poses)
    )
    assert_gradient(term, system.g, cost, directions(attempt.poses.shape))


def test_another_view_adds_to_the_terms_that_see_it_and_takes_from_none(attempt):
    added = (term_costs(attempt) - term_costs(reweighted(attempt, [0.0]))).sum(0)
    assert {name for name, more in zip(NAMES, added, strict=True) if more} == IN_EVERY_VIEW
    assert added.min() == 0


@each(TERMS)
def test_a_cost_goes_with_its_own_weight_and_no_other(attempt, term):
    doubled = term_costs(Attempt(attempt.problem.scaled(**{term.name: 2}), attempt.poses))
    np.testing.assert_allclose(doubled, term_costs(attempt) * [1 + (name == term.name) for name in NAMES], rtol=1e-6)


def test_gravity_acts_only_on_a_body_that_is_down_and_may_lie(attempt):
    on_feet = replace(attempt.problem, prior=replace(attempt.problem.prior, on_feet=True))
    attempts = sunk(attempt), attempt, sunk(attempt, 0.6), Attempt(on_feet, sunk(attempt).poses)
    lying, *others = (term_costs(one)[:, NAMES.index("gravity")] for one in attempts)
    assert (lying < 0).all()
    assert not np.any(others)
