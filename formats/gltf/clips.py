"""A file's animations, sampled evenly."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float

from ...schemas.rig import Clip, Skeleton
from .accessors import read_floats
from .document import Document, Json, Unusable, distinct_names

FIELDS = {"translation": "translation", "rotation": "rotation_xyzw", "scale": "scale"}
"""glTF's name for each property that moves a node, and ours."""
RATE = 30
SLOWEST_OWN_RATE = 10
"""Keys further apart than this are poses to move between, and no frames."""
SAME_TIME = 1e-4
MAX_POSES = 10_000_000
"""Frames times nodes, over all clips."""
MAX_SECONDS = 24 * 3600
MAX_FRAMES_BETWEEN = 3000
"""A long clip of few keys gains no more frames than this, so that one stray key time cannot fill the memory."""


@dataclass(frozen=True)
class Channel:
    node: int
    path: str
    interpolation: str
    keys: Float[np.ndarray, "key"]
    values: Float[np.ndarray, "key part width"]
    """One part, or for a cubic spline three: the tangent in, the value and the tangent out."""

    def at(self, seconds: Float[np.ndarray, "frame"]) -> Float[np.ndarray, "frame width"]:
        """Holds the first and last key outside them. With u from 0 to 1 between keys d seconds apart, a spline is

        (2u^3 - 3u^2 + 1) v0 + d (u^3 - 2u^2 + u) out0 + (3u^2 - 2u^3) v1 + d (u^3 - u^2) in1.
        """
        # The margin lets a frame that rounding put just before a step see that step.
        before = (np.searchsorted(self.keys, seconds + 1e-6, side="right") - 1).clip(0)
        after = (before + 1).clip(max=len(self.keys) - 1)
        gap = (self.keys[after] - self.keys[before])[:, None]
        u = ((seconds - self.keys[before])[:, None] / np.maximum(gap, 1e-12)).clip(0, 1)
        first, second = self.values[before], self.values[after]
        if self.interpolation == "STEP":
            return first[:, 0]
        if self.interpolation == "CUBICSPLINE":
            blend = first[:, 1] + (3 * u**2 - 2 * u**3) * (second[:, 1] - first[:, 1])
            return blend + gap * ((u**3 - 2 * u**2 + u) * first[:, 2] + (u**3 - u**2) * second[:, 0])
        if self.path == "rotation":
            return slerp(unit(first[:, 0]), unit(second[:, 0]), u)
        return first[:, 0] + u * (second[:, 0] - first[:, 0])


def read_clips(document: Document, skeleton: Skeleton) -> tuple[Clip, ...]:
    """Animations that move no node of the skeleton are left out."""
    animations = document.json.get("animations", [])
    place = {int(index): place for place, index in enumerate(skeleton.file_index)}
    clips, frames_left = [], MAX_POSES // len(place)
    names = distinct_names(animations, list(range(len(animations))), "clip")
    for name, animation in zip(names, animations, strict=True):
        samplers = dict(enumerate(animation["samplers"]))
        targets = {(entry["target"].get("node"), entry["target"]["path"]): entry for entry in animation["channels"]}
        channels = [
            read_channel(document, samplers[entry["sampler"]], place[node], path, name)
            for (node, path), entry in targets.items()
            if node in place and path in FIELDS
        ]
        if not channels:
            continue
        seconds = frame_times(np.concatenate([channel.keys for channel in channels]), frames_left)
        frames_left -= len(seconds)
        pose = {field: np.tile(getattr(skeleton, field), (len(seconds), 1, 1)) for field in FIELDS.values()}
        for channel in channels:
            pose[FIELDS[channel.path]][:, channel.node] = channel.at(seconds)
        clips.append(Clip(name, seconds, pose["translation"], unit(pose["rotation_xyzw"]), pose["scale"]))
    return tuple(clips)


def read_channel(document: Document, sampler: Json, node: int, path: str, clip: str) -> Channel:
    keys = read_floats(document, sampler["input"], "SCALAR")[:, 0]
    values = read_floats(document, sampler["output"], "VEC4" if path == "rotation" else "VEC3")
    interpolation = sampler.get("interpolation", "LINEAR")
    parts = {"LINEAR": 1, "STEP": 1, "CUBICSPLINE": 3}[interpolation]
    if len(values) != parts * len(keys):
        raise Unusable(f"clip {clip!r} has {len(values)} values for {len(keys)} key times")
    if (np.diff(keys) < 0).any():
        raise Unusable(f"the key times of clip {clip!r} run backwards")
    return Channel(node, path, interpolation, keys, values.reshape(len(keys), parts, -1))


def frame_times(keys: np.ndarray, most: int) -> Float[np.ndarray, "frame"]:
    """The keys of all channels where they are evenly spaced; otherwise RATE a second from the first to the last."""
    keys = np.unique(keys)
    keys = keys[np.diff(keys, prepend=-np.inf) > SAME_TIME]
    steps = np.diff(keys)
    own = not len(steps) or (np.ptp(steps) < 0.01 * steps.mean() and steps.mean() < 1 / SLOWEST_OWN_RATE + SAME_TIME)
    if np.abs(keys).max() > MAX_SECONDS:
        raise Unusable(f"a clip has a key at {np.abs(keys).max():g} seconds, over the limit of a day")
    count = (
        len(keys) if own else min(max(round((keys[-1] - keys[0]) * RATE), 1) + 1, 4 * len(keys) + MAX_FRAMES_BETWEEN)
    )
    if count > most:
        raise Unusable(f"its clips are over the limit of {MAX_POSES:,} poses (frames times nodes)")
    return keys if own else np.linspace(keys[0], keys[-1], count)


def slerp(first: np.ndarray, second: np.ndarray, u: np.ndarray) -> np.ndarray:
    """(sin((1 - u) a) q0 + sin(u a) q1) / sin a, the short way round; sinc keeps it finite at a = 0."""
    cosine = (first * second).sum(axis=-1, keepdims=True)
    turns = np.arccos(np.abs(cosine).clip(max=1)) / np.pi
    second = np.where(cosine < 0, -second, second)
    return ((1 - u) * np.sinc((1 - u) * turns) * first + u * np.sinc(u * turns) * second) / np.sinc(turns)


def unit(quaternions: np.ndarray) -> np.ndarray:
    length = np.linalg.norm(quaternions, axis=-1, keepdims=True)
    if (length < 1e-6).any():
        raise Unusable("a clip holds a rotation that is zero")
    return quaternions / length
