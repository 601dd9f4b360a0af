import numpy as np

from rotorig.flows.demo import ACTOR, creature_rig
from rotorig.flows.demo.film import film
from rotorig.formats.gltf import read_rig
from rotorig.kinematics.rotations import exp
from rotorig.schemas.body import Poses
from rotorig.schemas.character import headings
from rotorig.schemas.footage import Footage, Masks
from rotorig.schemas.settings import load_settings
from rotorig.stages.camera import camera
from rotorig.stages.correspond import correspond
from rotorig.stages.fit import fit
from rotorig.stages.fit.proposals.postures import in_any_posture
from rotorig.stages.fit.proposals.starts import reared
from rotorig.stages.ingest.anatomy import analyse

from . import acting
from .acting import standing

SECONDS = np.arange(20) / 24
QUICK = load_settings(preset="draft", assignments=["fit.search.restarts=6"])


def test_a_walk_stays_on_its_feet(searched):
    assert in_any_posture(searched) is searched


def test_a_creature_that_falls_over_comes_to_lie_on_its_side(scene):
    actor = analyse(creature_rig(ACTOR), QUICK.ingest)
    poses = standing(actor.body, len(SECONDS))
    poses.rotvecs[:, 0, 2] = np.interp(SECONDS, [0.15, 0.6], [0, -1.4])
    poses.root[:, 1] -= actor.body.points(poses)[..., 1].min(1)
    pictures, masks = map(np.array, zip(*film(actor.rig, actor.clip(poses, SECONDS)), strict=True))
    footage, masks, character = Footage(pictures, SECONDS), Masks(masks), scene.character
    found = correspond(footage, masks, character, None, QUICK.correspond)
    fitted = fit(footage, masks, character, camera(footage, masks, None, None), None, found, None, QUICK.fit)
    uprightness = exp(fitted.poses.rotvecs[:, 0])[:, 1, 1]
    assert not fitted.on_feet
    assert uprightness[0] > 0.95 and uprightness[-1] < 0.6
    heights = character.body.points(Poses(fitted.poses.rotvecs, fitted.poses.root))[..., 1].mean(1)
    assert heights[-1] < 0.7 * heights[0]


def test_a_snakes_rearing_start_has_its_head_high_and_level_and_its_tail_flat(shared):
    body = analyse(read_rig(shared / "data" / "rigs" / "snake.glb"), QUICK.ingest).body
    poses = standing(body, 1)
    poses.rotvecs[0, :, 0] = reared(body, 0.4)
    heights, along = body.points(poses)[0, :, 1], body.surface.points[:, 2]
    assert heights[along > 0.45].mean() > 0.25
    assert heights[along < -0.05].max() < 0.08
    assert body.matrices(poses)[0, body.bone("head"), 1, 1] > 0.95


def test_a_snake_that_rears_and_sways_is_fitted_rearing_and_keeps_its_heading(shared):
    snake = analyse(read_rig(shared / "data" / "rigs" / "snake.glb"), QUICK.ingest)
    poses = standing(snake.body, len(SECONDS))
    poses.rotvecs[..., 0] = np.outer(1 + 0.1 * np.sin(8 * SECONDS), reared(snake.body, 0.45))
    poses.root[:, 1] -= snake.body.points(poses)[..., 1].min(1)
    filmed = acting.film(snake, poses, SECONDS, azimuth=60, height=0.15, distance=1.6)
    footage, masks = filmed.footage, filmed.masks
    found = correspond(footage, masks, snake, None, QUICK.correspond)
    fitted = fit(footage, masks, snake, camera(footage, masks, None, None), None, found, None, QUICK.fit)
    assert not fitted.on_feet
    assert np.ptp(snake.body.points(fitted.poses)[..., 1], axis=1).min() > 0.2
    assert np.ptp(headings(fitted.poses)) < 0.3
