"""One frame's splats to pixels, and the gradient back, LANES pixels of a row at a time.

A frame's canvas fits the cache and splats are a few pixels wide, so there are no tiles: each splat in turn is
drawn over its own box. Rows are padded by LANES, and lanes right of the box are too faint to be drawn.
`v_name` is the loss's gradient with respect to `name`.
"""

import numpy as np

from .falloff import next_row, safe_rows, start_falloff
from .lanes import (
    LANES,
    if_less,
    kernel,
    lane_numbers,
    load,
    minimum,
    spread,
    store,
    total,
)
from .projection import BOTTOM, LEFT, RIGHT, TOP, XX, XY, YY, X, Y
from .scene import MAX_ALPHA, MIN_TRANSMITTANCE

# The trace is what the backward pass needs of each pixel: the light that is left, and the rank of the splat before
# which the pixel stopped. Its shape is [height, 2, width + LANES].
TRANSMITTANCE, STOP = range(2)


@kernel
def _box(splats: np.ndarray, splat: int) -> tuple[int, int, int, int]:
    return int(splats[splat, LEFT]), int(splats[splat, RIGHT]), int(splats[splat, TOP]), int(splats[splat, BOTTOM])


@kernel
def composite(
    splats: np.ndarray,
    order: np.ndarray,
    log2_opacities: np.ndarray,
    colours: np.ndarray,
    trace: np.ndarray,
    image: np.ndarray,
    coverage: np.ndarray,
) -> None:
    """image = Σ_i c_i a_i T_i and coverage = 1 - T_last, with T_i = Π_{j<i} (1 - a_j), nearest splat first."""
    height, width, channels = image.shape
    canvas = np.empty((height, channels, width + LANES), np.float32)
    for y in range(height):
        for x in range(width + LANES):
            trace[y, TRANSMITTANCE, x], trace[y, STOP, x] = 1, len(order)
        for channel in range(channels):
            for x in range(width + LANES):
                canvas[y, channel, x] = 0

    for rank in range(len(order)):
        splat = np.uintp(order[rank])
        (left, right, top, bottom), rows = _box(splats, splat), safe_rows(splats, splat)
        x, first = left, top
        while first < bottom:
            dx, dy = lane_numbers() + (x + 0.5 - splats[splat, X]), spread(first + 0.5 - splats[splat, Y])
            falloff = start_falloff(splats, splat, log2_opacities[splat], dx, dy)
            for y in range(first, min(first + rows, bottom)):
                alpha, falloff = next_row(falloff)
                light, stop = load(trace, (y, TRANSMITTANCE, x)), load(trace, (y, STOP, x))
                weight = alpha * light
                stop = if_less(MIN_TRANSMITTANCE, light - weight, stop, minimum(stop, rank))
                weight = if_less(rank, stop, weight, 0)
                store(trace, (y, TRANSMITTANCE, x), light - weight)
                store(trace, (y, STOP, x), stop)
                for channel in range(channels):
                    store(canvas, (y, channel, x), load(canvas, (y, channel, x)) + weight * colours[splat, channel])
            x, first = (x + LANES, first) if x + LANES < right else (left, first + rows)

    for y in range(height):
        for x in range(width):
            coverage[y, x] = np.float32(1) - trace[y, TRANSMITTANCE, x]
        for x in range(width):
            for channel in range(channels):
                image[y, x, channel] = canvas[y, channel, x]


@kernel
def composite_backward(
    splats: np.ndarray,
    order: np.ndarray,
    log2_opacities: np.ndarray,
    colours: np.ndarray,
    trace: np.ndarray,
    v_image: np.ndarray,
    v_coverage: np.ndarray,
    v_splats: np.ndarray,
    v_log_opacities: np.ndarray,
    v_colours: np.ndarray,
) -> None:
    """Peel the splats off, farthest first, and write the gradients of those that were drawn.

    With s_i = c_i · v_image, v_a_i = T_i (s_i - B_i), where B_i is what lies behind: B_{i-1} = B_i + a_i (s_i - B_i).
    Coverage is one minus a backdrop seen through all splats, so B starts at -v_coverage.
    """
    height, width, channels = v_image.shape
    light, behind, v_first = 0, 1, 2
    canvas = np.empty((height, v_first + channels, width + LANES), np.float32)
    for y in range(height):
        for x in range(width + LANES):
            canvas[y, light, x] = trace[y, TRANSMITTANCE, x]
        for x in range(width):
            canvas[y, behind, x] = -v_coverage[y, x]
            for channel in range(channels):
                canvas[y, v_first + channel, x] = v_image[y, x, channel]
        for plane in range(behind, v_first + channels):
            store(canvas, (y, plane, width), spread(0))

    v_colour = np.empty((channels, LANES), np.float32)
    for rank in range(len(order) - 1, -1, -1):
        splat = np.uintp(order[rank])
        (left, right, top, bottom), rows = _box(splats, splat), safe_rows(splats, splat)
        for channel in range(channels):
            store(v_colour, (channel, 0), spread(0))
        # Moments of v_log_alpha about the centre.
        m = m_x = m_y = m_xx = m_xy = m_yy = spread(0)
        x, first = left, top
        while first < bottom:
            dx, dy = lane_numbers() + (x + 0.5 - splats[splat, X]), spread(first + 0.5 - splats[splat, Y])
            falloff = start_falloff(splats, splat, log2_opacities[splat], dx, dy)
            strip = strip_y = spread(0)
            for y in range(first, min(first + rows, bottom)):
                alpha, falloff = next_row(falloff)
                alpha = if_less(rank, load(trace, (y, STOP, x)), alpha, 0)
                before = load(canvas, (y, light, x)) / (1 - alpha)
                weight = alpha * before
                backdrop = load(canvas, (y, behind, x))
                contrast = 0 - backdrop
                for channel in range(channels):
                    v_pixel = load(canvas, (y, v_first + channel, x))
                    contrast = contrast + v_pixel * colours[splat, channel]
                    store(v_colour, (channel, 0), load(v_colour, (channel, 0)) + weight * v_pixel)
                store(canvas, (y, light, x), before)
                store(canvas, (y, behind, x), backdrop + alpha * contrast)
                v_log_alpha = if_less(alpha, MAX_ALPHA, weight * contrast, 0)
                strip, strip_y, m_yy = strip + v_log_alpha, strip_y + v_log_alpha * dy, m_yy + v_log_alpha * dy * dy
                dy = dy + 1
            m, m_x, m_y = m + strip, m_x + strip * dx, m_y + strip_y
            m_xx, m_xy = m_xx + strip * dx * dx, m_xy + strip_y * dx
            x, first = (x + LANES, first) if x + LANES < right else (left, first + rows)
        pull_x, pull_y = total(m_x), total(m_y)
        v_splats[splat, X] = splats[splat, XX] * pull_x + splats[splat, XY] * pull_y
        v_splats[splat, Y] = splats[splat, XY] * pull_x + splats[splat, YY] * pull_y
        v_splats[splat, XX] = -0.5 * total(m_xx)
        v_splats[splat, XY] = -total(m_xy)
        v_splats[splat, YY] = -0.5 * total(m_yy)
        v_log_opacities[splat] = total(m)
        for channel in range(channels):
            v_colours[splat, channel] = total(load(v_colour, (channel, 0)))
