"""First guesses of the camera and the heading, from a few frames each fitted from all round."""

import numpy as np
from jaxtyping import Float

from ..kernels.data import HEADING, PITCH
from ..kernels.frame import Problem, fit_frame, no_backdrop, room_for_rows
from ..kernels.posing import new_placed
from ..threads import side_by_side
from .looks import Matcher
from .model import whole
from .placing import mask_centres, over_the_mask, spread_over_time
from .setup import Setup
from .sweep import NO_TARGETS

HEADINGS = np.radians(np.arange(0, 360, 30))
PITCHES = np.radians([10, 40])
KEYS_A_SECOND, FEWEST_KEYS = 2.5, 5
HOPELESS = 45
"""A view that costs this much more than the best is not tried."""
ALIKE = np.cos(np.radians(25))
FRONT = 3
TURNING = 10.0
"""The cost of turning by a radian a second, squared."""


def camera_direction(poses: Float[np.ndarray, "*frame dof"]) -> Float[np.ndarray, "*frame xyz"]:
    """From the body towards the camera, in body axes."""
    pitch, heading = poses[..., PITCH], poses[..., HEADING]
    return np.stack([-np.sin(heading) * np.cos(pitch), np.sin(pitch), np.cos(heading) * np.cos(pitch)], axis=-1)


def facing_cost(poses: Float[np.ndarray, "frame dof"]) -> float:
    """People film fronts more often than backs, which settles what nothing else does."""
    return -FRONT * float(camera_direction(poses)[:, 2].mean())


def first_guesses(setup: Setup) -> list[Float[np.ndarray, "frame dof"]]:
    """The best paths of headings through the key frames that differ from one another."""
    problem, matcher, seconds = setup.problem, setup.matcher, setup.seconds
    described = matcher.appearance.frames
    keys = np.unique(
        np.linspace(0, len(described) - 1, max(FEWEST_KEYS, int(KEYS_A_SECOND * seconds[-1]))).round().astype(int)
    )
    frames = described[keys]
    views = [(pitch, heading) for pitch in PITCHES for heading in HEADINGS]
    fits = side_by_side(lambda view: _fit_view(problem, matcher, keys, *view), views)
    costs, poses = np.array([cost for cost, _ in fits]).T, np.array([pose for _, pose in fits]).swapaxes(0, 1)

    # Dynamic programming from both ends gives the best path through each view of the middle frame.
    middle, links = len(frames) // 2, {}
    totals = costs.copy()
    for key, last in [(k, k - 1) for k in range(1, middle + 1)] + [
        (k, k + 1) for k in range(len(frames) - 2, middle - 1, -1)
    ]:
        turn = _wrapped(poses[key, :, None, HEADING] - poses[last, :, HEADING]) / max(
            abs(seconds[frames[key]] - seconds[frames[last]]), 0.1
        )
        tilt = poses[key, :, None, PITCH] - poses[last, :, PITCH]
        through = totals[last] + TURNING * turn**2 + 100 * tilt**2
        totals[key] += through.min(1)
        links[key, last] = through.argmin(1)

    guesses, ranks = [], totals[middle] / len(frames)
    for view in range(len(views)):
        path = {middle: view}
        for (key, last), link in reversed(links.items()):
            path[last] = link[path[key]]
        guesses.append(
            spread_over_time(problem, np.array([poses[key, path[key]] for key in range(len(frames))]), frames)
        )
        ranks[view] += setup.course(guesses[-1]).cost(guesses[-1]) + facing_cost(guesses[-1])
    kept = []
    for guess in (guesses[view] for view in ranks.argsort() if ranks[view] < ranks.min() + HOPELESS):
        if all(np.quantile((camera_direction(guess) * camera_direction(other)).sum(1), 0.8) < ALIKE for other in kept):
            kept.append(guess)
    return kept[: setup.settings.cameras]


def _wrapped(angle: np.ndarray) -> np.ndarray:
    return (angle + np.pi) % (2 * np.pi) - np.pi


def _fit_view(
    problem: Problem, matcher: Matcher, keys: np.ndarray, pitch: float, heading: float
) -> tuple[np.ndarray, np.ndarray]:
    model, size = problem.model, len(problem.prior.mean)
    start = problem.prior.mean.copy()
    start[[PITCH, HEADING]] = pitch, heading
    looks = matcher.looks(camera_direction(start), keys)
    problem = problem._replace(looks=looks, weights=problem.weights._replace(floor=0.0))
    rigid, jointed = whole(model, np.r_[:3, HEADING]), whole(model, np.r_[:3, HEADING:size])
    placed, rows, hold = new_placed(model), room_for_rows(problem), np.zeros(size)
    hold[HEADING] = 30
    empty, rays = no_backdrop(problem), mask_centres(problem)[0]
    costs, poses = [], []
    for frame in matcher.appearance.frames[keys]:
        pose = over_the_mask(problem, frame, start, rays[frame])
        for part, tolerance, steps in ((rigid, 3, 3), (jointed, 2, 3), (jointed, 1, 4)):
            loose = problem._replace(weights=problem.weights._replace(tolerance=tolerance * problem.weights.tolerance))
            cost = fit_frame(loose, frame, pose, part, empty, NO_TARGETS, hold, steps, placed, rows)[0]
        costs.append(cost)
        poses.append(pose)
    return np.array(costs), np.array(poses)
