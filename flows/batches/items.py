"""One video on one rig, within a batch. Whatever goes wrong with it ends up in its entry."""

import os
import time
from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from ...schemas.errors import InputError
from ...schemas.motion import Export
from ...schemas.run import UNFINISHED, Run
from ...storage import Workspace
from ...storage.digests import digest_json
from ..cluster import Cluster
from ..job import Job
from ..outputs import check_targets
from ..ownership import output_digest, written_by
from ..plan import Plan
from ..records import find_run
from ..results import Result, note_listener
from ..running import RESUME, carry_out
from ..sources import ChangedInputError
from ..text import describe
from .corrections import corrected, own_runs
from .finding import beside
from .own_settings import with_own
from .request import Batch
from .summary import Entry


class Item:
    """Making one looks at its files, and settles its entry if there is nothing to do."""

    def __init__(
        self, job: Job, batch: Batch, workspace: Workspace, earlier: Mapping[str, Entry], written: Mapping[str, str]
    ) -> None:
        """`earlier` and `written` are from the last batch's summary, by the outputs' names."""
        self.job, self.workspace, self.folder = job, workspace, batch.output
        self.plan: Plan | None = None
        """As the batch asks for it, without corrections; while it is still to be run."""
        self.digest: str | None = None
        """Of the output, once this batch has written it."""
        video, output = job.video.relative_to(batch.folder).as_posix(), job.output.relative_to(batch.output).as_posix()
        self.entry = Entry(video=video, rig=str(job.rig), output=output, error="the batch has not come to it")
        before = earlier.get(output)
        try:
            if not Path(os.path.realpath(job.output.parent)).is_relative_to(os.path.realpath(batch.output)):
                raise InputError(f"{job.output}: a link leads it out of the output folder")
            self.runs, present = own_runs(job, workspace, before and before.run), output_digest(job.output)
            is_own = present == written.get(output) or written_by(self.runs, present, workspace)
            name = self.runs[0].name.removesuffix(UNFINISHED) if self.runs else None
            found = beside(job.video)
            found |= {"settings": with_own(job.settings, found["settings"])} if "settings" in found else {}
            self.job = replace(job, **found, name=name, replaceable=present if is_own else "")
            self.plan = Plan(self.job, workspace)
        except Exception as error:
            self._fail(error)
            return
        self._set(run=name)
        self.stamp, self.unchanged = _fingerprint(self.plan, by_stamps=True), None
        if before and before.content and present and (not batch.together or kept_keys(workspace, name)):
            changes = {"status": "unchanged", "seconds": 0, "stamp": self.stamp, "run": name, "edited": not is_own}
            self.unchanged = before.model_copy(update=changes)
            if before.stamp == self.stamp:
                self.entry, self.plan = self.unchanged, None

    def run(self, videos: list[Path], cluster: Cluster | None) -> None:
        plan, self.plan, start = self.plan, None, time.perf_counter()
        if plan is None:
            return
        try:
            self._require_settled(plan)
            try:
                content = _fingerprint(plan, by_stamps=False)
            finally:
                self._require_settled(plan)  # Half a file is no bad file.
            if self.unchanged and self.unchanged.content == content:
                self.entry = self.unchanged
                return
            note_listener.get()(f"{self.entry.video} -> {self.entry.output}")
            result = self._carry_out(plan, videos, cluster)
        except Exception as error:
            self._fail(error)
        else:
            run, page = result.run, result.page and result.page.relative_to(self.folder).as_posix()
            self.digest = run.output_digest
            self._set(status="done", error=None, stamp=self.stamp, content=content, page=page)
            self._set(**results_of(run, self.workspace))
        self._set(seconds=round(time.perf_counter() - start, 1))

    def _carry_out(self, plan: Plan, videos: list[Path], cluster: Cluster | None) -> Result:
        job = corrected(self.job, self.runs[0]) if self.runs else self.job
        job.check()
        check_targets(job.targets(), videos)
        plan = plan if job is self.job else Plan(job, self.workspace)
        plan.check(elsewhere=bool(cluster))
        return carry_out(plan, cluster)

    def _require_settled(self, plan: Plan) -> None:
        for step in plan.steps:
            for source in step.sources:
                source.require_unchanged()

    def _fail(self, error: Exception) -> None:
        if isinstance(error, ChangedInputError):
            self._set(status="waiting", error=describe(error))
            return
        notes = [note for note in getattr(error, "__notes__", ()) if note.startswith(RESUME)]
        self._set(status="failed", error=describe(error), resume=notes[-1].removeprefix(RESUME) if notes else None)
        if notes:
            self._set(run=self.job.name_in(self.workspace))

    def _set(self, **changes: Any) -> None:
        self.entry = self.entry.model_copy(update=changes)


def kept_keys(workspace: Workspace, name: str | None) -> dict[str, str] | None:
    """The keys of a run's target and export, if the workspace still has both."""
    if not (run := find_run(workspace, name) if name else None):
        return None
    keys = {role: run.key_of(role) or "" for role in ("target", "export")}
    return keys if all(map(workspace.has, keys.values())) else None


def results_of(run: Run, workspace: Workspace) -> dict[str, Any]:
    """What an entry tells of a finished run."""
    locomotion = workspace.read_field(run.key_of("export") or "", Export, "locomotion")
    return {"run": run.name, "confidence": run.confidence, "doubts": run.doubts, "locomotion": locomotion}


def _fingerprint(plan: Plan, by_stamps: bool) -> str:
    keys = {step.name: step.name for step in plan.steps}
    return digest_json([[asdict(step.recipe(keys, by_stamps)) for step in plan.steps], plan.job.settings.report.page])
