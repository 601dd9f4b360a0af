from types import SimpleNamespace

import numpy as np
import pytest

from rotorig.flows.demo import ACTOR, CHARACTER, creature_rig, walk
from rotorig.flows.demo.film import film
from rotorig.schemas.footage import Footage, Masks
from rotorig.schemas.settings import Settings
from rotorig.stages.correspond import correspond
from rotorig.stages.fit import Setup, start
from rotorig.stages.ingest.anatomy import analyse

FRAMES = 28


@pytest.fixture(scope="package")
def scene():
    """The demo's film with its true masks, through the real DINOv2, and the character's own version of the walk."""
    settings, clip = Settings(), walk(ACTOR, FRAMES)
    pictures, masks = map(np.array, zip(*film(creature_rig(ACTOR), clip), strict=True))
    footage, masks = Footage(pictures, clip.seconds), Masks(masks)
    character = analyse(creature_rig(CHARACTER), settings.ingest)
    found = correspond(footage, masks, character, settings.correspond)
    truth = character.poses(walk(CHARACTER, FRAMES))

    def captured(poses):
        """The judge's figure, on the body's points."""
        got, wanted = (character.body.points(one) for one in (poses, truth))
        got, wanted = (points - points.mean(1, keepdims=True) for points in (got, wanted))
        u, _, vt = np.linalg.svd(wanted.reshape(-1, 3).T @ got.reshape(-1, 3))
        got = got @ (u @ np.diag([1, 1, np.linalg.det(u @ vt)]) @ vt).T
        got, wanted = got - got.mean(0), wanted - wanted.mean(0)
        return 1 - ((got - wanted) ** 2).sum() / (wanted**2).sum()

    inputs = (footage, masks, character, found)
    return SimpleNamespace(
        footage=footage, masks=masks, character=character, found=found, inputs=inputs, truth=truth, captured=captured
    )


@pytest.fixture(scope="package")
def searched(scene):
    setup = Setup(*scene.inputs, None, Settings().fit)
    return SimpleNamespace(setup=setup, attempt=start(setup, Settings().fit))
