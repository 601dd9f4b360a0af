import os
import urllib.request
from uuid import uuid4

import pytest

from rotorig.storage import Workspace


@pytest.fixture(scope="session")
def endpoint():
    server = pytest.importorskip("moto.server").ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    yield "http://{}:{}".format(*server.get_host_and_port())
    server.stop()


@pytest.fixture
def bucket(endpoint, monkeypatch):
    """The URL of an empty bucket on a local server, with made-up keys in the environment."""
    for name in [name for name in os.environ if name.startswith("AWS_") or name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_ENDPOINT_URL", endpoint)
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "dummy")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "dummy")
    name = uuid4().hex
    urllib.request.build_opener().open(urllib.request.Request(f"{endpoint}/{name}", method="PUT")).close()
    return f"s3://{name}"


@pytest.fixture(params=["folder", "s3"])
def workspace(request, tmp_path):
    if request.param == "folder":
        return Workspace(tmp_path / "work")
    return Workspace(f"{request.getfixturevalue('bucket')}/my takes/走る")
