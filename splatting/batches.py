"""The compiled entry points: each thread takes whole frames, so results do not depend on the thread count.

Frames have different numbers of strips and rows of tape. Frame i's are those from `starts[i]` to `starts[i + 1]`.
"""

import zlib
from pathlib import Path

import numba
import numpy as np

from .compositing import composite
from .lanes import LANES
from .ordering import sort_by_depth
from .peeling import composite_backward
from .projection import View, project, project_backward
from .strips import count_strips, cut_strips

# numba's cache notices edits to this file only. A default argument is part of its key, so one carries the rest.
_KERNEL_MODULES = "compositing falloff lanes memory ordering peeling projection scene strips table vectors"
_SOURCES = zlib.crc32(b"".join(Path(__file__).with_name(f"{name}.py").read_bytes() for name in _KERNEL_MODULES.split()))


@numba.njit(cache=True, parallel=True, nogil=True)
def project_frames(
    means: np.ndarray, quats: np.ndarray, scales: np.ndarray, reach: np.ndarray, T: np.ndarray, K: np.ndarray,
    width: int, height: int,
    splats: np.ndarray, counts: np.ndarray,
    _sources: int = _SOURCES,
) -> None:  # fmt: skip
    """Fill `splats`, and `counts` with each frame's strips and rows of tape."""
    for i in numba.prange(len(means)):
        project(View(means[i], quats[i], scales, reach, T[i], K[i], width, height), splats[i])
        counts[i, 0], counts[i, 1] = count_strips(splats[i])


@numba.njit(cache=True, parallel=True, nogil=True)
def draw_frames(
    log2_opacities: np.ndarray, colours: np.ndarray, splats: np.ndarray, starts: np.ndarray,
    strips: np.ndarray, tape: np.ndarray, light: np.ndarray, image: np.ndarray, alpha: np.ndarray,
    _sources: int = _SOURCES,
) -> None:  # fmt: skip
    """Fill the arrays from `strips` on."""
    for i in numba.prange(len(splats)):
        own_strips = strips[starts[i, 0] : starts[i + 1, 0]]
        own_tape = tape[LANES * starts[i, 1] : LANES * starts[i + 1, 1]]
        cut_strips(splats[i], sort_by_depth(splats[i]), own_strips)
        composite(splats[i], own_strips, log2_opacities, colours, own_tape, light[i], image[i], alpha[i])


@numba.njit(cache=True, parallel=True, nogil=True)
def draw_frames_backward(
    means: np.ndarray, quats: np.ndarray, scales: np.ndarray, reach: np.ndarray, T: np.ndarray, K: np.ndarray,
    log2_opacities: np.ndarray, colours: np.ndarray, splats: np.ndarray, starts: np.ndarray,
    strips: np.ndarray, tape: np.ndarray, light: np.ndarray,
    v_image: np.ndarray, v_alpha: np.ndarray,
    v_means: np.ndarray, v_quats: np.ndarray, v_scales: np.ndarray,
    v_log_opacities: np.ndarray, v_colours: np.ndarray, v_T: np.ndarray,
    _sources: int = _SOURCES,
) -> None:  # fmt: skip
    """Fill the arrays from `v_means` on, each frame by itself. `v_log_opacities` and `v_T` must start as zeros."""
    _, height, width = v_alpha.shape
    for i in numba.prange(len(means)):
        own_strips = strips[starts[i, 0] : starts[i + 1, 0]]
        own_tape = tape[LANES * starts[i, 1] : LANES * starts[i + 1, 1]]
        sums = composite_backward(
            splats[i], own_strips, log2_opacities, colours, own_tape, light[i],
            v_image[i], v_alpha[i], v_log_opacities[i], v_colours[i],
        )  # fmt: skip
        view = View(means[i], quats[i], scales, reach, T[i], K[i], width, height)
        project_backward(view, splats[i], sums, v_means[i], v_quats[i], v_scales[i], v_T[i])
