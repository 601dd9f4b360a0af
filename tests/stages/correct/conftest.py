from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from rotorig.flows.demo import Build, creature_rig, walk
from rotorig.report.fitted import joint_pixels
from rotorig.schemas.body import Poses
from rotorig.schemas.fit import Fit, Morphology
from rotorig.schemas.footage import Footage
from rotorig.schemas.hints import KINDS, Hints
from rotorig.schemas.motion import Overlay
from rotorig.schemas.settings.ingest import IngestSettings
from rotorig.schemas.settings.refine import RefineSettings
from rotorig.stages.correct import correct, repose
from rotorig.stages.hints import corrections
from rotorig.stages.ingest.anatomy import analyse
from rotorig.stages.refine import refine

from ..fit.acting import figure, standing

FRAMES = 96
SECONDS = np.arange(FRAMES) / 24
K = np.array([[900.0, 0, 320], [0, 900, 240], [0, 0, 1]])
FROM_ITS_RIGHT, FROM_IN_FRONT = np.array([[0, 0, 1], [0, -1, 0], [1, 0, 0.0]]), np.diag([1.0, -1, -1])


class Take:
    """A known motion as a fit, and what refine makes of it."""

    def __init__(self, character, poses, R_camera_world):
        self.character, self.body, self.R_camera_world = character, character.body, R_camera_world
        body, T = character.body, np.tile(np.eye(4), (FRAMES, 1, 1))
        T[:, :3, :3], T[:, :3, 3] = R_camera_world, [0, 0, 3] - poses.root @ R_camera_world.T
        seen = body.points(poses) @ R_camera_world.T + T[:, None, :3, 3]
        overlay = Overlay((seen @ K.T)[..., :2] / seen[..., 2:], seen[..., 2], 9 / seen[..., 2], body.surface.colours)
        shown, sure = np.ones((FRAMES, len(body.names))), np.ones((FRAMES, len(body.limb_roots)))
        shape = Morphology(body.joints, body.surface.points)
        self.fit = Fit(SECONDS, poses, True, shape, T, K, overlay, shown, sure, (), (), np.zeros((0, 0)))
        self.fit = replace(self.fit, is_person=body.is_humanoid)
        self.plain = self.told()

    def bone(self, name):
        names = self.body.with_tips().names
        return names.index(name) if name in names else self.body.bone(name)

    def pixel(self, name, frame, fit=None):
        return joint_pixels(self.body, fit or self.fit, np.array([frame]))[0, self.bone(name)] - 0.5

    def pin(self, name, frame, shift):
        return {"bone": name, "frame": frame, "pixel": (self.pixel(name, frame) + shift).tolist()}

    def told(self, **tables):
        """As the graph has it."""
        character, fit, hints, settings = self.character, self.fit, Hints(**tables), RefineSettings()
        footage = Footage(np.broadcast_to(np.uint8(0), (FRAMES, 480, 640, 3)), SECONDS)
        told, locks = (one and corrections(footage, character, one) for one in (hints.only(*KINDS), hints.only("lock")))
        motion = self.plain.motion if told and not locks else refine(character, fit, locks, settings)
        if told:
            reposed = repose(character, fit, told)
            fit, motion = reposed, correct(character, fit, reposed, motion, told, settings)
        poses = character.poses(motion.clip)
        return SimpleNamespace(fit=fit, motion=motion, poses=poses, joints=self.body.joint_points(poses))


@pytest.fixture(scope="package")
def animal():
    build = Build(ik_feet=True)
    character = analyse(creature_rig(build), IngestSettings(points=300))
    return Take(character, character.poses(walk(build, FRAMES)), FROM_ITS_RIGHT)


@pytest.fixture(scope="package")
def person():
    """Swings its left arm to and fro."""
    character = figure()
    poses = standing(character.body, FRAMES)
    rotvecs = poses.rotvecs.copy()
    rotvecs[:, character.body.bone("left_upper_arm"), 0] = 0.5 - 0.2 * np.sin(4 * SECONDS)
    rotvecs[:, character.body.bone("left_forearm"), 0] = -1.3
    return Take(character, Poses(rotvecs, poses.root), FROM_IN_FRONT)
