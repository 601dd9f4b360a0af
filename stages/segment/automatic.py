"""Masks that need no help from the user: the video's own where it has them, or else BlazePose's or SAM 2.1's."""

import numpy as np

from ...formats.blazepose import BlazePose
from ...formats.pose_model import pose_model
from ...schemas.character import Character
from ...schemas.detection import Detections
from ...schemas.errors import InputError
from ...schemas.footage import Expected, Footage, Masks
from ...schemas.frames import Spool
from ...schemas.settings.landmarks import LandmarksSettings
from ...schemas.settings.segment import SegmentSettings
from .lookalikes import parted
from .motion import Motion, find_motion
from .notes import absence_note, others_note
from .person import Person, find_person, moves_alone, restore_limbs
from .plain import plain_masks

_WIDER = 64
"""More pixels for the whole frames in which the subject is chosen, where it is smaller than in a crop."""


def expect(character: Character, settings: LandmarksSettings) -> Expected:
    return Expected(True, settings.model) if character.body.is_humanoid else Expected()


def segment(footage: Footage, settings: SegmentSettings, expected: Expected | None = None) -> Masks:
    """Masks of the main moving subject, or of the one that the settings point at."""
    point, box = _prompts(footage, settings)
    frame, motions = _prompted_frame(footage, settings), []
    if point is None and box is None:
        if plain := plain_masks(footage):
            return plain
        if not (motions := find_motion(footage)):
            raise InputError("no moving subject in the video; if there is one, give --point, --box or --masks")
        if expected and expected.person and settings.gap > 0:
            model = BlazePose(pose_model(expected.model))
            if person := find_person(model, footage, motions):
                masks = _to_the_ends(model, footage, person, settings)
                if moves_alone(footage, masks.subject, motions):
                    return masks
    return _by_sam(footage, frame, point, box, motions, settings)


def _by_sam(
    footage: Footage,
    frame: int,
    point: np.ndarray | None,
    box: np.ndarray | None,
    motions: list[Motion],
    settings: SegmentSettings,
) -> Masks:
    # These import torch, which takes a second that a refusal or a person should not cost.
    from ...formats.models import fast_inference
    from .follow import follow
    from .sam import Sam
    from .seed import seed_from_box, seed_from_mask, seed_from_motion, seed_from_point

    subject = Spool(footage.frames.shape[:3], bool)
    with fast_inference():
        sam, wide = Sam(settings), Sam(settings, min(settings.size + _WIDER, 1024))
        if box is not None:
            seed = seed_from_box(sam, footage, frame, box, point)
        elif point is not None:
            seed = seed_from_point(sam, wide, footage, frame, point)
        else:
            seed = seed_from_motion(sam, wide, footage, motions)
        follow(sam, footage, seed, (len(subject) - 1, 0), subject, settings)
        # Two that overlap look like one. They give themselves away when they part.
        if pair := parted(footage, subject, motions):
            seed, subject = seed_from_mask(sam, footage, pair[0].frame, pair[0].mask), Spool(subject.shape, bool)
            follow(sam, footage, seed, (len(subject) - 1, 0), subject, settings)
    return Masks(subject, (*others_note(footage, subject, pair or seed.movers), *absence_note(footage, subject)))


def _to_the_ends(model: BlazePose, footage: Footage, person: Person, settings: SegmentSettings) -> Masks:
    """SAM goes on from where BlazePose lost the person."""
    subject, count = person.masks, len(person.masks)
    for frame, end in (max(person.detections), count - 1), (min(person.detections), 0):
        if frame != end:
            from ...formats.models import fast_inference
            from .follow import follow
            from .sam import Sam
            from .seed import seed_from_mask

            with fast_inference():
                sam = Sam(settings)
                follow(sam, footage, seed_from_mask(sam, footage, frame, subject[frame]), (end,), subject, settings)
            way = 1 if end > frame else -1
            restore_limbs(model, footage, range(frame + way, end + way, way), person)
    return Masks(subject, absence_note(footage, subject), Detections.of(person.detections))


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
