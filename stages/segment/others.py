"""The separate things that move in a frame, of which only one can be the subject."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import cv2
import numpy as np

from .crop import Mask
from .motion import Motion
from .pieces import largest_piece, shared

if TYPE_CHECKING:
    from .candidates import Candidate

_MOST = 4


@dataclass(frozen=True)
class Mover:
    frame: int
    mask: Mask
    score: float


def movers_among(candidates: Sequence["Candidate"], motion: Motion) -> list[Mover]:
    """The best candidates that do not overlap, and that move themselves, unlike a wall behind one."""
    movers: list[Mover] = []
    for each in sorted(candidates, key=lambda each: -each.score):
        small = cv2.resize(each.mask.view(np.uint8), motion.evidence.shape[::-1], interpolation=cv2.INTER_NEAREST) > 0
        if len(movers) == _MOST or each.guess.quality < 0.7 or shared(small, motion.evidence > 0.1) < 0.25:
            continue
        if all(max(shared(each.mask, other.mask), shared(other.mask, each.mask)) < 0.2 for other in movers):
            movers.append(Mover(motion.frame, largest_piece(each.mask), each.score))
    return movers
