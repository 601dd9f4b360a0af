"""Cuts the splats' boxes into strips, LANES columns wide, in the order of drawing.

Splats are a few pixels wide, so most are one strip. A flat list of them, in integers, lets the processor see far
ahead of the arithmetic. Lanes right of a splat's box are too faint to be drawn.
"""

import numpy as np

from .lanes import LANES, Lanes, kernel, lane_numbers
from .memory import prefetch
from .table import BOTTOM, LEFT, RIGHT, SAFE_ROWS, TOP, X, Y

STRIP_FIELDS = 4  # its splat, its left column, its top row and its number of rows
_HALF = np.float32(0.5)
# In the order of depth, splats lie all over their tables. So each is fetched this many before it is needed.
_AHEAD = 12


@kernel
def _box(splats: np.ndarray, splat: int) -> tuple[int, ...]:
    box = splats[splat]
    return int(box[LEFT]), int(box[RIGHT]), int(box[TOP]), int(box[BOTTOM]), int(box[SAFE_ROWS])


@kernel
def count_strips(splats: np.ndarray) -> tuple[int, int]:
    """The number of strips, and of rows in them all."""
    strips = rows = 0
    for splat in range(len(splats)):
        if splats[splat, RIGHT] > 0:
            left, right, top, bottom, safe_rows = _box(splats, splat)
            across, height = (right - left + LANES - 1) // LANES, bottom - top
            strips += across if height <= safe_rows else across * ((height + safe_rows - 1) // safe_rows)
            rows += across * height
    return strips, rows


@kernel
def cut_strips(splats: np.ndarray, order: np.ndarray, strips: np.ndarray) -> None:
    count = 0
    for i, splat in enumerate(order):
        prefetch(splats, (order[min(i + _AHEAD, len(order) - 1)], LEFT))
        x, right, top, bottom, safe_rows = _box(splats, np.uintp(splat))
        y = top
        while x < right:
            strip = strips[np.uintp(count)]
            strip[0], strip[1], strip[2], strip[3] = splat, x, y, min(safe_rows, bottom - y)
            count += 1
            x, y = (x, y + safe_rows) if y + safe_rows < bottom else (x + LANES, top)


@kernel
def strip_at(strips: np.ndarray, index: int) -> tuple:
    strip = strips[np.uintp(index)]
    return np.uintp(strip[0]), np.intp(strip[1]), np.intp(strip[2]), np.intp(strip[3])


@kernel
def coming_splat(strips: np.ndarray, index: int, way: int) -> int:
    """The one to prefetch, on the way up (1) or down (-1) the strips."""
    return strips[np.uintp(min(max(index + way * _AHEAD, 0), len(strips) - 1)), 0]


@kernel
def offsets(splats: np.ndarray, splat: int, x: int, y: int) -> tuple[Lanes, float]:
    """From the splat's centre to the centres of LANES pixels."""
    return (lane_numbers() + _HALF) + (np.float32(x) - splats[splat, X]), np.float32(y) + _HALF - splats[splat, Y]
