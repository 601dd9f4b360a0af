"""A batch with several videos at once, each on a process of its own."""

import signal
from types import SimpleNamespace

import psutil
import pytest

from rotorig.flows import batch
from rotorig.flows.batches import Batch
from rotorig.flows.results import stage_listener
from rotorig.schemas.errors import InputError
from rotorig.schemas.settings import Settings, load_settings


@pytest.fixture
def videos(files, tmp_path):
    for name, side in (("trot", 30), ("walk", 20)):
        files.film(side=side, path=tmp_path / "videos" / f"{name}.mp4")
    return tmp_path / "videos"


@pytest.mark.usefixtures("server")
def test_a_bad_video_or_a_killed_process_fails_only_its_own_video(videos, files, toys, toy_log, tmp_path):
    files.film(brightness=0, path=videos / "dark.mp4")
    files.film(side=10, path=videos / "huge.mp4")
    settings, told = toys | {"replace.fit": toys["replace.fit"].replace(":fit", ":killed_if_small")}, []
    token = stage_listener.set(lambda ran: told.append(ran.name))
    summary = batch(videos, files.rig, tmp_path / "out", workspace=files.workspace, settings=settings, settle=0, jobs=2)
    stage_listener.reset(token)
    dark, huge, *rest = summary.videos
    assert dark.error.endswith("dark.mp4: no subject was found")
    assert "--jobs" in huge.error and huge.resume
    assert [entry.status for entry in rest] == ["done", "done"]
    assert toy_log()["ingest here"] == 1
    assert "walk.glb: fit" in told
    assert not [child for child in psutil.Process().children() if "worker_process" in " ".join(child.cmdline())]


@pytest.mark.usefixtures("server")
def test_two_videos_are_fitted_at_once_and_ctrl_c_ends_both(videos, start, files, toys, tmp_path):
    settings = toys | {"replace.fit": toys["replace.fit"].replace(":fit", ":endless")}
    options = ["-o", tmp_path / "out", "--jobs=2", "--settle=0", "--set", *(f"{k}={v}" for k, v in settings.items())]
    process = start(command=["batch", videos, files.rig, *options])
    printed = ""
    while printed.count("under way") < 2:
        printed += (line := process.stderr.readline())
        assert line, printed
    workers = psutil.Process(process.pid).children()
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 130
    assert len(workers) == 2 and not any(worker.is_running() for worker in workers)
    assert "Traceback" not in process.stderr.read()


@pytest.mark.usefixtures("server")
def test_there_is_a_job_for_each_core_as_far_as_the_memory_goes(monkeypatch, videos, files, tmp_path):
    from rotorig.flows.batches.sharing import most_jobs

    def jobs(cores, gigabytes, *assignments):
        monkeypatch.setenv("OMP_NUM_THREADS", str(cores))
        monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=gigabytes * 1e9))
        return most_jobs(Batch(videos, (files.rig,), tmp_path / "out", load_settings(assignments=assignments)))

    monkeypatch.setenv("ROTORIG_DEVICE", "cpu")
    monkeypatch.setattr("rotorig.flows.batches.sharing.CONTAINER_LIMIT", limit := tmp_path / "memory.max")
    assert [jobs(2, 64), jobs(16, 64), jobs(16, 9), jobs(16, 1), jobs(16, 64, "replace.fit=a:b")] == [2, 16, 4, 1, 1]
    limit.write_text("6000000000\n")
    assert jobs(16, 64) == 3
    with pytest.raises(InputError, match="--jobs cannot be 0"):
        Batch(videos, (files.rig,), tmp_path / "out", Settings(), jobs=0).check()
