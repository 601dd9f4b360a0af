"""The runs that a workspace remembers: a JSON file each, named by a digest, since a run's name may be any text."""

import json
import re
from dataclasses import asdict, replace
from datetime import datetime

from pydantic import TypeAdapter

from ..schemas.run import Run
from ..schemas.settings.migration import choices_in
from ..schemas.settings.retired import on_todays_preset
from ..schemas.settings.tree import flatten
from .digests import digest_json
from .header import require_format
from .shelf import Shelf

RECORD_FORMAT = 2
"""Format 1 held every setting, chosen or not."""
RUNS = "runs"
RECORD = r"[0-9a-f]{20}\.json"
_RUN = TypeAdapter(Run)


def record_name(run_name: str) -> str:
    return f"{RUNS}/{digest_json(run_name)[:20]}.json"


def write_record(shelf: Shelf, run: Run) -> None:
    read_record(shelf, record_name(run.name))  # refuses a newer one
    shelf.put(record_name(run.name), json.dumps({"format": RECORD_FORMAT, "run": asdict(run)}, indent=1).encode())


def read_record(shelf: Shelf, name: str) -> Run | None:
    """None if it is absent or damaged."""
    try:
        found = json.loads(shelf.get(name) or b"")
        require_format(found["format"], shelf.where(name), RECORD_FORMAT)
        run = _RUN.validate_python(found["run"])
        start_of(run)
    except (ValueError, KeyError, TypeError):
        return None
    if found["format"] == 1:
        preset, chosen = choices_in(dict(flatten(run.settings, ())))
        run = replace(run, preset=preset, settings=chosen)
    preset, chosen = on_todays_preset(run.preset, run.settings)
    if preset != run.preset and run.corrections and "preset" in run.corrections:
        run = replace(run, corrections=(*run.corrections, *(key for key in chosen if key not in run.settings)))
    return replace(run, preset=preset, settings=chosen)


def read_records(shelf: Shelf) -> dict[str, Run | None]:
    names = [f"{RUNS}/{name}" for name in shelf.files(RUNS) if re.fullmatch(RECORD, name)]
    return {name: read_record(shelf, name) for name in names}


def start_of(run: Run) -> datetime:
    return datetime.fromisoformat(run.started).astimezone()
