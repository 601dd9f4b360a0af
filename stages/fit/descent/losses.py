"""The losses, each a pure function of tensors."""

import torch
from jaxtyping import Float
from torch import Tensor

WINDOW = 4


def rgb_loss(
    image: Float[Tensor, "frame h w 3"], filmed: Float[Tensor, "frame h w 3"], mask: Float[Tensor, "frame h w"]
) -> Tensor:
    """0.8 L1 + 0.2 (1 - SSIM), inside the mask. SSIM is of the brightness, in windows of 4 pixels side by side."""
    a, b = image * mask[..., None], filmed * mask[..., None]
    x, y = a.mean(-1), b.mean(-1)
    moments = torch.nn.functional.avg_pool2d(torch.stack([x, y, x * x + y * y, x * y], dim=1), WINDOW)
    mean_x, mean_y, squares, product = moments.unbind(1)
    means = mean_x.square() + mean_y.square()
    ssim = (
        (2 * mean_x * mean_y + 1e-4)
        / (means + 1e-4)
        * (2 * (product - mean_x * mean_y) + 9e-4)
        / (squares - means + 9e-4)
    )
    return (0.8 * (a - b).abs().mean() + 0.2 * (1 - ssim).mean()) / mask.mean().clamp_min(1e-3)


def mask_loss(
    alpha: Float[Tensor, "frame h w"], mask: Float[Tensor, "frame h w"], known: Float[Tensor, "frame h w"]
) -> Tensor:
    """sum (alpha - mask)^2 over the pixels that the footage has, as a share of the subject's area."""
    return ((alpha - mask).square() * known).mean() / mask.mean().clamp_min(1e-3)


def views_loss(
    image: Float[Tensor, "shot h w 3"],
    alpha: Float[Tensor, "shot h w"],
    filmed: Float[Tensor, "shot h w 3"],
    mask: Float[Tensor, "shot h w"],
    known: Float[Tensor, "shot h w"],
    weights: Float[Tensor, "shot"],
) -> Tensor:
    """The mean over shots of weight * (mask loss + L1 of the colours), each shot's colours brought to the same mean.

    Another camera, or a generator, has an exposure of its own.
    """
    area, off = mask.sum((1, 2)).clamp_min(1), (image - filmed) * mask[..., None]
    off = off - off.sum((1, 2), keepdim=True) / area[:, None, None, None] * mask[..., None]
    return (weights * ((alpha - mask).square() * known + off.abs().mean(-1)).sum((1, 2)) / area).mean()


def keypoint_loss(
    pixels: Float[Tensor, "frame match 2"],
    targets: Float[Tensor, "frame match 2"],
    weights: Float[Tensor, "frame match"],
) -> Tensor:
    """The weighted mean smooth-L1 distance, in pixels."""
    distances = torch.nn.functional.smooth_l1_loss(pixels, targets, reduction="none", beta=2.0).sum(-1)
    return (distances * weights).sum() / weights.sum().clamp_min(1e-6)


def smoothness_loss(rotvecs: Float[Tensor, "frame bone 3"], steps: Float[Tensor, "gap"]) -> Tensor:
    """Angular velocity^2 + acceleration^2, summed over the bones; `steps` are in 24ths of a second."""
    velocity = rotvecs.diff(dim=0) / steps[:, None, None]
    acceleration = velocity.diff(dim=0) / ((steps[1:] + steps[:-1]) / 2)[:, None, None]
    return (velocity.square().sum() + acceleration.square().sum()) / len(rotvecs)


def twist_loss(rotvecs: Float[Tensor, "frame bone 3"], directions: Float[Tensor, "bone 3"]) -> Tensor:
    """The square of each bone's turn about itself."""
    return (rotvecs * directions).sum(-1).square().sum(-1).mean()
