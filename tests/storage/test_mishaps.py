"""Killed writers, full disks, and pruning beside live runs."""

import errno
import subprocess
import sys
import threading
import time
from datetime import timedelta

import numpy as np
import pytest

from rotorig.schemas.errors import InputError
from rotorig.schemas.footage import Masks
from rotorig.schemas.run import Run, StageRun
from rotorig.storage import Provenance, Workspace, bucket
from rotorig.storage.folder import Folder
from rotorig.storage.leases import alone
from rotorig.storage.pruning import prune, take_stock

KEY, OTHER = "segment-" + "0" * 20, "segment-" + "1" * 20
OLD, NEW = Masks(np.ones((2, 4, 4), bool)), Masks(np.eye(4, dtype=bool)[None])
STALLED_WRITER = """
import sys, numpy as np
from rotorig.schemas.footage import Masks
from rotorig.schemas.frames import Spool
from rotorig.storage import Provenance, Workspace

class Stalling(Spool):
    def __getitem__(self, frames):
        if isinstance(frames, slice) and frames.start == 4:
            print("half way", flush=True)
            sys.stdin.read()
        return super().__getitem__(frames)

workspace = Workspace(sys.argv[1])
with workspace.in_use():
    workspace.write(sys.argv[2], Masks(Stalling((5, 1500, 1500), bool)), Provenance(), replace=True)
"""


def remember(workspace, key):
    workspace.save_run(Run("walk", "2026-01-01T00:00:00+00:00", {}, "", {}, (StageRun("segment", key, 0, False),)))


def test_a_killed_writer_leaves_the_old_artifact_and_pruning_clears_up_after_it(workspace, monkeypatch):
    workspace.write(KEY, OLD, Provenance())
    remember(workspace, KEY)
    before = set(workspace.shelf.files("artifacts"))
    command = [sys.executable, "-c", STALLED_WRITER, str(workspace), KEY]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        try:
            assert writer.stdout.readline().strip() == b"half way"
            with pytest.raises(InputError, match="is in use"):
                prune(workspace)
        finally:
            writer.kill()
    assert workspace.read(KEY, Masks).subject[:].all()
    if isinstance(workspace.shelf, bucket.Bucket):
        monkeypatch.setattr(bucket, "LEASE", timedelta(seconds=0.9))
        time.sleep(1.1)
    assert prune(workspace).leftovers > 0
    assert set(workspace.shelf.files("artifacts")) == {name for name in before if not name.endswith(".lock")}
    assert workspace.has(KEY) and not workspace.shelf.files("leases")


@pytest.mark.parametrize("room", range(3))
def test_a_disk_that_fills_at_any_file_keeps_the_old_artifact(tmp_path, monkeypatch, room):
    workspace, put, left = Workspace(tmp_path), Folder.put, iter(range(room))
    workspace.write(KEY, OLD, Provenance())

    def put_while_room(shelf, name, content):
        if next(left, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")
        put(shelf, name, content)

    monkeypatch.setattr(Folder, "put", put_while_room)
    with pytest.raises(InputError, match=r"cannot be written \(No space"):
        workspace.write(KEY, NEW, Provenance(), replace=True)
    assert workspace.read(KEY, Masks).subject[:].all()
    assert not any(take_stock(workspace).leftovers.values())


def test_a_run_waits_for_pruning_to_end(workspace):
    started = threading.Event()

    def run():
        with workspace.in_use():
            started.set()

    with alone(workspace.shelf):
        thread = threading.Thread(target=run)
        thread.start()
        assert not started.wait(0.3)
    thread.join()
    assert started.is_set()


def test_a_long_run_keeps_its_lease_on_s3(request, monkeypatch):
    monkeypatch.setattr(bucket, "HEARTBEAT", timedelta(seconds=0.2))
    workspace = Workspace(request.getfixturevalue("bucket"))
    with workspace.in_use():
        (lease,) = workspace.shelf.files("leases")
        workspace.shelf.delete([f"leases/{lease}"])
        deadline = time.monotonic() + 30
        while lease not in workspace.shelf.held("leases"):
            assert time.monotonic() < deadline
            time.sleep(0.1)
    assert not workspace.shelf.held("leases")


def test_pruning_keeps_what_runs_need_and_all_that_is_not_ours(workspace):
    for key in (KEY, OTHER):
        workspace.write(key, OLD, Provenance())
    remember(workspace, KEY)
    theirs = ["artifacts/mine.zarr/zarr.json", f"artifacts/{OTHER}.zarr/notes.txt", "runs/a.json", "leases/flat.pdf"]
    for name in theirs:
        workspace.shelf.put(name, b"mine")
    assert list(prune(workspace, dry_run=True).artifacts) == [OTHER] and workspace.has(OTHER)
    assert list(prune(workspace).artifacts) == [OTHER]
    assert workspace.has(KEY) and not workspace.has(OTHER)
    assert prune(workspace, ["walk"]).runs == ("walk",)
    assert {f"{top}/{name}" for top in ("artifacts", "runs", "leases") for name in workspace.shelf.files(top)} == {
        *theirs
    }


def test_pruning_follows_no_link_and_stops_at_a_record_that_it_cannot_read(tmp_path):
    workspace, elsewhere = Workspace(tmp_path / "a"), Workspace(tmp_path / "b")
    workspace.write(KEY, OLD, Provenance())
    elsewhere.write(OTHER, OLD, Provenance())
    workspace.path(OTHER).symlink_to(elsewhere.path(OTHER))
    remember(workspace, KEY)
    prune(workspace)
    assert elsewhere.has(OTHER)
    (record,) = (tmp_path / "a/runs").iterdir()
    record.write_text("{")
    with pytest.raises(InputError, match=record.name):
        prune(workspace)
    assert workspace.has(KEY) and workspace.runs() == []
