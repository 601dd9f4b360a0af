"""One artifact as a Zarr 3 group that appears whole or not at all, and is checked before it is believed."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from pathlib import Path
from secrets import token_hex
from typing import Any, TypeVar

from .arrays import StoredFrames, read_array, write_array
from .fields import NamedArray, field_hints, join, split
from .files import CheckedFiles, DraftFiles
from .folder import Folder
from .header import DamagedArtifactError, Header, Provenance
from .shelf import Shelf

Artifact = TypeVar("Artifact")


@dataclass(frozen=True)
class Group:
    shelf: Shelf
    name: str

    def header(self) -> Header:
        return CheckedFiles(self.shelf, self.name).header

    def is_whole(self) -> bool:
        try:
            CheckedFiles(self.shelf, self.name).verify()
        except DamagedArtifactError:
            return False
        return True

    def read(self, kind: type[Artifact]) -> Artifact:
        files = CheckedFiles(self.shelf, self.name)
        files.verify()  # now, rather than minutes into a stage
        return join(files.header.outline, kind, partial(_read_array, files))

    def read_field(self, kind: type, name: str) -> Any:
        files = CheckedFiles(self.shelf, self.name)
        return join(files.header.outline["fields"][name], field_hints(kind)[name], partial(_read_array, files))

    def write(self, artifact: object, provenance: Provenance, force: bool, is_shared: Callable[[], bool]) -> None:
        """Without `force`, a whole artifact stays. One that is replaced stays readable if `is_shared` says so."""
        edition = token_hex(8)
        with self.shelf.draft(self.name, edition) as draft:
            former = self._edition()
            if not force and self.is_whole():
                return
            header = _write_draft(DraftFiles(self.shelf, draft), artifact, provenance, edition)
            self.shelf.publish(self.name, draft, header.encode(), former)
        if former and not is_shared():
            retired = self.shelf.homes(self.name, former)[-1]
            self.shelf.delete(f"{retired}/{name}" for name in self.shelf.files(retired))

    def _edition(self) -> str | None:
        """Of what is there now; made up if its header is damaged."""
        content = self.shelf.get(f"{self.name}/zarr.json")
        try:
            return Header.decode(content, self.shelf.where(self.name)).edition
        except DamagedArtifactError:
            return None if content is None else token_hex(8)


def save(path: Path, artifact: object, provenance: Provenance | None = None, *, replace: bool = True) -> None:
    """Writes a dataclass outside any workspace."""
    if path.exists() and not (path / "zarr.json").exists():
        raise FileExistsError(f"{path} is not an artifact, so it is not replaced")
    _group_at(path).write(artifact, provenance or Provenance(), replace, is_shared=lambda: False)


def load(path: Path, kind: type[Artifact]) -> Artifact:
    return _group_at(path).read(kind)


def _group_at(path: Path) -> Group:
    path = path.absolute()
    return Group(Folder(path.parent.parent), path.relative_to(path.parent.parent).as_posix())


def _write_draft(files: DraftFiles, artifact: object, provenance: Provenance, edition: str) -> Header:
    arrays: dict[str, NamedArray] = {}
    outline = split(artifact, type(artifact), arrays)
    written = tuple(write_array(files, name, array) for name, array in arrays.items())
    provenance = replace(provenance, made=datetime.now().astimezone().isoformat(timespec="milliseconds"))
    return Header(type(artifact).__name__, provenance, outline, written, files.checksums, files.stamps, edition)


def _read_array(files: CheckedFiles, name: str, lazily: bool) -> Any:
    return StoredFrames(files, name) if lazily else read_array(files, name)
