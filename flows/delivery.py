"""From a finished run's artifacts to the user's files."""

from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from ..schemas.run import Run
from ..storage import Workspace
from ..storage.digests import digest_json
from .outputs import page_path, preview_path, write_files
from .plan import Plan
from .results import Result


def deliver(plan: Plan, run: Run) -> Result:
    output, workspace, roles = plan.job.output, plan.workspace, plan.graph.roles
    keys = {stage.name: stage.key for stage in run.stages}
    mp4 = roles["export"].part("preview_mp4").read(workspace, keys)
    preview = preview_path(output) if mp4.size and plan.job.settings.export.preview else None
    content = roles["file"].part("content").read(workspace, keys)
    write_files(({preview: mp4.tobytes()} if preview else {}) | {output: content.tobytes()})
    pairs = roles["pairs"].part("pairs").read(workspace, keys) if "pairs" in roles else ()

    page = page_path(output) if plan.job.settings.report.page else None
    try:
        if page:
            _write_page(page, workspace, run)
    except Exception as error:  # The result is written, and stands without its page.
        page, run = None, replace(run, doubts=(*run.doubts, f"no page was written ({type(error).__name__}: {error})"))
    return Result(run, output, preview, page, pairs)


def _write_page(path: Path, workspace: Workspace, run: Run) -> None:
    """Unless it shows these very artifacts already, which its last line tells."""
    shown = [version("rotorig"), run.name, run.inputs, run.output, [stage.key for stage in run.stages]]
    mark = f"\n<!-- {digest_json(shown)} -->\n".encode()
    if all(stage.cached for stage in run.stages) and path.is_file() and path.read_bytes().endswith(mark):
        return
    from ..report import run_page

    write_files({path: run_page(workspace, run).encode(errors="replace") + mark})
