"""A user's corrections: as typed, and with names and frame numbers looked up."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from jaxtyping import Bool, Float, Int
from pydantic import Field, NonNegativeFloat, NonNegativeInt, ValidationInfo, field_validator, model_validator

from .settings.section import Section

Pixel = tuple[NonNegativeFloat, NonNegativeFloat]


class Dab(Section):
    """A click on a mask."""

    frame: NonNegativeInt
    pixel: Pixel
    subject: bool = True


class Stretch(Section):
    frames: tuple[NonNegativeInt, NonNegativeInt] | None = None
    """The first and the last; by default all."""

    @field_validator("frames")
    @classmethod
    def _in_order(cls, frames: tuple[int, int] | None) -> tuple[int, int] | None:
        if frames and frames[0] > frames[1]:
            raise ValueError("the first frame comes after the last")
        return frames


class Pin(Stretch):
    """It fades out towards the ends of its `frames`; without them, over a fixed time."""

    bone: str
    frame: NonNegativeInt
    pixel: Pixel

    @model_validator(mode="after")
    def _within(self) -> "Pin":
        if self.frames and not self.frames[0] <= self.frame <= self.frames[1]:
            raise ValueError("they do not include the pin's frame")
        return self


class Swap(Stretch):
    bones: tuple[str, ...] = ()
    """A bone of each pair of limbs; by default all limbs."""


class Lock(Stretch):
    bones: tuple[str, ...] = Field(min_length=1)


class Contact(Stretch):
    bone: str
    down: bool = True


class Depth(Stretch):
    bone: str
    nearer: float = Field(ge=-1, le=1)
    """In the character's sizes; negative for further."""


class Facing(Stretch):
    pass


class Look(Stretch):
    pixel: Pixel | None = None
    """By default the camera."""
    nearer: float | None = Field(default=None, ge=-1, le=1)
    """How much nearer than the head the thing at that pixel is."""


class Hold(Stretch):
    bone: str


class Turn(Stretch):
    """About the bone's own length."""

    bone: str
    spin: bool = False
    """Whether it gets there bit by bit over the frames, instead of being turned in all of them."""
    degrees: float

    @field_validator("degrees")
    @classmethod
    def _shows(cls, degrees: float, info: ValidationInfo) -> float:
        spin, frames = info.data.get("spin"), info.data.get("frames")
        if not spin and abs(degrees) > 180:
            raise ValueError("a turn is at most 180 either way; to go round, add spin = true")
        if spin and frames and abs(degrees) > 180 * (frames[1] - frames[0]):
            raise ValueError("a spin goes at most 180 from one frame to the next; give it more frames")
        return degrees


class Hints(Section):
    pin: tuple[Pin, ...] = ()
    swap: tuple[Swap, ...] = ()
    lock: tuple[Lock, ...] = ()
    contact: tuple[Contact, ...] = ()
    depth: tuple[Depth, ...] = ()
    facing: tuple[Facing, ...] = ()
    look: tuple[Look, ...] = ()
    hold: tuple[Hold, ...] = ()
    turn: tuple[Turn, ...] = ()
    mask: tuple[Dab, ...] = ()

    def only(self, *kinds: str) -> "Hints | None":
        """Those of these kinds, if there are any, in an order that does not depend on the one they were given in."""
        chosen = {kind: tuple(sorted(getattr(self, kind), key=_rank)) for kind in kinds}
        return Hints.model_validate(chosen) if any(chosen.values()) else None

    def tables(self) -> dict[str, list[dict[str, Any]]]:
        """As a hints file has them."""
        return {kind: hints for kind, hints in self.model_dump(mode="json", exclude_none=True).items() if hints}


KINDS = tuple(Hints.model_fields)
ON_THE_POSE = tuple(kind for kind in KINDS if kind not in ("lock", "mask"))


def _rank(hint: Section) -> tuple[float, int, str]:
    """Where two disagree the later one holds, so the shorter stretch comes later."""
    first, last = getattr(hint, "frames", None) or (0, np.inf)
    return first - last, getattr(hint, "frame", first), hint.model_dump_json()


@dataclass(frozen=True)
class Corrections:
    pin_frames: Int[np.ndarray, "pin"]
    pin_bones: Int[np.ndarray, "pin"]
    pin_pixels: Float[np.ndarray, "pin xy"]
    """Where each bone's joint is, in the footage."""
    pin_spans: Bool[np.ndarray, "pin frame"]
    """The frames over which each fades; none where that is left open."""
    swapped: Bool[np.ndarray, "frame bone"]
    locked: Bool[np.ndarray, "frame bone"]
    contacts: Int[np.ndarray, "frame limb"]
    """1 for down, -1 for up, and 0 where it is left to be found."""
    nearer: Float[np.ndarray, "frame bone"]
    held: Bool[np.ndarray, "frame bone"]
    turned: Bool[np.ndarray, "frame"]
    """Where the body faces the other way."""
    looking: Bool[np.ndarray, "frame"]
    look_pixels: Float[np.ndarray, "frame xy"]
    """NaN where the head looks at the camera."""
    look_nearer: Float[np.ndarray, "frame"]
    turn_bones: Int[np.ndarray, "turn"]
    turn_ends: Float[np.ndarray, "turn end"]
    """The first and the last frame of each, which may lie outside the footage."""
    turn_angles: Float[np.ndarray, "turn"]
    spins: Bool[np.ndarray, "turn"]
    first_frame: int
    """The number that the user knows the footage's first frame by."""
    typed: str
    """The hints as JSON, for the run's page."""
