"""What a batch tells of itself, in summary.json. The next batch reads it to know what is done."""

import json
from pathlib import Path
from typing import Literal, get_args

from pydantic import BaseModel, computed_field

from ...schemas.errors import InputError
from ..sources import reading

SUMMARY, INDEX = "summary.json", "index.html"
Status = Literal["done", "unchanged", "waiting", "failed"]


class Entry(BaseModel):
    video: str
    """From the folder of videos."""
    rig: str
    output: str
    """From the output folder."""
    status: Status = "waiting"
    run: str | None = None
    """Its name in the workspace."""
    confidence: float | None = None
    seconds: float = 0
    doubts: tuple[str, ...] = ()
    error: str | None = None
    """Why it failed or waits."""
    resume: str | None = None
    """The command that goes on with it."""
    stamp: str | None = None
    """Of all that the output was made of."""

    @property
    def is_written(self) -> bool:
        return self.status in ("done", "unchanged")


class Summary(BaseModel):
    folder: str
    started: str
    videos: list[Entry] = []
    """One for each video on each rig."""
    together: list[Entry] = []
    """One for each file with all of a rig's clips."""
    names: dict[str, str] = {}
    """The outputs' name for each video that there ever was, so that no later video takes it."""

    @computed_field
    @property
    def counts(self) -> dict[str, int]:
        return {status: sum(entry.status == status for entry in self.videos) for status in get_args(Status)}

    @property
    def failed(self) -> list[Entry]:
        return [entry for entry in (*self.videos, *self.together) if entry.status == "failed"]

    def tally(self) -> str:
        return ", ".join(f"{count} {status}" for status, count in self.counts.items())

    def to_json(self) -> bytes:
        # A file's name need not be UTF-8. JSON's escapes can hold one that is not.
        return json.dumps(self.model_dump(), indent=1, ensure_ascii=False).encode(errors="backslashreplace") + b"\n"


def read_summary(folder: Path) -> Summary | None:
    if not (path := folder / SUMMARY).exists():
        if (folder / INDEX).exists():
            raise InputError(
                f"{folder / INDEX}: no batch's {SUMMARY} is beside it; delete it, or choose another folder"
            )
        return None
    try:
        with reading(path):
            return Summary.model_validate(json.loads(path.read_bytes()))
    except ValueError as error:
        raise InputError(f"{path}: it is not a batch's summary; delete it, or choose another folder") from error
