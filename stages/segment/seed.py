"""Chooses the subject: one frame, and its mask there."""

from dataclasses import dataclass

import numpy as np

from ...schemas.errors import InputError
from ...schemas.footage import Footage
from ...schemas.progress import track
from .candidates import Candidate, Search
from .colours import strangeness
from .crop import Box, Crop, Mask, box_of, box_overlap
from .motion import Motion, liveliest
from .others import Mover, movers_among
from .prompts import moving_boxes, moving_points
from .sam import Sam
from .support import Support, motion_support, own_area

_TIE, _RIVAL = 0.93, 0.3
"""Shares of the best score."""


@dataclass(frozen=True)
class Seed:
    frame: int
    subject: Candidate
    movers: tuple[Mover, ...] = ()
    """All that was seen to move while choosing, the subject included."""


def seed_from_motion(sam: Sam, wide: Sam, footage: Footage, motions: list[Motion]) -> Seed:
    """Tries the liveliest frame of each part of the video, and keeps the one with the best candidate.

    It is `wide` that sees the whole frames.
    """
    tried, movers = [], []
    for motion in track(liveliest(motions), "Choosing the subject"):
        picture = footage.frames[motion.frame]
        support, scale = (
            motion_support(picture, motion, motions),
            np.divide(picture.shape[1::-1], motion.evidence.shape[::-1]),
        )
        search = Search(wide, wide.look(picture, Crop.whole(picture.shape)), picture.shape, support, splits=True)
        search.ask(moving_points(motion.evidence)[:, None] * scale, [1])
        search.ask_boxes([box * np.tile(scale, 2) for box in moving_boxes(motion.evidence)])
        search.grow()
        if len(rivals := movers_among(search.found, motion)) > 1 and rivals[1].score > _RIVAL * rivals[0].score:
            search.grow(apart_from=rivals[0].mask)
        if search.best:
            tried.append((search.best, motion.frame, support))
            movers += movers_among(search.found, motion)
    if not tried:
        raise InputError("no subject found where the video moves; give --point, --box or --masks")
    best = max(rough.score for rough, _, _ in tried)
    # SAM remembers a part that is hidden here as no part of the subject, so the frame that shows most wins a tie.
    good = [each for each in tried if each[0].score >= _TIE * best]
    sightings = [(footage.frames[frame], rough.mask) for rough, frame, _ in good]
    rough, frame, support = good[int(np.argmax([own_area(*each, sightings) for each in sightings]))]
    strong = tuple(mover for mover in movers if mover.score >= _RIVAL * best)
    return Seed(frame, _close_up(sam, footage.frames[frame], rough, support), strong)


def seed_from_point(sam: Sam, wide: Sam, footage: Footage, frame: int, point: np.ndarray) -> Seed:
    picture, number = footage.frames[frame], footage.first_frame + frame
    strange = strangeness(picture)

    def support(mask: Mask) -> float:
        # No moving limbs speak for the whole body here, so size counts for more.
        return _holds(mask, point) * strange[mask].mean() * mask.mean() ** 0.2

    search = Search(wide, wide.look(picture, Crop.whole(picture.shape)), picture.shape, support, splits=True)
    search.ask(point[None, None], [1])
    search.grow()
    if search.best is None:
        raise InputError(f"segment.point: no subject found at this point of frame {number}; try segment.box")
    return Seed(frame, _close_up(sam, picture, search.best, support))


def seed_from_box(sam: Sam, footage: Footage, frame: int, box: Box, point: np.ndarray | None) -> Seed:
    picture, number = footage.frames[frame], footage.first_frame + frame
    strange = strangeness(picture)

    def support(mask: Mask) -> float:
        return (point is None or _holds(mask, point)) * box_overlap(box_of(mask), box) * strange[mask].mean()

    search = Search(sam, sam.look(picture, Crop.about(box, picture.shape)), picture.shape, support)
    search.ask_boxes([box])
    if point is not None:
        search.ask(np.vstack([box.reshape(2, 2), point])[None], [2, 3, 1])
    if search.best is None:
        raise InputError(f"segment.box: no subject found in this box of frame {number}")
    return Seed(frame, search.best)


def seed_from_mask(sam: Sam, footage: Footage, frame: int, mask: Mask) -> Seed:
    return Seed(frame, _nearest(sam, footage.frames[frame], mask))


def _nearest(sam: Sam, picture: np.ndarray, mask: Mask) -> Candidate:
    """SAM's own nearest answer, as its memory needs that answer's token."""
    view = sam.look(picture, Crop.about(box := box_of(mask), mask.shape))
    guesses = sam.prompt(view, box.reshape(1, 2, 2), [2, 3])
    guess = min(guesses, key=lambda guess: np.count_nonzero(view.crop.paste(guess.logits, mask.shape) ^ mask))
    return Candidate(view, guess, mask, 1)


def _close_up(sam: Sam, picture: np.ndarray, rough: Candidate, support: Support) -> Candidate:
    """The same subject in a crop about it, where thin parts show."""
    box = box_of(rough.mask)

    def same_subject(mask: Mask) -> float:
        return support(mask) * np.sqrt((mask & rough.mask).sum() / rough.mask.sum())

    search = Search(sam, sam.look(picture, Crop.about(box, picture.shape)), picture.shape, same_subject)
    search.ask_boxes([box])
    search.ask_boxes([box + 0.06 * np.tile(box[2:] - box[:2], 2) * (-1, -1, 1, 1)])
    if search.best:
        search.ask_boxes([box_of(search.best.mask)])
    return search.best or _nearest(sam, picture, rough.mask)


def _holds(mask: Mask, point: np.ndarray) -> bool:
    """With a few pixels to spare, for a point on a thin limb."""
    x, y = point.astype(int)
    return bool(mask[max(y - 3, 0) : y + 4, max(x - 3, 0) : x + 4].any())
