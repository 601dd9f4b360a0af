"""One frame's strips to pixels, a row of LANES pixels at a time.

A frame's canvas fits the cache, so there are no tiles: each strip in turn is drawn in its own place. The canvas's rows
are padded by LANES. Each row of each strip leaves its weights on a tape, which the backward pass rewinds.
"""

import numpy as np

from .falloff import Falloff, next_row, start_falloff
from .lanes import LANES, if_less, kernel, minimum, negative, spread
from .memory import load, prefetch, store
from .scene import MAX_ALPHA, MIN_TRANSMITTANCE
from .strips import coming_splat, offsets, strip_at
from .table import CURVATURE

CHANNELS = 3
# Only a splat about this opaque can reach the cap; the others' loops are compiled without it.
LOG2_NEAR_CAP = np.float32(np.log2(MAX_ALPHA - 0.001))
TAPE_AHEAD = 128 * LANES
_PLANES = 1 + CHANNELS  # the light that is left, and the colours
# Strips whose falloffs are started together. One at a time, each would wait for its own exponentials.
_RUN = 64


@kernel
def _draw(
    falloff: Falloff, colour: tuple, canvas: np.ndarray, at: int, pitch: int,
    tape: np.ndarray, head: int, end: int, capped: bool,
) -> None:  # fmt: skip
    """A pixel that has stopped keeps its light, negated."""
    while True:
        alpha, falloff = next_row(falloff)
        light, red = load(canvas, (at,)), load(canvas, (at + pitch,))
        green, blue = load(canvas, (at + 2 * pitch,)), load(canvas, (at + 3 * pitch,))
        weight = (minimum(alpha, MAX_ALPHA) if capped else alpha) * light
        after = light - weight
        weight = if_less(MIN_TRANSMITTANCE, after, weight, 0)
        store(canvas, (at,), if_less(MIN_TRANSMITTANCE, after, after, negative(light)))
        store(canvas, (at + pitch,), red + weight * colour[0])
        store(canvas, (at + 2 * pitch,), green + weight * colour[1])
        store(canvas, (at + 3 * pitch,), blue + weight * colour[2])
        store(tape, (head,), weight)
        prefetch(tape, (head + TAPE_AHEAD,))
        at, head = at + _PLANES * pitch, head + LANES
        if head == end:
            break


@kernel
def composite(
    splats: np.ndarray, strips: np.ndarray, log2_opacities: np.ndarray, colours: np.ndarray,
    tape: np.ndarray, light: np.ndarray, image: np.ndarray, coverage: np.ndarray,
) -> None:  # fmt: skip
    """image = Σ_i c_i w_i and coverage = 1 - T_last, with w_i = a_i T_i and T_i = Π_{j<i} (1 - a_j), nearest first."""
    (height, width), pitch = coverage.shape, light.shape[1]
    canvas, starts = np.zeros((height, _PLANES, pitch), np.float32), np.empty((_RUN, 2, LANES), np.float32)
    for y in range(height):
        for x in range(pitch):
            canvas[y, 0, x] = 1
    head, flat = 0, canvas.reshape(-1)
    for first in range(0, len(strips), _RUN):
        run = min(_RUN, len(strips) - first)
        for i in range(run):
            prefetch(splats, (coming_splat(strips, first + i, 1), 0))
            splat, x, y, _ = strip_at(strips, first + i)
            dx, dy = offsets(splats, splat, x, y)
            alpha, ratio = start_falloff(splats, splat, log2_opacities[splat], dx, dy)
            store(starts, (i, 0, 0), alpha)
            store(starts, (i, 1, 0), ratio)
        for i in range(run):
            splat, x, y, rows = strip_at(strips, first + i)
            falloff = load(starts, (i, 0, 0)), load(starts, (i, 1, 0)), spread(splats[splat, CURVATURE])
            colour = colours[splat, 0], colours[splat, 1], colours[splat, 2]
            at, end = _PLANES * pitch * y + x, head + rows * LANES
            if log2_opacities[splat] > LOG2_NEAR_CAP:
                _draw(falloff, colour, flat, at, pitch, tape, head, end, np.bool_(True))
            else:
                _draw(falloff, colour, flat, at, pitch, tape, head, end, np.bool_(False))
            head = end

    pixels = image.reshape(height, width * CHANNELS)
    for y in range(height):
        for x in range(pitch):
            light[y, x] = abs(canvas[y, 0, x])
        for x in range(width):
            coverage[y, x] = np.float32(1) - light[y, x]
        for x in range(width):
            for channel in range(CHANNELS):
                pixels[y, np.uintp(CHANNELS * x + channel)] = canvas[y, 1 + channel, x]
