"""Motion2Motion's five figures beside plain copying, and the speed of matching. docs/retarget.md defines them.

OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 python benchmarks/retarget.py [--rigs FOLDER] [--only figures|speed|long]
"""

import argparse
import os
import sys
import tempfile
import time
import tracemalloc
from dataclasses import replace
from functools import cache
from itertools import combinations, cycle, islice
from pathlib import Path

import numpy as np
from measuring import cost_of, judge

from rotorig.formats.gltf import read_rig
from rotorig.motion.contacts import leg_length
from rotorig.motion.matching.features import track_of
from rotorig.motion.matching.patches import match
from rotorig.motion.signals import RATE, even_times, resample_poses
from rotorig.schemas.body import Body, Poses
from rotorig.schemas.rig import Clip
from rotorig.schemas.settings.ingest import IngestSettings
from rotorig.schemas.settings.transfer import TransferSettings
from rotorig.stages.ingest.anatomy import analyse
from rotorig.stages.retarget import Figure, carry, choose_pairs

# The source and its clip, the target, and the target's examples; the first is its own version of the clip.
CASES = {
    "similar": [
        ("cow", "Walk", "horse", ("Walk", "Gallop", "Idle")),
        ("wolf", "Gallop", "husky", ("Gallop", "Walk", "Idle")),
        ("farmer", "Run", "woman", ("Run", "Walk", "Idle")),
        ("trex", "Walk", "raptor", ("Walk", "Run", "Idle")),
    ],
    "across species": [
        ("woman", "Walk", "raptor", ("Walk", "Run", "Idle")),
        ("horse", "Walk", "spider", ("Walk", "Jump", "Idle")),
        ("trex", "Run", "woman", ("Run", "Walk", "Idle")),
        ("farmer", "Walk", "wolf", ("Walk", "Gallop", "Idle")),
    ],
}
# How many examples, whether all automatic pairs are used, and the settings.
METHODS = {
    "copying": (0, False, {}),
    "1 example": (1, False, {}),
    "3 examples": (3, False, {}),
    "3 examples, varied": (3, False, {"alpha": 0.3, "noise": 10}),
    "3 examples, all pairs": (3, True, {}),
}
CYCLES, SEEDS, COMPONENTS = 3, 3, 12


@cache
def figure(path: Path) -> Figure:
    return Figure.of(analyse(read_rig(path), IngestSettings()))


def clip_of(figure: Figure, name: str) -> Clip:
    return min((clip for clip in figure.character.rig.clips if clip.name.endswith(name)), key=lambda c: len(c.name))


def repeated(clip: Clip) -> Clip:
    frames = np.arange(CYCLES * (len(clip.seconds) - 1) + 1)
    parts = {
        part: getattr(clip, part)[frames % (len(clip.seconds) - 1)]
        for part in ("translation", "rotation_xyzw", "scale")
    }
    return replace(clip, seconds=frames * np.diff(clip.seconds).mean(), **parts)


def poses_of(figure: Figure, clip: Clip) -> Poses:
    return resample_poses(figure.character.poses(clip), clip.seconds, even_times(clip.seconds))


def hind_legs(body: Body) -> list[int]:
    """The left one first."""
    feet = {int(leg): body.soles[body.sole_limb == leg].mean(0) for leg in body.legs}
    return [min((leg for leg in feet if side * feet[leg][0] > 0), key=lambda leg: feet[leg][2]) for side in (1, -1)]


def few_pairs(source: Figure, target: Figure) -> dict[int, int]:
    """Of the automatic pairs, the root, the head and the two longest bones of each hind leg."""
    legs = [np.flatnonzero(target.body.limb == leg) for leg in hind_legs(target.body)]
    kept = {0, target.spine[0], *(bone for leg in legs for bone in leg[np.argsort(-target.lengths[leg])[:2]])}
    return {own: other for own, other in choose_pairs(source, target).items() if own in kept}


def fid(got: np.ndarray, real: np.ndarray) -> float:
    """|mean - mean'|^2 + tr(C + C' - 2 sqrt(C C')) of each frame's tips and their steps, over tr C'."""
    got, real = (np.hstack([tips, 3 * np.gradient(tips, axis=0)]).reshape(len(tips), -1) for tips in (got, real))
    both = np.vstack([got, real])
    axes = np.linalg.svd(both - both.mean(0), full_matrices=False)[2][:COMPONENTS]
    got, real = got @ axes.T, real @ axes.T
    own, other = np.cov(got.T), np.cov(real.T)
    overlap = np.sqrt(np.linalg.eigvals(own @ other).real.clip(0)).sum()
    return float((((got.mean(0) - real.mean(0)) ** 2).sum() + np.trace(own + other) - 2 * overlap) / np.trace(other))


def frequency_alignment(got: np.ndarray, source: np.ndarray) -> float:
    own, other = (
        np.linalg.norm(np.abs(np.fft.rfft(tips - tips.mean(0), axis=0)), axis=(1, 2)) for tips in (got, source)
    )
    return float(100 * own @ other / np.linalg.norm(own) / np.linalg.norm(other))


def feet_down(body: Body, poses: Poses) -> np.ndarray:
    """All these clips go forwards on the spot, so a foot bears weight while it is low and moves backwards."""
    feet = [body.sole_points(poses)[:, body.sole_limb == leg] for leg in hind_legs(body)]
    heights, ahead = (
        np.array([foot[..., 1].min(1) for foot in feet]).T,
        np.array([foot[..., 2].mean(1) for foot in feet]).T,
    )
    return (heights < np.quantile(heights, 0.2, axis=0) + 0.1 * leg_length(body)) & (np.gradient(ahead, axis=0) < 0)


def measure(source: Figure, name: str, target: Figure, names: tuple[str, ...], method: str) -> list[float]:
    take, pairs, examples = (
        repeated(clip_of(source, name)),
        few_pairs(source, target),
        [clip_of(target, n) for n in names],
    )
    count, every_pair, settings = METHODS[method]
    pairs = choose_pairs(source, target) if every_pair else pairs
    start = time.process_time()
    clips = [
        carry(source, take, target, pairs, examples[:count], TransferSettings(seed=seed, **settings), plant=count > 0)
        for seed in range(SEEDS if count else 1)
    ]
    speed = len(clips) * len(take.seconds) / (time.process_time() - start)
    theirs, results = poses_of(source, take), [poses_of(target, clip) for clip in clips]
    tips = [track_of(target.body, poses).tips for poses in results]
    return [
        fid(tips[0], track_of(target.body, poses_of(target, examples[0])).tips),
        frequency_alignment(tips[0], track_of(source.body, theirs).tips),
        100 * float(np.mean(feet_down(source.body, theirs) == feet_down(target.body, results[0]))),
        100 * float(np.mean([np.linalg.norm(a - b, axis=-1).mean() for a, b in combinations(tips, 2)] or 0)),
        speed,
    ]


def figures(rigs: Path) -> None:
    print("| skeletons | method | FID | frequency alignment | contact consistency | diversity | frames a second |")
    print("|---|---|---|---|---|---|---|")
    for kind, cases in CASES.items():
        for method in METHODS:
            rows = [
                measure(figure(rigs / f"{a}.glb"), clip, figure(rigs / f"{b}.glb"), own, method)
                for a, clip, b, own in cases
            ]
            print(
                "| {} | {} | {:.2f} | {:.1f}% | {:.1f}% | {:.2f} | {:.0f} |".format(
                    kind, method, *np.mean(rows, axis=0)
                )
            )


def speed() -> None:
    """Six bound joints, rotations as the feature, and one example of 200 frames, as smooth noise."""
    print("| joints | frames | levels | frames a second | peak MB |\n|---|---|---|---|---|")
    for joints, frames, levels in ((86, 79, 3), (86, 79, 1), (86, 790, 3), (86, 7900, 3), (331, 79, 3)):
        noise = (
            np.random.default_rng(0).normal(0, 1 / RATE, (frames + 200, 3 + 6 * joints)).astype(np.float32).cumsum(0)
        )
        mask = np.tile(np.arange(noise.shape[1]) < 3 + 6 * 6, (frames, 1))
        arguments = noise[:frames], mask, np.ones(noise.shape[1]), [noise[frames:]], TransferSettings(levels=levels)
        seconds = []
        for _ in range(max(2000 // frames, 3)):
            start = time.process_time()
            match(*arguments)
            seconds.append(time.process_time() - start)
        tracemalloc.start()
        match(*arguments)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(f"| {joints} | {frames} | {levels} | {frames / np.median(seconds):,.0f} | {peak / 1e6:.1f} |")


def long_take(rigs: Path, frames: int = 10_000) -> None:
    """The whole command, for a walk that goes to and fro at 30 frames a second."""
    head, _, motion = (rigs.parent / "bvh" / "cmu_12_01_walk.bvh").read_text().partition("Frames:")
    there = motion.strip().splitlines()[3::4]
    rows = islice(cycle(there + there[-2:0:-1]), frames)
    print(f"| {frames:,} frames on | seconds of the processor | peak MB |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        take, output = Path(folder, "take.bvh"), Path(folder, "result.glb")
        take.write_text(f"{head}Frames: {frames}\nFrame Time: 0.0333333\n" + "\n".join(rows) + "\n")
        judge.repack(judge.Gltf(rigs / "woman.glb"), [], bare := Path(folder, "bare.glb"))
        targets = {"woman, without clips": bare, "woman": rigs / "woman.glb", "raptor": rigs / "raptor.glb"}
        for name, rig in targets.items():
            start = os.times()
            cost = cost_of(Path(sys.executable).with_name("rotorig"), "retarget", take, rig, "-o", output)
            end = os.times()
            seconds = end.children_user + end.children_system - start.children_user - start.children_system
            print(f"| {name} | {seconds:.1f} | {cost.megabytes:.0f} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rigs", type=Path, default=Path(__file__).resolve().parents[2] / "shared/data/rigs")
    parser.add_argument("--only", choices=["figures", "speed", "long"])
    options = parser.parse_args()
    if options.only in (None, "speed"):
        speed()
    if options.only in (None, "long"):
        long_take(options.rigs)
    if options.only in (None, "figures"):
        figures(options.rigs)
