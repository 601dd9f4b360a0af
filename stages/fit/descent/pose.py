"""The temporal MLP, forward kinematics and skinning."""

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor, nn

from ....schemas.body import Body, Poses

WIDTH = 128
FASTEST, BANDS_AN_OCTAVE = 5.0, 3
"""The embedding's frequencies are in cycles a second, not a clip, so that a long clip is not blurred."""


class PoseNetwork(nn.Module):
    """Time to each bone's rotation vector and the root's place, as a change to `start` that is nil at first."""

    def __init__(self, start: Poses, seconds: Float[np.ndarray, "frame"]) -> None:
        super().__init__()
        slowest = min(0.25 / seconds[-1], FASTEST / 2)
        frequencies = np.geomspace(slowest, FASTEST, int(BANDS_AN_OCTAVE * np.log2(FASTEST / slowest)))
        phases = 2 * np.pi * seconds[:, None] * frequencies
        self.embedding = nn.Buffer(torch.tensor(np.hstack([np.sin(phases), np.cos(phases)])).float())
        self.start = nn.Buffer(torch.tensor(np.concatenate([start.root[:, None], start.rotvecs], axis=1)).float())
        self.hidden = nn.Sequential(
            nn.Linear(2 * len(frequencies), WIDTH), nn.SiLU(), nn.Linear(WIDTH, WIDTH), nn.SiLU()
        )
        self.root_head, self.bone_head = nn.Linear(WIDTH, 6), nn.Linear(WIDTH, 3 * start.rotvecs.shape[1])
        for parameter in (*self.root_head.parameters(), *self.bone_head.parameters()):
            nn.init.zeros_(parameter)

    def forward(self) -> Float[Tensor, "frame row 3"]:
        """The change: row 0 to the root's place, and the others to the bones' rotation vectors."""
        hidden = self.hidden(self.embedding)
        root = self.root_head(hidden) * hidden.new_tensor([0.3, 0.3, 0.3, 1, 1, 1])
        return torch.cat([root, self.bone_head(hidden)[:, 3:]], dim=1).unflatten(1, (-1, 3))


def quaternions_wxyz(rotvecs: Float[Tensor, "*batch 3"]) -> Float[Tensor, "*batch 4"]:
    angle = (rotvecs.square().sum(-1, keepdim=True) + 1e-12).sqrt()
    return torch.cat([(angle / 2).cos(), rotvecs * (angle / 2).sin() / angle], dim=-1)


def multiply(a: Float[Tensor, "*batch 4"], b: Float[Tensor, "*batch 4"]) -> Float[Tensor, "*batch 4"]:
    a, b = torch.broadcast_tensors(a, b)
    w = a[..., :1] * b[..., :1] - (a[..., 1:] * b[..., 1:]).sum(-1, keepdim=True)
    return torch.cat(
        [w, a[..., :1] * b[..., 1:] + b[..., :1] * a[..., 1:] + torch.linalg.cross(a[..., 1:], b[..., 1:])], dim=-1
    )


def matrices(wxyz: Float[Tensor, "*batch 4"]) -> Float[Tensor, "*batch 3 3"]:
    """R = I + 2 w K + 2 K^2, where K x = (x, y, z) cross x."""
    identity = torch.eye(3, device=wxyz.device)
    K = torch.linalg.cross(*torch.broadcast_tensors(identity, wxyz[..., None, 1:]))
    return identity + 2 * wxyz[..., :1, None] * K + 2 * K @ K


class Skinning(nn.Module):
    def __init__(self, body: Body) -> None:
        super().__init__()
        count = len(body.parents)
        self.parents, self.above = (
            nn.Buffer(torch.tensor(np.maximum(body.parents, 0))),
            nn.Buffer(torch.tensor(body.below.T).float()),
        )
        self.strongest = nn.Buffer(torch.tensor(body.surface.bones[:, 0]))
        # Ancestors 1, 2, 4, ... steps up, past the root to an identity: a chain of n bones takes log n products.
        jumps = [np.append(np.where(body.parents < 0, count, body.parents), count)]
        while (jumps[-1] < count).any():
            jumps.append(jumps[-1][jumps[-1]])
        self.jumps = nn.Buffer(torch.tensor(np.array(jumps[:-1], int).reshape(-1, count + 1)))

    def forward(
        self, pose: Float[Tensor, "frame row 3"], joints: Tensor, points: Tensor, weights: Float[Tensor, "point bone"]
    ) -> tuple[Float[Tensor, "frame point 3"], Float[Tensor, "frame point 4"]]:
        """Each point's place, sum_b w_b (R_b (x - j_b) + posed j_b), and the turn of its strongest bone."""
        turns = quaternions_wxyz(nn.functional.pad(pose[:, 1:], (0, 0, 0, 1)))
        for jump in self.jumps:
            turns = multiply(turns[:, jump], turns)
        R = matrices(turns[:, :-1])
        posed = pose[:, :1] + self.above @ (R[:, self.parents] @ (joints - joints[self.parents])[..., None])[..., 0]
        skinning = torch.cat([R, posed[..., None] - R @ joints[..., None]], dim=-1)
        spread = (weights[..., None] * nn.functional.pad(points, (0, 1), value=1)[:, None]).flatten(1)
        return spread @ skinning.transpose(2, 3).flatten(1, 2), turns[:, self.strongest]
