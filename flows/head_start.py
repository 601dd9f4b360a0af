"""What a run does in the seconds that its own Prefect server takes to start."""

import gc
import time
from collections.abc import Iterator
from contextlib import contextmanager

from ..schemas.threads import thread_count
from .aside import aside
from .plan import Plan
from .steps import Step


def head_start(plan: Plan) -> dict[str, float]:
    """Decodes the video beside ingesting the rig, and imports torch if it is sure to be needed.

    Gives the seconds of the steps that it made, by their keys.
    """
    keys, seconds, workspace = plan.cached_keys(), {}, plan.workspace
    due = {step.name: step for step in plan.steps if step.name not in keys and not step.replacement}

    def make(step: Step) -> None:
        start, key = time.perf_counter(), workspace.key(step.recipe({}))
        step.make(workspace, {}, key, step.name in plan.force)
        keys[step.name], seconds[key] = key, time.perf_counter() - start

    first = [due[name] for name in ("decode", "ingest") if name in due]
    with uncollected():
        for step in first:  # Threads that import at once can find a module half made.
            step.own_function()
    with aside() as start:
        decoding = start(make, first.pop(0)) if len(first) == 2 and thread_count() > 1 else None
        for step in first:
            make(step)
        if decoding:
            decoding.result()
    renders = next((step for step in plan.steps if step.name == "renders"), None)
    if "correspond" in due and renders and renders.is_needed(workspace, keys):
        with uncollected():
            renders.own_function()
    return seconds


@contextmanager
def uncollected() -> Iterator[None]:
    """Imports make a million objects and no garbage, and looking for some takes a fifth of their time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.unfreeze()  # They are now in the oldest generation, which is seldom searched.
        if was_enabled:
            gc.enable()
