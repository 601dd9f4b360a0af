"""One artifact as a Zarr 3 group that appears whole or not at all, and is checked before it is believed."""

import json
import shutil
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import zarr
from filelock import FileLock
from zarr.codecs import ZstdCodec
from zarr.storage import LocalStore

from .digests import digest_files, digest_json
from .fields import NamedArray, join, split

Artifact = TypeVar("Artifact")
FORMAT = 1
CHUNK_BYTES = 8 << 20


class DamagedArtifactError(OSError):
    """The artifact is absent, or is not as it was written."""


@dataclass(frozen=True)
class Provenance:
    stage: str = ""
    version: int = 0
    settings: dict[str, Any] = field(default_factory=dict)
    inputs: dict[str, str] = field(default_factory=dict)
    """The key of each artifact that went in, and the digest of each of the user's files."""
    seconds: float = 0.0


@dataclass(frozen=True)
class Header:
    provenance: Provenance
    outline: Any
    content: str
    """A digest of all the data, and of nothing in the provenance."""


def save(path: Path, artifact: object, provenance: Provenance | None = None, *, replace: bool = True) -> None:
    """Writes a dataclass. Without `replace`, a whole artifact that is there stays, as others may be reading it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    with FileLock(path.with_name(f".{path.name}.lock")):
        if not replace and is_whole(path):
            return
        if replace and path.exists() and not (path / "zarr.json").exists():
            raise FileExistsError(f"{path} is not an artifact, so it is not replaced")
        try:
            shutil.rmtree(partial, ignore_errors=True)  # left by a run that was killed
            _write(partial, artifact, provenance or Provenance())
            shutil.rmtree(path, ignore_errors=True)
            partial.rename(path)
        finally:
            shutil.rmtree(partial, ignore_errors=True)


def load(path: Path, kind: type[Artifact]) -> Artifact:
    outline, store = verify(path).outline, LocalStore(path, read_only=True)
    return join(outline, kind, lambda name: np.asarray(zarr.open_array(store, path=name, mode="r", zarr_format=3)[...]))


def read_header(path: Path) -> Header:
    try:
        found = json.loads((path / "zarr.json").read_bytes())["attributes"]
        if found["format"] != FORMAT:
            raise ValueError(f"format {found['format']}")
        return Header(Provenance(**found["provenance"]), found["outline"], found["content"])
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise DamagedArtifactError(f"{path} is not an artifact of format {FORMAT}") from error


def verify(path: Path) -> Header:
    """Zarr reads a missing chunk as zeros, so every file is held against the digest taken at writing."""
    header = read_header(path)
    if _digest(path, header.outline) != header.content:
        raise DamagedArtifactError(f"{path} is damaged")
    return header


def is_whole(path: Path) -> bool:
    try:
        verify(path)
    except OSError:
        return False
    return True


def _write(path: Path, artifact: object, provenance: Provenance) -> None:
    arrays: dict[str, NamedArray] = {}
    outline, store = split(artifact, type(artifact), arrays), LocalStore(path)
    group = zarr.create_group(store, zarr_format=3)
    for name, array in arrays.items():
        zarr.create_array(
            store,
            name=name,
            data=array.values,
            chunks=_chunks(array.values),
            compressors=ZstdCodec(level=1),
            dimension_names=array.dimensions,
            config={"write_empty_chunks": True},  # or each chunk is first compared with zeros
        )
    header = Header(provenance, outline, _digest(path, outline))
    group.update_attributes({"format": FORMAT, "kind": type(artifact).__name__, **asdict(header)})


def _chunks(values: np.ndarray) -> tuple[int, ...]:
    """Runs of whole frames (or of whatever the first axis counts)."""
    if values.size == 0 or values.ndim == 0:
        return tuple(max(1, length) for length in values.shape)
    rows = CHUNK_BYTES * len(values) // values.nbytes
    return (min(max(1, rows), len(values)), *values.shape[1:])


def _digest(path: Path, outline: Any) -> str:
    # Hidden files are a file browser's, and the header cannot hold its own digest.
    files = (file for file in path.rglob("[!.]*") if file.is_file() and file != path / "zarr.json")
    return digest_json([outline, digest_files(path, files)])
