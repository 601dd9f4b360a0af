"""The fitted body as discs on a picture."""

import numpy as np
from jaxtyping import Float

from ...schemas.body import TRUNK
from ...schemas.motion import Overlay
from .solution import Solution

TRUNK_COLOUR, LEFT_COLOUR, RIGHT_COLOUR = (0.9, 0.85, 0.6), (0.95, 0.3, 0.2), (0.2, 0.45, 0.95)


def overlay(solution: Solution, K: Float[np.ndarray, "3 3"]) -> Overlay:
    body, (pixels, depths) = solution.body, solution.project(K)
    side = np.where(body.tips[body.surface.bones[:, :1], 0] > 0, LEFT_COLOUR, RIGHT_COLOUR)
    colours = np.where(body.point_limb[:, None] == TRUNK, TRUNK_COLOUR, side)
    return Overlay(pixels, depths, float(0.65 * body.surface.spacing * K[0, 0]) / depths, colours.astype(np.float32))
