"""A group's files as Zarr sees them. Zarr reads a missing chunk as zeros, so each file passes a checksum first."""

from collections.abc import Iterator, MutableMapping
from typing import Any

import google_crc32c
from zarr.buffer.cpu import Buffer

from .digests import digest_json
from .header import DamagedArtifactError, Header
from .shelf import Shelf

_verified: dict[str, str] = {}
"""For each group that this process found whole, a digest of its files' stamps at the time."""


class DraftFiles(MutableMapping[str, Any]):
    """Writes through to a draft, all but the group's own header."""

    def __init__(self, shelf: Shelf, draft: str) -> None:
        self.shelf, self.draft = shelf, draft
        self.checksums: dict[str, list[int]] = {}
        self.stamps: dict[str, str] = {}
        self._metadata: dict[str, Any] = {}

    def __setitem__(self, name: str, buffer: Any) -> None:
        if name.endswith("zarr.json"):
            self._metadata[name] = buffer
        if name != "zarr.json":
            content = buffer.to_bytes()
            self.checksums[name] = _checksum(content)
            if stamp := self.shelf.put(f"{self.draft}/{name}", content):
                self.stamps[name] = stamp

    def __getitem__(self, name: str) -> Any:
        return self._metadata[name]  # Chunks are written whole and once, so Zarr has none to read back.

    def __delitem__(self, name: str) -> None:
        raise TypeError("a draft only grows")

    def __iter__(self) -> Iterator[str]:
        return iter(self._metadata)

    def __len__(self) -> int:
        return len(self._metadata)


class CheckedFiles:
    """The files of one edition of a group."""

    def __init__(self, shelf: Shelf, group: str) -> None:
        self.shelf, self.where = shelf, shelf.where(group)
        self.header = Header.decode(shelf.get(f"{group}/zarr.json"), self.where)
        self.homes = shelf.homes(group, self.header.edition)

    def __getitem__(self, name: str) -> Buffer:
        for home in self.homes:
            content = self.shelf.get(f"{home}/{name}")
            if content is not None and _checksum(content) == self.header.files.get(name):
                return Buffer.from_bytes(content)
        _verified.pop(self.where, None)
        raise DamagedArtifactError(f"{self.where}: {name} is missing or damaged; the next run makes it again")

    def verify(self) -> None:
        """Reads each file, unless its stamp vouches for it."""
        found = self.shelf.files(self.homes[0])
        stamps = {name: found[name].stamp if name in found else None for name in self.header.files}
        state = digest_json([self.header.edition, stamps])
        if _verified.get(self.where) == state:
            return
        for name, stamp in stamps.items():
            if stamp is None or stamp != self.header.stamps.get(name):
                self[name]
        if all(stamps.values()):
            _verified[self.where] = state


def _checksum(content: bytes) -> list[int]:
    return [len(content), google_crc32c.value(content)]
