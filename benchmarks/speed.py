"""Times and peak memory beside baselines, with automatic masks.

    python benchmarks/speed.py [--only PART ...] [--commit a473820] [--cases NAME ...]

stages   each stage of --film in a process of its own, imports included, and whole runs with each preset
commit   a cold run of each case, against the same with --commit
cores    a cold run of --film on one core, against two; this and `commit` need Linux
draft    that preset on a person, against stock MediaPipe Pose

Run it on an idle machine, after one `rotorig demo` has fetched the models and compiled the kernels.
"""

import argparse
import json
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name

from cold_runs import CASES, compare_cold
from draft_person import compare_draft
from measuring import Cost, cost_of, filmed, judge, rotorig_run

from rotorig.flows.table import STAGES
from rotorig.schemas.settings import load_settings
from rotorig.storage import load, save

INPUTS = {
    "decode": ["video.mp4"],
    "ingest": ["rig.glb"],
    "segment": ["decode"],
    "landmarks": ["decode", "segment", "ingest", None],
    "camera": ["decode", "segment", "landmarks"],
    "correspond": ["decode", "segment", "ingest", "landmarks"],
    "fit": ["decode", "segment", "ingest", "camera", "landmarks", "correspond", None],
    "refine": ["ingest", "fit", None],
    "export": ["ingest", "refine", "decode", "fit"],
}
PARTS = ["stages", "commit", "cores", "draft"]
EMPTY_FLOW = "from prefect import flow; flow(lambda: None, name='empty')()"


def artifact(folder: Path, stage: str, preset: str = "default") -> object:
    path = folder / f"{stage}-{preset}"
    return load(
        path if path.exists() else folder / f"{stage}-default", resolve_name(f"rotorig.schemas.{STAGES[stage].makes}")
    )


def run_stage(stage: str, preset: str, film: Path, folder: Path) -> dict[str, float]:
    given = [name and (artifact(folder, name, preset) if name in STAGES else film / name) for name in INPUTS[stage]]
    given[-1] = given[-1].overlay if stage == "export" else given[-1]
    start, settings = time.perf_counter(), load_settings(preset=preset)
    if stage == "fit" and not settings.landmarks.enabled:
        given[INPUTS[stage].index("landmarks")] = None
    own = settings.fit.search.fov if stage == "camera" else getattr(settings, stage)
    made = resolve_name(f"rotorig.stages.{STAGES[stage].function}")(*given, own)
    save(folder / f"{stage}-{preset}", made)
    return {"seconds": time.perf_counter() - start}


def run_stock(frames: int, film: Path, folder: Path) -> dict[str, float]:
    """Its time is scaled to the whole film, which flatters it if `frames` are few."""
    start = time.perf_counter()
    from masks import overlaps
    from stock_sam import box_of, masks_from_folder, stock_masks

    footage, imported = artifact(folder, "decode"), time.perf_counter()
    true = masks_from_folder(footage, film / "masks").subject[:frames]
    theirs, ours = stock_masks(footage.frames, box_of(true[0]).tolist(), frames), artifact(folder, "segment").subject
    seconds = imported - start + (time.perf_counter() - imported) * len(ours) / len(true)
    return {"seconds": seconds, "theirs": overlaps(theirs, true).mean(), "ours": overlaps(ours[:frames], true).mean()}


def apart(film: Path, folder: Path, *task: object) -> Cost:
    cost = cost_of(sys.executable, __file__, "--task", film, folder, *task)
    return replace(cost, seconds=json.loads(cost.printed)["seconds"])


def captured(film: Path, folder: Path, preset: str) -> str:
    from rotorig.formats.gltf import add_clip

    (folder / "result.glb").write_bytes(
        add_clip(artifact(folder, "ingest").rig, artifact(folder, "refine", preset).clip)
    )
    return f"{judge.score(film, folder / 'result.glb')['captured']:.2f}"


def row(name: str, ours: Cost, baseline: Cost | None = None, remark: str = "") -> None:
    ratio = f"{baseline.seconds / ours.seconds:.1f}" if baseline else ""
    print(f"| {name} | {ours} | {baseline or ''} | {ratio} | {remark} |", flush=True)


def compare(film: Path, folder: Path, stock_frames: int) -> None:
    print("| | rotorig | baseline | times as fast | |\n|---|---|---|---|---|")
    ours = {stage: apart(film, folder, stage, "default") for stage in INPUTS}
    theirs = {"segment": apart(film, folder, "stock", stock_frames), "fit": apart(film, folder, "fit", "published")}
    apart(film, folder, "refine", "published")
    remarks = {
        "segment": "IoU {ours:.3f} against {theirs:.3f}".format(**json.loads(theirs["segment"].printed)),
        "fit": f"`captured` {captured(film, folder, 'default')} against {captured(film, folder, 'published')}",
    }
    for stage, cost in ours.items():
        row(stage, cost, theirs.get(stage), remarks.get(stage, ""))

    quiet = {"DO_NOT_TRACK": "1", "PREFECT_SERVER_ANALYTICS_ENABLED": "false", "PREFECT_LOGGING_LEVEL": "ERROR"}
    quiet |= {
        "PREFECT_HOME": str(folder / "prefect"),
        "PREFECT_SERVER_EPHEMERAL_ENABLED": "true",
        "PREFECT_API_URL": "",
    }
    prefect = [cost_of(sys.executable, "-c", EMPTY_FLOW, **quiet) for _ in range(2)][-1]  # The first makes a database.
    parts, files = [*(ours | theirs).values(), prefect], (film / "video.mp4", film / "rig.glb")
    baselines = Cost(sum(part.seconds for part in parts), max(part.megabytes for part in parts))
    cold = rotorig_run(*files, folder / "cold")
    row("a cold run", cold, baselines)
    row("a cached run", rotorig_run(*files, folder / "cold"), prefect)
    cost = rotorig_run(*files, folder / "draft", "--preset", "draft")
    row("`draft`, cold", cost, cold, f"`captured` {judge.score(film, folder / 'draft' / 'result.glb')['captured']:.2f}")

    from splatter import measure

    times = measure()
    for threads, seconds in times["splatter"].items():
        twin, gain = times["twin"][threads], times["splatter"][1] / seconds
        remark = f"{gain:.2f} times one thread" if threads > 1 else ""
        both = f"{1e3 * seconds:.1f} ms | {1e3 * twin:.0f} ms"
        print(f"| splatter, {threads} thread(s) | {both} | {twin / seconds:.1f} | {remark} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--commit", default="a473820", help="by default that of 0.2.0")
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--no-warm-up", action="store_true", help="if both commits have run these cases before")
    parser.add_argument("--mediapipe", default=sys.executable, metavar="PYTHON", help="one with mediapipe 0.10.18")
    parser.add_argument("--film", default="cow-horse-walk")
    parser.add_argument("--stock-frames", type=int, default=48, help="how many frames the stock SAM is timed on")
    parser.add_argument("--task", nargs=4, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.task:
        film, folder, task, option = *map(Path, args.task[:2]), *args.task[2:]
        print(
            json.dumps(
                run_stock(int(option), film, folder) if task == "stock" else run_stage(task, option, film, folder)
            )
        )
        return
    if "stages" in args.only:
        with tempfile.TemporaryDirectory() as folder:
            compare(filmed(args.film), Path(folder), args.stock_frames)
    commit, one_core = args.commit if "commit" in args.only else None, args.film if "cores" in args.only else None
    if cases := list(dict.fromkeys(filter(None, [*(args.cases if commit else ()), one_core]))):
        compare_cold(cases, commit, one_core, not args.no_warm_up)
    if "draft" in args.only:
        compare_draft(args.mediapipe)


if __name__ == "__main__":
    main()
