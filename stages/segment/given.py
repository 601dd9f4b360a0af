"""Masks that the user made."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from ...formats.masks import is_unedited, list_masks, numbered_masks, read_matte
from ...formats.mattes import FAINT, rim_share
from ...formats.video.pictures import same_aspect
from ...schemas.errors import InputError
from ...schemas.footage import Footage, Masks
from ...schemas.frames import Spool, areas
from ...schemas.progress import track
from .crop import Mask
from .notes import absence_note

_GROUND_RIM, _SURE_GROUND_RIM = 0.75, 0.95
"""White is the ground if it covers this much of the edge in the usual picture, or the latter in a single one."""


def masks_from_folder(footage: Footage, folder: Path) -> Masks:
    """From a picture for each frame, either of the whole video or of its trimmed part."""
    count, height, width = footage.frames.shape[:3]
    files, whole = list_masks(folder), _whole_length(footage)
    if len(files) == whole:
        files = files[footage.first_frame :][:count]
    if len(files) != count:
        trimmed = f", and {count} after trimming" if count != whole else ""
        raise InputError(f"{folder}: holds {len(files)} mask pictures, but the video has {whole} frames{trimmed}")
    subject, notes = _read(footage, files)
    covered = areas(subject)
    if not covered.any():
        raise InputError(f"{folder}: every mask is empty; the subject must be white")
    if covered.min() == height * width:
        raise InputError(f"{folder}: every mask covers the whole frame; the background must be black")
    return Masks(subject, notes + absence_note(footage, subject))


def mended(footage: Footage, masks: Masks, folder: Path) -> Masks:
    """Pictures named by their frame's number in the whole video replace those masks. An empty one means absent.

    One that we wrote and nobody edited replaces nothing: the masks may have been found again since, and better.
    """
    files, whole = numbered_masks(folder), _whole_length(footage)
    if (last := max(files)) >= whole:
        raise InputError(f"{files[last]}: is named for frame {last}, but the video's last frame is {whole - 1}")
    kept = range(footage.first_frame, footage.first_frame + len(footage.frames))
    edited = {number: file for number, file in files.items() if number in kept and not is_unedited(file, number)}
    if not edited:
        return replace(masks, notes=(*masks.notes, "No mask is mended: no picture for these frames has been edited."))
    subject, (mends, notes) = Spool.of(masks.subject), _read(footage, list(edited.values()))
    for number, mend in zip(edited, mends, strict=True):
        subject[number - footage.first_frame] = mend
    if not any(mask.any() for mask in subject):
        raise InputError(f"{folder}: with these masks, no frame holds the subject")
    return Masks(subject, masks.notes + notes, masks.person)


def _whole_length(footage: Footage) -> int:
    return footage.whole_frames or footage.first_frame + len(footage.frames)


def _read(footage: Footage, files: Sequence[Path]) -> tuple[Spool, tuple[str, ...]]:
    """The masks, with what only the whole set can tell: which side is the ground, and which pictures are blank."""
    masks, contrasts = Spool((len(files), *footage.frames.shape[1:3]), bool), np.zeros(len(files))
    for index, file in enumerate(track(files, "Reading masks")):
        mask, contrasts[index] = read_matte(file)
        masks[index] = _fitted(footage, mask, file)
    # Among mattes a faint picture, unless of 0 and 1, is what a network or a codec leaves where there is no subject.
    is_faint = contrasts <= FAINT
    is_blank = (contrasts == 0) | (is_faint & (contrasts != 1) & (np.mean(~is_faint) >= 0.25)) | (areas(masks) == 0)
    if is_blank.all():
        return masks, ()
    rims = np.array([rim_share(mask) for mask in masks])
    usual = np.median(rims[~is_blank])
    is_inverted = ~is_blank & (rims >= (1 - _GROUND_RIM if usual >= _GROUND_RIM else _SURE_GROUND_RIM))
    for index in np.flatnonzero(is_blank | is_inverted).tolist():
        masks[index] = ~masks[index] & is_inverted[index]
    if is_inverted.any():
        return masks, (f"{is_inverted.sum()} of the masks are black on white; their black is taken for the subject.",)
    if usual > 0.5:
        return masks, (f"White covers {usual:.0%} of the masks' edge. If the subject is the black part, invert them.",)
    return masks, ()


def _fitted(footage: Footage, mask: Mask, file: Path) -> Mask:
    height, width = footage.frames.shape[1:3]
    if not same_aspect(mask.shape, (height, width)):
        size, shown = f"{mask.shape[1]} x {mask.shape[0]}", f"{width} x {height}"
        raise InputError(f"{file}: a mask of {size} has another shape than the upright frames, {shown}")
    resampling = cv2.INTER_AREA if mask.shape[1] > width else cv2.INTER_LINEAR
    return cv2.resize(mask * np.uint8(255), (width, height), interpolation=resampling) > 127
