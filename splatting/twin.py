"""The renderer in plain torch: the reference that the compiled back ends are tested and timed against.

It runs in the dtype and on the device of its inputs, and only on the pairs of splat and pixel that contribute.
"""

import torch
from jaxtyping import Float, Int
from torch import Tensor

from .scene import (
    BLUR,
    FAR,
    JACOBIAN_MARGIN,
    MAX_ALPHA,
    MIN_ALPHA,
    MIN_TRANSMITTANCE,
    NEAR,
    Cameras,
    Gaussians,
    Rendering,
)


def render_twin(gaussians: Gaussians, cameras: Cameras) -> Rendering:
    """image = Σ_i c_i a_i T_i and alpha = Σ_i a_i T_i, with T_i = Π_{j<i} (1 - a_j), nearest splat first."""
    batch, n, _ = gaussians.means.shape
    shape = (batch, cameras.height, cameras.width)
    centres, covariances, depths = project(gaussians, cameras)
    xx, xy, _, yy = covariances.flatten(-2).unbind(-1)
    conics = torch.stack([yy, -xy, xx]) / (xx * yy - xy * xy)
    splats = torch.cat([centres.movedim(-1, 0), conics, gaussians.opacities.expand(1, batch, n)]).flatten(1)

    with torch.no_grad():
        reach = (2 * (gaussians.opacities[:, None] / MIN_ALPHA).clamp(min=1).log() * torch.stack([xx, yy], -1)).sqrt()
        splat, x, y = _pairs_in_boxes(centres.flatten(0, 1), reach.flatten(0, 1), depths.flatten(), cameras)
        hit = (_alphas(splats, splat, x, y) >= MIN_ALPHA).nonzero()[:, 0]
        pixel, order = ((splat // n * cameras.height + y) * cameras.width + x)[hit].sort(stable=True)
        hit = hit[order]
        splat, x, y = splat[hit], x[hit], y[hit]
        counts = pixel.unique_consecutive(return_counts=True)[1]
        first = (counts.cumsum(0) - counts).repeat_interleave(counts)

    alphas = _alphas(splats, splat, x, y)
    # One running sum serves all pixels, so it needs double precision.
    log_passed = torch.log1p(-alphas).double()
    log_before = log_passed.cumsum(0) - log_passed
    transmittance = (log_before - log_before.index_select(0, first)).to(alphas.dtype).exp()
    weights = alphas * transmittance * (transmittance * (1 - alphas) > MIN_TRANSMITTANCE)

    blank, gaussian = weights.new_zeros(shape).flatten(), splat % max(n, 1)
    shares = [weights * channel.index_select(0, gaussian) for channel in gaussians.colours.T] + [weights]
    planes = torch.stack([blank.index_add(0, pixel, share).view(shape) for share in shares], -1)
    return planes[..., :-1], planes[..., -1]


def project(
    gaussians: Gaussians, cameras: Cameras
) -> tuple[Float[Tensor, "batch n 2"], Float[Tensor, "batch n 2 2"], Float[Tensor, "batch n"]]:
    """Centres, covariances A Aᵀ + BLUR I with A = J R_camera R(q) S, and depths."""
    R, t, K = cameras.T_camera_world[:, :3, :3], cameras.T_camera_world[:, None, :3, 3], cameras.K.detach()
    points = gaussians.means @ R.mT + t
    z = points[..., 2:].clamp(min=NEAR)
    focal, principal = K.diagonal(dim1=1, dim2=2)[:, None, :2], K[:, None, :2, 2]
    centres = focal * points[..., :2] / z + principal
    size = centres.new_tensor([cameras.width, cameras.height])
    offsets = centres.clamp(-JACOBIAN_MARGIN * size, (1 + JACOBIAN_MARGIN) * size) - principal
    rows = (focal[..., None] * R[:, None, :2] - offsets[..., None] * R[:, None, 2:]) / z[..., None]
    quats = torch.nn.functional.normalize(gaussians.quats_wxyz, dim=-1)[:, :, None]
    turned = 2 * torch.linalg.cross(rows, quats[..., 1:])
    A = (rows + quats[..., :1] * turned + torch.linalg.cross(turned, quats[..., 1:])) * gaussians.scales[:, None]
    covariances = (A[:, :, None] * A[:, :, :, None]).sum(-1) + BLUR * torch.eye(2, dtype=A.dtype, device=A.device)
    return centres, covariances, points[..., 2]


def _pairs_in_boxes(
    centres: Float[Tensor, "splat 2"],
    reach: Float[Tensor, "splat 2"],
    depths: Float[Tensor, " splat"],
    cameras: Cameras,
) -> tuple[Int[Tensor, " pair"], Int[Tensor, " pair"], Int[Tensor, " pair"]]:
    """The splat, column and row of each pixel in each splat's bounding box, nearest splat first."""
    size = centres.new_tensor([cameras.width, cameras.height])
    low = (centres - reach - 0.5).ceil().clamp(min=0).minimum(size).long()
    sides = (centres + reach + 0.5).floor().clamp(min=0).minimum(size).long() - low
    order = depths.argsort(stable=True)
    areas = (sides.prod(-1) * (depths >= NEAR) * (depths <= FAR))[order]
    splat = order.repeat_interleave(areas)
    within = torch.arange(len(splat), device=splat.device) - (areas.cumsum(0) - areas).repeat_interleave(areas)
    columns = sides[:, 0][splat]
    return splat, low[:, 0][splat] + within % columns, low[:, 1][splat] + within // columns


def _alphas(
    splats: Float[Tensor, "6 splat"], splat: Int[Tensor, " pair"], x: Int[Tensor, " pair"], y: Int[Tensor, " pair"]
) -> Float[Tensor, " pair"]:
    """a = min(MAX_ALPHA, opacity exp(-dᵀ conic d / 2)), d being the pixel's offset from the centre."""
    centre_x, centre_y, xx, xy, yy, opacity = (field.index_select(0, splat) for field in splats)
    dx, dy = x + 0.5 - centre_x, y + 0.5 - centre_y
    return (opacity * torch.exp(-0.5 * (xx * dx * dx + yy * dy * dy) - xy * dx * dy)).clamp(max=MAX_ALPHA)
