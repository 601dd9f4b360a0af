"""Corrects the worst films of benchmarks/score.py with hints that are taken from the truth.

    python benchmarks/hinted.py --out FOLDER

It stands for a user who knows the truth and has undo: it tries hints where the error is largest, and keeps the best,
one at a time. The stored fits are only read. Each film's hints file and result go to --to.
"""

import argparse
import json
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from measuring import BENCH, judge
from numpy.typing import ArrayLike
from scipy.ndimage import gaussian_filter1d, label
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from rotorig.flows.graph import animation_graph
from rotorig.flows.job import Job
from rotorig.flows.steps import Made, fetch
from rotorig.formats.hints import hints_toml
from rotorig.kinematics.rotations import nearest_rotation, unit
from rotorig.schemas.hints import Hints
from rotorig.schemas.settings import load_settings
from rotorig.stages.correct.turning import turn_axes
from rotorig.storage import Workspace

Hint = tuple[str, dict[str, Any]]
Place = tuple[int, int]
VERTICES, AT_A_JOINT, PLACES, RETRIED = 800, 6, 8, 2
FEWEST_VERTICES, TWISTED = 10, 3
SPARE_ROUNDS, LEAST_GAIN = 4, 0.002
STORED = ("decode", "ingest", "fit")


class Film:
    def __init__(self, folder: Path, workspace: Workspace, keys: dict[str, str]) -> None:
        settings = load_settings(assignments=["export.preview=false"])
        self.job = Job(folder / "video.mp4", folder / "rig.glb", Path("result.glb"), settings)
        steps = (step for step in animation_graph(self.job).steps if step.name in STORED)
        self.kept = {step.name: Made(step.name, step.stage.makes).read(workspace, keys) for step in steps}
        self.workspace, self.character, self.refined = workspace, self.kept["ingest"], {}
        rig, model = self.character.rig, judge.Gltf(folder / "rig.glb")
        a, b, c = np.moveaxis(model.rest_vertices()[faces := np.concatenate(model.faces())], 1, 0)
        areas = np.linalg.norm(np.cross(b - a, c - a), axis=1).repeat(3)
        some = np.random.default_rng(0).choice(faces.ravel(), VERTICES, p=areas / areas.sum())
        own = KDTree(rig.skin.vertices(rig.skeleton.world())).query(model.rest_vertices()[some])[1]
        self.skin = replace(
            rig.skin, **{name: getattr(rig.skin, name)[own] for name in ("positions", "bindings", "weights")}
        )
        truth = np.load(folder / "truth.npz")["vertices"][:, some].astype(float)
        self.truth = truth - truth.mean(1, keepdims=True)
        T = self.character.T_world_body
        self.neutral = neutral = self.skin.vertices(self.character.neutral)
        strongest = self.skin.bindings[np.arange(VERTICES), self.skin.weights.argmax(1)]
        self.bones = self.character.carrier[self.skin.binding_node[strongest]].clip(0)
        body = self.character.body.with_tips()
        distances = cdist(body.joints @ T[:3, :3].T + T[:3, 3], neutral)
        # A hand hangs beside a thigh, whose skin says nothing of it.
        self.at_joints = np.lexsort((distances, body.limb[:, None] != body.limb[self.bones]))[:, :AT_A_JOINT]

    def made(self, hints: list[Hint], role: str) -> dict[str, Any]:
        """The graph's own steps, from the stored fit as far as that role."""
        graph, values = animation_graph(self.job, as_hints(hints)), dict(self.kept)
        steps, locks = {step.name: step for step in graph.steps}, as_hints(hints).only("lock")
        values |= {"refine": self.refined[locks]} if locks in self.refined else {}

        def value(argument: Any) -> Any:
            if not isinstance(argument, Made):
                return fetch(argument, self.workspace, {})
            if argument.step not in values:
                values[argument.step] = steps[argument.step].call(
                    [value(one) for one in steps[argument.step].arguments]
                )
            return getattr(values[argument.step], argument.field) if argument.field else values[argument.step]

        made = {one: value(graph.roles[one]) for one in ("fit", role)}
        self.refined[locks] = values["refine"]
        return made


class Trial:
    """What some hints come to, against the truth."""

    def __init__(self, film: Film, hints: list[Hint]) -> None:
        self.film, self.hints, made = film, hints, film.made(hints, "motion")
        self.fit, self.motion = made["fit"], made["motion"]
        got = film.skin.vertices(film.character.rig.skeleton.world(self.motion.clip))
        got -= got.mean(1, keepdims=True)
        self.truth = film.truth @ nearest_rotation(film.truth.reshape(-1, 3).T @ got.reshape(-1, 3))
        self.got, self.errors = got, self.truth - got
        variance = ((film.truth - film.truth.mean(0)) ** 2).sum()
        self.losses = ((self.errors - self.errors.mean(0)) ** 2).sum((1, 2)) / variance

    @cached_property
    def captured(self) -> float:
        return 1 - self.losses.sum()

    def gain(self, before: "Trial") -> float:
        """Nil if it moves away from the truth: `captured` alone would reward a limb that is frozen in a wrong pose."""
        error, earlier = (np.linalg.norm(trial.errors, axis=-1).mean() for trial in (self, before))
        return self.captured - before.captured if error <= earlier else 0

    def plus(self, hint: Hint) -> "Trial":
        """As on the page, a joint has one pin in a frame."""
        place = hint[1].get("bone"), hint[1].get("frame", -1)
        return Trial(
            self.film, [*(old for old in self.hints if (old[1].get("bone"), old[1].get("frame")) != place), hint]
        )

    def at_joints(self, passed: set[Place], beyond_usual: bool) -> Iterator[tuple[Place, list[Hint]]]:
        """A pin and a depth for each of the joints that are furthest from the truth, or from their usual offset."""
        character = self.film.character
        body, size = character.body.with_tips(), np.linalg.norm(character.T_world_body[:3, 0])
        off = self.errors[:, self.film.at_joints].mean(2) @ self.motion.R_camera_world.mT / size
        off -= np.median(off, axis=0) * beyond_usual
        carried = body.below[np.maximum(body.parents, 0)] @ body.skin_shares
        worth = gaussian_filter1d((off**2).sum(-1), 1.5, axis=0) * np.minimum(carried, 0.08)
        for _ in range(PLACES + len(passed)):
            frame, bone = map(int, np.unravel_index(worth.argmax(), worth.shape))
            worth[max(frame - 5, 0) : frame + 6, bone] = 0
            if (frame, bone) in passed:
                continue
            name, (aside, deep) = body.names[bone], np.split(off[:, bone], [2], axis=1)
            frames = alike(deep, frame, 0.75)
            nearer = round(float(np.clip(-deep[frames[0] : frames[1] + 1].mean(), -1, 1)), 3)
            pin = {"frame": frame, "pixel": self.pixel(bone, frame, aside[frame]), "frames": alike(aside, frame, 0.1)}
            hints = [("pin", {"bone": name} | pin), ("depth", {"bone": name, "frames": frames, "nearer": nearer})]
            yield (frame, bone), hints

    def looks(self) -> Iterator[Hint]:
        """Where the true head looks, in the frames in which ours is furthest from it."""
        film, body = self.film, self.film.character.body
        if (head := body.bone("head")) is None or (own := body.below[head, film.bones]).sum() < FEWEST_VERTICES:
            return
        truth, neutral = self.truth[:, own], film.neutral[own] - film.neutral[own].mean(0)
        ahead = self.motion.R_camera_world @ nearest_rotation(truth.mT @ neutral) @ film.character.T_world_body[:3, 2]
        ahead, worth = unit(ahead), ((self.errors - self.errors.mean(0))[:, own] ** 2).sum((1, 2))
        for _ in range(2):
            first, last = frames = alike(ahead, frame := int(worth.argmax()), 0.95)
            worth[first : last + 1], (x, y, z) = 0, 0.2 * ahead[frame]
            yield "look", {"frames": frames, "pixel": self.pixel(head, frame, [x, y]), "nearer": round(-float(z), 2)}

    def turns(self) -> Iterator[Hint]:
        """For the bones that are most twisted against the truth: a spin where that goes right round, or else a turn."""
        film, character = self.film, self.film.character
        body, poses = character.body, character.poses(self.motion.clip)
        R_world_bone = nearest_rotation(character.T_world_body[:3, :3]) @ body.matrices(poses)[..., :3, :3]
        axes, found = (R_world_bone @ turn_axes(body)[..., None])[..., 0], []
        for bone in np.flatnonzero(body.below[:, film.bones].sum(1) >= FEWEST_VERTICES):
            own, axis = body.below[bone, film.bones], axes[:, bone, None]
            truth, got = (one[:, own] - one[:, own].mean(1, keepdims=True) for one in (self.truth, self.got))
            # The twist that best brings the one to the other is this number's angle.
            twist = (np.cross(got, axis) * np.cross(truth, axis) + 1j * np.cross(got, truth) * axis).sum((1, 2))
            twist *= np.exp(-1j * np.median(np.angle(twist)))
            found.append((np.abs(twist) - twist.real, np.degrees(np.angle(twist)), body.names[bone]))
        for worth, degrees, name in sorted(found, key=lambda one: -one[0].sum())[:TWISTED]:
            frame = int(worth.argmax())
            first, last = alike(np.abs(degrees)[:, None], frame, 0.1)
            if rounds := round(np.diff(np.unwrap(degrees[first : last + 1], period=360)).sum() / 360):
                for margin in range(1, 4):
                    frames = [max(first - margin, 0), min(last + margin, len(degrees) - 1)]
                    yield "turn", {"bone": name, "frames": frames, "degrees": 360 * rounds, "spin": True}
            else:
                first, last = frames = alike(degrees[:, None], frame, 0.75)
                yield "turn", {"bone": name, "frames": frames, "degrees": round(degrees[first : last + 1].mean())}

    def pixel(self, bone: int, frame: int, shift: ArrayLike) -> list[float]:
        """Of the fit's joint, shifted across the picture by so many of the character's sizes."""
        fit, body = self.fit, self.film.character.body
        body = body.reshaped(fit.morphology.joints, fit.morphology.points).with_tips()
        joint = body.joint_points(fit.poses.on(body))[frame, bone]
        x, y, z = fit.T_camera_world[frame, :3] @ np.append(joint, 1) + np.append(shift, 0)
        return (fit.K[:2] @ [x / z, y / z, 1]).clip(0, 2 * fit.K[:2, 2] - 1).round(1).tolist()

    def over_best_stretch(self, hint: Hint) -> "Trial":
        """Throughout, or only over the frames in which it helps most."""
        whole = self.plus(hint)
        gains = np.append(0, self.losses - whole.losses).cumsum()
        stop = int((gains - np.minimum.accumulate(gains)).argmax())
        if not stop:
            return whole
        part = self.plus((hint[0], hint[1] | {"frames": [int(gains[:stop].argmin()), stop - 1]}))
        return max(whole, part, key=lambda trial: trial.gain(self))


def alike(vectors: np.ndarray, frame: int, least: float) -> list[int]:
    """The stretch about a frame in which the vectors go at least that share as far along the frame's own."""
    runs = label(vectors @ vectors[frame] >= least * vectors[frame] @ vectors[frame])[0]
    return np.flatnonzero(runs == runs[frame])[[0, -1]].tolist()


def as_hints(hints: list[Hint]) -> Hints:
    return Hints(**{kind: [hint for other, hint in hints if other == kind] for kind, _ in hints})


def on_stretches(film: Film) -> list[Hint]:
    body = film.character.body
    limbs = [bone for bone in body.limb_roots[1:] if body.below[bone] @ body.skin_shares > 0.01]
    ends = [np.flatnonzero(body.limb == body.limb[bone])[-1] for bone in limbs]
    pairs = [[body.names[bone]] for bone in limbs if body.mirror[bone] > bone]
    parts = [bone for role in ("neck", "head", "tail") if (bone := body.bone(role))]
    hints: list[Hint] = [("facing", {}), *(("swap", {"bones": bones}) for bones in ([], *pairs))]
    hints += [("lock", {"bones": [body.names[bone]]}) for bone in (*limbs, *parts)]
    return hints + [("hold", {"bone": body.names[bone]}) for bone in ends]


def corrected(film: Film, most: int) -> Trial:
    best, offered = Trial(film, []), on_stretches(film)
    gains, passed = np.full(len(offered), np.inf), {False: set(), True: set()}
    for _ in range(most + SPARE_ROUNDS):
        trials = [best.plus(hint) for hint in (*best.looks(), *best.turns())]
        for beyond_usual, useless in passed.items():
            for place, hints in list(islice(best.at_joints(useless, beyond_usual), PLACES)):
                trials += map(best.plus, hints)
                if max(trial.gain(best) for trial in trials[-2:]) < LEAST_GAIN:
                    useless.add(place)
        for number in np.argsort(-gains)[: None if np.isinf(gains).any() else RETRIED]:
            trials.append(best.over_best_stretch(offered[number]))
            gains[number] = trials[-1].gain(best)
        if max(won := [trial.gain(best) for trial in trials]) > LEAST_GAIN:
            best = trials[np.argmax(won)]
        if len(best.hints) == most:
            break
    return best


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--out", type=Path, default=Path(tempfile.gettempdir()) / "rotorig-scores")
    parser.add_argument("--to", type=Path, default=Path(tempfile.gettempdir()) / "rotorig-hinted")
    parser.add_argument("--only", nargs="+", metavar="CASE")
    parser.add_argument("--films", type=int, default=5)
    parser.add_argument("--hints", type=int, default=10)
    args, specs, rows = parser.parse_args(), {}, []
    for file in (*BENCH.glob("*.json"), *Path(__file__).with_name("cases").glob("*.json")):
        specs |= {name: spec for name, spec in json.loads(file.read_text()).items() if "source" in spec}
    records = sorted(args.out.glob("*/*/figures.json"), key=lambda record: record.stat().st_mtime)
    newest = {record.parent.name: record for record in records if record.parent.name in (args.only or specs)}
    args.to.mkdir(parents=True, exist_ok=True)
    print(f"{'film':28}{'captured':>9}{'after':>9}{'error':>9}{'after':>9}  hints")
    for name in sorted(newest, key=lambda name: json.loads(newest[name].read_text())["captured"])[: args.films]:
        folder, keys = judge.case_folder(name, specs[name]), json.loads(newest[name].with_name("keys.json").read_text())
        film, result, figures = Film(folder, Workspace(args.out / "workspace"), keys), args.to / f"{name}.glb", []
        hints = corrected(film, args.hints).hints
        result.with_suffix(".hints.toml").write_text(hints_toml(as_hints(hints)), "utf-8")
        for some in ([], hints):
            result.write_bytes(film.made(some, "file")["file"].content.tobytes())
            figures.append(judge.score(folder, result))
        rows.append([one[figure] for figure in ("captured", "error") for one in figures])
        print(
            f"{name:28}" + "".join(f"{value:9.2f}" for value in rows[-1]), "", *(kind for kind, _ in hints), flush=True
        )
    print(f"{'mean':28}" + "".join(f"{mean:9.2f}" for mean in np.mean(rows, axis=0)))


if __name__ == "__main__":
    main()
