"""A rival for a body that sits, lies, rears or falls: it is followed outwards from the frame that is surest.

The knockout takes the body to be on its feet throughout, and bends the camera and the build until it seems so.
"""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Int

from ....schemas.progress import track
from ..body.pose import LIFT, Y, camera_direction, rotvecs
from ..body.prior import any_posture
from ..objective import IS_MISFIT, RANKS, term_costs
from ..problem import Attempt, KeyFits, Problem
from ..solver.build import polish
from ..terms import NAMES
from ..threads import side_by_side
from .headings import fit_key_frames
from .knockout import FAIR_MISFIT, Entrant, begin
from .outwards import outwards
from .placing import placed_at_keys
from .starts import other_postures
from .sweep import swept

BEST_KEYS = 2
UNEVEN = 22
"""How much worse than the best the key frames must often fit the standing rig, for the posture to have changed."""
ADRIFT = 3.0
"""What `course` costs a body that slides sideways or backwards for much of the clip."""
CLEAREST = 0.3
"""The share of the frames on which the build is decided."""
MARGIN = 2.0
"""By which it must beat the answer on its feet."""
TURNED_ROUND = 15.0
"""What a start pays for facing the other way than that answer."""
TIPPED, SUNK = 0.5, 0.7
"""A body is off its feet if it leans by so many radians, or its middle is at this share of its height."""
REARED = 0.1
"""A body without legs has left its usual posture if it stands so many body sizes taller."""
SLOPING = 10.0
"""What a body without limbs pays for fitting as a ramp that leaves the floor: that is one that rears, seen wrongly."""
OFTEN = 0.25
"""An answer that is off its feet for this share of the frames is set free too, if it is the better one."""
BY_RENDERS = np.isin(NAMES, ("features", "matches"))
"""The rig was rendered standing, so these terms favour a standing answer in any frame."""
ROUNDS = 2
NOT_WALKING = {"course": 0, "gait": 0}


class Start(NamedTuple):
    frame: int
    pose: Float[np.ndarray, "dof"]


def in_any_posture(standing: Attempt) -> Attempt:
    setup, keys = standing.problem.setup, standing.problem.standing_fits
    assert keys
    prior = any_posture(setup.body, setup.examples, setup.settings.examples)
    free = replace(Problem.of(setup), prior=prior).scaled(**NOT_WALKING)
    freed = Attempt(replace(standing.problem, prior=prior).scaled(**NOT_WALKING), standing.poses)
    present, is_limbless = term_costs(standing), len(setup.body.limb_roots) == 1
    # A body without limbs can be bent to a few frames of any film.
    misfit = np.quantile(present @ IS_MISFIT, 0.5 if is_limbless else CLEAREST / 2)
    never_stands = misfit > FAIR_MISFIT and setup.travel(standing.poses).stays_put
    if never_stands and is_limbless:
        reared, lying = Entrant.of(_holding_a_posture(free, _best_frames(keys))), Entrant.of(polish(freed, 1))
        is_sloping = _off_its_feet(lying.attempt).mean() > OFTEN
        held = (reared if reared.cost < lying.cost + SLOPING * is_sloping else lying).attempt
        return held if _off_its_feet(held).mean() > OFTEN else standing
    starts = _where_it_stands(standing, keys, present[:, NAMES.index("course")].mean() > ADRIFT)
    starts += _from_other_postures(free, _best_frames(keys)) if never_stands else []
    begun = zip(side_by_side(partial(_begin, free), starts), starts, strict=True)
    if not (fallen := [(attempt, start.frame) for attempt, start in begun if _off_its_feet(attempt).any()]):
        return standing
    best, surest = min(fallen, key=lambda each: Entrant.of(each[0]).cost)
    followed = _follow(best, surest)
    if not (off_its_feet := _off_its_feet(followed)).any():
        return standing
    rival = polish(freed, 1)
    ranks = RANKS * ~np.outer(off_its_feet, BY_RENDERS)
    costs = [(term_costs(one) * ranks).sum(1).mean() for one in (followed, rival)]
    if costs[0] + MARGIN < costs[1]:
        return followed
    return _follow(outwards(rival, surest), surest) if _off_its_feet(rival).mean() > OFTEN else standing


def _where_it_stands(standing: Attempt, keys: KeyFits, is_adrift: bool) -> list[Start]:
    """Where the standing rig fits best, if that is far better than elsewhere.

    A body on its side can pass for one that stands further off. So one that drifts is followed from either end too.
    """
    best = keys.costs.min(1)
    chosen = {0, len(best) - 1} if is_adrift else set()
    turned = (camera_direction(keys.poses) * camera_direction(standing.poses[keys.frames, None])).sum(-1) < 0
    costs = keys.costs + TURNED_ROUND * turned
    if np.quantile(best, 0.75) - best.min() > UNEVEN:
        chosen.add(int(costs.min(1).argmin()))
    return [Start(int(keys.frames[key]), keys.poses[key, costs[key].argmin()]) for key in sorted(chosen)]


def _best_frames(keys: KeyFits) -> Int[np.ndarray, "frame"]:
    return keys.frames[keys.costs.min(1).argsort()[:BEST_KEYS]]


def _best_start(fits: KeyFits) -> tuple[float, Start]:
    side = fits.costs.mean(0).argmin()
    key = fits.costs[:, side].argmin()
    return float(fits.costs[:, side].mean()), Start(int(fits.frames[key]), fits.poses[key, side])


def _from_other_postures(free: Problem, frames: Int[np.ndarray, "frame"]) -> list[Start]:
    """Those from which even the frames that the standing rig fits best are fitted better."""
    if not (postures := other_postures(free)):
        return []
    usual, *others = (_best_start(fit_key_frames(free, frames, posture)) for posture in (free.mean_pose, *postures))
    return [start for cost, start in others if cost < usual[0]]


def _holding_a_posture(free: Problem, frames: Int[np.ndarray, "frame"]) -> Attempt:
    """A body without limbs shows nothing of its depth, and would wander in it if it were followed frame by frame."""

    def held(posture: np.ndarray) -> Attempt:
        start = _best_start(fit_key_frames(free, frames, posture))[1]
        return polish(begin(free, _standing_as_in(free, start.pose, start.frame)), 4)

    attempt, setup = min(side_by_side(held, other_postures(free)), key=lambda one: Entrant.of(one).cost), free.setup
    for number in track(range(ROUNDS), "Following any posture"):
        rng = np.random.default_rng([setup.seed, number])
        attempt = polish(swept(attempt, number % 2 == 1, setup.settings.restarts, rng), 3)
    return attempt


def _begin(free: Problem, start: Start) -> Attempt:
    poses = _standing_as_in(free, start.pose, start.frame)
    return outwards(Attempt(free.seen_as_in(poses), poses), start.frame)


def _off_its_feet(attempt: Attempt) -> Bool[np.ndarray, "frame"]:
    poses = attempt.poses
    tilts = np.linalg.norm(rotvecs(poses)[:, 0, ::2], axis=1)
    if not len((body := attempt.problem.setup.body.thinned(100)).legs):
        heights = np.ptp(body.points(attempt.solution().poses)[..., 1], axis=1)
        return (tilts > TIPPED) | (heights > np.ptp(body.surface.points[:, 1]) + REARED)
    return (tilts > TIPPED) | (poses[:, Y] < SUNK * attempt.problem.model.joints[0, 1])


def _follow(attempt: Attempt, surest: int) -> Attempt:
    setup = attempt.problem.setup
    rng, restarts = np.random.default_rng(setup.seed), setup.settings.restarts
    for number in track(range(ROUNDS), "Following any posture"):
        attempt = outwards(attempt, surest) if number else attempt
        misfit = term_costs(attempt) @ IS_MISFIT
        clearest = np.flatnonzero(misfit <= np.quantile(misfit, CLEAREST))
        attempt = polish(Attempt(replace(attempt.problem, build_frames=clearest), attempt.poses), 3)
        attempt = polish(swept(attempt, number % 2 == 1, restarts, rng), 1)
    return attempt


def _standing_as_in(problem: Problem, pose: Float[np.ndarray, "dof"], frame: int) -> Float[np.ndarray, "frame dof"]:
    """That pose throughout, over the mask, and with its feet on the floor in that frame."""
    poses = placed_at_keys(problem, pose)
    body = problem.setup.body
    lowest = body.thinned(400).points(Attempt(problem, poses[[frame] * len(poses)]).solution().poses)[0, :, 1].min()
    poses[:, [Y, LIFT]] -= lowest
    return poses
