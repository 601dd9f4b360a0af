"""Small stages that stand in for the slow ones. Run as a script, this is `rotorig` with them."""

import sys
import time
from dataclasses import dataclass, replace

import numpy as np

from rotorig.flows.table import STAGES
from rotorig.formats.gltf import read_rig
from rotorig.schemas.errors import InputError
from rotorig.schemas.footage import Masks
from rotorig.schemas.motion import Export, Motion
from rotorig.schemas.progress import track
from rotorig.schemas.rig import Clip, Rig

DOUBT = "the subject is [bold]small"


@dataclass(frozen=True)
class Character:
    rig: Rig


@dataclass(frozen=True)
class Areas:
    overlay: np.ndarray


def segment(footage, settings):
    if not (bright := footage.frames[..., 0] > 128).any():
        raise InputError("no subject was found")
    return Masks(bright)


def ingest(rig, settings):
    return Character(read_rig(rig))


def correspond(footage, masks, character, settings):
    return Areas(np.array([mask.sum() for mask in track(masks.subject, "Counting")]))


def fit(footage, masks, character, areas, settings):
    return Areas(areas.overlay * 2)


def endless_fit(*arguments):
    print("fitting", flush=True)
    time.sleep(60)


def refine(character, areas, settings):
    rest, nothing = character.rig.skeleton, np.zeros((1, 0))
    clip = Clip("toy", np.zeros(1), rest.translation[None], rest.rotation_xyzw[None], rest.scale[None])
    return Motion(clip, np.eye(3)[None], (), nothing > 0, nothing, (DOUBT,))


def export(rig, motion, footage, overlay, settings):
    return Export(rig.glb, np.frombuffer(overlay.tobytes(), np.uint8))


def table(fit="fit"):
    functions = {name: name for name in ("segment", "ingest", "correspond", "refine", "export")} | {"fit": fit}
    own = {"ingest": "toy_stages:Character", "correspond": "toy_stages:Areas", "fit": "toy_stages:Areas"}
    return {
        name: replace(STAGES[name], function=f"toy_stages:{function}", makes=own.get(name, STAGES[name].makes))
        for name, function in functions.items()
    }


if __name__ == "__main__":
    from rotorig.cli.main import main

    STAGES.update(table(fit=sys.argv[1]))
    sys.exit(main(sys.argv[2:]))
