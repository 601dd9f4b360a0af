"""Reads mask pictures."""

import io
import re
from pathlib import Path

import av
import cv2
import numpy as np
from jaxtyping import Bool

from ..schemas.errors import InputError
from .video.files import list_pictures

_JPEG = (".jpg", ".jpeg")


def list_masks(folder: Path) -> list[Path]:
    """The folder's pictures in natural order."""
    return list_pictures(folder)


def numbered_masks(folder: Path) -> dict[int, Path]:
    """The folder's pictures by the last number in their names."""
    files: dict[int, Path] = {}
    for file in list_masks(folder):
        if not (numbers := re.findall(r"\d+", file.stem)):
            raise InputError(f"{file}: name a mended mask by its frame's number, counted from 0, such as 12.png")
        if (other := files.setdefault(int(numbers[-1]), file)) != file:
            raise InputError(f"{file}: is named for the same frame as {other.name}")
    if not files:
        raise InputError(f"{folder}: the folder holds no pictures to use as masks")
    return files


def read_mask(path: Path) -> Bool[np.ndarray, "height width"]:
    """True where the picture is not transparent or, if it has no transparency, not black."""
    try:
        content = path.read_bytes()
        picture = cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_UNCHANGED)
    except (OSError, cv2.error) as error:
        raise InputError(f"{path}: cannot be read as a picture") from error
    if picture is None:
        raise InputError(f"{path}: cannot be read as a picture")
    picture = np.atleast_3d(picture)
    if picture.shape[2] == 4 and not picture[..., 3].all():
        return picture[..., 3] > 0
    level = picture[..., :3].max(axis=2)
    if path.suffix.lower() in _JPEG:
        return level > level.max() / 2  # JPEG's ringing makes the black beside an edge non-zero.
    if level.all() and content[1:4] == b"PNG" and content[25] == 3:
        return _palette_indices(content) > 0
    return level > 0


def _palette_indices(png: bytes) -> np.ndarray:
    """For label maps that show their background, index 0, in a colour. OpenCV gives only the colours."""
    with av.open(io.BytesIO(png), "r") as container:
        return next(container.decode(video=0)).to_ndarray()[0]
