"""Cold runs, with masks given, on films of 480 and 3,000 frames, a 4K video and a rig of 250,000 vertices.

    python benchmarks/scale.py

Run it on an idle machine, after one `rotorig demo`. The long films take a quarter of an hour to make, the first time.
"""

import json
import tempfile
from functools import cache
from pathlib import Path

import av
import cv2
import numpy as np
import trimesh
from measuring import BENCH, Cost, filmed, judge, rotorig_run
from scipy.spatial import KDTree

from rotorig.formats.gltf import read_rig
from rotorig.formats.gltf.accessors import read_floats, read_integers
from rotorig.formats.gltf.building import append_indices, append_influences, append_vertex_data
from rotorig.formats.gltf.document import Document
from rotorig.motion.contacts import leg_length
from rotorig.schemas.settings.ingest import IngestSettings
from rotorig.stages.ingest import ingest
from rotorig.storage import Workspace

CASES = Path(__file__).parent / "cases" / "long.json"
WALK = json.loads(CASES.read_text())["walk-48"]
VERTICES = 250_000


def denser(glb: bytes) -> bytes:
    """Each triangle as four. A new vertex takes the skin weights of the nearest old one."""
    document = Document.parse(glb)
    for part in (part for mesh in document.json["meshes"] for part in mesh["primitives"]):
        old, faces = part["attributes"], read_integers(document, part["indices"], "SCALAR").reshape(-1, 3)
        before = read_floats(document, old["POSITION"], "VEC3")
        vertices, faces = trimesh.remesh.subdivide(before, faces)[:2]
        nearest = KDTree(before).query(vertices)[1]
        part["attributes"] = {"POSITION": append_vertex_data(document, vertices, bounds=True)}
        if "JOINTS_0" in old:
            joints = read_integers(document, old["JOINTS_0"], "VEC4")[nearest]
            weights = read_floats(document, old["WEIGHTS_0"], "VEC4")[nearest]
            part["attributes"] |= append_influences(document, joints, weights)
        part["indices"] = append_indices(document, faces)
    return document.to_glb()


def enlarge(video: Path, large: Path) -> None:
    with av.open(str(video)) as source, av.open(str(large), "w") as target:
        stream = target.add_stream("libx264", 24, {"preset": "veryfast"}, width=3840, height=2880, pix_fmt="yuv420p")
        for frame in source.decode(video=0):
            picture = cv2.resize(frame.to_ndarray(format="rgb24"), (3840, 2880))
            target.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))
        target.mux(stream.encode())


@cache
def stride_in_legs(rig: str) -> float:
    from film import find_clip, stride_length

    model, character = judge.Gltf(path := BENCH.parent / "data" / "rigs" / f"{rig}.glb"), ingest(path, IngestSettings())
    leg = leg_length(character.body) * np.linalg.norm(character.T_world_body[:3, 0])
    return stride_length(model, find_clip(model, WALK["clip"])) / float(leg)


def scored(film: Path, result: Path) -> dict[str, float]:
    """With the distance that it goes: as a multiple of the truth's, and in leg lengths as one of the subject's."""
    model, truth = judge.Gltf(result), np.load(film / "truth.npz")
    ends = model.vertices(model.pose(list(model.clips)[-1], truth["seconds"][[0, -1]])), truth["vertices"][[0, -1]]
    own, true = (np.linalg.norm(np.diff(each.mean(1), axis=0)) for each in ends)
    subjects_lead = stride_in_legs(WALK["source"]) / stride_in_legs(WALK["target"])
    return judge.score(film, result) | {"distance": own / true, "in legs": own / true / subjects_lead}


def row(name: str, cost: Cost, folder: Path, usual: Cost, figures: dict[str, float]) -> None:
    steps = {step.name: f"{step.seconds:.1f}" for step in Workspace(folder / "workspace").run("result").stages}
    ratios = f"{cost.seconds / usual.seconds:.2f} | {cost.megabytes / usual.megabytes:.2f}"
    scores = " | ".join(f"{figures[key]:.2f}" if figures else "" for key in ("captured", "distance", "in legs", "jerk"))
    print(f"| {name} | {cost} | {ratios} | {steps['decode']} | {steps['fit']} | {scores} |", flush=True)


def main() -> None:
    short = filmed("walk-48", CASES)
    print("| | cost | time ratio | memory ratio | decode, s | fit, s | captured | distance | in legs | jerk |")
    print("|---" * 10 + "|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def run(name: str, film: Path, video: Path | None = None, rig: Path | None = None) -> Cost:
            files = video or film / "video.mp4", rig or film / "rig.glb"
            return rotorig_run(*files, folder / name, "--masks", film / "masks")

        usual = run("48", short)
        row("48 frames", usual, folder / "48", usual, scored(short, folder / "48" / "result.glb"))
        for frames in ("480", "3000"):
            cost = run(frames, long := filmed(f"walk-{frames}", CASES))
            row(f"{frames} frames", cost, folder / frames, usual, scored(long, folder / frames / "result.glb"))
        enlarge(short / "video.mp4", large := folder / "large.mp4")
        cost = run("4K", short, video=large)
        row("3840 x 2880", cost, folder / "4K", usual, scored(short, folder / "4K" / "result.glb"))
        (dense := folder / "dense.glb").write_bytes((short / "rig.glb").read_bytes())
        while (count := len(read_rig(dense).skin.positions)) < VERTICES:
            dense.write_bytes(denser(dense.read_bytes()))
        row(f"{count:,} vertices", run("dense", short, rig=dense), folder / "dense", usual, {})


if __name__ == "__main__":
    main()
