import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from rotorig.schemas.footage import Masks
from rotorig.storage import Provenance, Workspace

RECIPE = Provenance("segment", 1, {"model": "a"}, {"video": "abc"})


def masks(seed):
    return Masks(np.random.default_rng(seed).random((4, 16, 16)) > 0.5)


def test_the_key_follows_all_but_the_time_and_the_place(tmp_path):
    workspace = Workspace(tmp_path)
    changes = [{}, {"stage": "fit"}, {"version": 2}, {"settings": {"model": "b"}}, {"inputs": {"video": "abd"}}]
    assert len({workspace.key(replace(RECIPE, **change)) for change in changes}) == len(changes)
    assert Workspace(tmp_path / "other").key(replace(RECIPE, seconds=3)) == workspace.key(RECIPE)


def test_the_key_follows_the_content_of_a_rebuilt_input(tmp_path):
    workspace, keys = Workspace(tmp_path), []
    for run, seed in enumerate((0, 0, 1)):
        workspace.write("segment-1", masks(seed), replace(RECIPE, seconds=run))
        keys.append(workspace.key(Provenance("fit", 1, {}, {"segment": "segment-1"})))
        shutil.rmtree(workspace.path("segment-1"))
    assert keys[0] == keys[1] != keys[2]


def test_racing_writers_all_read_the_one_winner(tmp_path):
    workspace = Workspace(tmp_path)

    def write_and_read(seed):
        workspace.write("key", masks(seed), RECIPE)
        return workspace.read("key", Masks).subject[:].tobytes()

    with ThreadPoolExecutor(6) as pool:
        assert len(set(pool.map(write_and_read, range(6)))) == 1


def test_a_damaged_artifact_is_absent_and_can_be_written_again(tmp_path):
    workspace = Workspace(tmp_path)
    workspace.write("key", masks(0), RECIPE)
    shutil.rmtree(workspace.path("key") / "subject" / "c")
    assert not workspace.has("key")
    workspace.write("key", masks(0), RECIPE)
    assert workspace.has("key")
    assert workspace.provenance("key") == RECIPE
