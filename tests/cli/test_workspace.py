import subprocess
import sys
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from rotorig.cli.main import main
from rotorig.schemas.file import File
from rotorig.schemas.run import Run, StageRun
from rotorig.storage import Provenance, Workspace

OLD, NEW, SPARE = (f"decode-{digit * 20}" for digit in "012")
ODD_NAME = "[b]走る\x1b[2J"


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    workspace = Workspace(".rotorig")
    for megabytes, key in enumerate((OLD, NEW, SPARE), 1):
        noise = np.random.default_rng(0).integers(0, 256, megabytes * 10**6, np.uint8)
        workspace.write(key, File(noise), Provenance())
    for name, days, key in (("old", 40, OLD), (ODD_NAME, 1, NEW)):
        started = (datetime.now(UTC) - timedelta(days=days)).isoformat()
        workspace.save_run(Run(name, started, {}, "", {}, (StageRun("decode", key, 0, False),)))
    return workspace


def test_list_shows_sizes_and_who_needs_what(workspace, capsys):
    assert main(["workspace", "list"]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert lines[1].endswith(r"2.0 MB  [b]走る\x1b[2J") and lines[2].endswith("1.0 MB  old")
    assert lines[5].split() == [SPARE, "3.0", "MB", "-"]


@pytest.mark.parametrize(
    ("options", "kept", "last_line"),
    [
        ([], [OLD, NEW], "freed 3.0 MB"),
        (["--dry-run", "--older-than", "0"], [OLD, NEW, SPARE], "would free 6."),
        (["--older-than", "30"], [NEW], "freed 4.0 MB"),
        (["--forget", ODD_NAME], [OLD], "freed 5."),
    ],
)
def test_prune(workspace, capsys, options, kept, last_line):
    assert main(["workspace", "prune", *options]) == 0
    assert capsys.readouterr().out.splitlines()[-1].startswith(last_line)
    assert workspace.keys() == kept and all(map(workspace.has, kept))
    assert len(workspace.runs()) == len({*kept} - {SPARE})


@pytest.mark.parametrize(("options", "cause"), [(["--forget", "old", "odl"], "'old'"), (["--older-than=-1"], "days")])
def test_a_mistake_removes_nothing(workspace, capsys, options, cause):
    assert main(["workspace", "prune", *options]) == 1
    assert cause in capsys.readouterr().err
    assert len(workspace.keys()) == 3 and len(workspace.runs()) == 2


def test_listing_needs_neither_prefect_nor_torch(workspace):
    script = "from rotorig.cli.main import main, sys; main(['workspace', 'list']); print(*sys.modules)"
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout.split()
    assert SPARE.encode() in output and not {b"prefect", b"torch"} & {*output}
