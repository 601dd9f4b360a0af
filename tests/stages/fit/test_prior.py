import numpy as np

from rotorig.formats.gltf import read_rig
from rotorig.schemas.settings.ingest import IngestSettings
from rotorig.stages.fit.body.prior import joint_ranges, make_prior
from rotorig.stages.ingest.anatomy import analyse


def test_wings_beat_together_but_legs_need_not(shared):
    bird = analyse(read_rig(shared / "data" / "rigs" / "bird.glb"), IngestSettings(points=400)).body
    ranges = joint_ranges(bird, supple=False)
    precision = make_prior(bird, ranges, [], 0).precision

    def apart_over_together(bone):
        turns = np.zeros(bird.joints.shape)
        turns[bone] = 0.3
        together, apart = ((turns + sign * bird.mirrored(turns)).ravel() for sign in (1, -1))
        return (apart @ precision @ apart) / (together @ precision @ together)

    assert apart_over_together(ranges.in_wing.argmax()) > 3
    assert apart_over_together(bird.limb_roots[bird.legs[0]]) < 1.01
