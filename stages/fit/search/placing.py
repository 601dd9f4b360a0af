"""Puts a posed body where the mask is."""

import numpy as np

from ..kernels.data import BONES, HEADING, LIFT, PITCH
from ..kernels.frame import Problem
from ..kernels.posing import new_placed, place
from .setup import R_steady_world


def mask_centres(problem: Problem) -> tuple[np.ndarray, np.ndarray]:
    """Rays in the steady axes through the middle of the subject, and the frames that show it."""
    evidence = problem.evidence
    centres = (evidence.samples[..., :2] * evidence.samples[..., 2:]).sum(1)
    rays = np.column_stack(
        [(centres - evidence.outlines.lens[:, 1:]) / evidence.outlines.lens[:, :1], np.ones(len(centres))]
    )
    return (rays[:, None] @ evidence.R_camera_steady)[:, 0], evidence.samples[..., 2].sum(1) > 0


def over_the_mask(problem: Problem, frame: int, pose: np.ndarray, ray: np.ndarray) -> np.ndarray:
    """The pose moved along `ray` until it is spread as widely in the picture as the mask is."""
    model, evidence = problem.model, problem.evidence
    pose, depth, placed = pose.copy(), evidence.distance, new_placed(model)
    on_mask = evidence.samples[frame, evidence.samples[frame, :, 2] > 0, :2]
    for _ in range(2):
        pose[:3] = (depth * ray - [0, 0, evidence.distance]) @ R_steady_world(pose)
        place(model, evidence, frame, pose, np.arange(model.surface_count), placed)
        if len(on_mask):
            depth *= np.sqrt(placed.seen.pixels[: model.surface_count].var(0).sum() / max(on_mask.var(0).sum(), 1))
    return pose


def spread_over_time(problem: Problem, keyed: np.ndarray, frames: np.ndarray) -> np.ndarray:
    """Poses for all frames: the keys' mean posture and smoothed depth, kept on the mask's centre."""
    evidence, (rays, present) = problem.evidence, mask_centres(problem)
    every = np.arange(len(rays))
    keyed[:, HEADING] = np.unwrap(keyed[:, HEADING])
    steady = (R_steady_world(keyed) @ keyed[:, :3, None])[..., 0] + [0, 0, evidence.distance]
    poses = np.column_stack([np.interp(every, frames, column) for column in keyed.T])
    poses[:, PITCH], poses[:, BONES:] = np.median(keyed[:, PITCH]), (poses[:, BONES:] + keyed[:, BONES:].mean(0)) / 2
    rays = np.column_stack([np.interp(every, every[present], column[present]) for column in rays.T])
    depths = np.linalg.norm(steady, axis=1) / np.linalg.norm(rays[frames], axis=1)
    trend = np.polynomial.Polynomial.fit(frames, depths, min(len(frames) // 3, 8), domain=(0, len(every)))
    offset = (steady / depths[:, None] - rays[frames]).mean(0)
    steady = (rays + offset) * trend(np.clip(every, frames[0], frames[-1]))[:, None]
    poses[:, :3] = (steady - [0, 0, evidence.distance]) @ R_steady_world(poses[0])
    poses[:, LIFT] = problem.model.joints[0, 1] - np.median(poses[:, 1])
    poses[:, 1] += poses[:, LIFT]
    return poses
