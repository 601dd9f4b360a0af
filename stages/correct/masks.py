"""The dab stage: clicks that add a part to a mask, or take one away."""

import cv2
import numpy as np
from jaxtyping import Bool, UInt8

from ...schemas.footage import Footage, Masks
from ...schemas.frames import Spool
from ...schemas.hints import Hints

ALIKE = (30, 12, 12)
"""How far a colour may be from the clicked one, in OpenCV's 8-bit Lab."""
REACH = 0.25
"""Of a click, as a share of the subject's longer side."""
Mask = Bool[np.ndarray, "height width"]


def dab(footage: Footage, masks: Masks, hints: Hints) -> Masks:
    """All that is added comes first, so that the order of the clicks does not count."""
    subject, notes = Spool.of(masks.subject), list(masks.notes)
    for number in sorted({click.frame for click in hints.mask}):
        frame = number - footage.first_frame
        mask, picture = masks.subject[frame], footage.frames[frame]
        reach = REACH * max(cv2.boundingRect(mask.astype(np.uint8))[2:] if mask.any() else mask.shape)
        for adds in (True, False):
            room, parts = mask != adds, np.zeros_like(mask)
            for click in (click for click in hints.mask if (click.frame, click.subject) == (number, adds)):
                x, y = np.minimum((np.add(click.pixel, 0.5) * footage.scale).astype(int), np.flip(mask.shape) - 1)
                if room[y, x]:
                    parts |= _part(picture, room, (int(x), int(y)), reach)
                else:
                    side = "inside" if adds else "outside"
                    notes.append(f"the mask hint at {list(click.pixel)} in frame {number} is already {side} the mask")
            mask = mask ^ parts
        subject[frame] = mask
    return Masks(subject, tuple(notes), masks.person)


def _part(picture: UInt8[np.ndarray, "height width rgb"], room: Mask, seed: tuple[int, int], reach: float) -> Mask:
    """The patch of like colour about the seed, within `room`; or the seed's whole island, if that is small."""
    islands = cv2.connectedComponents(room.astype(np.uint8))[1]
    rows, columns = np.ogrid[: room.shape[0], : room.shape[1]]
    island, near = islands == islands[seed[::-1]], np.hypot(columns - seed[0], rows - seed[1]) <= reach
    if not (island & ~near).any():
        return island
    colours = cv2.cvtColor(cv2.medianBlur(picture, 3), cv2.COLOR_RGB2Lab)
    walls = np.pad(~(island & near), 1).astype(np.uint8)
    cv2.floodFill(
        colours, walls, seed, (0,), ALIKE, ALIKE, 4 | 2 << 8 | cv2.FLOODFILL_FIXED_RANGE | cv2.FLOODFILL_MASK_ONLY
    )
    # Pixels on an edge have a colour between the two sides', and would be left as a thread.
    patch, brush = (walls[1:-1, 1:-1] == 2).astype(np.uint8), np.ones((5, 5), np.uint8)
    broad = cv2.morphologyEx((room & ~patch.astype(bool)).astype(np.uint8), cv2.MORPH_OPEN, brush)
    return room & (cv2.dilate(patch, brush, iterations=2) > broad)
