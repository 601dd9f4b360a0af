"""Films whose subject is built unlike any rig, or passes behind things. The judge scores them as it does its own."""

import argparse
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from measuring import judge

# isort: split
import film
from render import Field, Surface, photograph

PLATES = 9
PLATE_TINT = (0.45, 0.2, 0.08)
STONE, WOOD = (120, 118, 112), (92, 66, 44)


@dataclass(frozen=True)
class Alteration:
    stretch: Sequence[float] = (1, 1, 1)
    """Of the subject: across, up and along."""
    plates: float = 0
    """The height of those on its back, as a share of its own."""
    pace: float = 1
    posts: Sequence[float] = ()
    """Where they stand, as shares of the picture's width. They and the rocks suit a camera that is still."""
    rocks: Sequence[float] = ()


class Altered(judge.Gltf):
    """A plate stands on two vertices of the back, and has two more above them."""

    def __init__(self, path: Path, alteration: Alteration) -> None:
        super().__init__(path)
        self.alteration = alteration
        x, y, z = super().vertices(self.pose(None, np.zeros(1)))[0].T
        places = np.linspace(z.min(), z.min() + 0.75 * np.ptp(z), PLATES + 1 if alteration.plates else 0)
        self.ridge = np.array([np.argmax(y - 4 * np.abs(z - place) - 4 * np.abs(x)) for place in places], int)
        self.heights = alteration.plates * np.ptp(y) * np.sin(np.linspace(0.5, 2.6, len(places[1:])))
        self.own = len(x)

    def vertices(self, pose: dict[str, np.ndarray]) -> np.ndarray:
        skin = super().vertices(pose)
        back, front = skin[:, self.ridge[:-1]], skin[:, self.ridge[1:]]
        lean = np.outer(self.heights, [0, 1, 0]) + np.outer(self.heights * (-1) ** np.arange(len(back[0])), [0.3, 0, 0])
        return np.hstack([skin, back + 0.6 * lean, (back + 2 * front) / 3 + lean]) * self.alteration.stretch

    def surface(self) -> Surface:
        surface, count = Surface(self), len(self.heights)
        low, high = self.own + np.arange(2 * count).reshape(2, count)
        plates = np.hstack([[self.ridge[:-1], self.ridge[1:], high], [self.ridge[:-1], high, low]]).T
        surface.faces = np.vstack([surface.faces, plates])
        surface.primitive = np.r_[surface.primitive, [-1] * len(plates)].astype(int)
        surface.tints = np.vstack([surface.tints, np.tile(PLATE_TINT, (2 * count, 1))])
        surface.uvs = np.pad(surface.uvs, ((0, 2 * count), (0, 0)))
        return surface


def foreground(alteration: Alteration, masks: np.ndarray, seed: int) -> np.ndarray:
    """An RGBA picture. A rock hides the lower 40% of a subject that is behind it."""
    layer = np.zeros((film.HEIGHT, film.WIDTH, 4), np.uint8)
    size = np.sqrt(np.median(masks.sum((1, 2))))
    for share in alteration.rocks:
        x = int(share * film.WIDTH)
        rows = np.flatnonzero(masks[masks[:, :, x].sum(1).argmax()].any(1))
        cv2.ellipse(layer, (x, rows[-1]), (int(0.8 * size), int(0.4 * np.ptp(rows))), 0, 150, 390, (*STONE, 255), -1)
    for share in alteration.posts:
        x = int(share * film.WIDTH)
        cv2.line(layer, (x, 0), (x + 12, film.HEIGHT), (*WOOD, 255), int(0.4 * size))
    grain = cv2.GaussianBlur(np.random.default_rng(seed).normal(1, 0.8, layer.shape[:2]), (0, 0), 2)
    layer[..., :3] = (layer[..., :3] * grain[..., None]).clip(0, 255)
    return layer


def make(name: str, case: film.Case, alteration: Alteration, rigs: Path, folder: Path) -> None:
    source, target = Altered(rigs / f"{case.source}.glb", alteration), judge.Gltf(rigs / f"{case.target}.glb")
    seed = zlib.crc32(name.encode())
    cycles = alteration.pace * film.pace(source, case, seed)
    vertices, travel = film.perform(source, case, cycles)
    cameras, surface = film.aim(vertices, travel, case), source.surface()
    field = Field(seed, float(np.ptp(vertices[0], axis=0).max()))
    shots = (photograph(surface, one, camera, field) for one, camera in zip(vertices, cameras, strict=True))
    pictures, masks = map(np.array, zip(*shots, strict=True))
    layer = foreground(alteration, masks, seed)
    film.write_video(folder / "video.mp4", np.where(layer[..., 3:], layer[..., :3], pictures))
    (folder / "masks").mkdir(exist_ok=True)
    for number, mask in enumerate(masks):
        cv2.imwrite(str(folder / "masks" / f"{number:05d}.png"), mask * ~layer[..., 3])
    judge.repack(target, case.kept_clips(target), folder / "rig.glb")
    film.write_truth(target, case, cycles, cameras[case.frames // 2].axes, folder)


def run_altered(name: str, spec: dict, result: Path, args: argparse.Namespace, options: list[str]) -> dict[str, float]:
    folder = judge.case_folder(name, spec)
    if not (folder / "truth.npz").exists():
        make(name, film.Case(**spec["film"]), Alteration(**spec["altered"]), args.data / "rigs", folder)
    masks = [] if args.segment else ["--masks", str(folder / "masks")]
    timing = judge.call("run", [folder / "video.mp4", folder / "rig.glb"], result, options + masks)
    return judge.score(folder, result) | timing


RUNNERS = {"altered": run_altered, **judge.RUNNERS}
