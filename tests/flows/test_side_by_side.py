"""Steps that are shared between videos, made ahead of the server, or made beside another."""

import threading
import time
from concurrent.futures import CancelledError
from functools import partial

import numpy as np
import pytest

from rotorig.flows import animate, explain
from rotorig.flows.aside import aside
from rotorig.flows.demo import make_demo
from rotorig.flows.head_start import head_start
from rotorig.flows.job import Job
from rotorig.flows.plan import Plan
from rotorig.schemas.correspondence import Correspondence
from rotorig.schemas.errors import InputError
from rotorig.schemas.progress import listener, track
from rotorig.schemas.settings import Settings
from rotorig.schemas.threads import threaded_map
from rotorig.storage import Workspace

COARSE = {"correspond.patches": 64, "correspond.renders": 4, "correspond.flow_side": 96}
WRAPPED = """from rotorig.stages.correspond import correspond

def wrapped(a, b, c, d, e):
    return correspond(a, b, c, d, e)
"""


@pytest.fixture
def two_threads(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")


@pytest.mark.usefixtures("server", "two_threads")
def test_a_rig_is_described_once_and_it_and_the_camera_go_beside_other_steps(computed, tmp_path):
    video, rig = make_demo(tmp_path, frames=4)
    where = {"workspace": tmp_path / "work", "masks": tmp_path / "masks", "until": "correspond"}
    run, threads = partial(animate, video, rig, tmp_path / "a.glb", **where), {}
    token = listener.set(lambda label, done, total: threads.update({label: threading.current_thread()}))
    first = run(settings=COARSE)
    listener.reset(token)
    assert list(first.stages)[-3:] == ["renders", "camera", "correspond"]
    assert threads["Following the background"] != threads["Describing the subject"] == threading.current_thread()
    assert threads["Describing the rig"] != threading.current_thread()

    another = run(settings=COARSE | {"decode.max_side": 320, "correspond.rate": 6})
    assert computed(another) == {"decode", "segment", "landmarks", "camera", "correspond"}

    (tmp_path / "own.py").write_text(WRAPPED)
    own = run(settings=COARSE | {"replace.correspond": f"{tmp_path / 'own.py'}:wrapped"})
    assert "renders" not in own.stages
    store = Workspace(tmp_path / "work")
    ours, theirs = (store.read(one.stages["correspond"].key, Correspondence) for one in (first, own))
    assert np.array_equal(ours.matches.confidence, theirs.matches.confidence)


def test_a_humanoid_is_described_only_where_no_persons_landmarks_lead(run, files, toys):
    def outlook(**changes):
        told = explain("a", workspace=files.workspace, **changes)
        return next((one.outlook for one in told if one.step == "renders"), None)

    toy = toys["replace.fit"].removesuffix("fit")
    person = {"replace.ingest": toy + "humanoid", "replace.landmarks": toy + "person", "replace.correspond": None}
    stopped = run(person, until="renders").run
    assert [stage.name for stage in stopped.stages] == ["decode", "ingest", "segment", "landmarks"]
    assert "--until" not in stopped.notes[-1]
    assert outlook() is None
    assert outlook(force="segment") == "may run"
    run(person | {"replace.landmarks": toy + "landmarks"}, until="landmarks")
    assert outlook() == "runs"


@pytest.mark.usefixtures("server", "two_threads")
def test_steps_made_ahead_of_the_server_count_as_made_and_are_forced_once(tmp_path):
    from rotorig.flows.tasks import in_flow, run_steps

    job, workspace = Job(*make_demo(tmp_path, frames=4), tmp_path / "a.glb", Settings()), Workspace(tmp_path / "work")
    for force, expected in ([], [False, False]), (["decode"], [False, True]):
        plan = Plan(job, workspace, force, "ingest")
        early = head_start(plan)
        editions = [workspace.group(key).header().edition for key in early]
        ran = in_flow("rotorig", "a", {}, partial(list, run_steps(plan.steps, workspace, force, early=early)))
        assert [one.cached for one in ran] == expected
        assert editions == [workspace.group(key).header().edition for key in early]

    job.rig.write_text("no rig")
    with pytest.raises(InputError, match=r"creature\.glb"):
        head_start(Plan(job, workspace, ["decode"]))


def test_work_aside_stops_when_the_main_thread_is_interrupted():
    with pytest.raises(KeyboardInterrupt), aside() as start:
        endless = start(lambda: [time.sleep(0.01) for _ in track(range(10**6), "Waiting")])
        raise KeyboardInterrupt
    assert isinstance(endless.exception(), CancelledError)


@pytest.mark.usefixtures("two_threads")
def test_a_threaded_map_keeps_the_order_reads_little_ahead_and_hands_on_an_error():
    numbers = iter(range(100))
    results = threaded_map(lambda number: -number, numbers)
    assert [next(results), next(results)] == [0, -1]
    assert next(numbers) < 10
    with pytest.raises(ZeroDivisionError):
        list(threaded_map(lambda number: 1 / number, range(3)))
