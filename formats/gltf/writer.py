"""Adds one animation to the user's file."""

import numpy as np
from jaxtyping import Float

from ...schemas.rig import Clip, Rig
from .accessors import append_accessor
from .clips import FIELDS
from .document import Document, Json, unused_name
from .primitives import morph_weights

Target = tuple[int, str]
"""A node's index in the file, and the property that a channel sets."""


def add_clip(rig: Rig, clip: Clip) -> bytes:
    """The rig's file as a GLB with `clip` as its last animation, named name.001 and so on if the name is taken."""
    seconds = clip.seconds.astype(np.float32)
    if not all(np.isfinite(values).all() for values in (seconds, clip.translation, clip.rotation_xyzw, clip.scale)):
        raise ValueError("the clip holds NaN or infinite numbers")
    if seconds[0] < 0 or (np.diff(seconds) <= 0).any():
        raise ValueError("the clip's times must start at 0 or later, and rise")
    document = Document.parse(rig.glb.tobytes())
    rests = {
        (int(index), path): getattr(rig.skeleton, field)[node]
        for node, index in enumerate(rig.skeleton.file_index)
        for path, field in FIELDS.items()
    }
    tracks = moving_tracks(rig, clip, rests) or still_track(document, rig, rests)
    for index in {index for index, _ in tracks}:
        if (node := document.entry("nodes", index)).pop("matrix", None):
            node.update({path: rests[index, path].tolist() for path in FIELDS})
    tracks = resting_tracks(document, rests) | tracks

    taken = {str(animation.get("name")) for animation in document.json.get("animations", [])}
    animation: Json = {"name": unused_name(clip.name, taken), "channels": [], "samplers": []}
    inputs: dict[int, int] = {}
    for (index, path), values in sorted(tracks.items()):
        times = seconds
        if (values == values[0]).all():
            times = np.unique(seconds[[0, -1]])
            values = np.tile(values[0], (len(times), 1))
        if len(times) not in inputs:
            inputs[len(times)] = append_accessor(document, times, bounds=True)
        output = append_accessor(document, values.ravel() if path == "weights" else values)
        animation["channels"].append({"sampler": len(animation["samplers"]), "target": {"node": index, "path": path}})
        animation["samplers"].append({"input": inputs[len(times)], "output": output, "interpolation": "LINEAR"})
    document.append("animations", animation)
    return document.to_glb()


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
    quaternions: Float[np.ndarray, "frame 4"], rest: Float[np.ndarray, "4"]
) -> Float[np.ndarray, "frame 4"]:
    """Unit quaternions, each signed to lie nearest to the one before it, and the first to `rest`."""
    steps = (quaternions * np.vstack([rest, quaternions[:-1]])).sum(axis=1)
    signs = np.cumprod(np.where(steps < 0, -1, 1))
    return quaternions * (signs / np.linalg.norm(quaternions, axis=1))[:, None]
