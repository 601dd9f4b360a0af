"""`draft` on a person against stock MediaPipe Pose: the time for each frame, start-up aside, and `mm`."""

import json
import subprocess
from pathlib import Path

import numpy as np
from cold_runs import judged
from measuring import BENCH, cost_of

from rotorig.flows import animate
from rotorig.motion.signals import resample
from rotorig.schemas.footage import Footage
from rotorig.schemas.settings import load_settings
from rotorig.storage import Workspace

CASE, CLIP = "squats-mannequin", BENCH.parent / "data" / "people" / "squats"
WARM_UP = "decode.end=0.5"


def ours() -> tuple[dict[str, float], float]:
    """Each step's seconds for a frame, and `mm`. A short run has loaded the code and ingested the rig."""
    seconds = {}

    def make(video: Path, rig: Path, output: Path) -> None:
        workspace = output.parent / "workspace"
        for trim in [WARM_UP], []:
            settings = load_settings(preset="draft", assignments=trim)
            result = animate(video, rig, output, workspace=workspace, settings=settings)
        frames = len(Workspace(workspace).read_field(result.stages["decode"].key, Footage, "seconds"))
        seconds.update({ran.name: ran.seconds / frames for ran in result.run.stages if not ran.cached})

    return seconds, judged(CASE, make)


def stock(python: str) -> tuple[float, float]:
    from people import compare

    printed = json.loads(cost_of(python, Path(__file__).with_name("stock_pose.py"), CLIP / "video.mp4").printed)
    (times, joints), truth = map(np.array, zip(*printed["found"], strict=True)), np.load(CLIP / "joints.npz")
    figures = compare(resample(joints, times, truth["seconds"]), truth["joints"])
    return printed["seconds"] / printed["frames"], figures["mm"]


def compare_draft(python: str) -> None:
    """`python` is the one that may have MediaPipe."""
    steps, mm = ours()
    whole = sum(steps.values()) - min(steps["camera"], steps["correspond"])  # Those two start together.
    parts = ", ".join(f"{name} {1e3 * seconds:.0f}" for name, seconds in steps.items())
    print(f"| {CASE} | ms a frame | `mm` | |\n|---|---|---|---|\n| `draft` | {1e3 * whole:.0f} | {mm:.0f} | {parts} |")
    if subprocess.run([python, "-c", "import mediapipe.python.solutions"], capture_output=True).returncode:
        print(f"| MediaPipe Pose | | | {python} lacks it; see --mediapipe |")
        return
    seconds, mm = stock(python)
    print(f"| MediaPipe Pose | {1e3 * seconds:.0f} | {mm:.0f} | `draft` takes {whole / seconds:.1f} times as long |")
