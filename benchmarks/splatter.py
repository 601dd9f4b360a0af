"""Time a forward and backward pass of our splatter and of its plain-torch twin, on one thread and on two.

Run it on an idle machine. It exits with 1 if a target is missed.
"""

import argparse
import statistics
import time

import numba
import torch

from rotorig.splatting.render import Backend, render
from rotorig.splatting.scene import Cameras, Gaussians

TARGET_SPEEDUP, TARGET_SCALING = 50, 1.7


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


def measure(frames: int = 24, gaussians: int = 2500, size: int = 112, channels: int = 3) -> dict[str, dict[int, float]]:
    """Seconds for one pass, by back end and then by the number of threads. Takes about 7 s."""
    scene, before = make_scene(frames, gaussians, size, channels), torch.get_num_threads()
    seconds: dict[str, dict[int, float]] = {"splatter": {}, "twin": {}}
    try:
        for threads in (1, 2):
            torch.set_num_threads(threads)
            seconds["splatter"][threads] = time_pass(*scene, "splatter", 40)
            seconds["twin"][threads] = time_pass(*scene, "twin", 3)
    finally:
        torch.set_num_threads(before)
    return seconds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("frames", "gaussians", "size", "channels"):
        parser.add_argument(f"--{name}", type=int, default=argparse.SUPPRESS)
    seconds = measure(**vars(parser.parse_args()))
    ours, twin = seconds["splatter"], seconds["twin"]
    for threads in ours:
        print(
            f"{threads} thread(s): splatter {ours[threads] * 1e3:.1f} ms, twin {twin[threads] * 1e3:.0f} ms,"
            f" {twin[threads] / ours[threads]:.1f} times as fast (target {TARGET_SPEEDUP})"
        )
    scaling = ours[1] / ours[2]
    print(f"one thread to two: {scaling:.2f} times (target {TARGET_SCALING}), on numba's {numba.threading_layer()}")
    return int(scaling < TARGET_SCALING or any(twin[threads] / ours[threads] < TARGET_SPEEDUP for threads in ours))


if __name__ == "__main__":
    raise SystemExit(main())
