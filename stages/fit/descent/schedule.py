"""The three phases of the descent."""

from dataclasses import replace

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor, nn

from ....kinematics.rotations import unit
from ....schemas.body import Poses
from ....schemas.progress import track
from ....schemas.settings.fit import FitSettings, LossWeights
from ....splatting.render import render
from ....splatting.scene import Cameras
from ..solution import Solution
from . import losses
from .morphology import Morphology
from .pose import PoseNetwork, Skinning
from .splats import Splats
from .targets import Targets

PHASES = (0.0, 0.1, 0.3)
"""The share of the iterations at which each begins: the root and the scale; bone lengths and rotations; the rest."""


class Scene(nn.Module):
    def __init__(self, start: Solution, seconds: np.ndarray, colours: Float[np.ndarray, "point rgb"]) -> None:
        super().__init__()
        body = start.body
        self.morphology, self.network = Morphology(body), PoseNetwork(start.poses, seconds)
        self.skinning, self.splats = Skinning(body), Splats(body.surface, colours)
        self.directions = nn.Buffer(torch.tensor(unit(body.tips - body.joints)[1:]).float())
        self.steps = nn.Buffer(torch.tensor(np.maximum(np.diff(seconds) * 24, 0.2)).float())

    def groups(self, settings: FitSettings) -> list[dict]:
        """The optimiser's groups, each with its phase and its learning rate."""
        network, morphology, splats, pose_rate = self.network, self.morphology, self.splats, settings.learning_rate
        table = [
            (0, pose_rate, [*network.hidden.parameters(), *network.root_head.parameters()]),
            (0, pose_rate * settings.fit_scale, [morphology.log_scale]),
            (1, pose_rate, list(network.bone_head.parameters())),
            (1, pose_rate * settings.fit_lengths, [morphology.log_lengths]),
            (2, 2e-4 * settings.fit_offsets, [morphology.offsets]),
            (2, 0.01, [splats.colours, splats.opacity_logits]),
            (2, 0.003, [splats.log_scales, splats.quats_wxyz]),
        ]
        return [{"params": parameters, "phase": phase, "peak": rate} for phase, rate, parameters in table]

    def forward(self, targets: Targets, frames: Tensor, aside: Tensor, backend: str) -> dict[str, Tensor]:
        """Renders these frames of the main footage and these shots of the views, all in one call."""
        change, shots, main = self.network(), targets.shots[torch.cat([frames, aside])], slice(len(frames))
        pose, layers = self.network.start + change, shots.layers / 255
        rgb, mask, known = layers[..., :3], layers[..., 3], layers[..., 4]
        means, turns = self.skinning(pose[shots.frames], *self.morphology(), self.morphology.skin_weights)
        gaussians = self.splats(means, turns, self.morphology.log_scale.exp())
        image, alpha = render(gaussians, Cameras(shots.T_camera_world, shots.K, *mask.shape[:0:-1]), backend)  # pyright: ignore
        image = image + (1 - alpha[..., None]) * rgb

        matched, T = (
            means[main].take_along_dim(targets.match_points[frames, :, None], dim=1),
            shots.T_camera_world[main],
        )
        projected = (matched @ T[:, :3, :3].mT + T[:, None, :3, 3]) @ shots.K[main].mT
        pixels = projected[..., :2] / projected[..., 2:].clamp_min(0.05)
        views = [values[len(frames) :] for values in (image, alpha, rgb, mask, known, shots.weights)]
        views_a_frame = len(targets.shots.frames) / len(pose) - 1
        return {
            "rgb": losses.rgb_loss(image[main], rgb[main], mask[main]),
            "mask": losses.mask_loss(alpha[main], mask[main], known[main]),
            "keypoints": losses.keypoint_loss(pixels, targets.match_pixels[frames], targets.match_weights[frames]),
            "views": views_a_frame * losses.views_loss(*views) if len(aside) else alpha.new_zeros(()),
            "smoothness": losses.smoothness_loss(pose[:, 1:], self.steps),
            "twist": losses.twist_loss(pose[:, 2:], self.directions),
            "rigidity": self.morphology.roughness(),
            "anchor": change.square().sum((1, 2)).mean() + 10 * change[:, 0].square().sum(1).mean(),
        }


def _batches(count: int, size: int, iterations: int) -> Int[Tensor, "iteration batch"]:
    """Shuffled passes through `count` things."""
    size = min(size, count)
    passes = torch.rand(iterations * size // max(count, 1) + 1, count).argsort(1)
    return passes.flatten()[: iterations * size].view(iterations, size)


def descend(
    start: Solution,
    seconds: np.ndarray,
    colours: Float[np.ndarray, "point rgb"],
    targets: Targets,
    settings: FitSettings,
) -> tuple[Solution, Float[np.ndarray, "iteration loss"]]:
    """The losses come in the order of `LossWeights`, unweighted."""
    device, names = targets.shots.layers.device, list(LossWeights.model_fields)
    with torch.random.fork_rng([]):
        torch.manual_seed(settings.seed)
        scene = Scene(start, seconds, colours).to(device)
        batches = _batches(len(seconds), settings.batch, settings.iterations).to(device)
        others = len(targets.shots.frames) - len(seconds)
        asides = len(seconds) + _batches(others, settings.batch, settings.iterations).to(device)
    optimiser = torch.optim.Adam(scene.groups(settings), fused=True)
    weights = torch.tensor([getattr(settings.weights, name) for name in names], device=device)
    curves = torch.zeros(settings.iterations, len(names), device=device)
    for iteration in track(range(settings.iterations), "Rendering and comparing"):
        done = iteration / settings.iterations
        for group in optimiser.param_groups:
            group["lr"] = group["peak"] * (done >= PHASES[group["phase"]]) * min(1.0, 2.05 - 2 * done)
        terms = scene(targets, batches[iteration], asides[iteration], settings.renderer)
        values = torch.stack([terms[name] for name in names])
        optimiser.zero_grad()
        (values @ weights).backward()
        optimiser.step()
        curves[iteration] = values.detach()

    with torch.no_grad():
        pose, (joints, points) = (scene.network.start + scene.network()).cpu().double().numpy(), scene.morphology()
    body = start.body.reshaped(joints.cpu().double().numpy(), points.cpu().double().numpy())
    return replace(start, body=body, poses=Poses(pose[:, 1:], pose[:, 0])), curves.cpu().numpy()
