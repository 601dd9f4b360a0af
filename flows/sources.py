"""The user's files: each is checked quickly, and known from then on by its content."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ..schemas.errors import InputError
from ..schemas.settings.decode import DecodeSettings


@dataclass(frozen=True)
class Source:
    role: str
    path: Path
    digest: str
    stamp: str
    """Sizes and times of change, from before the digest was taken."""

    def require_unchanged(self) -> None:
        """Or what was made of the new content would be kept under the key of the old."""
        if _stamp(self.path) != self.stamp:
            raise InputError(f"{self.path}: it changed during the run; run again")


# The readers are imported late, as Prefect's server starts meanwhile.


def video_source(path: Path, settings: DecodeSettings) -> Source:
    from ..formats.video import check_video
    from ..storage.digests import digest_file

    with _reading(path):
        stamp = _stamp(path)
        check_video(path, settings)
        return Source("video", path, digest_file(path), stamp)


def rig_source(path: Path) -> Source:
    from ..formats.gltf import read_rig

    with _reading(path):
        stamp = _stamp(path)
        # The self-contained form also covers a .gltf's buffers and pictures.
        return Source("rig", path, hashlib.sha256(read_rig(path).glb.tobytes()).hexdigest(), stamp)


def example_source(path: Path, number: int) -> Source:
    from ..formats.rigs import read_any_rig

    with _reading(path):
        stamp = _stamp(path)
        return Source(f"example {number}", path, hashlib.sha256(read_any_rig(path).glb.tobytes()).hexdigest(), stamp)


def pairs_source(path: Path) -> Source:
    from ..formats.pairs import pairs_json, read_pairs

    with _reading(path):
        stamp = _stamp(path)
        return Source("pairs", path, hashlib.sha256(pairs_json(read_pairs(path))).hexdigest(), stamp)


def masks_source(folder: Path) -> Source:
    from ..formats.masks import list_masks
    from ..storage.digests import digest_files

    with _reading(folder):
        stamp = _stamp(folder)
        if not (pictures := list_masks(folder)):
            raise InputError(f"{folder}: the folder holds no pictures to use as masks")
        return Source("masks", folder, digest_files(folder, pictures), stamp)


def require_present(path: Path) -> None:
    with _reading(path):
        path.stat()


def _stamp(path: Path) -> str:
    from ..formats.masks import list_masks

    with _reading(path):
        found = [file.stat() for file in (list_masks(path) if path.is_dir() else [path])]
    return hashlib.sha256(repr([(stat.st_size, stat.st_mtime_ns) for stat in found]).encode()).hexdigest()


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{error.filename or path}: cannot be read ({error.strerror})") from error
