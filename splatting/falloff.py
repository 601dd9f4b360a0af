"""A splat's alpha down a strip of LANES columns, at two multiplications a row in place of an exponential.

log2(alpha) is quadratic in the row, so the ratio between one row's alpha and the next one's is a geometric series.
"""

import math

import numpy as np

from .lanes import Lanes, exp2, if_less, kernel, minimum, spread
from .projection import XX, XY, YY
from .scene import MAX_ALPHA, MIN_ALPHA

Falloff = tuple[Lanes, Lanes, Lanes]  # alpha, its ratio to the next row's, and that ratio's ratio

_HALF_LOG2_E = np.float32(0.5 * math.log2(math.e))
_LOG2_UNDERFLOW = -120
_MAX_ROWS = 12  # rounding errors grow with the square of this
# A column that starts by underflowing stays too faint to draw for this many standard deviations.
_SAFE_DEVIATIONS = np.float32(math.sqrt(-2 * math.log(2) * _LOG2_UNDERFLOW) - math.sqrt(-2 * math.log(MIN_ALPHA)))


@kernel
def safe_rows(splats: np.ndarray, splat: int) -> int:
    """How many rows one falloff may serve."""
    return 1 + int(min(_SAFE_DEVIATIONS / np.sqrt(splats[splat, YY]), np.float32(_MAX_ROWS - 1)))


@kernel
def start_falloff(splats: np.ndarray, splat: int, log2_opacity: float, dx: Lanes, dy: Lanes) -> Falloff:
    """alpha = opacity exp(-dᵀ conic d / 2), at the offset d from the centre."""
    xx, xy, yy = -_HALF_LOG2_E * splats[splat, XX], -_HALF_LOG2_E * splats[splat, XY], -_HALF_LOG2_E * splats[splat, YY]
    slope = (xy + xy) * dx + yy * dy
    power = log2_opacity + xx * dx * dx + slope * dy
    alpha = if_less(_LOG2_UNDERFLOW, power, exp2(power), 0)
    ratio = if_less(_LOG2_UNDERFLOW, power, exp2(slope + yy * (dy + 1)), 0)
    return alpha, ratio, exp2(spread(yy + yy))


@kernel
def next_row(falloff: Falloff) -> tuple[Lanes, Falloff]:
    """This row's alpha as it is drawn, and the falloff of the row below."""
    alpha, ratio, curvature = falloff
    return if_less(MIN_ALPHA, alpha, minimum(alpha, MAX_ALPHA), 0), (alpha * ratio, ratio * curvature, curvature)
