"""All that a run's page draws, gathered from whichever artifacts the run has."""

from dataclasses import dataclass, field

import numpy as np
from jaxtyping import Float, Int

from ..schemas.camera import Camera
from ..schemas.character import Character
from ..schemas.correspondence import Correspondence
from ..schemas.fit import Fit
from ..schemas.footage import Footage, Masks
from ..schemas.landmarks import Landmarks
from ..schemas.motion import Motion
from ..schemas.views import Views
from . import fitted
from .artifacts import Artifacts, frames_within
from .curves import Curve, cost_curves, loss_curves
from .film import drawn_over, film, spread
from .findings import camera_facts
from .inputs import by_names, present_hints
from .landmarks import drawn_landmarks
from .packing import Data, packed_shares, rounded_times
from .puppet import puppet
from .stretches import Stretch, worst_stretches
from .views import drawn_views

MOST_FRAMES = 300
FOOTAGE_PIXELS = 45e6
"""These bound the page's size, however long the video."""


@dataclass
class Scene:
    data: Data = field(default_factory=dict)
    """For the scripts. Frames and times count from the start of the whole video."""
    frames: range = range(0)
    """Those of the whole video that the page spans."""
    limbs: list[Data] = field(default_factory=list)
    curves: list[Curve] = field(default_factory=list)
    costs: list[Curve] = field(default_factory=list)
    camera: dict[str, str] = field(default_factory=dict)
    stretches: list[Stretch] = field(default_factory=list)


def gather(artifacts: Artifacts, stretch: tuple[int, int] | None = None) -> Scene:
    read = artifacts.read
    footage, fit, character = read("footage", Footage), read("fit", Fit), read("character", Character)
    scene = Scene(limbs=fitted.limbs(character.body, fit) if character else [], curves=loss_curves(fit) if fit else [])
    if footage is None:
        scene.data = {"puppet": puppet(target, None, np.zeros(1, int))} if (target := read("target", Character)) else {}
        return scene

    (frames, shown), found = _frames(artifacts, footage, stretch), read("correspondence", Correspondence)
    masks, views, first = read("masks", Masks), read("views", Views), footage.first_frame
    scene.frames = range(first + frames.start, first + frames.stop)
    scene.camera = camera_facts(read("camera", Camera))
    scene.costs = cost_curves(fit, frames, first) if fit else []
    landmarks, body = read("landmarks", Landmarks), character and character.body
    scene.data = data = {
        "name": artifacts.run.name,
        "frames": (first + shown).tolist(),
        "inUse": [first, first + len(footage.seconds) - 1],
        "seconds": rounded_times(footage.start + footage.seconds[shown]),
        "scale": footage.scale,
        "film": film(footage.frames, masks and masks.subject, fit and fit.overlay, shown, FOOTAGE_PIXELS),
        "views": drawn_views(views.views if views else (), fit, landmarks, body, footage, frames),
        **drawn_landmarks(landmarks, 0, body, shown),
        **_moving(artifacts, footage, shown),
    }
    if body:
        data |= {"boneNames": body.with_tips().names, "hints": by_names(present_hints(artifacts), body)}
    if body and found:
        data["matches"] = fitted.matches(body, found, fit.match_side if fit else 0, shown)
    if body and fit:
        scene.stretches = worst_stretches(body, fit.confidence[frames], np.array(scene.frames))
    data["lanes"] += [_view_lane(view) for view in data["views"] if "weights" in view]
    return scene


def changeable(artifacts: Artifacts, stretch: tuple[int, int] | None) -> Data:
    """The parts of a finished run's data that hints can change."""
    footage, masks, fit = artifacts.read("footage", Footage), artifacts.read("masks", Masks), artifacts.read("fit", Fit)
    assert footage and masks and fit
    shown = _frames(artifacts, footage, stretch)[1]
    return {"film": drawn_over(masks.subject, fit.overlay, shown), **_moving(artifacts, footage, shown)}


def _frames(artifacts: Artifacts, footage: Footage, stretch: tuple[int, int] | None) -> tuple[range, np.ndarray]:
    """Those that the page spans, and those of them that it shows."""
    frames, found = (
        frames_within(footage, stretch, artifacts.run.name),
        artifacts.read("correspondence", Correspondence),
    )
    return frames, spread(frames, MOST_FRAMES, found and found.appearance.frames)


def _moving(artifacts: Artifacts, footage: Footage, shown: Int[np.ndarray, "shown"]) -> Data:
    read, seconds = artifacts.read, footage.start + footage.seconds
    character, target = read("character", Character), read("target", Character)
    fit, motion = read("fit", Fit), read("motion", Motion)
    # Hints name the legs of the fitted rig, on the side on which they were filmed.
    paintable = character is target and not artifacts.settings().get("finish.mirror")
    data: Data = {"lanes": _lanes(character, target, fit, motion, seconds)}
    data["lanes"] = [lane | {"paintable": paintable and lane["kind"] == "contact"} for lane in data["lanes"]]
    if character and fit:
        data["bones"] = fitted.bones(character.body, fit, shown)
    if target and motion:
        poses, places = np.unique(_poses(motion, seconds, shown), return_inverse=True)
        inside = (shown >= motion.first_frame) & (seconds[shown] <= _clip_seconds(motion, seconds)[-1] + 1e-4)
        data["puppet"] = puppet(target, motion, poses) | {"poses": places.tolist(), "inside": inside.tolist()}
    elif target:
        data["puppet"] = puppet(target, None, np.zeros(1, int))
    return data


def _clip_seconds(motion: Motion, seconds: Float[np.ndarray, "frame"]) -> np.ndarray:
    return seconds[motion.first_frame] + motion.tempo * motion.clip.seconds


def _poses(motion: Motion, seconds: Float[np.ndarray, "frame"], shown: Int[np.ndarray, "shown"]) -> np.ndarray:
    times = _clip_seconds(motion, seconds)
    return np.interp(seconds[shown], times, np.arange(len(times))).round().astype(int)


def _lanes(
    character: Character | None, target: Character | None, fit: Fit | None, motion: Motion | None, seconds: np.ndarray
) -> list[Data]:
    if motion:
        legs = target.body.legs if target else np.flatnonzero(motion.contacts.any(axis=0))
        times, feet = _clip_seconds(motion, seconds), [motion.limbs[leg] for leg in legs]
        contacts = [_lane("contact", times, feet, motion.contacts[:, legs])] if feet else []
        return [_lane("confidence", times, list(motion.limbs), motion.confidence), *contacts]
    return [_lane("confidence", seconds, list(character.body.limb_names), fit.confidence)] if character and fit else []


def _lane(kind: str, seconds: np.ndarray, names: list[str], values: Float[np.ndarray, "frame row"]) -> Data:
    return {
        "kind": kind,
        "seconds": rounded_times(seconds),
        "names": names,
        "rows": [packed_shares(row) for row in values.T],
    }


def _view_lane(view: Data) -> Data:
    return {"kind": "weight", "seconds": view["seconds"], "names": [view["name"]], "rows": [view["weights"]]}
