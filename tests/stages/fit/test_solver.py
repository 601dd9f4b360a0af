"""No step raises the objective, from near the answer or from far off."""

import signal
import threading
from concurrent.futures import CancelledError
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from rotorig.stages.fit.body.parts import part_of, whole
from rotorig.stages.fit.body.pose import BONES, CAMERA, ROLL, body_dofs
from rotorig.stages.fit.objective import Objective
from rotorig.stages.fit.solver.band import solve_band
from rotorig.stages.fit.solver.build import polish
from rotorig.stages.fit.solver.frame import fit_frame, with_backdrop
from rotorig.stages.fit.solver.trajectory import solve
from rotorig.stages.fit.terms.term import System
from rotorig.stages.fit.threads import side_by_side

SHAKES = [0, 0.05, 0.6]


def shaken(attempt, by):
    poses = attempt.poses.copy()
    poses[:, BONES:] += by * np.random.default_rng(0).normal(size=poses[:, BONES:].shape)
    return replace(attempt, poses=poses)


def total(attempt, travel):
    objective = Objective.of(attempt.problem, pulling=True)
    return objective.costs(replace(travel, poses=attempt.poses), slice(0, len(attempt.poses))).sum()


@pytest.mark.parametrize("by", SHAKES)
@pytest.mark.parametrize("only_legs", [False, True])
def test_in_a_frame(searched, hind_legs, by, only_legs):
    objective, model = Objective.of(searched.problem, pulling=True), searched.problem.model
    part = part_of(model, hind_legs) if only_legs else whole(model, body_dofs(searched.poses.shape[1]))
    room, gains = objective.new_frame(part), []
    for number, pose in enumerate(shaken(searched, by).poses):
        frame = with_backdrop(objective, room, number, pose)
        costs = [fit_frame(objective, frame, pose, steps, np.zeros_like(pose)) for steps in range(5)]
        assert all(after <= before + 1e-9 for before, after in pairwise(costs))
        assert objective.evaluate(frame, number, frame.posed.pose.copy()).equations.costs.sum() == pytest.approx(
            costs[-1]
        )
        gains.append(costs[0] - costs[-1])
    assert np.mean(gains) > 0


@pytest.mark.parametrize("by", SHAKES)
@pytest.mark.parametrize("move", [solve, polish])
def test_over_the_clip(searched, move, by):
    start = shaken(searched, by)
    travel = start.problem.setup.travel(start.poses)
    costs = [total(move(start, steps), travel) for steps in range(4)]
    assert costs[0] == total(start, travel)
    assert all(after <= before for before, after in pairwise(costs))
    assert costs[-1] < costs[0] or not by


def test_side_by_side_keeps_the_order_and_hands_on_an_error():
    assert side_by_side(lambda number: -number, range(9)) == [-number for number in range(9)]
    with pytest.raises(ZeroDivisionError):
        side_by_side(lambda number: 1 / number, range(3))


def test_an_interrupt_stops_the_workers(searched, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    both_at_work, outcomes = threading.Barrier(2), []

    def work(number):
        try:
            solve(searched, 0)
            both_at_work.wait(60)
            solve(searched, 0)
            if number:
                signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            for _ in range(500):
                solve(searched, 0)
            outcomes.append("finished")
        except CancelledError:
            outcomes.append("stopped")

    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # A job in the background ignores it.
    try:
        with pytest.raises(KeyboardInterrupt):
            side_by_side(work, range(2))
    finally:
        signal.signal(signal.SIGINT, before)
    assert outcomes == ["stopped"] * 2


def test_a_tilted_camera_comes_back(searched):
    poses = searched.poses.copy()
    poses[:, ROLL] += 0.1
    solved = solve(replace(searched, poses=poses), 4).poses
    assert np.abs(solved[:, ROLL] - searched.poses[:, ROLL]).max() < 0.05
    assert np.ptp(solved[:, CAMERA], axis=0).max() < 1e-3


@pytest.mark.parametrize("count", [2, 3, 4, 9])
def test_the_band_solver_agrees_with_a_dense_one_and_refuses_what_has_no_minimum(count):
    rng, size = np.random.default_rng(0), 4
    H, coupling, far = (
        rng.normal(size=(count, size, size)),
        rng.normal(size=(count, size, size)),
        rng.random((count, size)),
    )
    H = H @ H.swapaxes(1, 2) + 20 * np.eye(size)
    coupling[-1:] = far[-2:] = 0
    lower = np.zeros((count + 2, size, count + 2, size))
    for frame in range(count):
        lower[frame : frame + 3, :, frame] = H[frame] / 2, coupling[frame], np.diag(far[frame])
    lower = lower[:count, :, :count].reshape(count * size, -1)
    sides = rng.normal(size=(3, count, size))
    solutions = solve_band(System(H, coupling, far, sides[0]), sides)
    np.testing.assert_allclose(solutions.reshape(3, -1) @ (lower + lower.T), sides.reshape(3, -1))
    with pytest.raises(np.linalg.LinAlgError):
        solve_band(System(-H, coupling, far, sides[0]), sides)
