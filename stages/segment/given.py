"""Masks that the user made."""

from pathlib import Path

import cv2
import numpy as np

from ...formats.masks import list_masks, numbered_masks, read_mask
from ...formats.video.pictures import same_aspect
from ...schemas.errors import InputError
from ...schemas.footage import Footage, Masks
from ...schemas.frames import Spool, areas
from ...schemas.progress import track
from .crop import Mask


def masks_from_folder(footage: Footage, folder: Path) -> Masks:
    """From a picture for each frame, either of the whole video or of its trimmed part."""
    count, height, width = footage.frames.shape[:3]
    files, whole = list_masks(folder), _whole_length(footage)
    if len(files) == whole:
        files = files[footage.first_frame :][:count]
    if len(files) != count:
        trimmed = f", and {count} after trimming" if count != whole else ""
        raise InputError(f"{folder}: holds {len(files)} mask pictures, but the video has {whole} frames{trimmed}")
    subject = Spool.of(_mask_for(footage, file) for file in track(files, "Reading masks"))
    covered = areas(subject)
    if not covered.any():
        raise InputError(f"{folder}: every mask is empty; the subject must be non-zero")
    if covered.min() == height * width:
        raise InputError(f"{folder}: every mask covers the whole frame; the background must be zero")
    return Masks(subject)


def mended(footage: Footage, masks: Masks, folder: Path) -> Masks:
    """Pictures named by their frame's number in the whole video replace those masks. An empty one means absent."""
    files, whole = numbered_masks(folder), _whole_length(footage)
    if (last := max(files)) >= whole:
        raise InputError(f"{files[last]}: is named for frame {last}, but the video's last frame is {whole - 1}")
    subject = Spool.of(
        _mask_for(footage, files[number]) if number in files else mask
        for number, mask in enumerate(masks.subject, footage.first_frame)
    )
    if not any(mask.any() for mask in subject):
        raise InputError(f"{folder}: with these masks, no frame holds the subject")
    return Masks(subject, masks.notes)


def _whole_length(footage: Footage) -> int:
    return footage.whole_frames or footage.first_frame + len(footage.frames)


def _mask_for(footage: Footage, file: Path) -> Mask:
    mask, (height, width) = read_mask(file), footage.frames.shape[1:3]
    if not same_aspect(mask.shape, (height, width)):
        size, shown = f"{mask.shape[1]} x {mask.shape[0]}", f"{width} x {height}"
        raise InputError(f"{file}: a mask of {size} has another shape than the upright frames, {shown}")
    resampling = cv2.INTER_AREA if mask.shape[1] > width else cv2.INTER_LINEAR
    return cv2.resize(mask * np.uint8(255), (width, height), interpolation=resampling) > 127
