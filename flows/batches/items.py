"""One video on one rig, within a batch. Whatever goes wrong with it ends up in its entry."""

import time
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from ...storage import Workspace
from ...storage.digests import digest_json
from ..cluster import Cluster
from ..job import Job
from ..outputs import check_targets
from ..plan import Plan
from ..records import find_run
from ..results import note_listener
from ..running import RESUME, carry_out, describe
from ..sources import ChangedInputError
from .finding import beside
from .request import Batch
from .summary import Entry


class Item:
    """Making one looks at its files, and settles its entry if there is nothing to do."""

    def __init__(self, job: Job, batch: Batch, workspace: Workspace, earlier: dict[str, Entry]) -> None:
        self.job, self.workspace = job, workspace
        self.plan: Plan | None = None
        """While it is still to be run."""
        video, output = job.video.relative_to(batch.folder).as_posix(), job.output.relative_to(batch.output).as_posix()
        self.entry = Entry(video=video, rig=str(job.rig), output=output, error="the batch has not come to it")
        try:
            self.job = replace(job, **beside(job.video))
            plan = Plan(self.job, workspace)
        except Exception as error:
            self._fail(error)
            return
        keys = {step.name: step.name for step in plan.steps}
        recipes = [asdict(step.recipe(keys, by_stamps=True)) for step in plan.steps]
        self.stamp, before = digest_json([recipes, job.settings.report.page]), earlier.get(output)
        is_done = before and before.stamp == self.stamp and job.output.is_file()
        if before and is_done and (not batch.together or self.kept(before.run)):
            self.entry = before
            self._set(status="unchanged", seconds=0)
        else:
            self.plan = plan

    def kept(self, name: str | None) -> dict[str, str] | None:
        """The keys of the run's target and export, if the workspace still has both."""
        if not (run := find_run(self.workspace, name) if name else None):
            return None
        made = {stage.name: stage.key for stage in run.stages}
        keys = {role: made.get(run.roles.get(role, ""), "") for role in ("target", "export")}
        return keys if all(map(self.workspace.has, keys.values())) else None

    def run(self, videos: list[Path], cluster: Cluster | None) -> None:
        plan, self.plan, start = self.plan, None, time.perf_counter()
        if plan is None:
            return
        note_listener.get()(f"{self.entry.video} -> {self.entry.output}")
        try:
            self._require_settled(plan)
            self.job.check()
            check_targets(self.job.targets(), videos)
            try:
                plan.check(elsewhere=bool(cluster))
            finally:
                self._require_settled(plan)  # Half a file is no bad file.
            run = carry_out(plan, cluster).run
        except Exception as error:
            self._fail(error)
        else:
            self._set(status="done", error=None, stamp=self.stamp)
            self._set(run=run.name, confidence=run.confidence, doubts=run.doubts)
        self._set(seconds=round(time.perf_counter() - start, 1))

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
        self._set(run=self.job.name_in(self.workspace) if notes else None)

    def _set(self, **changes: Any) -> None:
        self.entry = self.entry.model_copy(update=changes)
