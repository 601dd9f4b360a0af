"""A body that travels mostly goes the way it points, which tells its heading where the outline cannot."""

import numpy as np
from jaxtyping import Float

from ..body.pose import BONES, HEADING, X, Z
from .term import Stretch, System, Term

ASKEW = 0.25
"""The sine of the angle between heading and travel that is tolerated."""


def _cost(weight: float, stretch: Stretch, system: System | None) -> Float[np.ndarray, "frame"]:
    """log(1 + (sideways speed / tolerance)^2), and 1 for going backwards: a real sidestep is only discouraged."""
    left, ahead = stretch.travel.velocity[stretch.gaps].T
    tolerance = ASKEW**2 * (left**2 + ahead**2) + 1e-3
    weights = weight * stretch.travel.travelling[1:][stretch.gaps]
    if system:
        heading, lapses = stretch.poses[1:, HEADING], np.diff(stretch.seconds)
        early, late = np.zeros((2, len(left), 1, BONES))
        late[:, 0, X], late[:, 0, Z] = np.cos(heading) / lapses, -np.sin(heading) / lapses
        early -= late
        late[:, 0, HEADING] = -ahead
        system.add_between(early, late, left[:, None], (weights / (tolerance + left**2))[:, None])
    return np.pad(weights * (np.log1p(left**2 / tolerance) + (ahead < 0)), (1, 0))


COURSE = Term("course", over_time=_cost)
