"""Films the actor walking over a meadow."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from jaxtyping import Float
from scipy.ndimage import gaussian_filter

from ...formats.video import encode_video
from ...schemas.progress import track
from ...schemas.rig import Clip, Rig
from ...splatting.triangles import draw
from ...stages.export.camera import Camera
from .build import ACTOR, CHARACTER, ahead
from .creature import creature_glb, creature_rig
from .gait import walk

WIDTH, HEIGHT, FOCAL = 640, 400, 1050.0
DISTANCE, ELEVATION_DEGREES = 4.2, 14
DRIFT = 0.22
"""The actor gains twice this many metres on the camera that follows it."""
TEXELS_PER_METRE, HAZE_METRES = 90, 16
HAZE = np.array([128, 152, 110], np.float32)


def make_demo(folder: Path, frames: int = 32) -> tuple[Path, Path]:
    """Writes walk.mp4, creature.glb and the video's true masks (masks/*.png), and returns the video and the rig."""
    video, rig, masks = folder / "walk.mp4", folder / "creature.glb", folder / "masks"
    masks.mkdir(parents=True, exist_ok=True)
    for stale in masks.glob("walk-[0-9][0-9][0-9][0-9][0-9].png"):  # of an earlier, longer demo
        stale.unlink()
    rig.write_bytes(creature_glb(CHARACTER))
    clip = walk(ACTOR, frames)

    def pictures() -> Iterator[np.ndarray]:
        for frame, (picture, mask) in enumerate(film(creature_rig(ACTOR), clip)):
            (masks / f"walk-{frame:05}.png").write_bytes(cv2.imencode(".png", mask * np.uint8(255))[1].tobytes())
            yield picture

    video.write_bytes(encode_video(pictures(), clip.seconds))
    return video, rig


def film(rig: Rig, clip: Clip) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each frame's picture and mask, seen from the creature's right and a little above."""
    skin, world, grass = rig.skin, rig.skeleton.world(clip), meadow()
    rest = skin.vertices(rig.skeleton.world())
    centre = (rest.min(axis=0) + rest.max(axis=0)) / 2
    forward, right = ahead(-ELEVATION_DEGREES)[::-1], np.array([0, 0, 1.0])
    R_camera_world = np.array([right, np.cross(forward, right), forward])
    aims = centre + clip.translation[:, 0] + np.outer(np.linspace(DRIFT, -DRIFT, len(world)), right)
    for frame in track(range(len(world)), "filming the demo"):
        camera = Camera(R_camera_world, aims[frame] - DISTANCE * forward, FOCAL, WIDTH, HEIGHT)
        vertices = skin.vertices(world[frame])
        x, z, depth = camera.floor_points(0, HAZE_METRES)
        ground = cv2.remap(grass, x * TEXELS_PER_METRE, z * TEXELS_PER_METRE, cv2.INTER_LINEAR, None, cv2.BORDER_WRAP)
        ground = ground + (HAZE - ground) * (depth / HAZE_METRES)[..., None]
        ground = (ground * (1 - 0.25 * camera.shadow(vertices, skin.faces, 0))[..., None]).astype(np.uint8)
        yield draw(camera.from_world(vertices), skin.faces, skin.face_colours, camera.K, WIDTH, HEIGHT, ground, 2)


def meadow() -> Float[np.ndarray, "512 512 rgb"]:
    """A tile with detail at several sizes, for optical flow to hold on to."""
    random = np.random.default_rng(0)

    def noise(sigma: float) -> np.ndarray:
        # Longer away from the camera, which foreshortens it.
        field = gaussian_filter(random.normal(size=(512, 512)), (sigma, 2.5 * sigma), mode="wrap")
        return field[..., None] / field.std()

    colour = (86, 128, 66) + noise(14) * (10, 5, 4) + noise(4) * (8, 9, 6) + noise(1) * (10, 12, 8)
    return colour.clip(0, 255).astype(np.float32)
