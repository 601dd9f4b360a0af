from inspect import signature
from pathlib import Path
from pkgutil import resolve_name
from typing import get_type_hints

import pytest

from rotorig.flows.graph import Made, animation_steps
from rotorig.flows.sources import Source
from rotorig.schemas.settings import Settings

FILE = Source("file", Path("file"), "", "")
GRAPHS = animation_steps(FILE, FILE, None), animation_steps(FILE, FILE, FILE, [FILE], FILE, FILE, bvh=True)
STEPS = {step.stage.name: step for steps in GRAPHS for step in steps}


def type_of(argument):
    if not isinstance(argument, Made):
        return Path
    kind = resolve_name(argument.kind)
    return get_type_hints(kind)[argument.field] if argument.field else kind


@pytest.mark.parametrize("name", STEPS)
def test_each_stage_takes_what_the_graph_gives_it(name):
    stage, arguments = STEPS[name].stage, STEPS[name].arguments
    function = resolve_name(stage.function)
    section = [Settings.model_fields[stage.section].annotation] if stage.section else []
    given = signature(function).bind(*map(type_of, arguments), *section).arguments
    hints = get_type_hints(function)
    given = {name: kinds[0] if isinstance(kinds, tuple) else kinds for name, kinds in given.items()}  # *files
    assert given == {parameter: hints[parameter] for parameter in given}
    assert hints["return"] is resolve_name(stage.makes)
