"""The untouched character on a chequered floor, where sliding feet show."""

from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np
from jaxtyping import Float, UInt8
from scipy.ndimage import gaussian_filter1d

from ...formats.timing import frames_of
from ...kinematics.rotations import about, nearest_rotation
from ...schemas.character import Character
from ...schemas.motion import Motion
from ...schemas.rig import Skin
from ...splatting.triangles import draw
from .camera import Camera

DISTANCE = 3.0
"""From the camera to the character, in its sizes."""
SQUARES_PER_SIZE = 6
FOLLOW_SECONDS = 0.4
FRAMING_VERTICES = 1000
FRAMES_AT_ONCE = 32
BACKDROP = (214, 222, 232)


class Studio:
    """Films the clip along `Motion.R_camera_world`, or `azimuth` to its right, with one lens for all frames.

    It works in body axes, in which y is up whatever the file's axes are.
    """

    def __init__(self, character: Character, motion: Motion, width: int, height: int, azimuth: float = 0) -> None:
        self.skeleton, self.skin, self.clip = character.rig.skeleton, character.rig.light_skin, motion.clip
        self.T_body_world, self.width, self.height = np.linalg.inv(character.T_world_body), width, height
        self.R_camera_body = motion.R_camera_world @ nearest_rotation(character.T_world_body[:3, :3])
        self.R_camera_body @= about(1, -azimuth)
        rest = self.skin.vertices(self.T_body_world @ self.skeleton.world())
        self.floor, self.size = float(rest[:, 1].min()), float(np.ptp(rest, axis=0).max())

        few = np.r_[0 : len(rest) : len(rest) // FRAMING_VERTICES + 1, rest.argmin(axis=0), rest.argmax(axis=0)]
        skin = self.skin
        outline = replace(skin, positions=skin.positions[few], bindings=skin.bindings[few], weights=skin.weights[few])
        boxes = np.array([(points.min(axis=0), points.max(axis=0)) for points in self._posed(outline)])
        aims = follow(boxes.mean(axis=1), motion.clip.seconds)
        distance = DISTANCE * max(self.size, np.linalg.norm(np.abs(boxes - aims[:, None]).max(axis=1), axis=1).max())
        self.positions, self.reach = aims - distance * self.R_camera_body[:, 2], 4 * float(distance)
        spread = np.zeros(2)
        for points, position, R in zip(self._posed(outline), self.positions, self.R_camera_body, strict=True):
            seen = (points - position) @ R.T
            spread = np.maximum(spread, np.abs(seen[:, :2] / seen[:, 2:]).max(axis=0))
        self.focal = float(0.4 / max(spread[0] / width, spread[1] / height, 1e-9))

    def _vertices(self, skin: Skin, start: int, count: int) -> Float[np.ndarray, "frame vertex 3"]:
        return skin.vertices(self.T_body_world @ self.skeleton.world(frames_of(self.clip, slice(start, start + count))))

    def _posed(self, skin: Skin) -> Iterator[Float[np.ndarray, "vertex 3"]]:
        for start in range(0, len(self.clip.seconds), FRAMES_AT_ONCE):
            yield from self._vertices(skin, start, FRAMES_AT_ONCE)

    def vertices(self, frame: int) -> Float[np.ndarray, "vertex 3"]:
        return self._vertices(self.skin, frame, 1)[0]

    def picture(self, frame: int, vertices: Float[np.ndarray, "vertex 3"]) -> UInt8[np.ndarray, "height width rgb"]:
        camera = Camera(self.R_camera_body[frame], self.positions[frame], self.focal, self.width, self.height)
        faces, colours, floor = self.skin.faces, self.skin.face_colours, self._floor(camera, vertices)
        return draw(camera.from_world(vertices), faces, colours, camera.K, camera.width, camera.height, floor, 2)[0]

    def _floor(self, camera: Camera, vertices: Float[np.ndarray, "vertex 3"]) -> UInt8[np.ndarray, "height width rgb"]:
        """Its squares and the shadow are soft, so half the pixels along each side will do."""
        width, height = (max(side // 2, 2) for side in (self.width, self.height))
        camera = replace(camera, focal=self.focal / 2, width=width, height=height)
        x, z, depth = camera.floor_points(self.floor, self.reach)
        squares = stripes(x * (SQUARES_PER_SIZE / self.size)) * stripes(z * (SQUARES_PER_SIZE / self.size))
        darkness = (0.2 + 0.09 * squares) * (1 - (depth / self.reach) ** 2)
        light = (1 - darkness) * (1 - 0.35 * camera.shadow(vertices, self.skin.faces, self.floor))
        floor = cv2.merge([(light * channel).astype(np.uint8) for channel in BACKDROP])
        return cv2.resize(floor, (self.width, self.height)).astype(np.uint8, copy=False)


def follow(centres: Float[np.ndarray, "frame 3"], seconds: Float[np.ndarray, "frame"]) -> np.ndarray:
    """A smooth path near `centres`. The ends are mirrored through themselves, so steady travel has no lag."""
    if len(seconds) < 2:
        return centres
    sigma = min(FOLLOW_SECONDS / np.diff(seconds).mean(), len(seconds))
    margin = int(4 * sigma) + 1
    padded = np.pad(centres, ((margin, margin), (0, 0)), "reflect", reflect_type="odd")
    return gaussian_filter1d(padded, sigma, axis=0)[margin:-margin]


def stripes(position: Float[np.ndarray, "height width"]) -> Float[np.ndarray, "height width"]:
    """+1 and -1 in turn for each unit of `position`, softened over a pixel and fading where too fine to show."""
    step = np.abs(np.gradient(position, axis=0)) + np.abs(np.gradient(position, axis=1)) + 1e-6
    zigzag = np.abs(position - 2 * np.floor(position / 2) - 1) - 0.5
    return (2 * zigzag / step).clip(-1, 1) * (1.5 - 1.5 * step).clip(0, 1)
