"""From a video and a rig to an animated character: for the first time, or again with a change."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any, TypedDict, Unpack

from ..schemas.settings import Settings
from .cluster import Cluster
from .job import DEFAULT_WORKSPACE, ROLES, Job, PathLike, SettingsLike, changed
from .results import Forecast, Result
from .server import named_server, prefect_server

Steps = str | Sequence[str]


class Details(TypedDict, total=False):
    """Each is the option of `rotorig run` of that name. In a rerun, None takes an input away."""

    masks: PathLike | None
    mend: PathLike | None
    landmarks: PathLike | None
    views: PathLike | None
    hints: PathLike | None
    via: PathLike | None
    pairs: PathLike | None
    examples: Sequence[PathLike]
    name: str | None
    settings: SettingsLike


class Changes(Details, total=False):
    video: PathLike
    rig: PathLike
    output: PathLike


def animate(
    video: PathLike,
    rig: PathLike,
    output: PathLike,
    *,
    workspace: PathLike = DEFAULT_WORKSPACE,
    force: Steps = (),
    until: str | None = None,
    cluster: str | None = None,
    **details: Unpack[Details],
) -> Result:
    """Writes `rig` with the motion of `video` as one more clip to `output`, and a preview and a page beside it.

    Steps whose artifacts are in `workspace` do not run again. Raises InputError for a file that cannot be used.
    """
    job = amended(Job(Path(video), Path(rig), Path(output), Settings()), **details)
    return perform(job, workspace, force, until, cluster)


def rerun(
    run: str,
    *,
    workspace: PathLike = DEFAULT_WORKSPACE,
    force: Steps = (),
    until: str | None = None,
    cluster: str | None = None,
    **changes: Unpack[Changes],
) -> Result:
    """The run of that name again, but for `changes`. With another output or name it is a new run beside the old."""
    return perform(amended(remembered(run, workspace), **changes), workspace, force, until, cluster)


def explain(
    run: str, *, workspace: PathLike = DEFAULT_WORKSPACE, force: Steps = (), **changes: Unpack[Changes]
) -> list[Forecast]:
    """Which steps `rerun` would run, and why."""
    return foresee(amended(remembered(run, workspace), **changes), workspace, force)


def remembered(run: str, workspace: PathLike) -> Job:
    from ..storage import Workspace
    from .ownership import output_digest, runs_writing, written_by
    from .records import relocated

    store = Workspace(workspace)
    job = Job.of(relocated(store.run(run), store))
    digest, runs = output_digest(job.output), runs_writing(job.output, job.name_in(store), store)
    return replace(job, replaceable=digest if written_by(runs, digest, store) else "")


def amended(job: Job, **changes: Any) -> Job:
    paths = {role: path and Path(path) for role, path in changes.items() if role in (*ROLES, "output")}
    if paths.get("output", job.output).absolute() != job.output.absolute():
        job = replace(job, name=None)
    if "output" in changes:
        job = replace(job, replaceable=None)
    examples = tuple(map(Path, changes.get("examples", job.examples) or ()))
    settings = changed(job.settings, changes.get("settings"))
    new = replace(job, **changes | paths | {"examples": examples, "settings": settings})
    if job.corrections is None:
        return new
    before, now = job.choices(), new.choices()
    touched = (key for key in before | now if key not in before or key not in now or before[key] != now[key])
    return replace(new, corrections=tuple(sorted({*job.corrections, *touched})))


def perform(
    job: Job, workspace: PathLike, force: Steps = (), until: str | None = None, cluster: str | None = None
) -> Result:
    job.check()
    with prefect_server() as connect, ExitStack() as connection:
        # All this, up to `connect`, takes place while the server starts.
        from .plan import Plan, open_workspace

        plan = Plan(job, open_workspace(workspace), _listed(force), until)
        plan.check(elsewhere=bool(cluster))
        from .running import carry_out

        workers = Cluster.at(cluster) if cluster else None
        if workers or named_server():
            connection.enter_context(connect())
            result = carry_out(plan, workers)
        else:
            result = carry_out(plan, connect=lambda: connection.enter_context(connect()))
        if job.corrections is None or not result.output:
            return result
        from .batches.updating import update_batch

        return update_batch(result, plan.workspace, job.settings)


def foresee(job: Job, workspace: PathLike, force: Steps = (), until: str | None = None) -> list[Forecast]:
    from ..storage import Workspace
    from .forecast import forecast
    from .plan import Plan

    job.check()
    return forecast(Plan(job, Workspace(workspace), _listed(force), until))


def _listed(steps: Steps) -> Sequence[str]:
    return [steps] if isinstance(steps, str) else steps
