"""A splat's alpha down a strip of LANES columns, at two multiplications a row in place of an exponential.

log2(alpha) is quadratic in the row, so the ratio between one row's alpha and the next one's is a geometric series.
"""

import math

import numpy as np

from .lanes import Lanes, exp2, if_less, kernel, minimum, sqrt
from .scene import MIN_ALPHA
from .table import XX, XY, YY

Falloff = tuple[Lanes, Lanes, Lanes]  # alpha, its ratio to the next row's, and that ratio's ratio

_MINUS_HALF_LOG2_E = np.float32(-0.5 * math.log2(math.e))
_LOG2_UNDERFLOW = -120
_MAX_ROWS = 12  # rounding errors grow with the square of this
# A column that starts by underflowing stays too faint to draw for this many standard deviations.
_SAFE_DEVIATIONS = np.float32(math.sqrt(-2 * math.log(2) * _LOG2_UNDERFLOW) - math.sqrt(-2 * math.log(MIN_ALPHA)))


@kernel
def plan_falloff(conic_yy: Lanes) -> tuple[Lanes, Lanes]:
    """The ratio's ratio, and how many rows one falloff may serve."""
    return exp2(2 * _MINUS_HALF_LOG2_E * conic_yy), 1 + minimum(_SAFE_DEVIATIONS / sqrt(conic_yy), _MAX_ROWS - 1)


@kernel
def start_falloff(splats: np.ndarray, splat: int, log2_opacity: float, dx: Lanes, dy: float) -> tuple[Lanes, Lanes]:
    """alpha = opacity exp(-dᵀ conic d / 2), at the offset d from the centre, and its ratio to the next row's."""
    xx, xy = _MINUS_HALF_LOG2_E * splats[splat, XX], (_MINUS_HALF_LOG2_E + _MINUS_HALF_LOG2_E) * splats[splat, XY]
    yy = _MINUS_HALF_LOG2_E * splats[splat, YY]
    slope = xy * dx + yy * dy
    power = log2_opacity + xx * dx * dx + slope * dy
    # Where alpha underflows the ratio is meaningless, but a product of zero or NaN is not drawn.
    return if_less(_LOG2_UNDERFLOW, power, exp2(power), 0), exp2(slope + (yy * dy + yy))


@kernel
def next_row(falloff: Falloff) -> tuple[Lanes, Falloff]:
    """This row's alpha, or zero where it is too faint, and the falloff of the row below."""
    alpha, ratio, curvature = falloff
    return if_less(MIN_ALPHA, alpha, alpha, 0), (alpha * ratio, ratio * curvature, curvature)
