import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rotorig.stages.fit.body.pose import BONES, HEADING, LIFT, ROLL
from rotorig.stages.fit.body.posing import new_posed, place
from rotorig.stages.fit.objective import Objective
from rotorig.stages.fit.solver.equations import ROW, add_rows, row_jacobian
from rotorig.stages.fit.solver.frame import cholesky_solve
from rotorig.stages.fit.terms import NAMES

generators = st.integers(0, 2**32 - 1).map(np.random.default_rng)


def posed_at(problem, pose, frame=3):
    posed = new_posed(problem.model, problem.shots, problem.setup.samples)
    posed.pose[:] = pose
    place(problem.model, problem.shots, frame, np.arange(len(problem.model.points)), posed)
    return posed


def shaken(searched, rng, by=0.3):
    pose = searched.poses[3].copy()
    pose[ROLL:] += by * rng.normal(size=len(pose) - ROLL)
    return pose


def test_the_kernels_and_numpy_put_points_on_the_same_pixels(searched):
    setup, count = searched.problem.setup, searched.problem.model.surface_count
    pixels = setup.crops.to_crop(searched.solution().project(setup.camera.K)[0])[3, :count]
    assert np.median(np.abs(posed_at(searched.problem, searched.poses[3]).pixels[0, :count] - pixels)) < 0.01


@given(rng=generators)
def test_normal_equations_match_finite_differences(searched, rng):
    problem, pose = searched.problem, shaken(searched, rng)
    model, posed, size = problem.model, posed_at(problem, pose), len(pose)
    rows, ways = np.zeros(40, ROW), rng.normal(size=(40, 3))
    rows["point"] = points = rng.choice(np.flatnonzero(model.weights[:, 1] == 0), 40)
    rows["x"], rows["y"], rows["z"] = ways.T
    rows["residual"], rows["weight"] = rng.normal(size=40), rng.random(40)
    H, g = np.zeros((size, size)), np.zeros(size)
    add_rows(model, rows, posed, np.arange(size), H, g)

    moved = [posed_at(problem, pose + step).points[0, points] - posed.points[0, points] for step in 1e-6 * np.eye(size)]
    J = (np.array(moved) * ways).sum(-1) / 1e-6
    np.testing.assert_allclose(row_jacobian(model, rows, posed, np.arange(size)), J.T, atol=1e-4)
    np.testing.assert_allclose(H, J * rows["weight"] @ J.T, atol=1e-4 * np.abs(H).max())
    np.testing.assert_allclose(g, J @ (rows["weight"] * rows["residual"]), atol=1e-4 * np.abs(g).max())


@given(rng=generators)
def test_the_gradient_of_posture_limits_and_collisions_is_that_of_their_cost(searched, rng):
    others = set(NAMES) - {"posture", "limits", "collision"}
    objective, pose = Objective.of(searched.problem.scaled(**dict.fromkeys(others, 0))), shaken(searched, rng)
    room, step = objective.new_frame(), 1e-7 * rng.normal(size=len(pose))
    after, before = (objective.evaluate(room, 3, one).equations.costs.sum() for one in (pose + step, pose - step))
    assert after - before == pytest.approx(4 * objective.evaluate(room, 3, pose).equations.g @ step, rel=1e-3)


@given(rng=generators)
def test_heights_over_the_floor_do_not_depend_on_the_camera(searched, rng):
    problem, pose = searched.problem, shaken(searched, rng)
    other = pose.copy()
    other[[ROLL, LIFT, HEADING]] += 0.2
    heights = [(p := posed_at(problem, one)).points[0] @ p.floor[:3] + p.floor[3] for one in (pose, other)]
    np.testing.assert_allclose(*heights, atol=1e-6)


@given(rng=generators, size=st.integers(1, BONES))
def test_cholesky_solves(rng, size):
    root, g = rng.normal(size=(size, size + 2)), rng.normal(size=size)
    H = root @ root.T + 0.1 * np.eye(size)
    wanted = np.linalg.solve(H, g)
    cholesky_solve(H, g)
    np.testing.assert_allclose(g, wanted, rtol=1e-6, atol=1e-9)
