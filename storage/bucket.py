"""A shelf on S3, which cannot rename. Each writing of a group has a folder of its own; a header, put last, names it."""

import json
import os
import re
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any

from ..schemas.errors import InputError
from .shelf import Entry

HEARTBEAT = timedelta(seconds=30)
LEASE = timedelta(minutes=10)
CREDENTIALS = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")


class Bucket:
    def __init__(self, url: str) -> None:
        self.url = url
        try:
            from obstore.store import S3Store
        except ImportError as error:
            raise InputError(f"{url}: a workspace on S3 needs an extra: pip install 'rotorig[s3]'") from error
        # Without keys, obstore would wait for a cloud machine's metadata service.
        if missing := [name for name in CREDENTIALS if not os.environ.get(name)]:
            raise InputError(f"{url}: no credentials; set {' and '.join(missing)}")
        endpoint = os.environ.get("AWS_ENDPOINT_URL_S3") or os.environ.get("AWS_ENDPOINT_URL", "")
        options: Any = {"allow_http": True} if endpoint.startswith("http://") else {}
        bucket, _, prefix = url.removeprefix("s3://").partition("/")
        with self._plain_errors():
            self._store = S3Store(bucket, prefix=prefix, client_options=options, retry_config={"max_retries": 5})

    def __reduce__(self) -> tuple:
        return Bucket, (self.url,)  # Credentials do not travel.

    def where(self, name: str) -> str:
        return f"{self.url}/{name}".rstrip("/")

    def get(self, name: str) -> bytes | None:
        with self._plain_errors(), suppress(FileNotFoundError):
            return bytes(self._store.get(name).bytes())

    def put(self, name: str, content: bytes) -> str | None:
        with self._plain_errors():
            return self._store.put(name, content, use_multipart=False)["e_tag"]

    def files(self, folder: str) -> dict[str, Entry]:
        return {name: Entry(found["size"], found["e_tag"]) for name, found in self._list(folder).items()}

    def folders(self, folder: str) -> list[str]:
        with self._plain_errors():
            return [path.rpartition("/")[2] for path in self._store.list_with_delimiter(folder)["common_prefixes"]]

    def delete(self, names: Iterable[str]) -> None:
        with self._plain_errors():
            self._store.delete(list(names))

    @contextmanager
    def hold(self, name: str) -> Iterator[None]:
        ended = threading.Event()

        def renew() -> None:
            while not ended.wait(HEARTBEAT.total_seconds()):
                with suppress(InputError):  # The lease outlasts many failures.
                    self.put(name, b"")

        self.put(name, b"")
        heart = threading.Thread(target=renew, daemon=True)
        heart.start()
        try:
            yield
        finally:
            ended.set()
            heart.join()
            with suppress(InputError):
                self.delete([name])

    def held(self, folder: str) -> set[str]:
        """By the server's clock: whoever asks holds a fresh file there."""
        times = {name: found["last_modified"] for name, found in self._list(folder).items() if name.endswith(".lock")}
        return {name for name, time in times.items() if max(times.values()) - time < LEASE}

    @contextmanager
    def draft(self, group: str, edition: str) -> Iterator[str]:
        (draft,) = self.homes(group, edition)
        try:
            yield draft
        finally:
            # Only the server knows who won: the answer to a request that succeeded may have been lost.
            with suppress(InputError):
                if json.dumps(edition).encode() not in (self.get(f"{group}/zarr.json") or b""):
                    self.delete(f"{draft}/{name}" for name in self.files(draft))

    def publish(self, group: str, draft: str, header: bytes, former: str | None) -> None:
        from obstore.exceptions import AlreadyExistsError

        self.put(f"{draft}/zarr.json", header)
        with self._plain_errors(), suppress(AlreadyExistsError):
            self._store.put(f"{group}/zarr.json", header, mode="overwrite" if former else "create", use_multipart=False)

    def homes(self, group: str, edition: str) -> tuple[str, ...]:
        return (f"{group}/{edition}",)

    def _list(self, folder: str) -> dict[str, Any]:
        with self._plain_errors():
            return {found["path"].removeprefix(f"{folder}/"): found for found in self._store.list(folder).collect()}

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        from obstore.exceptions import BaseError

        try:
            yield
        except (BaseError, OSError, ValueError) as error:
            answer = re.search("<Message>(.*?)</Message>", str(error))
            raise InputError(f"{self.url}: {answer[1] if answer else str(error).splitlines()[0]}") from error
