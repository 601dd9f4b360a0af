"""Two Dask workers and an S3 server, all on loopback."""

import os
import shutil
import socket

import httpx
import pytest

from rotorig.flows import batch
from rotorig.flows.cluster import Cluster
from rotorig.flows.results import note_listener
from rotorig.formats.rigs import read_any_rig
from rotorig.schemas.errors import InputError
from rotorig.storage import Workspace

distributed = pytest.importorskip("distributed")
LOOPBACK = "127.0.0.1"


@pytest.fixture
def s3(monkeypatch):
    server = pytest.importorskip("moto.server").ThreadedMotoServer(LOOPBACK, 0, verbose=False)
    server.start()
    endpoint = "http://{}:{}".format(*server.get_host_and_port())
    for name in [name for name in os.environ if name.startswith("AWS_") or name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    for name, value in {"ENDPOINT_URL": endpoint, "ACCESS_KEY_ID": "dummy", "SECRET_ACCESS_KEY": "dummy"}.items():
        monkeypatch.setenv(f"AWS_{name}", value)
    httpx.put(f"{endpoint}/takes").raise_for_status()
    yield "s3://takes/night"
    server.stop()


@pytest.fixture
def scheduler(s3, toy_log, start, server):
    """One worker says that it has a GPU. None is restarted."""
    with distributed.LocalCluster(n_workers=0, host=LOOPBACK, dashboard_address=f"{LOOPBACK}:0") as cluster:
        worker = ["worker", cluster.scheduler_address, "--nthreads", "1", "--no-nanny", "--no-dashboard"]
        worker += ["--host", LOOPBACK, "--dashboard-address", f"{LOOPBACK}:0"]
        quiet = {"DASK_LOGGING__DISTRIBUTED": "error"}
        start("-m", "dask", command=[*worker, "--resources", "GPU=1"], TOY_MACHINE="gpu", **quiet)
        start("-m", "dask", command=worker, TOY_MACHINE="cpu", **quiet)
        cluster.wait_for_workers(2, timeout=120)
        yield cluster.scheduler_address


def test_a_batch_runs_on_the_workers_with_gpu_stages_where_the_gpu_is(scheduler, s3, files, toys, toy_log, tmp_path):
    for name, side in (("walk", 20), ("trot", 30)):
        files.film(side=side, path=tmp_path / "videos" / f"{name}.mp4")
    files.film(brightness=0, path=tmp_path / "videos" / "dark.mp4")
    other = shutil.copy(files.rig, tmp_path / "other.gltf")
    other.write_text(other.read_text().replace('"bone"', '"Bein"'))

    where = {"workspace": s3, "cluster": scheduler, "settings": toys}
    summary = batch(tmp_path / "videos", [files.rig, other], tmp_path / "out", **where, together=True, settle=0)
    assert [entry.error and entry.error.partition("/dark.mp4: ")[2] for entry in summary.videos] == [
        *["no subject was found"] * 2,
        *[None] * 4,
    ]
    assert [clip.name for clip in read_any_rig(tmp_path / "out" / "other.all.glb").clips] == ["trot", "walk"]
    ran = toy_log()
    assert ran.pop("refine cpu", 0) + ran.pop("refine gpu", 0) == 4
    assert ran == {"ingest here": 2, "segment gpu": 2 + 2, "fit gpu": 4}
    assert len(Workspace(s3).runs()) == 6
    assert not list(tmp_path.rglob("*.zarr"))


def test_a_batch_goes_on_without_its_gpu_worker_and_ends_without_any(scheduler, files, toys, tmp_path, monkeypatch):
    monkeypatch.setattr("rotorig.flows.cluster.WAIT_SECONDS", 1)
    monkeypatch.setattr("rotorig.flows.cluster.POLL_SECONDS", 0.2)
    files.film(side=10, path=tmp_path / "videos" / "walk.mp4")
    settings = toys | {"replace.fit": toys["replace.fit"].replace(":fit", ":killed_if_small")}
    where, notes = {"workspace": files.workspace, "cluster": scheduler, "settings": settings}, []
    token = note_listener.set(notes.append)
    (entry,) = batch(tmp_path / "videos", files.rig, tmp_path / "out", **where, settle=0).videos
    note_listener.reset(token)
    assert "walk.glb: warning: no worker with a GPU is left, so fit goes to another" in notes
    assert "has had no worker" in entry.error


def test_a_scheduler_that_is_down_gets_one_line(monkeypatch):
    monkeypatch.setattr("rotorig.flows.cluster.CONNECT_SECONDS", 1)
    with socket.socket() as closed:
        closed.bind((LOOPBACK, 0))
        with pytest.raises(InputError, match=r"\Atcp://.*no Dask scheduler[^\n]*\Z"):
            Cluster.at(f"tcp://{LOOPBACK}:{closed.getsockname()[1]}")
