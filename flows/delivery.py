"""From a finished run's artifacts to the user's files."""

import hashlib
from dataclasses import replace
from importlib.metadata import version

from ..schemas.run import Run
from ..storage.digests import digest_json
from .companions import Companions
from .outputs import write_files
from .ownership import require_replaceable, runs_writing, unsealed_companions
from .plan import Plan
from .results import Result


def deliver(plan: Plan, run: Run) -> Result:
    job, workspace, roles = plan.job, plan.workspace, plan.graph.roles
    keys = {stage.name: stage.key for stage in run.stages}
    mp4 = roles["export"].part("preview_mp4").read(workspace, keys).tobytes()
    content = roles["file"].part("content").read(workspace, keys).tobytes()
    pairs = roles["pairs"].part("pairs").read(workspace, keys) if "pairs" in roles else ()
    run = replace(run, output_digest=hashlib.sha256(content).hexdigest())

    require_replaceable(job)  # The user may have saved over it while the stages ran.
    earlier = runs_writing(job.output, run.name, workspace)
    beside = Companions(job.output, plan.files(), unsealed_companions(job.output, earlier, workspace))
    preview = beside.preview if mp4 and job.settings.export.preview else None
    write_files(({preview: beside.sealed(preview, mp4)} if preview else {}) | {job.output: content})
    del mp4  # A long video's is large, and so is the page.

    page, mark = beside.page if job.settings.report.page else None, _mark(run)
    is_current = page in beside.own and all(stage.cached for stage in run.stages) and mark in beside.page.read_bytes()
    beside.remove_all_but(preview, page if is_current else None)
    try:
        if page and not is_current:
            from ..report import run_page

            write_files({page: beside.sealed(page, run_page(workspace, run).encode(errors="replace") + mark)})
    except Exception as error:  # The result is written, and stands without its page.
        page, run = None, replace(run, doubts=(*run.doubts, f"no page was written ({type(error).__name__}: {error})"))
    return Result(run, job.output, preview, page, pairs)


def _mark(run: Run) -> bytes:
    """A line of the page that tells what it shows."""
    shown = [version("rotorig"), run.name, run.inputs, run.output, run.settings, [stage.key for stage in run.stages]]
    return f"\n<!-- {digest_json(shown)} -->\n".encode()
