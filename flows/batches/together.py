"""All of a batch's clips on one rig, in one file."""

import hashlib
import time
from pathlib import Path

from ...schemas.errors import InputError
from ...schemas.settings import Settings
from ...storage import Workspace
from ..graph import Graph
from ..outputs import check_targets, write_files
from ..ownership import output_digest
from ..steps import Made
from ..table import STAGES
from ..tasks import run_steps
from ..text import describe
from .items import kept_keys
from .summary import Entry, Summary


def write_together(
    folder: Path, name: str, rig: str, summary: Summary, workspace: Workspace, settings: Settings
) -> Entry:
    """Each clip is that of the video's run as the workspace has it now, so a rerun's corrections are in it.

    The file's digest is added to the summary.
    """
    entries = [one for one in summary.videos if one.rig == rig and one.is_written]
    output, start, written = folder / name, time.perf_counter(), summary.written or {}
    entry = Entry(video=f"all {len(entries)}", rig=rig, output=name, status="done")
    try:
        check_targets([output], {Path(one.rig) for one in summary.videos})
        graph, keys, clips = Graph(settings), {}, []
        for number, one in enumerate(entries, 1):
            if not (kept := kept_keys(workspace, one.run)):
                raise InputError(f"{one.video}: its clip is gone from the workspace; run the batch again")
            if keys.setdefault("ingest", kept["target"]) != kept["target"]:
                raise InputError(f"{folder / one.output}: it was rerun on another rig than the rest; delete it")
            keys[f"clip {number}"] = kept["export"]
            clips.append(Made(f"clip {number}", STAGES["export"].makes))
        file = graph.convert(Made("ingest", STAGES["ingest"].makes), Path(rig), output, *clips)
        (ran,) = run_steps(graph.steps, workspace, made=keys)
        content = file.part("content").read(workspace, {ran.name: ran.key}).tobytes()
        present, digest = output_digest(output), hashlib.sha256(content).hexdigest()
        if present == digest:
            entry.status = "unchanged"
        elif present in ("", written.get(name)):
            write_files({output: content})
        else:
            raise InputError(f"{output}: it is not as a batch wrote it, so it stays; move or delete it")
        summary.written = written | {name: digest}
    except Exception as error:
        entry.status, entry.error = "failed", describe(error)
    entry.seconds = round(time.perf_counter() - start, 1)
    return entry
