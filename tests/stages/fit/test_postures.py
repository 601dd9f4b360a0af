import numpy as np

from rotorig.flows.demo import ACTOR, creature_rig
from rotorig.flows.demo.film import film
from rotorig.kinematics.rotations import exp
from rotorig.schemas.body import Poses
from rotorig.schemas.footage import Footage, Masks
from rotorig.schemas.settings import load_settings
from rotorig.stages.camera import camera
from rotorig.stages.correspond import correspond
from rotorig.stages.fit import fit
from rotorig.stages.fit.proposals.postures import in_any_posture
from rotorig.stages.ingest.anatomy import analyse

from .acting import standing

SECONDS = np.arange(20) / 24
QUICK = load_settings(preset="draft", assignments=["fit.search.restarts=6"])


def test_a_walk_stays_on_its_feet(searched):
    assert in_any_posture(searched) is searched


def rolled(scene, angles):
    actor, seconds = analyse(creature_rig(ACTOR), QUICK.ingest), SECONDS[: len(angles)]
    poses = standing(actor.body, len(seconds))
    poses.rotvecs[:, 0, 2] = angles
    poses.root[:, 1] -= actor.body.points(poses)[..., 1].min(1)
    pictures, masks = map(np.array, zip(*film(actor.rig, actor.clip(poses, seconds)), strict=True))
    footage, masks, character = Footage(pictures, seconds), Masks(masks), scene.character
    found = correspond(footage, masks, character, None, QUICK.correspond)
    return fit(footage, masks, character, camera(footage, masks, None, None), None, found, None, QUICK.fit)


def test_a_creature_that_falls_over_comes_to_lie_on_its_side(scene):
    fitted = rolled(scene, np.interp(SECONDS, [0.15, 0.6], [0, -1.4]))
    uprightness = exp(fitted.poses.rotvecs[:, 0])[:, 1, 1]
    assert not fitted.on_feet
    assert uprightness[0] > 0.95 and uprightness[-1] < 0.6
    heights = scene.character.body.points(Poses(fitted.poses.rotvecs, fitted.poses.root))[..., 1].mean(1)
    assert heights[-1] < 0.7 * heights[0]


def test_a_creature_that_lies_on_its_side_throughout_is_found_so(scene):
    fitted = rolled(scene, np.full(8, -1.5))
    assert not fitted.on_feet
    assert np.abs(exp(fitted.poses.rotvecs[:, 0])[:, 1, 1]).max() < 0.6
