import json
import os
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import pytest

from rotorig.schemas.errors import InputError
from rotorig.schemas.footage import Footage, Masks
from rotorig.schemas.run import Run, StageRun
from rotorig.storage import ArrayInfo, DamagedArtifactError, NewerFormatError, Provenance, Workspace, folder
from rotorig.storage.pruning import prune, take_stock

RECIPE = Provenance("segment", 1, {"model": "a"}, {"video": "abc"})
KEY = "segment-" + "0" * 20


def masks(seed):
    return Masks(np.random.default_rng(seed).random((4, 16, 16)) > 0.5, ("a note",))


def holds(workspace, seed):
    return np.array_equal(workspace.read(KEY, Masks).subject[:], masks(seed).subject)


def name_of(workspace, ending):
    (name,) = (name for name in workspace.shelf.files("artifacts") if name.endswith(ending))
    return f"artifacts/{name}"


def test_the_key_follows_all_but_the_time_and_the_place(tmp_path):
    workspace = Workspace(tmp_path)
    changes = [{}, {"stage": "fit"}, {"version": 2}, {"settings": {"model": "b"}}, {"inputs": {"video": "abd"}}]
    assert len({workspace.key(replace(RECIPE, **change)) for change in changes}) == len(changes)
    assert Workspace(tmp_path / "other").key(replace(RECIPE, seconds=3)) == workspace.key(RECIPE)


def test_the_key_follows_the_content_of_a_rebuilt_input(workspace):
    keys = []
    for run, seed in enumerate((0, 0, 1)):
        workspace.write(KEY, masks(seed), replace(RECIPE, seconds=run), replace=True)
        keys.append(workspace.key(Provenance("fit", 1, {}, {"segment": KEY})))
    assert keys[0] == keys[1] != keys[2]
    assert not any(take_stock(workspace).leftovers.values())


def test_racing_writers_all_read_the_one_winner(workspace):
    def write_and_read(seed):
        workspace.write(KEY, masks(seed), RECIPE)
        return workspace.read(KEY, Masks).subject[:].tobytes()

    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(write_and_read, range(4)))) == 1
    assert not any(take_stock(workspace).leftovers.values())


def test_forcing_does_not_disturb_another_run_that_is_reading(workspace):
    workspace.write(KEY, masks(0), RECIPE)
    with workspace.in_use():
        subject = workspace.read(KEY, Masks).subject
        with workspace.in_use():
            workspace.write(KEY, masks(1), RECIPE, replace=True)
        assert np.array_equal(subject[:], masks(0).subject)
    assert holds(workspace, 1)
    assert prune(workspace).leftovers > 0


@pytest.mark.parametrize("ending", ["subject/c/0/0/0", ".zarr/zarr.json"])
def test_a_damaged_artifact_is_absent_and_can_be_written_again(workspace, ending):
    workspace.write(KEY, masks(0), RECIPE)
    for seed, delete in enumerate((True, False), 1):
        assert workspace.has(KEY)
        name = name_of(workspace, ending)
        content = workspace.shelf.get(name)
        flipped = content.replace(b"a note", b"a vote") if b"a note" in content else content[::-1]
        workspace.shelf.delete([name]) if delete else workspace.shelf.put(name, flipped)
        assert not workspace.has(KEY)
        with pytest.raises(DamagedArtifactError):
            workspace.read(KEY, Masks)
        workspace.write(KEY, masks(seed), RECIPE)
        assert holds(workspace, seed)
        workspace.shelf.delete(take_stock(workspace).leftovers)


def test_data_is_checked_once_until_it_changes(workspace, monkeypatch):
    monkeypatch.setattr(folder, "COARSEST_CLOCK_SECONDS", -1)
    workspace.write(KEY, masks(0), RECIPE)
    assert workspace.has(KEY)
    fetched, get = [], type(workspace.shelf).get
    monkeypatch.setattr(type(workspace.shelf), "get", lambda shelf, name: fetched.append(name) or get(shelf, name))
    assert workspace.has(KEY) and workspace.describe(KEY) and workspace.read(KEY, Masks)
    assert fetched and all(name.endswith("zarr.json") for name in fetched)
    chunk = name_of(workspace, "c/0/0/0")
    workspace.shelf.put(chunk, get(workspace.shelf, chunk)[::-1])
    assert not workspace.has(KEY)


def test_a_description_and_one_field_need_no_other_data(workspace):
    workspace.write(KEY, Footage(np.ones((3, 8, 6, 3), np.uint8), np.arange(3.0), notes=("cut",)), RECIPE)
    size = workspace.describe(KEY).size
    assert take_stock(workspace).size([KEY]) in (size, pytest.approx(size * 1.3, rel=0.2))  # S3 has two headers
    workspace.shelf.delete([name_of(workspace, "frames/c/0/0/0/0")])
    workspace = pickle.loads(pickle.dumps(workspace))
    described = workspace.describe(KEY)
    assert (workspace.keys(), described.kind, described.provenance) == ([KEY], "Footage", RECIPE)
    assert described.arrays[0] == ArrayInfo("frames", (3, 8, 6, 3), "uint8", ("frame", "height", "width", "rgb"))
    assert datetime.now(UTC) - datetime.fromisoformat(described.provenance.made) < timedelta(minutes=5)
    assert list(workspace.read_field(KEY, Footage, "seconds")) == [0, 1, 2]
    assert workspace.read_field(KEY, Footage, "notes") == ("cut",)


def test_a_newer_format_is_refused_and_kept(workspace):
    workspace.write(KEY, masks(0), RECIPE)
    name, newer = name_of(workspace, ".zarr/zarr.json"), json.dumps({"attributes": {"format": 99}}).encode()
    workspace.shelf.put(name, newer)
    for act in (workspace.has, workspace.describe, lambda key: workspace.write(key, masks(1), RECIPE, replace=True)):
        with pytest.raises(NewerFormatError, match=r"format 99.*upgrade"):
            act(KEY)
    with pytest.raises(NewerFormatError):
        prune(workspace)
    assert workspace.shelf.get(name) == newer


def test_runs_come_back_newest_first_under_any_name(workspace):
    with pytest.raises(InputError, match="remembers none"):
        workspace.run("walk")
    names = ["walk", "Walk", "../<b>走る</b>\n", "x" * 500, os.fsdecode(b"caf\xe9"), ""]
    stages = (StageRun("segment", KEY, 1.5, False),)
    runs = [  # Later in time, but earlier as text.
        Run(name, f"2026-01-01T{10 - n:02}:00:00-{2 * n:02}:00", {"video": name}, "a.glb", {"fit": {"a": [1]}}, stages)
        for n, name in enumerate(names)
    ]
    for run in (replace(runs[0], error="stopped"), *runs):
        workspace.save_run(run)
    assert workspace.runs() == runs[::-1]
    assert [workspace.run(name) for name in names] == runs
    with pytest.raises(InputError, match="nearest is 'walk'"):
        workspace.run("wakl")


def test_looking_creates_nothing_and_a_key_is_never_a_path(tmp_path):
    Workspace(tmp_path).write(KEY, masks(0), RECIPE)
    workspace = Workspace(tmp_path / "inner")
    assert not (workspace.keys() or workspace.runs() or workspace.has(f"../../artifacts/{KEY}"))
    assert not prune(workspace).artifacts and not (tmp_path / "inner").exists()


def test_a_place_that_cannot_be_used_is_named(bucket, monkeypatch, tmp_path):
    assert Workspace(Path(f"{bucket}/a/")).location == f"{bucket}/a"
    Workspace(bucket).write(KEY, masks(0), RECIPE)
    assert Workspace(bucket).keys() == [KEY]
    (tmp_path / "file").touch()
    cases = {f"{bucket}x": "bucket does not exist", tmp_path / "file": "cannot be written", "gs://a": "folder or s3"}
    for place, cause in cases.items():
        with pytest.raises(InputError, match=cause) as error, Workspace(place).in_use():
            pass
        assert str(place) in str(error.value) and "\n" not in str(error.value)
    with monkeypatch.context() as patch, pytest.raises(InputError, match=r"rotorig\[s3\]"):
        patch.setitem(sys.modules, "obstore.store", None)
        Workspace(bucket)
    monkeypatch.setattr("obstore.store.S3Store", None)  # Whatever the guard does, no client is made without keys.
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    with pytest.raises(InputError, match="set AWS_SECRET_ACCESS_KEY"):
        Workspace(bucket)
