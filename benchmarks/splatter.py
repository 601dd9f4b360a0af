"""Time a forward and backward pass of our splatter and of its plain-torch twin, on one thread and on two.

Run it on an idle machine. It exits with 1 if the splatter is less than 20 times as fast as the twin.
"""

import argparse
import statistics
import time

import numba
import torch

from rotorig.splatting.render import Backend, render
from rotorig.splatting.scene import Cameras, Gaussians

REQUIRED_SPEEDUP = 20


def make_scene(frames: int, count: int, size: int, channels: int) -> tuple[Gaussians, Cameras]:
    """A turning ellipsoid that fills most of a crop, covered in anisotropic Gaussians of about 1 px."""
    torch.manual_seed(0)
    distance, focal = 4.0, 1.8 * size
    surface = torch.nn.functional.normalize(torch.randn(count, 3), dim=-1) * torch.tensor([1.0, 0.6, 0.4])
    turns = torch.zeros(frames, 3, 3)
    turns[:, 0, 2] = torch.linspace(0, 1, frames)
    gaussians = Gaussians(
        means=surface @ torch.linalg.matrix_exp(turns - turns.mT),
        quats_wxyz=torch.randn(frames, count, 4),
        scales=(0.6 + 0.8 * torch.rand(count, 3)) * distance / focal,
        opacities=0.6 + 0.4 * torch.rand(count),
        colours=torch.rand(count, channels),
    )
    T_camera_world = torch.eye(4).repeat(frames, 1, 1)
    T_camera_world[:, 2, 3] = distance
    K = torch.tensor([[focal, 0, size / 2], [0, focal, size / 2], [0, 0, 1]]).repeat(frames, 1, 1)
    return gaussians, Cameras(T_camera_world, K, size, size)


def time_pass(gaussians: Gaussians, cameras: Cameras, backend: Backend, repeats: int) -> float:
    """Median seconds for the rendering, a squared error's gradient in torch, and all gradients, after one warm-up."""
    inputs = [tensor.requires_grad_() for tensor in (*vars(gaussians).values(), cameras.T_camera_world)]
    seconds = []
    for _ in range(repeats + 1):
        start = time.perf_counter()
        rendering = render(gaussians, cameras, backend)
        # torch's threads work between the two passes, as in a fit, so a fight between thread pools would show.
        torch.autograd.grad(rendering, inputs, [part.detach() - 0.5 for part in rendering])
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds[1:])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in {"frames": 24, "gaussians": 2500, "size": 112, "channels": 3}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()
    scene = make_scene(options.frames, options.gaussians, options.size, options.channels)
    print(", ".join(f"{name} {value}" for name, value in vars(options).items()))
    ours, twin = {}, {}
    for threads in (1, 2):
        torch.set_num_threads(threads)
        ours[threads], twin[threads] = time_pass(*scene, "splatter", 40), time_pass(*scene, "twin", 3)
        print(
            f"{threads} thread(s): splatter {ours[threads] * 1e3:.1f} ms, twin {twin[threads] * 1e3:.0f} ms,"
            f" {twin[threads] / ours[threads]:.1f} times as fast"
        )
    print(f"one thread to two: {ours[1] / ours[2]:.2f} times (numba's threading layer: {numba.threading_layer()})")
    return int(any(twin[threads] / ours[threads] < REQUIRED_SPEEDUP for threads in ours))


if __name__ == "__main__":
    raise SystemExit(main())
