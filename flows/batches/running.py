"""A batch from start to end, within a flow run. Each video on each rig is a flow run below it."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from time import sleep

from filelock import FileLock, Timeout

from ...report import index_page
from ...schemas.errors import InputError
from ...schemas.run import Run
from ...storage import Workspace
from ..cluster import Cluster
from ..outputs import write_files, writing
from ..ownership import output_digest
from ..plan import open_workspace
from ..publishing import publish_table
from ..records import find_run
from .finding import batch_jobs, rig_names
from .items import Item
from .request import Batch
from .sharing import run_all
from .summary import INDEX, SUMMARY, Summary, read_summary
from .together import write_together


def run_batch(batch: Batch) -> Summary:
    workspace, started = open_workspace(batch.workspace), datetime.now().astimezone().isoformat(timespec="seconds")
    cluster = Cluster.at(batch.cluster) if batch.cluster else None
    with alone(batch.output), workspace.in_use():
        summary = Summary(folder=str(batch.folder.absolute()), started=started)
        earlier = read_summary(batch.output) or summary
        summary.names, entries = earlier.names, {entry.output: entry for entry in earlier.videos}
        summary.written = written_in(earlier, batch.output, workspace)
        items = [
            Item(job, batch, workspace, entries, summary.written) for job in batch_jobs(batch, summary.names, workspace)
        ]

        def record() -> None:
            """After each video, so that a batch which is killed forgets nothing."""
            summary.videos = [item.entry for item in items]
            digests = {item.entry.output: item.digest for item in items if item.digest}
            summary.written = (summary.written or {}) | digests
            write_files({batch.output / SUMMARY: summary.to_json()})

        record()
        if due := [item for item in items if item.plan]:
            sleep(batch.settle)
        with closing(run_all(due, list({item.job.video for item in items}), batch, cluster)) as ends:
            for _ in ends:
                record()
        for rig, name in rig_names(batch).items() if batch.together else ():
            if any(item.job.rig == rig and item.entry.is_written for item in items):
                made = write_together(
                    batch.output, f"{name}.all{batch.ending}", str(rig), summary, workspace, batch.settings
                )
                summary.together.append(made)
        record()
        rows = [_row(item, batch, started) for item in items]
        write_files({batch.output / INDEX: index_page(rows).encode(errors="replace")})
    shown = {"video", "status", "confidence", "seconds", "output", "error"}
    publish_table("batch", (entry.model_dump(include=shown) for entry in (*summary.videos, *summary.together)))
    return summary


def written_in(earlier: Summary, folder: Path, workspace: Workspace) -> dict[str, str]:
    """A summary without digests is taken at its word, unless the workspace has the run and can tell."""
    if earlier.written is not None:
        return earlier.written
    entries = (entry for entry in (*earlier.videos, *earlier.together) if entry.is_written)
    unknown = (entry.output for entry in entries if not (entry.run and find_run(workspace, entry.run)))
    return {output: output_digest(folder / output) for output in unknown}


def _row(item: Item, batch: Batch, started: str) -> tuple[Run, str | None]:
    entry, job = item.entry, item.job
    inputs = {role: str(path.absolute()) for role, path in job.inputs().items()}
    told = Run(entry.video, started, inputs, str(job.output), {}, confidence=entry.confidence, doubts=entry.doubts)
    run = (find_run(item.workspace, entry.run) if entry.run else None) or told
    has_page = entry.is_written and entry.page and (batch.output / entry.page).is_file()
    return replace(run, error=entry.error), entry.page if has_page else None


@contextmanager
def alone(output: Path) -> Iterator[None]:
    lock = FileLock(output / ".rotorig.lock", blocking=False)
    with writing(output):
        output.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire()
        except Timeout:
            raise InputError(f"{output}: another batch is writing to this folder") from None
    try:
        yield
    finally:
        lock.release()
