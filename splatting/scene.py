"""What the renderer draws, and the conventions that it shares with gsplat."""

from dataclasses import dataclass

from jaxtyping import Float
from torch import Tensor

NEAR = 0.01
FAR = 1e10
BLUR = 0.3  # px², added to the diagonal of each projected covariance
JACOBIAN_MARGIN = 0.15  # of the picture's size: the projection is linearised no farther outside than this
MIN_ALPHA = 1 / 255
MAX_ALPHA = 0.999
MIN_TRANSMITTANCE = 1e-4

Rendering = tuple[Float[Tensor, "batch height width channel"], Float[Tensor, "batch height width"]]


@dataclass(frozen=True)
class Gaussians:
    """Gaussians that move and turn from frame to frame but keep their size and look.

    Quaternions need not be of unit length. Scales are standard deviations, and opacities lie in [0, 1].
    """

    means: Float[Tensor, "batch n 3"]
    quats_wxyz: Float[Tensor, "batch n 4"]
    scales: Float[Tensor, "n 3"]
    opacities: Float[Tensor, " n"]
    colours: Float[Tensor, "n channel"]


@dataclass(frozen=True)
class Cameras:
    """A pinhole camera for each frame: x right, y down, z forward, and pixel centres at +0.5.

    Only fx, fy, cx and cy are read from K, and K gets no gradient.
    """

    T_camera_world: Float[Tensor, "batch 4 4"]
    K: Float[Tensor, "batch 3 3"]
    width: int
    height: int


def check_shapes(gaussians: Gaussians, cameras: Cameras) -> None:
    """Raise ValueError unless all shapes agree: compiled kernels do not check their bounds."""
    if gaussians.means.ndim != 3 or gaussians.colours.ndim != 2:
        raise ValueError("means must have shape [batch, n, 3] and colours [n, channel]")
    batch, n, _ = gaussians.means.shape
    expected = {
        "means": (batch, n, 3),
        "quats_wxyz": (batch, n, 4),
        "scales": (n, 3),
        "opacities": (n,),
        "colours": (n, gaussians.colours.shape[1]),
        "T_camera_world": (batch, 4, 4),
        "K": (batch, 3, 3),
    }
    given = vars(gaussians) | vars(cameras)
    for name, shape in expected.items():
        if given[name].shape != shape:
            raise ValueError(f"{name} has shape {tuple(given[name].shape)}, not {shape}")
    if min(cameras.width, cameras.height) < 1:
        raise ValueError(f"a picture of {cameras.width} x {cameras.height} has no pixels")
