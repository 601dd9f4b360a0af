import os
import shutil
import subprocess
import sys
import sysconfig
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
LAYERS = sorted(path.parent.name for path in ROOT.glob("*/__init__.py"))
PIP = (sys.executable, "-m", "pip", "--disable-pip-version-check", "--quiet")
OFFLINE = ("--no-deps", "--no-build-isolation", "--no-index", "--no-cache-dir")


def sources(root):
    files = (path for layer in LAYERS for path in (root / layer).rglob("*") if path.is_file())
    return {path.relative_to(root) for path in files if "__pycache__" not in path.parts and path.name[0] != "."}


def call(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def test_the_package_lists_match_the_folders():
    folders = {".".join(("rotorig", *path.parent.parts)) for path in sources(ROOT) if path.suffix == ".py"}
    assert set(PROJECT["tool"]["setuptools"]["packages"]) == folders
    assert PROJECT["tool"]["importlinter"]["root_packages"] == [f"rotorig.{layer}" for layer in LAYERS]


def built_wheel(checkout):
    call(sys.executable, "-m", "build", "--no-isolation", cwd=checkout)  # by way of the source archive
    return next(checkout.glob("dist/*.whl"))


def git_url(checkout):
    git = ("git", "-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=false")
    for arguments in (("init", "-q"), ("add", "."), ("commit", "-qm", "All")):
        call(*git, *arguments, cwd=checkout)
    return f"git+{checkout.as_uri()}"


@pytest.mark.parametrize("publish", [built_wheel, git_url])
def test_it_installs_and_runs_outside_the_checkout(tmp_path, publish):
    checkout, target = tmp_path / "checkout", tmp_path / "installed"
    for name in (*sources(ROOT), "pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        (checkout / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, checkout / name)
    expected = sources(checkout)
    call(*PIP, "install", *OFFLINE, "--no-compile", "--target", target, publish(checkout))
    shutil.rmtree(checkout)
    assert sources(target / "rotorig") == expected

    # With -S the dependencies are borrowed, but not the editable install's hook, which would find the checkout.
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(target), sysconfig.get_path("purelib")])}
    command = (sys.executable, "-S", target / "bin" / "rotorig")
    assert call(*command, "--version", cwd=tmp_path, env=environment).strip() == PROJECT["project"]["version"]
    assert "decode" in tomllib.loads(call(*command, "settings", cwd=tmp_path, env=environment))
