import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rotorig.stages.fit.kernels.data import BONES, HEADING, LIFT, ROLL
from rotorig.stages.fit.kernels.link import fill_band
from rotorig.stages.fit.kernels.plausibility import plausibility_cost
from rotorig.stages.fit.kernels.posing import new_placed, place
from rotorig.stages.fit.kernels.system import add_row, add_rows, new_rows, solve
from rotorig.stages.fit.search.model import whole

generators = st.integers(0, 2**32 - 1).map(np.random.default_rng)


def placed_at(problem, pose, frame=3):
    placed = new_placed(problem.model)
    place(problem.model, problem.evidence, frame, pose, whole(problem.model).points, placed)
    return placed


def shaken(searched, rng, by=0.3):
    pose = searched.attempt.poses[3].copy()
    pose[ROLL:] += by * rng.normal(size=len(pose) - ROLL)
    return pose


def test_the_kernels_and_numpy_put_points_on_the_same_pixels(searched):
    setup, attempt = searched.setup, searched.attempt
    count = attempt.problem.model.surface_count
    pixels = setup.crops.to_crop(setup.solution(attempt).project(setup.lens.K)[0])[3, :count]
    assert np.median(np.abs(placed_at(attempt.problem, attempt.poses[3]).seen.pixels[:count] - pixels)) < 0.01


@given(rng=generators)
def test_normal_equations_match_finite_differences(searched, rng):
    problem, pose = searched.attempt.problem, shaken(searched, rng)
    model, placed, size = problem.model, placed_at(problem, pose), len(pose)
    points = rng.choice(np.flatnonzero(model.weights[:, 1] == 0), 40)
    ways, residuals, weights, rows = rng.normal(size=(40, 2)), rng.normal(size=40), rng.random(40), new_rows(40)
    for point, way, residual, weight in zip(points, ways, residuals, weights, strict=True):
        add_row(rows, placed.seen.points, problem.evidence.outlines.lens[3, 0], point, *way, residual, weight)
    H, g = np.zeros((size, size)), np.zeros(size)
    add_rows(model, rows, placed, np.arange(size), H, g)

    moved = [
        placed_at(problem, pose + step).seen.pixels[points] - placed.seen.pixels[points] for step in 1e-6 * np.eye(size)
    ]
    J = (np.array(moved) * ways).sum(-1) / 1e-6
    np.testing.assert_allclose(H, J * weights @ J.T, atol=1e-4 * np.abs(H).max())
    np.testing.assert_allclose(g, J @ (weights * residuals), atol=1e-4 * np.abs(g).max())


@given(rng=generators)
def test_the_gradient_of_posture_limits_and_collisions_is_that_of_their_cost(searched, rng):
    problem, pose = searched.attempt.problem, shaken(searched, rng)
    weights, dofs = problem.weights._replace(floor=0.0), np.arange(len(pose))

    def cost_and_gradient(pose):
        H, g = np.zeros((len(pose), len(pose))), np.zeros(len(pose))
        return plausibility_cost(problem.model, problem.prior, weights, pose, placed_at(problem, pose), dofs, H, g), g

    step = 1e-7 * rng.normal(size=len(pose))
    rise = cost_and_gradient(pose + step)[0] - cost_and_gradient(pose - step)[0]
    assert rise == pytest.approx(4 * cost_and_gradient(pose)[1] @ step, rel=1e-3)


@given(rng=generators)
def test_heights_over_the_floor_do_not_depend_on_the_camera(searched, rng):
    problem, pose = searched.attempt.problem, shaken(searched, rng)
    other = pose.copy()
    other[[ROLL, LIFT, HEADING]] += 0.2
    heights = [(p := placed_at(problem, one)).seen.points @ p.floor[:3] + p.floor[3] for one in (pose, other)]
    np.testing.assert_allclose(*heights, atol=1e-6)


@given(rng=generators, size=st.integers(1, BONES))
def test_cholesky_solves(rng, size):
    root, g = rng.normal(size=(size, size + 2)), rng.normal(size=size)
    H = root @ root.T + 0.1 * np.eye(size)
    wanted = np.linalg.solve(H, g)
    solve(H, g)
    np.testing.assert_allclose(g, wanted, rtol=1e-6, atol=1e-9)


def test_the_band_holds_the_block_tridiagonal_matrix():
    rng, band, dense = np.random.default_rng(0), np.zeros((6, 5)), np.zeros((8, 8))
    H, coupling = rng.normal(size=(2, 3, 2, 2))
    H += H.swapaxes(1, 2)
    for frame in range(3):
        dense[2 * frame : 2 * frame + 4, 2 * frame : 2 * frame + 2] = np.vstack([H[frame], coupling[frame]])
    fill_band(H, coupling, band)
    for lag in range(3):
        np.testing.assert_array_equal(band[:, lag], np.diagonal(dense, -lag)[:6])
