"""The CPU back end: the compiled kernels as one differentiable torch function."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from .batches import draw_frames, draw_frames_backward
from .lanes import LANES
from .projection import SPLAT_FIELDS
from .scene import MIN_ALPHA, Cameras, Gaussians, Rendering, check_shapes
from .threads import run_threaded


def render_splatter(gaussians: Gaussians, cameras: Cameras) -> Rendering:
    """Render in float32 on the CPU; the result goes to the device of the means."""
    check_shapes(gaussians, cameras)
    g = gaussians
    inputs = (g.means, g.quats_wxyz, g.scales, g.opacities, g.colours, cameras.T_camera_world, cameras.K.detach())
    inputs = (tensor.to("cpu", torch.float32).contiguous() for tensor in inputs)
    rendering: Any = _Splat.apply(*inputs, cameras.width, cameras.height)
    return rendering[0].to(g.means.device), rendering[1].to(g.means.device)


def _scene_arrays(*inputs: Tensor) -> tuple[np.ndarray, ...]:
    """The kernels' first arguments. Alpha falls to MIN_ALPHA at reach = sqrt(2 ln(opacity / MIN_ALPHA))."""
    means, quats, scales, opacities, colours, T, K = (tensor.detach().numpy() for tensor in inputs)
    with np.errstate(invalid="ignore", divide="ignore"):  # too faint to draw: a NaN, which the projection drops
        reach, log2_opacities = np.sqrt(2 * np.log(opacities / MIN_ALPHA)), np.log2(opacities)
    return means, quats, scales, reach.reshape(-1, 1), T, K, log2_opacities, colours


class _Splat(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, *arguments: Any) -> Rendering:
        *inputs, width, height = arguments
        (batch, n, _), channels = inputs[0].shape, inputs[4].shape[1]
        splats = np.empty((batch, n, SPLAT_FIELDS), np.float32)
        order, counts = np.empty((batch, n), np.int32), np.empty(batch, np.int32)
        trace = np.empty((batch, height, 2, width + LANES), np.float32)
        image = np.empty((batch, height, width, channels), np.float32)
        alpha = np.empty((batch, height, width), np.float32)
        run_threaded(draw_frames, *_scene_arrays(*inputs), splats, order, counts, trace, image, alpha)
        ctx.save_for_backward(*inputs, *map(torch.from_numpy, (splats, order, counts, trace)))
        return torch.from_numpy(image), torch.from_numpy(alpha)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, *v_rendering: Tensor) -> tuple[Tensor | None, ...]:  # pyright: ignore[reportIncompatibleMethodOverride]
        *inputs, splats, order, counts, trace = ctx.saved_tensors
        (batch, n, _), opacities, channels = inputs[0].shape, inputs[3].detach().numpy(), inputs[4].shape[1]
        v_means, v_quats, v_scales = (np.empty((batch, n, size), np.float32) for size in (3, 4, 3))
        v_log_opacities, v_colours, v_T = (
            np.zeros((batch, *size), np.float32) for size in ((n,), (n, channels), (4, 4))
        )
        given = (tensor.detach().contiguous().numpy() for tensor in (splats, order, counts, trace, *v_rendering))
        outputs = (v_means, v_quats, v_scales, v_log_opacities, v_colours, v_T)
        run_threaded(draw_frames_backward, *_scene_arrays(*inputs), *given, *outputs)
        # numpy sums the frames in one order; torch's would depend on its thread count.
        v_opacities = v_log_opacities.sum(0) / np.fmax(opacities, MIN_ALPHA)
        gradients = (v_means, v_quats, v_scales.sum(0), v_opacities, v_colours.sum(0), v_T)
        return *map(torch.from_numpy, gradients), None, None, None
