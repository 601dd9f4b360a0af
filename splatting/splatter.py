"""The CPU back end: the compiled kernels as one differentiable torch function."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from .batches import draw_frames, draw_frames_backward, project_frames
from .compositing import CHANNELS
from .lanes import LANES
from .scene import MIN_ALPHA, Cameras, Gaussians, Rendering, check_shapes
from .strips import STRIP_FIELDS
from .table import SPLAT_FIELDS
from .threads import run_threaded


def render_splatter(gaussians: Gaussians, cameras: Cameras) -> Rendering:
    """Render in float32 on the CPU; the result goes to the device of the means."""
    check_shapes(gaussians, cameras)
    g = gaussians
    inputs = (g.means, g.quats_wxyz, g.scales, g.opacities, g.colours, cameras.T_camera_world, cameras.K.detach())
    *shapes, colours, T, K = (tensor.to("cpu", torch.float32).contiguous() for tensor in inputs)

    def draw(rgb: Tensor) -> Any:
        return _Splat.apply(*shapes, rgb.contiguous(), T, K, cameras.width, cameras.height)

    channels = colours.shape[1]
    if channels == CHANNELS:
        image, alpha = draw(colours)
    else:  # The kernels keep three channels in registers.
        padded = torch.nn.functional.pad(colours, (0, -channels % CHANNELS if channels else CHANNELS))
        images, alphas = zip(*map(draw, padded.split(CHANNELS, dim=1)), strict=True)
        image, alpha = torch.cat(images, -1)[..., :channels], alphas[0]
    return image.to(g.means.device), alpha.to(g.means.device)


def _scene_arrays(*inputs: Tensor) -> tuple[tuple[np.ndarray, ...], tuple[np.ndarray, ...]]:
    """The geometry and the looks. Alpha falls to MIN_ALPHA at reach = sqrt(2 ln(opacity / MIN_ALPHA))."""
    means, quats, scales, opacities, colours, T, K = (tensor.detach().numpy() for tensor in inputs)
    with np.errstate(invalid="ignore", divide="ignore"):  # too faint to draw: a NaN, which the projection drops
        reach, log2_opacities = np.sqrt(2 * np.log(opacities / MIN_ALPHA)), np.log2(opacities)
    return (means, quats, scales, reach.reshape(-1, 1), T, K), (log2_opacities, colours)


class _Splat(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, *arguments: Any) -> Rendering:
        *inputs, width, height = arguments
        (batch, n, _), (geometry, looks) = inputs[0].shape, _scene_arrays(*inputs)
        splats, counts = np.empty((batch, n, SPLAT_FIELDS), np.float32), np.zeros((batch + 1, 2), np.int64)
        run_threaded(project_frames, *geometry, width, height, splats, counts[1:])
        starts = counts.cumsum(0)
        strips, tape = np.empty((starts[-1, 0], STRIP_FIELDS), np.int32), np.empty(starts[-1, 1] * LANES, np.float32)
        light, image, alpha = (
            np.empty((batch, height, *row), np.float32) for row in ((width + LANES,), (width, CHANNELS), (width,))
        )
        record = splats, starts, strips, tape, light
        run_threaded(draw_frames, *looks, *record, image, alpha)
        ctx.save_for_backward(*inputs, *map(torch.from_numpy, record))
        return torch.from_numpy(image), torch.from_numpy(alpha)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, *v_rendering: Tensor) -> tuple[Tensor | None, ...]:  # pyright: ignore[reportIncompatibleMethodOverride]
        inputs, record = ctx.saved_tensors[:7], ctx.saved_tensors[7:]
        (batch, n, _), (geometry, looks) = inputs[0].shape, _scene_arrays(*inputs)
        v_means, v_quats, v_scales, v_colours = (np.empty((batch, n, size), np.float32) for size in (3, 4, 3, CHANNELS))
        v_log_opacities, v_T = np.zeros((batch, n), np.float32), np.zeros((batch, 4, 4), np.float32)
        given = (tensor.detach().contiguous().numpy() for tensor in (*record, *v_rendering))
        outputs = (v_means, v_quats, v_scales, v_log_opacities, v_colours, v_T)
        run_threaded(draw_frames_backward, *geometry, *looks, *given, *outputs)
        # numpy sums the frames in one order; torch's would depend on its thread count.
        v_opacities = v_log_opacities.sum(0) / np.fmax(inputs[3].detach().numpy(), MIN_ALPHA)
        gradients = (v_means, v_quats, v_scales.sum(0), v_opacities, v_colours.sum(0), v_T)
        return *map(torch.from_numpy, gradients), None, None, None
