"""Gives a flow a Prefect server: the one that PREFECT_API_URL names, or else one of our own for as long as it runs.

Prefect's temporary server would do, but it starts only at the first call, after all our imports and checks, and it
stays behind when its parent is killed.
"""

import logging
import os
import secrets
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ..formats.cache import user_cache
from ..schemas.errors import InputError
from .outputs import writing

NO_TELEMETRY = {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS": "false",
}
_FOR_ONE_RUN = {
    "PREFECT_UI_ENABLED": "false",
    # Nothing reads the events themselves, and storing them would fill the database.
    "PREFECT_SERVER_SERVICES_EVENT_PERSISTER_ENABLED": "false",
    "PREFECT_SERVER_SERVICES_TRIGGERS_ENABLED": "false",
}
# To remember that there are no blocks to register, it would import every Prefect plugin.
_NO_BLOCKS = {"PREFECT_API_BLOCKS_REGISTER_ON_START": "false", "PREFECT_MEMOIZE_BLOCK_AUTO_REGISTRATION": "false"}
_WITH_UI = {"PREFECT_UI_API_URL": "/api", "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false"}


def prefect_home() -> Path:
    """Shared by all workspaces, since a new database takes seconds to make; not by versions, which migrate it."""
    return user_cache() / f"prefect-{version('prefect')}"


def named_server() -> str | None:
    return os.environ.get("PREFECT_API_URL")


def password_file(port: int) -> Path:
    """Of the server with a UI on that port. Without a password, any web page could have its worker run commands."""
    return prefect_home() / f"port-{port}" / "password"


@contextmanager
def prefect_server(port: int | None = None) -> Iterator[Callable[[], AbstractContextManager[str]]]:
    """Returns at once. What it gives waits for the server, and within that context flows use it.

    With a `port`, our server is a full one, with a scheduler and a UI, and a database of its own.
    """
    # Errors reach the caller as exceptions, so Prefect need not log them as well.
    quiet = {} if port else {"PREFECT_LOGGING_LEVEL": os.environ.get("PREFECT_LOGGING_LEVEL", "CRITICAL")}
    if url := named_server():
        with environment(NO_TELEMETRY | quiet):
            yield lambda: _connect_named(url)
        return

    home, password = password_file(port).parent if port else prefect_home(), f"rotorig:{secrets.token_hex()}"
    profile = {"PREFECT_PROFILES_PATH": str(home / "profiles.toml"), "PREFECT_PROFILE": "ephemeral"}
    ours = NO_TELEMETRY | profile | {"PREFECT_HOME": str(home)}
    others = {name: value for name, value in os.environ.items() if not name.startswith("PREFECT_")}
    with writing(home):
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        log = (home / "server.log").open("w")
        password = _kept(password_file(port), password) if port else password
    # The UI's files are copied before they are served, by default into the installed package.
    kind = _WITH_UI | {"PREFECT_UI_STATIC_DIRECTORY": str(home / "ui")} if port else _FOR_ONE_RUN
    server = kind | _NO_BLOCKS | {"PREFECT_SERVER_API_AUTH_STRING": password}
    with log:
        process = subprocess.Popen(
            [sys.executable, "-P", str(Path(__file__).with_name("server_process.py")), str(port or 0)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            cwd=home,  # away from the user's .env and prefect.toml
            env=others | ours | server,
            start_new_session=True,  # Ctrl-C leaves it time to record the interruption.
        )
    direct = ",".join(filter(None, [os.environ.get("no_proxy") or os.environ.get("NO_PROXY"), "127.0.0.1"]))
    try:
        with environment(ours | quiet | {"no_proxy": direct}):
            yield lambda: _connect_embedded(process, password, home, logs=bool(port))
    finally:
        process.communicate()  # Closes its input, which ends it, and waits.


def _kept(file: Path, new: str) -> str:
    file.touch(mode=0o600)
    if not file.read_text().strip():
        file.write_text(new)
    return file.read_text().strip()


@contextmanager
def _connect_named(url: str) -> Iterator[str]:
    from prefect.client.orchestration import get_client
    from prefect.settings import PREFECT_API_URL, temporary_settings

    with temporary_settings({PREFECT_API_URL: url}):
        if error := get_client(sync_client=True).api_healthcheck():
            cause = str(error).partition("\n")[0]
            raise InputError(f"PREFECT_API_URL: the server does not answer ({cause}); start it, or unset this")
        yield url


@contextmanager
def _connect_embedded(process: subprocess.Popen[bytes], password: str, home: Path, logs: bool) -> Iterator[str]:
    from prefect import settings
    from prefect.events.worker import EventsWorker

    url = process.stdout.readline().decode().strip() if process.stdout else ""
    if not url.startswith("http://127.0.0.1:"):
        raise InputError(f"{home}: Prefect's server did not start; see server.log there, or delete the folder")
    changes: dict[Any, Any] = {
        settings.PREFECT_API_URL: url,
        settings.PREFECT_API_AUTH_STRING: password,
        settings.PREFECT_LOGGING_TO_API_ENABLED: logs,
    }
    with settings.temporary_settings(changes):
        try:
            yield url
        finally:
            # Task states travel in the background. Under a running event loop, as in a notebook, this would not wait.
            logging.getLogger(EventsWorker.__name__).setLevel(logging.ERROR)
            with ThreadPoolExecutor(1) as thread:
                thread.submit(EventsWorker.drain_all, timeout=5).result()


@contextmanager
def environment(changes: dict[str, str]) -> Iterator[None]:
    """Prefect reads these as it is imported."""
    before = {name: os.environ[name] for name in changes if name in os.environ}
    os.environ.update(changes)
    try:
        yield
    finally:
        for name in changes:
            os.environ.pop(name, None)
        os.environ.update(before)
