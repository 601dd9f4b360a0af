"""What the user should know of the masks."""

from collections.abc import Sequence

import cv2
import numpy as np

from ...schemas.footage import Footage
from ...schemas.frames import Frames, areas
from .crop import Mask, box_of
from .others import Mover
from .pieces import shared

_LISTED = 4


def others_note(footage: Footage, subject: Frames, movers: Sequence[Mover]) -> tuple[str, ...]:
    """Names the others of one frame only, so that none is named twice."""
    by_frame: dict[int, list[Mover]] = {}
    for mover in movers:
        taken = cv2.dilate(subject[mover.frame].view(np.uint8), np.ones((9, 9), np.uint8)) > 0
        if shared(mover.mask, taken) < 0.1:
            by_frame.setdefault(mover.frame, []).append(mover)
    if not by_frame:
        return ()
    frame = max(by_frame, key=lambda frame: sum(mover.score for mover in by_frame[frame]))
    shown = frame if subject[frame].any() else int(areas(subject).argmax())
    chosen = f"the one {_place(subject[shown])} of frame {footage.first_frame + shown}"
    return (
        f"Several subjects move. Taken: {chosen}, in the box {_box(footage, subject[shown])}.",
        *(
            f"For the one {_place(mover.mask)}: "
            f"--box {_box(footage, mover.mask)} --set segment.frame={footage.first_frame + frame}"
            for mover in by_frame[frame]
        ),
    )


def absence_note(footage: Footage, subject: Frames) -> tuple[str, ...]:
    edges = np.flatnonzero(np.diff(areas(subject) == 0, prepend=False, append=False)) + footage.first_frame
    spans = [f"{first}" if stop - first == 1 else f"{first} to {stop - 1}" for first, stop in edges.reshape(-1, 2)]
    more = f" and {len(spans) - _LISTED} more stretches" if len(spans) > _LISTED else ""
    frames = "frame" if len(spans) == 1 and spans[0].isdigit() else "frames"
    return (f"The subject is not seen in {frames} {', '.join(spans[:_LISTED])}{more}.",) if spans else ()


def _box(footage: Footage, mask: Mask) -> str:
    return ",".join(f"{side:.0f}" for side in box_of(mask) / footage.scale)


def _place(mask: Mask) -> str:
    box = box_of(mask)
    column, row = (1.5 * (box[:2] + box[2:]) / mask.shape[::-1]).astype(int)
    place = " ".join(filter(None, [("top", "", "bottom")[row], ("left", "", "right")[column]]))
    return f"at the {place}" if place else "in the middle"
