"""The user's files: each is known by its content, and watched for changes while it is in use."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from ..schemas.errors import InputError


class ChangedInputError(InputError):
    """A file changed while it was in use, as one does that is still being copied."""


class Source:
    """A file or folder that a stage reads. Making one reads none of its content."""

    def __init__(
        self,
        role: str,
        path: Path,
        list_files: Callable[[Path], Sequence[Path]] | None = None,
        check: Callable[[Path], object] | None = None,
        by_name: bool = False,
    ) -> None:
        """`list_files` gives all that makes it up. `check` refuses it quickly. With `by_name`, file names count."""
        self.role, self.path, self._list_files, self._check, self._by_name = role, path, list_files, check, by_name
        self.files, self.stamp = self._look()

    @cached_property
    def digest(self) -> str:
        """Raises InputError where a quick look shows that it cannot be used."""
        from ..storage.digests import digest_file, digest_json

        with reading(self.path):
            if self._check:
                self._check(self.path)
            names = [file.name if self._by_name else file.suffix.lower() for file in self.files]
            return digest_json([names, list(map(digest_file, self.files))])

    def require_unchanged(self) -> None:
        """Or what was made of the new content would be kept under the key of the old."""
        if self._look()[1] != self.stamp:
            raise ChangedInputError(f"{self.path}: it changed during the run; run again once it is written")

    def _look(self) -> tuple[Sequence[Path], str]:
        with reading(self.path):
            files = self._list_files(self.path) if self._list_files else [self.path]
            return files, stamp_of(files)


def stamp_of(files: Sequence[Path]) -> str:
    """Changes with every write: a program can put the time of modification back, but not that of the change."""
    found = [(file.name, (stat := file.stat()).st_size, stat.st_mtime_ns, stat.st_ctime_ns) for file in files]
    return hashlib.sha256(ascii(found).encode()).hexdigest()


def require_present(path: Path) -> None:
    with reading(path):
        path.stat()


@contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{error.filename or path}: cannot be read ({error.strerror})") from error
