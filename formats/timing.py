"""A clip at other times."""

from dataclasses import replace

import numpy as np
from jaxtyping import Float

from ..schemas.rig import Clip
from .gltf.clips import slerp

SINGLE_FRAME_RATE = 30.0


def frames_of(clip: Clip, frames: slice) -> Clip:
    return Clip(clip.name, *(x[frames] for x in (clip.seconds, clip.translation, clip.rotation_xyzw, clip.scale)))


def sampled(clip: Clip, seconds: Float[np.ndarray, "frame"]) -> Clip:
    """As a glTF player shows it between its keys, and held outside them."""
    at = np.interp(seconds, clip.seconds, np.arange(len(clip.seconds)))
    before = at.astype(int)
    share, after = (at - before)[:, None, None], (before + 1).clip(max=len(clip.seconds) - 1)
    translation, scale = (x[before] + share * (x[after] - x[before]) for x in (clip.translation, clip.scale))
    rotation = slerp(clip.rotation_xyzw[before], clip.rotation_xyzw[after], share)
    return Clip(clip.name, seconds, translation, rotation, scale)


def at_rate(clip: Clip, fps: float) -> Clip:
    """Keys 1 / fps apart from 0, in real time. The last holds the last pose, so that a loop stays closed."""
    start, end = clip.seconds[[0, -1]]
    seconds = np.arange(max(round((end - start) * fps), int(end > start)) + 1) / fps
    return replace(sampled(clip, np.append(start + seconds[:-1], end)), seconds=seconds)


def evenly(clip: Clip) -> Clip:
    """For formats that have one frame time, where a phone's video has many."""
    steps = np.diff(clip.seconds)
    if not len(steps) or np.ptp(steps) < 0.01 * steps.mean():
        return clip
    count = min(round(steps.sum() / np.median(steps)), 10 * len(steps)) + 1
    return sampled(clip, np.linspace(clip.seconds[0], clip.seconds[-1], count))


def frame_rate(clip: Clip) -> float:
    """The mean, without the noise of times that were stored as 32-bit floats."""
    return float(f"{1 / np.diff(clip.seconds).mean():.6g}") if len(clip.seconds) > 1 else SINGLE_FRAME_RATE
