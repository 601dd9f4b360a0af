"""Puts a posed body where the mask is."""

import numpy as np
from jaxtyping import Bool, Float, Int

from ..body.parts import whole
from ..body.pose import BONES, HEADING, LIFT, PITCH, R_steady_world
from ..body.posing import new_posed, place
from ..observations.outlines import xy
from ..problem import Problem


def steady_rays(problem: Problem, pixels: Float[np.ndarray, "frame xy"]) -> Float[np.ndarray, "frame 3"]:
    """Through a pixel of each frame's crop, in the steady axes."""
    lenses = problem.shots.lenses[: len(pixels)]
    offsets = pixels - np.column_stack([lenses["centre_x"], lenses["centre_y"]])
    rays = np.column_stack([offsets / lenses["focal"][:, None], np.ones(len(pixels))])
    return (rays[:, None] @ problem.shots.R_camera_steady)[:, 0]


def mask_centres(problem: Problem) -> tuple[Float[np.ndarray, "frame 3"], Bool[np.ndarray, "frame"]]:
    """Rays through the middle of the subject, and the frames that show it."""
    return steady_rays(problem, problem.setup.centres), problem.setup.present


def over_the_mask(problem: Problem, frame: int, pose: np.ndarray, ray: np.ndarray) -> np.ndarray:
    """The pose moved along `ray` until it is spread as widely in the picture as the mask is."""
    model, shots, places = problem.model, problem.shots, problem.setup.samples.places[frame]
    posed = new_posed(model, shots, problem.setup.samples)
    posed.pose[:] = pose
    on_mask = xy(places[places["area"] > 0])
    depth = shots.distance
    for _ in range(2):
        posed.pose[:3] = (depth * ray - [0, 0, shots.distance]) @ R_steady_world(pose)
        place(model, shots, frame, whole(model).points[: model.surface_count], posed)
        if len(on_mask):
            depth *= np.sqrt(posed.pixels[0, : model.surface_count].var(0).sum() / max(on_mask.var(0).sum(), 1))
    return posed.pose


def spread_over_time(
    problem: Problem, keyed: Float[np.ndarray, "key dof"], frames: Int[np.ndarray, "key"]
) -> Float[np.ndarray, "frame dof"]:
    """Poses for all frames: the keys' mean posture and smoothed depth, kept on the mask's centre."""
    rays, present = mask_centres(problem)
    every = np.arange(len(rays))
    pivot = np.array([0, 0, problem.shots.distance])
    keyed[:, HEADING] = np.unwrap(keyed[:, HEADING])
    steady = (R_steady_world(keyed) @ keyed[:, :3, None])[..., 0] + pivot
    poses = np.column_stack([np.interp(every, frames, column) for column in keyed.T])
    poses[:, PITCH] = np.median(keyed[:, PITCH])
    poses[:, BONES:] = (poses[:, BONES:] + keyed[:, BONES:].mean(0)) / 2
    rays = np.column_stack([np.interp(every, every[present], column[present]) for column in rays.T])
    depths = np.linalg.norm(steady, axis=1) / np.linalg.norm(rays[frames], axis=1)
    trend = np.polynomial.Polynomial.fit(frames, depths, min(len(frames) // 3, 8), domain=(0, len(every)))
    offset = (steady / depths[:, None] - rays[frames]).mean(0)
    steady = (rays + offset) * trend(np.clip(every, frames[0], frames[-1]))[:, None]
    poses[:, :3] = (steady - pivot) @ R_steady_world(poses[0])
    poses[:, LIFT] = problem.model.joints[0, 1] - np.median(poses[:, 1])
    poses[:, 1] += poses[:, LIFT]
    return poses


def placed_at_keys(problem: Problem, pose: Float[np.ndarray, "dof"]) -> Float[np.ndarray, "frame dof"]:
    """One posture and heading throughout, over the mask."""
    rays, frames = mask_centres(problem)[0], problem.setup.key_frames
    return spread_over_time(problem, np.array([over_the_mask(problem, f, pose, rays[f]) for f in frames]), frames)
