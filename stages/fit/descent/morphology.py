"""The rig-anchored morphology: a scale, a length for each bone and an offset for each point, the same in all frames."""

import numpy as np
import torch
from jaxtyping import Float
from scipy.spatial import KDTree
from torch import Tensor, nn

from ....schemas.body import Body


class Morphology(nn.Module):
    """joint_j = root + sum of l_b d_b from the root to j;  point_k = sum_j w_kj joint_j + o_k;  both times s."""

    def __init__(self, body: Body) -> None:
        super().__init__()
        surface, count = body.surface, len(body.parents)
        weights = np.zeros((len(surface.points), count))
        np.add.at(weights, (np.arange(len(weights))[:, None], surface.bones), surface.weights)
        bones = body.joints - body.joints[np.maximum(body.parents, 0)]
        self.skin_weights, self.above = (
            nn.Buffer(torch.tensor(weights).float()),
            nn.Buffer(torch.tensor(body.below.T).float()),
        )
        self.root, self.bones = nn.Buffer(torch.tensor(body.joints[0]).float()), nn.Buffer(torch.tensor(bones).float())
        self.rig_offsets = nn.Buffer(torch.tensor(surface.points - weights @ body.joints).float())
        self.neighbours = nn.Buffer(torch.tensor(KDTree(surface.points).query(surface.points, 5)[1])[:, 1:])
        self.log_scale = nn.Parameter(torch.zeros(()))
        self.log_lengths = nn.Parameter(torch.zeros(count))
        self.offsets = nn.Parameter(torch.zeros(len(weights), 3))

    def forward(self) -> tuple[Float[Tensor, "bone 3"], Float[Tensor, "point 3"]]:
        joints = self.root + self.above @ (self.bones * self.log_lengths.exp()[:, None])
        points = self.skin_weights @ joints + self.rig_offsets + self.offsets
        return self.log_scale.exp() * joints, self.log_scale.exp() * points

    def roughness(self) -> Tensor:
        """How far the offsets are from moving neighbours as one."""
        return (self.offsets[:, None] - self.offsets[self.neighbours]).square().sum(-1).mean()
