"""Adds animations to the user's file."""

import base64
import json
from collections.abc import Sequence

import numpy as np
from jaxtyping import Bool, Float

from ...schemas.rig import Clip, Rig
from .accessors import append_accessor
from .clips import FIELDS
from .document import Document, Json, unused_name
from .primitives import morph_weights

Target = tuple[int, str]
"""A node's index in the file, and the property that a channel sets."""


def add_clip(rig: Rig, clip: Clip) -> bytes:
    """The rig's file as a GLB with `clip` as its last animation, named name.001 and so on if the name is taken."""
    return with_clips(rig, [clip]).to_glb()


def with_clips(rig: Rig, clips: Sequence[Clip], keys: Sequence[Bool[np.ndarray, "frame node path"]] = ()) -> Document:
    """`keys` says for each clip which frames of each channel to keep; by default all."""
    document = Document.parse(rig.glb.tobytes())
    place = {index: node for node, index in enumerate(rig.skeleton.file_index.tolist())}
    rests = {
        (index, path): getattr(rig.skeleton, field)[node]
        for index, node in place.items()
        for path, field in FIELDS.items()
    }
    moving = [moving_tracks(rig, checked(clip), rests) or still_track(document, rig, rests) for clip in clips]
    targets = {target for tracks in moving for target in tracks}
    for index in {index for index, _ in targets}:
        if (node := document.entry("nodes", index)).pop("matrix", None):
            node.update({path: rests[index, path].tolist() for path in FIELDS})
    resting = resting_tracks(document, rests) | {target: rests[target][None] for target in targets}
    for clip, tracks, kept in zip(clips, moving, keys or [None] * len(clips), strict=True):
        frames = {} if kept is None else {t: kept[:, place[t[0]], list(FIELDS).index(t[1])] for t in tracks}
        append_animation(document, clip, resting | tracks, frames)
    return document


def to_gltf(document: Document) -> bytes:
    """One text file, with the buffer as a data URI."""
    first, *others = document.json["buffers"]
    data = base64.b64encode(document.binary[: first["byteLength"]]).decode()
    buffers = [first | {"uri": f"data:application/octet-stream;base64,{data}"}, *others]
    return json.dumps(document.json | {"buffers": buffers}, indent=1).encode()


def checked(clip: Clip) -> Clip:
    seconds = clip.seconds.astype(np.float32)
    if not all(np.isfinite(values).all() for values in (seconds, clip.translation, clip.rotation_xyzw, clip.scale)):
        raise ValueError("the clip holds NaN or infinite numbers")
    if seconds[0] < 0 or (np.diff(seconds) <= 0).any():
        raise ValueError("the clip's times must start at 0 or later, and rise")
    return clip


def append_animation(
    document: Document, clip: Clip, tracks: dict[Target, np.ndarray], frames: dict[Target, np.ndarray]
) -> None:
    """With the name and times of `clip`. A track keeps the `frames` given for it, or if constant its two ends."""
    taken = {str(animation.get("name")) for animation in document.json.get("animations", [])}
    animation: Json = {"name": unused_name(clip.name, taken), "channels": [], "samplers": []}
    seconds, inputs = clip.seconds.astype(np.float32), {}
    for (index, path), values in sorted(tracks.items()):
        if np.ptp(values, axis=0).max() <= 1e-8 * np.abs(values).max():
            times = np.unique(seconds[[0, -1]])
            values = np.tile(values[0], (len(times), 1))
        else:
            kept = frames.get((index, path), slice(None))
            times, values = seconds[kept], values[kept]
        if times.tobytes() not in inputs:
            inputs[times.tobytes()] = append_accessor(document, times, bounds=True)
        values = without_flips(values, values[0]) if path == "rotation" else values
        output = append_accessor(document, values.ravel() if path == "weights" else values)
        animation["channels"].append({"sampler": len(animation["samplers"]), "target": {"node": index, "path": path}})
        animation["samplers"].append({"input": inputs[times.tobytes()], "output": output, "interpolation": "LINEAR"})
    document.append("animations", animation)


def moving_tracks(rig: Rig, clip: Clip, rests: dict[Target, np.ndarray]) -> dict[Target, np.ndarray]:
    """What leaves its rest value by more than the rounding of 32-bit floats."""
    tracks = {}
    for node, index in enumerate(rig.skeleton.file_index.tolist()):
        for path, field in FIELDS.items():
            values, rest = getattr(clip, field)[:, node].astype(float), rests[index, path]
            if path == "rotation":
                values = without_flips(values, rest)
            if np.abs(values - rest).max() > 1e-6 * np.abs(rest).max() + 1e-12:
                tracks[index, path] = values
    return tracks


def still_track(document: Document, rig: Rig, rests: dict[Target, np.ndarray]) -> dict[Target, np.ndarray]:
    """An animation needs a channel even where nothing moves; a joint with no matrix takes it unchanged."""
    joints = rig.skeleton.file_index[rig.skeleton.is_joint].tolist()
    target = min(joints, key=lambda index: "matrix" in document.entry("nodes", index)), "rotation"
    return {target: rests[target][None]}


def resting_tracks(document: Document, rests: dict[Target, np.ndarray]) -> dict[Target, np.ndarray]:
    """The rest value of all that the other clips set, since a player keeps what a new clip does not mention."""
    tracks = {}
    for animation in document.json.get("animations", []):
        for channel in animation["channels"]:
            index, path = channel["target"].get("node"), channel["target"]["path"]
            if (index, "scale") not in rests or "matrix" in (node := document.entry("nodes", index)):
                continue
            if path in FIELDS:
                tracks[index, path] = rests[index, path][None]
            elif path == "weights" and "mesh" in node and (weights := morph_weights(document, node)):
                tracks[index, path] = np.array([weights], float)
    return tracks


def without_flips(
    quaternions: Float[np.ndarray, "frame *node 4"], rest: Float[np.ndarray, "*node 4"]
) -> Float[np.ndarray, "frame *node 4"]:
    """Unit quaternions, each signed to lie nearest to the one before it, and the first to `rest`."""
    steps = (quaternions * np.concatenate([rest[None], quaternions[:-1]])).sum(axis=-1)
    signs = np.cumprod(np.where(steps < 0, -1, 1), axis=0)
    return quaternions * (signs / np.linalg.norm(quaternions, axis=-1))[..., None]
