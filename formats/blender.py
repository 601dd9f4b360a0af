"""Runs a script of ours in a background Blender, which reads and writes what no Python library does."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from ..schemas.errors import InputError

USUAL_PLACES = (
    ("/Applications", "Blender*.app/Contents/MacOS/Blender"),
    ("C:/Program Files/Blender Foundation", "Blender*/blender.exe"),
)
"""Blender's installers for macOS and Windows leave it off the PATH."""


def find_blender(about: Path | str = "FBX") -> Path:
    """The program that ROTORIG_BLENDER names, or else an installed one. `about` is the file that needs it."""
    if named := os.environ.get("ROTORIG_BLENDER"):
        if found := shutil.which(named):
            return Path(found)
        raise InputError(f"{about}: it needs Blender, and ROTORIG_BLENDER names {named!r}, which is no program")
    installed = [program for folder, pattern in USUAL_PLACES for program in sorted(Path(folder).glob(pattern))]
    if found := shutil.which("blender") or next(reversed(installed), None):
        return Path(found)
    raise InputError(
        f"{about}: it needs Blender, which was not found; install it, set ROTORIG_BLENDER to its program, or use GLB"
    )


def run_blender(script: Path, *arguments: Path | str, about: Path | str, seconds: float = 300) -> None:
    """The script finds `arguments` after "--" in sys.argv. If it raises, that becomes an InputError on `about`."""
    options = ["--background", "--factory-startup", "--disable-autoexec", "-noaudio", "--python-exit-code", "1"]
    given = [item.absolute() if isinstance(item, Path) else item for item in arguments]
    try:
        done = subprocess.run(
            [find_blender(about), *options, "--python", script, "--", *given],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=seconds,
            env=_without_our_python(),
        )
    except subprocess.TimeoutExpired as error:
        raise InputError(f"{about}: Blender had not finished with it after {seconds:g} seconds") from error
    except OSError as error:
        raise InputError(f"{about}: Blender cannot be started ({error.strerror})") from error
    if done.returncode:
        raise InputError(f"{about}: Blender failed on it ({_cause(done)})")


def _without_our_python() -> dict[str, str]:
    """A Linux distribution's Blender takes the first Python on the PATH for its own, with that one's packages."""
    environment = {name: value for name, value in os.environ.items() if name not in ("PYTHONHOME", "PYTHONPATH")}
    ours = [] if sys.prefix == "/usr" else [str(Path(sys.executable).parent)]
    return environment | {"PATH": os.pathsep.join(folder for folder in os.get_exec_path() if folder not in ours)}


def _cause(done: subprocess.CompletedProcess[str]) -> str:
    """The last exception that was printed."""
    for output in (done.stderr, done.stdout):
        for line in reversed(output.splitlines()):
            kind, _, message = line.partition(": ")
            if kind.isidentifier() and kind.endswith(("Error", "Exception")) and "Traceback" not in message:
                return message.removeprefix("Error: ").strip()[:200]
    return f"exit code {done.returncode}"
