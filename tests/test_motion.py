"""The gate: short cases that the benchmark's own judge scores, at default settings.

The limits lie well short of the figures beside them, as a hard film's figure swings by 0.1 with the seed.
"""

import importlib
import json
import sys
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pytest

from rotorig.flows import retarget
from rotorig.flows.graph import animation_graph
from rotorig.flows.job import Job
from rotorig.schemas.settings import load_settings
from rotorig.storage import Workspace

OWN_CASES = Path(__file__).resolve().parents[1] / "benchmarks" / "cases"


@pytest.fixture
def judge(shared, monkeypatch, tmp_path):
    """Its modules have names like `score`, so they are forgotten again; and they leave no bytecode behind."""
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.syspath_prepend(shared / "bench")
    module = importlib.import_module("run")
    module.FILMS = tmp_path / "films"
    yield module
    for path in (shared / "bench").glob("*.py"):
        sys.modules.pop(path.stem, None)


@pytest.fixture
def figures(judge, shared, tmp_path, pose_weights):
    def of(cases, name, *assignments, data=shared / "data", **changes):
        spec = json.loads((shared / "bench" / cases).read_text())[name] | changes
        settings = ["export.preview=false", f"landmarks.model={pose_weights}", *assignments]
        judge.call = partial(run_stages, load_settings(assignments=settings))
        runner = next(runner for key, runner in judge.RUNNERS.items() if key in spec)
        options = SimpleNamespace(data=data, baseline=None, views=None, segment=False)
        found = runner(name, spec, tmp_path / "result.glb", options, [])
        print(name, {figure: round(value, 2) for figure, value in found.items()})
        return SimpleNamespace(**found)

    return of


def run_stages(settings, verb, inputs, result, options):
    """Stands in for the judge's call of the command line."""
    if verb == "retarget":
        return {"warned": len(retarget(*inputs, result).doubts)}
    folders = {option[2:]: Path(folder) for option, folder in zip(options[::2], options[1::2], strict=True)}
    graph, workspace = (
        animation_graph(Job(*inputs, result, settings, **folders)),
        Workspace(result.parent / "workspace"),
    )
    keys = {}
    for step in (step for step in graph.steps if step.is_needed(workspace, keys)):
        keys[step.name] = workspace.key(step.recipe(keys))
        step.make(workspace, keys, keys[step.name], False)
    result.write_bytes(graph.roles["file"].read(workspace, keys).content.tobytes())
    return {"warned": sum("probably failed" in doubt for doubt in graph.roles["motion"].read(workspace, keys).doubts)}


def test_a_real_animal(figures, shared, tmp_path):
    """One stride, in which each foot steps. The judge reads every marked frame, so it gets only those marks."""
    frames, whole, part = 68, shared / "data" / "videos" / "cows", tmp_path / "data" / "videos" / "cows"
    part.mkdir(parents=True)
    marks = json.loads((whole / "keypoints.json").read_text())
    marks["frames"] = {frame: points for frame, points in marks["frames"].items() if int(frame) < frames}
    (part / "keypoints.json").write_text(json.dumps(marks))
    for name in ("video.mp4", "masks"):
        (part / name).symlink_to(whole / name)
    (tmp_path / "data" / "rigs").symlink_to(shared / "data" / "rigs")
    found = figures("real.json", "cows-horse", f"decode.end={(frames - 0.5) / 24}", data=tmp_path / "data")
    assert found.stride > 0.45  # 0.61
    assert 0.7 < found.swing < 1.7  # 1.27
    assert not found.warned


def test_a_bipeds_action(figures):
    found = figures("cases.json", "farmer-woman-kick", frames=28)
    assert found.captured > 0.75  # 0.90
    assert found.path < 5  # 2.0
    assert found.slide < 8  # 1.4
    assert not found.warned


def test_a_figure_from_behind(figures):
    found = figures(OWN_CASES / "work.json", "stan-mike-back", frames=28)
    assert found.captured > 0.5  # 0.70
    assert found.tilt < 12  # 3.3
    assert not found.warned


def test_a_mocap_file(figures):
    found = figures("mocap.json", "cmu-mannequin")
    assert found.mm < 22  # 15
    assert found.path_mm < 45  # 26
    assert found.floor_mm < 15  # 4
    assert not found.warned


def test_a_real_person(figures):
    found = figures("people.json", "lab-walk-woman")
    assert found.captured > 0.7  # 0.84
    assert found.mm < 70  # 48
    assert found.path_mm < 100  # 38
    assert found.shake < 3  # 1.5
    assert not found.warned
