"""A view's camera, stated by where and how large it shows the subject.

That suits a camera that stands, one that pans, and a generator's window alike. The subject's slow drift goes into the
camera, so a view tells of the pose and the main footage alone of the travel.
"""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float, Int
from scipy.ndimage import gaussian_filter1d

from ....kinematics.rotations import about, exp
from ....schemas.views import View
from ....splatting.crops import Crops
from ..kernels.data import Outlines, Sights
from ..search.outlines import crop_lenses, trace
from ..search.setup import Attempt, Setup

SWAY_SECONDS = 0.25


@dataclass(frozen=True)
class Mount:
    turn: Float[np.ndarray, "4"]
    """A rotation vector away from the given angles, and the log of the focal length over its first guess."""
    anchor: Float[np.ndarray, "shot 3"]
    """The body's middle without its sway, in the main camera's axes."""
    track: Float[np.ndarray, "shot 3"]
    """The anchor's pixel in the view, from the picture's centre, and the log of the pixels that a body size spans."""


@dataclass(frozen=True)
class Witness:
    """A view, ready to be fitted to."""

    view: View
    outlines: Outlines
    crops: Crops
    focal: float
    centre: Float[np.ndarray, "xy"]

    @classmethod
    def of(cls, view: View, setup: Setup) -> "Witness":
        size = np.array(view.masks.shape[:0:-1])
        spread = np.tan(np.radians(view.fov) / 2) if view.fov else setup.lens.centre.min() / setup.lens.focal
        focal = float(size.min() / 2 / spread)
        return cls(view, *trace(view.masks, focal), focal, size / 2)

    def given_turn(self, R_camera_world: Float[np.ndarray, "shot 3 3"]) -> Float[np.ndarray, "shot 3 3"]:
        """From the main camera's axes to the view's, by the given angles."""
        azimuth, elevation = np.radians([self.view.azimuth, self.view.elevation])
        return about(0, elevation) @ R_camera_world @ about(1, -azimuth) @ R_camera_world.swapaxes(1, 2)

    def camera(self, mount: Mount, given: Float[np.ndarray, "shot 3 3"]) -> tuple[Float[np.ndarray, "shot 3 4"], float]:
        """T_view_camera, and the focal length."""
        R, focal = exp(mount.turn[:3]) @ given, self.focal * float(np.exp(mount.turn[3]))
        at = np.column_stack([mount.track[:, :2], np.full(len(R), focal)]) / np.exp(mount.track[:, 2:])
        return np.dstack([R, at[..., None] - R @ mount.anchor[..., None]]), focal


class Panel:
    """All the views of a fit."""

    def __init__(self, setup: Setup, witnesses: list[Witness]) -> None:
        self.setup, self.witnesses = setup, witnesses
        self.outlines = Outlines(*map(np.concatenate, zip(*(one.outlines for one in witnesses), strict=True)))
        self.shots: Int[np.ndarray, "frame view"] = np.full((len(setup.seconds), len(witnesses)), -1)
        self.firsts = np.cumsum([0, *(len(one.view.frames) for one in witnesses)])
        for column, witness in enumerate(witnesses):
            self.shots[witness.view.frames, column] = np.arange(*self.firsts[column : column + 2])

    def given_turns(self, attempt: Attempt) -> list[Float[np.ndarray, "shot 3 3"]]:
        R_camera_world = self.setup.T_camera_world(attempt.poses)[:, :3, :3]
        return [one.given_turn(R_camera_world[one.view.frames]) for one in self.witnesses]

    def sights(self, attempt: Attempt, mounts: list[Mount], weights: Float[np.ndarray, "shot"]) -> Sights:
        cameras, lenses, units = [], [], []
        for witness, mount, given in zip(self.witnesses, mounts, self.given_turns(attempt), strict=True):
            T, focal = witness.camera(mount, given)
            cameras.append(T)
            lenses.append(crop_lenses(witness.crops, focal, witness.centre))
            units.append(self.setup.unit * np.exp(mount.track[:, 2]) * witness.crops.zoom)
        outlines = self.outlines._replace(lens=np.concatenate(lenses), unit=np.concatenate(units))
        return Sights(outlines, self.shots, np.concatenate(cameras), weights)

    def anchors(self, attempt: Attempt) -> Float[np.ndarray, "frame 3"]:
        T = self.setup.T_camera_world(attempt.poses)
        root = (T[:, :3, :3] @ attempt.poses[:, :3, None])[..., 0] + T[:, :3, 3]
        width = SWAY_SECONDS / np.median(np.diff(self.setup.seconds))
        spare = int(4 * width) + 1
        continued = np.pad(root, ((spare, spare), (0, 0)), "reflect", reflect_type="odd")
        return gaussian_filter1d(continued, width, axis=0)[spare:-spare]
