"""Masks that the video itself holds, so that no model is needed."""

import numpy as np

from ...schemas.footage import Footage, Masks
from ...schemas.frames import Frames, Spool
from ...schemas.progress import track
from .white import is_on_white, off_white

_SAMPLES = 8


def plain_masks(footage: Footage) -> Masks | None:
    """From transparency or a plain white ground, if the video has either."""
    count = len(footage.frames)
    sampled = np.unique(np.linspace(0, count - 1, _SAMPLES).round().astype(int)).tolist()
    if footage.opaque is not None and _is_cutout(footage.opaque, sampled):
        return Masks(Spool.of(footage.opaque), ("The video's transparency was taken as the subject's mask.",))
    if is_on_white(np.array([footage.frames[frame] for frame in sampled])):
        subject = Spool.of(off_white(footage.frames[frame]) for frame in track(range(count), "Lifting the subject"))
        note = "All that is not the white ground was taken as the subject. If that is wrong, give --point or --box."
        return Masks(subject, (note,))
    return None


def _is_cutout(opaque: Frames, sampled: list[int]) -> bool:
    """Rounded corners, clear bars and a fade are transparency too, but say nothing of the subject."""
    shown = [mask for frame in sampled if (mask := opaque[frame]).any()]
    if not shown:
        return any(mask.any() for mask in opaque)
    is_still = all(np.array_equal(mask, shown[0]) for mask in shown)
    is_frame = shown[0].mean() > 0.5 or shown[0].all(axis=0).any() or shown[0].all(axis=1).any()
    return bool(np.median([mask.mean() for mask in shown]) < 0.9) and not (is_still and is_frame)
