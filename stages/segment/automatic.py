"""Masks made by SAM 2.1."""

import numpy as np

from ...schemas.errors import InputError
from ...schemas.footage import Footage, Masks
from ...schemas.settings.segment import SegmentSettings
from .motion import find_motion


def segment(footage: Footage, settings: SegmentSettings) -> Masks:
    """Masks of the main moving subject, or of the one that the settings point at."""
    point, box = _prompts(footage, settings)
    motions = []
    if point is None and box is None and not (motions := find_motion(footage)):
        raise InputError("no moving subject in the video; if there is one, give --point, --box or --masks")

    # These import torch and transformers, which takes seconds that a refusal should not cost.
    from ...formats.models import fast_inference
    from .follow import follow
    from .sam import Sam
    from .seed import seed_from_box, seed_from_motion, seed_from_point

    sam = Sam(settings)
    with fast_inference():
        if box is not None:
            seed = seed_from_box(sam, footage, settings.frame, box, point)
        elif point is not None:
            seed = seed_from_point(sam, footage, settings.frame, point)
        else:
            seed = seed_from_motion(sam, footage, motions)
        return follow(sam, footage, seed)


def _prompts(footage: Footage, settings: SegmentSettings) -> tuple[np.ndarray | None, np.ndarray | None]:
    """The point and the box in the footage's pixels. A box may reach past the frame."""
    count, height, width = footage.frames.shape[:3]
    if settings.frame >= count:
        raise InputError(f"segment.frame: {settings.frame} is past the video's last frame, {count - 1}")
    point, box = (
        None if given is None else np.array(given) * footage.scale for given in (settings.point, settings.box)
    )
    for name, place in ("point", point), ("box", box):
        if place is not None and (place[:2] >= (width, height)).any():
            size = f"{width / footage.scale:.0f} x {height / footage.scale:.0f}"
            raise InputError(f"segment.{name}: lies outside the video, which is {size} pixels")
    return point, None if box is None else np.minimum(box, (width, height) * 2)
