"""The gradient of compositing: the strips are peeled off again, farthest first.

`v_name` is the loss's gradient with respect to `name`.
"""

import numpy as np

from .compositing import CHANNELS, LOG2_NEAR_CAP, TAPE_AHEAD
from .lanes import LANES, Lanes, if_less, kernel, pair_sums, spread, total
from .memory import load, prefetch, store
from .scene import MAX_ALPHA
from .strips import coming_splat, offsets, strip_at
from .table import SUM_FIELDS, V_COLOUR

_LIGHT, _BEHIND, _V_IMAGE = range(3)
_PLANES = _V_IMAGE + CHANNELS
# A capped splat lets this much through, with a margin for rounding.
_CAPPED_SHARE = np.float32((1 - MAX_ALPHA) * 1.0005)


@kernel
def _peel(
    colour: tuple, dy: float, canvas: np.ndarray, at: int, pitch: int,
    tape: np.ndarray, head: int, end: int, capped: bool,
) -> tuple[Lanes, ...]:  # fmt: skip
    """Sums up each column: v_log_alpha times 1, dy and dy², and v_colour. The `dy` given is the top row's."""
    m = m_j = m_jj = v_red = v_green = v_blue = spread(0)
    while True:
        head -= LANES
        prefetch(tape, (head - TAPE_AHEAD,))
        weight, light, behind = load(tape, (head,)), load(canvas, (at,)), load(canvas, (at + pitch,))
        red, green = load(canvas, (at + 2 * pitch,)), load(canvas, (at + 3 * pitch,))
        blue = load(canvas, (at + 4 * pitch,))
        shown = weight * (red * colour[0] + green * colour[1] + blue * colour[2])
        store(canvas, (at,), light + weight)
        store(canvas, (at + pitch,), behind + shown)
        v_red, v_green, v_blue = v_red + weight * red, v_green + weight * green, v_blue + weight * blue
        v_log_alpha = shown - weight * (behind / light)
        if capped:
            v_log_alpha = if_less(_CAPPED_SHARE * (light + weight), light, v_log_alpha, 0)
        # Sums of sums weigh the j-th row from the top by 1, j and j (j - 1) / 2, without a multiplication.
        m, m_j, m_jj = m + v_log_alpha, m_j + m, m_jj + m_j
        at -= _PLANES * pitch
        if head == end:
            m_yy = m_jj + m_jj + m_j * (dy + dy + np.float32(1)) + m * (dy * dy)
            return m, m_j + m * dy, m_yy, v_red, v_green, v_blue


@kernel
def composite_backward(
    splats: np.ndarray, strips: np.ndarray, log2_opacities: np.ndarray, colours: np.ndarray,
    tape: np.ndarray, light: np.ndarray, v_image: np.ndarray, v_coverage: np.ndarray,
    v_log_opacities: np.ndarray, v_colours: np.ndarray,
) -> np.ndarray:  # fmt: skip
    """Returns the table of sums; adds to `v_log_opacities` and fills `v_colours`.

    With s_i = c_i · v_image, v_log_alpha_i = w_i (s_i - B_i / T_{i+1}), where B_i = Σ_{j>i} w_j s_j is what lies
    behind, and T_i = T_{i+1} + w_i. Coverage is one minus a backdrop seen through all, so B starts at
    -v_coverage T_last.
    """
    (height, width), pitch = v_coverage.shape, light.shape[1]
    canvas = np.empty((height, _PLANES, pitch), np.float32)
    v_pixels = v_image.reshape(height, width * CHANNELS)
    for y in range(height):
        for x in range(pitch):
            canvas[y, _LIGHT, x] = light[y, x]
        for x in range(width):
            canvas[y, _BEHIND, x] = -v_coverage[y, x] * light[y, x]
        for x in range(width):
            for channel in range(CHANNELS):
                canvas[y, _V_IMAGE + channel, x] = v_pixels[y, np.uintp(CHANNELS * x + channel)]
        for plane in range(_BEHIND, _PLANES):
            store(canvas, (y, plane, width), spread(0))

    head, flat, sums = len(tape), canvas.reshape(-1), np.zeros((len(splats), SUM_FIELDS), np.float32)
    for index in range(len(strips) - 1, -1, -1):
        coming = coming_splat(strips, index, -1)
        prefetch(splats, (coming, 0))
        prefetch(sums, (coming, 0))
        splat, x, y, rows = strip_at(strips, index)
        colour, (dx, dy) = (colours[splat, 0], colours[splat, 1], colours[splat, 2]), offsets(splats, splat, x, y)
        at, end = _PLANES * pitch * (y + rows - 1) + x, head - rows * LANES
        if log2_opacities[splat] > LOG2_NEAR_CAP:
            m, m_y, m_yy, v_red, v_green, v_blue = _peel(colour, dy, flat, at, pitch, tape, head, end, np.bool_(True))
        else:
            m, m_y, m_yy, v_red, v_green, v_blue = _peel(colour, dy, flat, at, pitch, tape, head, end, np.bool_(False))
        head = end
        first = pair_sums(pair_sums(m * dx, m_y), pair_sums(m * dx * dx, m_y * dx))
        second = pair_sums(pair_sums(m_yy, v_red), pair_sums(v_green, v_blue))
        store(sums, (splat, 0), load(sums, (splat, 0)) + pair_sums(first, second))
        v_log_opacities[splat] += total(m)
    for splat in range(len(splats)):
        for channel in range(CHANNELS):
            v_colours[splat, channel] = sums[splat, V_COLOUR + channel]
    return sums
