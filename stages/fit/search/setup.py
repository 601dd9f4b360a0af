"""Everything about one film and one rig that stays fixed while they are searched."""

from dataclasses import dataclass, replace

import numpy as np
from jaxtyping import Float

from ....kinematics.rotations import about
from ....schemas.body import Poses
from ....schemas.character import Character
from ....schemas.correspondence import Correspondence
from ....schemas.footage import Footage, Masks
from ....schemas.frames import areas
from ....schemas.hints import Corrections
from ....schemas.settings.fit import FitSettings
from ..kernels.data import HEADING, LIFT, PITCH, ROLL, SHOWN, Sights, Weights
from ..kernels.frame import Problem
from ..solution import Solution
from ..steadying import find_lens
from ..travel import camera_steps
from .build import Build
from .coat import film_colours
from .course import Course
from .evidence import gather
from .looks import Matcher
from .model import as_model, rotvecs
from .outlines import no_outlines, trace
from .prior import make_prior

EARLY_COLLISION = 0.1
"""The share of its weight until the limbs are told apart: one on the wrong side must be able to pass its twin."""


@dataclass(frozen=True)
class Attempt:
    problem: Problem
    """With this attempt's build and looks."""
    poses: Float[np.ndarray, "frame dof"]
    amounts: Float[np.ndarray, "amount"]


def R_steady_world(poses: Float[np.ndarray, "*frame dof"]) -> Float[np.ndarray, "*frame 3 3"]:
    return about(2, poses[..., ROLL]) @ about(0, np.pi + poses[..., PITCH])


class Setup:
    def __init__(
        self,
        footage: Footage,
        masks: Masks,
        character: Character,
        found: Correspondence,
        corrections: Corrections | None,
        settings: FitSettings,
    ) -> None:
        self.body, self.settings, self.seconds = character.body, settings.search, footage.seconds
        self.background, model = found.background, as_model(character.body, settings.search.points)
        self.examples = [character.poses(clip).rotvecs for clip in character.rig.clips]
        self.lens = find_lens(found.background, masks.subject, settings.search.fov)
        (outlines, self.crops), area = trace(masks.subject, self.lens.focal), areas(masks.subject)
        self.unit = float(model.spacing * np.sqrt(SHOWN * model.surface_count))
        """`Outlines.unit`, in body sizes."""
        distance = self.lens.focal * self.unit / np.sqrt(np.median(area[area > 0]))
        self.matcher = Matcher(found.appearance, model, self.body, self.crops, corrections)
        self.build = Build(self.body, model, settings.fit_lengths, settings.fit_offsets)
        colours = film_colours(footage.frames, masks.subject, self.crops)
        weights = Weights(*(float(getattr(settings.search, name)) for name in Weights._fields))
        self.problem = Problem(
            model,
            gather(outlines, colours, found, self.crops, self.lens, float(distance)),
            self.matcher.looks(np.array([1.0, 0, 0]), np.arange(0)),
            make_prior(self.body, self.examples, self.lens, settings.search, False),
            weights._replace(collision=EARLY_COLLISION * weights.collision),
            Sights(no_outlines(0), np.zeros((len(area), 0), int), np.zeros((0, 3, 4)), np.zeros(0)),
        )
        self.supple_prior = make_prior(self.body, self.examples, self.lens, settings.search, True)

    def attempt(self, poses: Float[np.ndarray, "frame dof"]) -> Attempt:
        return Attempt(self.problem, poses, np.zeros(len(self.build.precision)))

    def T_camera_world(self, poses: Float[np.ndarray, "frame dof"]) -> Float[np.ndarray, "frame 4 4"]:
        T, steady = np.tile(np.eye(4), (len(poses), 1, 1)), self.lens.R_camera_steady
        T[:, :3, :3] = steady @ R_steady_world(poses)
        T[:, :3, 3] = steady[..., 2] * self.problem.evidence.distance - T[:, :3, 1] * poses[:, [LIFT]]
        return T

    def course(self, poses: Float[np.ndarray, "frame dof"]) -> Course:
        steps = camera_steps(np.linalg.inv(self.T_camera_world(poses)), poses[:, :3], self.lens, self.background)[0]
        return Course(steps, self.seconds, self.settings.course)

    def solution(self, attempt: Attempt) -> Solution:
        """In a world that turns with the heading, where the root's rotation vector stays small."""
        poses, T_camera_world = attempt.poses, self.T_camera_world(attempt.poses)
        heading = about(1, poses[:, HEADING])
        T_camera_world[:, :3, :3] @= heading
        root = (poses[:, None, :3] @ heading)[:, 0]
        return Solution(self.build.body(attempt.amounts), Poses(rotvecs(poses).copy(), root), T_camera_world)

    def updated(self, attempt: Attempt, solution: Solution) -> Attempt:
        """The inverse of `solution`, for one that has been worked on since."""
        poses = attempt.poses.copy()
        poses[:, :3] = (about(1, poses[:, HEADING]) @ solution.poses.root[..., None])[..., 0]
        rotvecs(poses)[:] = solution.poses.rotvecs
        return replace(
            attempt, problem=attempt.problem._replace(model=as_model(solution.body, self.settings.points)), poses=poses
        )
