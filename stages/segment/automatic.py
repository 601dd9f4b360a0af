"""Masks that need no help from the user: the video's own where it has them, or else SAM 2.1's."""

import numpy as np

from ...schemas.errors import InputError
from ...schemas.footage import Footage, Masks
from ...schemas.settings.segment import SegmentSettings
from .motion import find_motion
from .notes import absence_note, others_note
from .plain import plain_masks


def segment(footage: Footage, settings: SegmentSettings) -> Masks:
    """Masks of the main moving subject, or of the one that the settings point at."""
    point, box = _prompts(footage, settings)
    frame, motions = _prompted_frame(footage, settings), []
    if point is None and box is None:
        if plain := plain_masks(footage):
            return plain
        if not (motions := find_motion(footage)):
            raise InputError("no moving subject in the video; if there is one, give --point, --box or --masks")

    # These import torch and transformers, which takes seconds that a refusal should not cost.
    from ...formats.models import fast_inference
    from .follow import follow
    from .sam import Sam
    from .seed import seed_from_box, seed_from_motion, seed_from_point

    sam = Sam(settings)
    with fast_inference():
        if box is not None:
            seed = seed_from_box(sam, footage, frame, box, point)
        elif point is not None:
            seed = seed_from_point(sam, footage, frame, point)
        else:
            seed = seed_from_motion(sam, footage, motions)
        subject = follow(sam, footage, seed, settings)
    return Masks(subject, (*others_note(footage, subject, seed.movers), *absence_note(footage, subject)))


def _prompted_frame(footage: Footage, settings: SegmentSettings) -> int:
    first, last = footage.first_frame, footage.first_frame + len(footage.frames) - 1
    if settings.frame is not None and not first <= settings.frame <= last:
        raise InputError(f"segment.frame: {settings.frame} is not among the frames in use, {first} to {last}")
    return 0 if settings.frame is None else settings.frame - first


def _prompts(footage: Footage, settings: SegmentSettings) -> tuple[np.ndarray | None, np.ndarray | None]:
    """The point and the box in the footage's pixels. A box may reach past the frame."""
    height, width = footage.frames.shape[1:3]
    point, box = (
        None if given is None else np.array(given) * footage.scale for given in (settings.point, settings.box)
    )
    for name, place in ("point", point), ("box", box):
        if place is not None and (place[:2] >= (width, height)).any():
            size = f"{width / footage.scale:.0f} x {height / footage.scale:.0f}"
            raise InputError(f"segment.{name}: lies outside the video, which is {size} pixels")
    return point, None if box is None else np.minimum(box, (width, height) * 2)
