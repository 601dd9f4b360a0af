"""The untouched character on a chequered floor, where sliding feet show."""

from dataclasses import replace

import cv2
import numpy as np
from jaxtyping import Float, UInt8
from scipy.ndimage import gaussian_filter1d

from ...schemas.motion import Motion
from ...schemas.rig import Rig
from ...splatting.triangles import draw
from .camera import Camera

DISTANCE = 3.0
"""From the camera to the character, in its sizes."""
SQUARES_PER_SIZE = 6
FOLLOW_SECONDS = 0.4
FRAMING_VERTICES = 1000
BACKDROP = (214, 222, 232)


class Studio:
    """Films the clip along `Motion.R_camera_world`, with one lens that holds the character in every frame."""

    def __init__(self, rig: Rig, motion: Motion, width: int, height: int) -> None:
        self.skin, self.world = rig.skin, rig.skeleton.world(motion.clip)
        rest = rig.skin.vertices(rig.skeleton.world())
        self.floor, self.size = float(rest[:, 1].min()), float(np.ptp(rest, axis=0).max())

        few = np.r_[0 : len(rest) : len(rest) // FRAMING_VERTICES + 1, rest.argmin(axis=0), rest.argmax(axis=0)]
        skin = rig.skin
        outline = replace(skin, positions=skin.positions[few], bindings=skin.bindings[few], weights=skin.weights[few])
        points = np.stack([outline.vertices(world) for world in self.world])
        aims = follow((points.min(axis=1) + points.max(axis=1)) / 2, motion.clip.seconds)
        distance = DISTANCE * max(self.size, np.linalg.norm(points - aims[:, None], axis=-1).max())
        positions = aims - distance * motion.R_camera_world[:, 2]
        seen = (points - positions[:, None]) @ motion.R_camera_world.mT
        spread = np.abs(seen[..., :2] / seen[..., 2:]).max(axis=(0, 1))
        focal = float(0.4 / max(spread[0] / width, spread[1] / height, 1e-9))
        self.reach = 4 * float(distance)
        self.cameras = [
            Camera(R, position, focal, width, height)
            for R, position in zip(motion.R_camera_world, positions, strict=True)
        ]

    def picture(self, frame: int) -> UInt8[np.ndarray, "height width rgb"]:
        camera, vertices = self.cameras[frame], self.skin.vertices(self.world[frame])
        x, z, depth = camera.floor_points(self.floor, self.reach)
        squares = stripes(x * (SQUARES_PER_SIZE / self.size)) * stripes(z * (SQUARES_PER_SIZE / self.size))
        darkness = (0.2 + 0.09 * squares) * (1 - (depth / self.reach) ** 2)
        light = (1 - darkness) * (1 - 0.35 * camera.shadow(vertices, self.skin.faces, self.floor))
        floor = cv2.merge([(light * channel).astype(np.uint8) for channel in BACKDROP]).astype(np.uint8)
        faces, colours = self.skin.faces, self.skin.face_colours
        return draw(camera.from_world(vertices), faces, colours, camera.K, camera.width, camera.height, floor, 2)[0]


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
