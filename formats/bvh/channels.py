"""Between a BVH's channels and each joint's local translation and rotation, and the places that those give."""

import warnings
from dataclasses import replace

import numpy as np
from jaxtyping import Float
from scipy.spatial.transform import Rotation

from ...kinematics.rotations import about
from ...kinematics.skeleton import to_world
from .text import CHANNELS, Bvh, Joint


def decode(bvh: Bvh) -> tuple[Float[np.ndarray, "frame joint 3"], Float[np.ndarray, "frame joint 3 3"]]:
    """A position channel stands in place of the offset. Rotations multiply in the order listed. Scales are left out."""
    frames, columns = len(bvh.values), iter(bvh.values.T)
    translation = np.tile([joint.offset for joint in bvh.joints], (frames, 1, 1))
    turns = np.tile(np.eye(3), (frames, len(bvh.joints), 1, 1))
    for index, joint in enumerate(bvh.joints):
        for channel in joint.channels:
            axis, values = "XYZ".index(channel[0]), next(columns)
            if channel.endswith("rotation"):
                turns[:, index] = turns[:, index] @ about(axis, np.radians(values))
            elif channel.endswith("position") and (joint.parent < 0 or values.any()):
                # Some exporters fill the position channels of every joint with zeros, and mean the offset.
                translation[:, index, axis] = values
    return translation, turns


def encode(
    joints: list[Joint],
    translation: Float[np.ndarray, "frame joint 3"],
    turns: Float[np.ndarray, "frame joint 3 3"],
    frame_time: float,
) -> Bvh:
    """Each joint keeps its channels, and gets more only where its motion needs them."""
    slack, columns, written = 1e-4 * np.abs([joint.offset for joint in joints]).max(), [], []
    for index, joint in enumerate(joints):
        order = "".join(dict.fromkeys([name[0] for name in joint.channels if name.endswith("rotation")] + list("ZXY")))
        with warnings.catch_warnings(action="ignore"):  # At gimbal lock, any of the equal answers will do.
            angles = np.unwrap(Rotation.from_matrix(turns[:, index]).as_euler(order, degrees=True), period=360, axis=0)
        values = dict(zip(CHANNELS[:3], translation[:, index].T, strict=True))
        values |= {f"{axis}rotation": angle for axis, angle in zip(order, angles.T, strict=True)}
        moved = dict(zip(CHANNELS[:3], np.abs(translation[:, index] - joint.offset).max(0) > slack, strict=True))
        moved |= {name: np.abs(values[name]).max() > 1e-3 for name in CHANNELS[3:6]}

        channels = list(dict.fromkeys(joint.channels))
        if any(moved[name] and name not in channels for name in CHANNELS[:3]):
            channels = [name for name in CHANNELS[:3] if name not in channels] + channels
        if any(moved[name] and name not in channels for name in CHANNELS[3:6]):
            channels += [f"{axis}rotation" for axis in order if f"{axis}rotation" not in channels]
        written.append(replace(joint, channels=channels))
        columns += [values.get(name, np.ones(len(turns))) for name in channels]
    return Bvh(written, frame_time, np.array(columns).reshape(-1, len(turns)).T)


def places(joints: list[Joint], translation: np.ndarray, turns: np.ndarray) -> Float[np.ndarray, "frame point 3"]:
    """Where each joint is, and after them each End Site."""
    local = np.zeros((*turns.shape[:2], 4, 4))
    local[..., :3, :3], local[..., :3, 3], local[..., 3, 3] = turns, translation, 1
    world = to_world(np.array([joint.parent for joint in joints]), local)
    ends = [(world[:, index] @ [*end, 1])[:, None, :3] for index, joint in enumerate(joints) for end in joint.ends]
    return np.concatenate([world[..., :3, 3], *ends], axis=1)


def starts(joints: list[Joint]) -> np.ndarray:
    """The joint from which each of `places` is reached; -1 for a root."""
    return np.array([joint.parent for joint in joints] + [i for i, joint in enumerate(joints) for _ in joint.ends])
