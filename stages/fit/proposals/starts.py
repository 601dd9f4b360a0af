"""Starts that need no fitting."""

import numpy as np
from jaxtyping import Float

from ....schemas.body import Body, Poses
from ..body.pose import HEADING, PITCH, rotvecs
from ..problem import Attempt, Problem
from .placing import placed_at_keys

OTHER_POSTURE = 0.4
"""A clip's mean posture is very different where it moves the skin by this share of its distance from the root."""
RAISED_SHARES = (0.3, 0.42, 0.55)
"""Of a limbless body that rears."""


def facing_the_travel(
    problem: Problem, guess: Float[np.ndarray, "frame dof"], fits_badly: bool
) -> list[Float[np.ndarray, "frame dof"]]:
    """Starts that point the way the subject goes: in the usual posture, if the rig `fits_badly` from all round.

    A very different posture of the rig's clips is always tried, as folded wings fit no better than spread ones edge on.
    """
    travel = problem.setup.travel(guess)
    if travel.stays_put:
        return []
    x, _, z = (np.diff(guess[:, :3], axis=0) + travel.camera_steps).sum(0)
    postures = _from_clips(problem)[:1] + ([problem.mean_pose.copy()] if fits_badly else [])
    for posture in postures:
        # Travel in depth is too unsure to start from, unless there is no other.
        posture[HEADING] = np.arctan2(x, 0.1 * z)
    return [placed_at_keys(problem, posture) for posture in postures]


def other_postures(problem: Problem) -> list[Float[np.ndarray, "dof"]]:
    """Those of the rig's clips; and a body without limbs may rear."""
    body = problem.setup.body
    rearing = [problem.mean_pose.copy() for _ in RAISED_SHARES if len(body.limb_roots) == 1]
    for posture, share in zip(rearing, RAISED_SHARES, strict=False):
        rotvecs(posture)[:, 0] += reared(body, share)
    return rearing + _from_clips(problem)[:2]


def reared(body: Body, share: float) -> Float[np.ndarray, "bone"]:
    """Each bone's turn about x, such that this share of the body stands upright, with the head level."""
    ahead = (body.joints[:, 2] + body.tips[:, 2]) / 2
    behind_the_nose = (body.tips[:, 2].max() - ahead) / np.ptp(body.tips[:, 2])
    pitch = np.interp(behind_the_nose, [0.05, 0.2, share - 0.05, share + 0.1], [0, -np.pi / 2, -np.pi / 2, 0])
    return pitch - np.append(pitch, 0)[body.parents]


def _from_clips(problem: Problem) -> list[Float[np.ndarray, "dof"]]:
    """The clips' mean postures that are very different from the usual one, the most different first."""
    body, examples = problem.setup.body, problem.setup.examples
    postures = np.tile(problem.mean_pose, (1 + len(examples), 1))
    for posture, clip in zip(postures[1:], examples, strict=True):
        rotvecs(posture)[1:] = (clip + body.mirrored(clip)).mean(0)[1:] / 2
    points = body.points(Poses(rotvecs(postures), np.zeros((len(postures), 3))))
    apart = np.linalg.norm(points - points[0], axis=-1).mean(1) / np.linalg.norm(points[0], axis=-1).mean()
    return [postures[index] for index in np.argsort(-apart) if apart[index] > OTHER_POSTURE]


def nearest_render(start: Attempt) -> Attempt:
    """The published start: the neutral pose, seen as in the render whose features are most like the footage's."""
    problem = start.problem
    appearance = problem.setup.features.found.appearance
    some = slice(None, None, 1 + len(appearance.frames) // 4)
    patches = appearance.features[some][appearance.cover[some] > 0].astype(np.float32)
    views = zip(appearance.view_features, appearance.view_sees, strict=True)
    x, y, z = appearance.view_directions[np.argmax([(patches @ seen[sees].T).max(1).mean() for seen, sees in views])]
    pose = np.zeros_like(problem.mean_pose)
    pose[[PITCH, HEADING]] = np.arcsin(y), -np.arctan2(x, z)
    return Attempt(problem, placed_at_keys(problem, pose))
