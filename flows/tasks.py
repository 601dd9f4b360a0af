"""Runs steps as Prefect tasks. Import this only inside `prefect_server`, which sets Prefect up."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import nullcontext
from functools import partial
from typing import Any, TypeVar

from prefect import State, flow, task
from prefect.cache_policies import NO_CACHE
from prefect.states import Completed, Failed

from ..schemas.errors import InputError
from ..schemas.run import StageRun
from ..schemas.threads import thread_count
from ..storage import Workspace
from .aside import aside
from .cluster import Cluster
from .results import stage_listener
from .steps import Step
from .text import plain
from .worker import own_worker

Outcome = TypeVar("Outcome")
this_machine = threading.RLock()
"""In a batch, several runs are under way at once. What they compute in this process, they compute in turn."""
_making: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)
"""By key, so that they wait for an artifact that one of them is making."""


def in_flow(
    kind: str, name: str, inputs: Mapping[str, str], work: Callable[[], Outcome], cluster: Cluster | None = None
) -> Outcome:
    """Does `work` as a flow run, which Prefect's UI shows with these names and inputs."""
    runner: Any = cluster and cluster.task_runner()
    shown = {role: plain(value) for role, value in inputs.items()}
    return _flow.with_options(name=kind, task_runner=runner)(plain(name), shown, work)


def run_steps(
    steps: Sequence[Step],
    workspace: Workspace,
    force: Sequence[str] = (),
    cluster: Cluster | None = None,
    made: Mapping[str, str] | None = None,
    early: Mapping[str, float] | None = None,
) -> Iterator[StageRun]:
    """Within a flow run. It yields in the order of `steps`, and passes over those that turn out not to be needed.

    `made` has the keys of the steps that these follow, where those were not run here. `early` is from `head_start`.
    """
    keys, states, early, worker = dict(made or {}), {}, dict(early or {}), own_worker.get()

    def run(step: Step, is_aside: bool = False) -> StageRun:
        start, key = time.perf_counter(), workspace.key(step.recipe(keys))
        spent = early.pop(key, None)
        forced = step.name in force and spent is None
        named: Any = _task.with_options(name=step.stage.name, task_run_name=step.name)
        after = [states[name] for name in (*step.follows, *step.shortcuts) if name in states]
        with _making[key]:
            cached = not forced and workspace.has(key)
            make = None if cached else partial(step.make, workspace, dict(keys), key, forced)
            if cluster and make and cluster.takes(step):
                state = cluster.run(step, partial(named.submit, key, make, wait_for=after))
            elif worker and make and worker.takes(step):
                state = named(key, partial(worker.call, make), wait_for=after, return_state=True)
            else:
                with this_machine if make and not is_aside else nullcontext():
                    state = named(key, make, wait_for=after, return_state=True)
        keys[step.name], states[step.name] = state.result(), state
        return StageRun(step.name, key, time.perf_counter() - start + (spent or 0), cached and spent is None)

    def can_go_aside(step: Step) -> bool:
        if not (step.stage.aside and set(step.follows) <= keys.keys() and step.is_needed(workspace, keys)):
            return False
        return step.name in force or not workspace.has(workspace.key(step.recipe(keys)))

    # A user's function need not be safe on a thread, nor beside one.
    is_alone = not (cluster or worker or any(step.replacement for step in steps)) and thread_count() > 1
    beside: dict[str, Future[StageRun]] = {}
    passed: list[Future[StageRun]] = []

    def told(*own: StageRun) -> Iterator[StageRun]:
        """The steps aside whose turn has passed, and then these."""
        for ran in [*(future.result() for future in passed), *own]:
            stage_listener.get()(ran)
            yield ran
        passed.clear()

    with aside() as start:
        for number, step in enumerate(steps):
            for later in steps[number:] if is_alone else ():
                if later.name not in beside and can_go_aside(later):
                    later.own_function()  # Threads that import at once can find a module half made.
                    beside[later.name] = start(run, later, True)
            if step.name in beside:
                passed.append(beside[step.name])
                continue
            for name in beside.keys() & {*step.follows, *step.shortcuts}:
                beside[name].result()
            if step.is_needed(workspace, keys):
                yield from told(run(step))
        yield from told()


@flow(flow_run_name="{name}", validate_parameters=False, persist_result=False)
def _flow(name: str, inputs: dict[str, str], work: Callable[[], Any]) -> Any:
    return _told(work)


# Prefect's own cache would still hit after an artifact was deleted or damaged. The workspace decides instead.
@task(cache_policy=NO_CACHE, persist_result=False)
def _task(key: str, make: Callable[[], None] | None) -> State[str]:
    return Completed(name="Cached", data=key) if make is None else _told(make) or Completed(data=key)


def _told(work: Callable[[], Any]) -> Any:
    """An InputError reaches the caller as it is. Prefect gets one line, in text that it can send."""
    try:
        return work()
    except InputError as error:
        return Failed(message=plain(str(error)), data=error)
