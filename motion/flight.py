"""In a leap the body's middle goes straight on, and rises and falls in a parabola."""

import numpy as np
from jaxtyping import Bool, Float

from ..schemas.body import Body, Poses
from .contacts import leg_length
from .signals import stretches
from .support import POINTS, lowest

CLEAR = 0.06
"""Leg lengths between the floor and a body that has left it."""
SHORTEST_SECONDS, LONGEST_SECONDS = 0.2, 1.2
STRAY = 0.25
"""A path that is further from the parabola than this share of the leap's height is a climb, or flapping."""


def ballistic(body: Body, poses: Poses, seconds: Float[np.ndarray, "frame"], held: Bool[np.ndarray, "frame"]) -> Poses:
    """Each leap keeps its take-off, its landing and its height: the scale, and so the pull, is not known.

    In `held` frames something other than the floor bears the body.
    """
    if not len(body.legs):
        return poses
    heights, middle, root = lowest(body, poses), body.thinned(POINTS).points(poses).mean(1), poses.root.copy()
    for aloft in stretches((heights > CLEAR * leg_length(body)) & ~held):
        if aloft.start == 0 or aloft.stop == len(seconds):
            continue
        leap = slice(aloft.start - 1, aloft.stop + 1)
        times, path = seconds[leap] - seconds[leap][0], middle[leap]
        if not SHORTEST_SECONDS <= times[-1] <= LONGEST_SECONDS:
            continue
        done = times / times[-1]
        shift, arc = path[0] + np.outer(done, path[-1] - path[0]) - path, 4 * done * (1 - done)
        rise = -shift[:, 1] @ arc / (arc @ arc)
        shift[:, 1] += rise * arc
        if np.abs(shift[:, 1]).max() < STRAY * rise and (heights[leap] + shift[:, 1])[1:-1].min() > 0:
            root[leap] += shift
    return Poses(poses.rotvecs, root)
