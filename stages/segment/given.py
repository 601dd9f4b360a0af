"""Masks that the user made."""

from pathlib import Path

import cv2
import numpy as np

from ...formats.masks import list_masks, read_mask
from ...schemas.errors import InputError
from ...schemas.footage import Footage, Masks
from ...schemas.progress import track

_ASPECT_TOLERANCE = 0.02


def masks_from_folder(footage: Footage, folder: Path) -> Masks:
    count, height, width = footage.frames.shape[:3]
    files = list_masks(folder)
    if len(files) != count:
        raise InputError(f"{folder}: holds {len(files)} mask pictures, but the video has {count} frames")
    subject = np.empty((count, height, width), bool)
    for index, file in enumerate(track(files, "Reading masks")):
        mask = read_mask(file)
        if abs(mask.shape[1] / mask.shape[0] * height / width - 1) > _ASPECT_TOLERANCE:
            size, shown = f"{mask.shape[1]} x {mask.shape[0]}", f"{width} x {height}"
            raise InputError(f"{file}: a mask of {size} has another shape than the upright frames, {shown}")
        resampling = cv2.INTER_AREA if mask.shape[1] > width else cv2.INTER_LINEAR
        subject[index] = cv2.resize(mask * np.uint8(255), (width, height), interpolation=resampling) > 127
    if not subject.any():
        raise InputError(f"{folder}: every mask is empty; the subject must be non-zero")
    if subject.all():
        raise InputError(f"{folder}: every mask covers the whole frame; the background must be zero")
    return Masks(subject)
