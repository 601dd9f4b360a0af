"""What the benchmarks of speed share: the films, and the time and memory of a process."""

import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

BENCH = Path(__file__).resolve().parents[2] / "shared" / "bench"
sys.path.insert(0, str(BENCH))
sys.dont_write_bytecode, _writes = True, sys.dont_write_bytecode
import run as judge  # noqa: E402

sys.dont_write_bytecode = _writes


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float
    """The peak of the largest process."""
    printed: str = ""

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.megabytes:.0f} MB"


def cost_of(*command: object, **environment: str) -> Cost:
    start = time.perf_counter()
    with subprocess.Popen([*map(str, command)], stdout=subprocess.PIPE, env=os.environ | environment) as process:
        printed = process.stdout.read().decode() if process.stdout else ""
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"failed: {' '.join(map(str, command))}")
    return Cost(time.perf_counter() - start, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3), printed)


def rotorig_run(video: Path, rig: Path, folder: Path, *options: object) -> Cost:
    """Into folder/result.glb, with folder/workspace."""
    command = Path(sys.executable).with_name("rotorig")
    return cost_of(
        command, "run", video, rig, "-o", folder / "result.glb", "--workspace", folder / "workspace", *options
    )


def filmed(name: str, cases: Path = BENCH / "cases.json") -> Path:
    """The case's folder, with video.mp4, masks, rig.glb and the truth."""
    spec = json.loads(cases.read_text())[name]
    if not ((folder := judge.case_folder(name, spec)) / "truth.npz").exists():
        judge.film(name, judge.Case(**spec), BENCH.parent / "data" / "rigs", folder)
    return folder
