"""Words for the hints that could not be met."""

from collections.abc import Iterator, Sequence

import numpy as np
from jaxtyping import Float

from ...motion.signals import stretches
from ...schemas.hints import Corrections

TOLERANCE = 0.015
"""In the character's sizes."""


def unmet(
    told: Corrections,
    kind: str,
    names: Sequence[str],
    misses: Float[np.ndarray, "frame name"],
    how: str = "it is {:.0%} of the character's size out",
    tolerance: float = TOLERANCE,
) -> Iterator[str]:
    """One line for each name that misses, with those frames and its worst miss."""
    for name, own in zip(names, misses.T, strict=True):
        if wrong := stretches(own > tolerance):
            ends = [(told.first_frame + frames.start, told.first_frame + frames.stop - 1) for frames in wrong]
            listed = ", ".join(str(first) if first == last else f"{first} to {last}" for first, last in ends)
            where = f"frame{'s' if (own > tolerance).sum() > 1 else ''} {listed}"
            yield f"the {kind} hint on {name!r} cannot be met in {where}: {how.format(own.max())}"
