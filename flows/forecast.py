"""Which steps would run, and why. It needs no Prefect."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ..storage import Provenance
from .plan import Plan
from .records import find_run
from .results import Forecast


def forecast(plan: Plan) -> list[Forecast]:
    keys, earlier, workspace = plan.cached_keys(), _earlier_keys(plan), plan.workspace
    told, different = [], set()  # Those whose key is sure to be another than in the earlier run.
    for step in plan.steps:
        if (needed := step.is_needed(workspace, keys)) is False:
            continue
        if step.name in keys:
            told.append(Forecast(step.name, "cached"))
            continue
        before, waits = earlier.get(step.name), [name for name in step.follows if name not in keys]
        recipe, kept = step.recipe(dict.fromkeys(waits, "") | keys), bool(before and workspace.has(before))
        changes = list(_changes(workspace.provenance(before), recipe, waits)) if before and kept else []
        if before and (news := [name for name in waits if name in different and name not in recipe.by_content]):
            changes.append(f"follows {', '.join(news)}")
        if not changes and not kept and (not before or (not waits and workspace.key(recipe) != before)):
            changes = ["not made yet"]
        if changes:
            different.add(step.name)
        reasons = (["forced"] if step.name in plan.force else []) + changes
        if needed is None:
            told.append(Forecast(step.name, "may run", (f"only if {step.unless[-1].made.step} leaves a need for it",)))
        elif reasons or not kept:
            told.append(Forecast(step.name, "runs", tuple(reasons or ["its artifact is gone or damaged"])))
        elif waits:
            told.append(Forecast(step.name, "may run", (f"only if {' or '.join(waits)} comes out differently",)))
        else:
            told.append(Forecast(step.name, "runs", ("an earlier step came out differently",)))
    return told


def _earlier_keys(plan: Plan) -> dict[str, str]:
    """Of the run of the same name, or else of the latest runs on the same video."""
    video, run = str(plan.job.video.absolute()), find_run(plan.workspace, plan.job.name_in(plan.workspace))
    alike = [run] if run else [run for run in plan.workspace.runs() if run.inputs.get("video") == video]
    return {stage.name: stage.key for run in sorted(alike, key=lambda run: run.started) for stage in run.stages}


def _changes(before: Provenance, now: Provenance, waits: Sequence[str]) -> Iterator[str]:
    if (before.stage, before.version) != (now.stage, now.version):
        yield "the stage changed"
    old = dict(_leaves(before.settings))
    for key, value in _leaves(now.settings) if before.stage == now.stage else ():
        if old.get(key) != value:
            yield f"`{key}` changed from {old.get(key)!r} to {value!r}"
    for name in now.inputs | before.inputs:
        if name not in (*waits, *now.by_content) and before.inputs.get(name) != now.inputs.get(name):
            yield f"{name} changed" if name in now.inputs else f"without {name}"


def _leaves(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in settings.items():
        yield from _leaves(value, f"{prefix}{name}.") if isinstance(value, Mapping) else [(prefix + name, value)]
