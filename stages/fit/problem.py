"""The objective as it stands at one point of the search, and an answer to it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from jaxtyping import Float, Int

from ...kinematics.rotations import about, unit
from ...schemas.body import Poses
from ...splatting.crops import Crops
from .body.model import Model
from .body.pose import HEADING, PITCH, ROLL, camera_direction, rotvecs
from .body.prior import Prior
from .observations.features import Features
from .observations.landmarks import SeenMarkers
from .observations.outlines import Shots
from .setup import Setup
from .solution import Solution

if TYPE_CHECKING:
    from .views.cameras import ViewCamera


class KeyFits(NamedTuple):
    """A few frames, each fitted by itself from all round."""

    frames: Int[np.ndarray, "key"]
    costs: Float[np.ndarray, "key side"]
    poses: Float[np.ndarray, "key side dof"]


@dataclass(frozen=True)
class Problem:
    setup: Setup
    amounts: Float[np.ndarray, "amount"]
    """Of the build."""
    model: Model
    """With that build."""
    shots: Shots
    prior: Prior
    features: Features
    factors: Mapping[str, float] = field(default_factory=dict)
    """On the settings of these names."""
    pulls: Mapping[str, float] = field(default_factory=dict)
    """In place of these terms' own."""
    build_frames: Int[np.ndarray, "frame"] | None = None
    """On which the build is decided, if not on all."""
    view_cameras: tuple["ViewCamera", ...] = ()
    """From which the other views' shots were made."""
    standing_fits: KeyFits | None = None

    @classmethod
    def of(cls, setup: Setup) -> "Problem":
        features = setup.features.seen_from(np.zeros(3), learn_shins=False)
        amounts = setup.build.mean
        return cls(setup, amounts, setup.build.reshaped(amounts), setup.shots, setup.prior(), features)

    def setting(self, name: str) -> float:
        return float(getattr(self.setup.settings, name)) * self.factors.get(name, 1.0)

    def scaled(self, **factors: float) -> "Problem":
        """With these settings so many times what they are here."""
        changed = {name: factor * self.factors.get(name, 1.0) for name, factor in factors.items()}
        return replace(self, factors={**self.factors, **changed})

    def built(self, amounts: Float[np.ndarray, "amount"]) -> "Problem":
        return replace(self, amounts=amounts, model=self.setup.build.reshaped(amounts))

    def seen_as_in(self, poses: Float[np.ndarray, "frame dof"]) -> "Problem":
        """With the features of the side that the camera sees in these poses."""
        return replace(self, features=self.setup.features.seen_from(unit(camera_direction(poses).mean(0))))

    def seen_markers(self) -> Iterator[tuple[slice, Crops, SeenMarkers]]:
        """For each view that has landmarks, with its shots and their crops."""
        setup = self.setup
        if setup.seen_markers:
            yield slice(len(setup.seconds)), setup.crops, setup.seen_markers
        for view, (camera, shots) in enumerate(zip(self.view_cameras, setup.view_shots, strict=False), 1):
            if seen := setup.markers_in(view, camera.focal, camera.source.centre):
                yield shots, camera.source.traced.crops, seen

    @cached_property
    def mean_pose(self) -> Float[np.ndarray, "dof"]:
        pose = np.r_[np.zeros(HEADING + 1), self.prior.mean]
        pose[[ROLL, PITCH]] = self.setup.camera.roll, self.setup.camera.pitch
        return pose

    @cached_property
    def velocity_weights(self) -> Float[np.ndarray, "dof"]:
        return self.setting("smoothness") / self.prior.velocity_spreads**2

    @cached_property
    def acceleration_weights(self) -> Float[np.ndarray, "dof"]:
        return self.setting("smoothness") / self.prior.acceleration_spreads**2


@dataclass(frozen=True)
class Attempt:
    problem: Problem
    poses: Float[np.ndarray, "frame dof"]
    earlier: "Attempt | None" = None
    """An answer that already fitted the footage. How far the search then moved from it tells how unsure both are."""
    rival: "Attempt | None" = None
    """An answer with another camera, which fitted about as well."""

    def solution(self) -> Solution:
        """In a world that turns with the heading, where the root's rotation vector stays small."""
        setup, poses = self.problem.setup, self.poses
        heading = about(1, poses[:, HEADING])
        T_camera_world = setup.T_camera_world(poses)
        T_camera_world[:, :3, :3] @= heading
        root = (poses[:, None, :3] @ heading)[:, 0]
        return Solution(setup.build.body(self.problem.amounts), Poses(rotvecs(poses).copy(), root), T_camera_world)

    def updated(self, solution: Solution) -> "Attempt":
        """The inverse of `solution`, for one that has been worked on since."""
        poses = self.poses.copy()
        poses[:, :3] = (about(1, poses[:, HEADING]) @ solution.poses.root[..., None])[..., 0]
        rotvecs(poses)[:] = solution.poses.rotvecs
        model, layout = self.problem.model, self.problem.setup.layout
        points = model.points.copy()
        points[: model.surface_count] = solution.body.surface.points[: model.surface_count]
        points[layout.joints] = solution.body.joints
        model = model._replace(points=points, joints=np.ascontiguousarray(solution.body.joints))
        return Attempt(replace(self.problem, model=model), poses)
