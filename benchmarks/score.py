"""Scores case files with the judge, a case on each core, and prints each against an earlier result.

    python benchmarks/score.py before
    python benchmarks/score.py after --against before --cases people work --set fit.seed=1

The stages run without Prefect, in one workspace for all results. Those before `--anew` are reused from it, so name the
earliest step whose code changed. Each finished case is kept under the result's name, so the command carries on where it
was stopped; after changing code, give a new name.
"""

import argparse
import json
import multiprocessing
import os
import tempfile
import time
from functools import partial
from pathlib import Path

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
from altered import RUNNERS
from measuring import BENCH, judge

from rotorig.flows.graph import animation_graph
from rotorig.flows.job import Job
from rotorig.schemas.settings import load_settings
from rotorig.storage import Workspace

Figures = dict[str, float]
CASE_FILES = {path.stem: path for folder in (Path(__file__).parent / "cases", BENCH) for path in folder.glob("*.json")}
COMPARED = ("captured", "stride", "mm")
command_line = judge.call


def run_stages(args: argparse.Namespace, verb: str, inputs: list[Path], result: Path, options: list[str]) -> Figures:
    """Stands in for the judge's call of the command line."""
    if verb != "run":
        return command_line(verb, inputs, result, options)
    folders = {option[2:]: Path(folder) for option, folder in zip(options[::2], options[1::2], strict=True)}
    settings = load_settings(assignments=["export.preview=false", *args.set], preset=args.preset)
    graph, workspace = animation_graph(Job(*inputs, result, settings, **folders)), Workspace(args.out / "workspace")
    keys, seconds = {}, {}
    for step in (step for step in graph.steps if step.is_needed(workspace, keys)):
        keys[step.name], anew = workspace.key(step.recipe(keys)), bool(seconds) or step.name == args.anew
        start = time.process_time()
        if anew or not workspace.has(keys[step.name]):
            step.make(workspace, keys, keys[step.name], anew)
        if anew:
            seconds[step.name] = time.process_time() - start
    result.with_name("keys.json").write_text(json.dumps(keys))
    result.write_bytes(graph.roles["file"].read(workspace, keys).content.tobytes())
    doubts = graph.roles["motion"].part("doubts").read(workspace, keys)
    return {"warned": float(any("probably failed" in doubt for doubt in doubts)), "fit_cpu_s": seconds.get("fit", 0)}


def score_case(args: argparse.Namespace, name: str, spec: dict) -> Figures:
    record = args.out / args.name / name / "figures.json"
    if not record.exists():
        record.parent.mkdir(parents=True, exist_ok=True)
        judge.call = partial(run_stages, args)
        run = next(runner for key, runner in RUNNERS.items() if key in spec)
        draft = record.with_suffix(".partial")
        draft.write_text(json.dumps(run(name, spec, record.with_name("result.glb"), args, [])))
        draft.replace(record)
    return json.loads(record.read_text())


def print_table(title: str, rows: dict[str, Figures], earlier: dict[str, Figures]) -> None:
    columns = list(next(iter(rows.values())))
    compared = [column for column in columns if column in COMPARED]
    table = {name: [row[column] for column in columns] for name, row in rows.items()}
    for name, row in rows.items():
        table[name] += [row[column] - earlier[name][column] if name in earlier else np.nan for column in compared]
    values = np.ma.masked_invalid(list(table.values()))
    table |= {"mean": values.mean(0).filled(np.nan), "median": np.ma.median(values, axis=0).filled(np.nan)}
    print(f"\n{title:28}" + "".join(f"{column:>12}" for column in (*columns, *(f"+{name}" for name in compared))))
    for name, row in table.items():
        print(f"{name:28}" + "".join(f"{value:12.2f}" for value in row), flush=True)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("name", help="under which this result is kept")
    parser.add_argument("--against", default="", metavar="NAME", help="an earlier result")
    parser.add_argument("--cases", nargs="+", default=sorted(CASE_FILES.keys() - {"long"}), help="names, or JSON files")
    parser.add_argument("--only", nargs="+", metavar="CASE")
    parser.add_argument("--anew", default="fit", metavar="STEP", help="the first step that is never reused")
    parser.add_argument("--set", nargs="+", default=[], metavar="KEY=VALUE")
    parser.add_argument("--preset", default="default")
    parser.add_argument("--segment", action="store_true", help="withhold the true masks")
    parser.add_argument("--views", choices=["true", "spoiled"], help="also give three extra views")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--data", type=Path, default=BENCH.parent / "data")
    parser.add_argument("--out", type=Path, default=Path(tempfile.gettempdir()) / "rotorig-scores")
    parser.set_defaults(baseline=None)
    return parser.parse_args()


def main() -> None:
    args = parse_arguments()
    with multiprocessing.Pool(args.jobs) as pool:
        for title in args.cases:
            specs = json.loads(CASE_FILES.get(title, Path(title)).read_text())
            specs = {name: spec for name, spec in specs.items() if name in (args.only or specs)}
            rows = dict(zip(specs, pool.starmap(partial(score_case, args), specs.items(), chunksize=1), strict=True))
            records = {name: args.out / args.against / name / "figures.json" for name in specs}
            earlier = {name: json.loads(record.read_text()) for name, record in records.items() if record.exists()}
            if rows:
                print_table(Path(title).stem, rows, earlier)


if __name__ == "__main__":
    main()
