"""Starts that need no fitting."""

import numpy as np
from jaxtyping import Float

from ....schemas.body import Poses
from ..kernels.data import HEADING, PITCH
from ..kernels.frame import Problem
from .looks import Matcher
from .model import rotvecs
from .placing import mask_centres, over_the_mask, spread_over_time
from .setup import Setup

OTHER_POSTURE = 0.4
"""A clip's mean posture is very different where it moves the skin by this share of its distance from the root."""


def facing_the_travel(setup: Setup, guess: Float[np.ndarray, "frame dof"]) -> list[Float[np.ndarray, "frame dof"]]:
    """Starts that point the way the subject goes, for one so unlike the rig that no view of it looks right.

    One is in the usual posture; another, where the rig's clips have one, in a very different one, such as folded wings.
    """
    course, frames, rays = setup.course(guess), setup.matcher.appearance.frames, mask_centres(setup.problem)[0]
    if course.travelling(guess).mean() < 0.5:
        return []
    # Travel in depth is too unsure to start from, unless there is no other.
    x, _, z = (np.diff(guess[:, :3], axis=0) + course.camera_steps).sum(0)
    heading, starts = np.arctan2(x, 0.1 * z), []
    for posture in _postures(setup):
        keyed = np.tile(posture, (len(frames), 1))
        keyed[:, HEADING] = heading
        keyed = [
            over_the_mask(setup.problem, frame, pose, rays[frame]) for frame, pose in zip(frames, keyed, strict=True)
        ]
        starts.append(spread_over_time(setup.problem, np.array(keyed), frames))
    return starts


def _postures(setup: Setup) -> Float[np.ndarray, "posture dof"]:
    postures = np.tile(setup.problem.prior.mean, (1 + len(setup.examples), 1))
    for posture, clip in zip(postures[1:], setup.examples, strict=True):
        rotvecs(posture)[1:] = (clip + setup.body.mirrored(clip)).mean(0)[1:] / 2
    points = setup.body.points(Poses(rotvecs(postures), np.zeros((len(postures), 3))))
    apart = np.linalg.norm(points - points[0], axis=-1).mean(1) / np.linalg.norm(points[0], axis=-1).mean()
    return postures[[0, apart.argmax()] if apart.max() > OTHER_POSTURE else [0]]


def nearest_render(problem: Problem, matcher: Matcher) -> Float[np.ndarray, "frame dof"]:
    """The published start: the neutral pose, seen as in the render whose features are most like the footage's."""
    appearance, pose, rays = matcher.appearance, np.zeros_like(problem.prior.mean), mask_centres(problem)[0]
    some = slice(None, None, 1 + len(appearance.frames) // 4)
    patches = appearance.features[some][appearance.cover[some] > 0].astype(np.float32)
    views = zip(appearance.view_features, appearance.view_sees, strict=True)
    x, y, z = appearance.view_directions[np.argmax([(patches @ seen[sees].T).max(1).mean() for seen, sees in views])]
    pose[[PITCH, HEADING]] = np.arcsin(y), -np.arctan2(x, z)
    keyed = [over_the_mask(problem, frame, pose, rays[frame]) for frame in appearance.frames]
    return spread_over_time(problem, np.array(keyed), appearance.frames)
