"""Runs steps as Prefect tasks. Import this only inside `prefect_server`, which sets Prefect up."""

import time
from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from prefect import State, flow, task
from prefect.cache_policies import NO_CACHE
from prefect.states import Completed

from ..schemas.errors import InputError
from ..schemas.settings import Settings
from ..storage import Provenance, Workspace
from .graph import Made, Step
from .outputs import writing
from .results import StageRun, stage_listener
from .sources import Source


@flow(name="rotorig", validate_parameters=False, persist_result=False)
def run_steps(steps: list[Step], workspace: Path, settings: Settings) -> dict[str, StageRun]:
    runs: dict[str, StageRun] = {}
    for step in steps:
        start = time.perf_counter()
        keys = {made.step: runs[made.step].key for made in step.arguments if isinstance(made, Made)}
        named = make_artifact.with_options(name=step.name, task_run_name=step.name)
        state = named(step, keys, workspace, settings, return_state=True)
        key: Any = state.result()
        runs[step.name] = StageRun(step.name, key, time.perf_counter() - start, cached=state.name == "Cached")
        stage_listener.get()(runs[step.name])
    return runs


# Prefect's own cache would still hit after an artifact was deleted or damaged. The workspace decides instead.
@task(cache_policy=NO_CACHE, persist_result=False)
def make_artifact(step: Step, keys: dict[str, str], folder: Path, settings: Settings) -> State[str]:
    """Takes the keys of earlier steps' artifacts, and gives the key of this one's."""
    workspace, stage = Workspace(folder), step.stage
    section = [getattr(settings, stage.section)] if stage.section else []
    sources = [argument for argument in step.arguments if isinstance(argument, Source)]
    inputs = keys | {source.role: source.digest for source in sources}
    recipe = Provenance(stage.name, stage.version, section[0].model_dump(mode="json") if section else {}, inputs)
    key = workspace.key(recipe)
    if workspace.has(key):
        return Completed(name="Cached", data=key)

    start = time.perf_counter()
    arguments = [_fetch(argument, keys, workspace) for argument in step.arguments]
    try:
        artifact = resolve_name(stage.function)(*arguments, *section)
    except InputError as error:
        # A stage that gets only artifacts cannot name the file itself.
        if step.about is None or str(step.about) in str(error):
            raise
        raise InputError(f"{step.about}: {error}") from error
    for source in sources:
        source.require_unchanged()
    with writing(folder):
        workspace.write(key, artifact, replace(recipe, seconds=time.perf_counter() - start))
    return Completed(data=key)


def _fetch(argument: Made | Source | None, keys: dict[str, str], workspace: Workspace) -> Any:
    if argument is None:
        return None
    if isinstance(argument, Source):
        return argument.path
    artifact = workspace.read(keys[argument.step], resolve_name(argument.kind))
    return getattr(artifact, argument.field) if argument.field else artifact
