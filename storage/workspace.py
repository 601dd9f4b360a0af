"""Artifacts, each under the key of what went into it, and the runs that used them."""

import re
from contextlib import AbstractContextManager, suppress
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from ..schemas.errors import InputError
from ..schemas.run import Run
from .artifact import Artifact, Group
from .bucket import Bucket
from .digests import digest_json
from .folder import Folder
from .header import FORMAT, DamagedArtifactError, Description, Provenance
from .leases import count_runs, using, writing_to
from .records import read_record, read_records, record_name, start_of, write_record
from .shelf import Shelf

ARTIFACTS = "artifacts"
KEY = r"\w[\w .+-]*"


class Workspace:
    """A folder or "s3://bucket/prefix". Nothing is created before the first write or `in_use`."""

    def __init__(self, location: Path | str) -> None:
        self.shelf: Shelf
        self.location: Path | str
        # Path() makes one slash of two.
        if remote := re.fullmatch(r"s3:/+([^/].*?)/*", Path(location).as_posix()):
            self.location = f"s3://{remote[1]}"
            self.shelf = Bucket(self.location)
        elif re.match(r"\w\w+:(/|$)", Path(location).as_posix()):
            raise InputError(f"{location}: a workspace is a folder or s3://bucket/prefix")
        else:
            self.location = Path(location).expanduser().absolute()
            self.shelf = Folder(self.location)

    def __str__(self) -> str:
        return str(self.location)

    def key(self, recipe: Provenance) -> str:
        """Names the artifact that `recipe` makes, as STAGE-DIGEST.

        An input artifact counts by its content as well as its key: one that was rebuilt and came out otherwise is
        never mixed with what was made from the old one.
        """
        contents = {}
        for name, key in recipe.inputs.items():
            with suppress(DamagedArtifactError):  # a file's digest
                contents[name] = self.group(key).header().content
        inputs = {name: key for name, key in recipe.inputs.items() if name not in recipe.by_content}
        digest = digest_json([FORMAT, recipe.stage, recipe.version, recipe.settings, inputs, contents])
        return f"{recipe.stage}-{digest[:20]}"

    def keys(self) -> list[str]:
        """Sorted, and with those of damaged artifacts."""
        names = (re.fullmatch(rf"({KEY})\.zarr", name) for name in self.shelf.folders(ARTIFACTS))
        return sorted(name[1] for name in names if name)

    def group(self, key: str) -> Group:
        if not re.fullmatch(KEY, key):
            raise DamagedArtifactError(f"{self}: there is no artifact {key!r}")
        return Group(self.shelf, f"{ARTIFACTS}/{key}.zarr")

    def path(self, key: str) -> Path:
        """Of the Zarr group, in a workspace that is a folder."""
        return Path(self.shelf.where(self.group(key).name))

    def has(self, key: str) -> bool:
        """False for a damaged artifact too."""
        return bool(re.fullmatch(KEY, key)) and self.group(key).is_whole()

    def write(self, key: str, artifact: object, provenance: Provenance, *, replace: bool = False) -> None:
        """Where two runs make one artifact, the first to finish wins, unless the second is to `replace` it."""
        with using(self.shelf, "write"), writing_to(self.shelf):
            self.group(key).write(artifact, provenance, replace, is_shared=lambda: count_runs(self.shelf) > 1)

    def read(self, key: str, kind: type[Artifact]) -> Artifact:
        return self.group(key).read(kind)

    def read_field(self, key: str, kind: type, name: str) -> Any:
        return self.group(key).read_field(kind, name)

    def provenance(self, key: str) -> Provenance:
        return self.group(key).header().provenance

    def describe(self, key: str) -> Description:
        """Reads none of the data."""
        header = self.group(key).header()
        size = sum(size for size, _ in header.files.values()) + len(header.encode())
        return Description(key, header.kind, header.provenance, size, header.arrays)

    def save_run(self, run: Run) -> None:
        """Takes the place of any earlier run of that name."""
        with using(self.shelf, "write"), writing_to(self.shelf):
            write_record(self.shelf, run)

    def forget_run(self, name: str) -> None:
        if self.shelf.get(record_name(name)) is not None:
            with writing_to(self.shelf):
                self.shelf.delete([record_name(name)])

    def run(self, name: str) -> Run:
        if run := read_record(self.shelf, record_name(name)):
            return run
        nearest = get_close_matches(name, [run.name for run in self.runs()], n=1, cutoff=0)
        advice = f"the nearest is {nearest[0]!r}" if nearest else "it remembers none"
        raise InputError(f"{self}: there is no run named {name!r}; {advice}")

    def runs(self) -> list[Run]:
        """The newest first."""
        return sorted(filter(None, read_records(self.shelf).values()), key=start_of, reverse=True)

    def in_use(self) -> AbstractContextManager[None]:
        """Keeps pruning away. A run holds it from its first `has` until its record is saved and its outputs written."""
        return using(self.shelf, "run")
