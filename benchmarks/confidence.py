"""Sets the confidence of a benchmark run beside its true error, for each frame and limb.

python ../shared/bench/run.py --out results
python benchmarks/confidence.py results
"""

import argparse
import json
import sys
from itertools import pairwise
from pathlib import Path
from typing import TypeVar

import numpy as np
from scipy.spatial import KDTree
from scipy.stats import spearmanr

from rotorig.schemas.character import Character
from rotorig.schemas.motion import Motion
from rotorig.storage import load

Artifact = TypeVar("Artifact")
BANDS = (0, 0.4, 0.6, 0.8, 1.01)


def newest(workspace: Path, stage: str, kind: type[Artifact]) -> Artifact:
    return load(max(workspace.glob(f"artifacts/{stage}-*.zarr"), key=lambda path: path.stat().st_mtime), kind)


def confidence_and_error(film: Path, workspace: Path) -> np.ndarray:
    """A row for each frame and limb. The error is the judge's, in % of size."""
    from gltf import Gltf
    from score import best_rotation, vertex_areas

    character, motion = newest(workspace, "ingest", Character), newest(workspace, "refine", Motion)
    skin, judged = character.rig.skin, Gltf(film / "rig.glb")
    rest, areas = judged.rest_vertices(), vertex_areas(judged)
    order = KDTree(skin.vertices(character.rig.skeleton.world())).query(rest)[1]
    got, truth = (
        skin.vertices(character.rig.skeleton.world(motion.clip))[:, order],
        np.load(film / "truth.npz")["vertices"],
    )
    got, truth = (vertices - (areas @ vertices)[:, None] for vertices in (got, truth))
    errors = (
        100 * np.linalg.norm(got @ best_rotation(got, truth, areas).T - truth, axis=-1) / np.ptp(rest, axis=0).max()
    )
    node = skin.binding_node[np.take_along_axis(skin.bindings, skin.weights.argmax(1)[:, None], 1)[order, 0]]
    shares = (character.body.limb[character.carrier[node], None] == np.arange(len(motion.limbs))) * areas[:, None]
    return np.column_stack([motion.confidence.ravel(), (errors @ shares / shares.sum(0)).ravel()])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    bench = Path(__file__).resolve().parents[2] / "shared" / "bench"
    parser.add_argument("results", type=Path, help="the benchmark's --out")
    parser.add_argument("--cases", type=Path, default=bench / "cases.json")
    args = parser.parse_args()
    sys.path.insert(0, str(bench))
    from run import case_folder

    cases = json.loads(args.cases.read_text()).items()
    films = [confidence_and_error(case_folder(name, spec), args.results / name / "workspace") for name, spec in cases]
    confidence, error = np.vstack(films).T
    print(
        f"rank correlation of confidence with error, over all frames and limbs: {spearmanr(confidence, error)[0]:.2f}"
    )
    print(f"the same within a film, on average: {np.mean([spearmanr(*film.T)[0] for film in films]):.2f}")
    for low, high in pairwise(BANDS):
        if (inside := (confidence >= low) & (confidence < high)).any():
            print(f"confidence from {low:.1f}: {inside.mean():4.0%} of all, mean error {error[inside].mean():.1f}")


if __name__ == "__main__":
    main()
