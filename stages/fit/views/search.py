"""Goes on from the fit to the main video alone, now against every view that agrees with it."""

from dataclasses import replace
from functools import partial

import numpy as np
from jaxtyping import Bool

from ....schemas.progress import track
from ..objective import RANKS, term_costs
from ..problem import Attempt
from ..proposals.mirroring import mirrored_in_depth
from ..proposals.sweep import swept
from ..solver.build import polish
from ..threads import side_by_side
from .aiming import DEPARTURE_PRECISION, aimed, first_camera, followed
from .cameras import TracedView, reweighted, through, view_weights
from .trust import agreements, trust

FIRST_TRUST = 0.7
"""The least weight of a view in the first round, before its misfit means anything."""
DEPTH_IN_VIEW = 0.3
"""From this weight a frame on..."""
BONE_FREEDOM, ROOT_FREEDOM = 1.9, 3.0
"""...joints may bend, and the body lean, this many times as far."""
ROUNDS = 3


def with_placed_views(attempt: Attempt) -> Attempt:
    setup = attempt.problem.setup
    return _registered([TracedView.of(view, setup) for view in setup.views], attempt) if setup.views else attempt


def with_views(alone: Attempt) -> Attempt:
    """A view is judged only by a fit that has not seen it. Where none agrees, the poses are left as they are."""
    setup = alone.problem.setup
    if not setup.views:
        return alone
    settings = setup.settings
    sources = [TracedView.of(view, setup) for view in setup.views]
    rivals = side_by_side(partial(_registered, sources), [alone, polish(mirrored_in_depth(alone), 2)])
    # One rival speaks for all the views: a run that is played backwards looks like its mirror image.
    agrees = max(map(agreements, rivals), key=np.sum) > settings.agreement
    if not agrees.any() or not settings.views:
        return reweighted(rivals[0], [0.0] * len(sources))

    def weighed(attempt: Attempt, agrees: Bool[np.ndarray, "view"], least: float = 0) -> Attempt:
        weights = [settings.views * ok * np.maximum(one, least) for ok, one in zip(agrees, trust(attempt), strict=True)]
        share = min(np.concatenate(weights).sum() / len(attempt.poses) / DEPTH_IN_VIEW, 1)
        prior = alone.problem.prior.widened(1 + share * (BONE_FREEDOM - 1), 1 + share * (ROOT_FREEDOM - 1))
        return reweighted(Attempt(replace(attempt.problem, prior=prior), attempt.poses), weights)

    first = weighed(rivals[0], agrees, FIRST_TRUST)
    mirrored = Attempt(replace(rivals[1].problem, prior=first.problem.prior), rivals[1].poses)
    mirrored = reweighted(mirrored, view_weights(first))
    attempt = min(side_by_side(partial(_play_round, 0), [first, mirrored]), key=_cost)
    if not agrees.all():
        fresh = _registered(sources, attempt)
        cameras = [(attempt if ok else fresh).problem.view_cameras[view] for view, ok in enumerate(agrees)]
        agrees |= agreements(fresh) > settings.agreement
        attempt = through(attempt, cameras, [1.0] * len(cameras))
    for number in track(range(1, ROUNDS), "Fitting the other views"):
        attempt = _play_round(number, weighed(attempt, agrees))
    return _polish(weighed(attempt, agrees), 1)


def _registered(sources: list[TracedView], attempt: Attempt) -> Attempt:
    """Brings the views' cameras to a body that stays as it is."""
    cameras, weights = [first_camera(attempt, source) for source in sources], [1.0] * len(sources)
    loose = through(Attempt(attempt.problem.scaled(tolerance=3), attempt.poses), cameras, weights)
    for _ in range(5):
        loose = aimed(loose, poses_follow=False)
    return through(attempt, followed(loose).problem.view_cameras, weights)


def _polish(attempt: Attempt, rounds: int) -> Attempt:
    for _ in range(rounds):
        attempt = polish(aimed(attempt), 1)
        attempt = followed(reweighted(attempt, view_weights(attempt)))
    return attempt


def _play_round(number: int, attempt: Attempt) -> Attempt:
    setup = attempt.problem.setup
    rng = np.random.default_rng([setup.seed, number, 1])
    attempt = _polish(attempt, 1 if number else 3)
    return _polish(swept(attempt, number % 2 == 1, setup.settings.restarts // 2, rng), 2)


def _cost(attempt: Attempt) -> float:
    departures = sum(camera.departure**2 @ DEPARTURE_PRECISION for camera in attempt.problem.view_cameras)
    return float(term_costs(attempt).mean(0) @ RANKS + departures)
