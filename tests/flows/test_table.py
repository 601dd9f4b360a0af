import json
from dataclasses import replace
from inspect import signature
from pathlib import Path
from pkgutil import resolve_name
from typing import get_args, get_type_hints

from rotorig.flows.graph import animation_graph
from rotorig.flows.job import Job
from rotorig.flows.sources import Source
from rotorig.flows.steps import Made, artifact_type
from rotorig.flows.table import STAGES
from rotorig.schemas.settings import Settings
from rotorig.schemas.settings.replace import Replacements


def type_of(argument):
    if isinstance(argument, Made):
        kind = artifact_type(argument.kind)
        return get_type_hints(kind)[argument.field] if argument.field else kind
    return Path if isinstance(argument, Source) else type(argument and argument.value)


def kinds_in(hint):
    """All that a hint names: the options of a union, a tuple and what it holds."""
    return {hint, getattr(hint, "__origin__", None)}.union(*map(kinds_in, get_args(hint)))


def test_each_stage_takes_what_the_graph_gives_it(files, tmp_path):
    every_step = '[[lock]]\nbones = ["bone"]\n[[swap]]\n[[mask]]\nframe = 0\npixel = [1, 1]'
    (hints := tmp_path / "hints.toml").write_text(every_step)
    (tmp_path / "views.json").write_text(json.dumps([{"video": "video.mp4", "azimuth": 90}]))
    paths, folders = (files.video, files.rig, files.output, Settings()), {"masks": files.masks, "mend": files.masks}
    full = Job(*paths, **folders, views=tmp_path, hints=hints, via=files.rig, pairs=hints, examples=(files.rig,))
    full = replace(full, landmarks=hints)
    steps = [*animation_graph(Job(*paths)).steps, *animation_graph(full).steps]
    assert {step.stage.name for step in steps} == set(STAGES) == {"expect", "renders", *Replacements.model_fields}
    for step in steps:
        function = resolve_name(f"rotorig.stages.{step.stage.function}")
        given = [*map(type_of, step.arguments), *([type(step.settings)] if step.settings else [])]
        wanted = get_type_hints(function)
        for name, kinds in signature(function).bind(*given).arguments.items():
            offered = set(kinds if isinstance(kinds, tuple) else [kinds])  # *files
            assert offered <= kinds_in(wanted[name]) or (offered == {tuple} and "entries" in name), (step.name, name)
        assert wanted["return"] is artifact_type(step.stage.makes)
