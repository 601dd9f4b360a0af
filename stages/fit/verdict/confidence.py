"""How far each limb of each frame is to be believed."""

import numpy as np
from jaxtyping import Float
from scipy.ndimage import gaussian_filter1d

from ....schemas.body import Poses
from ..body.pose import rotvecs
from ..problem import Attempt
from ..solution import AT_ONCE
from .signs import Signs

HALF_SURE = 0.06
"""The expected error, in body sizes, at which the confidence is a half."""


def confidence(attempt: Attempt, signs: Signs) -> Float[np.ndarray, "frame limb"]:
    """2^-(e / HALF_SURE)^2 for the expected error e. In a frame without the subject it is nil."""
    setup = attempt.problem.setup
    present = setup.samples.places["area"].sum(1) > 0
    error = _by_landmarks(attempt, signs) if setup.is_person else _by_outline(attempt, signs, present)
    return present[:, None] * 0.5 ** ((np.hypot(error, signs.wavering / 2) / HALF_SURE) ** 2)


def _by_landmarks(attempt: Attempt, signs: Signs) -> Float[np.ndarray, "frame limb"]:
    """A person's limb is the more likely wrong the less sure its landmarks are, and the further from them it lies."""
    setup = attempt.problem.setup
    assert setup.seen_markers
    in_limb = setup.body.limb[setup.markers.bones, None] == np.arange(len(setup.body.limb_roots))
    doubt = (1 - setup.seen_markers.confidence) @ (in_limb / np.maximum(in_limb.sum(0), 1))
    return gaussian_filter1d(0.02 + 0.09 * doubt + 0.7 * signs.astray, 1, axis=0)


def _by_outline(attempt: Attempt, signs: Signs, present: np.ndarray) -> Float[np.ndarray, "frame limb"]:
    """A limb is the more likely wrong the worse it and the whole body fit, the less of it shows, and the further it is
    from its usual place. The coefficients were fitted to films with known motion.
    """
    body = attempt.problem.setup.body
    turns = rotvecs(np.vstack([attempt.poses, attempt.problem.mean_pose]))
    turns[:, 0] = 0
    usual = body.points(Poses(turns[-1:], np.zeros((1, 3))))
    in_limb = body.point_limb[:, None] == np.arange(len(body.limb_roots))
    mean = in_limb / np.maximum(in_limb.sum(0), 1)
    chunks = np.array_split(turns[:-1], 1 + len(turns) // AT_ONCE)
    departure = np.vstack([np.linalg.norm(body.points(Poses(t, 0 * t[:, 0])) - usual, axis=-1) @ mean for t in chunks])
    hidden = 1 - signs.seen[:, body.surface.bones[:, 0]] @ mean
    local = gaussian_filter1d(1.9 * signs.misfit + 0.7 * signs.slip, 2, axis=0)
    return 0.004 + local + 1.9 * signs.misfit[present].mean() + 0.017 * hidden + 0.15 * departure
