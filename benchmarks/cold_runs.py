"""Whole commands on a new workspace with automatic masks: against an earlier commit, and one core against two."""

import io
import json
import os
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

from measuring import BENCH, Cost, cost_of, judge

from rotorig.formats.cache import user_cache

FILM = ("cases.json", "captured")
CASES = {
    "cows-horse": ("real.json", "stride"),
    "cow-horse-walk": FILM,
    "squats-mannequin": ("people.json", "mm"),
}
"""Each with its file, and the figure that it is judged by."""
WARM_UP = ("--end", "0.5")
THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM")


def checked_out(commit: str) -> dict[str, str]:
    """The variables under which `rotorig` is that commit. Its files are kept, and with them its compiled kernels."""
    git = ["git", "-C", str(Path(__file__).parents[1])]
    folder = user_cache() / "commits" / subprocess.check_output([*git, "rev-parse", commit], text=True).strip()
    if not (folder / "rotorig").exists():
        with tarfile.open(fileobj=io.BytesIO(subprocess.check_output([*git, "archive", commit]))) as archive:
            archive.extractall(folder / "partial", filter="data")
        (folder / "partial").rename(folder / "rotorig")
    return {"PYTHONPATH": str(folder)}


def judged(case: str, make: Callable[[Path, Path, Path], object]) -> float:
    """The case's figure for what `make` writes. That takes the video, the rig and the output."""
    file, figure = CASES.get(case, FILM)
    spec = json.loads((BENCH / file).read_text())[case]
    run = next(runner for key, runner in judge.RUNNERS.items() if key in spec)
    how = SimpleNamespace(data=BENCH.parent / "data", segment=True, views=None, baseline=None)

    def call(verb: str, inputs: list[Path], result: Path, options: list[str]) -> dict:
        make(*inputs, result)
        return {}

    judge.call = call
    with tempfile.TemporaryDirectory() as folder:
        return run(case, spec, Path(folder, "result.glb"), how, [])[figure]


def cold_run(case: str, variables: dict[str, str], warm_up: bool) -> tuple[Cost, float]:
    """Its cost and its figure. The warm-up is a short run, which compiles the kernels and reads the models' files."""
    costs = []

    def make(video: Path, rig: Path, result: Path) -> None:
        command = Path(sys.executable).with_name("rotorig"), "run", video, rig
        if warm_up:
            aside = result.parent / "warm-up"
            cost_of(*command, "-o", aside / "result.glb", "--workspace", aside, *WARM_UP, **variables)
        costs.append(cost_of(*command, "-o", result, "--workspace", result.parent / "workspace", **variables))

    figure = judged(case, make)
    return costs[0], figure


def compare_cold(cases: list[str], commit: str | None, one_core: str | None, warm_up: bool) -> None:
    """`one_core` is the case that also runs on one core."""
    earlier, rows = checked_out(commit) if commit else None, []
    for case in cases:
        with on_cores(2) as two:
            ours = cold_run(case, two, warm_up)
            if earlier:
                rows.append(_row(case, commit, ours, cold_run(case, two | earlier, warm_up)))
        if case == one_core:
            with on_cores(1) as one:
                rows.append(_row(case, "one core", ours, cold_run(case, one, warm_up=False)))
    print("| case | against | two cores | the other | times as fast | figure | the other's |")
    print("|---" * 7 + "|", *rows, sep="\n", flush=True)


def _row(case: str, against: str | None, ours: tuple[Cost, float], theirs: tuple[Cost, float]) -> str:
    figures = f"`{CASES.get(case, FILM)[1]}` {ours[1]:.2f} | {theirs[1]:.2f}"
    return f"| {case} | {against} | {ours[0]} | {theirs[0]} | {theirs[0].seconds / ours[0].seconds:.2f} | {figures} |"


@contextmanager
def on_cores(count: int) -> Iterator[dict[str, str]]:
    """Holds the processes that start within it to so many cores, Prefect's server too, and gives their variables."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(cores)[:count])
    try:
        yield dict.fromkeys(THREAD_VARIABLES, str(count))
    finally:
        os.sched_setaffinity(0, cores)
