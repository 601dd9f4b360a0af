"""A user's corrections: as typed, and with names and frame numbers looked up."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Bool, Float, Int
from pydantic import Field, NonNegativeFloat, NonNegativeInt, field_validator

from .settings.section import Section


class Pin(Section):
    bone: str
    frame: NonNegativeInt
    pixel: tuple[NonNegativeFloat, NonNegativeFloat]


class Stretch(Section):
    frames: tuple[NonNegativeInt, NonNegativeInt] | None = None
    """The first and the last; by default all."""

    @field_validator("frames")
    @classmethod
    def _in_order(cls, frames: tuple[int, int] | None) -> tuple[int, int] | None:
        if frames and frames[0] > frames[1]:
            raise ValueError("the first frame comes after the last")
        return frames


class Swap(Stretch):
    bones: tuple[str, ...] = ()
    """A bone of each pair of limbs; by default all limbs."""


class Lock(Stretch):
    bones: tuple[str, ...] = Field(min_length=1)


class Contact(Stretch):
    bone: str
    down: bool = True


class Hints(Section):
    pin: tuple[Pin, ...] = ()
    swap: tuple[Swap, ...] = ()
    lock: tuple[Lock, ...] = ()
    contact: tuple[Contact, ...] = ()

    def for_fit(self) -> "Hints | None":
        return Hints(pin=self.pin, swap=self.swap) if self.pin or self.swap else None

    def for_refine(self) -> "Hints | None":
        return Hints(lock=self.lock, contact=self.contact) if self.lock or self.contact else None


@dataclass(frozen=True)
class Corrections:
    pin_frames: Int[np.ndarray, "pin"]
    pin_bones: Int[np.ndarray, "pin"]
    pin_pixels: Float[np.ndarray, "pin xy"]
    """Where each bone's joint is, in the footage."""
    swapped: Bool[np.ndarray, "frame bone"]
    locked: Bool[np.ndarray, "frame bone"]
    contacts: Int[np.ndarray, "frame limb"]
    """1 for down, -1 for up, and 0 where it is left to be found."""
