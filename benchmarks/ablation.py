"""Takes each part of the fit and of refine out in turn, on four films, and prints a Markdown table.

    python benchmarks/ablation.py --out ablation

Each finished run is kept in --out, so the command carries on where it was stopped. After changing code, use a new one.
"""

import argparse
import json
import multiprocessing
import os
import sys
from functools import cache
from pathlib import Path
from typing import Any

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np

from rotorig.formats.gltf import add_clip
from rotorig.schemas.settings import Settings, load_settings
from rotorig.schemas.settings.fit import FitSettings
from rotorig.stages.correspond import correspond
from rotorig.stages.decode import decode
from rotorig.stages.fit import Setup, finish, start
from rotorig.stages.fit.kernels.posing import new_placed, place
from rotorig.stages.fit.search.model import rotvecs, whole
from rotorig.stages.fit.search.setup import Attempt
from rotorig.stages.ingest import ingest
from rotorig.stages.refine import refine
from rotorig.stages.segment import masks_from_folder

FILMS = ("wolf-husky-walk", "farmer-woman-kick", "mannequin-run", "mannequin-jab")
WORK = Path(__file__).parent / "cases" / "work.json"
FIGURES = ("captured", "error", "tilt", "path", "slide", "jerk", "backwards", "inside")
SEARCH_TERMS = "outline outside strangeness matches features colours flow examples limits floor collision course gait"
SEARCH_STEPS = "sweeps=false restarts=0 crossings=false supple_rounds=0 mirror_image=false cameras=1"
LOSSES = "rgb mask keypoints smoothness twist rigidity anchor"
CHANGES = [
    "",
    "fit.seed=1",
    *(f"fit.fit_{part}=false" for part in ("scale", "lengths", "offsets")),
    *(f"fit.search.{part}" for part in SEARCH_STEPS.split()),
    *(f"fit.search.{term}=0" for term in SEARCH_TERMS.split()),
    "fit.iterations=0",
    *(f"fit.weights.{loss}=0" for loss in LOSSES.split()),
    *(
        f"refine.{part}"
        for part in ("echo=false", "calm=false", "own_posture=0", "use_examples=false", "plant_feet=false")
    ),
    "published",
]


def settings_for(change: str) -> Settings:
    return load_settings(preset=change) if change == "published" else load_settings(assignments=change.split())


def implausible(attempt: Attempt) -> dict[str, float]:
    """In a mean frame of the search: degrees that joints bend the wrong way, and % of size that limbs overlap."""
    problem, model, placed = attempt.problem, attempt.problem.model, new_placed(attempt.problem.model)
    limits, overlaps = problem.prior.limits, []
    past = (limits[:, 3] - (rotvecs(attempt.poses) * limits[:, :3]).sum(-1)).clip(0).sum(1)
    for frame, pose in enumerate(attempt.poses):
        place(model, problem.evidence, frame, pose, whole(model).points, placed)
        apart = np.linalg.norm(np.diff(placed.seen.points[model.sphere_pairs], axis=1)[:, 0], axis=1)
        overlaps.append((model.sphere_gaps - apart).clip(0).sum())
    return {"backwards": float(np.degrees(past.mean())), "inside": 100 * float(np.mean(overlaps))}


def run_film(name: str, bench: Path, out: Path) -> dict[str, dict[str, float]]:
    sys.path.insert(0, str(bench))
    import run as judge

    cases = json.loads((bench / "cases.json").read_text()) | json.loads(WORK.read_text())
    record, spec = out / f"{name}.json", cases[name]
    figures, folder = json.loads(record.read_text()) if record.exists() else {}, judge.case_folder(name, spec)
    if all(change in figures for change in CHANGES):
        return figures
    if not (folder / "truth.npz").exists():
        judge.film(name, judge.Case(**spec), bench.parent / "data" / "rigs", folder)
    defaults = Settings()
    footage, character = decode(folder / "video.mp4", defaults.decode), ingest(folder / "rig.glb", defaults.ingest)
    masks = masks_from_folder(footage, folder / "masks")
    found = correspond(footage, masks, character, defaults.correspond)

    @cache
    def searched(settings: FitSettings) -> Any:
        setup = Setup(footage, masks, character, found, None, settings)
        return setup, start(setup, settings)

    @cache
    def fitted(settings: FitSettings) -> Any:
        shared = settings.model_copy(
            update={key: getattr(defaults.fit, key) for key in ("weights", "iterations", "fit_scale")}
        )
        return finish(footage, masks, found, *searched(shared), [], settings), implausible(searched(shared)[1])

    for change in (change for change in CHANGES if change not in figures):
        settings, result = settings_for(change), out / f"{name}.glb"
        fit, strain = fitted(settings.fit)
        result.write_bytes(add_clip(character.rig, refine(character, fit, None, settings.refine).clip))
        figures[change] = judge.score(folder, result) | strain
        record.with_suffix(".partial").write_text(json.dumps(figures, indent=1))
        record.with_suffix(".partial").replace(record)
        print(f"{name} {change or 'default'}: {figures[change]['captured']:.2f}", file=sys.stderr, flush=True)
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--bench", type=Path, default=Path(__file__).resolve().parents[2] / "shared" / "bench")
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    with multiprocessing.Pool(min(len(FILMS), os.cpu_count() or 1)) as pool:
        films = pool.starmap(run_film, [(name, args.bench, args.out) for name in FILMS], chunksize=1)
    print(f"| change | captured, each film | {' | '.join(FIGURES)} |\n{'|---' * (2 + len(FIGURES))}|")
    for change in CHANGES:
        each = " ".join(f"{film[change]['captured']:.2f}" for film in films)
        means = " | ".join(f"{np.mean([film[change][figure] for film in films]):.2f}" for figure in FIGURES)
        print(f"| {f'`{change}`' if change else 'none'} | {each} | {means} |")


if __name__ == "__main__":
    main()
