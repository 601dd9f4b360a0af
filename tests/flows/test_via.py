"""Real ingest, pairs, transfer and BVH stages, behind a fit that is the creature's own walk."""

from dataclasses import replace

import numpy as np
import pytest

from rotorig.flows import animate
from rotorig.flows.demo import ACTOR, CHARACTER, creature_glb, creature_rig, walk
from rotorig.flows.table import STAGES
from rotorig.formats.bvh import read_bvh, to_bvh
from rotorig.schemas.errors import InputError
from rotorig.schemas.motion import Motion
from rotorig.schemas.pairs import Pair
from rotorig.storage import Workspace

INGEST = STAGES["ingest"]


def test_via_examples_pairs_and_bvh_are_cached_stages(server, toys, files, tmp_path, monkeypatch):
    def refine(character, areas, settings):
        limbs, sure = character.body.limb_names, np.ones((32, len(character.body.limb_names)))
        return Motion(walk(ACTOR), np.tile(np.eye(3), (32, 1, 1)), limbs, sure > 0, sure, ())

    def computed(**options):
        result = animate(files.video, rig, tmp_path / "a.bvh", workspace=files.workspace, via=via, **options)
        return result, {name for name, stage in result.stages.items() if not stage.cached}

    monkeypatch.setattr(toys, "refine", refine)
    STAGES["ingest"] = INGEST
    rig, via, example, pairs = (tmp_path / name for name in ("rig.glb", "via.glb", "example.bvh", "pairs.json"))
    rig.write_bytes(creature_glb())
    via.write_bytes(creature_glb(replace(ACTOR, detail=1)))
    example.write_bytes(to_bvh(creature_rig(), walk(CHARACTER)))

    pairs.write_text('{"mapping": [{"source": "neck", "target": "nack"}]}')
    with pytest.raises(InputError, match=r"pairs\.json: the target has no bone 'nack'"):
        computed(pairs=pairs)
    assert not list(files.workspace.glob("*/segment*"))

    result, _ = computed()
    assert Pair("neck", "neck") in result.pairs
    got, truth = read_bvh(result.glb), read_bvh(example)
    assert np.abs(got.clips[0].rotation_xyzw - truth.clips[0].rotation_xyzw).mean() < 0.02
    assert Workspace(files.workspace).read(result.stages["transfer"].key, Motion).contacts[:, 1:].mean() > 0.5
    assert computed()[1] == set()
    assert computed(examples=[example])[1] == {"examples", "transfer", "export", "bvh"}
    pairs.write_text('{"mapping": [{"source": "neck", "target": "neck"}]}')
    assert computed(pairs=pairs)[1] == {"pairs", "transfer", "export", "bvh"}
