"""A Gaussian for each surface point, with a colour, size, opacity and rotation of its own."""

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor, nn

from ....kinematics.rotations import unit
from ....schemas.body import Surface
from ....splatting.scene import Gaussians
from .pose import multiply

SHAPE = np.array([0.42, 0.42, 0.08])
"""Standard deviations, in spacings: discs that lie in the skin and just cover it."""


class Splats(nn.Module):
    def __init__(self, surface: Surface, colours: Float[np.ndarray, "point rgb"]) -> None:
        super().__init__()
        x, y, z = surface.normals.T
        z_to_normal = unit(np.stack([1 + z + 1e-6, -y, x, 0 * z], axis=1))
        self.colours = nn.Parameter(torch.tensor(colours).float())
        self.log_scales = nn.Parameter(torch.tensor(np.tile(np.log(SHAPE * surface.spacing), (len(z), 1))).float())
        self.opacity_logits = nn.Parameter(torch.full((len(z),), 1.5))
        self.quats_wxyz = nn.Parameter(torch.tensor(z_to_normal).float())

    def forward(
        self, means: Float[Tensor, "frame point 3"], turns: Float[Tensor, "frame point 4"], scale: Tensor
    ) -> Gaussians:
        return Gaussians(
            means,
            multiply(turns, self.quats_wxyz),
            scale * self.log_scales.exp(),
            self.opacity_logits.sigmoid(),
            self.colours,
        )
