"""What a workspace needs of the place that holds it. Names are relative, with forward slashes."""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import NamedTuple, Protocol


class Entry(NamedTuple):
    size: int
    stamp: str | None
    """Changes whenever the file does; None where that cannot be promised."""


class Shelf(Protocol):
    def where(self, name: str) -> str:
        """The name as users know it."""
        ...

    def get(self, name: str) -> bytes | None: ...

    def put(self, name: str, content: bytes) -> str | None:
        """Whole or not at all. Returns the file's stamp if the shelf itself guards files against decay."""
        ...

    def files(self, folder: str) -> dict[str, Entry]:
        """At any depth, by their names within `folder`."""
        ...

    def folders(self, folder: str) -> list[str]: ...

    def delete(self, names: Iterable[str]) -> None: ...

    def hold(self, name: str) -> AbstractContextManager[object]:
        """Makes a file that counts as held until the block or the process ends."""
        ...

    def held(self, folder: str) -> set[str]: ...

    def draft(self, group: str, edition: str) -> AbstractContextManager[str]:
        """A folder for the files of one writing of a group. It is removed unless it was published."""
        ...

    def publish(self, group: str, draft: str, header: bytes, former: str | None) -> None:
        """Makes the draft the group, in place of the edition `former`. With None, a group that is there stays."""
        ...

    def homes(self, group: str, edition: str) -> tuple[str, ...]:
        """The folders of an edition's files: first while it is the group, last after it has been replaced."""
        ...
