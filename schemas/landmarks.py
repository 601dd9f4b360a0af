"""What landmarks makes."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float

from .body import Body

JOINTS = {"shoulder": "upper_arm", "elbow": "forearm", "wrist": "hand", "hip": "thigh", "knee": "shin", "ankle": "foot"}
"""A person's joints, each with the role of the bone that starts there."""
SIDED = (*JOINTS, "eye", "ear", "index", "pinky", "thumb", "heel", "toe")
PERSON = ("nose", *(f"{side}_{name}" for name in SIDED for side in ("left", "right")))
"""The names that mean the same on every humanoid. The index and the pinky are their knuckles."""
_LIMBS = {("shoulder", "elbow"): 0.1, ("elbow", "wrist"): 0.08, ("wrist", "index"): 0.07, ("shoulder", "hip"): 0.14}
_LIMBS |= {("hip", "knee"): 0.16, ("knee", "ankle"): 0.11, ("heel", "toe"): 0.08}
GIRTHS = np.array([0.21, 0.12, 0.25, *_LIMBS.values(), *_LIMBS.values()])
"""Of the head, the neck, the trunk and each side's limbs, in metres."""


def middle(points: Float[np.ndarray, "point axis"], name: str) -> Float[np.ndarray, "axis"]:
    """Of PERSON's left and right."""
    return (points[PERSON.index(f"left_{name}")] + points[PERSON.index(f"right_{name}")]) / 2


def stick_figure(points: Float[np.ndarray, "point axis"]) -> Float[np.ndarray, "2 stick axis"]:
    """The starts and the ends of the sticks that have those GIRTHS, from PERSON's points."""
    head, chest, hips = (middle(points, name) for name in ("ear", "shoulder", "hip"))
    limbs = [points[[PERSON.index(f"{side}_{end}") for end in ends]] for side in ("left", "right") for ends in _LIMBS]
    return np.stack([(head, head), (head, chest), (0.85 * chest + 0.15 * hips, hips), *limbs], axis=1)


@dataclass(frozen=True)
class Points:
    """In each picture of one video."""

    pixels: Float[np.ndarray, "shot point xy"]
    confidence: Float[np.ndarray, "shot point"]
    """From 0, for a point that is missing, to 1."""
    guess: Float[np.ndarray, "shot point xyz"] | None = None
    """In 3D, of any origin and unit, as if the subject were straight ahead of the camera: x right, y down, z away."""


@dataclass(frozen=True)
class Landmarks:
    names: tuple[str, ...] = ()
    """Each is one of PERSON, or the name of a bone of the body, for its joint. None were found, if there are none."""
    views: tuple[Points, ...] = ()
    """The main footage's, and then those of some or all of the other views, in their order."""
    notes: tuple[str, ...] = ()

    @property
    def lead(self) -> bool:
        """Whether they are a whole person's, with a 3D guess, from which a fit can start."""
        return bool(self.views) and self.views[0].guess is not None and set(PERSON) <= set(self.names)

    def lead_the_fit_of(self, body: Body) -> bool:
        return self.lead and body.is_humanoid
