"""One run, from its first step to its files, with a record in the workspace that is kept up to date."""

import threading
from collections.abc import Callable
from dataclasses import fields, replace
from datetime import datetime
from functools import partial

from ..schemas.errors import InputError
from ..schemas.run import UNFINISHED, Run
from ..storage import Workspace
from .cluster import Cluster
from .consent import remember_consent
from .delivery import deliver
from .head_start import head_start
from .ownership import may_replace, output_digest
from .plan import Plan
from .publishing import publish_run
from .records import find_run
from .refusals import refuse_early
from .replacements import anchored
from .results import Result, note_listener
from .steps import Made, Step, artifact_type
from .tasks import in_flow, run_steps, this_machine
from .text import command_line, describe

RESUME = "to resume: "
UNDER_WAY = "it was stopped, or is still under way"
_naming = threading.Lock()


def carry_out(plan: Plan, cluster: Cluster | None = None, connect: Callable[[], object] | None = None) -> Result:
    """Whatever it raises has a note with the command that resumes the run.

    `connect` waits for a server that is still starting. The first steps are made meanwhile.
    """
    remember_consent(plan.job.settings)
    with plan.workspace.in_use():
        record = _Record(plan)
        try:
            shown, early = record.run.inputs | {"output": record.run.output}, {}
            if connect:
                early = head_start(plan)
                connect()
            return in_flow("rotorig", record.name, shown, partial(_run, plan, record, cluster, early), cluster)
        except BaseException as error:
            error.add_note(RESUME + _resuming(plan, record.run, cluster))
            if isinstance(error, Exception):
                record.fail(error)
            raise


class _Record:
    def __init__(self, plan: Plan) -> None:
        job, self.workspace = plan.job, plan.workspace
        inputs = {role: str(path.absolute()) for role, path in job.inputs().items()}
        started = datetime.now().astimezone().isoformat(timespec="milliseconds")
        output, settings = str(job.output.absolute()), anchored(job.settings).chosen()
        present = output_digest(job.output)
        with _naming:
            self.name = job.name_in(self.workspace)
            self.run = Run(
                self.name,
                started,
                inputs,
                output,
                settings,
                error=UNDER_WAY,
                workspace=str(self.workspace),
                preset=job.settings.preset,
                output_digest=present if may_replace(job, present) else "",
                corrections=job.corrections,
            )
            self.save()

    def named(self, run: Run) -> Run:
        """An earlier run keeps its name, and with it its artifacts, until this one has come as far."""
        earlier = find_run(self.workspace, self.name)
        return replace(run, name=self.name + (UNFINISHED if earlier and _progress(run) < _progress(earlier) else ""))

    def save(self) -> None:
        self.run = self.named(self.run)
        self.workspace.save_run(self.run)
        if self.run.name == self.name:
            self.workspace.forget_run(self.name + UNFINISHED)

    def note(self, line: str) -> None:
        self.run = replace(self.run, notes=(*self.run.notes, line))
        note_listener.get()(f"note: {line}")

    def fail(self, error: Exception) -> None:
        self.run = replace(self.run, error=describe(error))
        try:
            self.save()
        except (InputError, OSError):  # The disk may be full. The first error is the one to tell.
            return


def _progress(run: Run) -> int:
    """0 if it failed or is under way, 1 if it stopped where it was told to, and 2 if it wrote its output."""
    return (run.error is None) + run.is_finished


def _run(plan: Plan, record: _Record, cluster: Cluster | None, early: dict[str, float]) -> Result:
    roles, keys, steps = plan.graph.roles, {}, {step.name: step for step in plan.steps}
    for line in (*plan.job.settings.notes, *plan.graph.notes):
        record.note(line)
    for ran in run_steps(plan.steps, plan.workspace, plan.force, cluster, early=early):
        keys[ran.name], step, motion = ran.key, steps[ran.name], roles["motion"]
        finished = {role: made.step for role, made in roles.items() if made.step in keys}
        record.run = replace(record.run, stages=(*record.run.stages, ran), roles=finished)
        for line in _notes(step, plan.workspace, keys):
            if line not in record.run.notes:
                record.note(line)
        if step.name == motion.step:
            confidence, doubts = (motion.part(name).read(plan.workspace, keys) for name in ("confidence", "doubts"))
            mean = float(confidence.mean()) if confidence.size else None
            record.run = replace(record.run, confidence=mean, doubts=doubts)
        if not ran.cached:
            record.save()
        if step.name == roles["character"].step:
            refuse_early(plan, keys, elsewhere=bool(cluster))

    if roles["file"].step in keys:
        record.save()  # Should it be killed as it delivers, its artifact tells that the output is its own.
        with this_machine:
            result = deliver(plan, replace(record.run, name=record.name, error=None))
        record.run = result.run
        record.save()
    else:
        record.run = record.named(replace(record.run, error=None))
        record.note(f"stopped after {plan.until}; to go on: {_resuming(plan, record.run, cluster)}")
        record.save()
        result = Result(record.run)
    publish_run(result)
    return result


def _notes(step: Step, workspace: Workspace, keys: dict[str, str]) -> list[str]:
    made = Made(step.name, step.stage.makes)
    if step.stage.name == "ingest":
        return [f"{step.about}: {line}" for line in made.part("rig").read(workspace, keys).notes]
    if all(field.name != "notes" for field in fields(artifact_type(made.kind))):
        return []
    lines = made.part("notes").read(workspace, keys)
    if step.name.startswith("view "):  # The options that a note advises would act on the main video.
        return [f"{step.about}: {line}" for line in lines if " --" not in line]
    return list(lines)


def _resuming(plan: Plan, run: Run, cluster: Cluster | None) -> str:
    done = {stage.name for stage in run.stages} if run.error else {step.name for step in plan.steps}
    words = ["rotorig", "rerun", run.name, f"--workspace={plan.workspace}"]
    words += [f"--force={name}" for name in plan.force if name not in done]
    words += [f"--until={plan.until}"] if plan.until and plan.until not in done else []
    return command_line(*words, *([f"--cluster={cluster.address}"] if cluster else []))
