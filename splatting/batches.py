"""The compiled entry points: each thread takes whole frames, so results do not depend on the thread count."""

import zlib
from pathlib import Path

import numba
import numpy as np

from .compositing import composite, composite_backward
from .ordering import sort_by_depth
from .projection import YY, View, project, project_backward

# numba's cache notices edits to this file only. A default argument is part of its key, so one carries the rest.
_KERNEL_MODULES = ("compositing", "falloff", "lanes", "ordering", "projection", "scene", "vectors")
_SOURCES = zlib.crc32(b"".join(Path(__file__).with_name(f"{name}.py").read_bytes() for name in _KERNEL_MODULES))


@numba.njit(cache=True, parallel=True, nogil=True)
def draw_frames(
    means: np.ndarray, quats: np.ndarray, scales: np.ndarray, reach: np.ndarray, T: np.ndarray, K: np.ndarray,
    log2_opacities: np.ndarray, colours: np.ndarray,
    splats: np.ndarray, order: np.ndarray, counts: np.ndarray, trace: np.ndarray,
    image: np.ndarray, alpha: np.ndarray,
    _sources: int = _SOURCES,
) -> None:  # fmt: skip
    """Fill the arrays from `splats` on."""
    _, height, width = alpha.shape
    for i in numba.prange(len(means)):
        project(View(means[i], quats[i], scales, reach, T[i], K[i], width, height), splats[i])
        counts[i] = sort_by_depth(splats[i], order[i])
        composite(splats[i], order[i][: counts[i]], log2_opacities, colours, trace[i], image[i], alpha[i])


@numba.njit(cache=True, parallel=True, nogil=True)
def draw_frames_backward(
    means: np.ndarray, quats: np.ndarray, scales: np.ndarray, reach: np.ndarray, T: np.ndarray, K: np.ndarray,
    log2_opacities: np.ndarray, colours: np.ndarray,
    splats: np.ndarray, order: np.ndarray, counts: np.ndarray, trace: np.ndarray,
    v_image: np.ndarray, v_alpha: np.ndarray,
    v_means: np.ndarray, v_quats: np.ndarray, v_scales: np.ndarray,
    v_log_opacities: np.ndarray, v_colours: np.ndarray, v_T: np.ndarray,
    _sources: int = _SOURCES,
) -> None:  # fmt: skip
    """Fill the arrays from `v_means` on, each frame by itself. The last three must start as zeros."""
    _, height, width = v_alpha.shape
    for i in numba.prange(len(means)):
        v_splats = np.empty((len(scales), YY + 1), np.float32)  # centre and conic; read only where a splat was drawn
        composite_backward(
            splats[i], order[i][: counts[i]], log2_opacities, colours, trace[i],
            v_image[i], v_alpha[i], v_splats, v_log_opacities[i], v_colours[i],
        )  # fmt: skip
        view = View(means[i], quats[i], scales, reach, T[i], K[i], width, height)
        project_backward(view, splats[i], v_splats, v_means[i], v_quats[i], v_scales[i], v_T[i])
