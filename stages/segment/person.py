"""A person's masks from BlazePose, which takes a tenth of SAM's time for a frame and needs no torch."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np

from ...formats.blazepose import BlazePose, Sight
from ...schemas.detection import WINDOW_SIDE, Detection, Window
from ...schemas.footage import Footage
from ...schemas.frames import Frames, Spool
from ...schemas.landmarks import JOINTS, PERSON
from ...schemas.progress import track
from ...schemas.threads import threaded_map
from .colours import outline, strangeness
from .crop import Crop, Mask, widened
from .motion import Motion, liveliest
from .prompts import moving_boxes

_BODY = [PERSON.index(f"{side}_{joint}") for joint in JOINTS for side in ("left", "right")]
_HIPS = [PERSON.index(f"{side}_hip") for side in ("left", "right")]
_PLAIN, _SURE, _LOST = 0.85, 0.75, 0.55
"""The sureness that shows a person, that at which the mask is as good as SAM's, and that at which it is no use."""
_DOUBT_SECONDS = 0.2
"""How long the model may be less than sure."""
_SIDES = (1.4, 2.8)
"""Of the first windows, over the size of what moves: that may be the whole body or an arm."""
_PROMISING = (0, 0.3)
"""The sureness that earns a second look, and a third."""
_ALONE = 0.75
"""The share of all movement that must be the person's."""
_SAME, _LEAST_LIMB, _MOST_LIMBS = 0.8, 0.3, 2.5
"""Shares of SAM's mask that the person's must cover, and may add. More would be a body made up behind something."""
_CELLS = 100
"""About how many of the model's cells lie across the crop."""
_BESIDE = np.ones((9, 9), np.uint8)


@dataclass(frozen=True)
class Person:
    masks: Spool
    detections: dict[int, Detection]
    """Of the frames that have a mask, which are one stretch of the video."""


def find_person(model: BlazePose, footage: Footage, motions: list[Motion]) -> Person | None:
    """If a person is all that moves. To choose among several things, or to follow any other, takes SAM."""
    # In a feat the liveliest frames are blurred or tucked, but the person stands before and after it.
    tried = [*sorted(liveliest(motions), key=lambda motion: -motion.evidence.sum()), motions[-1], motions[0]]
    for motion in {motion.frame: motion for motion in tried}.values():
        picture = footage.frames[motion.frame]
        if (first := _plain_sight(model, picture, motion)) is None:
            continue
        person = Person(Spool(footage.frames.shape[:3], bool), {motion.frame: first.detection})
        person.masks[motion.frame] = _mask(picture, first)
        if not moves_alone(footage, person.masks, [motion]):
            return None
        _follow_both_ways(model, footage, motion.frame, first, person)
        followed = [motion for motion in motions if motion.frame in person.detections]
        return person if moves_alone(footage, person.masks, followed) else None
    return None


def moves_alone(footage: Footage, masks: Frames, motions: list[Motion]) -> bool:
    held, whole = np.sum([_movement(footage.frames[m.frame], masks[m.frame], m) for m in motions], axis=0)
    return bool(held > _ALONE * whole)


def restore_limbs(model: BlazePose, footage: Footage, frames: range, person: Person) -> None:
    """SAM does not take back a limb that a post has cut off. In these frames of SAM's, BlazePose may."""
    last = person.detections[frames.start - frames.step]
    window = Window(last.pixels[_HIPS].mean(0), WINDOW_SIDE * last.reach, 0)
    for frame in frames:
        picture, held = footage.frames[frame], person.masks[frame]
        if not held.any():
            continue
        # The window keeps its size: the model would shrink it to what it is sure of, and then see no more.
        windows = [replace(window, mirrored=mirrored) for mirrored in (False, True)]
        windows.append(replace(window, centre=np.argwhere(held).mean(0)[::-1]))
        sight = max((model.look(picture, one) for one in windows), key=lambda each: _sureness(each, picture))
        if _sureness(sight, picture) >= _LOST:
            window = replace(sight.better, side=window.side)
        mask = _mask(picture, sight)
        if (mask & held).sum() > _SAME * held.sum() and _LEAST_LIMB < (mask & ~held).sum() / held.sum() < _MOST_LIMBS:
            person.masks[frame] = held | mask


def _plain_sight(model: BlazePose, picture: np.ndarray, motion: Motion) -> Sight | None:
    """Each look gives a better window for the next."""
    for box in moving_boxes(motion.evidence):
        low, high = box.reshape(2, 2) * picture.shape[1::-1] / motion.evidence.shape[::-1]
        for side in _SIDES:
            sight = model.look(picture, Window((low + high) / 2, side * (high - low).max(), 0))
            for least in _PROMISING:
                if _sureness(sight, picture) >= least:
                    sight = model.look(picture, sight.better)
            if _sureness(sight, picture) >= _PLAIN:
                return sight
    return None


def _follow_both_ways(model: BlazePose, footage: Footage, start: int, sight: Sight, person: Person) -> None:
    """The shorter way on a second thread: the model's layers are too small to share well."""
    ways = sorted([range(start + 1, len(footage.frames)), range(start - 1, -1, -1)], key=len)
    shorter, longer = (_follow(model, footage, frames, sight, person) for frames in ways)
    steps = (next(longer, None) for _ in track(ways[1], "Following the person"))
    list(threaded_map(lambda _: next(shorter, None), steps, most=1))


def _follow(model: BlazePose, footage: Footage, frames: range, sight: Sight, person: Person) -> Iterator[None]:
    """A frame at a time. Where the model loses the person, it gives up the frames since it last saw one plainly."""
    seconds, last_plain = footage.seconds, frames.start - frames.step
    last_sure = last_plain
    for frame in frames:
        picture = footage.frames[frame]
        sight = model.look(picture, sight.better)
        if _sureness(sight, picture) < _SURE:  # The window of the frame before lags behind a quick body.
            again = model.look(picture, replace(sight.better, mirrored=True))
            sight = max(sight, again, key=lambda each: _sureness(each, picture))
        sureness, mask = _sureness(sight, picture), _mask(picture, sight)
        last_sure = frame if sureness >= _SURE else last_sure
        if sureness < _LOST or abs(seconds[frame] - seconds[last_sure]) > _DOUBT_SECONDS or not mask.any():
            for doubtful in range(last_plain + frames.step, frame, frames.step):
                person.masks[doubtful] = np.zeros_like(mask)
                del person.detections[doubtful]
            return
        last_plain = frame if sureness >= _PLAIN else last_plain
        person.masks[frame], person.detections[frame] = mask, sight.detection
        yield


def _sureness(sight: Sight, picture: np.ndarray) -> float:
    """The mean confidence in the joints that are in the picture, of which there should be half."""
    pixels, confidence = sight.detection.pixels[_BODY], sight.detection.confidence[_BODY]
    shown = ((pixels > 0) & (pixels < picture.shape[1::-1])).all(axis=1)
    return float(confidence @ shown / max(shown.sum(), len(_BODY) / 2))


def _mask(picture: np.ndarray, sight: Sight) -> Mask:
    pixels = sight.detection.pixels.clip(0, picture.shape[1::-1])
    crop = Crop.about(widened(np.r_[pixels.min(axis=0), pixels.max(axis=0)], 0.1), picture.shape)
    logits = sight.logits_at(np.array([crop.left, crop.top]), (crop.width, crop.height))
    return outline(picture, crop, logits, _CELLS)


def _movement(picture: np.ndarray, mask: Mask, motion: Motion) -> tuple[float, float]:
    """That on or beside the mask, and all of it. Shadows move too, but have the ground's colours."""
    size = motion.evidence.shape[::-1]
    evidence = motion.evidence * (2 * strangeness(cv2.resize(picture, size, interpolation=cv2.INTER_NEAREST)) - 1)
    near = cv2.dilate(cv2.resize(mask.view(np.uint8), size, interpolation=cv2.INTER_NEAREST), _BESIDE) > 0
    return float(evidence[near].sum()), float(evidence.sum())
