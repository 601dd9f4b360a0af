"""Small stages in place of the slow ones, named in the settings as a user's own would be."""

import os
import signal
import time
from dataclasses import fields, replace
from pathlib import Path

import numpy as np

from rotorig.formats.rigs import read_any_rig
from rotorig.formats.video import encode_video
from rotorig.schemas.body import Body
from rotorig.schemas.camera import Camera
from rotorig.schemas.character import Character
from rotorig.schemas.correspondence import Correspondence
from rotorig.schemas.errors import InputError
from rotorig.schemas.fit import Fit
from rotorig.schemas.footage import Masks
from rotorig.schemas.hints import Corrections
from rotorig.schemas.landmarks import PERSON, Landmarks, Points
from rotorig.schemas.motion import Export, Footfall, Locomotion, Motion
from rotorig.schemas.rig import Clip
from rotorig.schemas.roles import ARM, LEG, SIDES
from rotorig.schemas.views import Views

DOUBT, NOTE = "the subject is [bold]small", "it is the <b>bright</b> one"


def holding(kind, **given):
    """An artifact that has nothing else in it."""
    return kind(**{field.name: None for field in fields(kind)} | given)


def log(stage):
    if path := os.environ.get("TOY_LOG"):
        with Path(path).open("a") as file:
            print(stage, os.environ.get("TOY_MACHINE", "here"), file=file)


def segment(footage, settings):
    log("segment")
    if not (bright := np.array([frame[..., 0] > 128 for frame in footage.frames])).any():
        raise InputError("no subject was found")
    return Masks(bright, (NOTE, *([f"at {settings.point}"] if settings.point else [])))


def ingest(rig, settings):
    log("ingest")
    legless = {"limb": np.zeros(1, int), "sole_bones": np.zeros((0, 1), int)}
    body = holding(Body, names=("bone",), parents=np.array([-1]), **legless)
    return holding(Character, rig=read_any_rig(rig), body=body)


def humanoid(rig, settings):
    """With only what tells that it is one."""
    roles = ("hips", *(f"{side}_{part}" for side in SIDES for part in (*ARM, *LEG)), "head")
    joints, limb = np.float64([[0, role == "head", 0] for role in roles]), np.arange(len(roles))
    soles = np.array([[roles.index(f"{side}_foot")] for side in SIDES])
    body = holding(Body, names=roles, roles=roles, parents=limb - 1, joints=joints, limb=limb, sole_bones=soles)
    return replace(ingest(rig, settings), body=body)


def chain(rig, settings):
    character = ingest(rig, settings)
    return replace(character, body=replace(character.body, names=tuple(map(str, range(151)))))


def hints(footage, character, hints):
    return holding(Corrections, pin_frames=np.array([len(hints.lock), len(hints.contact), len(hints.swap)]))


def views(footage, masks, entries, *rest):
    *filmed, _ = rest
    return Views((), (f"{[entry.azimuth for entry in entries]} from {[type(one).__name__ for one in filmed]}",))


def camera(footage, masks, landmarks, fov_degrees):
    return holding(Camera)


def landmarks(footage, masks, character, views, settings):
    return Landmarks()


def person(footage):
    return Landmarks(PERSON, (holding(Points, guess=np.zeros((len(footage.seconds), len(PERSON), 3))),))


def correspond(footage, masks, character, settings):
    return holding(Correspondence)


def fit(footage, masks, character, camera, landmarks, matches, views, settings):
    log("fit")
    areas = np.array([mask.sum() for mask in masks.subject]) * float(os.environ.get("TOY_CHANCE", 1))
    return holding(Fit, seconds=footage.seconds, losses=areas)


def refine(character, fit, corrections, settings):
    log("refine")
    rest, count = character.rig.skeleton, len(fit.seconds)
    moved = [np.tile(part, (count, 1, 1)) for part in (rest.translation, rest.rotation_xyzw, rest.scale)]
    moved[0] = moved[0] + (fit.losses * fit.seconds)[:, None, None]
    sure = np.full((count, 1), min(1, fit.losses.mean() / 1000))
    return holding(Motion, clip=Clip("toy", fit.seconds, *moved), confidence=sure, doubts=(DOUBT,), notes=())


def finish(character, motion, first_frame, settings):
    return replace(motion, locomotion=Locomotion(settings.speed, settings.loop, (Footfall("bone", 0, 0.1),)))


def repose(character, fit, corrections):
    return fit


def correct(character, fit, reposed, motion, corrections, settings):
    return motion


def export(character, motion, footage, overlay, settings):
    mp4 = encode_video(footage.frames, footage.seconds) if settings.preview else b""
    return Export(replace(motion.clip, name=settings.clip_name), 0, np.frombuffer(mp4, np.uint8), motion.locomotion)


def killed_if_small(footage, masks, *others):
    """As the system kills a process that takes too much memory."""
    if masks.subject[0].sum() < 300:
        os.kill(os.getpid(), signal.SIGKILL)
    return fit(footage, masks, *others)


def endless(*arguments):
    print("under way", flush=True)
    time.sleep(120)
