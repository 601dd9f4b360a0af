"""Runs steps as Prefect tasks. Import this only inside `prefect_server`, which sets Prefect up."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, TypeVar

from prefect import State, flow, task
from prefect.cache_policies import NO_CACHE
from prefect.states import Completed, Failed

from ..schemas.errors import InputError
from ..schemas.run import StageRun
from ..storage import Workspace
from .cluster import Cluster
from .results import stage_listener
from .steps import Step
from .text import plain

Outcome = TypeVar("Outcome")
this_machine = threading.RLock()
"""Over a cluster, several runs are under way at once. What they compute here, they compute in turn."""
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
) -> Iterator[StageRun]:
    """Within a flow run. `made` has the keys of the steps that these follow, where those were not run here."""
    keys, states = dict(made or {}), {}
    for step in steps:
        start, forced = time.perf_counter(), step.name in force
        key = workspace.key(step.recipe(keys))
        named: Any = _task.with_options(name=step.stage.name, task_run_name=step.name)
        after = [states[name] for name in step.follows if name in states]
        with _making[key]:
            cached = not forced and workspace.has(key)
            make = None if cached else partial(step.make, workspace, dict(keys), key, forced)
            if cluster and make and cluster.takes(step):
                state = cluster.run(step, partial(named.submit, key, make, wait_for=after))
            else:
                with this_machine:
                    state = named(key, make, wait_for=after, return_state=True)
        keys[step.name], states[step.name] = state.result(), state
        ran = StageRun(step.name, key, time.perf_counter() - start, cached)
        stage_listener.get()(ran)
        yield ran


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
