"""Goes on from the fit to the real video alone, now against every view that agrees with it."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from jaxtyping import Float
from scipy.ndimage import gaussian_filter1d

from ....schemas.progress import track
from ..kernels.data import BONES, Prior
from ..search.moves import polish, turned_inside_out, untangle
from ..search.ranking import RANKING, costs
from ..search.setup import Attempt
from ..threads import side_by_side
from .aiming import TURN_PRECISION, aimed, first_mounts, followed
from .cameras import Mount, Panel
from .trust import agreements, misfits

FIRST_HEARING = 0.7
"""The least weight of a view in the first round, before its misfit means anything."""
LEAST = 0.12
"""A view's usual weight stays above this. Or else a view that the fit has not reached yet would never pull it."""
FINE = 0.004
"""A misfit of this size, in `Outlines.unit`, is as good as none."""
FREEDOM, ROOT_FREEDOM, ENOUGH = 1.9, 3.0, 0.3
"""Depth is in view from this weight a frame on. Joints may then bend, and the body lean, this many times as far."""
ROUNDS = 3


@dataclass(frozen=True)
class Joint:
    attempt: Attempt
    mounts: list[Mount]


def search_views(panel: Panel, attempt: Attempt, seed: int) -> Joint:
    """A view is judged only by a fit that has not seen it. Where none agrees, the poses are left as they are."""
    settings, shots = panel.setup.settings, np.diff(panel.firsts)
    rival = polish(panel.setup, turned_inside_out(panel.setup, attempt), 2)
    joints = side_by_side(partial(register, panel), [attempt, rival])
    heard = np.max([agreements(panel, joint.attempt) for joint in joints], axis=0) > settings.agreement
    if not heard.any() or not settings.views:
        return _mounted(panel, attempt, joints[0].mounts, np.zeros(shots.sum()))
    most = settings.views * np.repeat(heard, shots)
    weights = most * np.maximum(_trust(panel, joints[0].attempt), FIRST_HEARING)
    joint = min(side_by_side(partial(_play_round, panel, weights, 0, seed), joints), key=partial(_cost, panel))
    if not heard.all():
        fresh = register(panel, joint.attempt)
        mounts = [(joint if was_heard else fresh).mounts[view] for view, was_heard in enumerate(heard)]
        heard |= agreements(panel, fresh.attempt) > settings.agreement
        most = settings.views * np.repeat(heard, shots)
        joint = _mounted(panel, joint.attempt, mounts, most)
    for number in track(range(1, ROUNDS), "Fitting the other views"):
        joint = _play_round(panel, most * _trust(panel, joint.attempt), number, seed, joint)
    return _polish(panel, joint, most * _trust(panel, joint.attempt), 1)


def register(panel: Panel, attempt: Attempt) -> Joint:
    """Brings the views' cameras to a body that stays as it is."""
    weights, strict = np.ones(panel.firsts[-1]), attempt.problem.weights
    loose = replace(attempt, problem=attempt.problem._replace(weights=strict._replace(tolerance=3 * strict.tolerance)))
    joint = _mounted(panel, loose, first_mounts(panel, attempt), weights)
    for step in (*[partial(aimed, rigid=True)] * 5, followed):
        joint = _mounted(panel, loose, step(panel, joint.attempt, joint.mounts), weights)
    return _mounted(panel, attempt, joint.mounts, weights)


def _mounted(panel: Panel, attempt: Attempt, mounts: list[Mount], weights: np.ndarray) -> Joint:
    prior = _loosened(panel.setup.problem.prior, min(weights.sum() / len(attempt.poses) / ENOUGH, 1))
    problem = attempt.problem._replace(sights=panel.sights(attempt, mounts, weights), prior=prior)
    return Joint(replace(attempt, problem=problem), mounts)


def _loosened(prior: Prior, share: float) -> Prior:
    spreads = np.full(len(prior.mean), 1 + share * (FREEDOM - 1))
    spreads[BONES : BONES + 3] = 1 + share * (ROOT_FREEDOM - 1)
    return prior._replace(precision=prior.precision / np.outer(spreads, spreads))


def _trust(panel: Panel, attempt: Attempt) -> Float[np.ndarray, "shot"]:
    """As the inverse of a variance: a picture that fits twice as badly as the real video counts a quarter."""
    (main, aside), weights = misfits(panel, attempt), []
    for misfit in np.split(aside, panel.firsts[1:-1]):
        ratio = (np.median(main[main > 0]) + FINE) / (np.maximum(misfit, gaussian_filter1d(misfit, 1)) + FINE)
        weights.append(np.minimum(ratio**2 * max(LEAST / np.median(ratio**2), 1), 1))
    return np.concatenate(weights)


def _polish(panel: Panel, joint: Joint, weights: np.ndarray, rounds: int) -> Joint:
    for _ in range(rounds):
        joint = _mounted(panel, joint.attempt, joint.mounts, weights)
        joint = _mounted(panel, joint.attempt, aimed(panel, joint.attempt, joint.mounts), weights)
        attempt = polish(panel.setup, joint.attempt, 1)
        joint = _mounted(panel, attempt, joint.mounts, weights)
        joint = _mounted(panel, attempt, followed(panel, joint.attempt, joint.mounts), weights)
    return joint


def _play_round(panel: Panel, weights: np.ndarray, number: int, seed: int, joint: Joint) -> Joint:
    joint, rng = _polish(panel, joint, weights, 1 if number else 3), np.random.default_rng([seed, number, 1])
    attempt = untangle(panel.setup, joint.attempt, number % 2 == 1, panel.setup.settings.restarts // 2, rng)
    return _polish(panel, Joint(attempt, joint.mounts), weights, 2)


def _cost(panel: Panel, joint: Joint) -> float:
    turned = sum(mount.turn**2 @ TURN_PRECISION for mount in joint.mounts)
    return float(costs(panel.setup, joint.attempt) @ RANKING + turned)
